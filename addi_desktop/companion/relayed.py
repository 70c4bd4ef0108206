"""Puts a command's questions to the editor by way of the running Addi, to which the windows are linked."""

import asyncio
import json
import secrets
import threading
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from addi_desktop.companion.address import CHALLENGE_HEADER, KEY_HEADER, PROOF_HEADER, LinkFile, proof_of
from addi_desktop.config.home import Home

SECONDS = 1.95


class RelayedWindows:
    def __init__(self, home: Home) -> None:
        self._home, self._is_silent = home, False

    async def ask(self, question: dict[str, str], root: Path | None) -> list[Any]:
        """As `LinkedWindows.ask`. An Addi that does not even prove itself in time gets no other question."""
        if not self._is_silent:
            body, proven = json.dumps({"question": question, "root": root and str(root)}), threading.Event()
            try:
                return await asyncio.wait_for(asyncio.to_thread(self._post, body, proven), SECONDS)
            except TimeoutError:
                if proven.is_set():  # Addi is still waiting for a window.
                    return [{"isSilent": True}]
                self._is_silent = True
            except (OSError, HTTPException, ValueError):
                pass
        return []

    def _post(self, body: str, proven: threading.Event) -> list[Any]:
        """The token goes only over the very connection on which Addi has proved itself."""
        if not (address := LinkFile(self._home.paths.state).read()):
            return []
        self._home.state.refresh()
        (port, key), token, challenge = address, self._home.state.value.token, secrets.token_hex(16)
        with closing(HTTPConnection("127.0.0.1", port, timeout=SECONDS)) as connection:
            connection.request("HEAD", "/editor/ask", headers={CHALLENGE_HEADER: challenge})
            with connection.getresponse() as reply:
                if reply.getheader(PROOF_HEADER) != proof_of(token, port, challenge) or not connection.sock:
                    return []
            proven.set()
            connection.request("POST", "/editor/ask", body, {"authorization": f"Bearer {token}", KEY_HEADER: key})
            with connection.getresponse() as reply:
                return list(json.load(reply)) if reply.status == 200 else []
