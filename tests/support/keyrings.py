"""A keyring in a file that the test names, so that commands in other processes share it."""

import json
import os
import time
from pathlib import Path

from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked, PasswordDeleteError


class FileKeyring(KeyringBackend):
    priority = 1

    @property
    def path(self):
        return Path(os.environ["TEST_KEYRING"])

    def lock(self, locked=True):
        flag = self.path.with_suffix(".locked")
        flag.touch() if locked else flag.unlink()

    def block(self, kind="calls"):
        """Its "calls", or only its "writes", wait as for an unlock dialog until `unblock`."""
        self.path.with_suffix(f".{kind}").touch()

    def unblock(self):
        for kind in ("calls", "writes"):
            self.path.with_suffix(f".{kind}").unlink(missing_ok=True)

    @property
    def dialogs(self):
        """How many calls have had to wait."""
        file = self.path.with_suffix(".dialogs")
        return file.stat().st_size if file.exists() else 0

    def _wait(self, kind):
        if (flag := self.path.with_suffix(f".{kind}")).exists():
            with self.path.with_suffix(".dialogs").open("a") as file:
                file.write(".")
        while flag.exists():
            time.sleep(0.01)

    def entries(self):
        if self.path.with_suffix(".locked").exists():
            raise KeyringLocked("Failed to unlock the collection!")
        return json.loads(self.path.read_text()) if self.path.exists() else {}

    def get_password(self, service, username):
        self._wait("calls")
        return self.entries().get(f"{service}/{username}")

    def set_password(self, service, username, password):
        self._write(self.entries() | {f"{service}/{username}": password})

    def delete_password(self, service, username):
        entries = self.entries()
        if entries.pop(f"{service}/{username}", None) is None:
            raise PasswordDeleteError(username)
        self._write(entries)

    def _write(self, entries):
        self._wait("writes")
        temporary = self.path.with_suffix(f".{os.getpid()}")
        temporary.write_text(json.dumps(entries))
        temporary.replace(self.path)
