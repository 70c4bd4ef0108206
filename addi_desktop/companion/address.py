"""How the extension and `addi ask` find the running Addi, and know that it is Addi."""

import hmac
import json
import secrets
from contextlib import suppress
from pathlib import Path

from addi_desktop.errors import AddiError
from addi_desktop.system.files import delete, read_optional, write_atomic

CHALLENGE_HEADER, PROOF_HEADER, KEY_HEADER = "x-addi-challenge", "x-addi-proof", "x-addi-link"


def proof_of(token: str, port: int, challenge: str) -> str:
    """With the port in it, a program on another port cannot pass Addi's proof off as its own."""
    return hmac.new(token.encode(), f"{port} {challenge}".encode(), "sha256").hexdigest()


class LinkFile:
    """Has the port and this run's key. The token alone must not open the editor: it travels to other machines."""

    def __init__(self, state: Path) -> None:
        self.key = secrets.token_hex(16)
        self._path = state / "link.json"

    def write(self, port: int) -> None:
        """The extension watches for this. Serving goes on even if it cannot be written."""
        with suppress(AddiError):
            write_atomic(self._path, json.dumps({"port": port, "key": self.key}).encode(), private=True)

    def read(self) -> tuple[int, str] | None:
        with suppress(AddiError, ValueError, LookupError, TypeError):
            found = json.loads(read_optional(self._path) or b"")
            return int(found["port"]), str(found["key"])
        return None

    def withdraw(self) -> None:
        with suppress(OSError):
            delete(self._path)
