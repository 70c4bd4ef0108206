"""Where secrets rest: the system keyring or, where there is none, a passphrase-encrypted key file."""

import json
import os
from collections.abc import Callable
from typing import TypeVar

from addi_desktop.config.secrets import crypto
from addi_desktop.config.secrets.waiting import KeyringCalls
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.system.credential_manager import CredentialManager
from addi_desktop.system.files import locked, read_optional, write_atomic
from addi_desktop.system.paths import Paths

T = TypeVar("T")
PASSPHRASE_VARIABLE = "ADDI_PASSPHRASE"


class SystemKeyring:
    """Calls block, and may wait for the user to unlock the keyring."""

    def __init__(self) -> None:
        self.calls = KeyringCalls()
        self._was_found = False

    def exists(self) -> bool:
        """Looking for one can block too. Once one is found, the library remembers it."""
        self._was_found = found = _has_backend() if self._was_found else self.calls.run(_has_backend)
        return found

    def get(self, service: str, name: str) -> str | None:
        import keyring

        manager = self._credential_manager()
        return self._call(lambda: (manager.get if manager else keyring.get_password)(service, name))

    def put(self, service: str, name: str, value: str | None) -> None:
        import keyring

        if manager := self._credential_manager():
            self._call(lambda: manager.put(service, name, value), writes=True)
        elif value is not None:
            self._call(lambda: keyring.set_password(service, name, value), writes=True)
        elif self.get(service, name) is not None:
            self._call(lambda: keyring.delete_password(service, name), writes=True)

    def _credential_manager(self) -> CredentialManager | None:
        """If that is where the library would write. With several backends installed, it takes the first."""
        import keyring
        from keyring.backends.Windows import WinVaultKeyring

        if not self.exists():
            raise no_keyring()
        chosen = keyring.get_keyring()
        first = getattr(chosen, "backends", [chosen])[0]
        return CredentialManager(first.persist) if isinstance(first, WinVaultKeyring) else None

    def _call(self, call: Callable[[], T], writes: bool = False) -> T:
        try:
            return self.calls.run(call, writes)
        except AddiError:
            raise
        except Exception as error:  # Backends let D-Bus and system errors through as they are.
            phrase = Phrase(
                "The system keyring is locked or refused access ({cause}). Saved keys are intact: "
                "unlock the keyring and try again.",
                cause=str(error) or type(error).__name__,
            )
            raise AddiError("keyring_locked", phrase) from error


class KeyFile:
    def __init__(self, paths: Paths) -> None:
        self.path = paths.state / "keys.enc"
        self.passphrase = os.environ.get(PASSPHRASE_VARIABLE, "")

    @property
    def is_locked(self) -> bool:
        return not self.passphrase and self.path.exists()

    def exists(self) -> bool:
        return self.path.exists()

    def unlock(self, passphrase: str) -> None:
        """Opens the file, or creates it under this passphrase."""
        with locked(self.path.with_suffix(".lock")):
            if sealed := read_optional(self.path):
                crypto.decrypt(sealed, passphrase)
            else:
                write_atomic(self.path, crypto.encrypt(b"{}", passphrase))
        self.passphrase = passphrase

    def get(self, name: str) -> str | None:
        return self._entries(read_optional(self.path)).get(name)

    def put(self, name: str, value: str | None) -> None:
        with locked(self.path.with_suffix(".lock")):
            sealed = read_optional(self.path)
            entries = {key: text for key, text in (self._entries(sealed) | {name: value}).items() if text is not None}
            write_atomic(self.path, crypto.encrypt(json.dumps(entries).encode(), self.passphrase, sealed))

    def _entries(self, sealed: bytes | None) -> dict[str, str]:
        if not self.passphrase:
            phrase = Phrase("The key file is locked. Enter its passphrase in Addi, or set ADDI_PASSPHRASE.")
            raise AddiError("key_file_locked", phrase)
        try:
            return json.loads(crypto.decrypt(sealed, self.passphrase)) if sealed else {}
        except AddiError:
            self.passphrase = ""
            phrase = Phrase("The passphrase does not open {path}.", path=self.path)
            raise AddiError("key_file_locked", phrase) from None


def _has_backend() -> bool:
    import keyring
    from keyring.backends import fail, null

    try:
        return not isinstance(keyring.get_keyring(), fail.Keyring | null.Keyring)
    except Exception:  # A backend named in the environment may fail to load in any way.
        return False


def no_keyring() -> AddiError:
    phrase = Phrase(
        "This system has no usable keyring. Keep keys in a passphrase-encrypted key file (set it up in Addi, "
        "or set ADDI_PASSPHRASE), or have each provider read its key from an environment variable."
    )
    return AddiError("no_keyring", phrase)
