import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.tools.actions.expressions.evaluate import evaluate
from addi_desktop.tools.actions.expressions.syntax import ExpressionError, parse
from addi_desktop.tools.actions.expressions.template import carries, split
from addi_desktop.tools.actions.expressions.values import Flag

CASES = os.environ.get("ADDI_EXPRESSION_CASES")
CONTEXTS = {"a": {"Name": "Ada", "pets": [{"kind": "cat"}, {"age": 2}, {"kind": "dog"}], "off": Flag("false")}}


def value(source, contexts=CONTEXTS):
    return evaluate(parse(source, contexts), contexts, {})


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("A.NAME", "Ada"),
        ("a.missing.deeper", None),
        ("a.pets.*.kind", ["cat", "dog"]),
        ("a['pets'][1.9].age", 2),
        ("'it''s'", "it's"),
        ("0 || '' || 'x' && 0xff", 255),
        ("!'false'", False),
        ("'' == 0 && null == false && 'ÄB' == 'äb' && ' 1e1 ' > 9", True),
        ("'x' < 1 || 'x' >= 1 || NaN == NaN || fromJSON('[]') == fromJSON('[]')", False),
        ("'1_0' == 10 || 'inf' > 0", False),
        ("format('{{{0}}} {1} {2} {3}', -2.0, 0.1, a, true)", "{-2} 0.1 Object true"),
        ("join(a.pets.*.kind, ' & ')", "cat & dog"),
        ("toJSON(a.pets[1])", '{\n  "age": 2\n}'),
        ("contains(a.pets.*.kind, 'DOG') && startsWith(a.name, 'ad') && !endsWith(a, 'ct')", True),
        ("case(false, fromJSON('?'), true, 'b', 'c')", "b"),
        ("!a.off && a.off == 'false' && a.off == false", True),
        ("!" * 49 + "true", False),
    ],
)
def test_values(source, expected):
    assert value(source) == expected and isinstance(value(source), bool) == isinstance(expected, bool)


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        *((source, "lexing") for source in ('"a"', "1 + 1", "'open", "a = 1", "0x")),
        *((source, "parsing") for source in ("b", "a.", "(1", "join(1,)", "always()", "case(true, 1, true, 2)")),
        *((source, "parsing") for source in ("!" * 50 + "true", "(" * 5000, " " * 21_001)),
        *((source, "evaluation") for source in ("fromJSON('')", "format('{1}', 1)", "case(1, 2, 3)")),
        ("format('{0}{0}{0}{0}', " * 12 + "'x'" + ")" * 12, "evaluation"),
        (f"fromJSON('{'[' * 20_000}')", "evaluation"),
    ],
    ids=lambda text: text[:30],
)
def test_errors(source, kind):
    with pytest.raises(ExpressionError) as caught:
        value(source)
    assert caught.value.code == kind


@given(st.lists(st.sampled_from([*"()[].,*!<' ", "==", "&&", "||", "a", "1", "'x'", "null", "format(", "fromJSON("])))
def test_any_text_gives_a_value_or_an_expression_error(pieces):
    try:
        assert isinstance(value("".join(pieces)), str | float | int | list | dict | None)
    except ExpressionError as error:
        assert str(error)


def test_braces_in_a_string_do_not_close_an_expression():
    assert list(split("a ${{ '}}' }} b")) == [("a ", "'}}'"), (" b", None)]


def test_choosing_by_a_value_does_not_carry_it():
    def carried(source):
        return carries(parse(source, CONTEXTS), [("a", "name")])

    assert all(map(carried, ["a.NAME", "a", "a[a.off]", "a.*", "1 && a.name", "format('{0}', a.name)"]))
    assert not any(map(carried, ["a.off", "a.name == 'x'", "a.name && 'x' || 'y'", "fromJSON('{}')[a.name]"]))


@pytest.mark.skipif(not CASES, reason="ADDI_EXPRESSION_CASES does not name actions/languageservices' testdata")
def test_githubs_own_cases():
    files = Path(CASES).glob("*.json")
    cases = [case for file in files for group in json.loads(file.read_bytes()).values() for case in group]
    assert cases
    for case in cases:
        try:
            result = value(case["expr"], {name.lower(): item for name, item in case.get("contexts", {}).items()})
        except ExpressionError as error:
            assert error.code == case["err"]["kind"], case["expr"]
        else:
            assert result == case["result"].get("value"), case["expr"]
            assert isinstance(result, bool) == (case["result"]["kind"] == "Boolean")
