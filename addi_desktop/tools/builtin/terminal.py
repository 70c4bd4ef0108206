"""One command line, running in a shell of its own."""

import asyncio
import re
import sys
import time
from collections.abc import Callable, Mapping

from addi_desktop.tools.environment import find_program
from addi_desktop.tools.process import Output, Process
from addi_desktop.tools.types import Result, ToolContext

_QUIET = {"NO_COLOR": "1", "TERM": "dumb", "PAGER": "cat", "GIT_TERMINAL_PROMPT": "0", "PYTHONUNBUFFERED": "1"}
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\r(?=\n)")


def shell(environment: Mapping[str, str], platform: str = sys.platform) -> list[str]:
    """The words before the command line."""
    if platform == "win32":
        program = "pwsh" if find_program("pwsh", environment) else "powershell"
        return [program, "-NoProfile", "-NonInteractive", "-Command"]
    return ["bash" if find_program("bash", environment) else "/bin/sh", "-c"]


class Terminal:
    """One command. It ends with its task, so nothing outlives the service's loop."""

    def __init__(self, context: ToolContext, command: str, echo: Callable[[str], None] | None) -> None:
        self._output, self._echo, self._began = Output(), echo, time.monotonic()
        environment = context.environment() | _QUIET
        if sys.platform == "win32":
            command = f"[Console]::OutputEncoding = [Text.Encoding]::UTF8; {command}"
        self._process = Process([*shell(environment), command], context.folder, environment, self._write)
        self.task = asyncio.create_task(self._process.wait(), name="terminal")
        self.task.add_done_callback(lambda _: self._process.end())

    def report(self) -> Result:
        """How it stands, and the output since the last report."""
        text, self._output = _ESCAPES.sub("", str(self._output)).rstrip(), Output()
        if not self.task.done():
            return Result(f"Still running after {time.monotonic() - self._began:.0f} s.\n{text or '(no new output)'}")
        if self.task.cancelled():
            return Result(f"It was ended.\n{text}".rstrip())
        return Result(f"Exit code {self.task.result()}.\n{text or '(no output)'}", is_error=bool(self.task.result()))

    async def end(self) -> None:
        self._process.end()
        self.task.cancel()
        await asyncio.wait([self.task])

    def _write(self, text: str) -> None:
        self._output.write(text)
        if self._echo:
            self._echo(_ESCAPES.sub("", text))
