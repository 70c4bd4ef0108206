"""What a shell does with one command's words: which it evaluates, and which variables and files receive them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise

from addi_desktop.tools.actions.scripts.programs import ASSIGNMENT, Word, mark_code
from addi_desktop.tools.actions.scripts.scan import HOLE, Carrier, Scanner, union

_NUMERIC_TESTS = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")
#: Their output is made of their arguments or their input.
_ECHOING = re.compile(r"|echo|printf|cat|tee|tr|g?sed|cut|head|tail|sort|rev|xargs|basename|dirname|realpath|done|fi")
_OPAQUE = "output of "


@dataclass
class Command:
    """`inputs` is what arrives on its standard input, and `files` are where its output goes."""

    words: list[Word] = field(default_factory=list)
    inputs: set[Carrier] = field(default_factory=set)
    files: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.words[0].text if self.words else ""

    @property
    def in_test(self) -> bool:
        return self.name == "[[" and self.words[-1].text != "]]"


def output_of(scanner: Scanner, command: Command) -> set[Carrier]:
    """Any program's output is suspect where it is run at once. In a variable, such as a count, it is the author's."""
    carriers = command.inputs | union(word.carriers for word in command.words)
    if not carriers or _ECHOING.fullmatch(command.name):
        return carriers
    scanner.flows[name := f"{_OPAQUE}{command.words[0].start}"] = carriers
    return {name}


def mark_command(scanner: Scanner, command: Command, functions: Collection[str]) -> None:
    def assign(variable: str, carriers: set[Carrier]) -> None:
        scanner.flows[variable] |= {carrier for carrier in carriers if not str(carrier).startswith(_OPAQUE)}

    words = list(command.words)
    while words and (assignment := ASSIGNMENT.match(words[0].text)):
        assign(assignment[1], words.pop(0).carriers)
    name, rest = words[0].text if words else "", words[1:]
    given = union(word.carriers for word in rest)
    for file in (*command.files, *(word.file for word in rest if name == "tee")):
        scanner.flows[file] |= given | command.inputs

    def evaluate(word: Word) -> None:
        scanner.code |= {*word.carriers, *re.findall(r"[A-Za-z_]\w*", word.text)}

    if name in ("[[", "[", "test"):
        for left, right in pairwise(rest):
            if name == "[[" and right.text in _NUMERIC_TESTS:
                evaluate(left)
            if name == "[[" and left.text in _NUMERIC_TESTS:
                evaluate(right)
            if left.text in ("-v", "-R"):
                scanner.code |= right.carriers
    elif name == "let":
        for word in rest:
            evaluate(word)
    elif name in ("declare", "typeset", "local", "export", "readonly"):
        options = "".join(word.text for word in rest if word.text.startswith("-"))
        for word in rest:
            if assignment := ASSIGNMENT.match(word.text):
                assign(assignment[1], word.carriers)
            listed = scanner.text.startswith("(", word.start + assignment.end()) if assignment else False
            if re.search("[in]", options):
                evaluate(word)
            elif not assignment or (re.search("[aA]", options) and not listed):
                scanner.code |= word.carriers
    elif name in ("read", "mapfile", "readarray", "unset", "getopts", "wait"):
        scanner.code |= given  # A variable's name can hold a subscript.
        for word in rest:
            assign(word.text, command.inputs)
    elif name == "printf" and rest:
        if rest[0].text == "-v" and rest[1:]:
            scanner.code |= rest[1].carriers
            assign(rest[1].text, given)
        scanner.operands |= rest[0].carriers if rest[0].text.startswith(HOLE) else set()
    elif name in ("for", "select") and rest:
        assign(rest[0].text, given)
    elif name == "set" or name in functions:
        assign("@", given)
    elif mark_code(scanner, words):
        scanner.code |= command.inputs
