"""Applies imported providers: all of them or none."""

import hashlib
import uuid
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from addi_desktop.config.endpoints import origin, refuse_own_address
from addi_desktop.config.home import Home, place
from addi_desktop.config.parsing import is_secret_header
from addi_desktop.config.secrets.vault import Access
from addi_desktop.config.state import LastImport, before_import
from addi_desktop.config.transfer.extension import Incoming
from addi_desktop.config.types import Config, Model, Provider, new_id
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase, tr
from addi_desktop.masking import HIDDEN
from addi_desktop.system.files import read_optional, write_atomic

BEFORE_IMPORT = "config.before-import.json"


@dataclass(frozen=True)
class ProviderChange:
    """What importing one provider would do. `before` is the saved one with its secrets."""

    incoming: Incoming
    before: tuple[Provider, Access] | None = field(default=None, repr=False)
    is_same: bool = False
    saved: Provider | None = None

    @property
    def leaves_key_behind(self) -> bool:
        old, access = self.before or (self.incoming.provider, Access())
        moves = origin(old.api_endpoint) != origin(self.incoming.provider.api_endpoint)
        return moves and bool(access.key or access.key_variable) and not self.incoming.key

    @property
    def replaces_key(self) -> bool:
        saved = self.before[1].key if self.before else ""
        return bool(self.incoming.key) and saved not in ("", HIDDEN, self.incoming.key)

    @property
    def removed_models(self) -> list[Model]:
        """The saved models that the file lacks, without their secrets."""
        ids = {model.id for model in self.incoming.provider.models}
        return [model for model in (self.saved.models if self.saved else ()) if model.id not in ids]


def united(change: ProviderChange) -> Incoming:
    """For merging: the file's provider, with the saved models that it lacks."""
    provider = change.incoming.provider
    return replace(
        change.incoming, provider=provider.model_copy(update={"models": provider.models + change.removed_models})
    )


def preview(home: Home, incoming: Incoming) -> ProviderChange:
    if not (old := home.config.value.provider(incoming.provider.id)):
        return ProviderChange(incoming)
    before = home.vault.reveal(old)
    after, _ = home.vault.reveal(_inherit(incoming.provider, old, set()))
    return ProviderChange(incoming, before, after == before[0] and incoming.key in ("", before[1].key), old)


def as_copy(change: ProviderChange) -> Incoming:
    """For keeping both. Its id follows from its content, so that doing this twice gives one copy."""
    incoming, provider = change.incoming, change.incoming.provider
    content = provider.model_dump_json(exclude={"extra_header": True, "models": {"__all__": {"extra_header"}}})
    names = {"id": str(uuid.uuid5(uuid.NAMESPACE_OID, content)), "name": tr("{name} copy", name=provider.name)}
    return replace(incoming, provider=provider.model_copy(update=names))


def merge(home: Home, incoming: Sequence[Incoming], replace_all: bool = False) -> None:
    """A provider takes the place of the one with its id. What `undo` needs is kept until the next import."""
    vault, kept = home.vault, []
    for entry in incoming:
        refuse_own_address(entry.provider.api_endpoint, home.state.value.port)
    with home.saving() as (config, seal):
        before, ids = home.config.value, {entry.provider.id for entry in incoming}
        dropped = [provider.id for provider in config.providers if replace_all and provider.id not in ids]
        config.providers = [provider for provider in config.providers if provider.id not in dropped]
        taken = {model.public_id for _, model in config.all_models()}
        for entry in incoming:
            old = config.provider(entry.provider.id)
            new = _inherit(entry.provider, old, taken)
            access = vault.access(new)
            if entry.key:
                access = replace(access, key=entry.key, key_variable="")
            place(config.providers, old, sealed := seal(new, access))
            has_secrets = entry.key or sealed.model_copy(update={"has_api_key": new.has_api_key}) != new
            if old and has_secrets and home.grants.can_reach(vault.grant(old)):
                change = preview(home, entry)
                if change.before and not change.is_same:
                    seal(_as(change.before[0], before_import(old.id)), change.before[1])
                    kept.append(old.id)
        changed = [p.id for p in config.providers if p.id in kept or p != before.provider(p.id)] + dropped
        if changed:
            write_atomic(home.paths.state / BEFORE_IMPORT, before.model_dump_json(indent=2).encode())
        home.mark_deleted(dropped)
    if changed:
        with suppress(AddiError):  # The import stands, and can only not be undone.
            _remember(home, LastImport(ids=changed, kept=kept, digest=_digest(home, changed)))


def undo(home: Home) -> None:
    """Takes back the last import, unless that would lose later work."""
    vault = home.vault
    with home.saving() as (config, seal):
        last = home.state.value.last_import
        if not last or last.digest != _digest(home, last.ids):
            phrase = Phrase("There is no import to undo, or its providers have been changed since.")
            raise AddiError("cannot_undo", phrase)
        before = Config.model_validate_json(read_optional(home.paths.state / BEFORE_IMPORT) or "")
        config.providers = [provider for provider in config.providers if provider.id not in last.ids]
        for index, old in enumerate(before.providers):
            if old.id in last.kept:
                revealed, access = vault.reveal(_as(old, before_import(old.id)))
                config.providers.insert(index, seal(_as(revealed, old.id), access))
            elif old.id in last.ids:
                config.providers.insert(index, old)
        home.mark_deleted(added := [name for name in last.ids if not before.provider(name)])
    home.grants.erase(added)
    for old in before.providers:
        if old.id in last.kept:
            home.grants.erase([old.id], keep=vault.grant(old).slot)
    _remember(home, None)


def _remember(home: Home, last: LastImport | None) -> None:
    owners = {grant.provider_id for grant in home.grants.all()}
    spare = {name for name in owners if name.endswith(before_import(""))}
    home.set_state(last_import=last)
    home.grants.erase(spare - set(map(before_import, last.kept if last else ())))


def _digest(home: Home, ids: Collection[str]) -> str:
    providers = (provider for provider in home.config.value.providers if provider.id in ids)
    parts = (provider.model_dump_json() + home.vault.grant(provider).model_dump_json() for provider in providers)
    return hashlib.sha256("".join(parts).encode()).hexdigest()


def _as(provider: Provider, provider_id: str) -> Provider:
    return provider.model_copy(update={"id": provider_id})


def _inherit(imported: Provider, old: Provider | None, taken: set[str]) -> Provider:
    """The imported provider with what a file cannot give: the ids of known models, and secrets that are saved."""
    new = imported.model_copy(deep=True)
    known: defaultdict[str, deque[Model]] = defaultdict(deque)
    sids = {model.sid for model in new.models}
    if old:
        new.has_api_key = new.has_api_key or old.has_api_key
        _keep_secret_headers(old.extra_header, new.extra_header)
        for model in sorted(old.models, key=lambda model: model.sid not in sids):
            known[model.id].append(model)
    used = {""}
    for model in new.models:
        if twins := known[model.id]:
            twin = next((other for other in twins if other.sid == model.sid), twins[0])
            twins.remove(twin)
            model.sid, model.public_id = twin.sid, twin.public_id
            _keep_secret_headers(twin.extra_header, model.extra_header)
        elif model.public_id in taken:
            model.public_id = ""
        if model.sid in used or " " in model.sid:
            model.sid = new_id()
        used.add(model.sid)
    return new


def _keep_secret_headers(old: dict[str, str], new: dict[str, str]) -> None:
    given = {name.lower() for name in new}
    new.update({n: HIDDEN for n, value in old.items() if is_secret_header(n, value) and n.lower() not in given})
