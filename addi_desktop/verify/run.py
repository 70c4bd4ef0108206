"""The steps of a run, in order."""

import difflib
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from addi_desktop.config.limits import Fact
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.types import INPUT, OUTPUT, THINKING, WINDOW, Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.errors import Fault, ProviderError
from addi_desktop.llm.pipeline import Pipeline
from addi_desktop.llm.quirks.lessons import Evidence
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.verify import abilities, lessons, limits
from addi_desktop.verify.prober import SMALL_LIMIT, Prober
from addi_desktop.verify.report import Finding, Report, Status, Step, StepName

#: Copilot's first agent request is about 68 KB, or 17,000 tokens, and the conversation needs room beside it.
AGENT_PROMPT_TOKENS = 17_000
AGENT_INPUT_TOKENS = 24_000

Result = tuple[Status, Phrase]


async def verify(
    pipeline: Pipeline,
    provider: Provider,
    model: Model,
    access: Access | None = None,
    on_progress: Callable[[Report], None] = lambda report: None,
) -> Report:
    """Changes no configuration. `on_progress` gets a copy of the report as each step starts and ends.

    Cancelling hangs up on the provider.
    """
    report = Report()
    run = _Run(Prober(pipeline, provider, model, access, report))
    steps: dict[StepName, Callable[[], Awaitable[Result]]] = {
        "connection": run.connect,
        "limits": run.find_limits,
        "tools": lambda: run.test("toolCalling", abilities.tools),
        "vision": lambda: run.test("imageInput", abilities.vision),
        "thinking": lambda: run.test("reasoning", abilities.thinking),
        "speed": lambda: run.test("", abilities.speed),
        "confirmation": run.confirm,
    }
    for name, step in steps.items():
        report.steps[name] = Step(name, "running")
        on_progress(report.snapshot())
        report.steps[name] = Step(name, *await step())
        on_progress(report.snapshot())
        if not report.reachable:
            break
    return report


