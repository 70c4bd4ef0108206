"""Takes the port."""

import socket

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase

#: Windows reserves ports by the hundred, so the next one up is no use.
STRIDE = 523


def listen(port: int, may_move: bool) -> socket.socket:
    """Binds the port or, if it is taken or reserved, another."""
    further = [*(1024 + (port + STRIDE * step) % 30_000 for step in range(1, 9)), 0] if may_move else []
    for candidate in (port, *further):
        try:
            server = socket.create_server(("127.0.0.1", candidate), backlog=512)
        except OSError as error:
            cause = error.strerror or error
        else:
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return server
    raise AddiError("port_unavailable", Phrase("Port {port} cannot be used: {cause}", port=port, cause=cause))
