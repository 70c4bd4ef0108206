"""The values of a model that can be set for many at once, and taken back one by one.

Headers are not among them: they may hold secrets, which belong to one provider's address.
"""

from collections.abc import Iterable
from copy import deepcopy
from enum import Enum
from typing import Any, NamedTuple

from pydantic.alias_generators import to_snake

from addi_desktop.config.types import EFFORTS, INPUT, OUTPUT, TICKS, WINDOW, Model, Origin

SHOWN, STREAMING = "isUserSelectable", "streaming"
FALLBACKS, FAMILY, VERSION, PRICE, BODY = "fallbacks", "family", "version", "price", "extraBody"
SOURCED = (WINDOW, INPUT, OUTPUT, *TICKS, EFFORTS)
SHARED = (*SOURCED, SHOWN, STREAMING, FALLBACKS, FAMILY, VERSION, PRICE, BODY)
_ATTRIBUTES = {name: to_snake(name) for name in SHARED}
_BLANKS: dict[str, Any] = {EFFORTS: [], FALLBACKS: [], BODY: {}}


class Mixed(Enum):
    MIXED = "mixed"


MIXED = Mixed.MIXED


class StoredEntry(NamedTuple):
    """All that is stored for one value. Fallbacks go by their links, since their names can change."""

    value: Any
    origin: Origin | None = None


def common(values: Iterable[Any]) -> Any:
    """The value that all have, or `MIXED`."""
    each = iter(values)
    first = next(each, None)
    return first if all(value == first for value in each) else MIXED


def stored_value(model: Model, name: str) -> Any:
    """None if it is open."""
    if name in SOURCED and model.source_of(name) == "assumed":
        return None
    value = model.tick(name) if name in TICKS else getattr(model, _ATTRIBUTES[name])
    return value if isinstance(value, bool) else value or None


def type_in(model: Model, name: str, value: Any) -> None:
    """As if it were typed in the model's form. None leaves it open."""
    if name in TICKS:
        model.open_tick(name) if value is None else model.set_tick(name, value)
        return
    if name == INPUT and model.context_window and INPUT in model.origins:
        model.origins.setdefault(WINDOW, model.origins[INPUT])  # A list's window goes by the input's evidence.
    setattr(model, _ATTRIBUTES[name], deepcopy(_BLANKS.get(name) if value is None else value))
    model.origins.pop(name, None)
    if name == WINDOW and value:
        model.origins[name] = Origin(source="typed")


def entry_of(model: Model, name: str) -> StoredEntry:
    if name == FALLBACKS:
        return StoredEntry([(link, link) if (link := model.links.get(one)) else (one, "") for one in model.fallbacks])
    return StoredEntry(
        model.tick(name) if name in TICKS else getattr(model, _ATTRIBUTES[name]), model.origins.get(name)
    )


def put_back(model: Model, name: str, entry: StoredEntry) -> None:
    if name == FALLBACKS:
        model.point_at(dict(entry.value))  # Saving gives them their names.
    elif name in TICKS:
        model.set_tick(name, entry.value)
    else:
        setattr(model, _ATTRIBUTES[name], entry.value)
    if entry.origin:
        model.origins[name] = entry.origin
    else:
        model.origins.pop(name, None)
