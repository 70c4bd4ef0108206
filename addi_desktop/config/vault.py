"""Takes the secrets out of a provider when it is saved, and puts them back when it is used.

A provider's secrets are one keychain entry, named after its id and its endpoint's origin. Whatever moves the
endpoint to another scheme, host or port therefore finds no secret there.
"""

import json
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from addi_desktop.config import masking
from addi_desktop.config.endpoints import origin
from addi_desktop.config.fields import clean_key, is_secret_header
from addi_desktop.config.keychain import KeyFile, SystemKeyring
from addi_desktop.config.masking import HIDDEN
from addi_desktop.config.paths import Paths
from addi_desktop.config.state import Grant, State
from addi_desktop.config.store import Store
from addi_desktop.config.types import Model, Provider, new_id
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase


@dataclass(frozen=True)
class Access:
    """How this machine reaches a provider. `****` as the key or the proxy's password stands for the saved one."""

    key: str = field(default="", repr=False)
    key_variable: str = ""
    proxy: str = field(default="", repr=False)


@dataclass(frozen=True, repr=False)
class Credentials:
    """The real values, for one request."""

    key: str
    headers: dict[str, str]
    proxy: str


class Vault:
    """Anything that needs a saved secret may block on the keyring; `is_cached` tells when it will not."""

    def __init__(self, paths: Paths, state: Store[State]) -> None:
        self.keyring = SystemKeyring(paths)
        self.key_file = KeyFile(paths)
        self._state = state
        self._cache: dict[str, tuple[str, dict[str, str]]] = {}

    def grant(self, provider: Provider) -> Grant:
        known = self._state.value.grants.get(_slot(provider))
        return known or Grant(provider_id=provider.id, origin=origin(provider.api_endpoint))

    def access(self, provider: Provider) -> Access:
        grant = self.grant(provider)
        return Access(
            HIDDEN if provider.has_api_key and not grant.key_variable else "", grant.key_variable, grant.proxy
        )

    def lacks_key(self, provider: Provider) -> bool:
        """Whether the provider needs a key or secret header that this machine has not been given for its address."""
        return not _secrets(provider, self.access(provider)).keys() <= set(self.grant(provider).names)

    def is_cached(self, provider: Provider) -> bool:
        grant = self.grant(provider)
        if cached := self._cache.get(_slot(provider)):
            return cached[0] == grant.revision
        return not grant.names and not self.lacks_key(provider)

    def credentials(self, provider: Provider, model: Model | None = None, access: Access | None = None) -> Credentials:
        """Works on unsaved values too: only `****` is looked up."""
        if not provider.api_endpoint:
            phrase = Phrase("{provider} has no address yet. Enter its endpoint in Addi.", provider=provider.name)
            raise AddiError("no_endpoint", phrase)
        access = access or self.access(provider)
        if access.key_variable:
            key = clean_key(os.environ.get(access.key_variable, ""))
            if not key:
                phrase = Phrase(
                    "{provider} reads its key from {variable}, which is not set. Set it and restart Addi.",
                    provider=provider.name,
                    variable=access.key_variable,
                )
                raise AddiError("key_missing", phrase)
        else:
            key = self._real(provider, "key", access.key)
        headers = {}
        for sid, owner in (("", provider), (model.sid, model)) if model else (("", provider),):
            for name, value in owner.extra_header.items():
                headers[name] = self._real(provider, f"header {sid} {name}", value)
                if is_secret_header(name, value):
                    masking.remember(headers[name])
        password = self._real(provider, "proxy", _password(access.proxy))
        masking.remember(key, password, unquote(password))
        return Credentials(key, headers, _with_password(access.proxy, password))

    def reveal(self, provider: Provider) -> tuple[Provider, Access]:
        """A copy with every secret that this machine has in place of its `****`."""
        access = self.access(provider)
        saved = self._read(provider) if _secrets(provider, access) else {}
        return _substitute(provider, access, lambda name, value: saved.get(name, value) if value == HIDDEN else value)

    @contextmanager
    def saving(self) -> Iterator[Callable[[Provider, Access], Provider]]:
        """Yields a function that stores a provider's secrets and returns it without them.

        If the block fails, the keychain and the grants are put back as they were.
        """
        self._state.refresh()
        with ExitStack() as rollback:
            yield lambda provider, access: self._seal(provider, access, rollback)
            rollback.pop_all()

    def erase(self, provider_ids: Collection[str], keep: Provider | None = None) -> None:
        """Deletes these providers' secrets for every address, except the one that `keep` has now."""
        for slot, grant in self._state.value.grants.items():
            if grant.provider_id in provider_ids and not (keep and slot == _slot(keep)):
                if grant.names:
                    self._keychain(grant).put(slot, None)
                self._cache.pop(slot, None)
                self._set_grant(slot, None)

    def tidy(self, provider: Provider) -> None:
        """Once a provider has its secrets for a new address, those for earlier ones go."""
        if not self.lacks_key(provider):
            self.erase([provider.id], keep=provider)

    def _seal(self, provider: Provider, access: Access, rollback: ExitStack) -> Provider:
        slot, old = _slot(provider), self.grant(provider)
        grant, given = old.model_copy(), _secrets(provider, access)
        fresh = {name: value for name, value in given.items() if value != HIDDEN}
        present = {"", *(model.sid for model in provider.models)}
        # A deleted model's headers stay, since the deletion can be undone.
        kept = [n for n in old.names if n in given or (n.startswith("header ") and n.split(" ")[1] not in present)]
        if fresh or kept != old.names:
            before = self._read(provider) if old.names else {}
            after = {name: before[name] for name in kept if name in before} | fresh
            masking.remember(*fresh.values())
            if not old.names:
                has_file = bool(self.key_file.passphrase) or self.key_file.is_locked
                grant.in_key_file = has_file and not self.keyring.exists()
            self._keychain(grant).put(slot, json.dumps(after) if after else None)
            rollback.callback(self._keychain(grant).put, slot, json.dumps(before) if before else None)
            grant.names, grant.revision = list(after), new_id()
            grant.key_hint = masking.mask(after["key"]) if "key" in after else ""
        sealed, hidden = _substitute(provider, access, lambda _name, _value: HIDDEN)
        sealed.has_api_key = bool(access.key or access.key_variable)
        grant.key_variable, grant.proxy = hidden.key_variable, hidden.proxy
        if grant != old:
            previous = self._state.value.grants.get(slot)
            self._set_grant(slot, grant)
            rollback.callback(self._set_grant, slot, previous)
        return sealed

    def _set_grant(self, slot: str, grant: Grant | None) -> None:
        with self._state.edit() as state:
            if grant:
                state.grants[slot] = grant
            else:
                state.grants.pop(slot, None)

    def _keychain(self, grant: Grant) -> SystemKeyring | KeyFile:
        return self.key_file if grant.in_key_file else self.keyring

    def _read(self, provider: Provider) -> dict[str, str]:
        slot, grant = _slot(provider), self.grant(provider)
        cached = self._cache.get(slot)
        if cached is None or cached[0] != grant.revision:
            usable = grant.names or self.keyring.exists()
            cached = grant.revision, json.loads((usable and self._keychain(grant).get(slot)) or "{}")
            masking.remember(*cached[1].values())
            if cached[1]:
                self._cache[slot] = cached
        return cached[1]

    def _real(self, provider: Provider, name: str, value: str) -> str:
        if value != HIDDEN:
            return value
        if saved := self._read(provider).get(name):
            return saved
        phrase = Phrase(
            "{provider} has no key or secret header saved on this computer for {origin}. "
            "Enter it in Addi; one saved for another address is never sent here.",
            provider=provider.name,
            origin=origin(provider.api_endpoint),
        )
        raise AddiError("key_missing", phrase)


