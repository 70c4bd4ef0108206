"""Gives leaked arguments the types that the tool's schema asks for."""

from contextlib import suppress
from typing import Any

from addi_desktop.llm import jsonio
from addi_desktop.llm.events import Json
from addi_desktop.llm.quirks.schemas import COMBINERS, objects_in, properties_of, resolve

_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def typed(arguments: Json, schema: Json) -> Any:
    """What does not fit stays as written, for the tool to refuse in its own words. Text stays text if it may."""
    shapes: dict[frozenset[int], _Shape] = {}

    def shape_of(schemas: list[Json]) -> _Shape:
        """Many places may refer to one definition, which is read once."""
        schemas = [resolve(schema, one["$ref"]) or one if _only_refers(one) else one for one in schemas]
        if (key := frozenset(map(id, schemas))) not in shapes:
            shapes[key] = _Shape(schemas, schema)
        return shapes[key]

    def inner(shape: _Shape, place: _Place) -> _Shape:
        if place not in shape.inner:
            shape.inner[place] = shape_of(shape.places.get(place, []))
        return shape.inner[place]

    def convert(value: Any, shape: _Shape) -> Any:
        if isinstance(value, str) and shape.types and "string" not in shape.types:
            value = _parsed(value.strip(), shape.types, value)
        elif isinstance(value, int | float) and shape.types - {"null"} == {"string"}:
            value = jsonio.dumps(value)
        if isinstance(value, list):
            return [convert(item, inner(shape, list)) for item in value]
        if isinstance(value, dict):
            return {
                key: convert(item, inner(shape, key if key in shape.places else dict)) for key, item in value.items()
            }
        return value

    return convert(arguments, shape_of([schema]))


#: Within a value: a property by its name, any other property (`dict`), or an item (`list`).
_Place = str | type


class _Shape:
    """What some schemas allow of a value, with all that they offer as alternatives or refer to."""

    def __init__(self, schemas: list[Json], root: Json) -> None:
        self.types = set[str]()
        self.places: dict[_Place, list[Json]] = {}
        self.inner: dict[_Place, _Shape] = {}
        waiting, seen = list(schemas), set[int]()
        while waiting:
            if id(schema := waiting.pop()) in seen:
                continue
            seen.add(id(schema))
            self.types.update(name for name in _types(schema) if name == "null" or name in _TYPES.values())
            others: list[tuple[_Place, Any]] = [(list, schema.get("items")), (dict, schema.get("additionalProperties"))]
            for place, inner in (*properties_of(schema).items(), *others):
                if isinstance(inner, dict):
                    self.places.setdefault(place, []).append(inner)
            waiting += [branch for name in COMBINERS for branch in objects_in(schema.get(name))]
            waiting += objects_in([resolve(root, schema.get("$ref"))])


def _only_refers(schema: Json) -> bool:
    return "$ref" in schema and schema.keys() <= {"$ref", "title", "description", "default"}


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


def _types(schema: Json) -> list[str]:
    if named := schema.get("type"):
        return list(map(str, named)) if isinstance(named, list) else [str(named)]
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    return [_TYPES.get(type(value), "null") for value in values] if isinstance(values, list) else []
