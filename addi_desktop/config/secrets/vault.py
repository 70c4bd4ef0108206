"""Takes the secrets out of a provider when it is saved, and puts them back when it is used.

A provider's secrets are stored under its id and its endpoint's origin. Whatever moves the endpoint to another
scheme, host or port therefore finds no secret there.
"""

import asyncio
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import unquote, urlsplit

from addi_desktop import masking
from addi_desktop.config.endpoints import address_secrets, origin, with_address_secrets
from addi_desktop.config.parsing import clean_key, is_secret_header
from addi_desktop.config.secrets.access import Access, ApiKey, Credentials, is_key, key_name
from addi_desktop.config.secrets.grants import Grants, GrantUpdate
from addi_desktop.config.state import Grant, slot_of
from addi_desktop.config.types import Model, Provider, new_id
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase, tr
from addi_desktop.masking import HIDDEN


class Vault:
    """Anything that needs a saved secret may block on the keyring, except `fetch`."""

    def __init__(self, grants: Grants) -> None:
        self._grants = grants
        self.keyring, self.key_file = grants.keyring.system, grants.key_file

    def grant(self, provider: Provider) -> Grant:
        address = origin(provider.api_endpoint)
        return self._grants.get(slot_of(provider.id, address)) or Grant(provider_id=provider.id, origin=address)

    def access(self, provider: Provider) -> Access:
        grant = self.grant(provider)
        has_key = provider.has_api_key or "key" in grant.names  # Another computer's config cannot remove this one's.
        count = max(self._key_count(grant), 1) if has_key and not grant.key_variable else 0
        keys = [ApiKey(HIDDEN, label) for label in (grant.key_labels + [""] * count)[:count]]
        return Access("", grant.key_variable, grant.proxy).with_keys(keys)

    def is_granted(self, provider: Provider) -> bool:
        """Whether this machine has been given all of the provider's secrets for its address."""
        return set(_hidden(provider, self.access(provider))) <= set(self.grant(provider).names)

    def missing(self, provider: Provider, model: Model | None = None) -> list[str]:
        """What this machine lacks for the provider, or for one of its models, by the names that the user knows.

        This never blocks. Until the keychain has been asked, as by `look_up`, it goes by what the state says is there.
        """
        grant, access = self.grant(provider), self.access(provider)
        found = self._grants.found(grant)
        needed = _hidden(provider.model_copy(update={"models": [model]}) if model else provider, access)
        lacking = [title_of(name) for name in needed if name not in (grant.names if found is None else found)]
        if access.key_variable and not os.environ.get(access.key_variable, "").strip():
            lacking.insert(0, access.key_variable)
        return list(dict.fromkeys(lacking))

    def lacks_key(self, provider: Provider) -> bool:
        return bool(self.missing(provider))

    def hint(self, provider: Provider) -> str:
        """The saved key, masked, or nothing."""
        grant = self.grant(provider)
        if (found := self._grants.found(grant)) is None:
            return grant.key_hint
        return masking.mask(found["key"]) if "key" in found else ""

    def hints(self, provider: Provider) -> list[str]:
        """The same for each key. Until the keychain has been asked, those after the first show no characters."""
        found, places = self._grants.found(self.grant(provider)), range(1, len(self.access(provider).keys))
        more = [HIDDEN if found is None else found.get(key_name(place), "") for place in places]
        return [self.hint(provider), *(key and masking.mask(key) for key in more)]

    def unconfirmed(self, providers: Iterable[Provider]) -> list[Provider]:
        """Those that need secrets which the keychain has not been asked for."""
        return [p for p in providers if self._grants.found(self.grant(p)) is None and _hidden(p, self.access(p))]

    def look_up(self, providers: Iterable[Provider]) -> None:
        """Asks the keychains what they really have. One that refuses is not asked again: its keys are not missing."""
        refusing = set()
        for grant in map(self.grant, self.unconfirmed(providers)):
            try:
                if grant.in_key_file not in refusing:
                    self._grants.secrets(grant)
            except AddiError:
                refusing.add(grant.in_key_file)

    async def fetch(self, provider: Provider, model: Model | None = None, access: Access | None = None) -> Credentials:
        """`credentials` for an event loop. Only what has yet to be read from the keyring waits for that."""
        grant, access = self.grant(provider), access or self.access(provider)
        read = partial(self.credentials, provider, model, access)
        if self._grants.is_cached(grant) or not _needs_saved(provider, model, access):
            return read()
        return await (asyncio.to_thread(read) if grant.in_key_file else self.keyring.calls.for_request(read))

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
                    "{provider} is marked “needs key”: it reads its key from {variable}, which is not set. "
                    "Set it and restart Addi.",
                    provider=provider.name,
                    variable=access.key_variable,
                )
                raise AddiError("key_missing", phrase)
        else:
            key = self._real(provider, "key", access.key)
        keys = [ApiKey(key, access.label)]
        for place, more in enumerate(access.keys[1:], 1):
            saved = (
                self._grants.secrets(self.grant(provider)) if more.value == HIDDEN else {key_name(place): more.value}
            )
            if value := saved.get(key_name(place)):  # If one is missing, those that are here still serve.
                keys.append(ApiKey(value, more.label))
        headers = {}
        for sid, owner in (("", provider), (model.sid, model)) if model else (("", provider),):
            for name, value in owner.extra_header.items():
                headers[name] = self._real(provider, f"header {sid} {name}", value)
                if is_secret_header(name, value):
                    masking.remember(headers[name])
        password = self._real(provider, "proxy", _password(access.proxy))
        address = {name: self._real(provider, name, v) for name, v in address_secrets(provider.api_endpoint).items()}
        quoted = (password, *address.values())
        masking.remember(*(each.value for each in keys), *quoted, *map(unquote, quoted))
        proxy = _with_password(access.proxy, password)
        return Credentials(key, headers, proxy, tuple(keys) if keys[1:] else (), address)

    def reveal(self, provider: Provider) -> tuple[Provider, Access]:
        """A copy with every secret that this machine has in place of its `****`."""
        access = self.access(provider)
        saved = self._grants.secrets(self.grant(provider)) if _secrets(provider, access) else {}
        access = self.access(provider)  # The keychain may have had more keys than the state knew of.
        return _substitute(provider, access, lambda name, value: saved.get(name, value) if value == HIDDEN else value)

    def saved_key(self, provider: Provider, place: int) -> str:
        """For moving a key to another place. Only one that is saved for this address is found."""
        return self._real(provider, key_name(place), HIDDEN)

    def replaced(self, old: Provider, new: Provider, keys: Sequence[ApiKey]) -> list[str]:
        """What this machine has for `old` that `new` and its keys, if any, would put other values in place of."""
        grant = self.grant(old)
        given = {f"header {s} {n}".lower(): v for s, headers in _header_sets(new) for n, v in headers.items()}
        given |= address_secrets(new.api_endpoint)
        staying = {name: [value] for name, value in given.items() if value not in ("", HIDDEN)}
        if keys:
            untouched = [key_name(place) for place, key in enumerate(keys) if key.value == HIDDEN]
            staying |= {n: [key.value for key in keys] for n in grant.names if is_key(n) and n not in untouched}
        names = [name for name in grant.names if name.lower() in staying]
        saved = self._grants.secrets(grant) if names and self._grants.can_reach(grant) else dict.fromkeys(names, "")
        titles = [title_of(name) for name in names if name in saved and saved[name] not in staying[name.lower()]]
        return list(dict.fromkeys([grant.key_variable, *titles] if grant.key_variable and keys else titles))

    def seal(self, provider: Provider, access: Access) -> tuple[Provider, GrantUpdate]:
        """A copy with `****` in place of every secret, and what has to be stored beside it. Nothing is written."""
        sealed, hidden = _substitute(provider, access, lambda _name, _value: HIDDEN)
        sealed.has_api_key = bool(access.keys or access.key_variable)
        grant = self.grant(provider).model_copy(update={"key_variable": hidden.key_variable, "proxy": hidden.proxy})
        given, known = _secrets(provider, access), self._key_count(grant)
        fresh = {name: value for name, value in given.items() if value != HIDDEN}
        present = {"", *(model.sid for model in provider.models)}
        # A deleted model's headers stay, since the deletion can be undone.
        kept = [n for n in grant.names if n in given or (n.startswith("header ") and n.split(" ")[1] not in present)]
        if not fresh and kept == grant.names and len(access.keys) >= known:
            return sealed, _labelled(GrantUpdate(grant), access.keys)
        if not self._grants.can_reach(grant) and (grant.in_key_file or set(kept) <= fresh.keys()):
            grant.names, grant.key_hint, kept = [], "", []  # Nothing more is to be had from the keychain that has gone.
            if not fresh:
                return sealed, _labelled(GrantUpdate(grant), ())
        else:
            kept += [name for name in given if name not in fresh]  # The keychain may have more than the state knows of.
        saved = self._grants.secrets(grant) if kept else {}
        secrets = {name: saved[name] for name in kept if name in saved} | fresh
        # Keys that the keychain has lost leave no gap, and those that only it knew of stay.
        keys = [
            ApiKey(secrets[key_name(at)], key.label) for at, key in enumerate(access.keys) if key_name(at) in secrets
        ]
        if access.keys and access.key == HIDDEN:
            keys += [ApiKey(saved[key_name(at)]) for at in range(max(known, 1), sum(map(is_key, saved)))]
        secrets = _by_name(keys) | {name: value for name, value in secrets.items() if not is_key(name)}
        return sealed, _labelled(self._grants.with_secrets(grant, secrets), keys)

    def _key_count(self, grant: Grant) -> int:
        """The keyring can outlive the state, so what it was found to have counts too."""
        return sum(map(is_key, {*grant.names, *(self._grants.found(grant) or ())}))

    def _real(self, provider: Provider, name: str, value: str) -> str:
        if value != HIDDEN:
            return value
        if saved := self._grants.secrets(self.grant(provider)).get(name):
            return saved
        phrase = Phrase(
            "{provider} is marked “needs key”: this computer has no {secret} saved for {origin}. "
            "Enter it in Addi; one saved for another address is never sent here.",
            provider=provider.name,
            secret=title_of(name),
            origin=origin(provider.api_endpoint),
        )
        raise AddiError("key_missing", phrase)