class _Run:
    def __init__(self, prober: Prober) -> None:
        self._prober, self._report, self._model = prober, prober.report, prober.model
        self._home = prober.pipeline.home
        self._listed: Model | None = None
        self._other_model, self._known = "", limits.Known()

    async def connect(self) -> Result:
        began = time.perf_counter()
        outcome = await self._prober.accepts(SMALL_LIMIT)
        if outcome.error:
            error = await self._explained(outcome.error)
            self._report.error = error.code
            return "failed", error.phrase
        self._report.reachable = True
        asked, answered = (
            re.sub(r"[\W_]|latest", "", n.lower().rpartition("/")[2]) for n in (self._model.id, outcome.answered_by)
        )
        if asked not in answered and answered not in asked:
            self._other_model = outcome.answered_by
            note = Phrase(
                "The answer came from {other}, not from {model}. Check the model id, unless it is an alias.",
                other=outcome.answered_by[:100],
                model=self._model.id,
            )
            self._report.notes.append(note)
        return "yes", Phrase("Answered in {ms:,} ms.", ms=round((time.perf_counter() - began) * 1000))

    async def _explained(self, error: AddiError) -> AddiError:
        """A bare 404 may mean the address or the model. If the list answers at this address, it is the model."""
        if address := await self._prober.better_address(error):
            phrase = Phrase(
                "{old} serves no API, but {new} does. Change the provider's endpoint to that.",
                old=self._prober.provider.api_endpoint,
                new=address,
            )
            return AddiError("wrong_address", phrase)
        if not isinstance(error, ProviderError) or error.code not in ("wrong_address", "unknown_model", "rejected"):
            return error
        ids = [model.id for model in await self._prober.listed()]
        if not ids or self._model.id in ids:
            return error
        if close := difflib.get_close_matches(self._model.id, ids, cutoff=0.5):
            self._report.notes.append(Phrase("The provider lists similar ids: {ids}", ids=", ".join(close)))
        if error.code != "wrong_address":
            return error
        return ProviderError(self._prober.provider, Fault("unknown_model", error.words, error.status))

    async def find_limits(self) -> Result:
        """The list is read only now, since a local server knows its window only once the model is loaded."""
        prober, report = self._prober, self._report
        entries = await prober.listed(self._model.id) or (self._other_model and await prober.listed(self._other_model))
        self._listed = entries[0] if entries else None
        known = self._known = limits.from_list(self._listed)
        await limits.measure(prober, known)
        if not known.window:
            await lessons.try_limits(prober)
        learned = {lesson.quirk: lesson.value for lesson in prober.notebook.lessons}
        if Quirks.window.name in learned and not known.window:
            why = Phrase("The provider named it when it refused an earlier request.")
            known.window = Finding(learned[Quirks.window.name], "learned", why)
        self._share_window()
        report.input_cap, prober.most_output = known.input.value if known.input else None, report.value(OUTPUT)
        fresh = {Quirks.window: known.window, Quirks.output_limit: known.output, Quirks.input_limit: known.input}
        stated = [
            (quirk(found.value), str(found.evidence))
            for quirk, found in fresh.items()
            if found and found.source != "learned" and quirk.name in learned
        ]
        await prober.notebook.note(Evidence(stated=stated))
        if (room := report.value(INPUT)) and room < AGENT_INPUT_TOKENS:
            note = Phrase(
                "Copilot's agent prompt alone takes about {needed:,} tokens, and this model has room for {room:,}."
                " Give it a larger context window, or use it without tools.",
                needed=AGENT_PROMPT_TOKENS,
                room=room,
            )
            report.notes.append(note)
        if room and report.value(OUTPUT):
            return self._limits_found()
        return "undecided", known.doubt or Phrase(
            "The provider does not state the context window, and measuring it would bill a full prompt."
        )

    def _limits_found(self) -> Result:
        values = {"input": self._report.value(INPUT), "output": self._report.value(OUTPUT)}
        return "yes", Phrase("Input {input:,}, output {output:,}.", **values)

    def _share_window(self) -> None:
        """An output limit that was not found depends on the catalogue, and on whether the model thinks."""
        window = self._known.window.value if self._known.window else None
        bare = {"context_window": window, "max_input_tokens": None, "max_output_tokens": None}
        model = self._report.applied(self._model).model_copy(update=bare)
        counting = replace(self._home.knowledge.facts(self._prober.provider, model), learned={}).limits
        self._report.findings |= self._known.findings(Fact(counting.output, counting.output_source))

    async def test(self, field: str, probe: Callable[[Prober], Awaitable[abilities.Verdict]]) -> Result:
        value, evidence = await probe(self._prober)
        # A model that chooses when to think may have found the question too easy.
        if field == THINKING and value is False:
            listed = self._listed
            if listed and listed.tick(field):
                self._report.findings[field] = Finding(True, "listed", limits.listed_as(listed, field))
                return "yes", self._report.findings[field].evidence
            is_listed = listed and listed.source_of(field) == "listed"
            if not is_listed and self._home.knowledge.facts(self._prober.provider, self._model).public.thinking:
                return "undecided", Phrase("{evidence} The catalogue says that it can.", evidence=evidence)
        if field and value is not None:
            self._report.findings[field] = Finding(value, "measured", evidence)
        return "undecided" if value is None else "yes" if value else "no", evidence

    async def confirm(self) -> Result:
        """Tries the output limit that will be saved, both with and without consent to replace a typed one."""
        prober, report = self._prober, self._report
        self._share_window()
        if report.steps["limits"].status == "yes":
            report.steps["limits"] = Step("limits", *self._limits_found())
        await lessons.try_the_rest(prober)
        report.notes += lessons.findings(prober)
        kept, agreed = (
            self._home.knowledge.limits(prober.provider, report.applied(self._model, consent))
            for consent in (False, True)
        )
        window = report.value(WINDOW)
        error = (await prober.accepts(kept.output)).error if kept.output != agreed.output else None
        if error and limits.refuses_limit(error):
            report.notes.append(Phrase("The provider refuses the typed output limit of {limit:,}.", limit=kept.output))
        if window and kept.input + kept.output > window:
            report.notes.append(Phrase("The typed limits do not fit the window of {window:,} tokens.", window=window))
        outcome = await prober.accepts(agreed.output)
        if not (error := outcome.error):
            if not outcome.limit_was_sent:
                return "undecided", limits.NO_LIMIT_SENT
            return "yes", Phrase("A request with the output limit of {limit:,} is accepted.", limit=agreed.output)
        if not limits.refuses_limit(error):
            return "undecided", error.phrase
        report.findings.pop(OUTPUT, None)
        return "failed", error.phrase
