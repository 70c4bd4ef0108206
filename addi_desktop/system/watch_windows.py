"""Reads one folder's changes on Windows.

watchdog will not do there. Version 7 wakes each second. Version 6 closes the folder's handle again after a failed read
or a deletion, and by then that number can be a lock's, a socket's or a database's.
"""

import ctypes
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ctypes import wintypes
from pathlib import Path

assert sys.platform == "win32"

_LIST, _SHARE_ALL, _EXISTING, _IS_FOLDER = 1, 7, 3, 0x2000000
_ALL_BUT_READS, _MODIFIED = 0x15F, 3
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = wintypes.HANDLE


@contextmanager
def watching(folder: str, noticed: Callable[[str], None]) -> Iterator[None]:
    """`noticed` is called on another thread with each changed path, and with `folder` when the watch ends."""
    handle = wintypes.HANDLE(_kernel.CreateFileW(folder, _LIST, _SHARE_ALL, None, _EXISTING, _IS_FOLDER, None))
    if handle.value == wintypes.HANDLE(-1).value:
        raise ctypes.WinError(ctypes.get_last_error())
    ending = threading.Event()

    def read() -> None:
        with suppress(OSError):
            while not ending.is_set() and (changes := _next_changes(handle)):
                for action, name in changes:
                    path = Path(folder, name)
                    if not (action == _MODIFIED and path.is_dir()):  # That is a change further inside.
                        noticed(str(path))
        noticed(folder)

    thread = threading.Thread(target=read, name="folder", daemon=True)
    try:
        thread.start()
        yield
    finally:
        ending.set()
        while thread.is_alive():  # Between two reads there is nothing to cancel.
            _kernel.CancelIoEx(handle, None)
            thread.join(0.01)
        _kernel.CloseHandle(handle)


def _next_changes(handle: wintypes.HANDLE) -> list[tuple[int, str]]:
    """Waits for them. There are none if the folder is gone, the wait was cancelled, or too many came at once."""
    buffer, filled = ctypes.create_string_buffer(64_000), wintypes.DWORD()  # Network shares take no more.
    is_read = _kernel.ReadDirectoryChangesW(
        handle, buffer, len(buffer), False, _ALL_BUT_READS, ctypes.byref(filled), None, None
    )
    changes, data, at = [], buffer.raw, 0
    while is_read and at < filled.value:
        step, action, length = struct.unpack_from("3I", data, at)  # FILE_NOTIFY_INFORMATION
        changes.append((action, data[at + 12 : at + 12 + length].decode("utf-16-le", "surrogatepass")))
        at += step or filled.value
    return changes
