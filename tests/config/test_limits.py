import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.catalog.types import PublicModel
from addi_desktop.config.limits import UNKNOWN, limits_of, window_of
from addi_desktop.config.types import INPUT, OUTPUT, WINDOW, Model, Origin, Settings

PUBLIC = PublicModel("m", window=200_000, output=64_000)
NAMES = {"window": WINDOW, "input": INPUT, "output": OUTPUT}


def model(**limits):
    """Each limit is a count and its source."""
    origins = {NAMES[name]: Origin(source=source) for name, (_, source) in limits.items()}
    return Model(id="m", origins=origins, **{NAMES[name]: count for name, (count, _) in limits.items()})


@pytest.mark.parametrize(
    ("stored", "learned", "expected"),
    [
        ({}, {}, (136_000, 64_000, "catalogue", "catalogue")),
        ({"input": (128_000, "assumed"), "output": (8192, "assumed")}, {}, (136_000, 64_000, "catalogue", "catalogue")),
        ({}, {"output_limit": 8192}, (191_808, 8192, "catalogue", "learned")),
        ({}, {"output_limit": 80_000}, (120_000, 80_000, "catalogue", "learned")),
        ({}, {"window": 32_000}, (24_000, 8000, "learned", "learned")),
        ({}, {"window": 1_000_000}, (936_000, 64_000, "learned", "catalogue")),
        ({}, {"input_limit": 100_000}, (100_000, 64_000, "learned", "catalogue")),
        ({}, {"input_limit": 900_000}, (900_000, 8192, "learned", "assumed")),
        ({"window": (400_000, "listed")}, {"window": 32_000}, (336_000, 64_000, "listed", "catalogue")),
        ({"output": (4096, "measured")}, {"output_limit": 100}, (195_904, 4096, "catalogue", "measured")),
        ({"output": (150_000, "typed")}, {}, (100_000, 100_000, "catalogue", "typed")),
        ({"input": (100_000, "typed")}, {}, (100_000, 64_000, "typed", "catalogue")),
        ({"input": (180_000, "typed")}, {}, (180_000, 20_000, "typed", "catalogue")),
        ({"input": (199_000, "typed")}, {}, (199_000, 8192, "typed", "assumed")),
        ({"input": (900_000, "typed"), "output": (150_000, "typed")}, {}, (900_000, 150_000, "typed", "typed")),
        ({"input": (190_000, "listed"), "output": (64_000, "listed")}, {}, (190_000, 64_000, "listed", "listed")),
        ({"window": (500_000, "typed"), "input": (9000, "listed")}, {}, (436_000, 64_000, "typed", "catalogue")),
        (
            {"window": (200_000, "measured"), "input": (191_808, "measured"), "output": (8192, "assumed")},
            {},
            (136_000, 64_000, "measured", "catalogue"),
        ),
        (
            {"window": (200_000, "listed"), "input": (180_000, "typed"), "output": (50_000, "listed")},
            {},
            (180_000, 20_000, "typed", "listed"),
        ),
    ],
)
def test_the_best_source_counts(stored, learned, expected):
    assert limits_of(model(**stored), Settings(), learned, PUBLIC) == expected


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({"window": 262_144, "output": 262_144}, (196_608, 65_536)),
        ({"window": 400_000, "input": 272_000, "output": 272_000}, (272_000, 100_000)),
        ({"window": 128_000, "input": 100_000, "output": 32_000}, (96_000, 32_000)),
    ],
)
def test_the_catalogues_figures_are_made_to_fit(limits, expected):
    assert limits_of(model(), Settings(), {}, PublicModel("m", **limits))[:2] == expected


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ({}, 32_000),
        ({"output": (8192, "assumed")}, 32_000),
        ({"output": (8192, "typed")}, 8192),
        ({"window": (1_000_000, "listed"), "input": (991_808, "listed")}, 32_000),
        ({"window": (65_536, "listed")}, 24_576),
        ({"window": (32_768, "listed")}, 12_288),
        ({"window": (16_384, "listed")}, 8192),
    ],
)
def test_a_thinking_model_is_assumed_to_need_more_output(stored, expected):
    assert limits_of(model(**stored), Settings(), {}, UNKNOWN, thinks=True).output == expected


COUNTS = st.integers(2, 2_000_000)
FIGURES = st.tuples(COUNTS, st.sampled_from(["typed", "measured", "listed"]))


@given(
    st.fixed_dictionaries(
        {}, optional={"window": FIGURES, "input": st.tuples(COUNTS, st.just("listed")), "output": FIGURES}
    ),
    st.dictionaries(st.sampled_from(["window", "input_limit", "output_limit"]), COUNTS),
    st.builds(PublicModel, st.just("m"), window=COUNTS, input=st.just(0) | COUNTS, output=st.just(0) | COUNTS),
    st.booleans(),
)
def test_the_limits_fit_the_window_and_leave_the_prompt_half(stored, learned, public, thinks):
    limits = limits_of(model(**stored), Settings(), learned, public, thinks)
    assert limits.input >= 1 <= limits.output
    if window := window_of(model(**stored), learned, public):
        assert limits.input + limits.output <= window.value >= 2 * limits.output
