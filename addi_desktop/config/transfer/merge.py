"""Applies imported providers: all of them or none."""

import uuid
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pydantic.alias_generators import to_camel

from addi_desktop.config.endpoints import (
    address_secrets,
    masked_address,
    origin,
    refuse_own_address,
    with_address_secrets,
)
from addi_desktop.config.home import Home, place
from addi_desktop.config.parsing import is_secret_header
from addi_desktop.config.secrets.access import Access, ApiKey
from addi_desktop.config.transfer.extension import Incoming
from addi_desktop.config.transfer.names import FileNames, Resolver
from addi_desktop.config.transfer.undo import undoable
from addi_desktop.config.types import Model, Provider, Settings, new_id
from addi_desktop.i18n import Phrase, tr
from addi_desktop.masking import HIDDEN


@dataclass(frozen=True)
class ProviderChange:
    """What importing one provider would do. `before` is the saved one with its secrets."""

    incoming: Incoming
    before: tuple[Provider, Access] | None = field(default=None, repr=False)
    is_same: bool = False
    saved: Provider | None = None
    #: The saved secrets that the file has other values for.
    replaced: Sequence[str] = ()

    @property
    def leaves_key_behind(self) -> bool:
        old, access = self.before or (self.incoming.provider, Access())
        moves = origin(old.api_endpoint) != origin(self.incoming.provider.api_endpoint)
        return moves and bool(access.key or access.key_variable) and not self.incoming.key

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


def preview(home: Home, incoming: Incoming, file: FileNames | None = None) -> ProviderChange:
    if not (old := home.config.value.provider(incoming.provider.id)):
        new = incoming.provider  # A deleted one may have left its secrets here.
        return ProviderChange(incoming, replaced=home.vault.replaced(new, new, _new_keys(home, incoming, new)))
    vault, new = home.vault, _inherit(incoming.provider, old, set())
    Resolver(file or FileNames([incoming]), home.config.value, {new.id: new}, is_draft=False).link_fallbacks()
    if home.grants.can_reach(vault.grant(old)):
        before, after = vault.reveal(old), vault.reveal(new)[0]
    else:  # Importing a backup is the remedy for a keyring that has gone.
        before, after = (old, vault.access(old)), new
    keys = _new_keys(home, incoming, new)
    has_them = incoming.keys == before[1].keys if incoming.keys else not keys or incoming.key == before[1].key
    return ProviderChange(incoming, before, after == before[0] and has_them, old, vault.replaced(old, new, keys))


def as_copy(change: ProviderChange) -> Incoming:
    """For keeping both. Its id follows from its content, so that doing this twice gives one copy."""
    incoming, provider = change.incoming, change.incoming.provider
    content = provider.model_dump_json(exclude={"extra_header": True, "models": {"__all__": {"extra_header"}}})
    names = {"id": str(uuid.uuid5(uuid.NAMESPACE_OID, content)), "name": tr("{name} copy", name=provider.name)}
    return replace(incoming, provider=provider.model_copy(update=names), copy_of=provider.id)


def merge(
    home: Home,
    incoming: Sequence[Incoming],
    replace_all: bool = False,
    settings: Mapping[str, object] = {},
    file: FileNames | None = None,
) -> list[Phrase]:
    """A provider takes the place of the one with its id. Returns what that did to keys, addresses and settings.

    `file` is needed if `incoming` is not the file's providers as they were read.
    """
    vault, notes, placed = home.vault, [], {}
    for entry in incoming:
        refuse_own_address(entry.provider.api_endpoint, home.state.value.port)
    with undoable(home) as save:
        config, ids = save.config, {entry.provider.id for entry in incoming}
        saved, config.settings = config.settings, config.settings.model_copy(update=settings)
        config.providers = [provider for provider in config.providers if provider.id in ids or not replace_all]
        taken = {model.public_id for _, model in config.all_models()}
        for entry in incoming:
            old = config.provider(entry.provider.id)
            new = _inherit(entry.provider, old, taken)
            access = vault.access(new)
            if keys := _new_keys(home, entry, new):
                access = replace(access.with_keys(keys), key_variable="")
            if old and old.api_endpoint and origin(old.api_endpoint) != origin(new.api_endpoint):
                phrase = Phrase(
                    "{name}: its address is now {url}, and was {old}.",
                    name=new.name,
                    url=masked_address(new.api_endpoint) or "?",
                    old=masked_address(old.api_endpoint),
                )
                notes.append(phrase)
            if names := vault.replaced(old or new, new, keys):
                phrase = Phrase(
                    "{name}: the file's key replaced the saved one ({fields}).", name=new.name, fields=", ".join(names)
                )
                notes.append(phrase)
            placed[entry.copy_of or new.id] = sealed = save.seal(new, access)
            place(config.providers, old, sealed)
        resolver = Resolver(file or FileNames(incoming), config, placed)
        resolver.link_fallbacks()
        if "vision_model" in settings:
            resolver.link_vision_model(str(settings["vision_model"]), saved)
    return [
        *setting_changes(saved, {name: getattr(config.settings, name) for name in settings}),
        *notes,
        *resolver.notes,
    ]


