"""Writing files so that a crash or a second process cannot damage them."""

import os
import re
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase

LOCK_SECONDS = 30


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
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


def sweep(folder: Path) -> None:
    """Deletes the temporary files of writers that were killed."""
    for path in folder.glob(".addi-*.tmp"):
        import psutil

        writer = re.fullmatch(r"\.addi-(\d{1,9})-\w{8}\.tmp", path.name)
        if writer and not psutil.pid_exists(int(writer[1])):
            with suppress(OSError):
                path.unlink()


def read_optional(path: Path) -> bytes | None:
    with file_errors(path), suppress(FileNotFoundError):
        return path.read_bytes()
    return None


def stamp_of(path: Path) -> object:
    """Changes when the file does."""
    try:
        stat = path.stat()
    except OSError:
        return path
    return path, stat.st_mtime_ns, stat.st_size, stat.st_ino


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
