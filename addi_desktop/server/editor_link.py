"""The routes of the companion extension, and of a command that has questions for it."""

import asyncio
import hmac
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from addi_desktop.companion.address import KEY_HEADER
from addi_desktop.companion.windows import LinkedWindow, LinkedWindows
from addi_desktop.config.home import Home
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.routing.condition import condition_of
from addi_desktop.llm.routing.health import Health
from addi_desktop.server.bodies import unreadable
from addi_desktop.server.host import Host
from addi_desktop.server.replies import error_response, json_response
from addi_desktop.tools.builtin.editor import EditorRequest

log = logging.getLogger(__name__)

MAX_MESSAGE = 16 * 1024 * 1024
#: Every request is a change, so the status is worked out this often at most.
STATUS_SECONDS = 0.2
_HEADERS = [(b"content-type", b"application/x-ndjson"), (b"connection", b"close")]


class _Said(BaseModel):
    model_config = ConfigDict(defer_build=True)

    #: That of the question. A message without one is the user's wish to open Addi.
    id: int | None = None
    answer: dict[str, Any] | None = None
    ask: EditorRequest | None = None


class _Relayed(BaseModel):
    model_config = ConfigDict(defer_build=True)

    question: dict[str, str]
    root: Path | None = None


class EditorRoutes:
    """A window's link is one request whose body and reply both stay open, with a JSON object on each line.

    `listeners` is the list of those that the service calls, from any thread, after a change.
    """

    def __init__(
        self, home: Home, host: Host, health: Health, windows: LinkedWindows, listeners: list[Callable[[], None]]
    ) -> None:
        self._home, self._host, self._health, self._windows, self._listeners = home, host, health, windows, listeners

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if not hmac.compare_digest(request.headers.get(KEY_HEADER, "").encode(), self._host.link.key.encode()):
            refusal = AddiError("forbidden", Phrase("Addi answers only programs on this computer."))
            await error_response(refusal)(scope, receive, send)
        elif scope["path"] == "/editor/ask":
            with suppress(ClientDisconnect):
                await (await self._relay(request))(scope, receive, send)
        else:
            await self._link(request, send)

    async def _relay(self, request: Request) -> Response:
        try:
            asked = _Relayed.model_validate_json(await request.body())
        except ValidationError as error:
            return error_response(unreadable(error))
        return json_response(await self._windows.ask(asked.question, asked.root))

    async def _link(self, request: Request, send: Send) -> None:
        async def write() -> None:
            while message := await window.outbox.get():
                line = json.dumps(message).encode() + b"\n"
                await send({"type": "http.response.body", "body": line, "more_body": True})

        await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
        with self._windows.joined() as window:
            tasks = [asyncio.create_task(work) for work in (write(), self._read(request, window), self._follow(window))]
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in tasks:
                    task.cancel()
        for outcome in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(outcome, Exception) and not isinstance(outcome, ClientDisconnect):
                log.warning("The link to an editor ended with %s", type(outcome).__name__)  # Its text may quote a file.
        await send({"type": "http.response.body"})

    async def _read(self, request: Request, window: LinkedWindow) -> None:
        line = bytearray()
        async for data in request.stream():
            *ends, rest = data.split(b"\n")
            for end in ends:
                said, line = _Said.model_validate_json(line + end), bytearray()
                if said.id is None:
                    for listener in tuple(self._windows.open_listeners):
                        listener(said.ask)
                else:
                    await window.hear(said.id, said.answer)
                if said.id == 0:
                    self._windows.changed()
            line += rest
            if len(line) > MAX_MESSAGE:
                return

    async def _follow(self, window: LinkedWindow) -> None:
        """Keeps its status bar current, for as long as the token and the port that it came by hold."""
        loop, changed, sent = asyncio.get_running_loop(), asyncio.Event(), None
        way_in = self._home.state.value.token, self._host.port

        def poke() -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(changed.set)

        self._listeners.append(poke)
        try:
            while way_in == (self._home.state.value.token, self._host.port):
                changed.clear()
                if (status := self._status()) != sent:
                    window.outbox.put_nowait({"status": (sent := status)})
                await asyncio.sleep(STATUS_SECONDS)
                await changed.wait()
        finally:
            self._listeners.remove(poke)

    def _status(self) -> dict[str, Any]:
        conditions = ((p, condition_of(self._home, self._health, p)) for p in self._home.config.value.providers)
        failing = [{"name": p.name, "cause": condition.brief} for p, condition in conditions if condition.troubles]
        return {"isPaused": self._host.paused, "hasWindow": bool(self._windows.open_listeners), "failing": failing}
