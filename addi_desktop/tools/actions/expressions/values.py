"""How values convert and compare. They are None, bool, numbers, str, list and dict."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

_DECIMAL = re.compile(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|Infinity)")
_RADIX = re.compile(r"0x[0-9a-fA-F]{1,200}|0o[0-7]{1,200}")


class Flag(str):
    """A boolean input. It equals `'true'`, as every input does on GitHub, and also `true`; `'false'` is falsy."""


class Filtered(list[Any]):
    """What `.*` gives: an index applies to each item."""


def is_primitive(value: Any) -> bool:
    return not isinstance(value, list | Mapping)


def is_truthy(value: Any) -> bool:
    if isinstance(value, Flag):
        return value == "true"
    return not is_primitive(value) or (bool(value) and value == value)


def to_number(value: Any) -> float:
    if isinstance(value, Flag):
        return float(value == "true")
    if isinstance(value, str):
        text = value.strip() or "0"
        if _RADIX.fullmatch(text):
            return float(int(text, 0))
        return float(text) if _DECIMAL.fullmatch(text) else math.nan
    return float(value or 0) if is_primitive(value) else math.nan


def to_text(value: Any) -> str:
    match value:
        case None:
            return ""
        case str():
            return str(value)
        case bool():
            return "true" if value else "false"
        case int() | float():
            return f"{value + 0.0:.15G}".replace("INF", "Infinity").replace("NAN", "NaN")
    return "Array" if isinstance(value, list) else "Object"


def to_json(value: Any, indent: str = "\n") -> str:
    if is_primitive(value):
        return json.dumps(value, ensure_ascii=False) if value is None or isinstance(value, str) else to_text(value)
    inner = indent + "  "
    if isinstance(value, list):
        items, (opener, closer) = [to_json(item, inner) for item in value], "[]"
    else:
        items, (opener, closer) = [f"{to_json(key)}: {to_json(item, inner)}" for key, item in value.items()], "{}"
    return opener + (inner + f",{inner}".join(items) + indent if items else "") + closer


def fold(text: str) -> str:
    """Upper case as .NET's ordinal comparison has it: one letter for one, and the dotless i left alone."""
    if text.isascii():
        return text.upper()
    return "".join(upper if len(upper := letter.upper()) == 1 and letter != "ı" else letter for letter in text)


def compare(left: Any, right: Any) -> int | None:
    """Negative, zero or positive; None where the two have no order."""
    if not (is_primitive(left) and is_primitive(right)):
        return 0 if left is right else None
    if isinstance(left, str) and isinstance(right, str):
        left, right = fold(left), fold(right)
    else:
        left, right = to_number(left), to_number(right)
    return 0 if left == right else -1 if left < right else 1 if left > right else None


def lookup(container: Any, key: Any) -> list[Any]:
    """The item under this key in a list of one, or an empty list."""
    if isinstance(container, list):
        number = to_number(key)
        return [container[int(number)]] if 0 <= number < len(container) else []
    if not isinstance(container, Mapping) or not is_primitive(key):
        return []
    if (name := to_text(key)) in container:
        return [container[name]]
    name = fold(name)
    return [item for other, item in container.items() if fold(other) == name][:1]


def children(container: Any) -> list[Any]:
    return [] if is_primitive(container) else container if isinstance(container, list) else list(container.values())
