"""Sends a run's requests, and counts what they cost."""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import Any

from addi_desktop.config.home import Home
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.state import Lesson
from addi_desktop.config.types import THINKING, Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.llm.address import api_beside
from addi_desktop.llm.body import estimate_prompt, estimate_tokens
from addi_desktop.llm.errors import Fault, ProviderError
from addi_desktop.llm.events import Events, Finish, Json, Prose, Reply, Thinking
from addi_desktop.llm.filters.chain import FILTERS
from addi_desktop.llm.listing import list_models
from addi_desktop.llm.pipeline import Pipeline
from addi_desktop.llm.quirks.lessons import Evidence, Notebook, condition_of, is_due, quirk_of
from addi_desktop.llm.quirks.record import Quirks, QuirkValue
from addi_desktop.llm.quirks.rejections import output_limit_in
from addi_desktop.llm.request import VERIFY, Action, Attempt, Request
from addi_desktop.llm.routing.retry import Patience
from addi_desktop.llm.routing.route import Policy
from addi_desktop.verify.report import Report

#: A local server may have to load the model first.
PROBE_SECONDS = 180
#: Someone is watching, so a passing failure is retried for less time than in a chat. A poor reply is a finding.
PATIENCE = Patience(seconds=2, named_seconds=2, asks_again=0)
#: The least output limit that every protocol takes.
SMALL_LIMIT = 16


@dataclass
class Outcome:
    """Times are in seconds since the request left."""

    reply: Reply = field(default_factory=Reply)
    error: AddiError | None = None
    actions: list[Action] = field(default_factory=list)
    answered_by: str = ""
    #: The last body that the provider got.
    sent: Json = field(default_factory=dict)
    first_token: float = 0
    last_token: float = 0

    @property
    def thought(self) -> bool:
        return bool(self.reply.reasoning.strip() or (self.reply.usage and self.reply.usage.reasoning))

    @property
    def ran_out(self) -> bool:
        """The output limit came before the answer did."""
        return self.reply.finish == "length" and not self.reply.calls and (self.thought or not self.reply.text.strip())

    @property
    def limit_was_sent(self) -> bool:
        return bool(output_limit_in(self.sent))

    def did(self, kind: str) -> bool:
        return any(action.kind == kind for action in self.actions)


class RunNotebook(Notebook):
    """A run's own copy of the lessons, in which all are due for a test, and a repair holds after one request.

    Nothing may change the output limit that is being tried. The saved lessons get the same evidence, if the values
    being tried are the saved ones.
    """

    def __init__(self, home: Home, provider: Provider, model: Model, is_saved: Callable[[], bool]) -> None:
        super().__init__(home, provider, model)
        self.before = home.state.value.learned(provider, model)
        self._lessons = [lesson.model_copy(update={"tested": 0}) for lesson in self.before]
        self._saved, self._is_saved = Notebook(home, provider, model), is_saved

    @property
    def lessons(self) -> list[Lesson]:
        return self._lessons

    def admits(self, quirk: QuirkValue) -> bool:
        limits = (Quirks.output_limit, Quirks.within_window, Quirks.room, Quirks.trial_output)
        return all(quirk.name != limit.name for limit in limits)

    async def note(self, evidence: Evidence) -> None:
        lessons = evidence.applied(self._lessons)
        self._lessons = [
            lesson.model_copy(update={"suspected": False, "when": {}}) if lesson.suspected else lesson
            for lesson in lessons
        ]
        if self._is_saved():
            await self._saved.note(evidence)


async def _glance(_attempt: Attempt, events: Events) -> Events:
    """A filter that hangs up as soon as the provider has shown that it accepts the request."""
    async with aclosing(events):
        first = await anext(events)
    yield first
    yield Finish("length")


