"""One attempt's exchange with the provider."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress

import httpx

from addi_desktop.llm.errors import Fault, ProviderError
from addi_desktop.llm.events import Events, Heard
from addi_desktop.llm.http.outgoing import Target
from addi_desktop.llm.http.transport import Transport, chunks_of
from addi_desktop.llm.request import Attempt
from addi_desktop.llm.routing.route import Route
from addi_desktop.llm.wires import wire_for

#: After its last event a reply gets this long to end, so that the connection can be used again.
DRAIN_SECONDS = 0.2


async def exchange(transport: Transport, attempt: Attempt, route: Route) -> Events:
    """The reply as the provider wrote it. Closing this hangs up.

    The route's `response_seconds` limit the wait for a stream's first payload. A whole reply rightly takes as long
    as its writing.
    """
    target = attempt.target
    decoder, patience = wire_for(target.provider).decoder(attempt.first_index), target.patience_seconds
    decoder.relays, attempt.writing, hear = attempt.outgoing.is_verbatim, decoder.calls, route.policy.hear
    async with (
        _response_within(route.response_seconds if attempt.is_streamed else None, target) as timer,
        transport.open(target, attempt.outgoing) as response,
        aclosing(chunks_of(response)) as chunks,
    ):
        attempt.accepted = True
        seen, heard = 0, time.monotonic()
        try:
            async for chunk in chunks:
                for event in decoder.feed(chunk):
                    if not seen and decoder.payloads:
                        timer.reschedule(None)
                    if isinstance(event, Heard):
                        await hear(event)
                    else:
                        yield event
                if decoder.done:
                    with suppress(TimeoutError, httpx.HTTPError):
                        async with asyncio.timeout(DRAIN_SECONDS):
                            await anext(chunks, None)
                    break
                if decoder.payloads != seen:
                    if not seen:
                        timer.reschedule(None)
                    seen, heard = decoder.payloads, time.monotonic()
                elif time.monotonic() - heard > patience:
                    raise Fault("stalled")
        except httpx.TransportError:
            if not (decoder.finish or decoder.failure):  # After the finish reason, only the usage can be lost.
                raise
        finally:
            attempt.answered_by, attempt.wrote = decoder.model, decoder.spoke or bool(decoder.calls)
            attempt.usage_so_far = decoder.usage
        timer.reschedule(None)
        for event in decoder.close():
            if isinstance(event, Heard):
                await hear(event)
            else:
                yield event


@asynccontextmanager
async def _response_within(seconds: float | None, target: Target) -> AsyncIterator[asyncio.Timeout]:
    """The timer must be stopped before the first event is handed on, or it would cancel whoever reads that."""
    try:
        async with asyncio.timeout(seconds) as timer:
            yield timer
    except TimeoutError:
        raise ProviderError(target.provider, Fault("stalled")) from None
