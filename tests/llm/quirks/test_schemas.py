from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.llm.quirks import schemas
from tests.support.strict.base import schemas_in
from tests.support.strict.gemini import OPENAPI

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
