"""Being told to end: by Ctrl+C, a closed terminal or a logout."""

import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def ending_signals() -> list[signal.Signals]:
    """They never reach the tools' processes. Under nohup, a closed terminal is not one of them."""
    numbers = (number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"))
    return [number for number in numbers if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN]


def on_ending(call: Callable[[], object]) -> None:
    """The main thread calls it, as soon as that runs any Python."""
    for number in ending_signals():
        signal.signal(number, lambda *_: call())


@contextmanager
def wakeup_sockets() -> Iterator[tuple[socket.socket, socket.socket]]:
    """A reader and its writer, to which each signal sends a byte.

    Only that wakes the main thread from Qt's loop, or on Windows from any wait, or when another thread got the signal.
    """
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        previous = signal.set_wakeup_fd(writer.fileno())
        try:
            yield reader, writer
        finally:
            signal.set_wakeup_fd(previous)
