"""Sends a run's requests, and counts what they cost."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from addi_desktop.config.secrets.vault import Access
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.llm.body import estimate_prompt, estimate_tokens
from addi_desktop.llm.call import Action, Progress
from addi_desktop.llm.errors import Fault, ProviderError
from addi_desktop.llm.events import Json, Reasoning, Reply, Text
from addi_desktop.llm.listing import list_models
from addi_desktop.llm.pipeline import Pipeline
from addi_desktop.llm.routing.retry import BUDGET_SECONDS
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
        self._lessons: Json = {}
        self._keep: Callable[[Json], Awaitable[None]] | None = None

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
        if not guarded:
            model.capabilities.scrub_settings = None
        body = {"messages": [{"role": "user", "content": content}], "stream": True, **more}
        outcome, progress = Outcome(), Progress(retry_seconds=BUDGET_SECONDS - RETRY_SECONDS)
        try:
            call = await self.pipeline.call(self.provider, model, body, probe=True, access=self._access)
            self._keep = call.learn
            limit = limit if glance else min(limit, self.most_output or limit)
            call = replace(call, body=call.body | {"max_tokens": limit}, lessons=call.lessons | self._lessons)
            call = replace(call, learn=self.learn, progress=progress, glance=glance)
            self.report.requests += 1
            began = time.monotonic()
            async with asyncio.timeout(PROBE_SECONDS), aclosing(self.pipeline.run(call)) as events:
                async for event in events:
                    outcome.reply.add(event)
                    if isinstance(event, Text | Reasoning):
                        outcome.last_token = time.monotonic() - began
                        outcome.first_token = outcome.first_token or outcome.last_token
                    if thinking and isinstance(event, Reasoning) and event.text.strip():
                        break
        except TimeoutError:
            outcome.error = ProviderError(self.provider, Fault("stalled"))
        except AddiError as error:
            outcome.error = error
        finally:
            if progress.answering:
                self._count(body, outcome.reply)
        outcome.actions, outcome.answered_by = progress.actions, progress.answered_by
        self.saw_thinking |= outcome.thought
        return outcome

    async def listed(self, only: str | None = None) -> list[Model]:
        """Many providers have no list, which is no fault."""
        with suppress(AddiError, TimeoutError):
            async with asyncio.timeout(PROBE_SECONDS):
                target = await self.pipeline.target(self.provider, self.model, self._access)
                return await list_models(self.pipeline.transport, target, only)
        return []

    async def learn(self, found: Json) -> None:
        self._lessons |= found
        self.saw_thinking |= "opens_thinking" in found
        if self._keep and self._is_saved():
            await self._keep(found)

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
