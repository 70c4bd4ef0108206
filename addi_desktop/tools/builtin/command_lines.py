"""Reads a command line, without running it, for what a standing approval must cover and for what is dangerous.

Only a plain line is ever covered by the names of its programs. Anything cleverer is covered by that exact line alone,
so the list of dangers is a warning to the user and not the only barrier.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from addi_desktop.i18n import Phrase

MAX_LENGTH = 16_000
_HARMLESS_REDIRECT = re.compile(r"(?<=\s)(?:[12]?>&[12]|[12&]?> ?/dev/null)(?=[\s;|&]|$)")
_TOKEN = re.compile(r"""[;|&\n()]|(?:[^\s;|&()'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|\S""", re.DOTALL)
#: Expansions, redirections, comments, and quotes that only PowerShell knows.
_CLEVER = re.compile(r"[$`<>{}#\\\x00-\x09\x0b-\x1f\u2013-\u201e]|(?:^|\s)@")
_SHELLS = r"(?:ba|z|da|k|fi|c|tc)?sh|pwsh|powershell|cmd|eval|source|iex|invoke-expression"
_INTERPRETERS = r"python[\d.]*|py|node|deno|bun|perl|ruby|php"
#: These run another command that their arguments name.
_WRAPPER = re.compile(
    rf"{_SHELLS}|sudo|doas|su|env|xargs|timeout|nice|ionice|nohup|time|command|builtin|exec|setsid|stdbuf|watch|busybox"
    r"|ssh|wsl|start|start-process|call|parallel|trap|alias|if|then|elif|else|do|while|until|[!{.]|\w+=.*"
)
#: These do so with certain arguments.
_INDIRECT = re.compile(
    rf"(?:{_INTERPRETERS}) (?:-\S+ )*(?:-[a-z]*[cepr]|--eval|--print|eval)|(?:{_INTERPRETERS})(?: -)?$"
    r"|find .*-(?:exec|ok)|git (?:-|config|submodule foreach|bisect run|rebase .*(?:-x|--exec))"
    r"|(?:uv|poetry|pipenv|conda|pdm) run |(?:npm|pnpm|yarn|docker|bundle) (?:exec|dlx) |(?:npx|uvx|bunx) "
)
_DOWNLOADER = re.compile(r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring)\b")
_RUNNER = re.compile(rf"(?:{_SHELLS}|chmod|\.)(?: |$)|(?:{_INTERPRETERS})(?! -m json)(?: |$)")

_DELETES = Phrase("It deletes files recursively or in bulk.")
#: Each is matched against one command: the program's bare name and its arguments, in lower case.
_DANGERS = (
    (
        r"(?:rm|ri|remove-item|del|erase|rd|rmdir) (?:.* )?(?:-[dfipvwx]*r[a-z]*|--r[a-z]*|\S*\*)(?:[ :]|$)"
        r"|(?:del|erase|rd|rmdir) (?:.* )?(?:/\w)*/s\b",
        _DELETES,
    ),
    (r"find .*-(?:delete|exec\w* (?:\S*/)?rm)\b|xargs (?:.* )?rm\b|rsync .*--del|(?:rimraf|shred)\b", _DELETES),
    (rf"(?:{_INTERPRETERS}) .*(?:rmtree|rmsync|rm_rf)|git (?:.* )?rm (?:.* )?-[a-z]*r", _DELETES),
    (
        r"dd .*of=|(?:mkfs\S*|mke2fs|mkswap|wipefs|[sc]?fdisk|s?gdisk|parted|blkdiscard|diskpart|format-volume"
        r"|clear-disk)(?: |$)|format [a-z]:|diskutil (?:erase|zero|part)"
        r"|.*(?:> ?|^(?:tee|cp) (?:.* )?)/dev/(?:[shv]d|xvd|nvme|mmcblk|r?disk|mapper)",
        Phrase("It writes directly to a disk."),
    ),
    (
        r"git (?:.* )?push (?:.* )?(?:--(?:for|mi|de|pru)\S*|-[a-z]*[fd][a-z]*|[+:]\S+)(?: |$)",
        Phrase("It can overwrite or delete history on the remote."),
    ),
    (
        r"git (?:.* )?(?:reset (?:.* )?--h|clean (?:.* )?(?:-[a-z]*f|--f)|stash (?:drop|clear)"
        r"|restore (?!--staged (?!.*-w))|checkout (?:.* )?(?:\.|--|-f|--force)(?: |$))",
        Phrase("It discards uncommitted work."),
    ),
    (
        r"(?:sudo|doas|su|runas|shutdown|reboot|halt|poweroff)(?: |$)|ch(?:mod|own) (?:.* )?(?:-[cfv]*r|--rec)",
        Phrase("It can change the whole system."),
    ),
)


def scopes_of(line: str, workspace: Path) -> tuple[str, ...]:
    """What a standing approval has to cover: every program of a plain line, or else the line itself."""
    if not _is_plain(line):
        return (line.strip(),)
    programs = (words[0] for words in _split(line))
    return tuple(dict.fromkeys(str(workspace / program) if "/" in program else program for program in programs))


def danger_of(line: str) -> Phrase | None:
    commands = _split(line)
    if not _is_plain(line):  # Quotes may hold commands too, so it is read again without them.
        commands += (words for part in re.split("[`\n]", line) for words in _split(part))
        joined = re.sub(r"""\\\n|['"^]""", "", line)
        for backslash in ("", "/"):
            commands += _split(re.sub(r"[`{}]", ";", joined.replace("\\", backslash)))
    texts = list(dict.fromkeys(text for words in commands for text in _readings(words)))
    runs = any(map(_RUNNER.match, texts)) or any(words[0].startswith(("./", "/tmp/")) for words in commands)
    if runs and _DOWNLOADER.search("\n".join(texts)):
        return Phrase("It downloads something and runs it.")
    if re.search(r"(?i)\b(rmtree|rmsync)\(", line):
        return _DELETES
    return next((phrase for pattern, phrase in _DANGERS if any(re.match(pattern, text) for text in texts)), None)


def _is_plain(line: str) -> bool:
    bare = _HARMLESS_REDIRECT.sub("", line)
    if _CLEVER.search(bare) or {"'", '"', "(", ")"} & set(_TOKEN.findall(bare)):
        return False
    return all(re.fullmatch(r"[\w./+-]+", words[0]) and not _is_indirect(words) for words in _split(line))


def _split(line: str) -> list[list[str]]:
    """The words of each simple command, without their quotes."""
    commands: list[list[str]] = [[]]
    for token in _TOKEN.findall(_HARMLESS_REDIRECT.sub("", line)):
        if token in ";|&\n()":
            commands.append([])
        else:
            commands[-1].append(re.sub("['\"]", "", token))
    return [words for words in commands if words]


def _text(words: list[str]) -> str:
    program = re.sub(r"\.(exe|cmd|bat|com)$", "", re.split(r"[/\\]", words[0].lower())[-1])
    return " ".join([program, *(re.sub(r"\s", "_", word) for word in words[1:])]).lower()


def _is_indirect(words: list[str]) -> bool:
    return bool(_WRAPPER.fullmatch(_text(words[:1])) or "=" in words[0] or _INDIRECT.match(_text(words)))


def _readings(words: list[str]) -> Iterator[str]:
    """Behind a wrapper, any of the next words may be the program."""
    yield from (_text(words[start:]) for start in range(min(len(words), 16) if _is_indirect(words) else 1))
