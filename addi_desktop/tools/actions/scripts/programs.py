"""Command lines: which word is the program, and which programs evaluate text.

The patterns read a line in which each word is followed by one space, and holds none.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

#: In a script and in its words, these stand for an argument, and for any other text that is not fixed.
HOLE, UNKNOWN = "\0", "\1"
#: What a script can name: something that evaluates text; a file that is run by its path or by an interpreter; any
#: program; a place where bash computes with a value; a program that could be given an option which runs or writes.
Kind = Literal["evaluator", "file", "program", "arithmetic", "options"]
_OPEN = f"[{HOLE}{UNKNOWN}]"
#: Assignments, and programs that run the command after their own options.
_LEAD = re.compile(
    r"(\w+(\[\])?\+?=\S* |(\S*/)?(sudo|doas|env|exec|command(?! -[vV])|builtin|nohup|time|timeout( -\S+)* \S+|nice"
    r"|ionice|setsid|stdbuf|xargs|busybox|npx|(uv|poetry|pipenv|pdm|conda) run) (-[ugCkI] \S+ |[-\d]\S* )*)*"
)
_SHELL = r"(ba|da|z|k|a|c|tc|fi)?sh"
_INTERPRETER = (
    r"(i?python[\d.]*w?|py|pypy3?|node(js)?|deno|bun|tsx|ts-node|perl|ruby|php|lua(jit)?|osascript|rscript|julia"
    r"|groovy|elixir|tclsh)"
)
#: An interpreter's options that take the next word.
_VALUED = r"(-[WXr]|--require|--import) [^-\s]\S* "
_FILE = r"(?!-|/dev/|/proc/)[\w./\\:~@+-]+ "
_FIXED_FILE = re.compile(
    rf"({_SHELL} ([-+][aefluvx]*o \w+ |[-+][aefluvx]+ |--(norc|noprofile|login|posix)? )*+|source |\. "
    r"|(pwsh|powershell(?=.* (?i:-file) )) (?i:-no\w+ |-executionpolicy \w+ |-file )*+"
    rf"|(?!php (-\S+ )*-r ){_INTERPRETER} (-[uABOIsSwT]+ |-3[\d.]* |{_VALUED}|--(?!eval|print)[\w=./-]+ |run )*+)"
    rf"(?!eval ){_FILE}"
)
#: These count wherever they stand, as in `docker exec box sh -c ...`.
_EVALUATOR = re.compile(
    rf"({_SHELL}|pwsh|powershell|ssh|([gn]|mingw32-)?make|runuser|wsl) |cmd (\S+ )*/+(?i:[ck]) "
    r"|(flock|script) (\S+ )*-\w*c "
    rf"|{_INTERPRETER} ({_VALUED}|-\S+ )*(-([a-z\d]*[ceEpr])?|--eval\S*|eval) |sudo (-\S+ )*-[si] "
    r"|env (-\S+ )*-S|(npx|npm (exec|x)) ((-p|--package) [^-\s]\S* |-\S+ )*-\w*c "
    r"|tmux (-\S+ \S+ )*(new|send|split|run|respawn)|adb (\S+ )*shell |nix-shell (\S+ )*--(run|command)"
    # A statement that is not fixed, for a database in a container or for a framework's own shell.
    r"|(mysql|mariadb|mongosh|psql|(manage\.py|django-admin) shell\w*) (\S+ )*"
    rf"(-[A-Za-z]*[ce] |--(command|execute|eval)[ =])(?![A-Z_]+=)\S*{_OPEN}"
    rf"|rails (runner|r) (-\S+ \S+ )*\S*{_OPEN}"
    # A path that the other computer's shell may read.
    rf"|(scp|rsync) (\S+ )*(?!-|[A-Za-z]:)[^\s/:]+:(?!//|:)\S*{_OPEN}"
    # A program in a container that reads its statements from the input.
    r"|(docker(-compose)?|podman|kubectl) (\S+ )*exec (\S+ )*(-t?[iT]t?|--interactive|--stdin) (\S+ )+(\S*/)?"
    rf"({_INTERPRETER} (-\S+ )*$|(sqlite3|duckdb|mysql|mariadb|mongosh|psql) (?!(\S+ )*-[A-Za-z]*[cef] ))"
)
_EVALUATING_COMMAND = re.compile(
    r"(eval|source|\.|alias|su|cmd|watch|parallel|at|just|iex|invoke-expression|add-type|start-process|saps|start"
    r"|(docker|podman)(?=.* --entrypoint)|r(?! (CMD|-f|--file|--version)\b)) "
    rf"|(?!(bun|deno) (?!run |exec )[a-z]+ ){_INTERPRETER} (?!({_VALUED}|-\S+ )*(-m \w|--(version|test) )|-[vV] $)"
    # A database's shell, unless the command is fixed and holds its own statement.
    rf"|(?!(?!.*{_OPEN})((sqlite3|duckdb) (-\S+ )*\w\S* [.\w]\S* $|.* -[ce] ))"
    r"(sqlite3|duckdb|mysql|mariadb|mongosh|psql(?!.* -f )) "
    # Their first operand is a program. If it is fixed, it counts only where it starts another.
    rf"|(trap|[gmn]?awk|g?sed) ((-[vF] \S+ |-\S+ )*+|.*(?<= )(-[a-zA-Z]*e |--expression[= ]))"
    rf"\S*({_OPEN}|(?<![^\W_])(system|eval|(?<!\.){_SHELL})(?![^\W_]|/)|\|_*getline|(?<!\")\|_*\")"
    rf"|git ((-C \S+ |clone )?-c \S*{_OPEN}|(\S+ )*(foreach|filter-branch|--exec)\b)"
)
#: Unknown text starts a word before any `--`, of a program that may have an option which runs or writes something.
_OPEN_OPTION = re.compile(
    r"(?!(echo|printf|\[\[?|test|cd|for|export|local|[ef]?grep|cat|ls|wc|head|tail|[A-Z]\w+-\w+) )"
    rf"((?!-- )\S* )+(?<! -e ){_OPEN}"
)


@dataclass
class Word:
    """`text` is without quotes. `holes` are the places of the arguments in it. It `splits` at an unquoted expansion."""

    start: int
    text: str = ""
    holes: list[int] = field(default_factory=list)
    splits: bool = False

    @property
    def name(self) -> str:
        """Without its folder."""
        return re.split(r"[/\\]", self.text)[-1]


def _line(words: Sequence[Word]) -> str:
    return "".join(re.sub(r"\s", "_", word.text) + " " for word in words)


def from_program(words: Sequence[Word]) -> Sequence[Word]:
    """Without what leads up to the program, as in `A=1 sudo -u me program`."""
    lead = _LEAD.match(_line(words))
    return words[lead[0].count(" ") if lead else 0 :]


def mentions(words: Sequence[Word], read_only: bool) -> Iterator[tuple[Word, Kind, str]]:
    """With a shell or an interpreter that only runs a fixed file comes that file's name."""
    first = len(words) - len(from_program(words))
    for at, word in enumerate(words):
        if at != first and not re.fullmatch(r"(.*[/\\]bin[/\\])?\w[\w.-]*", word.text):
            continue
        # The word as a program's name, with as many of its arguments as can be options.
        call = _line([Word(0, word.name.lower().removesuffix(".exe")), *words[at + 1 : at + 30]])
        if _EVALUATOR.match(call) or (at == first and _EVALUATING_COMMAND.match(call)):
            fixed = _FIXED_FILE.match(call)
            kind: Kind = "file" if fixed and re.match(f"{_INTERPRETER} ", call) else "evaluator"
            yield word, kind, words[at + fixed[0].count(" ") - 1].name if fixed else ""
        elif at == first and re.search(rf"{UNKNOWN}|\{{\}}", word.text if word.splits else word.name):
            yield word, "evaluator", ""
        elif at == first and word.name not in ("", word.text) and not re.match(r"/(usr|s?bin|opt)/", word.text):
            yield word, "file", word.name
        elif at == first and (read_only or word.name in ("sed", "gsed")) and _OPEN_OPTION.match(_line(words[at:])):
            yield word, "options", ""  # A read-only tool runs unasked, and sed takes code from an option.
        if at in (0, first):  # What leads up to the program may be one too, as `npx` is.
            yield word, "program", word.text
