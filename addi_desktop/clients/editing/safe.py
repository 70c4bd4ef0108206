"""Keeps the secrets that Addi takes out of other programs' files where it keeps its own keys."""

import re
from collections.abc import Collection
from typing import Any

from addi_desktop import masking
from addi_desktop.clients.editing.text import KeyPath, dotted
from addi_desktop.config.home import Home
from addi_desktop.config.secrets.keychain import KeyFile
from addi_desktop.config.secrets.ownership import HomeKeyring
from addi_desktop.config.types import new_id
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase

_SECRET_NAME = re.compile(r"(api.?key|token|secret|password|authorization|cookie|custom_headers)$", re.IGNORECASE)
_SECRET_TEXT = re.compile(r"\bsk-[\w-]{6}|://[^/\s]*@|[?&](\w*key|token)=|\b(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{24}", re.I)
_REFERENCE = re.compile(r"(Bearer )?(\{(env|file):.*\}|\$\{?\w+\}?)")


class Safe:
    """The methods that reach the keychain block."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def is_secret(self, path: KeyPath, value: Any, source: str) -> bool:
        """Addi's own token is none: the state has it anyway."""
        token = self._home.state.value.token
        return bool(_SECRET_TEXT.search(source.replace(token, ""))) or _names_secret(dotted(path), value, token)

    def keep(self, path: KeyPath, source: str) -> str:
        """Returns its name. The state goes first, so that no secret is stored without a record."""
        grants, name = self._home.grants, f"replaced {new_id()}"
        in_key_file = bool(grants.key_file.passphrase or grants.key_file.is_locked) and not grants.keyring.exists()
        if not (in_key_file or grants.keyring.exists()):
            phrase = Phrase(
                "Nothing was changed: {field} holds a key that Connect has to keep for you, and this system has no "
                "usable keyring. Set up the key file (in Addi, or with ADDI_PASSPHRASE), or remove that key.",
                field=dotted(path),
            )
            raise AddiError("no_keyring", phrase)
        self._keychain(in_key_file).get(name)  # A locked one refuses before anything is written.
        masking.remember(source.strip("\"'"))
        with self._home.state.edit() as state:
            state.replaced_secrets[name] = in_key_file
        self._keychain(in_key_file).put(name, source)
        return name

    def fetch(self, name: str) -> str | None:
        return self._keychain(self._home.state.value.replaced_secrets.get(name, False)).get(name)

    def keep_only(self, names: Collection[str]) -> None:
        for name, in_key_file in self._home.state.value.replaced_secrets.items():
            if name not in names:
                self._keychain(in_key_file).put(name, None)
                with self._home.state.edit() as state:
                    state.replaced_secrets.pop(name, None)

    def _keychain(self, in_key_file: bool) -> HomeKeyring | KeyFile:
        return self._home.grants.key_file if in_key_file else self._home.grants.keyring


def _names_secret(name: str, value: Any, token: str) -> bool:
    if isinstance(value, dict):
        return any(_names_secret(key, item, token) for key, item in value.items())
    if not isinstance(value, str) or value.endswith(token) or _REFERENCE.fullmatch(value):
        return False
    return len(value) >= 8 and bool(_SECRET_NAME.search(name))