class Prober:
    def __init__(
        self, pipeline: Pipeline, provider: Provider, model: Model, access: Access | None, report: Report
    ) -> None:
        self.pipeline, self.provider, self.model, self.report = pipeline, provider, model, report
        self.saw_thinking = False
        self._failed_keys: set[int] = set()
        #: The reply to the question that invites thinking, which is asked once.
        self.asked_to_think: Outcome | None = None
        #: No request asks for more than this, once it is known.
        self.most_output: int | None = None
        self._access = access
        self.notebook = RunNotebook(pipeline.home, provider, model, self._is_saved)

    async def accepts(self, limit: int) -> Outcome:
        return await self.ask("Say OK", limit, glance=True)

    async def ask(
        self,
        content: Any,
        limit: int,
        *,
        glance: bool = False,
        thinking: bool = False,
        guarded: bool = False,
        **more: Any,
    ) -> Outcome:
        limit = limit if glance else min(limit, self.most_output or limit)
        body = {"messages": [{"role": "user", "content": content}], "stream": True, "max_tokens": limit, **more}
        return await self.send(body, glance, thinking, guarded)

    async def would_test(self, lesson: Lesson, body: Json) -> bool:
        """Whether the lesson holds for this request, and would change it."""
        with suppress(AddiError):
            route = await self.pipeline.route(
                request := self._request(body), self._policy(), self.provider, request.model
            )
            others = [quirk_of(other) for other in self.notebook.lessons if not is_due(other)]
            quirks = route.profile.plus(others)
            changes = route.outgoing(route.body, quirks) != route.outgoing(route.body, quirks.plus([quirk_of(lesson)]))
            return changes and lesson.when.items() <= condition_of(route.body).items()
        return False

    async def send(self, body: Json, glance: bool = False, thinking: bool = False, guarded: bool = False) -> Outcome:
        """A `glance` hangs up at the first event. With `thinking`, it hangs up once the model thinks."""
        request, policy, outcome = self._request(body, thinking, guarded), self._policy(glance), Outcome()
        began = time.perf_counter()
        try:
            async with asyncio.timeout(PROBE_SECONDS), aclosing(self.pipeline.run(request, policy)) as events:
                async for event in events:
                    outcome.reply.add(event)
                    if isinstance(event, Prose):
                        outcome.last_token = time.perf_counter() - began
                        outcome.first_token = outcome.first_token or outcome.last_token
                    if thinking and isinstance(event, Thinking) and event.text.strip():
                        break
        except TimeoutError:
            outcome.error = ProviderError(self.provider, Fault("stalled"))
        except AddiError as error:
            outcome.error = error
        finally:
            self.report.requests += bool(request.attempts)
            if request.accepted:
                self._count(body, outcome.reply)
        outcome.actions = request.actions
        for attempt in request.attempts[-1:]:
            outcome.answered_by, outcome.sent = attempt.answered_by, attempt.outgoing.body or {}
            self.saw_thinking |= outcome.thought or Quirks.opens_thinking(True) in attempt.shown
        return outcome

    async def listed(self, only: str | None = None) -> list[Model]:
        """Many providers have no list, which is no fault."""
        with suppress(AddiError, TimeoutError):
            async with asyncio.timeout(PROBE_SECONDS):
                target = await self.pipeline.target(self.provider, self.model, self._access)
                return [entry.model for entry in await list_models(self.pipeline.transport, target, only)]
        return []

    async def better_address(self, failure: AddiError) -> str:
        """Where the API is, if the provider's address has none."""
        with suppress(AddiError, TimeoutError):
            async with asyncio.timeout(PROBE_SECONDS):
                target = await self.pipeline.target(self.provider, self.model, self._access)
                if beside := await api_beside(self.pipeline.transport, target, failure):
                    return beside.provider.api_endpoint
        return ""

    def _request(self, body: Json, thinking: bool = False, guarded: bool = False) -> Request:
        """The output limit that is being tried overrides the model's own, and any in the extra body."""
        model = self.model.model_copy(deep=True)
        model.set_tick(THINKING, thinking)
        model.max_output_tokens = None
        model.extra_body["max_completion_tokens"] = body["max_tokens"]
        if not guarded:
            model.capabilities.scrub_settings = None
        return Request(self.provider, model, body, client=VERIFY)

    def _policy(self, glance: bool = False) -> Policy:
        filters = (_glance, *FILTERS) if glance else FILTERS
        return Policy(
            filters, PATIENCE, self._access, self.notebook, alone=True, is_trial=True, failed_keys=self._failed_keys
        )

    def _is_saved(self) -> bool:
        home = self.pipeline.home
        provider = home.config.value.provider(self.provider.id)
        model = provider.model(self.model.sid) if provider else None
        if not (provider and model) or self._access not in (None, home.vault.access(provider)):
            return False
        sent = {"api_endpoint", "provider_type", "wire", "id", "streaming", "extra_header", "extra_body"}
        pairs = ((provider, self.provider), (model, self.model))
        return all(saved.model_dump(include=sent) == tried.model_dump(include=sent) for saved, tried in pairs)

    def _count(self, body: Json, reply: Reply) -> None:
        usage = reply.usage
        guess = estimate_prompt(body) + estimate_tokens([reply.text, reply.reasoning])
        self.report.tokens += usage.input + usage.output if usage else guess
        self.report.tokens_estimated |= not usage or usage.estimated
