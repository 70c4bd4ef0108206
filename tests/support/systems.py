"""Which system the tests run on. Wine stands in for Windows, and a test that it cannot run says what it lacks."""

import ctypes
import shutil
import sys

import pytest

IS_WINDOWS = sys.platform == "win32"
IS_WINE = IS_WINDOWS and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")
if IS_WINE and not ctypes.windll.kernel32.GetLogicalDrives():
    for drive in ("C:", "Z:"):  # Without its slow mount manager Wine lists no drives, and PowerShell finds no file.
        ctypes.windll.kernel32.DefineDosDeviceW(1, drive, rf"\Device\HarddiskVolume{drive[0]}")
#: How many times as long a test waits for what must happen.
SLOWDOWN = 5 if IS_WINE else 1


def wine_lacks(what):
    return pytest.mark.skipif(IS_WINE, reason=f"Wine lacks {what}")


def windows_lacks(what):
    """For what does not exist on Windows itself."""
    return pytest.mark.skipif(IS_WINDOWS, reason=f"Windows has no {what}")


def only_linux_has(what):
    """For what exists on neither Windows nor macOS."""
    return pytest.mark.skipif(sys.platform != "linux", reason=f"{'Windows' if IS_WINDOWS else 'macOS'} has no {what}")


def needs(program):
    """Scripts for a POSIX shell assume its paths and tools too, so they are not tried on Windows."""
    if IS_WINDOWS and program in ("bash", "sh", "make"):
        return wine_lacks("what Git Bash needs to fork") if IS_WINE else windows_lacks("POSIX shell of its own")
    name = "python" if IS_WINDOWS and program == "python3" else program
    return pytest.mark.skipif(not shutil.which(name), reason=f"{program} is not on PATH")


def skip_now(mark):
    """For a test that finds out only as it runs that one of these marks concerns it."""
    __tracebackhide__ = True
    if mark.args[0]:
        pytest.skip(mark.kwargs["reason"])


hears_of_deleted_folders = wine_lacks("the notice that a watched folder was deleted")
