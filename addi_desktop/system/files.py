"""Using files so that neither a crash nor another process can damage them, or get in the way."""

import errno
import os
import re
import secrets
import shutil
import stat
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedIOBase, BufferedReader
from pathlib import Path
from random import uniform
from time import monotonic, sleep
from typing import TypeVar, cast

from filelock import FileLock, Timeout

from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase

T = TypeVar("T")
LOCK_SECONDS = 30
#: Windows refuses to replace, delete or even read a file while a virus scanner, a sync client or Addi has it open.
PATIENCE_SECONDS = 3.0 if sys.platform == "win32" else 0.0
#: The files that could not be opened when last tried, and how often each has been found free after that.
_refused: set[Path] = set()
_freed = Counter[Path]()


def patiently(call: Callable[..., T], *arguments: object, seconds: float | None = None) -> T:
    """Repeats a call on a file while it is refused. Nothing tells a file that is held from one that is forbidden."""
    deadline, pause = monotonic() + (PATIENCE_SECONDS if seconds is None else min(seconds, PATIENCE_SECONDS)), 0.002
    while True:
        try:
            return call(*arguments)
        except PermissionError:
            if monotonic() >= deadline:
                raise
        sleep(uniform(pause / 2, pause))
        pause = min(2 * pause, 0.1)


def open_file(path: Path, mode: str = "rb") -> BufferedIOBase:
    """Only the first of several refusals in a row is waited out, so a forbidden file does not slow each request."""

    def attempt() -> BufferedIOBase:
        try:
            with ExitStack() as on_failure:
                file = cast(BufferedIOBase, on_failure.enter_context(path.open(mode)))
                if isinstance(file, BufferedReader):
                    file.peek()  # A file whose bytes another program has locked does open, and refuses to be read.
                on_failure.pop_all()
            return file
        except PermissionError:
            if os.path.isdir(path):  # noqa: PTH112 - Path's can raise.
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path)) from None
            raise

    try:
        file = patiently(attempt, seconds=0 if path in _refused else None)
    except PermissionError:
        _refused.add(path)
        raise
    if path in _refused:
        _refused.discard(path)
        _freed[path] += 1
    return file


def read_file(path: Path) -> bytes:
    with open_file(path) as file:
        return file.read()


def delete(path: Path) -> None:
    """One that is gone already is no error, nor is one that is read-only."""
    with suppress(FileNotFoundError):
        if sys.platform == "win32" and not path.lstat().st_mode & stat.S_IWRITE:
            path.chmod(stat.S_IWRITE)
        patiently(path.unlink)


def delete_folder(folder: Path) -> None:
    """Other processes may be deleting there too, as they do their lock files."""

    def failed(_call: object, _path: str, failure: tuple[object, BaseException, object]) -> None:
        if isinstance(error := failure[1], OSError) and error.errno == errno.ENOTEMPTY:
            # A deleted file stays listed until its last reader has closed it.
            raise PermissionError(errno.EACCES, error.strerror, error.filename) from error
        if not isinstance(error, FileNotFoundError):
            raise error

    patiently(lambda: shutil.rmtree(folder, onerror=failed))


@contextmanager
def temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    """A process that was just ended still holds its files for a moment. What stays held is left behind."""
    folder = tempfile.TemporaryDirectory(prefix="addi-", dir=parent, ignore_cleanup_errors=True)
    path = Path(folder.name).resolve()

    def attempt() -> None:
        folder.cleanup()
        if path.exists():
            raise PermissionError

    try:
        yield path
    finally:
        with suppress(OSError):
            patiently(attempt)


def respelled(path: Path) -> Path | None:
    """The file that this path opens although its name differs in case, as on Windows and macOS."""
    names = os.listdir(path.parent) if os.path.lexists(path) else []  # noqa: PTH208 - Paths may compare without case.
    found = (path.with_name(name) for name in names if name.casefold() == path.name.casefold())
    return None if path.name in names else next(found, None)


def respell(old: Path, new: Path) -> None:
    """Changes a name's case alone. It goes by a third name, since some file systems would otherwise do nothing."""
    between = old.with_name(f"{old.name}.{secrets.token_hex(4)}")
    patiently(old.rename, between)
    try:
        patiently(between.rename, new)
    except OSError:
        patiently(between.rename, old)
        raise


def write_atomic(path: Path, data: bytes, private: bool = False) -> None:
    """Replaces the file whole, through any symlink. It keeps its mode; a new or `private` file is owner-only."""
    with file_errors(path):
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        sweep(target.parent)
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".addi-{os.getpid()}-", suffix=".tmp")
        temporary = Path(name)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(handle)
            with suppress(FileNotFoundError):
                temporary.chmod(stat.S_IMODE(target.stat().st_mode) & (0o700 if private else 0o7777))
            patiently(temporary.replace, target)
        finally:
            with suppress(OSError):  # Then `sweep` does it.
                delete(temporary)


def sweep(folder: Path) -> None:
    """Deletes the temporary files of writers that were killed."""
    for path in folder.glob(".addi-*.tmp"):
        import psutil

        writer = re.fullmatch(r"\.addi-(\d{1,9})-\w{8}\.tmp", path.name)
        if writer and not psutil.pid_exists(int(writer[1])):
            with suppress(OSError):
                delete(path)


def read_optional(path: Path) -> bytes | None:
    with file_errors(path), suppress(FileNotFoundError):
        return read_file(path)
    return None


def stamp_of(path: Path) -> object:
    """Changes when the file does, and when it can be opened again, of which the system gives no notice."""
    if path in _refused:
        with suppress(OSError):
            open_file(path).close()
    try:
        stat = path.stat()
    except OSError:
        return path
    return path, stat.st_mtime_ns, stat.st_size, stat.st_ino, _freed[path]


@contextmanager
def locked(lock_file: Path) -> Iterator[None]:
    """Excludes other threads and processes."""
    lock = FileLock(lock_file, timeout=LOCK_SECONDS)
    with file_errors(lock_file):
        try:
            lock.acquire()
        except Timeout:
            phrase = Phrase(
                "An earlier save is still under way, and may be waiting for you to unlock the system keyring. "
                "Try again once it is done."
            )
            raise AddiError("busy", phrase) from None
    try:
        yield
    finally:
        lock.release()
