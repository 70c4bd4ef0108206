"""Checks a request body against an SDK's `TypedDict`s, which the SDKs themselves never enforce."""

import collections.abc
import types
import typing
from functools import cache

import typing_extensions as extended

hints = cache(lambda kind: extended.get_type_hints(kind, include_extras=True))


def mismatches(value, kind, place="body"):
    origin, arguments = extended.get_origin(kind), extended.get_args(kind)
    if origin in (extended.Required, extended.NotRequired, extended.Annotated):
        return mismatches(value, arguments[0], place)
    if isinstance(kind, extended.TypeAliasType):
        return mismatches(value, kind.__value__, place)
    if origin in (typing.Union, types.UnionType):
        return min((mismatches(value, option, place) for option in arguments), key=len)
    if extended.is_typeddict(kind) and isinstance(value, dict):
        fields = hints(kind)
        required = {name for name, hint in fields.items() if extended.get_origin(hint) is extended.Required}
        found = [
            f"{place}.{name} is unknown or missing" for name in (value.keys() - fields) | (required - value.keys())
        ]
        return found + [
            m for name in value.keys() & fields for m in mismatches(value[name], fields[name], f"{place}.{name}")
        ]
    if origin in (typing.Literal, extended.Literal):
        fits = value in arguments
    elif origin in (dict, collections.abc.Mapping):
        fits = isinstance(value, dict)
    elif origin:  # Every other generic in the SDKs is a sequence.
        if isinstance(value, list):
            return [m for index, item in enumerate(value) for m in mismatches(item, arguments[0], f"{place}[{index}]")]
        fits = False
    else:
        fits = not extended.is_typeddict(kind) and isinstance(value, (int, float) if kind is float else kind)
    return [] if fits else [f"{place} is not {kind}"]
