import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.llm.quirks import schemas
from tests.support.strict.base import schemas_in
from tests.support.strict.gemini import OPENAPI
from tests.support.work import steps

KEYWORDS = ["type", "properties", "items", "required", "enum", "const", "$ref", "$defs", "anyOf", "oneOf", "allOf"]
VALUES = st.recursive(
    st.sampled_from([None, True, 1, "object", "array", "null", "#", "#/$defs/type", "type"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYWORDS), inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(st.sampled_from(KEYWORDS), VALUES, max_size=4))
def test_any_schema_ends_up_within_the_subset(schema):
    for inner in schemas_in(schemas.simplify(schema)):
        assert inner.keys() <= OPENAPI and not isinstance(inner.get("type"), list)
        assert inner.get("type") != "array" or "items" in inner
    assert not schemas.flat_top(schemas.closed(schema)).keys() & {"anyOf", "oneOf", "allOf", "$ref"}


def test_simplifying_keeps_the_meaning_that_the_subset_can_hold():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}}
    properties = {
        "const": {"const": "x"},
        "$ref": {"type": ["string", "null"], "description": "d"},
        "level": {"type": "integer", "enum": [1, 2]},
        "tree": {"$ref": "#/$defs/node"},
    }
    schema = {"type": "object", "$defs": {"node": node}, "properties": properties, "required": ["const", "gone"]}
    assert schemas.simplify(schema) == {
        "type": "object",
        "required": ["const"],
        "properties": {
            "const": {"type": "string", "enum": ["x"]},
            "$ref": {"type": "string", "nullable": True, "description": "d"},
            "level": {"type": "integer", "description": "One of: [1, 2]."},
            "tree": {"type": "object", "properties": {"next": {"type": "object"}}},
        },
    }


def test_references_cannot_multiply_a_schema_without_end():
    levels = {str(n): {"properties": {side: {"$ref": f"#/$defs/{n + 1}"} for side in "ab"}} for n in range(40)}
    assert len(list(schemas_in(schemas.simplify({"$ref": "#/$defs/0", "$defs": levels})))) < 2000


def nested(size, wrap):
    schema = {"type": "string"}
    for _ in range(size):
        schema = wrap(schema)
    return {"properties": {"a": schema}}


def wide(size):
    return {
        "properties": {f"p{n}": {"type": "string"} for n in range(size)},
        "required": [f"p{n}" for n in range(size)],
    }


GROWING = {
    "nullable": lambda size: nested(size // 20, lambda inner: {"type": ["object", "null"], "properties": {"a": inner}}),
    "types": lambda size: nested(size // 20, lambda inner: {"type": ["object", "array"], "properties": {"a": inner}}),
    "items": lambda size: nested(size // 20, lambda inner: {"type": ["array", "string"], "items": inner}),
    "branches": lambda size: {"allOf": [{"properties": {f"p{n}": {}}, "required": [f"p{n}"]} for n in range(size)]},
    "same branch": lambda size: {"allOf": [{"$ref": "#/$defs/a"}] * size, "$defs": {"a": wide(size)}},
    "fan-out": lambda size: {
        "properties": {f"p{n}": {"$ref": "#/$defs/a"} for n in range(size)},
        "$defs": {"a": wide(size)},
    },
    "chain": lambda size: {"$ref": "#/$defs/0", "$defs": {str(n): {"$ref": f"#/$defs/{n + 1}"} for n in range(size)}},
}


@pytest.mark.parametrize("grow", GROWING.values(), ids=GROWING)
@pytest.mark.parametrize("function", [schemas.simplify, schemas.flat_top, schemas.closed])
def test_work_and_result_are_linear_in_the_schema(function, grow):
    def cost(size):
        schema = grow(size)
        measured = [steps(function, schema), steps(function, schema | {"properties": {"inner": grow(size)}})]
        return sum(count for count, _ in measured), len(json.dumps(measured))

    assert all(large < 5 * small for small, large in zip(cost(100), cost(400), strict=True))


def test_each_of_several_types_keeps_what_concerns_it():
    either = {"type": ["object", "array", "null"], "items": {"type": "integer"}} | wide(1)
    assert schemas.simplify({"properties": {"a": either}})["properties"]["a"] == {
        "nullable": True,
        "anyOf": [{"type": "object"} | wide(1), {"type": "array", "items": {"type": "integer"}}],
    }


def test_many_references_to_a_small_definition_are_all_inlined():
    schema = {"properties": {f"p{n}": {"$ref": "#/$defs/a"} for n in range(900)}, "$defs": {"a": wide(1)}}
    assert schemas.simplify(schema)["properties"]["p899"] == wide(1)
