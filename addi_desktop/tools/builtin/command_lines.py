"""Splits a command line into its commands, without running it, and tells a plain line from a clever one."""

import re
import sys
from collections.abc import Iterator

MAX_LENGTH = 16_000
SHELLS = r"(?:ba|z|da|k|fi|c|tc)?sh|pwsh|powershell|cmd|eval|source|iex|invoke-expression"
INTERPRETERS = r"python[\d.]*|py|node|deno|bun|perl|ruby|php"
_HARMLESS_REDIRECT = re.compile(r"(?<=\s)(?:[12]?>&[12]|[12&]?> ?/dev/null)(?=[\s;|&]|$)")
_TOKEN = re.compile(r"""[;|&\n()]|(?:[^\s;|&()'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|\S""", re.DOTALL)
#: Expansions, redirections, comments, quotes that only PowerShell knows, and its `--%`, after which `'` is no quote.
_CLEVER = re.compile(r"[$`<>{}#\\\x00-\x09\x0b-\x1f\u2013-\u201e]|(?:^|\s)@|--%")
#: On Windows a program may be a batch file, for which cmd reads these anew, without their quotes.
_CLEVER_IN_WORD = re.compile(r"[&|%]" if sys.platform == "win32" else "(?!)")
_REDIRECT = re.compile(r"""(?<!>)>\|?[ \t]*((?:[^\s;|&()<>'"]|'[^']*'|"[^"]*")+)""")
#: These run another command that their arguments name.
_WRAPPER = re.compile(
    rf"{SHELLS}|sudo|doas|su|env|xargs|timeout|nice|ionice|nohup|time|command|builtin|exec|setsid|stdbuf|watch|busybox"
    r"|ssh|wsl|start|start-process|saps|call|parallel|trap|alias|if|then|elif|else|do|while|until|[!{.]|\w+=.*"
)
#: These do so with certain arguments.
_INDIRECT = re.compile(
    rf"(?:{INTERPRETERS}) (?:-\S+ )*(?:-[a-z]*[cepr]|--eval|--print|eval)|(?:{INTERPRETERS})(?: -)?$"
    r"|find .*-(?:exec|ok)|fd(?:find)? (?:.* )?(?:-[a-z]*x|--exec)|rg (?:.* )?--(?:pre\b(?!-)|hostname-bin)"
    r"|git (?:-|config|submodule foreach|bisect run|(?:rebase|difftool) .*(?:-x|--ex)|clone (?:.* )?(?:-[uc]|--co)"
    r"|grep (?:.* )?(?:-[a-z]*(?-i:O)|--op)|.* --(?:upl|receive-pack|exec))|go .* --?(?:exec|toolexec|vettool)"
    r"|(?:uv|poetry|pipenv|conda|mamba|micromamba|pixi|hatch|pdm|pipx|rustup|uv tool) run "
    r"|(?:npm|pnpm|yarn|bun|docker|podman|kubectl|bundle|docker compose) (?:exec|dlx|x) |(?:npx|uvx|bunx) ",
    re.IGNORECASE,
)


def split(line: str) -> list[list[str]]:
    """The words of each simple command, without their quotes."""
    commands: list[list[str]] = [[]]
    for token in _TOKEN.findall(_HARMLESS_REDIRECT.sub("", line)):
        if token in ";|&\n()":
            commands.append([])
        else:
            commands[-1].append(re.sub("['\"]", "", token))
    return [words for words in commands if words]


def is_plain(line: str) -> bool:
    """Whether `split` gives all that the line runs."""
    bare = _HARMLESS_REDIRECT.sub("", line)
    if _CLEVER.search(bare) or {"'", '"', "(", ")"} & set(_TOKEN.findall(bare)):
        return False
    return all(
        re.fullmatch(r"[\w./+-]+", words[0]) and not (_is_indirect(words) or any(map(_CLEVER_IN_WORD.search, words)))
        for words in split(line)
    )


def program_of(word: str) -> str:
    """Its bare name, in lower case."""
    return re.sub(r"\.(exe|cmd|bat|com)$", "", re.split(r"[/\\]", word.lower())[-1])


def text_of(words: list[str]) -> str:
    """A command as patterns see it: the program's bare name and its arguments, with spaces only between them."""
    return " ".join([program_of(words[0]), *(re.sub(r"\s", "_", word) for word in words[1:])])


def readings(words: list[str]) -> Iterator[str]:
    """Behind a wrapper, any of the next words may be the program."""
    yield from (text_of(words[start:]) for start in range(min(len(words), 16) if _is_indirect(words) else 1))


def overwritten_by(line: str) -> list[str]:
    """The names, without their folders, of the files that the line's redirections replace."""
    targets = _REDIRECT.findall(_HARMLESS_REDIRECT.sub("", line))
    return [re.split(r"[/\\]", re.sub("['\"]", "", target))[-1] for target in targets]


def _is_indirect(words: list[str]) -> bool:
    return bool(_WRAPPER.fullmatch(program_of(words[0])) or "=" in words[0] or _INDIRECT.match(text_of(words)))
