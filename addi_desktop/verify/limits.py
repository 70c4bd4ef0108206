"""Finds the token limits, cheapest first, without ever sending a long prompt."""

import re
from dataclasses import dataclass
from math import isqrt

from addi_desktop.config.limits import Fact, output_share
from addi_desktop.config.types import INPUT, OUTPUT, WINDOW, Model
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.quirks.named_limits import read_limit
from addi_desktop.verify.prober import SMALL_LIMIT, Prober
from addi_desktop.verify.report import Finding

#: More than any model writes, and within the integers that servers parse.
OVERSIZED = 16_777_216
STEP = 256
NO_LIMIT_SENT = Phrase("The provider refuses any output limit, so the request went without one.")
_MOST_NAMED = 4
#: Kimi's range for the output limit is the whole window.
_NAMES_WINDOW = re.compile(r"\(current value: \d+\) must be between 0 and")


@dataclass
class Known:
    """What the provider has shown. `doubt` says why something is still missing."""

    window: Finding[int] | None = None
    input: Finding[int] | None = None
    output: Finding[int] | None = None
    doubt: Phrase | None = None

    def findings(self, otherwise: Fact[int]) -> dict[str, Finding[int]]:
        """Shares the window between input and output. `otherwise` is the output limit that counts if none is found."""
        window, output = self.window, self.output
        if not window:
            return {name: found for name, found in ((INPUT, self.input), (OUTPUT, output)) if found}
        share = output_share(window.value, output.value if output else otherwise.value)
        if not output:
            why = Phrase("No output limit of its own was found, so this much of the window is set aside.")
            output = Finding(share, otherwise.source, why)
        elif share < output.value:
            why = Phrase(
                "{evidence} A quarter of the window is used, to leave room for the prompt.", evidence=output.evidence
            )
            output = Finding(share, output.source, why)
        why = Phrase("The window of {window:,} tokens, less the output limit.", window=window.value)
        room = Finding(max(1, window.value - share), window.source, why)
        return {
            WINDOW: window,
            INPUT: self.input if self.input and self.input.value < room.value else room,
            OUTPUT: output,
        }


def from_list(model: Model | None) -> Known:
    def stated(value: int | None, name: str) -> Finding[int] | None:
        return Finding(value, "listed", listed_as(model, name)) if model and value else None

    if not model:
        return Known()
    known = Known(stated(model.context_window, WINDOW), None, stated(model.max_output_tokens, OUTPUT))
    if not known.window:
        known.input = stated(model.max_input_tokens, INPUT)
    return known


def listed_as(model: Model, name: str) -> Phrase:
    return Phrase("The provider states “{words}”.", words=model.origins[name].evidence)


async def measure(prober: Prober, known: Known) -> None:
    """A limit counts only once a request for exactly that much is accepted: providers name limits they do not keep."""
    candidate = listed = known.output
    ask = candidate.value if candidate else OVERSIZED
    for _ in range(_MOST_NAMED):
        outcome = await prober.accepts(ask)
        if not (error := outcome.error):
            known.output = candidate
            if not outcome.limit_was_sent:
                known.output, known.doubt = listed, NO_LIMIT_SENT
            elif ask == OVERSIZED:
                known.doubt = Phrase("The server accepts any output limit, so its real one cannot be measured.")
            return
        if not refuses_limit(error):
            known.doubt = error.phrase
            return
        assert isinstance(error, ProviderError)
        known.output, refused, refusal, named = None, ask, error, read_limit(error.words)
        if not (named and named.tokens and named.kind != "input"):
            break
        said = Finding(named.tokens, "measured", Phrase("The provider answered “{words}”.", words=error.words[:300]))
        if named.kind == "window" or _NAMES_WINDOW.search(error.words):
            known.window, candidate, ask = said, None, max(named.tokens - STEP, named.tokens // 2)
        else:
            candidate, ask = said, named.tokens
        if ask >= refused:
            break
    await _search(prober, known, refused, refusal)


def refuses_limit(error: AddiError) -> bool:
    """The same request passed with a small limit, so a plain refusal can only be of the limit."""
    if isinstance(error, ProviderError) and error.code == "server_error":
        return bool(re.search(r"(?i)max.{0,12}tokens", error.words))
    return error.code in ("rejected", "context_overflow", "over_rate_limit")


async def _search(prober: Prober, known: Known, refused: int, refusal: AddiError) -> None:
    """Bisects on multiples of `STEP`, which most real limits are: first the order of magnitude, then the rest."""
    low, high = 0, -(-refused // STEP)
    while high - low > 1:
        middle = max(low + 1, isqrt(max(low, 1) * high) if high > 4 * low else (low + high) // 2)
        error = (await prober.accepts(middle * STEP)).error
        if not error:
            low = middle
        elif refuses_limit(error):
            high, refusal = middle, error
        else:
            known.doubt = error.phrase
            return
    accepted = max(low * STEP, SMALL_LIMIT)
    why = Phrase(
        "An output limit of {low:,} was accepted, and one of {high:,} refused.",
        low=accepted,
        high=min(high * STEP, refused),
    )
    if refusal.code == "context_overflow":
        known.window = Finding(accepted, "measured", why)
    else:
        known.output = Finding(accepted, "measured", why)