def setting_changes(saved: Settings, settings: Mapping[str, object]) -> list[Phrase]:
    return [
        Phrase(
            "The setting {name} changes from {old} to {new}.",
            name=to_camel(name),
            old=old or Phrase("Off"),
            new=new or Phrase("Off"),
        )
        for name, new in settings.items()
        if new != (old := getattr(saved, name))
    ]


def _new_keys(home: Home, entry: Incoming, new: Provider) -> Sequence[ApiKey]:
    """None if the saved ones stay. A lone `apiKey` takes the first one's place, unless it is among them."""
    if entry.keys or not entry.key:
        return entry.keys
    access = home.vault.access(new)
    has_several = access.more_keys and home.grants.can_reach(home.vault.grant(new))
    if has_several and entry.key in (key.value for key in home.vault.reveal(new)[1].keys):
        return ()
    return (ApiKey(entry.key, access.label), *access.more_keys)


def _inherit(imported: Provider, old: Provider | None, taken: set[str]) -> Provider:
    """The imported provider with what a file cannot give: the ids of known models, and secrets that are saved."""
    new = imported.model_copy(deep=True)
    known: defaultdict[str, deque[Model]] = defaultdict(deque)
    sids = {model.sid for model in new.models}
    if old:
        new.has_api_key = new.has_api_key or old.has_api_key
        new.extra_header = _with_saved_headers(old.extra_header, new.extra_header)
        if origin(old.api_endpoint) == origin(new.api_endpoint):  # 0.1.0 stored these in clear.
            given = {name: value for name, value in address_secrets(new.api_endpoint).items() if value != HIDDEN}
            new.api_endpoint = with_address_secrets(new.api_endpoint, address_secrets(old.api_endpoint) | given)
        for model in sorted(old.models, key=lambda model: model.sid not in sids):
            known[model.id].append(model)
    used, saved_sids = {""}, {model.sid for model in (old.models if old else ())}
    for model in new.models:
        if twins := known[model.id]:
            twin = next((other for other in twins if other.sid == model.sid), twins[0])
            twins.remove(twin)
            model.sid, model.public_id = twin.sid, twin.public_id
            model.family, model.version = model.family or twin.family, model.version or twin.version
            model.extra_header = _with_saved_headers(twin.extra_header, model.extra_header)
        else:
            model.public_id = "" if model.public_id in taken else model.public_id
            # The same on every computer that imports this file, or a sync would keep the model twice.
            model.sid = model.sid or str(uuid.uuid5(uuid.NAMESPACE_OID, f"{new.id} {model.id}"))
            model.sid = "" if model.sid in saved_sids else model.sid  # Links to that sid mean the saved model.
        if model.sid in used or " " in model.sid:
            model.sid = new_id()
        used.add(model.sid)
    return new


def _with_saved_headers(old: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    """A secret header whose value the file does not have stays as it is saved, however the file spells its name."""
    given = {name.lower(): value for name, value in new.items()}
    kept = {n: v for n, v in old.items() if (given.get(n.lower()) or (is_secret_header(n, v) and HIDDEN)) == HIDDEN}
    spelled = {name.lower() for name in kept}
    return {name: value for name, value in new.items() if name.lower() not in spelled} | kept
