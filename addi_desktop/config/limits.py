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
    """A stored limit stands, unless it was only assumed. An assumed one gives way to what the provider has said."""
    stored, input_source = model.max_input_tokens, _source(model, "maxInputTokens")
    is_known = input_source != "assumed" and (stored or model.context_window)
    named, cap = (None, None) if is_known else (learned.get("window"), learned.get("input_limit"))
    window = named or model.context_window
    if named or cap:
        stored = None
    output, output_source = model.max_output_tokens, _source(model, "maxOutputTokens")
    if output is None or output_source == "assumed":
        assumed = output or settings.default_output_tokens
        output = min(assumed, learned.get("output_limit") or assumed)
        if window:
            room = window - (stored or 0)
            output = min(output_share(window, output), room if room > 0 else output)
        output_source = "learned" if output != assumed and (named or "output_limit" in learned) else "assumed"
    if stored is not None:
        return Limits(stored, output, input_source, output_source)
    if cap:
        return Limits(cap, output, "learned", output_source)
    if window:
        output = output_share(window, output)
        return Limits(max(1, window - output), output, "learned" if named else "listed", output_source)
    return Limits(settings.default_input_tokens, output, "assumed", output_source)


def _source(model: Model, field: str) -> Source:
    origin = model.origins.get(field)
    return origin.source if origin else "typed"
