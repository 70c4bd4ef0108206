"""Gives leaked arguments the types that the tool's schema asks for."""

from contextlib import suppress
from typing import Any

from addi_desktop.llm import jsonio
from addi_desktop.llm.events import Json

_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def typed(value: Any, schema: Any, root: Json) -> Any:
    """What does not fit stays as written, for the tool to refuse in its own words. Text stays text if it may."""
    options = _options(schema, root, set())
    allowed = {name for option in options for name in _types(option)}
    if isinstance(value, str) and allowed and "string" not in allowed:
        value = _parsed(value.strip(), allowed, value)
    elif isinstance(value, int | float) and allowed - {"null"} == {"string"}:
        value = jsonio.dumps(value)
    if isinstance(value, list):
        items = {"anyOf": [option.get("items") for option in options]}
        return [typed(item, items, root) for item in value]
    if isinstance(value, dict):
        return {key: typed(item, {"anyOf": [_member(o, key) for o in options]}, root) for key, item in value.items()}
    return value


def _parsed(text: str, allowed: set[str], fallback: str) -> Any:
    if not text:
        return [] if "array" in allowed else {} if "object" in allowed else fallback
    with suppress(ValueError):
        value = jsonio.loads_lenient(text.lower() if text.lower() in ("true", "false", "null") else text)
        if isinstance(value, float) and value.is_integer() and "number" not in allowed:
            value = int(value)
        name = _TYPES.get(type(value), "null")
        if name in allowed or (name == "integer" and "number" in allowed):
            return value
    return fallback


def _options(schema: Any, root: Json, followed: set[str]) -> list[Json]:
    """The schema, and all that it offers as alternatives or refers to."""
    if not isinstance(schema, dict):
        return []
    parts = [part for key in ("anyOf", "oneOf", "allOf") if isinstance(schema.get(key), list) for part in schema[key]]
    if isinstance(reference := schema.get("$ref"), str) and reference not in followed:
        followed.add(reference)
        target: Any = root
        for step in reference.split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        parts.append(target)
    return [schema, *(option for part in parts for option in _options(part, root, followed))]


def _types(schema: Json) -> list[str]:
    if named := schema.get("type"):
        return list(map(str, named)) if isinstance(named, list) else [str(named)]
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    return [_TYPES.get(type(value), "null") for value in values] if isinstance(values, list) else []


def _member(schema: Json, key: str) -> Any:
    properties = schema.get("properties")
    return properties[key] if isinstance(properties, dict) and key in properties else schema.get("additionalProperties")
