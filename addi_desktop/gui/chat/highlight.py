"""Which of the theme's colours each stretch of code gets."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygments.lexer import Lexer

MAX_CHARACTERS = 30_000
#: By the start of a token type's name; the first that fits counts.
_COLOURS = {
    "Token.Comment": "muted",
    "Token.Keyword": "link",
    "Token.Operator.Word": "link",
    "Token.Name.Tag": "link",
    "Token.Literal.String": "good",
    "Token.Literal": "warning",
    "Token.Name.Function": "warning",
    "Token.Name.Class": "warning",
    "Token.Name.Builtin": "warning",
    "Token.Name.Decorator": "warning",
}
_DIFF_LINES = {"+": "good_back", "-": "error_back"}
_THREAD = ThreadPoolExecutor(1, "highlight")


def coloured(code: str, language: str) -> Future[list[tuple[str, str]]]:
    """Off the window's thread, since both loading a language and going through long code are slow."""
    return _THREAD.submit(
        lambda: [
            ("".join(text for text, _ in run), name) for name, run in groupby(_stretches(code, language), itemgetter(1))
        ]
    )


def _stretches(code: str, language: str) -> Iterator[tuple[str, str]]:
    """Text and colour, which is empty for plain text. The texts add up to `code`."""
    if language == "diff":
        yield from ((line, "muted" if line.startswith("@@") else "") for line in code.splitlines(keepends=True))
    elif len(code) <= MAX_CHARACTERS and (lexer := _lexer(language.lower())):
        pieces = [(text, _colour(str(kind))) for _, kind, text in lexer.get_tokens_unprocessed(code)]
        # Some lexers drop a last line that has no line end.
        yield from pieces if "".join(text for text, _ in pieces) == code else [(code, "")]
    else:
        yield code, ""


def line_background(line: str) -> str:
    """In a diff."""
    return _DIFF_LINES.get(line[:1], "")


@lru_cache(maxsize=64)
def _lexer(language: str) -> "Lexer | None":
    if not language:
        return None
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None


@lru_cache(maxsize=256)
def _colour(kind: str) -> str:
    return next((colour for start, colour in _COLOURS.items() if kind.startswith(start)), "")
