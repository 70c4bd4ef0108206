"""Tries a request on its route until it is answered or nothing more can be done."""

import asyncio
import logging
import time
from contextlib import aclosing
from dataclasses import replace

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.events import Event, Events, Finish, Json, Opaque, PartEnd, Prose
from addi_desktop.llm.filters.ending import settle
from addi_desktop.llm.filters.guard.scanner import Matched
from addi_desktop.llm.http.transport import Transport
from addi_desktop.llm.reasoning import ReasoningMemory
from addi_desktop.llm.request import Attempt
from addi_desktop.llm.routing.exchange import exchange
from addi_desktop.llm.routing.repair import Repairs
from addi_desktop.llm.routing.retry import Retries
from addi_desktop.llm.routing.route import Route

log = logging.getLogger(__name__)


class Attempts:
    def __init__(self, route: Route, transport: Transport, memory: ReasoningMemory) -> None:
        self._route, self._transport, self._memory = route, transport, memory
        self.repairs, self._retries = Repairs(route), Retries(route.policy.retry_seconds)

    async def answer(self, body: Json) -> Events:
        """One reply: its text and thinking as they come, then valid tool calls, then usage, then a finish."""
        while True:
            attempt, began, seen = self._next(body), time.monotonic(), False
            events, finish = exchange(self._transport, attempt), Finish("stop")
            for apply in self._route.policy.filters:
                events = apply(attempt, events)
            try:
                async with aclosing(events):
                    async for event in events:
                        attempt.reply.add(event)
                        if isinstance(event, Finish):
                            finish = event
                        elif (isinstance(event, Prose) and event.text) or isinstance(event, PartEnd | Opaque):
                            if not seen:
                                seen = True
                                await self.repairs.worked()
                            yield event
                await self.repairs.worked()
                ending = self._ending(attempt, finish)
            except AddiError as error:
                attempt.outcome, attempt.cause = "failed", error.code
                if seen or not isinstance(error, ProviderError):
                    raise
                if (wait := self._retries.wait_after(error, time.monotonic() - began)) is not None:
                    cause = error.phrase
                    attempt.did("retried", Phrase("After {seconds} s: {cause}", seconds=f"{wait:.1f}", cause=cause))
                elif not await self.repairs.mend(attempt, error):
                    raise
            else:
                attempt.outcome = "answered"
                if attempt.shown:
                    await self._route.notebook.learn(attempt.shown)
                for event in ending:
                    yield event
                return
            finally:
                if attempt.outcome == "under way":
                    attempt.outcome = "cancelled"
                log.debug("An attempt at %s: %s %s", attempt.model.id, attempt.outcome, attempt.cause)
            if wait:
                await asyncio.sleep(wait)

    def _next(self, body: Json) -> Attempt:
        route, quirks, earlier = self._route, self.repairs.quirks, self._route.request.attempts
        attempt = Attempt(route.target, route.request.model, quirks, body, route.outgoing(body, quirks))
        if earlier:
            attempt.first_index = max([earlier[-1].first_index, *(part.index + 1 for part in earlier[-1].reply.parts)])
        earlier.append(attempt)
        return attempt

    def _ending(self, attempt: Attempt, finish: Finish) -> list[Event]:
        route, reply, usage = self._route, attempt.reply, settle(attempt)
        calls = self._memory.keep(reply, route.body["messages"], route.author)
        reply.calls = [replace(call, name=route.names.restored(call.name)) for call in calls]
        return [*reply.calls, usage, finish if isinstance(finish, Matched) else Finish(reply.finish)]
