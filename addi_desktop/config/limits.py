"""The token limits that count for a model, and where each came from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from addi_desktop.config.types import Model, Settings, Source


class Limits(NamedTuple):
    input: int
    output: int
    input_source: Source
    output_source: Source


def output_share(window: int, output: int) -> int:
    """An output limit that would take over half of the window gets a quarter, to leave room for the prompt."""
    return output if output <= window // 2 else max(1, window // 4)


def limits_of(model: Model, settings: Settings, learned: Mapping[str, Any]) -> Limits:
    """A stored limit stands. An unknown one is the default, corrected by what is known of the window."""
    named = learned.get("window")
    window = named or model.context_window
    output, output_source = model.max_output_tokens, _source(model, "maxOutputTokens")
    if output is None:
        output = min(settings.default_output_tokens, learned.get("output_limit") or settings.default_output_tokens)
        if window:
            room = window - (model.max_input_tokens or 0)
            output = min(output_share(window, output), room if room > 0 else output)
        output_source = "learned" if output != settings.default_output_tokens and learned else "assumed"
    if model.max_input_tokens is not None:
        return Limits(model.max_input_tokens, output, _source(model, "maxInputTokens"), output_source)
    if cap := learned.get("input_limit"):
        return Limits(cap, output, "learned", output_source)
    if window:
        output = output_share(window, output)
        return Limits(max(1, window - output), output, "learned" if named else "listed", output_source)
    return Limits(settings.default_input_tokens, output, "assumed", output_source)


def _source(model: Model, field: str) -> Source:
    origin = model.origins.get(field)
    return origin.source if origin else "typed"
