"""Takes the secrets out of a provider when it is saved, and puts them back when it is used.

A provider's secrets are one keychain entry, named after its id and its endpoint's origin. Whatever moves the
endpoint to another scheme, host or port therefore finds no secret there.

The keychain, the state and the config cannot be written in one step. So a save first notes what it replaces, and
writing the config makes it final. After a failure or a crash, `settle` takes back what did not become final.
"""

import json
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from addi_desktop import masking
from addi_desktop.config.endpoints import origin
from addi_desktop.config.parsing import clean_key, is_secret_header
from addi_desktop.config.secrets.keychain import KeyFile, SystemKeyring
from addi_desktop.config.state import Grant, State, Unfinished
from addi_desktop.config.store import Store
from addi_desktop.config.types import Config, Model, Provider, new_id
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.masking import HIDDEN
from addi_desktop.system.paths import Paths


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


@dataclass(repr=False)
class _Save:
    """What one save will write: first the grants with a note of each change, then the keychain, then the config."""

    revision: str
    grants: dict[str, Grant] = field(default_factory=dict)
    changes: dict[str, Unfinished] = field(default_factory=dict)
    entries: list[tuple[SystemKeyring | KeyFile, str, str]] = field(default_factory=list)


class Vault:
    """Anything that needs a saved secret may block on the keyring; `is_cached` tells when it will not."""

    def __init__(self, paths: Paths, state: Store[State], config: Store[Config]) -> None:
        self.keyring = SystemKeyring(paths)
        self.key_file = KeyFile(paths)
        self._state, self._config = state, config
        self._cache: dict[str, tuple[str, dict[str, str]]] = {}

    def grant(self, provider: Provider) -> Grant:
        change = self._not_final(_slot(provider))
        known = change.before if change else self._state.value.grants.get(_slot(provider))
        return known or Grant(provider_id=provider.id, origin=origin(provider.api_endpoint))

    def access(self, provider: Provider) -> Access:
        grant = self.grant(provider)
        has_key = provider.has_api_key or "key" in grant.names  # Another computer's config cannot remove this one's.
        return Access(HIDDEN if has_key and not grant.key_variable else "", grant.key_variable, grant.proxy)

    def lacks_key(self, provider: Provider) -> bool:
        """Whether the provider needs a key or secret header that this machine has not been given for its address."""
        return not _secrets(provider, self.access(provider)).keys() <= set(self.grant(provider).names)

    def is_cached(self, provider: Provider) -> bool:
        grant = self.grant(provider)
        if _slot(provider) in self._state.value.unfinished:
            return False
        if cached := self._cache.get(_slot(provider)):
            return cached[0] == grant.revision
        return not grant.names and not self.lacks_key(provider)

    def credentials(self, provider: Provider, model: Model | None = None, access: Access | None = None) -> Credentials:
        """Works on unsaved values too: only `****` is looked up."""
        if not provider.api_endpoint:
            phrase = Phrase("{provider} has no address yet. Enter its endpoint in Addi.", provider=provider.name)
            raise AddiError("no_endpoint", phrase)
        self._settle_for(provider)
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
        self._settle_for(provider)
        access = self.access(provider)
        saved = self._read(provider) if _secrets(provider, access) else {}
        return _substitute(provider, access, lambda name, value: saved.get(name, value) if value == HIDDEN else value)

    @contextmanager
    def saving(self) -> Iterator[tuple[Config, Callable[[Provider, Access], Provider]]]:
        """Edits the config. With it comes a function that stores a provider's secrets and returns it without them."""
        save = _Save(new_id()[:8])
        try:
            with self._config.edit() as config:
                self._settle(config)
                yield config, lambda provider, access: self._seal(provider, access, save)
                if save.grants:
                    with self._state.edit() as state:
                        state.grants |= save.grants
                        state.unfinished |= save.changes
                    for keychain, name, value in save.entries:
                        keychain.put(name, value or None)
                    config.revisions.append(save.revision)
        finally:
            self.settle()

    def settle(self) -> None:
        """Ends a save that was cut short, or waits for one under way. What fails now is tried again next time."""
        if self._state.value.unfinished:
            with suppress(AddiError), self._config.edit() as config:
                self._settle(config)

    def erase(self, provider_ids: Collection[str], keep: Provider | None = None) -> None:
        """Deletes these providers' secrets for every address, except the one that `keep` has now."""
        grants, kept = self._state.value.grants, keep and _slot(keep)
        slots = [s for s, g in grants.items() if g.provider_id in provider_ids and s != kept and self.can_reach(g)]
        for slot in slots:
            if grants[slot].names:
                self._keychain(grants[slot]).put(slot, None)
            self._cache.pop(slot, None)
        if slots:
            with self._state.edit() as state:
                state.grants = {slot: grant for slot, grant in state.grants.items() if slot not in slots}

    def can_reach(self, grant: Grant) -> bool:
        """False if its secrets are in a keyring that this system no longer has."""
        return not grant.names or grant.in_key_file or self.keyring.exists()

    def tidy(self, provider: Provider) -> None:
        """Once a provider has its secrets for a new address, those for earlier ones go."""
        if not self.lacks_key(provider):
            self.erase([provider.id], keep=provider)

    def _not_final(self, slot: str) -> Unfinished | None:
        """Readers look past such a change, since a full disk can keep it from being taken back."""
        change = self._state.value.unfinished.get(slot)
        return change if change and change.revision not in self._config.value.revisions else None

    def _settle_for(self, provider: Provider) -> None:
        """One provider's requests do not wait for another's save."""
        if _slot(provider) in self._state.value.unfinished:
            self.settle()

    def _settle(self, config: Config) -> None:
        """Any step may be repeated. The caller is editing the config, so no other save is under way."""
        self._state.refresh()
        unfinished, taken_back = self._state.value.unfinished, {}
        for slot, change in unfinished.items():
            if not (grant := self._state.value.grants.get(slot)):
                continue
            keychain = self._keychain(grant)
            if change.revision not in config.revisions:
                taken_back[slot] = change.before
                if change.changes_secrets and not change.had_secrets:
                    keychain.put(slot, None)
                elif change.had_secrets and (earlier := keychain.get(_backup(slot))):
                    keychain.put(slot, earlier)
            elif provider := config.provider(grant.provider_id):
                self.tidy(provider)
            if change.had_secrets:
                keychain.put(_backup(slot), None)
        if unfinished:
            with self._state.edit() as state:
                state.grants = {slot: grant for slot, grant in (state.grants | taken_back).items() if grant}
                state.unfinished = {}

    def _seal(self, provider: Provider, access: Access, save: _Save) -> Provider:
        slot, old = _slot(provider), self.grant(provider)
        grant, given = old.model_copy(), _secrets(provider, access)
        fresh = {name: value for name, value in given.items() if value != HIDDEN}
        present = {"", *(model.sid for model in provider.models)}
        # A deleted model's headers stay, since the deletion can be undone.
        kept = [n for n in old.names if n in given or (n.startswith("header ") and n.split(" ")[1] not in present)]
        change = Unfinished(revision=save.revision, before=self._state.value.grants.get(slot))
        if set(kept) <= fresh.keys() and (fresh or kept != old.names) and not self.can_reach(old):
            old = old.model_copy(update={"names": [], "key_hint": ""})  # Nothing is needed from there.
            grant, kept = old.model_copy(), []
        if fresh or kept != old.names:
            before = self._read(provider) if old.names else {}
            after = {name: before[name] for name in kept if name in before} | fresh
            masking.remember(*fresh.values())
            if not old.names:
                has_file = bool(self.key_file.passphrase) or self.key_file.is_locked
                grant.in_key_file = has_file and not self.keyring.exists()
            earlier = self._keychain(grant).get(slot)
            if after != json.loads(earlier or "{}") or list(after) != old.names:
                change.changes_secrets, change.had_secrets = True, bool(earlier)
                if earlier:
                    save.entries.append((self._keychain(grant), _backup(slot), earlier))
                save.entries.append((self._keychain(grant), slot, json.dumps(after) if after else ""))
                grant.names, grant.revision = list(after), new_id()
                grant.key_hint = masking.mask(after["key"]) if "key" in after else ""
        sealed, hidden = _substitute(provider, access, lambda _name, _value: HIDDEN)
        sealed.has_api_key = bool(access.key or access.key_variable)
        grant.key_variable, grant.proxy = hidden.key_variable, hidden.proxy
        if grant != self.grant(provider):
            save.grants[slot], save.changes[slot] = grant, change
        return sealed

    def _keychain(self, grant: Grant) -> SystemKeyring | KeyFile:
        return self.key_file if grant.in_key_file else self.keyring

    def _read(self, provider: Provider) -> dict[str, str]:
        slot, grant = _slot(provider), self.grant(provider)
        is_settled = slot not in self._state.value.unfinished
        cached = self._cache.get(slot)
        if cached is None or cached[0] != grant.revision:
            usable = grant.names or self.keyring.exists()
            names = (_backup(slot), slot) if self._not_final(slot) else (slot,)
            entries = map(self._keychain(grant).get, names if usable else ())
            cached = grant.revision, json.loads(next(filter(None, entries), "{}"))
            masking.remember(*cached[1].values())
            if cached[1] and is_settled:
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


def _backup(slot: str) -> str:
    return f"{slot} before"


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
