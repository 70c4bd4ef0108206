"""Which system the tests run on. Wine stands in for Windows, and a test that it cannot run says what it lacks."""

import ctypes
import sys

import pytest

IS_WINDOWS = sys.platform == "win32"
IS_WINE = IS_WINDOWS and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


def wine_lacks(what):
    return pytest.mark.skipif(IS_WINE, reason=f"Wine lacks {what}")


def windows_lacks(what):
    """For what does not exist on Windows itself."""
    return pytest.mark.skipif(IS_WINDOWS, reason=f"Windows has no {what}")


needs_links = wine_lacks("symbolic links")
hears_of_deleted_folders = wine_lacks("the notice that a watched folder was deleted")
