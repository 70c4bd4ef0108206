"""Sends a run's requests, and counts what they cost."""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import Any

from addi_desktop.config.home import Home
from addi_desktop.config.secrets.vault import Access
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.llm.body import estimate_prompt, estimate_tokens
from addi_desktop.llm.errors import Fault, ProviderError
from addi_desktop.llm.events import Events, Finish, Json, Prose, Reply, Thinking
from addi_desktop.llm.filters.chain import FILTERS
from addi_desktop.llm.listing import list_models
from addi_desktop.llm.pipeline import Pipeline
from addi_desktop.llm.quirks.lessons import Notebook
from addi_desktop.llm.quirks.record import Quirks, QuirkValue
from addi_desktop.llm.request import VERIFY, Action, Attempt, Request
from addi_desktop.llm.routing.route import Policy
from addi_desktop.verify.report import Report

#: A local server may have to load the model first.
PROBE_SECONDS = 180
#: Someone is watching, so a passing failure is retried for less time than in a chat.
RETRY_SECONDS = 2.0
#: The least output limit that every protocol takes.
SMALL_LIMIT = 16


@dataclass
class Outcome:
    """Times are in seconds since the request left."""

    reply: Reply = field(default_factory=Reply)
    error: AddiError | None = None
    actions: list[Action] = field(default_factory=list)
    answered_by: str = ""
    first_token: float = 0
    last_token: float = 0

    @property
    def thought(self) -> bool:
        return bool(self.reply.reasoning.strip() or (self.reply.usage and self.reply.usage.reasoning))

    @property
    def ran_out(self) -> bool:
        """The output limit came before the answer did."""
        return self.reply.finish == "length" and not self.reply.calls and (self.thought or not self.reply.text.strip())

    def did(self, kind: str) -> bool:
        return any(action.kind == kind for action in self.actions)


class _RunNotebook(Notebook):
    """Repairs found on the way serve the whole run. None of them may lower the output limit that is being tried."""

    def __init__(self, home: Home, provider: Provider, model: Model, is_saved: Callable[[], bool]) -> None:
        super().__init__(home, provider, model)
        self._found: list[QuirkValue] = []
        self._is_saved = is_saved

    def known(self) -> list[QuirkValue]:
        return [*filter(self.admits, super().known() + self._found)]

    def admits(self, repair: QuirkValue) -> bool:
        return repair.name not in (Quirks.window.name, Quirks.output_limit.name, Quirks.room.name)

    async def learn(self, found: list[QuirkValue]) -> None:
        self._found += found
        if self._is_saved():
            await super().learn(found)


async def _glance(_attempt: Attempt, events: Events) -> Events:
    """A filter that hangs up as soon as the provider has shown that it accepts the request."""
    async with aclosing(events):
        first = await anext(events)
    yield first
    yield Finish("length")


class Prober:
    """Repairs found on the way serve the whole run, and are kept only if the values being tried are the saved ones."""

    def __init__(
        self, pipeline: Pipeline, provider: Provider, model: Model, access: Access | None, report: Report
    ) -> None:
        self.pipeline, self.provider, self.model, self.report = pipeline, provider, model, report
        self.saw_thinking = False
        #: The reply to the question that invites thinking, which is asked once.
        self.asked_to_think: Outcome | None = None
        #: No request asks for more than this, once it is known.
        self.most_output: int | None = None
        self._access = access
        self.notebook = _RunNotebook(pipeline.home, provider, model, self._is_saved)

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
        """With `thinking`, it asks the model to think and hangs up once it does."""
        model = self.model.model_copy(deep=True)
        model.capabilities.reasoning = thinking
        model.max_output_tokens = None  # The limit that is being tried goes out as it is.
        if not guarded:
            model.capabilities.scrub_settings = None
        limit = limit if glance else min(limit, self.most_output or limit)
        body = {"messages": [{"role": "user", "content": content}], "stream": True, **more}
        model.extra_body = model.extra_body | {"max_completion_tokens": limit}  # It overrides any other.
        request, outcome = Request(self.provider, model, body, client=VERIFY), Outcome()
        policy = Policy((_glance, *FILTERS) if glance else FILTERS, RETRY_SECONDS, self._access, self.notebook)
        began = time.monotonic()
        try:
            async with asyncio.timeout(PROBE_SECONDS), aclosing(self.pipeline.run(request, policy)) as events:
                async for event in events:
                    outcome.reply.add(event)
                    if isinstance(event, Prose):
                        outcome.last_token = time.monotonic() - began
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
        outcome.answered_by = request.attempts[-1].answered_by if request.attempts else ""
        self.saw_thinking |= outcome.thought or any(attempt.shown for attempt in request.attempts)
        return outcome

    async def listed(self, only: str | None = None) -> list[Model]:
        """Many providers have no list, which is no fault."""
        with suppress(AddiError, TimeoutError):
            async with asyncio.timeout(PROBE_SECONDS):
                target = await self.pipeline.target(self.provider, self.model, self._access)
                return await list_models(self.pipeline.transport, target, only)
        return []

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
