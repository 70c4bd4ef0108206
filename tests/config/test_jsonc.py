import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from addi_desktop.config import jsonc

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a"/*,]}\\\n中', max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/", max_size=2), inner, max_size=3),
    max_leaves=6,
)
GAPS = st.lists(
    st.sampled_from([" ", "\t", "\n", "// a, ] \n", "/* b, } */", "/* // */", "// /* \n", "//\t\n"]), max_size=3
)


@st.composite
def documents(draw):
    """A list or object, and a text for it with comments and perhaps trailing commas."""

    def gap():
        return "".join(draw(GAPS))

    def write(value):
        if not isinstance(value, list | dict):
            return json.dumps(value, ensure_ascii=False)
        if isinstance(value, list):
            ends, items = "[]", [write(item) for item in value]
        else:
            ends, items = "{}", [f"{json.dumps(key)}{gap()}:{gap()}{write(item)}" for key, item in value.items()]
        trailing = "," if items and draw(st.booleans()) else ""
        return ends[0] + ",".join(gap() + item + gap() for item in items) + trailing + gap() + ends[1]

    value = draw(st.lists(VALUES, max_size=3) | st.dictionaries(st.text("ab", max_size=2), VALUES, max_size=3))
    text = draw(st.sampled_from(["", "\ufeff"])) + gap() + write(value) + gap()
    return value, text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@settings(max_examples=300)
@given(documents())
def test_adding_then_removing_restores_every_byte(document):
    value, text = document
    root, entry = jsonc.parse(text), {"models": [1]}
    assert root.value == value
    added = jsonc.append(text, root, entry, None if isinstance(value, list) else "addi")
    root = jsonc.parse(added)
    assert root.value == ([*value, entry] if isinstance(value, list) else value | {"addi": entry})
    assert jsonc.remove(added, root, root.children[-1]) == text


@given(documents(), st.data())
def test_removing_any_child_keeps_the_others(document, data):
    text = document[1]
    root = jsonc.parse(text)
    if root.children:
        child = data.draw(st.sampled_from(root.children))
        others = [(other.key, other.value) for other in root.children if other is not child]
        assert [(c.key, c.value) for c in jsonc.parse(jsonc.remove(text, root, child)).children] == others


@pytest.mark.parametrize(
    "text",
    ["[", "[1 2]", "[,]", "{1: 2}", '{"a"}', "[] []", "[nope]", "[/* ]", "[" * 5000, "[" * 102 + "]" * 102],
    ids=len,
)
def test_broken_text_is_refused(text):
    with pytest.raises(json.JSONDecodeError):
        jsonc.parse(text)