def _slot(provider: Provider) -> str:
    return f"{provider.id} {origin(provider.api_endpoint)}"


def _password(proxy: str) -> str:
    return urlsplit(proxy).password or ""


def _with_password(proxy: str, password: str) -> str:
    return proxy.replace(f":{_password(proxy)}@", f":{password}@", 1) if password else proxy


def _secrets(provider: Provider, access: Access) -> dict[str, str]:
    """Every secret value that the provider has, by its name in the keychain entry."""
    found = {"key": "" if access.key_variable else access.key, "proxy": _password(access.proxy)}
    for sid, headers in _header_sets(provider):
        found |= {f"header {sid} {name}": value for name, value in headers.items() if is_secret_header(name, value)}
    return {name: value for name, value in found.items() if value}


def _header_sets(provider: Provider) -> Iterator[tuple[str, dict[str, str]]]:
    yield "", provider.extra_header
    yield from ((model.sid, model.extra_header) for model in provider.models if model.extra_header)


def _substitute(provider: Provider, access: Access, swap: Callable[[str, str], str]) -> tuple[Provider, Access]:
    values = {name: swap(name, value) for name, value in _secrets(provider, access).items()}
    copy = provider.model_copy(deep=True)
    for sid, headers in _header_sets(copy):
        headers.update({name: values.get(f"header {sid} {name}", value) for name, value in headers.items()})
    return copy, replace(access, key=values.get("key", ""), proxy=_with_password(access.proxy, values.get("proxy", "")))