def _needs_saved(provider: Provider, model: Model | None, access: Access) -> bool:
    headers = (*provider.extra_header.values(), *(model.extra_header.values() if model else ()))
    address = address_secrets(provider.api_endpoint).values()
    return HIDDEN in (*(key.value for key in access.keys), _password(access.proxy), *headers, *address)


def _by_name(keys: Sequence[ApiKey]) -> dict[str, str]:
    return {key_name(place): key.value for place, key in enumerate(keys)}


def _labelled(update: GrantUpdate, keys: Sequence[ApiKey]) -> GrantUpdate:
    """A new revision tells that an import has been edited since."""
    labels = [key.label for key in keys] if any(key.label for key in keys) else []
    if labels == update.grant.key_labels:
        return update
    return replace(update, grant=update.grant.model_copy(update={"key_labels": labels, "revision": new_id()}))


def title_of(name: str) -> str:
    """What the user calls the secret with this name in a keychain entry."""
    if name.startswith("key "):
        return tr("API key {number}", number=name.removeprefix("key "))
    return {"key": tr("API key"), "proxy": tr("proxy password")}.get(name) or name.rpartition(" ")[2]


def _password(proxy: str) -> str:
    return urlsplit(proxy).password or ""


def _with_password(proxy: str, password: str) -> str:
    return proxy.replace(f":{_password(proxy)}@", f":{password}@", 1) if password else proxy


