"""The rotating log file. Everything in it is masked, and writing it never raises."""

import logging
import re
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from addi_desktop.errors import LogState, cannot_use, names_its_file, unexpected
from addi_desktop.masking import scrub
from addi_desktop.system.files import open_file, patiently

MAX_BYTES = 2 * 1024 * 1024
OLD_FILES = 3
LOCK_SECONDS = 1
SHOWN_BYTES = 256 * 1024
_ENTRY = re.compile(r"^\d{4}-\d\d-\d\d \S+ ([A-Z]+) .*\n(?:(?!\d{4}-\d\d-\d\d ).*\n)*", re.MULTILINE)


class _Masked(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return scrub(super().format(record))


class _File(logging.Handler):
    """Any number of processes can share the file, since each has it open only while it adds an entry, under a lock.

    While the file cannot be written, messages stop pointing to it, and tracebacks go to standard error.
    """

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path, self._turn = path, FileLock(path.with_suffix(".lock"), timeout=LOCK_SECONDS, poll_interval=0.002)
        self._no_folder = LogState.problem = None
        try:
            path.parent.parent.mkdir(0o700, parents=True, exist_ok=True)  # The state folder is owner-only.
            path.parent.mkdir(exist_ok=True)
        except OSError as error:
            self._no_folder = LogState.problem = cannot_use(path.parent, error)

    def emit(self, record: logging.LogRecord) -> None:
        try:
            entry = f"{self.format(record)}\n".encode(errors="backslashreplace")
            self._path.parent.stat()  # The lock would create the folder again after “Remove my data”.
            with ExitStack() as turn:
                with suppress(Timeout):  # A process that was stopped in its turn must not silence the others.
                    turn.enter_context(self._turn)
                    self._rotate(len(entry))
                with open_file(self._path, "ab") as file:
                    file.write(entry)
            LogState.problem = None
        except Exception:
            self.handleError(record)

    def _rotate(self, coming: int) -> None:
        """Files move up as far as the first gap. So if one is held, the next entry goes on from there."""
        with suppress(OSError):
            if self._path.stat().st_size + coming > MAX_BYTES:
                files = [self._path, *(Path(f"{self._path}.{number}") for number in range(1, OLD_FILES + 1))]
                gap = next((number for number, file in enumerate(files) if not file.exists()), OLD_FILES)
                for number in range(gap, 0, -1):
                    patiently(files[number - 1].replace, files[number], seconds=0)

    def handleError(self, record: logging.LogRecord) -> None:
        if isinstance(error := sys.exception(), OSError):
            LogState.problem = self._no_folder or cannot_use(self._path, error)
            failure = record.exc_info and record.exc_info[1]
            if failure and sys.stderr and not names_its_file(failure):
                with suppress(OSError, ValueError):
                    sys.stderr.write(f"{self.format(record)}\n")


def start_logging(path: Path) -> None:
    """Libraries log only their warnings: below that they quote URLs and headers."""
    logging.raiseExceptions = False
    logging.captureWarnings(True)
    handler = _File(path)
    handler.setFormatter(_Masked("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    handler.addFilter(lambda record: record.name.startswith("addi_desktop") or record.levelno >= logging.WARNING)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)


def show_failures(show: Callable[[str], None]) -> None:
    """From now on, an exception that nobody expected is shown as well as logged. `show` is called on any thread."""

    class Shown(logging.Handler):
        def handle(self, record: logging.LogRecord) -> bool:  # Not `emit`, which would hold a lock during `show`.
            is_ours = record.name.startswith(("addi_desktop", "asyncio", "qasync"))
            if is_ours and record.exc_info and (error := record.exc_info[1]):
                with suppress(OSError, RuntimeError):  # The terminal or the window has gone.
                    show(str(unexpected(error)))
            return True

    logging.root.addHandler(Shown(logging.ERROR))
    threading.excepthook = lambda hook: logging.getLogger(__name__).error("A thread failed", exc_info=hook.exc_value)


def read(path: Path, level: int, search: str = "") -> list[str]:
    """The latest entries of at least this level that have every word of `search`. A traceback is part of its entry."""
    with suppress(OSError), open_file(path) as file:
        file.seek(max(0, path.stat().st_size - SHOWN_BYTES))
        found = _ENTRY.finditer(scrub(file.read().decode(errors="replace").replace("\r\n", "\n")))
        levels, words = logging.getLevelNamesMapping(), search.casefold().split()
        return [m[0] for m in found if levels.get(m[1], 0) >= level and all(w in m[0].casefold() for w in words)]
    return []


def set_level(level: str) -> None:
    logging.getLogger("addi_desktop").setLevel(level.upper())
