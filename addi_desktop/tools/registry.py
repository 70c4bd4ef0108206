"""Which tools there are, where each is offered, and the one way to call them."""

import asyncio
import json
import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from addi_desktop.config.paths import Paths
from addi_desktop.config.store import Store
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase, tr
from addi_desktop.tools.environment import clean_environment
from addi_desktop.tools.protocol import Approval, Call, Context, Mode, Result, Tool
from addi_desktop.tools.state import ToolState

log = logging.getLogger(__name__)


class Registry:
    """`listeners` are called, from any thread, when tools or switches change; `call_listeners` after each call.

    `key_variables` names the environment variables that hold provider keys.
    """

    def __init__(
        self, paths: Paths, builtins: Iterable[Tool] = (), key_variables: Callable[[], Iterable[str]] = tuple
    ) -> None:
        self.state = Store(ToolState, paths.state / "tools.json", paths.state)
        self.builtins = list(builtins)
        self.listeners: list[Callable[[], None]] = []
        self.call_listeners: list[Callable[[Call], None]] = []
        self.recent: deque[Call] = deque(maxlen=50)
        self._key_variables = key_variables
        self.state.listeners.append(self._notify)

    def tools(self, mode: Mode, workspaces: Sequence[Path] = ()) -> list[Tool]:
        """Those that are on in this mode, in a stable order."""
        return [tool for tool in self.builtins if self.is_on(tool, mode)]

    def is_on(self, tool: Tool, mode: Mode) -> bool:
        if mode == "ask" and not tool.read_only:
            return False
        return self.state.value.switches.get(tool.key, {}).get(mode, mode in tool.modes)

    def switch(self, tool: Tool, mode: Mode, on: bool) -> None:
        with self.state.edit() as state:
            state.switches.setdefault(tool.key, {})[mode] = on

    async def call(self, tool: Tool, arguments: Mapping[str, Any], context: Context) -> Result:
        """Every failure becomes a result; only cancellation is raised. Give each call a context of its own."""
        started, clock = time.time(), time.perf_counter()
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
            result = Result(str(error), is_error=True)
        except Exception as error:
            log.exception("The tool %s failed unexpectedly", tool.name)
            result = Result(tr("The tool failed unexpectedly: {cause}", cause=repr(error)), is_error=True)
        finally:
            seconds, stopped = time.perf_counter() - clock, context.cancelled.is_set()
            self._record(Call(tool.name, context.mode, context.workspace, arguments, started, seconds, result, stopped))
        return result

    def _record(self, call: Call) -> None:
        self.recent.append(call)
        for listener in tuple(self.call_listeners):
            try:
                listener(call)
            except Exception:
                log.exception("A call could not be recorded")

    def _notify(self) -> None:
        for listener in tuple(self.listeners):
            listener()
