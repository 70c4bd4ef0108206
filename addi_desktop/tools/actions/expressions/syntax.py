"""Parses one expression into a tree."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools.actions.expressions.values import to_number

MAX_DEPTH = 50
MAX_LENGTH = 21_000
STATUS_FUNCTIONS = ("success", "failure", "always", "cancelled")
#: The fewest and the most arguments.
_FUNCTIONS = {
    **dict.fromkeys(("contains", "startswith", "endswith"), (2, 2)),
    **dict.fromkeys(("tojson", "fromjson"), (1, 1)),
    **dict.fromkeys(("format", "hashfiles"), (1, 255)),
    **dict.fromkeys(STATUS_FUNCTIONS, (0, 0)),
    "join": (1, 2),
    "case": (3, 255),
}
_PRECEDENCE = {"||": 1, "&&": 2, "==": 3, "!=": 3, "<": 4, "<=": 4, ">": 4, ">=": 4}
_KEYWORDS = {"null": None, "true": True, "false": False, "NaN": math.nan, "Infinity": math.inf}
_TOKEN = re.compile(
    r"(?P<mark>[<>!=]=|&&|\|\||[()\[\],!<>*])|(?P<string>'(?:[^']++|'')*+')"
    r"|(?P<number>[-+.0-9][^\s()\[\],!<>=&|]*)|(?P<name>\S[^\s()\[\],.!<>=&|]*)"
)
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")


class ExpressionError(AddiError):
    def __init__(self, code: Literal["lexing", "parsing", "evaluation"], phrase: Phrase) -> None:
        super().__init__(code, phrase)


@dataclass
class SyntaxNode:
    """`kind` is `literal`, `context`, `call`, `index`, `*`, or an operator. `value` is a literal or a name."""

    kind: str
    value: Any = None
    operands: tuple["SyntaxNode", ...] = ()
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        self.depth = 1 + max((operand.depth for operand in self.operands), default=0)
        if self.depth > MAX_DEPTH:
            raise _too_deep()

    def walk(self) -> Iterator["SyntaxNode"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    @property
    def path(self) -> tuple[str, ...]:
        """The lower-case names of a reference such as `steps.a.outputs`; empty for anything else."""
        if self.kind == "index" and self.operands[1].kind == "literal" and (start := self.operands[0].path):
            return (*start, self.operands[1].value.lower()) if isinstance(self.operands[1].value, str) else ()
        return (self.value,) if self.kind == "context" else ()


class _Token(NamedTuple):
    kind: str
    text: str
    value: Any = None


def parse(source: str, contexts: Collection[str], status: bool = False) -> SyntaxNode:
    """`contexts` are the lower-case names that it may use; `status` allows `success()` and its like."""
    if len(source) > MAX_LENGTH:
        raise ExpressionError("parsing", Phrase("An expression has over {limit} characters.", limit=MAX_LENGTH))
    if not (tokens := _tokens(source)):
        return SyntaxNode("literal")
    parser = _ExpressionParser(tokens, contexts, status)
    node = parser.expression()
    parser.expect("end")
    return node


def _tokens(source: str) -> list[_Token]:
    tokens: list[_Token] = []
    at = 0
    while match := _TOKEN.search(source, at):
        text, at, previous = match[0], match.end(), tokens[-1].kind if tokens else ""
        if text[0] == "." and previous in ("name", "]", ")", "*"):
            token, at = _Token(".", "."), match.start() + 1
        elif match["mark"]:
            token = _Token(text, text)
        elif match["string"]:
            token = _Token("literal", text, text[1:-1].replace("''", "'"))
        elif match["number"] and not math.isnan(number := to_number(text)):
            token = _Token("literal", text, number)
        elif text in _KEYWORDS and previous != ".":
            token = _Token("literal", text, _KEYWORDS[text])
        elif _NAME.fullmatch(text):
            token = _Token("name", text)
        else:
            raise ExpressionError("lexing", _unexpected(text))
        tokens.append(token)
    return tokens


class _ExpressionParser:
    def __init__(self, tokens: list[_Token], contexts: Collection[str], status: bool) -> None:
        self._ahead = [_Token("end", ""), *reversed(tokens)]
        self._contexts, self._status = contexts, status
        self._nesting = 0

    def expression(self, floor: int = 1) -> SyntaxNode:
        self._nesting += 1
        if self._nesting > 4 * MAX_DEPTH:  # Parentheses make no node, so the tree's depth does not limit them.
            raise _too_deep()
        node = self._operand()
        while (level := _PRECEDENCE.get(operator := self._ahead[-1].kind, 0)) >= floor:
            self._ahead.pop()
            sides = (node, self.expression(level + 1))
            chain = operator if operator in ("&&", "||") else None
            node = SyntaxNode(
                operator, None, tuple(n for s in sides for n in (s.operands if s.kind == chain else (s,)))
            )
        self._nesting -= 1
        return node

    def expect(self, kind: str) -> _Token:
        token = self._ahead.pop()
        if token.kind != kind:
            phrase = _unexpected(token.text) if token.text else Phrase("An expression ends too early.")
            raise ExpressionError("parsing", phrase)
        return token

    def _take(self, kind: str) -> bool:
        return self._ahead[-1].kind == kind and bool(self._ahead.pop())

    def _operand(self) -> SyntaxNode:
        negations = 0
        while self._take("!"):
            negations += 1
        if self._ahead[-1].kind == "literal":
            node = SyntaxNode("literal", self._ahead.pop().value)
        else:
            node = self._indexed(self._primary())
        for _ in range(negations):
            node = SyntaxNode("!", None, (node,))
        return node

    def _primary(self) -> SyntaxNode:
        if self._take("("):
            node = self.expression()
            self.expect(")")
            return node
        name = self.expect("name").text
        if self._take("("):
            return self._call(name)
        if name.lower() not in self._contexts:
            known = ", ".join(self._contexts)
            phrase = Phrase(
                "{name} is unknown here. Put text in single quotes, or use: {known}", name=name, known=known
            )
            raise ExpressionError("parsing", phrase)
        return SyntaxNode("context", name.lower())

    def _indexed(self, node: SyntaxNode) -> SyntaxNode:
        while (dot := self._take(".")) or self._take("["):
            if self._take("*"):
                node = SyntaxNode("*", None, (node,))
            else:
                key = SyntaxNode("literal", self.expect("name").text) if dot else self.expression()
                node = SyntaxNode("index", None, (node, key))
            if not dot:
                self.expect("]")
        return node

    def _call(self, name: str) -> SyntaxNode:
        if name.lower() not in _FUNCTIONS:
            raise ExpressionError("parsing", Phrase("There is no function {name}.", name=name))
        if name.lower() in STATUS_FUNCTIONS and not self._status:
            raise ExpressionError("parsing", Phrase("{name}() can be used only in if.", name=name))
        arguments: list[SyntaxNode] = []
        while not self._take(")"):
            if arguments:
                self.expect(",")
            arguments.append(self.expression())
        fewest, most = _FUNCTIONS[name.lower()]
        if not fewest <= len(arguments) <= most or (name.lower() == "case" and len(arguments) % 2 == 0):
            phrase = Phrase("{name}() does not take {count} arguments.", name=name, count=len(arguments))
            raise ExpressionError("parsing", phrase)
        return SyntaxNode("call", name.lower(), tuple(arguments))


def _unexpected(symbol: str) -> Phrase:
    return Phrase("An expression has the unexpected symbol {symbol}", symbol=symbol[:60])


def _too_deep() -> ExpressionError:
    return ExpressionError("parsing", Phrase("An expression is nested over {limit} levels deep.", limit=MAX_DEPTH))
