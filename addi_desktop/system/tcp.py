"""Notices that a connection's packets vanish, as after a sleep or a change of VPN.

The system at the other end acknowledges packets however slow the program there is, so slowness never counts.
"""

import asyncio
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress

#: A quiet connection is probed after the first time and then at the interval, and is lost when so many go unanswered.
QUIET_SECONDS, PROBE_SECONDS, PROBES = 10, 5, 4


def keep_alive(sock: socket.socket) -> None:
    _set(sock, socket.SO_KEEPALIVE, 1, socket.SOL_SOCKET)
    if sys.platform == "darwin":
        _set(sock, socket.TCP_KEEPALIVE, QUIET_SECONDS)
    else:
        _set(sock, socket.TCP_KEEPIDLE, QUIET_SECONDS)
    _set(sock, socket.TCP_KEEPINTVL, PROBE_SECONDS)
    _set(sock, socket.TCP_KEEPCNT, PROBES)


def _set(sock: socket.socket, option: int, value: int | bytes, level: int = socket.IPPROTO_TCP) -> None:
    with suppress(OSError):  # A socket that has just ended refuses, and says why when it is read.
        sock.setsockopt(level, option, value)


if sys.platform == "linux":
    #: `struct tcp_info` as far as `tcpi_bytes_acked`.
    _INFO = struct.Struct("120xQ")

    def expect_receipt(sock: socket.socket, seconds: int, give_up: Callable[[], None]) -> Callable[[], None]:
        """Ends a used connection, by `give_up` or by the system, unless what is sent next is acknowledged in time.

        The result calls that off. TCP_USER_TIMEOUT would also cut off a server that is slow to read a long request.
        """

        def check() -> None:
            if before and _acknowledged(sock) == before:
                # Else the system goes on sending after the close, and the request may arrive after all.
                _set(sock, socket.SO_LINGER, struct.pack("ii", 1, 0), socket.SOL_SOCKET)
                give_up()

        before = _acknowledged(sock)
        return asyncio.get_running_loop().call_later(seconds, check).cancel

    def _acknowledged(sock: socket.socket) -> int:
        """0 if it is not known, as where Linux is only emulated."""
        with suppress(OSError, struct.error):
            return int(_INFO.unpack(sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _INFO.size))[0])
        return 0

else:
    #: How long unacknowledged data is sent again: TCP_MAXRT on Windows, TCP_RXT_CONNDROPTIME on macOS.
    _RESEND_SECONDS = 5 if sys.platform == "win32" else 0x80

    def expect_receipt(sock: socket.socket, seconds: int, give_up: Callable[[], None]) -> Callable[[], None]:
        _set(sock, _RESEND_SECONDS, seconds)
        return lambda: _set(sock, _RESEND_SECONDS, QUIET_SECONDS + PROBE_SECONDS * PROBES)
