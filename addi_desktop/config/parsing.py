"""Reading keys, headers, bodies and token counts as people type them."""

import json
import os
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from addi_desktop.config.endpoints import visible
from addi_desktop.config.store import describe
from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.masking import HIDDEN

MAX_TOKENS = 100_000_000
MAX_DEPTH = 64
_UNITS = {"": 1, "k": 1000, "万": 10_000, "m": 1_000_000}
_FRAMING_HEADERS = {"host", "content-length", "transfer-encoding", "connection"}
_SECRET_NAME = re.compile(r"auth|key|token|secret|cookie|\bpass|passw|credential|signature|session|jwt", re.IGNORECASE)
_SECRET_VALUE = re.compile(
    r"^(bearer|basic) |^sk-|^(?=.*\d)(?=.*[a-z])[\w+/=.-]{16,}$"
    r"""|\bsk-[\w-]{16}|(key|token|secret|password|bearer)["':= ]{1,6}(?=[\w+/.-]{0,64}\d)[\w+/.-]{16}""",  # Inside.
    re.IGNORECASE,
)
_SECRET_FIELD = re.compile(
    r"(^key|^token|(api|app|access|secret|private|subscription).?key|(api|access|auth|refresh|session|hf|_ad).?token"
    r"|secret|passw(or)?d|credentials?|authorization)\0|\0(sk-|bearer )\S+$",
    re.IGNORECASE,
)
_PUBLIC_HEADERS = {"anthropic-beta", "anthropic-version", "http-referer", "user-agent", "x-title"}


def clean_key(text: str) -> str:
    key = re.sub(r"(?i)^(authorization:\s*)?bearer\s+", "", visible(text).strip("\"'"))
    key = "".join(line.strip() for line in key.splitlines())
    if not (key.isascii() and key.isprintable()):
        raise InvalidInput(Phrase("The key holds characters that no key has. Copy it again from the provider."))
    if "***" in key and key != HIDDEN:
        raise InvalidInput(Phrase("This is a masked key. Copy the whole key from the provider."))
    return key


def clean_variable(text: str) -> str:
    name = visible(text).strip("$%{}")
    is_a_key = name not in os.environ and re.search(r"(?=[A-Za-z]*\d)[A-Za-z0-9]{16}", name)
    if name and (is_a_key or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)):
        raise InvalidInput(Phrase("Enter the name of the environment variable, such as MY_API_KEY."))
    return name


def parse_tokens(text: str) -> int | None:
    """`128k`, `128,000` or `1M`; None for blank or `?`."""
    text = unicodedata.normalize("NFKC", visible(text)).lower()
    if text in ("", "?"):
        return None
    match = re.fullmatch(r"(\d{1,9}|\d{1,3}(?:[, _']\d{3}){1,2})(?:(\.\d+)?\s*([km万]))?", text)
    if match:
        count = Decimal(re.sub(r"\D", "", match[1]) + (match[2] or "")) * _UNITS[match[3] or ""]
        if 1 <= count <= MAX_TOKENS and count == int(count):
            return int(count)
    raise InvalidInput(Phrase("Enter a whole number of tokens up to 100M, such as 128k, 128,000 or 1M."))


def format_tokens(count: int) -> str:
    """Short and approximate, for lists."""
    if count >= 999_500:
        return f"{count / 1_000_000:.3g}M"
    return f"{count / 1000:.3g}k" if count >= 1000 else str(count)


def storable(value: Any) -> Any:
    """Returns a parsed JSON value if it can be saved and sent. Raises `ValueError` or `RecursionError`."""
    level = [value]
    for _ in range(MAX_DEPTH):
        containers = (item for item in level if isinstance(item, dict | list))
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    if level:
        raise RecursionError
    try:
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        raise InvalidInput(Phrase("it holds a number or character that JSON does not allow")) from None
    return value


def parse_object(text: str) -> dict[str, Any]:
    try:
        value = storable(json.loads(visible(text) or "{}"))
    except (ValueError, RecursionError) as error:
        raise InvalidInput(Phrase("This is not usable JSON: {cause}.", cause=describe(error))) from None
    if not isinstance(value, dict):
        raise InvalidInput(Phrase("Enter a JSON object, in braces."))
    return value


def parse_body(text: str) -> dict[str, Any]:
    body = parse_object(text)
    if names := secret_fields(body):
        phrase = Phrase("{field} looks like a secret, and the body is saved in clear. Use a header.", field=names[0])
        raise InvalidInput(phrase)
    return body


def secret_fields(body: Mapping[str, Any]) -> list[str]:
    """The top-level fields with something in them that looks like a credential."""

    def holds(name: str, value: object) -> bool:
        if isinstance(value, dict):
            return any(holds(*pair) for pair in value.items())
        if isinstance(value, list):
            return any(holds(name, item) for item in value)
        return isinstance(value, str) and len(value) >= 8 and bool(_SECRET_FIELD.search(f"{name}\0{value}"))

    return [name for name, value in body.items() if holds(name, value)]


def parse_headers(text: str) -> dict[str, str]:
    """`Name: value` lines, or a JSON object."""
    if visible(text).startswith("{"):
        return clean_headers(parse_object(text))
    headers = {}
    for number, line in enumerate(text.splitlines(), 1):
        name, colon, value = line.replace("：", ":", 1).partition(":")
        if colon:
            headers[name] = value
        elif line.strip():
            raise InvalidInput(Phrase("Line {line} is not in the form Name: value.", line=number))
    return clean_headers(headers)


def clean_headers(headers: Mapping[str, object]) -> dict[str, str]:
    cleaned = {}
    for raw_name, raw_value in headers.items():
        name, value = visible(raw_name), visible(raw_value if isinstance(raw_value, str) else json.dumps(raw_value))
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or name.lower() in _FRAMING_HEADERS:
            raise InvalidInput(Phrase("{name} cannot be used as a header name.", name=name[:40]))
        if not (value.isascii() and value.isprintable()):
            raise InvalidInput(Phrase("The header {name} must be one line of ASCII text.", name=name))
        cleaned[name] = value
    return cleaned


def is_secret_header(name: str, value: str) -> bool:
    if value == HIDDEN:
        return True
    looks_secret = _SECRET_NAME.search(name) or _SECRET_VALUE.search(value)
    return bool(value and looks_secret) and name.lower() not in _PUBLIC_HEADERS
