"""Tool schemas for providers that take only part of JSON Schema. All work is linear in a schema's size."""

from collections.abc import Iterable
from typing import Any

from addi_desktop.llm.body import picked, without
from addi_desktop.llm.events import Json

_KEPT = {
    *("type", "title", "description", "nullable", "enum", "required", "pattern", "default"),
    *("minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength"),
}
COMBINERS = ("allOf", "anyOf", "oneOf")
#: References can multiply a small schema. Inlining may add this many times its size, and this many characters more.
_GROWTH, _SPARE = 8, 32_000
_MAX_DEPTH = 100
_TYPES = ("string", "number", "integer", "boolean", "object", "array", "null")
#: The keywords that hold schemas, and the one type that each says anything about.
_ONLY_FOR = {"properties": "object", "required": "object", "items": "array"}


def flat_top(schema: Json) -> Json:
    """An object at the top with no alternatives: their properties are all offered, and only `allOf`'s required."""
    if not any(name in schema for name in ("$ref", *COMBINERS)):
        return schema
    offered, needed = {id(schema): schema}, {id(schema): schema}
    branches = [(name, branch) for name in COMBINERS for branch in objects_in(schema.get(name))]
    for name, branch in (("allOf", schema), *branches):
        branch = resolve(schema, branch.get("$ref")) or branch
        offered[id(branch)] = branch
        if name == "allOf":
            needed[id(branch)] = branch
    required = _all_required(needed.values())
    flat = without(schema, "$ref", *COMBINERS) | {"properties": _all_properties(offered.values())}
    return flat | ({"required": required} if required else {})


def simplify(root: Json) -> Json:
    """The OpenAPI subset, at every depth. Property names are never touched, even those spelled like keywords."""
    allowance: int | None = None

    def inline(node: Json, trail: tuple[int, ...]) -> Json:
        nonlocal allowance
        target = resolve(root, node["$ref"])
        if target is None or id(target) in trail:
            return {"type": "object"}
        allowance = _GROWTH * _size(root) + _SPARE if allowance is None else allowance
        if allowance < 0:
            return _outline(target)
        allowance -= _size(target)
        return walk(target | without(node, "$ref"), (*trail, id(target)))

    def walk(node: Any, trail: tuple[int, ...]) -> Json:
        """`trail` has the identity of each schema that this one is inside of."""
        if not isinstance(node, dict):
            return {"type": "string"}
        if len(trail) > _MAX_DEPTH:
            return _outline(node)
        if isinstance(node.get("$ref"), str):
            return inline(node, trail)
        trail = (*trail, id(node))
        if isinstance(node.get("type"), list):
            node = _by_type(node)
        simple = {name: value for name, value in node.items() if name in _KEPT}
        if isinstance(node.get("properties"), dict):
            simple["properties"] = {name: walk(value, trail) for name, value in node["properties"].items()}
        if branches := [walk(branch, trail) for branch in objects_in(node.get("allOf"))]:
            parts = [simple, *branches]
            simple = {name: value for part in reversed(parts) for name, value in part.items()}
            properties = _all_properties(parts)
            simple |= {"required": _all_required(parts)} | ({"properties": properties} if properties else {})
        if options := objects_in(node.get("anyOf") or node.get("oneOf")):
            real = [walk(option, trail) for option in options if option.get("type") != "null"]
            simple |= {"nullable": True} if len(real) < len(options) else {}
            simple = {"anyOf": real} | simple if len(real) > 1 else (real or [{"type": "string"}])[0] | simple
        values = [node["const"]] if "const" in node else simple.pop("enum", None)
        if isinstance(values, list) and (values := [value for value in values if value is not None]):
            if all(isinstance(value, str) for value in values):
                simple |= {"type": "string", "enum": values}
            else:
                simple["description"] = f"{simple.get('description', '')} One of: {values}.".strip()
        if simple.get("type") == "array" and "items" not in simple:
            items = node.get("items")
            simple["items"] = walk((items[0] if isinstance(items, list) else items) if items else None, trail)
        known = [name for name in dict.fromkeys(_required(simple)) if name in properties_of(simple)]
        return without(simple, "required") | ({"required": known} if known else {})

    return walk(flat_top(root), (id(root),))


def closed(schema: Any) -> Any:
    """With `additionalProperties: false` on every object, as constrained decoding needs."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    result = dict(schema)
    for name, value in schema.items():
        if name in ("properties", "$defs", "definitions") and isinstance(value, dict):
            result[name] = {key: closed(inner) for key, inner in value.items()}
        elif name in ("items", "prefixItems", *COMBINERS):
            result[name] = closed(value)
    is_object = schema.get("type") == "object" or "properties" in schema
    return {"additionalProperties": False} | result if is_object else result


def resolve(root: Json, ref: Any) -> Json | None:
    """The schema that a `$ref` points to, if it is within `root`."""
    if not isinstance(ref, str):
        return None
    node: Any = root
    for step in ref.split("/")[1:]:
        node = node.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else None


def _by_type(node: Json) -> Json:
    """A list of types as alternatives. Each inner schema goes to one of them only, or nesting would multiply it."""
    shared = ("description", "title", "default", "allOf")
    shape = without(node, "type", *shared, *COMBINERS)
    options = [
        {key: value for key, value in shape.items() if _ONLY_FOR.get(key, name) == name} | {"type": name}
        for name in dict.fromkeys(name for name in node["type"] if name in _TYPES)
    ]
    return picked(node, *shared) | {"anyOf": options}


def _outline(schema: Json) -> Json:
    """What stands for a schema that there is no room for."""
    name = schema.get("type")
    return {"type": name if name in _TYPES else "object"} | ({"items": {"type": "object"}} if name == "array" else {})


def _size(value: Any) -> int:
    """About its length as JSON."""
    size, waiting = 0, [value]
    while waiting:
        value = waiting.pop()
        size += 4 + (len(value) if isinstance(value, str) else 0)
        waiting += [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else ()
    return size


def _all_properties(schemas: Iterable[Json]) -> Json:
    """Where two have the same property, the first one's stands."""
    properties: Json = {}
    for schema in schemas:
        for name, value in properties_of(schema).items():
            properties.setdefault(name, value)
    return properties


def _all_required(schemas: Iterable[Json]) -> list[str]:
    return list(dict.fromkeys(name for schema in schemas for name in _required(schema)))


def properties_of(schema: Json) -> Json:
    return properties if isinstance(properties := schema.get("properties"), dict) else {}


def _required(schema: Json) -> list[str]:
    required = schema.get("required")
    return [name for name in required if isinstance(name, str)] if isinstance(required, list) else []


def objects_in(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
