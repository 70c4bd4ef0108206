"""What a lasting approval of a command line covers: no more than the user saw."""

import glob
import os
import re
import shlex
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from addi_desktop.tools.builtin import programs
from addi_desktop.tools.builtin.command_lines import INTERPRETERS, is_plain, program_of, split, text_of
from addi_desktop.tools.builtin.places import holds_secrets, is_secret

_WORD = re.compile(r"[^\W\d][\w:-]*")
_CHANGES_FOLDER = ("cd", "chdir", "pushd", "popd", "sl", "set-location", "push-location")
#: These also print from the hidden and ignored files below a folder, which is where secrets are kept.
_READS_EVERYTHING = re.compile(
    r"(?:[ef]?grep|diff) (?:.* )?(?:-[a-zA-Z]*[rR]|--(?:dereference-)?rec|-d ?rec|--dir)"
    r"|rg (?:.* )?(?:-[a-zA-Z]*[u.]|--(?:hidden|no-ignore|unrestricted))|git (?:grep|diff) (?:.* )?--no-(?:index|excl)"
)


class Cover(NamedTuple):
    """An approval of `name` covers the command, and so does one of the whole `program`, if that is given."""

    name: str
    program: str = ""


def scopes_of(line: str, workspace: Path) -> list[Cover]:
    """One for each command of a plain line, or else the line itself. None at all if no approval may last."""
    commands = split(line)
    if any(map(_could_be_anything, commands)):
        return []
    folders = [workspace]
    for words in commands:
        if program_of(words[0]) in _CHANGES_FOLDER and len(folders) < 16:
            folders += [folder / os.path.expanduser(words[-1]) for folder in folders]  # noqa: PTH111 - Never raises.
    unsure = len(folders) > 1 and any("/" in words[0] and not words[0].startswith("/") for words in commands)
    if unsure or not is_plain(line) or any(_may_show_secrets(words, folders) for words in commands):
        return [Cover(line.strip())]
    scopes = []
    for words in commands:
        count, is_within = _extent(words)
        program = str(workspace / words[0]) if "/" in words[0] else words[0]
        scopes.append(Cover(" ".join([program, *map(shlex.quote, words[1:count])]), program if is_within else ""))
    return scopes


def only_reads(scope: str) -> bool:
    """Whether this is a whole program, of which an approval covers the read-only subcommands."""
    return " " not in scope and program_of(scope) in programs.WITH_SUBCOMMANDS


def _extent(words: list[str]) -> tuple[int, bool]:
    """How many of the words say what the command does, and whether an approval of the whole program covers it."""
    program, arguments, everything = program_of(words[0]), words[1:], len(words)
    known = programs.WITH_SUBCOMMANDS.get(program)
    reads = _starts_with((known or programs.UNLISTED).reads, words) or arguments in (["--version"], ["--help"])
    if known:
        count = 3 if arguments and re.fullmatch(known.groups, arguments[0]) else 2
        if count == 3 and all(word.startswith("-") for word in arguments[1:]):
            count = 2
        # An option in front may take the next word as its value, so the subcommand is not known.
        return everything if any(word.startswith("-") for word in words[1:count]) else count, reads
    if re.fullmatch(INTERPRETERS, program):
        at = 2 if arguments[:1] == ["-m"] and arguments[1:] else 1
        if words[at].startswith("-") or re.fullmatch(INTERPRETERS, program_of(words[at])):
            return everything, "-m" not in words
        count, is_within = _extent(words[at:])
        return at + count, is_within or program_of(words[at]) not in programs.WITH_SUBCOMMANDS
    if re.fullmatch(programs.TASK_RUNNERS, program):
        return everything, arguments == ["--version"]
    if re.match(programs.OPEN_ENDED, text := text_of(words)):
        return 2 if re.fullmatch(programs.PRINTS_LINES, text) else everything, True
    if re.fullmatch(programs.WITHOUT_SUBCOMMANDS, program) or not any(map(_WORD.fullmatch, arguments)):
        return 1, True
    leading = len(list(takewhile(_WORD.fullmatch, arguments)))
    return 1 + leading if leading else everything, reads


def _starts_with(pattern: str, words: list[str]) -> bool:
    return bool(re.match(rf"\S+ (?:{pattern})(?: |$)", text_of(words)))


def _could_be_anything(words: list[str]) -> bool:
    """An alias could, and so could a bare `python` or `curl`, whose approval would be one of the whole program."""
    program = program_of(words[0])
    if len(words) == 1:
        return bool(re.fullmatch(INTERPRETERS, program) or re.match(programs.OPEN_ENDED, program))
    if (known := programs.WITH_SUBCOMMANDS.get(program)) and not words[1].startswith("-"):
        return not _starts_with("|".join(filter(None, known)), words)
    return False


def _may_show_secrets(words: list[str], folders: list[Path]) -> bool:
    if _READS_EVERYTHING.match(text_of(words)):
        return True
    # In PowerShell, a word may be a list, as in `a,b`, or follow its parameter's name, as in `-Path:a`.
    pieces = (piece for word in words[1:] for piece in re.sub(r"^-\w+:", "", word).split(","))
    for word in filter(None, dict.fromkeys([*words[1:], *pieces])):
        if program_of(words[0]) == "git" and ":" in word and is_secret(word.rpartition(":")[2]):
            return True
        name = os.path.expanduser(word.rpartition("=")[2])  # noqa: PTH111
        for folder in folders if (folders[0] / name).drive == folders[0].drive else ():  # Not a network share.
            found = islice(glob.iglob(name, root_dir=folder), 1000)  # noqa: PTH207 - Path.glob is unlike a shell's.
            if any(holds_secrets(Path(os.path.realpath(folder / each))) for each in found):
                return True
    return False
