"""Tries a request on its route until it is answered or nothing more can be done."""

import asyncio
import logging
import time
from contextlib import aclosing
from dataclasses import replace

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.errors import Fault, ProviderError
from addi_desktop.llm.events import Event, Events, Finish, Json, Opaque, PartEnd, Text, Thinking
from addi_desktop.llm.filters.ending import lacks_answer, settle
from addi_desktop.llm.filters.guard.scanner import Matched
from addi_desktop.llm.http.transport import Transport
from addi_desktop.llm.quirks.causes import sounds_passing
from addi_desktop.llm.reasoning import ReasoningMemory
from addi_desktop.llm.request import Attempt
from addi_desktop.llm.routing.exchange import exchange
from addi_desktop.llm.routing.health import NEEDS_USER
from addi_desktop.llm.routing.repair import Repairs, may_be_mended
from addi_desktop.llm.routing.retry import Retries
from addi_desktop.llm.routing.route import Route

log = logging.getLogger(__name__)


class Attempts:
    def __init__(self, route: Route, transport: Transport, memory: ReasoningMemory) -> None:
        self._route, self._transport, self._memory = route, transport, memory
        self._repairs, self._retries = Repairs(route), Retries(route.patience)
        #: A rejection with a 5xx status has been sent again unchanged.
        self._insisted = False

    async def answer(self, body: Json) -> Events:
        """One reply: its text and thinking as they come, then valid tool calls, then usage, then a finish.

        Until the client has text of an answer, a failed attempt may give way to another. Thinking does not count.
        """
        while True:
            attempt, began = self._next(body), time.monotonic()
            events, finish = exchange(self._transport, attempt, self._route), Finish("stop")
            for apply in self._route.policy.filters:
                events = apply(attempt, events)
            reply, blank, answering = attempt.reply, list[Event](), False
            try:
                async with aclosing(events):
                    async for event in events:
                        if answering and type(event) is Text:  # Nearly every event.
                            reply.pieces.append(event)
                            if event.text:
                                yield event
                            continue
                        reply.add(event)
                        await self._repairs.worked()
                        if isinstance(event, Text):
                            blank += [event] if event.text else []
                            answering = bool(event.text.strip())
                            while answering and blank:
                                yield blank.pop(0)
                        elif isinstance(event, PartEnd | Opaque) or (isinstance(event, Thinking) and event.text):
                            yield event
                        elif isinstance(event, Finish):
                            finish = event
                ending = [*blank, *self._ending(attempt, finish)]
            except AddiError as error:
                attempt.outcome, attempt.cause = "failed", error.code
                if answering or reply.opaque or attempt.committed or not isinstance(error, ProviderError):
                    raise
                if (wait := await self._recover(attempt, error, time.monotonic() - began)) is None:
                    raise
            else:
                attempt.outcome = "answered"
                await self._repairs.ended(attempt)
                for event in ending:
                    yield event
                return
            finally:
                attempt.seconds = time.monotonic() - began
                if attempt.outgoing.is_verbatim:
                    self._memory.attribute_parts(reply, attempt.author)
                if attempt.outcome == "under way":
                    attempt.outcome = "cancelled"
                log.debug("An attempt at %s: %s %s", attempt.model.id, attempt.outcome, attempt.cause)
            if wait:
                await asyncio.sleep(wait)

    def _next(self, body: Json) -> Attempt:
        route, quirks, earlier = self._route, self._repairs.quirks, self._route.request.attempts
        attempt = Attempt(route.target, route.model, quirks, body, route.outgoing(body, quirks))
        attempt.author, attempt.key_name, attempt.restored = route.author, route.key_name, route.names.restored
        if earlier:
            attempt.first_index = max([earlier[-1].first_index, *(part.index + 1 for part in earlier[-1].reply.parts)])
        earlier.append(attempt)
        return attempt

    async def _recover(self, attempt: Attempt, error: ProviderError, took: float) -> float | None:
        """Prepares the next attempt, and returns the wait before it. None if there is to be none.

        A 5xx may be a passing failure whatever it says, so it is sent again unchanged before its words are believed:
        once, or as often as it may be if it sounds like one. A request that the model began to answer needs no repair.
        """
        mendable = may_be_mended(error) and not attempt.wrote
        doubted = mendable and error.status >= 500 and (not self._insisted or sounds_passing(error.words, error.status))
        doubted |= error.code in NEEDS_USER and error.status >= 500 and not self._insisted
        if mendable and not doubted and await self._repairs.mend(attempt, error):
            return 0
        if (wait := self._retries.wait_after(error, took, attempt.wrote, doubted)) is not None:
            self._insisted |= doubted
            attempt.did("retried", Phrase("After {seconds} s: {cause}", seconds=f"{wait:.1f}", cause=error.phrase))
            return wait
        return 0 if mendable and doubted and self._insisted and await self._repairs.mend(attempt, error) else None

    def _ending(self, attempt: Attempt, finish: Finish) -> list[Event]:
        route, reply, usage = self._route, attempt.reply, settle(attempt)
        # A client that gets the provider's own reply would have got an empty one without Addi too.
        minds_silence = self._retries.may_ask_again if attempt.outgoing.is_verbatim else route.patience.asks_again
        if minds_silence and not isinstance(finish, Matched) and lacks_answer(attempt, finish):
            raise ProviderError(route.target.provider, Fault("empty_reply"))
        for call in reply.calls:
            offered = route.names.offered(call.name)
            if call.name not in (offered, route.names.restored(offered)):
                attempt.did("repaired", Phrase("A misspelt call was taken for one to {tool}", tool=offered))
                call.name = offered
        self._memory.forget(route.body["messages"], attempt.quirks.without_thinking)
        calls = self._memory.keep(reply, route.body["messages"], route.author)
        reply.calls = [replace(call, name=route.names.restored(call.name)) for call in calls]
        return [*reply.calls, usage, finish if isinstance(finish, Matched) else Finish(reply.finish)]
