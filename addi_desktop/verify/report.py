"""What a run has found, and what that changes in a model."""

from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from addi_desktop.config.types import INPUT, OUTPUT, TICKS, WINDOW, Model, Origin, Source
from addi_desktop.i18n import Phrase

T = TypeVar("T")
StepName = Literal["connection", "limits", "tools", "vision", "thinking", "speed", "confirmation"]
Status = Literal["running", "yes", "no", "undecided", "failed"]

TITLES: dict[StepName, Phrase] = {
    "connection": Phrase("Connection"),
    "limits": Phrase("Limits"),
    "tools": Phrase("Tools"),
    "vision": Phrase("Vision"),
    "thinking": Phrase("Thinking"),
    "speed": Phrase("Speed"),
    "confirmation": Phrase("Final check"),
}
SOURCES: dict[Source, Phrase] = {
    "listed": Phrase("listed"),
    "measured": Phrase("measured"),
    "assumed": Phrase("assumed"),
    "typed": Phrase("typed"),
    "learned": Phrase("learned"),
    "catalogue": Phrase("catalogue"),
}
FIGURES = {WINDOW: Phrase("Context window"), INPUT: Phrase("Input limit"), OUTPUT: Phrase("Output limit")}
_ATTRIBUTES = {WINDOW: "context_window", INPUT: "max_input_tokens", OUTPUT: "max_output_tokens"}


@dataclass(frozen=True)
class Finding(Generic[T]):
    value: T
    source: Source
    evidence: Phrase

    @property
    def origin(self) -> Origin | None:
        """None if it is not to be stored, because it is only what counts for want of a finding."""
        if self.source == "catalogue" or self.source == "assumed":
            return None
        return Origin(source=self.source, evidence=str(self.evidence))


class Step(NamedTuple):
    name: StepName
    status: Status
    detail: Phrase | None = None


class Conflict(NamedTuple):
    """A limit that the user typed, and the different one that was found."""

    field: str
    typed: int
    found: int


@dataclass
class Report:
    """`findings` go by the stored field's name, and leave out what is undecided. `error` is why it is unreachable."""

    steps: dict[StepName, Step] = field(default_factory=dict)
    findings: dict[str, Finding[Any]] = field(default_factory=dict)
    notes: list[Phrase] = field(default_factory=list)
    reachable: bool = False
    error: str | None = None
    #: The most input that the provider takes whatever the output, where it states that apart from a window.
    input_cap: int | None = None
    first_token_ms: int | None = None
    tokens_per_second: float | None = None
    requests: int = 0
    tokens: int = 0
    tokens_estimated: bool = False

    def snapshot(self) -> "Report":
        return replace(self, steps=dict(self.steps), findings=dict(self.findings), notes=list(self.notes))

    def value(self, name: str) -> Any:
        return self.findings[name].value if name in self.findings else None

    @property
    def cost(self) -> Phrase:
        if self.tokens_estimated:
            return Phrase(
                "Requests: {requests}. Tokens used: about {tokens:,}.", requests=self.requests, tokens=self.tokens
            )
        return Phrase("Requests: {requests}. Tokens used: {tokens:,}.", requests=self.requests, tokens=self.tokens)

    def conflicts(self, model: Model) -> list[Conflict]:
        """What `applied` would change only with consent."""
        agreed = self.applied(model, replace_typed=True)
        found = {name: getattr(agreed, attribute) or self.value(name) for name, attribute in _ATTRIBUTES.items()}
        return [
            Conflict(name, typed, new) for name, typed in _typed(model).items() if (new := found[name]) and new != typed
        ]

    def applied(self, model: Model, replace_typed: bool = False) -> Model:
        """A copy with the findings in it. A limit that is not typed makes room in the window for one that is."""
        model, typed = model.model_copy(deep=True), _typed(model)
        for name in TICKS:
            if (finding := self.findings.get(name)) and finding.origin:
                model.set_tick(name, finding.value, finding.origin)
        found = {name: self.findings[name] for name in _ATTRIBUTES if name in self.findings}
        kept = {name: value for name, value in typed.items() if not (replace_typed and name in found)}
        if INPUT not in found and model.max_input_tokens:
            kept[INPUT] = model.max_input_tokens
        is_output_open = OUTPUT in found and not found[OUTPUT].origin
        if window := kept.get(WINDOW) or self.value(WINDOW) or model.context_window:
            if is_output_open and typed.get(OUTPUT, window) <= window // 2:
                kept[OUTPUT] = typed[OUTPUT]  # A guess is no reason to replace it.
            if INPUT in found and kept.get(OUTPUT, window) < window:
                room = window - kept[OUTPUT]
                found[INPUT] = replace(found[INPUT], value=min(room, self.input_cap or room))
            if OUTPUT in found and kept.get(INPUT, window) < window:
                found[OUTPUT] = replace(found[OUTPUT], value=min(found[OUTPUT].value, window - kept[INPUT]))
        for name in (name for name in found if name not in kept):
            origin, value = found[name].origin, found[name].value
            if name == INPUT and is_output_open and OUTPUT not in kept and value != self.input_cap:
                origin = None  # It is what the output leaves of the window, and so stays open too.
            setattr(model, _ATTRIBUTES[name], value if origin else None)
            if origin:
                model.origins[name] = origin
            else:
                model.origins.pop(name, None)
        return model

    def as_json(self) -> dict[str, Any]:
        return {
            "reachable": self.reachable,
            "error": self.error,
            **{name: self.value(name) for name in (*TICKS, *FIGURES)},
            "firstTokenMs": self.first_token_ms,
            "tokensPerSecond": self.tokens_per_second,
            "evidence": {name: {"source": f.source, "evidence": str(f.evidence)} for name, f in self.findings.items()},
            "steps": [{"name": s.name, "status": s.status, "detail": str(s.detail or "")} for s in self.steps.values()],
            "notes": [str(note) for note in self.notes],
            "usage": {"requests": self.requests, "tokens": self.tokens, "estimated": self.tokens_estimated},
        }


def _typed(model: Model) -> dict[str, int]:
    """A limit with no origin was typed, here or in the file that it was imported from."""
    limits = {WINDOW: model.context_window if WINDOW in model.origins else None}
    limits |= {INPUT: model.max_input_tokens, OUTPUT: model.max_output_tokens}
    return {name: value for name, value in limits.items() if value and model.source_of(name) == "typed"}
