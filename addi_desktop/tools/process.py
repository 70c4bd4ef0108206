"""Child processes: their output in bounded memory, and an end to everything that they started."""

import asyncio
import io
import os
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.system.process_tree import SPAWN_OPTIONS, Tree
from addi_desktop.system.text import OutputDecoder
from addi_desktop.tools.environment import find_program

#: Characters of output that a result holds.
OUTPUT_LIMIT = 60_000
#: How long output is awaited after a process has ended, when something that it started keeps the pipe open.
LINGER_SECONDS = 0.25


class Output:
    """Keeps the start and the end of a text of any length. `str()` marks what was left out between them."""

    def __init__(self, limit: int = OUTPUT_LIMIT) -> None:
        self.length = 0
        self._half = limit // 2
        self._head = self._tail = ""

    def write(self, text: str) -> None:
        self.length += len(text)
        room = self._half - len(self._head)
        self._head += text[:room]
        self._tail = (self._tail + text[room:])[-self._half :]

    @property
    def omitted(self) -> int:
        return self.length - len(self._head) - len(self._tail)

    def __str__(self) -> str:
        marker = f"\n[... output truncated: {self.omitted} characters omitted ...]\n" if self.omitted else ""
        return self._head + marker + self._tail


class Process:
    """A started program. Make it on the loop, where `output` and `errors` are then called with its text.

    Without `errors`, both streams go to `output`. Leaving a `with` block, or `end`, ends its whole tree.
    `command` may be one string only on Windows, for programs such as cmd that parse their own line.

    It is built on threads because uvloop's subprocesses get sockets, on which `> /dev/stderr` fails.
    """

    def __init__(
        self,
        command: Sequence[str] | str,
        cwd: Path,
        env: Mapping[str, str],
        output: Callable[[str], None],
        errors: Callable[[str], None] | None = None,
    ) -> None:
        if not isinstance(command, str):
            name = str(cwd / command[0]) if "/" in command[0] or os.sep in command[0] else command[0]
            if not (program := find_program(name, env)):
                phrase = Phrase("{program} was not found. Install it, or add its folder to PATH.", program=command[0])
                raise AddiError("no_program", phrase)
            command = [program, *command[1:]]
        try:
            self._child = subprocess.Popen(
                command,
                bufsize=0,
                cwd=cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if errors else subprocess.STDOUT,
                **SPAWN_OPTIONS,
            )
        except (OSError, ValueError) as error:
            program = command if isinstance(command, str) else command[0]
            phrase = Phrase("Cannot start {program}: {cause}", program=program, cause=error)
            raise AddiError("cannot_start", phrase) from error
        self.pid = self._child.pid
        self._tree: Tree | None = Tree(self._child)
        self._loop = asyncio.get_running_loop()
        self._exited = self._in_thread(self._child.wait)
        pipes = ((self._child.stdout, output), (self._child.stderr, errors))
        self._drained = [self._in_thread(self._read, pipe, sink) for pipe, sink in pipes if pipe and sink]

    @property
    def code(self) -> int | None:
        """The exit code, or None while it runs."""
        return self._child.returncode

    async def wait(self) -> int:
        await asyncio.wait([self._exited])
        await asyncio.wait(self._drained, timeout=LINGER_SECONDS)
        return self._child.returncode

    def end(self) -> None:
        tree, self._tree = self._tree, None
        if tree:
            tree.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def _in_thread(self, work: Callable[..., object], *arguments: object) -> asyncio.Future[None]:
        done = self._loop.create_future()

        def run() -> None:
            with suppress(RuntimeError):  # The loop has closed.
                work(*arguments)
                self._loop.call_soon_threadsafe(done.set_result, None)

        threading.Thread(target=run, name=f"process {self.pid}", daemon=True).start()
        return done

    def _read(self, pipe: IO[bytes], sink: Callable[[str], None]) -> None:
        decoder = OutputDecoder()
        in_flight = threading.Semaphore(4)  # A flood of output waits in the pipe, not in memory.

        def deliver(text: str) -> None:
            in_flight.release()
            if text:
                sink(text)

        with pipe:
            while data := pipe.read(io.DEFAULT_BUFFER_SIZE * 8):
                in_flight.acquire()
                self._loop.call_soon_threadsafe(deliver, decoder.decode(data))
        self._loop.call_soon_threadsafe(deliver, decoder.decode(b"", final=True))


@dataclass(frozen=True)
class Finished:
    code: int
    output: str
    errors: str


async def run(command: Sequence[str], cwd: Path, env: Mapping[str, str], limit: int = OUTPUT_LIMIT) -> Finished:
    """Runs a program to its end. For a time limit, use `asyncio.timeout`: cancelling ends the tree."""
    output, errors = Output(limit), Output(limit)
    with Process(command, cwd, env, output.write, errors.write) as process:
        return Finished(await process.wait(), str(output), str(errors))
