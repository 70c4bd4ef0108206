"""Which words of a command line a program runs as code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from addi_desktop.tools.actions.scripts.scan import HOLE, Carrier, ScriptScanner, union

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[.*?\])?\+?=", re.DOTALL)
_SHELLS = r"(ba|da|z|k|a|c|tc|fi)?sh"
_LANGUAGES = r"python[\d.]*w?|py|pypy3?|node(js)?|deno|bun|tsx|perl|ruby|php|lua|osascript|rscript|pwsh|powershell|cmd"
#: Their first operand, or else their input, is a program.
_INTERPRETER = re.compile(rf"{_SHELLS}|{_LANGUAGES}|[gmn]?awk|g?sed|source|\.")
#: These go on reading options after the code that they were given.
_LATE_OPTIONS = re.compile(r"node(js)?|bun|perl|ruby|php|g?sed")
#: They join their operands into a command line.
_EVALUATOR = re.compile(r"eval|trap|alias|ssh|watch|parallel|at|iex|invoke-expression|add-type|start-process|saps")
#: They run the command that follows their own options.
_WRAPPER = re.compile(
    r"sudo|doas|env|exec|command|builtin|nohup|time|timeout|nice|ionice|setsid|stdbuf|xargs|busybox|npx"
)
_WRAPPER_VALUE = re.compile(r"-[ugCskIda]|--(user|group|chdir|unset|signal)")
_CODE_OPTION = re.compile(r"-[A-Za-z]{0,4}[ceE]|-[prm]|--(eval|print|command|expression|require|import)")
#: After an interpreter, this ends its options: the rest are the script's.
_SCRIPT = re.compile(r"[^-].*\.(py|[cm]?[jt]s|(ba)?sh|rb|pl|php|lua|ps1)")
_REST_IS_CODE = re.compile(r"(?i)-c(o\w*)?|-e\w*|/+[ck]")


@dataclass
class Word:
    """`text` is without quotes, and has `$` for each expansion."""

    start: int
    text: str = ""
    carriers: set[Carrier] = field(default_factory=set)

    @property
    def program(self) -> str:
        return re.split(r"[/\\]", self.text)[-1].lower().removesuffix(".exe")

    @property
    def file(self) -> str:
        """The same for two words that name the same file in the same way."""
        return ">" + self.text.removeprefix("./") + "".join(sorted(map(str, self.carriers)))


def mark_code(scanner: ScriptScanner, words: Sequence[Word]) -> bool:
    """Records the words that are run as code, and tells whether the command's input is."""

    def run(*code: Word) -> None:
        scanner.code |= union({*word.carriers, word.file} for word in code)

    first = _skip_wrappers(words)
    if first == len(words) and any(word.text in ("-v", "-V") for word in words):
        return False  # `command -v NAME` only looks.
    run(*(word for word in words[: first + 1] if not ASSIGNMENT.match(word.text)))
    if first >= len(words):
        return any(_WRAPPER.fullmatch(word.program) and word.program != "xargs" for word in words)
    _mark_options(scanner, words[first:])
    name, rest = words[first].program, words[first + 1 :]
    if _EVALUATOR.fullmatch(name):
        run(*rest)
        return True
    if not _INTERPRETER.fullmatch(name):
        return name == "$" and not rest
    at = 0
    while at < len(rest) and re.match(r"[-+].|(run|eval|exec)$", rest[at].text):
        takes_data = rest[at].text in (("-v", "-F") if "awk" in name else ("-o", "-W", "-X", "-euo", "-eo"))
        if not (takes_data or ("awk" in name and rest[at].text[:2] in ("-v", "-F"))):
            run(rest[at])
        at += 1 + takes_data
    options = [word.text for word in rest[:at]]
    if "-s" in options and re.fullmatch(_SHELLS, name):
        return True
    run(*rest[at : at + 1])
    if _LATE_OPTIONS.fullmatch(name) and ("sed" in name or any(map(_CODE_OPTION.fullmatch, options))):
        for word in rest[at + 1 :]:
            if word.text == "--" or "--" in options:
                break
            scanner.operands |= word.carriers if word.text.startswith(HOLE) else set()
    from_input = at >= len(rest) or rest[at].text in ("-", "/dev/stdin")
    return from_input or any(word.program == "xargs" for word in words[:first])


def _skip_wrappers(words: Sequence[Word]) -> int:
    at = 0
    while at < len(words) and _WRAPPER.fullmatch(words[at].program):
        if words[at].text == "command" and words[at + 1 : at + 2] and words[at + 1].text in ("-v", "-V"):
            return len(words)
        at += 1
        while at < len(words) and (re.match(rf"[-\d{HOLE}]", words[at].text) or ASSIGNMENT.match(words[at].text)):
            at += 2 if _WRAPPER_VALUE.fullmatch(words[at].text) else 1
    return at


def _mark_options(scanner: ScriptScanner, words: Sequence[Word]) -> None:
    """Code after `-c` and its like, wherever the program stands in the line, as in `docker exec box sh -c ...`."""
    program, subcommand, rest_is_code = "", "", False
    for previous, word in pairwise(words):
        if re.fullmatch(rf"{_SHELLS}|{_LANGUAGES}|g?sed|su|runuser|flock|script|git", previous.program):
            program, subcommand = previous.program, ""
        elif previous is words[0] and "$" in previous.program:
            program = "sh"
        if program in ("pwsh", "powershell", "cmd"):
            rest_is_code = rest_is_code or bool(_REST_IS_CODE.fullmatch(previous.text))
        if re.fullmatch(rf"{_SHELLS}|su|runuser|flock|script", program):
            follows = bool(re.fullmatch(r"-[a-z]*c[a-z]*|--command", previous.text))
        elif program == "git":
            follows = previous.text in ("--exec", "foreach") or (previous.text == "-c" and subcommand in ("", "clone"))
            if not re.fullmatch(r"-[cC]|--[a-z-]+", previous.text) and re.fullmatch(r"[a-z][a-z-]*", word.text):
                subcommand = subcommand or word.text
        else:
            follows = bool(program and _CODE_OPTION.fullmatch(previous.text))
        attached = program and re.match(r"--(eval|command|expression|exec)=", word.text)
        if rest_is_code or follows or attached or previous.text in ("-exec", "-execdir", "-ok"):
            scanner.code |= word.carriers
        is_script = _SCRIPT.fullmatch(word.text) and re.fullmatch(r"[^-].*|-[uxB]|-[Ff]ile", previous.text)
        if (follows and program.startswith("py")) or (is_script and re.fullmatch(f"{_SHELLS}|{_LANGUAGES}", program)):
            program = ""  # What comes after belongs to the module, the code or the script.
