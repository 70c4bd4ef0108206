import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.config.sync.merge import Seen, Versioned, build, merge, moved, rebased


def fork(base, *edited):
    start = Versioned(build(base, "base"), Seen().plus(["base"]))
    return [start.edited(base, after, f"w{number}.1") for number, after in enumerate(edited)]


def items(ids):
    return {"list": [{"id": name} for name in ids]}


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("abcdx", "abcdy", "abcdxy"),
        ("xabcd", "abycd", "xabycd"),
        ("bcda", "abcd", "bcda"),
        ("bcda", "abxcd", "bxcda"),
        ("bcda", "adbc", "dbca"),
        ("acd", "abxcd", "axcd"),
        ("bcda", "bcd", "bcd"),
    ],
)
def test_items_keep_the_places_that_either_side_gave_them(ours, theirs, merged):
    one, other = fork(items("abcd"), items(ours), items(theirs))
    assert merge(one, other).root.content == merge(other, one).root.content == items(merged)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ({"a": {"b": 1}}, {"a": {"b": 1, "c": 2}}, {"a": {"d": 3}}, {"a": {"c": 2, "d": 3}}),
        ({"a": {"b": 1}}, {}, {"a": {"b": 2}}, {}),
        ({"a": 1, "b": 1}, {"a": True, "b": 1}, {"a": 1, "b": 2}, {"a": True, "b": 2}),
        ({"a": None}, {"a": {"b": 1}}, {"a": {"c": 2}}, {"a": {"b": 1, "c": 2}}),
        ({"a": 1}, {"a": 2}, {"a": 2}, {"a": 2}),
    ],
)
def test_edits_to_different_things_are_no_conflict(base, ours, theirs, merged):
    root = merge(*fork(base, ours, theirs)).root
    assert json.dumps(root.content, sort_keys=True) == json.dumps(merged) and not any(root.conflicts())


@pytest.mark.parametrize(
    ("ours", "theirs"), [(1, True), (["x"], ["y"]), ([], ["y"]), ({"b": 1}, 5), ({"b": 1}, [{"id": "x", "b": 2}])]
)
def test_two_values_of_one_field_are_both_kept_whole_and_either_can_be_chosen(ours, theirs):
    one, other = fork({"a": None}, {"a": ours}, {"a": theirs})
    both = merge(merge(merge(one, other), other), one)
    chosen = [merge(both, both.decided(("a",), edit, "w0.2")).root for edit in ("w0.1", "w1.1")]
    assert json.dumps([root.content["a"] for root in chosen]) == json.dumps([ours, theirs])
    assert not any(any(root.conflicts()) for root in chosen)


def test_only_the_fewest_items_count_as_moved():
    assert [moved("abcde", after) for after in ("abcde", "eabcd", "bcdea", "xbd")] == [set(), {"e"}, {"a"}, set()]


def test_a_later_change_wins_only_where_it_was_made():
    assert rebased({"a": 1, "b": 1}, {"a": 2, "b": 1}, {"a": 3, "b": 3, "c": 3}) == {"a": 2, "b": 3, "c": 3}


keys = st.sampled_from("abc")
values = st.recursive(
    st.sampled_from([None, 1, 2, "x", ["x"]]),
    lambda inner: (
        st.dictionaries(keys, inner)
        | st.dictionaries(keys, inner).map(lambda by_id: [{"id": key, "v": value} for key, value in by_id.items()])
    ),
    max_leaves=6,
).map(lambda value: {"root": value})


@given(values, values, values)
def test_any_documents_merge_the_same_from_both_sides_and_only_once(base, ours, theirs):
    one, other, unchanged = fork(base, ours, theirs, base)
    assert merge(one, unchanged).root.content == ours
    both = merge(one, other)
    assert both.root.content == merge(other, one).root.content
    for again in (one, other, both):
        assert merge(both, again).root == both.root and merge(again, both).root.content == both.root.content
