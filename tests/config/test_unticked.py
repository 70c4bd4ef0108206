import json

import pytest

from addi_desktop.config.types import VISION
from tests.support.catalog import entry, know
from tests.support.client import add_provider, stored_by_0_1_0

OFFER = "The catalogue knows of vision or thinking"


@pytest.fixture
def abilities(addi, home):
    """Three models of which nobody chose a box, and one whose Vision was chosen. It gives their vision and thinking."""
    know(home)
    chosen = stored_by_0_1_0("c/m")
    chosen.set_tick(VISION, False)
    add_provider(home, "https://relay.example.com/v1", *map(stored_by_0_1_0, ("a/m", "b/m", "unknown")), chosen)
    return lambda: [(model["imageInput"], model["reasoning"]) for model in json.loads(addi("models", "--json").out)]


def test_nothing_changes_before_the_answer(addi, home, abilities):
    before, lines = home.config.path.read_bytes(), addi("models").err.splitlines()
    assert OFFER in lines[0]
    assert [line.strip() for line in lines[1:-1]] == [
        *("a/m · Vision", "a/m · Thinking", "b/m · Vision", "b/m · Thinking", "c/m · Thinking")
    ]
    assert (abilities(), home.config.path.read_bytes()) == ([(False, False)] * 4, before)


@pytest.mark.parametrize(
    ("answer", "after"),
    [
        (["--accept"], [(True, True), (True, True), (False, False), (False, True)]),
        (["--accept", "b/m"], [(False, False), (True, True), (False, False), (False, False)]),
        (["--decline"], [(False, False)] * 4),
    ],
)
def test_the_offer_is_made_once(addi, abilities, answer, after):
    assert addi("models", *answer).code == 0
    assert abilities() == after and OFFER not in addi("models").err
    assert "nothing to offer" in addi("models", "--accept").out and abilities() == after


def test_a_mistyped_model_answers_nothing(addi, abilities):
    done = addi("models", "--accept", "a/m", "b/n")
    assert done.code == 1 and "b/n" in done.err and OFFER in addi("models").err


def test_what_was_accepted_goes_on_following_the_catalogue(addi, home, abilities):
    addi("models", "--accept")
    assert "[Limits: catalogue, Tools: typed, Vision: catalogue, Thinking: catalogue]" in addi("models").out
    know(home, fields=entry(9000))
    assert abilities() == [(False, False)] * 4
