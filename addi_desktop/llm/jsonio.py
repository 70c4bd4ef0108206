"""JSON as editors and models write it."""

import json
import re
from typing import Any

import orjson

from addi_desktop.i18n import Phrase
from addi_desktop.llm.events import Json

#: The most bytes that a provider may send as one JSON value.
MAX_PAYLOAD = 32 * 1024 * 1024

_TOKEN = re.compile(
    r"""("(?:[^"\\]++|\\.)*+"?)|'((?:[^'\\]++|\\.)*+)'|(,)(?=\s*+[}\]])|(?<![\w.])([A-Za-z_]\w*+)(\s*+:)?""", re.DOTALL
)
_PYTHON = {"True": "true", "False": "false", "None": "null"}
_SURROGATE = re.compile("[\ud800-\udfff]")


def loads(data: bytes | bytearray | str) -> Any:
    """Raises `ValueError`. JavaScript cuts strings inside an emoji, which leaves half a surrogate pair: U+FFFD."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        try:
            text = json.dumps(json.loads(data, strict=False), ensure_ascii=False)
        except RecursionError:
            raise ValueError(Phrase("it is nested too deeply")) from None
        return orjson.loads(_SURROGATE.sub("\ufffd", text))


def dumps(value: object) -> str:
    return orjson.dumps(value).decode()


def loads_lenient(text: str) -> Any:
    """Also takes what has only one possible meaning: trailing commas, single quotes, bare keys, Python's constants.

    It never closes a string or a bracket, so something cut off still raises `ValueError`.
    """
    try:
        return loads(text)
    except ValueError:
        return loads(_TOKEN.sub(_strict, text))


def parse_arguments(text: str) -> Json | None:
    """A tool call's arguments, or None if they are not a whole object."""
    text = text.strip().removeprefix("```json").strip("`").strip()
    if text.startswith("{}{"):  # Gateways turn Anthropic's empty opening input into a first fragment.
        text = text[2:]
    try:
        value = loads_lenient(text or "{}")
        if isinstance(value, str):
            value = loads_lenient(value or "{}")
    except ValueError:
        return None
    return {} if value is None else value if isinstance(value, dict) else None


def _strict(match: re.Match[str]) -> str:
    double, single, comma, word, colon = match.groups()
    if single is not None:
        return '"' + re.sub(r"""\\.|\"""", lambda m: {"\\'": "'", '"': '\\"'}.get(m[0], m[0]), single) + '"'
    if word:
        return f'"{word}":' if colon else _PYTHON.get(word, word)
    return "" if comma else double
