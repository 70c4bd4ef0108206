"""Shares a model's window between input and output, from whatever is known of the three."""

from collections.abc import Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from addi_desktop.catalog.types import PublicModel
from addi_desktop.config.types import INPUT, OUTPUT, WINDOW, Model, Settings, Source

T = TypeVar("T")

#: Reasoning counts against the output limit. OpenAI asks for 25,000 tokens or more, and Kimi for 16,000.
THINKING_OUTPUT = 32_000
#: An input limit that leaves less than this of a window was not meant as a share of that window.
LEAST_ROOM = 8000
UNKNOWN = PublicModel("")


class Fact(NamedTuple, Generic[T]):
    value: T
    source: Source


class Limits(NamedTuple):
    input: int
    output: int
    input_source: Source
    output_source: Source


def output_share(window: int, output: int) -> int:
    """An output limit that would take over half of the window gets a quarter, to leave room for the prompt."""
    return output if output <= window // 2 else max(1, window // 4)


def window_of(model: Model, learned: Mapping[str, Any], public: PublicModel = UNKNOWN) -> Fact[int] | None:
    """The catalogue's does not count if better sources give limits that it cannot hold."""
    if model.context_window:
        origin = model.origins.get(WINDOW) or model.origins.get(INPUT)  # A list's window is the input's evidence.
        return Fact(model.context_window, origin.source if origin else "listed")
    if stored := _stored(model, INPUT):
        needed = stored.value + (output.value if (output := _stored(model, OUTPUT)) else LEAST_ROOM)
    elif named := learned.get("window"):
        return Fact(named, "learned")
    else:
        needed = learned.get("input_limit") or 1
    return Fact(public.window, "catalogue") if needed <= public.window else None


def limits_of(
    model: Model, settings: Settings, learned: Mapping[str, Any], public: PublicModel = UNKNOWN, thinks: bool = False
) -> Limits:
    """A typed input limit stands, and the output makes room for it. Any other gets what the output leaves."""
    window, most_input = window_of(model, learned, public), _stored(model, INPUT)
    if most_input and window and window.source == "typed" != most_input.source:
        most_input = None
    if not (most_input or model.context_window) and (cap := learned.get("input_limit")):
        most_input = Fact(cap, "learned")
    stored = _stored(model, OUTPUT)
    output, source = stored or _open_output(model, settings, learned, public, thinks, window)
    if not window:
        count, input_source = most_input or (model.max_input_tokens or settings.default_input_tokens, "assumed")
        return Limits(count, output, input_source, source)

    fitted = min(output, window.value // 2 or 1) if source == "typed" else output_share(window.value, output)
    if most_input and most_input.source == "typed":
        room = window.value - most_input.value
        fitted = output if stored else fitted
        if source != "typed" and room >= (LEAST_ROOM if stored else 1):
            fitted = min(fitted, room)
        return Limits(most_input.value, fitted, "typed", source)
    if fitted != output and not stored and window.source == "learned":
        source = "learned"
    if not most_input and public.input and public.window == window.value:
        most_input = Fact(public.input, "catalogue")
    room = max(1, window.value - fitted)
    count, input_source = most_input if most_input and most_input.value <= room else (room, window.source)
    return Limits(count, fitted, input_source, source)


def _open_output(
    model: Model,
    settings: Settings,
    learned: Mapping[str, Any],
    public: PublicModel,
    thinks: bool,
    window: Fact[int] | None,
) -> Fact[int]:
    """The output limit of a model that has none stored, or only an assumed one."""
    assumed, named = model.max_output_tokens or settings.default_output_tokens, learned.get("output_limit")
    if thinks:
        assumed = max(assumed, min(THINKING_OUTPUT, window.value * 3 // 8) if window else THINKING_OUTPUT)
    # With no window to share, the catalogue's figure might take all of it.
    if public.output and (window or public.output <= assumed):
        return Fact(named, "learned") if named else Fact(public.output, "catalogue")
    return Fact(named, "learned") if named and named < assumed else Fact(assumed, "assumed")


def _stored(model: Model, name: str) -> Fact[int] | None:
    value, source = model.max_input_tokens if name == INPUT else model.max_output_tokens, model.source_of(name)
    return Fact(value, source) if value and source != "assumed" else None
