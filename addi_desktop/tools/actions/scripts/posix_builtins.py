"""What a shell does with one command's words: which it evaluates, and which variables and files receive them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise

from addi_desktop.tools.actions.scripts.programs import ASSIGNMENT, Word, mark_code
from addi_desktop.tools.actions.scripts.scan import HOLE, Carrier, ScriptScanner, union

_NUMERIC_TESTS = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")
#: Their output is made of their arguments or their input.
_ECHOING = re.compile(r"|echo|printf|cat|tee|tr|g?sed|cut|head|tail|sort|rev|xargs|basename|dirname|realpath|done|fi")
#: Their output is made of their input.
_FILTERS = re.compile(r"[ef]?grep|rg|[gmn]?awk|[jy]q|uniq|tac|paste|base64")
_COUNTING = re.compile(r"wc( -\w+)*|([ef]?grep|rg)( -\w+)* (-[a-zA-Z]*c[a-zA-Z]*|--count) .*|jq [^,]*length")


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


def output_of(scanner: ScriptScanner, command: Command) -> set[Carrier]:
    """Any program's output may hold what it was given. Only a count surely does not."""
    if _COUNTING.fullmatch(" ".join(word.text for word in command.words)):
        return set()
    given = union(word.carriers for word in command.words)
    read = command.inputs | {word.file for word in command.words[1:]}
    if _ECHOING.fullmatch(command.name):
        return given | (command.inputs if command.name in ("echo", "printf") else read)
    scanner.results.add(result := f"result {command.words[0].start}")
    scanner.flows[result] = given | command.inputs
    return {result, f"{command.name}()", *(read if _FILTERS.fullmatch(command.name) else ())}


def mark_command(scanner: ScriptScanner, command: Command, functions: Collection[str], within: str) -> None:
    """`within` is the function that it stands in. A function's arguments are `@name`, and its output is `name()`."""

    def assign(variable: str, carriers: set[Carrier]) -> None:
        scanner.flows[variable] |= carriers

    words = list(command.words)
    while words and (assignment := ASSIGNMENT.match(words[0].text)):
        assign(assignment[1], words.pop(0).carriers)
    name, rest = words[0].text if words else "", words[1:]
    given = union(word.carriers for word in rest)
    for file in (*command.files, *(word.file for word in rest if name == "tee")):
        scanner.flows[file] |= output_of(scanner, command)

    def evaluate(word: Word) -> None:
        scanner.computed |= {*word.carriers, *re.findall(r"[A-Za-z_]\w*", word.text)}

    if name in ("[[", "[", "test"):
        for left, right in pairwise(rest):
            if name == "[[" and right.text in _NUMERIC_TESTS:
                evaluate(left)
            if name == "[[" and left.text in _NUMERIC_TESTS:
                evaluate(right)
            if right.text == "=~":
                assign("BASH_REMATCH", left.carriers)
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
        for variable in ("REPLY", "MAPFILE", *(word.text for word in rest)):
            assign(variable, command.inputs)
    elif name == "printf" and rest:
        if rest[0].text == "-v" and rest[1:]:
            scanner.code |= rest[1].carriers
            assign(rest[1].text, given)
        scanner.operands |= rest[0].carriers if rest[0].text.startswith(HOLE) else set()
    elif name in ("for", "select") and rest:
        assign(rest[0].text, given)
    elif name == "set" or name in functions:
        assign(f"@{within if name == 'set' else name}", given)
    elif mark_code(scanner, words):
        scanner.code |= command.inputs
