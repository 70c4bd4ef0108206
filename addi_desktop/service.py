"""Wires the parts together for the window and the commands. Heavy parts are imported when first used."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import aclosing, suppress
from functools import cache, cached_property
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from addi_desktop import i18n, masking, removal
from addi_desktop.activity.journal import Journal
from addi_desktop.activity.recorder import Recorder
from addi_desktop.catalog.lookup import Catalog
from addi_desktop.catalog.store import MAX_SOURCE_BYTES, SOURCE_URL
from addi_desktop.clients.terminal.connections import AgentConnections
from addi_desktop.clients.vscode.connections import Connections
from addi_desktop.companion.windows import LinkedWindows
from addi_desktop.config.home import Home
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.llm.balance.balances import Balances
from addi_desktop.llm.routing.health import Health
from addi_desktop.server.host import Host
from addi_desktop.system import garbage, logs
from addi_desktop.system.background import Background
from addi_desktop.system.instance import Instance
from addi_desktop.system.paths import Paths
from addi_desktop.system.watch import changes_in

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from addi_desktop.agent.agent import Agent
    from addi_desktop.clients.trial import Passed
    from addi_desktop.companion.installs import Installs
    from addi_desktop.llm.offers import ModelOffer
    from addi_desktop.llm.pipeline import Pipeline
    from addi_desktop.tools.registry import Registry
    from addi_desktop.verify.report import Report

log = logging.getLogger(__name__)
T = TypeVar("T")


class _part(cached_property[T]):
    """Built once, by whichever thread needs it first."""

    def __init__(self, build: Callable[[Any], T]) -> None:
        super().__init__(build)
        self._building = threading.RLock()

    def __get__(self, instance: object, owner: type | None = None) -> T:  # type: ignore[override]
        with self._building:
            return super().__get__(instance, owner)


class Service:
    """Coroutines here run on the service's loop: hand them to `submit`.

    `listeners` are called after any change that a front end might show, and `knock_listeners` when the app is launched
    a second time, both from any thread.
    """

    def __init__(self, paths: Paths) -> None:
        garbage.tune()
        self.paths = paths
        self.listeners: list[Callable[[], None]] = []
        self.knock_listeners: list[Callable[[], None]] = []
        self.home = Home(paths)
        self.keyring_calls = self.home.vault.keyring.calls
        self.connections = Connections(self.home)
        self.agents = AgentConnections(self.home, self.connections)
        self.instance = Instance(paths)
        self.host = Host(self.home, self._notify)
        self.windows = LinkedWindows(self._notify)
        self.journal = Journal(self.home, self._recorded)
        self.health = Health(self.home, self._notify)
        self.balances = Balances(self.home, lambda: self.pipeline, self._notify)
        self.recorder = Recorder(self.home, self.journal)
        self._background: Background | None = None
        self._starting = threading.Lock()
        self._trimmer = garbage.Trimmer(lambda: self.recorder.under_way > 0)
        self._serving = self._removing = False
        for store in (self.home.config, self.home.state):
            store.listeners += [self._apply_settings, self.connections.sync, self.agents.sync, self._notify]
        self.home.catalog.listeners += [self.connections.sync, self.agents.sync, self._notify]
        self.agents.store.listeners.append(self._notify)
        self.keyring_calls.listeners.append(self._notify)
        self._apply_settings()

    @_part
    def pipeline(self) -> "Pipeline":
        from addi_desktop.llm.pipeline import Pipeline

        return Pipeline(self.home, self.health, self.recorder.recording)

    @_part
    def registry(self) -> "Registry":
        from addi_desktop.tools.builtin import builtins
        from addi_desktop.tools.registry import Registry

        registry = Registry(self.paths, builtins(), lambda: [grant.key_variable for grant in self.home.grants.all()])
        registry.call_listeners.append(self.recorder.tool_called)
        return registry

    @_part
    def agent(self) -> "Agent":
        from addi_desktop.agent.agent import Agent

        return Agent(self.paths, lambda: self.pipeline, lambda: self.registry, self.windows.ask)

    @_part
    def extensions(self) -> "Installs":
        from addi_desktop.companion.installs import Installs

        return Installs(self.home)

    @_part
    def _app(self) -> "ASGIApp":
        from addi_desktop.server.app import create_app
        from addi_desktop.server.editor_link import EditorRoutes

        editors = EditorRoutes(self.home, self.host, self.health, self.windows, self.listeners)
        return create_app(self.pipeline, self.host.admit, self.recorder, lambda: self.registry, editors)

    @property
    def has_clients(self) -> bool:
        return bool(self.home.state.value.editors or self.agents.connected)

    @property
    def client_problems(self) -> list[AddiError]:
        """Why the last update did not reach an editor or an agent."""
        return [*self.connections.problems.values(), *self.agents.problems.values()]

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        with self._starting:
            self._background = self._background or Background()
        return self._background.submit(work)

    def start(self, port: int | None = None) -> None:
        """Returns once it serves."""
        self.begin(port).result()

    def begin(self, port: int | None = None, window: bool = False) -> Future[None]:
        """Claims the home folder, and loads the server in the background. The future ends once it serves."""
        self.instance.acquire(window)
        self._serving = self.keyring_calls.is_serving = True
        return self.submit(self._open(port))

    def stop(self) -> None:
        self.keyring_calls.stop_waiting()
        if self._background:
            self.submit(self._close()).result()
            self._background.close(seconds=3)
            self._background = None
        self.journal.close()
        self.health.close()
        self.home.grants.keyring.follow()
        if self._serving:
            self._serving = False
            self._purge()
            self.instance.release()
        if self._removing:
            self._removing = False
            removal.remove_files(self.paths)

    def remove_data(self) -> None:
        """The files follow in `stop`."""
        removal.remove_traces(self.home, self.connections, self.agents, self.extensions)
        self._removing = True

    async def move_to(self, port: int) -> None:
        await self.host.serve(self._app, await asyncio.to_thread(self.host.bind, port, may_move=False))

    async def fetch_models(self, provider: Provider) -> "ModelOffer":
        from addi_desktop.llm.offers import fetch_offer

        return await fetch_offer(self.home, self.pipeline.transport, await self.pipeline.target(provider))

    async def update_catalog(self, file: Path | None = None) -> Catalog:
        """From a copy of the public catalogue, or else from its address."""
        from addi_desktop.llm.http.download import download

        try:
            if file:
                return await asyncio.to_thread(self.home.catalog.replace_from, file)
            return await asyncio.to_thread(self.home.catalog.replace, await download(SOURCE_URL, MAX_SOURCE_BYTES))
        finally:
            self._trimmer.postpone()

    async def verify(
        self, provider: Provider, model: Model, access: Access | None, on_progress: "Callable[[Report], None]"
    ) -> "Report":
        from addi_desktop.verify.run import verify

        return await verify(self.pipeline, provider, model, access, on_progress)

    async def try_connection(self, model: str) -> "Passed":
        """With the address and the token that Connect writes."""
        await asyncio.to_thread(import_module, "addi_desktop.clients.trial")  # On the loop it would stall streams.
        from addi_desktop.clients.trial import try_connection

        state = self.home.state.value
        return await try_connection(f"{state.url}/v1", state.token, model)

    async def _open(self, port: int | None) -> None:
        """The port opens only when all is loaded: an agent starts its turn without the tools of a slow MCP server."""
        try:
            _import_server()
            port = self.home.state.value.port if port is None else port
            await self.host.serve(self._app, self.host.bind(port, may_move=True))
        finally:
            self.instance.started()
        self.submit(self._run()).add_done_callback(_report)
        await asyncio.to_thread(self.connections.sync)
        await asyncio.to_thread(self.agents.sync)

    async def _run(self) -> None:
        self.submit(asyncio.to_thread(self.home.grants.keyring.follow))
        if (state := self.home.state.value).deleted or state.pending or state.next_import:
            self.submit(asyncio.to_thread(self._purge))
        await asyncio.gather(self._follow(), asyncio.to_thread(self.journal.flush))

    async def _follow(self) -> None:
        def folders() -> set[Path]:
            """For a folder that is not there yet, the nearest one above it."""
            files = (self.home.config.path, *self._followed())
            nearest = {folder for file in files for folder in islice(filter(os.path.isdir, file.parents), 1)}
            return nearest | {self.paths.state} if self.paths.state.is_dir() else set()

        def matters(name: str) -> bool:
            """Anything in Addi's own folders, and elsewhere the files that it follows and the way to them."""
            path, config = Path(name), self.home.config.path
            return path.parent in own or any(file.is_relative_to(path) for file in (config, *self._followed()))

        while watched := folders():
            own = self.paths.state.resolve(), self.home.config.path.parent.resolve()
            async with aclosing(changes_in(watched, matters)) as changes:
                async for _ in changes:
                    await asyncio.to_thread(self.home.refresh)
                    await asyncio.to_thread(self.health.refresh)
                    await asyncio.to_thread(self.connections.recheck)
                    await asyncio.to_thread(self.agents.sync)
                    self._notify()
                    for listener in self.knock_listeners if self.instance.was_knocked("window") else ():
                        listener()
                    if self.instance.was_knocked("stats"):
                        await asyncio.to_thread(self.journal.flush)
                    if folders() != watched:
                        break

    def _followed(self) -> set[Path]:
        return self.connections.files() | self.agents.files()

    async def _close(self) -> None:
        await self.host.close()
        if "pipeline" in vars(self):
            await self.pipeline.transport.close()

    def _purge(self) -> None:
        with suppress(AddiError):  # With the keyring locked, the next start tries again.
            self.home.purge()

    def _apply_settings(self) -> None:
        settings = self.home.config.value.settings
        i18n.set_language(settings.language)
        logs.set_level(settings.log_level)
        masking.remember(self.home.state.value.token)

    def _recorded(self) -> None:
        if not self._serving:
            self.instance.knock("stats")
        if background := self._background:
            with suppress(RuntimeError):  # The loop has closed.
                background.loop.call_soon_threadsafe(self._trimmer.postpone)
        self._notify()

    def _notify(self) -> None:
        for listener in tuple(self.listeners):
            listener()


@cache
def _import_server() -> None:
    with garbage.loading():
        for module in ("app", "editor_link", "listener"):
            import_module(f"addi_desktop.server.{module}")


def _report(future: Future[None]) -> None:
    if not future.cancelled() and (error := future.exception()):
        log.error("The service failed", exc_info=error)
