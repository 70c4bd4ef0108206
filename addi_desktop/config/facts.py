"""What counts for a model: the first of typed, measured, listed, learned, catalogue and assumed.

The first three are in the stored model. The rest are looked up here and never stored, so that they stay current.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic.alias_generators import to_snake

from addi_desktop.catalog.types import PublicModel
from addi_desktop.config.limits import UNKNOWN, Fact, Limits, limits_of, window_of
from addi_desktop.config.types import (
    EFFORTS,
    INPUT,
    NAME,
    OUTPUT,
    THINKING,
    TICKS,
    TOOLS,
    VISION,
    WINDOW,
    Model,
    Settings,
)

#: The effort that asks for none in particular, for clients that must send one.
PROVIDERS_DEFAULT = "default"
#: The Claude models that cannot go without thinking. All others can, which the catalogue says of only a few.
CLAUDE_MUST_THINK = r"fable|mythos|opus-5[.-]5"
_ABOVE_LISTED = ("typed", "measured")


@dataclass(frozen=True, slots=True)
class Facts:
    """Each is worked out when it is asked for."""

    model: Model
    settings: Settings
    #: The values of the lessons in force, by their quirks' names.
    learned: Mapping[str, Any]
    public: PublicModel
    #: Whether the catalogue gives this name to another of the provider's models as well.
    is_shared: Callable[[str], bool]

    @property
    def window(self) -> Fact[int] | None:
        return window_of(self.model, self.learned, self.public)

    @property
    def limits(self) -> Limits:
        return limits_of(self.model, self.settings, self.learned, self.public, self.thinking)

    @property
    def tools(self) -> bool:
        return self.tick(TOOLS).value

    @property
    def vision(self) -> bool:
        return self.tick(VISION).value

    @property
    def thinking(self) -> bool:
        return self.tick(THINKING).value

    def tick(self, name: str) -> Fact[bool]:
        source, public = self.model.source_of(name), self.public
        if source != "assumed" or public is UNKNOWN:
            return Fact(self.model.tick(name), source)
        return Fact({TOOLS: public.tools, VISION: public.vision, THINKING: public.thinking}[name], "catalogue")

    @property
    def efforts(self) -> Fact[list[str]]:
        if self.model.reasoning_efforts:
            return Fact(self.model.reasoning_efforts, self.model.source_of(EFFORTS))
        efforts = _efforts(self.public) if self.thinking else []
        return Fact(efforts, "catalogue" if efforts else "assumed")

    @property
    def name(self) -> Fact[str]:
        """Where a name would not tell two models apart, their ids do."""
        if self.model.name:
            return Fact(self.model.name, self.model.source_of(NAME))
        if self.public.name and not self.is_shared(self.public.name):
            return Fact(self.public.name, "catalogue")
        return Fact(self.model.id, "assumed")

    def by_field(self) -> dict[str, Fact[Any]]:
        """All of them, by their stored names. A window that is unknown is None."""
        limits = self.limits
        return {
            NAME: self.name,
            WINDOW: self.window or Fact(None, "assumed"),
            INPUT: Fact(limits.input, limits.input_source),
            OUTPUT: Fact(limits.output, limits.output_source),
            **{name: self.tick(name) for name in (VISION, TOOLS, THINKING)},
            EFFORTS: self.efforts,
        }

    def for_request(self) -> Model:
        """The model that a request is written for, which must never be saved.

        Its output limit cuts a client's down, so it has one only if that was typed, measured or listed.
        """
        model, changes = self.model, dict[str, Any]()
        if (thinking := self.thinking) != model.capabilities.reasoning:
            changes["capabilities"] = model.capabilities.model_copy(update={"reasoning": thinking})
        if model.max_output_tokens and model.source_of(OUTPUT) == "assumed":
            changes["max_output_tokens"] = None
        return model.model_copy(update=changes) if changes else model


def completed(saved: Model, listed: Model) -> Model:
    """A saved model with what its provider lists now, except where a value was typed or measured.

    What the list leaves out stays, since a local server states a window only while the model is loaded.
    """
    model = saved.model_copy(deep=True)

    def gives_way(name: str) -> bool:
        return not getattr(saved, to_snake(name)) or saved.source_of(name) not in _ABOVE_LISTED

    def take(name: str) -> None:
        setattr(model, to_snake(name), getattr(listed, to_snake(name)))
        model.origins.pop(name, None)
        if name in listed.origins:
            model.origins[name] = listed.origins[name]

    window = window_of(saved, {})
    window_gives_way = window.source not in _ABOVE_LISTED if window else gives_way(INPUT)
    if window_gives_way and listed.context_window not in (None, saved.context_window):
        take(WINDOW)
        # These were shares of the old window.
        if gives_way(INPUT):
            take(INPUT)
        if saved.source_of(OUTPUT) == "assumed":
            take(OUTPUT)
    for name in (INPUT, OUTPUT, EFFORTS) if window_gives_way else (OUTPUT, EFFORTS):
        value, old = getattr(listed, to_snake(name)), getattr(saved, to_snake(name))
        if value and gives_way(name) and (value != old or saved.source_of(name) != "listed"):
            take(name)
    for name in TICKS:
        value, source = listed.tick(name), saved.source_of(name)
        # A box that is unticked with no origin may never have been chosen either.
        is_missed = name not in saved.origins and value and not saved.tick(name)
        is_stale = source not in _ABOVE_LISTED and (source, saved.tick(name)) != ("listed", value)
        if listed.source_of(name) != "assumed" and (is_missed or is_stale):
            model.set_tick(name, value, listed.origins.get(name))
    return model


def _efforts(public: PublicModel) -> list[str]:
    """Claude's and Gemini's budgets are asked for as efforts. A mere switch needs one effort that stands for on."""
    family = public.id.lower()
    levels = [effort for effort in public.efforts if effort not in ("none", PROVIDERS_DEFAULT)]
    if not levels and public.least_budget is not None and re.search("claude|gemini", family):
        levels = ["low", "medium", "high"]
    can_stop = not re.search(CLAUDE_MUST_THINK, family) if "claude" in family else public.toggles
    return ["none", *(levels or ["high"])] if can_stop or "none" in public.efforts else levels
