"""Splits a model's Markdown into prose and code. Its HTML stays text, and it can name no resource but a link."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from addi_desktop.agent.links import names_file

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

#: Once the unsettled end of a reply is this long, its finished blocks are not parsed again.
SETTLE_CHARACTERS = 1500
#: Starts the address of a link to a file, so that Qt neither resolves nor opens it.
FILE = "addi-file:"


class Piece(NamedTuple):
    """Code has a `language`, which may be empty. Prose has None, and its `text` is HTML of our own making."""

    text: str
    language: str | None = None


def is_web_link(url: str) -> bool:
    return bool(re.match(r"(?i)https?://[^/\s]", url))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import reference

    def web_reference(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
        """A line such as `[ERROR]: cart.py` would otherwise define a link, and vanish."""
        return "://" in state.src[state.bMarks[line] : state.eMarks[line]] and reference(state, line, end, silent)

    parser = MarkdownIt("js-default", {"html": False, "breaks": True}).disable("image")
    parser.block.ruler.at("reference", web_reference)
    usual = parser.normalizeLink
    parser.normalizeLink = lambda url: FILE + quote(url, "") if names_file(url) else usual(url)  # type: ignore[method-assign]
    parser.validateLink = lambda url: is_web_link(url) or url.startswith(FILE)  # type: ignore[method-assign]
    return parser


def split(text: str, settle: bool = False) -> tuple[list[Piece], int, list[Piece]]:
    """Pieces that more text cannot change, how many characters they cover, and the remaining pieces."""
    tokens = _parser().parse(text)
    starts = [(index, token.map[0]) for index, token in enumerate(tokens) if token.level == 0 and token.map]
    if not (settle and len(text) > SETTLE_CHARACTERS and len(starts) > 2):
        return [], 0, _pieces(tokens)
    index, line = starts[-2]  # The last block may yet turn out to belong to the one before it.
    length = [match.end() for match in re.finditer(r"\r\n|\n|\r", text)][line - 1]
    return _pieces(tokens[:index]), length, _pieces(tokens[index:])


def _pieces(tokens: Sequence["Token"]) -> list[Piece]:
    """Code inside a list is lifted out, so that it can be copied; the list is then opened again at its next number."""
    parser = _parser()
    pieces: list[Piece] = []
    run: list[Token] = []
    around: list[tuple[str, int]] = []
    opening = ""

    def flush() -> None:
        if any(token.type in ("inline", "hr") for token in run):
            pieces.append(Piece(opening + parser.renderer.render(run, parser.options, {})))
        run.clear()

    for token in tokens:
        if token.type in ("fence", "code_block"):
            flush()
            pieces.append(Piece(token.content.removesuffix("\n"), next(iter(token.info.split()), "")))
            continue
        if not run:
            if token.nesting < 0:
                around = around[:-1] if token.tag in ("ol", "ul", "blockquote") else around
                continue
            opening = "".join(f'<{tag} start="{number}">' for tag, number in around)
        if token.tag in ("ol", "ul", "blockquote"):
            around = [*around, (token.tag, 1)] if token.nesting > 0 else around[:-1]
        elif token.type == "list_item_open" and token.info:
            around[-1] = ("ol", int(token.info) + 1)
        elif style := token.attrs.pop("style", ""):  # In Qt, a cell with a style of its own loses its border.
            token.attrs["align"] = str(style).removeprefix("text-align:")
        run.append(token)
    flush()
    return pieces
