"""Tool schemas for providers that take only part of JSON Schema."""

from typing import Any

from addi_desktop.llm.body import without
from addi_desktop.llm.events import Json

_KEPT = {
    *("type", "title", "description", "nullable", "enum", "required", "pattern", "default"),
    *("minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength"),
}
_COMBINERS = ("allOf", "anyOf", "oneOf")
#: References can multiply a small schema, so inlining stops after this many.
_MAX_INLINED = 500


def flat_top(schema: Json) -> Json:
    """An object at the top with no alternatives: their properties are all offered, and only `allOf`'s required."""
    if not any(name in schema for name in ("$ref", *_COMBINERS)):
        return schema
    flat = without(schema, "$ref", *_COMBINERS)
    branches = [(name, branch) for name in _COMBINERS for branch in _objects(schema.get(name))]
    for name, branch in (("allOf", schema), *branches):
        if isinstance(ref := branch.get("$ref"), str):
            branch = _resolve(schema, ref)
        flat["properties"] = _properties(branch) | _properties(flat)
        if name == "allOf" and _required(branch):
            flat["required"] = list(dict.fromkeys([*_required(flat), *_required(branch)]))
    return flat


def simplify(root: Json) -> Json:
    """The OpenAPI subset, at every depth. Property names are never touched, even those spelled like keywords."""
    inlined = 0

    def walk(node: Any, trail: tuple[str, ...]) -> Json:
        nonlocal inlined
        if not isinstance(node, dict):
            return {"type": "string"}
        if isinstance(ref := node.get("$ref"), str):
            inlined += 1
            if ref in trail or inlined > _MAX_INLINED:
                return {"type": "object"}
            return walk(_resolve(root, ref) | without(node, "$ref"), (*trail, ref))
        simple = {name: value for name, value in node.items() if name in _KEPT}
        if isinstance(node.get("properties"), dict):
            simple["properties"] = {name: walk(value, trail) for name, value in node["properties"].items()}
        for branch in (walk(branch, trail) for branch in _objects(node.get("allOf"))):
            properties, required = _properties(branch) | _properties(simple), _required(branch) + _required(simple)
            simple = branch | simple | {"required": required} | ({"properties": properties} if properties else {})
        options = _objects(node.get("anyOf") or node.get("oneOf"))
        if isinstance(types := simple.get("type"), list):
            shape = without(node, "type", "description", "title", "default", *_COMBINERS)
            names = dict.fromkeys(name for name in types if isinstance(name, str))
            options, simple = [shape | {"type": name} for name in names], without(simple, *shape, "type")
        if options:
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
        known = [name for name in dict.fromkeys(_required(simple)) if name in _properties(simple)]
        return without(simple, "required") | ({"required": known} if known else {})

    return walk(flat_top(root), ("#",))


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
        elif name in ("items", "prefixItems", *_COMBINERS):
            result[name] = closed(value)
    is_object = schema.get("type") == "object" or "properties" in schema
    return {"additionalProperties": False} | result if is_object else result


def _properties(schema: Json) -> Json:
    return properties if isinstance(properties := schema.get("properties"), dict) else {}


def _required(schema: Json) -> list[str]:
    required = schema.get("required")
    return [name for name in required if isinstance(name, str)] if isinstance(required, list) else []


def _objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _resolve(root: Json, ref: str) -> Json:
    node: Any = root
    for step in ref.split("/")[1:]:
        node = node.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else {"type": "object"}
