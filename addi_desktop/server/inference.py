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
from addi_desktop.config.state import INSTALLATION_HEADER
from addi_desktop.config.store import describe
from addi_desktop.config.types import WireName
from addi_desktop.errors import AddiError, InvalidInput, unexpected
from addi_desktop.i18n import Phrase, tr
from addi_desktop.llm import jsonio
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.events import Json, Reply, Text
from addi_desktop.llm.filters.markdown import paragraph_after
from addi_desktop.llm.pipeline import Pipeline
from addi_desktop.llm.request import Request
from addi_desktop.llm.routing.retry import BUDGET_SECONDS
from addi_desktop.llm.wires import SERVED
from addi_desktop.llm.wires.base import Encoder
from addi_desktop.masking import scrub
from addi_desktop.server import replies
from addi_desktop.server.stream import Outbox

log = logging.getLogger(__name__)

EDITOR = "VS Code"
MAX_BODY = 64 * 1024 * 1024
KEEP_ALIVE_SECONDS = 4.0


def client_of(headers: Headers) -> str:
    agent = headers.get("user-agent", "")
    if INSTALLATION_HEADER in headers or agent.startswith("GitHubCopilot"):
        return EDITOR
    return agent.partition("/")[0][:40] or "?"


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
        self._client = client_of(self._headers)
        self._editor = self._client == EDITOR
        self._streams = self._wrote = False
        self._outbox = Outbox(send)
        self._wire = SERVED[route.wire]
        self._request: Request | None = None
        self._encoder: Encoder | None = None

    async def run(self) -> None:
        try:
            if (body := await self._read()) is not None:
                self._streams = body.get("stream") is True
                await self._supervise(asyncio.create_task(self._answer(body)))
        except AddiError as error:
            await self._fail(error)
            if isinstance(error, ProviderError):
                _release(error)
        except (orjson.JSONEncodeError, RecursionError):
            await self._fail(
                InvalidInput(Phrase("The request cannot be read: {cause}.", cause=describe(RecursionError())))
            )
        except Exception as error:
            log.exception("A request failed unexpectedly")
            await self._fail(unexpected(error))

    async def _read(self) -> Json | None:
        """None if the client has hung up."""
        data, declared = bytearray(), int(self._headers.get("content-length", 0))
        while max(declared, len(data)) <= MAX_BODY:
            message = await self._receive()
            if message["type"] == "http.disconnect":
                return None
            data += message.get("body", b"")
            if not message.get("more_body") and len(data) <= MAX_BODY:
                try:
                    body = jsonio.loads(data)
                except (ValueError, RecursionError) as error:
                    raise InvalidInput(Phrase("The request cannot be read: {cause}.", cause=describe(error))) from None
                if not isinstance(body, dict) or not isinstance(body.get("model"), str):
                    raise InvalidInput(Phrase("The request's {field} is missing or has the wrong form.", field="model"))
                return body
        raise AddiError("too_large", Phrase("The request is larger than {size} MB.", size=MAX_BODY >> 20))

    async def _supervise(self, answer: asyncio.Task[None]) -> None:
        """Cancels the answer when the client hangs up, and keeps a silent stream alive."""
        hung_up, began = asyncio.ensure_future(self._receive()), time.monotonic()
        try:
            while not (answer.done() or hung_up.done()):
                await asyncio.wait((answer, hung_up), timeout=KEEP_ALIVE_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                accepted = self._request and self._request.accepted
                status_settled = self._editor or accepted or time.monotonic() - began > BUDGET_SECONDS
                is_silent = not (self._wrote or answer.done() or hung_up.done())
                if self._streams and self._encoder and status_settled and is_silent:
                    await self._outbox.write(self._encoder.keep_alive())
                self._wrote = False
        finally:
            hung_up.cancel()
            if answer.cancel():
                await asyncio.wait([answer])
        if not answer.cancelled():
            answer.result()

    async def _answer(self, body: Json) -> None:
        pipeline = self._route.pipeline
        try:
            self._route.admit(self._editor)
            provider, model = pipeline.home.find(body["model"])
        except AddiError as error:
            found = pipeline.home.config.value.find(body["model"])
            self._route.recorder.refused(self._client, body["model"], found, error)
            raise
        self._request = request = Request(provider, model, body, self._route.wire, self._client)
        self._encoder = encoder = self._wire.encoder(body, lambda: request.author)
        reply = Reply()
        async with aclosing(pipeline.run(request)) as events:
            async for event in events:
                if not self._streams:
                    reply.add(event)
                elif data := encoder.chunk(event):
                    self._wrote = True
                    await self._outbox.write(data)
        if self._streams:
            await self._outbox.close()
        else:
            await replies.json_response(encoder.whole(reply))(self._scope, self._receive, self._send)

    async def _fail(self, error: AddiError) -> None:
        """VS Code hides or mislabels the message of most statuses, but shows an error in the stream as it is."""
        log.info("Request failed: %s", error)
        if self._outbox.started or (self._editor and self._streams):
            encoder = self._encoder or self._wire.encoder({}, str)
            shown = "".join(attempt.reply.text for attempt in self._request.attempts) if self._request else ""
            # Once text has been shown, VS Code's default engine drops an error's message.
            told = encoder.chunk(Text(_in_text(error, shown))) if self._editor and shown.strip() else b""
            await self._outbox.close(told + encoder.failure(error))
        else:
            status = 400 if self._editor and error.code != "too_large" else None
            await replies.error_response(error, status, self._wire)(self._scope, self._receive, self._send)
