"""Text with `${{ }}` in it, and where the values in it can come from."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from addi_desktop.i18n import Phrase
from addi_desktop.tools.actions.expressions.syntax import ExpressionError, SyntaxNode

#: References such as `("inputs", "name")`, in lower case. Each stands for everything under it too.
Sources = Collection[tuple[str, ...]]
_EMBEDDED = re.compile(r"\$\{\{((?:'[^']*+'|[^'}]++|\}(?!\}))*+)(\}\})?")


class Expression(NamedTuple):
    source: str
    node: SyntaxNode
    line: int


@dataclass(frozen=True)
class Template:
    """`line` is where it starts in the file. Only a block's line breaks are the file's too."""

    parts: tuple[str | Expression, ...] = ()
    line: int = 0
    is_block: bool = False

    @property
    def expressions(self) -> list[Expression]:
        return [part for part in self.parts if isinstance(part, Expression)]

    @property
    def constant(self) -> str | None:
        return None if self.expressions else "".join(map(str, self.parts))

    def carries(self, sources: Sources) -> bool:
        return any(carries(expression.node, sources) for expression in self.expressions)


def split(text: str) -> Iterable[tuple[str, str | None]]:
    """Each stretch of plain text, with the source of the expression after it."""
    at = 0
    for match in _EMBEDDED.finditer(text):
        if not match[2]:
            raise ExpressionError("lexing", Phrase("An expression is not closed: {text}", text=match[0][:60].strip()))
        yield text[at : match.start()], match[1].strip()
        at = match.end()
    yield text[at:], None


def carries(node: SyntaxNode, sources: Sources) -> bool:
    """Whether text from the sources can be part of the value. Merely choosing between other values is not that."""
    if path := node.path:
        return any(path[: len(source)] == source[: len(path)] for source in sources)
    operands: tuple[SyntaxNode, ...] = ()
    if node.kind in ("index", "*"):
        operands = node.operands[:1]
    elif node.kind == "&&":  # An earlier operand is the result only when it is empty.
        operands = node.operands[-1:]
    elif node.kind == "||" or (node.kind == "call" and node.value in ("format", "join", "tojson", "fromjson")):
        operands = node.operands
    elif node.kind == "call" and node.value == "case":
        operands = (*node.operands[1::2], node.operands[-1])
    return any(carries(operand, sources) for operand in operands)
