"""Which tools there are, where each is offered, and the one way to call them."""

import asyncio
import json
import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from addi_desktop.config.store import Store
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase, tr
from addi_desktop.system.clock import unique_time
from addi_desktop.system.paths import Paths
from addi_desktop.tools import authoring
from addi_desktop.tools.actions.runner import run_action
from addi_desktop.tools.actions.text_rule import TextRule
from addi_desktop.tools.discovery import Folder, Listing, Source, ToolFile, name_in, sources_of
from addi_desktop.tools.environment import clean_environment
from addi_desktop.tools.state import ToolState
from addi_desktop.tools.types import MODES, Approval, FinishedCall, Mode, Result, Tool, ToolContext
from addi_desktop.tools.workspaces import Workspaces, untrusted

log = logging.getLogger(__name__)


class Registry:
    """`listeners` are called, from any thread, when tools or switches change; `call_listeners` after each call.

    Of two files with one name, private wins over public and public over global; then the earlier workspace, and then
    the earlier path. A file also wins over a built-in tool, except the two that help to write tools.
    Workspaces that are kept `apart` win nothing: where a name is shared, theirs get the folder's added to it.

    `key_variables` names the environment variables that hold provider keys.
    """

    def __init__(
        self, paths: Paths, builtins: Iterable[Tool] = (), key_variables: Callable[[], Iterable[str]] = tuple
    ) -> None:
        self.state = Store(ToolState, paths.state / "tools.json", paths.state)
        self.workspaces = Workspaces(self.state, self._notify)
        self.builtins = [authoring.server_info(self.workspaces, self.listings), authoring.tool_yaml_verify]
        self._reserved = {tool.name: tool.name for tool in self.builtins}
        self.builtins += builtins
        self.listeners: list[Callable[[], None]] = []
        self.call_listeners: list[Callable[[FinishedCall], None]] = []
        self.recent: deque[FinishedCall] = deque(maxlen=50)
        self.watcher: asyncio.Task[None] | None = None
        self._key_variables = key_variables
        self._folders: dict[Source, Folder] = {}
        self._announced: object = None
        self.state.listeners.append(self._notify)

    def tools(self, mode: Mode, workspaces: Sequence[Path] = (), apart: bool = False, only: str = "") -> list[Tool]:
        """Those that are on in this mode, in a stable order. Only trusted workspaces add theirs."""
        self.state.refresh()
        trusted = [folder for workspace in workspaces if self.workspaces.is_trusted(folder := workspace.resolve())]
        served = (item.file for item in self.listings(trusted, apart, only) if item.file.action and not item.winner)
        on = (tool for tool in (*self.builtins, *map(self.tool_of, served)) if self.is_on(tool, mode))
        tools = {(tool.name, apart and tool.workspace): tool for tool in on}.values()
        counts = Counter(tool.name for tool in tools)
        return [
            replace(tool, name=name_in(tool.workspace, tool.name)) if tool.workspace and counts[tool.name] > 1 else tool
            for tool in tools
        ]

    def find(self, name: str, mode: Mode, workspaces: Sequence[Path] = (), apart: bool = False) -> Tool | None:
        """While the folders are watched, this need not go through every file."""
        for only in (name, "") if self.watcher else ("",):
            if found := next((tool for tool in self.tools(mode, workspaces, apart, only) if tool.name == name), None):
                return found
        return None

    def listings(self, workspaces: Sequence[Path] = (), apart: bool = False, only: str = "") -> list[Listing]:
        """Every tool file of these workspaces and of the global folder, or `only` those of one name."""
        listings: dict[Path, Listing] = {}
        groups: dict[Path | None, dict[str, str]] = {}
        for source in sources_of(list(workspaces)):
            winners = groups.setdefault(source.workspace if apart else None, dict(self._reserved))
            trusted = source.workspace is None or self.workspaces.is_trusted(source.workspace)
            folder = self._folders.setdefault(source, Folder(source))
            files = folder.named(only) if only else folder.scan()
            if trusted and files:
                source.keep_out_of_git()
            for file in files:
                if file.path not in listings or not listings[file.path].trusted:  # A workspace can be the home folder.
                    listings[file.path] = Listing(file, trusted, winners.get(file.name, ""))
                    if trusted and file.action:
                        winners.setdefault(file.name, str(file.path))
        return list(listings.values())

    def refresh(self) -> set[str]:
        """Tells the listeners if any file has changed, and returns the folders to watch."""
        self.state.refresh()
        workspaces = self.workspaces.all()
        files = [(listing.file.path, listing.file.digest) for listing in self.listings(workspaces)]
        if files != self._announced:
            self._announced = files
            self._notify()
        self.state.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        return {str(self.state.path.parent)}.union(
            *(self._folders[source].watched for source in sources_of(workspaces))
        )

    def tool_of(self, file: ToolFile) -> Tool:
        """It runs the content that was read, so that an approval never covers a later edit."""
        action = file.require()

        async def run(arguments: Mapping[str, Any], context: ToolContext) -> Result:
            context.workspace = file.source.workspace or context.workspace
            if file.source.workspace and not trusts(file.source.workspace):
                raise AddiError("untrusted", untrusted(file.source.workspace))
            is_unasked = read_only and context.mode != "manual"
            if is_unasked and context.workspace and not trusts(context.workspace) and TextRule(action).runs_files:
                question = Phrase("Run the tool {name}?", name=file.name)
                danger = Phrase("It may run files from {path}, which is not trusted.", path=context.workspace)
                await context.require(Approval("tool", question, f"{file.name} ({context.workspace})", danger=danger))
            return await run_action(action, file.path, arguments, context, trusts)

        trusts, description = self.workspaces.is_trusted, action.description or action.name
        read_only = action.read_only and self.state.value.read_only.get(file.real_path) == file.digest
        return Tool(
            file.name, description, file.schema, run, read_only, frozenset(MODES), file.path, file.source.workspace
        )

    def approve_read_only(self, file: ToolFile, approved: bool = True) -> None:
        """Holds for exactly this content."""
        with self.state.edit() as state:
            state.read_only.pop(file.real_path, None)
            if approved:
                state.read_only[file.real_path] = file.digest

    def is_on(self, tool: Tool, mode: Mode) -> bool:
        if mode == "ask" and not tool.read_only:
            return False
        return self.state.value.switches.get(tool.key, {}).get(mode, mode in tool.modes)

    def switch(self, tool: Tool, mode: Mode, on: bool) -> None:
        with self.state.edit() as state:
            state.switches.setdefault(tool.key, {})[mode] = on

    async def call(self, tool: Tool, arguments: Mapping[str, Any], context: ToolContext) -> Result:
        """Every failure becomes a result; only cancellation is raised. Give each call a context of its own."""
        started, clock = unique_time(), time.perf_counter()
        result = Result(tr("The call was cancelled."), is_error=True)
        context.environment = lambda: clean_environment(self._key_variables())
        try:
            if tool.path and not tool.read_only and context.mode in ("ask", "agent"):  # MCP clients ask by themselves.
                subject = f"{tool.name} {json.dumps(dict(arguments), ensure_ascii=False)}"
                question = Phrase("Run the tool {name}?", name=tool.name)
                await context.require(Approval("tool", question, subject, (tool.key,)))
            result = await tool.run(arguments, context)
        except asyncio.CancelledError:
            context.cancelled.set()
            raise
        except (AddiError, OSError) as error:
            result = Result(str(error), True, {"code": error.code} if isinstance(error, AddiError) else {})
        except Exception as error:
            log.exception("The tool %s failed unexpectedly", tool.name)
            result = Result(tr("The tool failed unexpectedly: {cause}", cause=repr(error)), is_error=True)
        finally:
            seconds, stopped = time.perf_counter() - clock - context.waited, context.cancelled.is_set()
            self._record(
                FinishedCall(tool.name, context.mode, context.workspace, arguments, started, seconds, result, stopped)
            )
        return result

    def _record(self, call: FinishedCall) -> None:
        self.recent.append(call)
        for listener in tuple(self.call_listeners):
            try:
                listener(call)
            except Exception:
                log.exception("A call could not be recorded")

    def _notify(self) -> None:
        for listener in tuple(self.listeners):
            listener()
