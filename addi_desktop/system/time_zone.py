"""The system's time zone, which changes on a journey."""

import sys
import time


def refresh() -> None:
    """The C library would keep the zone in which Addi was started."""
    if sys.platform == "win32":
        import ctypes

        ctypes.cdll.ucrtbase["_tzset"]()
    else:
        time.tzset()
