"""The state of serving: on which port, whether paused, and when VS Code last called."""

import asyncio
import logging
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from addi_desktop.companion.address import LinkFile
from addi_desktop.config.home import Home
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.server import ports

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from addi_desktop.server.listener import Listener

log = logging.getLogger(__name__)

#: The time of VS Code's last call is saved this often at most.
SAVE_SECONDS = 60
#: The pause before each try to open a port again that the system has closed.
REOPEN_SECONDS = 1.0


class Host:
    """`changed` is called, from any thread, when one of the attributes changes."""

    def __init__(self, home: Home, changed: Callable[[], None]) -> None:
        self.port = home.state.value.port
        self.paused = False
        self.moved: Phrase | None = None
        self.last_editor_call = home.state.value.last_editor_call
        self.link = LinkFile(home.paths.state)
        self._home, self._changed = home, changed
        self._listeners: list[Listener] = []
        self._reopening: asyncio.Task[None] | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def is_serving(self) -> bool:
        return any(listener.is_open for listener in self._listeners)

    @property
    def is_lost(self) -> bool:
        """Whether it has served, and does not now."""
        return bool(self._listeners) and not self.is_serving

    def bind(self, port: int, may_move: bool) -> socket.socket:
        """Takes a port and remembers it, which updates VS Code."""
        server = ports.listen(port, may_move)
        self.port, self.moved = server.getsockname()[1], None
        if port not in (0, self.port):
            self.moved = Phrase(
                "Port {old} is taken or reserved, so Addi moved to {new}. Connected editors were updated; "
                "run Reload Window in them.",
                old=port,
                new=self.port,
            )
            log.warning("%s", self.moved)
        if self.port != self._home.state.value.port:
            self._save(port=self.port)
        return server

    async def serve(self, app: "ASGIApp", server: socket.socket) -> None:
        """Serves on this socket from now on. Requests on the previous one run to their end."""
        from addi_desktop.server.listener import Listener

        earlier = [listener for listener in self._listeners if not listener.task.done()]
        for listener in earlier:
            listener.close()
        self._listeners = [*earlier, Listener(app, server, lambda: self._lose(app))]
        self.link.write(self.port)
        log.info("Serving on %s", self.url)
        self._changed()

    def _lose(self, app: "ASGIApp") -> None:
        async def reopen() -> None:
            while await asyncio.sleep(REOPEN_SECONDS, True) and not self.is_serving:
                with suppress(AddiError):
                    await self.serve(app, self.bind(self.port, may_move=True))

        log.warning("The system closed the port. Addi opens it again as soon as it can")
        self._reopening = asyncio.create_task(reopen())
        self._changed()

    async def close(self) -> None:
        if self._reopening:
            self._reopening.cancel()
        if self._listeners:
            self.link.withdraw()
        for listener in self._listeners:
            listener.close(abort=True)
        await asyncio.gather(*(listener.task for listener in self._listeners))

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._changed()

    def admit(self, from_editor: bool) -> None:
        if from_editor:
            self.last_editor_call = now = time.time()
            if now - (self._home.state.value.last_editor_call or 0) > SAVE_SECONDS:
                asyncio.get_running_loop().run_in_executor(None, lambda: self._save(last_editor_call=now))
            self._changed()
        if self.paused:
            raise AddiError("paused", Phrase("Addi is paused. Resume it from its tray icon or window."))

    def _save(self, **values: object) -> None:
        """Serving goes on even if the state cannot be written."""
        with suppress(AddiError):
            self._home.set_state(**values)
