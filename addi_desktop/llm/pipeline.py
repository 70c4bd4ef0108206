"""The one path to a model."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import aclosing, suppress
from functools import partial

import httpx

from addi_desktop.config.endpoints import refuse_own_address
from addi_desktop.config.home import Home
from addi_desktop.config.secrets.vault import Access
from addi_desktop.config.state import Lessons, lesson_key
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.llm.call import Call, Events, Middleware, Send
from addi_desktop.llm.errors import Fault
from addi_desktop.llm.events import Finish, Json
from addi_desktop.llm.filters.ending import complete
from addi_desktop.llm.filters.guard.middleware import guard, screen, screen_again
from addi_desktop.llm.filters.rescue.middleware import rescue
from addi_desktop.llm.filters.stops import honour_stops
from addi_desktop.llm.filters.thinking import split_thinking
from addi_desktop.llm.http.outgoing import Target
from addi_desktop.llm.http.transport import Transport, chunks_of
from addi_desktop.llm.prepare import prepare
from addi_desktop.llm.quirks import lessons
from addi_desktop.llm.reasoning import ReasoningMemory
from addi_desktop.llm.routing.repair import repair
from addi_desktop.llm.routing.retry import retry
from addi_desktop.llm.tool_names import rename_tools
from addi_desktop.llm.wires import request_for, wire_for

log = logging.getLogger(__name__)

#: After its last event a reply gets this long to end, so that the connection can be used again.
DRAIN_SECONDS = 0.2


class Pipeline:
    """Belongs to one event loop. `outer` middleware sees each call first and its events last."""

    def __init__(self, home: Home, outer: Sequence[Middleware] = ()) -> None:
        self.home = home
        self.transport = Transport()
        inner: Sequence[Middleware] = (
            rename_tools,
            ReasoningMemory(),
            complete,
            guard,
            rescue,
            honour_stops,
            screen_again,
            split_thinking,
            screen,
            repair,
            retry,
            _glance,
        )
        send: Send = self._exchange
        for middleware in reversed((*outer, *inner)):
            send = partial(_through, middleware, send)
        self.run = send

    async def target(self, provider: Provider, model: Model | None = None, access: Access | None = None) -> Target:
        """`access` stands in for the saved one, for values that are still in a form."""
        refuse_own_address(provider.api_endpoint, self.home.state.value.port)
        vault = self.home.vault
        if access is None and vault.is_cached(provider):
            credentials = vault.credentials(provider, model)
        else:
            credentials = await asyncio.to_thread(vault.credentials, provider, model, access)
        return Target(provider, credentials, self.home.config.value.settings.stall_seconds)

    async def call(
        self, provider: Provider, model: Model, body: Json, probe: bool = False, access: Access | None = None
    ) -> Call:
        prepared = prepare(body, provider, model, clamp=not probe)
        known = lessons.BY_TYPE.get(provider.provider_type, {}) | self.home.state.value.learned(provider, model)
        target, limits = await self.target(provider, model, access), self.home.limits(provider, model)
        return Call(target, model, limits, prepared, known, partial(self._learn, provider, model), probe, asked=body)

    async def _learn(self, provider: Provider, model: Model, found: Json) -> None:
        def save() -> None:
            with self.home.state.edit() as state:
                state.lessons.setdefault(lesson_key(provider, model), Lessons()).repairs.update(found)

        known = self.home.state.value.learned(provider, model)
        if known | found != known:
            try:
                await asyncio.to_thread(save)
            except AddiError as error:
                log.warning("What was learned about %s could not be kept: %s", model.id, error)

    async def _exchange(self, call: Call) -> Events:
        """One request to the provider."""
        request, decoder, progress = request_for(call), wire_for(call.provider).decoder(), call.progress
        progress.sent = request.body or {}
        patience = call.target.patience_seconds
        async with self.transport.open(call.target, request) as response, aclosing(chunks_of(response)) as chunks:
            progress.answering = True
            seen, heard = 0, time.monotonic()
            try:
                async for chunk in chunks:
                    for event in decoder.feed(chunk):
                        yield event
                    if decoder.done:
                        with suppress(TimeoutError, httpx.HTTPError):
                            async with asyncio.timeout(DRAIN_SECONDS):
                                await anext(chunks, None)
                        break
                    if decoder.payloads != seen:
                        seen, heard = decoder.payloads, time.monotonic()
                    elif time.monotonic() - heard > patience:
                        raise Fault("stalled")
            except httpx.TransportError:
                if not (decoder.finish or decoder.failure):  # After the finish reason, only the usage can be lost.
                    raise
            finally:
                progress.answered_by = decoder.model
            for event in decoder.close():
                yield event


def _glance(call: Call, send: Send) -> Events:
    return _first_event(send(call)) if call.glance else send(call)


async def _first_event(events: Events) -> Events:
    async with aclosing(events):
        first = await anext(events)
    yield first
    yield Finish("length")


def _through(middleware: Middleware, send: Send, call: Call) -> Events:
    return middleware(call, send)