def _secrets(provider: Provider, access: Access) -> dict[str, str]:
    """Every secret value that the provider has, by its name in the keychain entry."""
    found = _by_name(access.keys) | {"proxy": _password(access.proxy)} | address_secrets(provider.api_endpoint)
    for sid, headers in _header_sets(provider):
        found |= {f"header {sid} {name}": value for name, value in headers.items() if is_secret_header(name, value)}
    return {name: value for name, value in found.items() if value}


def _hidden(provider: Provider, access: Access) -> list[str]:
    """Those that must come from the keychain. A header that was put in the config by hand need not."""
    return [name for name, value in _secrets(provider, access).items() if value == HIDDEN]


def _header_sets(provider: Provider) -> Iterator[tuple[str, dict[str, str]]]:
    yield "", provider.extra_header
    yield from ((model.sid, model.extra_header) for model in provider.models if model.extra_header)


def _substitute(provider: Provider, access: Access, swap: Callable[[str, str], str]) -> tuple[Provider, Access]:
    values = {name: swap(name, value) for name, value in _secrets(provider, access).items()}
    copy = provider.model_copy(deep=True)
    copy.api_endpoint = with_address_secrets(copy.api_endpoint, values)
    for sid, headers in _header_sets(copy):
        headers.update({name: values.get(f"header {sid} {name}", value) for name, value in headers.items()})
    keys = [ApiKey(values[key_name(place)], key.label) for place, key in enumerate(access.keys)]
    return copy, replace(access.with_keys(keys), proxy=_with_password(access.proxy, values.get("proxy", "")))
