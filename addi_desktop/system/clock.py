"""Times that can tell things apart. On Windows, Python before 3.13 has a clock that stands still for 16 ms."""

import math
import threading
import time

_lock = threading.Lock()
_read = _given = 0.0


def unique_time() -> float:
    """The time of day. While the clock stands still, each is just after the last."""
    global _read, _given
    with _lock:
        before, _read = _read, time.time()
        _given = math.nextafter(_given, math.inf) if before <= _read <= _given else _read
        return _given
