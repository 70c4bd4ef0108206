"""Tries again after a passing failure, while the client has seen nothing."""

import asyncio
import random
import time
from contextlib import aclosing

from addi_desktop.i18n import Phrase
from addi_desktop.llm.call import Call, Events, Send
from addi_desktop.llm.errors import TRANSIENT, ProviderError

BUDGET_SECONDS = 15.0
BACKOFF_SECONDS = (0.25, 0.75, 2.0, 4.0)


async def retry(call: Call, send: Send) -> Events:
    """The budget covers the whole request, however often other middleware sends it."""
    progress = call.progress
    for backoff in (*BACKOFF_SECONDS, None):
        began = time.monotonic()
        async with aclosing(send(call)) as events:
            try:
                first = await anext(events)
            except ProviderError as error:
                if error.code not in TRANSIENT or backoff is None:
                    raise
                wait = max(error.wait or 0, backoff * random.uniform(0.8, 1.2))
                attempt = time.monotonic() - began
                progress.retry_seconds += attempt + wait
                if progress.retry_seconds + attempt > BUDGET_SECONDS:
                    raise
                call.did("retried", Phrase("After {seconds} s: {cause}", seconds=f"{wait:.1f}", cause=error.phrase))
            else:
                yield first
                async for event in events:
                    yield event
                return
        await asyncio.sleep(wait)
