"""One command line, running in a shell of its own."""

import asyncio
import re
import sys
import time
from collections.abc import Callable, Mapping

from addi_desktop.tools import powershell
from addi_desktop.tools.environment import find_program
from addi_desktop.tools.process import Output, Process
from addi_desktop.tools.types import Result, ToolContext

_QUIET = {"NO_COLOR": "1", "TERM": "dumb", "PAGER": "cat", "GIT_TERMINAL_PROMPT": "0", "PYTHONUNBUFFERED": "1"}
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\r(?=\n)")
#: As in bash, the last command decides. By itself, PowerShell would report any failure as 1.
_POWERSHELL = powershell.arguments(
    "$AddiOk = $true; Invoke-Expression $env:ADDI_COMMAND; $AddiOk = $? -and $AddiOk",
    "if (-not $AddiOk) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }",
)


def shell(environment: Mapping[str, str], platform: str = sys.platform) -> str:
    best, other = ("pwsh", "powershell") if platform == "win32" else ("bash", "/bin/sh")
    return best if find_program(best, environment) else other


class Terminal:
    """One command. It ends with its task, so nothing outlives the service's loop."""

    def __init__(self, context: ToolContext, command: str, echo: Callable[[str], None] | None) -> None:
        self._output, self._echo, self._began = Output(), echo, time.monotonic()
        environment = context.environment() | _QUIET
        if (program := shell(environment)) in ("pwsh", "powershell"):
            words = [program, *_POWERSHELL]
            environment["ADDI_COMMAND"] = f"{command}\n\n$AddiOk = $?"
        else:
            words = [program, "-c", command]
        self._process = Process(words, context.folder, environment, self._write)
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
