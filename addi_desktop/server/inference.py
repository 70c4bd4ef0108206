"""Answers a request for a model's reply, in whichever protocol it came."""

import asyncio
import logging
import re
import time
import traceback
from collections.abc import Callable
from contextlib import aclosing

import orjson
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from addi_desktop.activity.recorder import Recorder
from addi_desktop.config.types import WireName
from addi_desktop.errors import AddiError, unexpected
from addi_desktop.i18n import tr
from addi_desktop.llm.delivery.relay import Relay
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.events import Json, Text
from addi_desktop.llm.filters.markdown import paragraph_after
from addi_desktop.llm.pipeline import USUAL, Pipeline
from addi_desktop.llm.request import Request
from addi_desktop.llm.routing.retry import BUDGET_SECONDS
from addi_desktop.llm.routing.route import Policy
from addi_desktop.llm.wires import SERVED
from addi_desktop.llm.wires.base import Encoder
from addi_desktop.llm.wires.chat.encode import ChatEncoder
from addi_desktop.masking import scrub
from addi_desktop.server import replies
from addi_desktop.server.bodies import joined, read_body, unreadable
from addi_desktop.server.callers import EDITOR, caller_of
from addi_desktop.server.stream import Outbox

log = logging.getLogger(__name__)

KEEP_ALIVE_SECONDS = 4.0
#: How often a stream is looked at for what is due.
TICK_SECONDS = 0.5


def _in_text(error: AddiError, shown: str) -> str:
    """The error as a paragraph after the text so far, in which nothing counts as a link, an image or a tag."""
    words = re.sub(r"[\\\[\]<>`]", r"\\\g<0>", " ".join(scrub(str(error)).split()))
    return paragraph_after(shown, tr("[Addi: this reply broke off. {cause}]", cause=words))


def _release(error: BaseException | None) -> None:
    """An error and the frames that it passed hold each other, and with them the request and the reply so far."""
    while error and error.__traceback__:
        traceback.clear_frames(error.__traceback__)
        error = error.with_traceback(None).__context__


class InferenceRoute:
    """`admit` is called for each request, with whether VS Code sent it, and may refuse it by raising."""

    def __init__(self, wire: WireName, pipeline: Pipeline, admit: Callable[[bool], None], recorder: Recorder) -> None:
        self.wire, self.pipeline, self.admit, self.recorder = wire, pipeline, admit, recorder

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await _Exchange(self, scope, receive, send).run()


class _Exchange:
    """The status waits for the first event, so that a failure can still have its own."""

    def __init__(self, route: InferenceRoute, scope: Scope, receive: Receive, send: Send) -> None:
        self._route, self._scope, self._receive, self._send = route, scope, receive, send
        self._headers = Headers(scope=scope)
        self._caller = caller_of(self._headers)
        self._editor = self._caller is EDITOR
        self._streams = self._wrote = False
        self._outbox = Outbox(send)
        self._wire = SERVED[route.wire]
        self._request: Request | None = None
        self._encoder: Encoder | None = None

    async def run(self) -> None:
        try:
            if read := await read_body(self._headers, self._receive, keep_raw=bool(self._wire.relaying)):
                body, raw = read
                self._streams = body.get("stream") is True
                await self._supervise(asyncio.create_task(self._answer(body, raw)))
        except AddiError as error:
            await self._fail(error)
            if isinstance(error, ProviderError):
                _release(error)
        except (orjson.JSONEncodeError, RecursionError):
            await self._fail(unreadable(RecursionError()))
        except Exception as error:
            log.exception("A request failed unexpectedly")
            await self._fail(unexpected(error))

    async def _supervise(self, answer: asyncio.Task[None]) -> None:
        """Cancels the answer when the client hangs up, and keeps a silent stream alive."""
        hung_up, began = asyncio.ensure_future(self._receive()), time.monotonic()
        tick, silent_since = min(TICK_SECONDS, KEEP_ALIVE_SECONDS), began
        try:
            while not (await asyncio.wait((answer, hung_up), timeout=tick, return_when=asyncio.FIRST_COMPLETED))[0]:
                if not (self._streams and self._encoder and self._request) or answer.done():
                    continue
                await self._write(self._encoder.progress())
                now = time.monotonic()
                status_settled = self._caller.errors_in_stream or self._request.accepted or now - began > BUDGET_SECONDS
                if status_settled and not self._wrote and now - silent_since >= KEEP_ALIVE_SECONDS:
                    await self._write(self._encoder.keep_alive())
                silent_since, self._wrote = now if self._wrote else silent_since, False
        finally:
            hung_up.cancel()
            if answer.cancel():
                await asyncio.wait([answer])
        if not answer.cancelled():
            answer.result()

    async def _answer(self, body: Json, raw: bytes) -> None:
        pipeline = self._route.pipeline
        try:
            self._route.admit(self._editor)
            provider, model = pipeline.home.find(body["model"])
        except AddiError as error:
            found = pipeline.home.config.value.find(body["model"])
            self._route.recorder.refused(self._caller.name, body["model"], found, error)
            raise
        headers = joined(self._headers)
        self._request = request = Request(provider, model, body, self._route.wire, self._caller.name, headers, raw)
        self._encoder = encoder = self._encoder_for(body, request)
        policy = Policy(hear=lambda heard: self._write(encoder.hear(heard))) if isinstance(encoder, Relay) else USUAL
        async with aclosing(pipeline.run(request, policy)) as events:
            async for event in events:
                if (data := encoder.chunk(event)) and self._streams:
                    self._wrote = True
                    await self._outbox.write(data)
        if self._streams:
            await self._outbox.close()
        else:
            await replies.json_response(encoder.whole())(self._scope, self._receive, self._send)

    def _encoder_for(self, body: Json, request: Request | None) -> Encoder:
        if relaying := self._wire.relaying:
            return Relay(relaying.encoder(body), request.attempts if request else ())
        return ChatEncoder(body, lambda: request.author if request else "")

    async def _write(self, data: bytes) -> None:
        if data and self._streams:
            self._wrote = True
            await self._outbox.write(data)

    async def _fail(self, error: AddiError) -> None:
        log.info("Request failed: %s", error)
        if self._outbox.started or (self._caller.errors_in_stream and self._streams):
            encoder = self._encoder or self._encoder_for({"stream": True}, None)
            shown = "".join(attempt.reply.text for attempt in self._request.attempts) if self._request else ""
            # Once text has been shown, VS Code's default engine drops an error's message.
            told = encoder.chunk(Text(_in_text(error, shown))) if self._editor and shown.strip() else b""
            await self._outbox.close(told + encoder.failure(error))
        else:
            response = replies.error_response(error, self._caller.status_for(error), self._wire)
            await response(self._scope, self._receive, self._send)
