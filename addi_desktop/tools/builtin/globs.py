"""Path patterns as .gitignore writes them."""

import re
from itertools import groupby

import regex

#: A pattern that takes longer than this on one path or file is given up.
MATCH_SECONDS = 2
_PIECE = re.compile(r"(?:^|(?<=/))\*\*(?:/|$)|\*+|\[[!^]?+.[^\]/]*\]|\\.|.", re.DOTALL)


def translate(pattern: str, brackets_are_names: bool = False) -> str:
    """A regular expression for the whole of a path. With `brackets_are_names`, `[id]` also matches itself."""

    def piece(text: str, at_end: bool) -> str:
        if text == "**/":
            return "(?:.*/)?"
        if text[0] == "*":
            return ".+" if text == "**" and at_end else "[^/]*"
        if text[0] == "[" and len(text) > 1:
            negated = text[1] in "!^"
            members = "-".join(map(regex.escape, text[1 + negated : -1].split("-")))
            one_of = f"[^/{members}]" if negated else f"[{members}]"
            if not brackets_are_names:
                return one_of
            return f"(?:{regex.escape(text)}|{one_of})" if _compiles(one_of) else str(regex.escape(text))
        return "[^/]" if text == "?" else str(regex.escape(text[-1]))

    deep = pattern == "**" or pattern.endswith("/**")
    return "".join(piece(m[0], deep and m.end() == len(pattern)) for m in _PIECE.finditer(pattern))


def compile_glob(pattern: str) -> "regex.Pattern[str]":
    """Also knows `{a,b}`, and folders such as `app/[id]`. A pattern without a slash matches names at any depth."""
    pattern = pattern.removeprefix("./")
    pattern += "**" if pattern.endswith("/") else ""
    source = translate(pattern.lstrip("/") if "/" in pattern else f"**/{pattern}", brackets_are_names=True)
    source = re.sub(r"\\\{([^{}]*,[^{}]*)\\\}", lambda m: f"(?:{m[1].replace(',', '|')})", source)
    return regex.compile(source, regex.IGNORECASE)


class IgnoreFile:
    """Neighbouring rules of one sign become one expression, since every path in the tree meets them all."""

    def __init__(self, text: str) -> None:
        rules = [re.sub(r"(?<!\\) +$", "", line) for line in text.splitlines() if line.strip() and line[0] != "#"]
        self._runs = []
        for kept, run in groupby(reversed(rules), lambda rule: rule[0] == "!"):
            sources: tuple[list[str], list[str]] = ([], [])
            for rule in run:
                rule = rule[kept:]
                source = translate(rule.strip("/")) + ("(?<!/)/" if rule.endswith("/") else "(?<!/)/?")
                if _compiles(source):
                    sources["/" in rule.rstrip("/")].append(source)
            by_name, by_path = (regex.compile("|".join(each)) if each else None for each in sources)
            self._runs.append((not kept, by_name, by_path))

    def ignores(self, name: str, path: str) -> bool | None:
        """None if no rule applies. A folder's name and path end in a slash."""
        for ignored, by_name, by_path in self._runs:
            if (by_name and by_name.fullmatch(name, timeout=MATCH_SECONDS, concurrent=False)) or (
                by_path and by_path.fullmatch(path, timeout=MATCH_SECONDS, concurrent=False)
            ):
                return ignored
        return None


def _compiles(source: str) -> bool:
    try:
        return "[" not in source.replace("[^/]", "") or bool(regex.compile(source))
    except regex.error:  # Such as the range [z-a], which git also passes over.
        return False
