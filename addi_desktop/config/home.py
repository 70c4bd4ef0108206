"""Every change to providers and models. The methods block: the window calls them from a worker thread."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from addi_desktop.catalog.store import CatalogStore
from addi_desktop.config.endpoints import origin, refuse_own_address
from addi_desktop.config.knowledge import Knowledge
from addi_desktop.config.links import Link, link_to
from addi_desktop.config.moving import follow_move
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.secrets.grants import Grants, GrantUpdate
from addi_desktop.config.secrets.vault import Vault
from addi_desktop.config.state import BEFORE_IMPORT, State
from addi_desktop.config.store import Store
from addi_desktop.config.sync.store import ConfigStore
from addi_desktop.config.types import Config, Model, Provider, new_id
from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase, tr
from addi_desktop.system.files import delete, sweep
from addi_desktop.system.paths import Paths

#: A provider's id, and a model's sid or None for the provider itself.
Ref = tuple[str, str | None]


@dataclass(frozen=True)
class Removed:
    provider_id: str
    position: int
    item: Provider | Model
    #: Where its models were named: by whom (see `Config.linking`), at which position, and which of them.
    mentions: Sequence[tuple[Link, int, Link]] = ()


class Save:
    """One edit of the config and the secrets together. All of it counts once the config has `revision`."""

    def __init__(self, config: Config, vault: Vault) -> None:
        self.config, self._vault = config, vault
        self.revision = new_id()[:8]
        self.updates: list[GrantUpdate] = []

    def seal(self, provider: Provider, access: Access) -> Provider:
        """Takes a provider's secrets, and returns the rest."""
        sealed, update = self._vault.seal(provider, access)
        if update.grant != self._vault.grant(provider):
            self.updates.append(update)
        return sealed


class Home:
    def __init__(self, paths: Paths) -> None:
        with file_errors(paths.state):
            paths.config.mkdir(parents=True, exist_ok=True)
            paths.state.mkdir(mode=0o700, parents=True, exist_ok=True)
            sweep(paths.state)
        self.paths, self.catalog = paths, CatalogStore(paths.state)
        is_new = not (any(paths.state.glob("*.json")) or (paths.config / "config.json").exists())
        self.state = Store(State, paths.state / "state.json", paths.state, restores=True)
        if not self.state.path.exists():
            with self.state.edit():  # Fixes the token and the installation's id.
                pass
        follow_move(self.state)
        self.config = ConfigStore(paths, self.state)
        self.grants = Grants(paths, self.state, self.config, is_new)
        self.vault = Vault(self.grants)
        self.knowledge = Knowledge(self.config, self.state, self.catalog)

    def refresh(self) -> None:
        self.state.refresh()
        self.config.refresh()
        self.catalog.refresh()

    def find(self, public_id: str) -> tuple[Provider, Model]:
        """A model that may be sent a request."""
        if found := self.config.value.find(public_id):
            refuse_if_off(found[0])
            return found
        self.config.check()
        phrase = Phrase("Addi has no model with the id {id}. Add it, or pick one that Addi lists.", id=public_id[:200])
        raise AddiError("model_not_found", phrase)

    def set_settings(self, **values: object) -> None:
        with self.config.edit() as config:
            config.settings = config.settings.model_copy(update=values)
        if "stats_days" in values:
            self.set_state(stats_days=values["stats_days"])

    def set_state(self, **values: object) -> None:
        with self.state.edit() as state:
            for name, value in values.items():
                setattr(state, name, value)

    @contextmanager
    def saving(self) -> Iterator[Save]:
        try:
            with self.config.edit() as config:
                self._settle(config)
                yield (save := Save(config, self.vault))
                if save.updates:
                    self.grants.stage(save.updates, save.revision)
                if save.updates or self.state.value.next_import:
                    config.revisions.append(save.revision)
        finally:
            self.settle()

    def settle(self) -> None:
        """Finishes the last save, also one that was cut short. What fails now is tried again next time."""
        if self.state.value.pending or self.state.value.next_import:
            with suppress(AddiError), self.config.edit() as config:
                self._settle(config)

    def save_provider(self, provider: Provider, access: Access) -> None:
        """Adds or updates a provider. Its saved models stay; its default model is added if it is not among them."""
        refuse_own_address(provider.api_endpoint, self.state.value.port)
        with self.saving() as save:
            old = save.config.provider(provider.id)
            models = old.models if old else provider.models
            is_new_default = provider.default_model not in ("", old and old.default_model)
            if is_new_default and all(model.id != provider.default_model for model in models):
                models = [*models, Model(id=provider.default_model, sid=new_id())]
            saved = save.seal(provider.model_copy(update={"models": models}), access)
            place(save.config.providers, old, saved)
        self._leave_old_addresses(saved)

    def set_key(self, provider_id: str, key: str, meant_for: str = "") -> None:
        """Sets the first key. `meant_for` is the address that the user saw, which a sync may have changed since."""
        self.refresh()
        provider = saved_provider(self.config.value, provider_id)
        if meant_for and origin(meant_for) != origin(provider.api_endpoint):
            raise address_changed(provider)
        self.save_provider(provider, replace(self.vault.access(provider), key=key, key_variable=""))

    def save_models(self, provider_id: str, models: Sequence[Model]) -> None:
        """Adds or updates models, by sid. A model that changes its upstream id is another model to clients."""
        with self.saving() as save:
            provider = saved_provider(save.config, provider_id)
            positions = {model.sid: index for index, model in enumerate(provider.models)}
            for model in models:
                saved = model.model_copy(update={"sid": model.sid or new_id(), "public_id": ""})
                if (index := positions.get(model.sid)) is None:
                    provider.models.append(saved)
                    continue
                if provider.models[index].id == model.id:
                    saved.public_id = provider.models[index].public_id
                provider.models[index] = saved
            place(save.config.providers, provider, save.seal(provider, self.vault.access(provider)))

    def set_visible(self, refs: Collection[Ref], visible: bool) -> dict[Ref, Model]:
        """Returns those that it changed.

        Showing takes back the last hiding: what was hidden before that stays so, unless nothing else is chosen.
        """
        wanted = set(refs)
        with self.config.edit() as config:
            every = {(provider.id, model.sid): model for provider, model in config.all_models()}
            chosen = {ref for ref in every if ref in wanted or (ref[0], None) in wanted}
            hidden = {ref for ref in chosen if not every[ref].is_user_selectable}
            changed = (hidden.difference(self.state.value.hidden_before) or hidden) if visible else chosen - hidden
            for ref in changed:
                every[ref].is_user_selectable = visible
        with self.state.edit() as state:
            others = (every.keys() - chosen).intersection(state.hidden_before)
            state.hidden_before = sorted(others if visible else others | hidden)
        return {ref: every[ref] for ref in changed}

    def set_enabled(self, provider_ids: Collection[str], enabled: bool) -> list[str]:
        """Returns those that it switched."""
        with self.config.edit() as config:
            switched = [one for one in provider_ids if saved_provider(config, one).enabled != enabled]
            for provider_id in switched:
                saved_provider(config, provider_id).enabled = enabled
        return switched

    def duplicate(self, ref: Ref) -> Ref:
        provider, access = self.vault.reveal(saved_provider(self.config.value, ref[0]))
        if model := provider.model(ref[1] or ""):
            model.sid, model.name = new_id(), tr("{name} copy", name=model.title)
            self.save_models(provider.id, [model])
            return provider.id, model.sid
        provider.id, provider.name = new_id(), tr("{name} copy", name=provider.name)
        for model in provider.models:
            model.public_id = ""
        self.save_provider(provider, access)
        return provider.id, None

    def delete(self, refs: Collection[Ref]) -> list[Removed]:
        """`restore` undoes this. The secrets stay until `purge`."""
        wanted, removed = set(refs), list[Removed]()
        with self.config.edit() as config:
            mentions = _mentions(config)
            for index, provider in enumerate(config.providers):
                if (provider.id, None) in wanted:
                    removed.append(Removed(provider.id, index, provider))
                    continue
                numbered = enumerate(provider.models)
                removed += [Removed(provider.id, i, m) for i, m in numbered if (provider.id, m.sid) in wanted]
                provider.models = [model for model in provider.models if (provider.id, model.sid) not in wanted]
            config.providers = [provider for provider in config.providers if (provider.id, None) not in wanted]
            if ids := [entry.provider_id for entry in removed if isinstance(entry.item, Provider)]:
                with self.state.edit() as state:
                    state.deleted, state.given_up = state.deleted + ids, sorted({*state.given_up, *ids})
        return [replace(entry, mentions=[m for link in _links(entry) for m in mentions[link]]) for entry in removed]

    def restore(self, removed: Sequence[Removed]) -> None:
        with self.config.edit() as config:
            self.state.refresh()
            taken = {model.public_id for _, model in config.all_models()}
            for entry in removed:
                item = entry.item.model_copy(deep=True)
                for model in item.models if isinstance(item, Provider) else [item]:
                    if model.public_id in taken:
                        model.public_id = ""
                if isinstance(item, Model):
                    saved_provider(config, entry.provider_id).models.insert(entry.position, item)
                elif not config.provider(item.id):
                    config.providers.insert(entry.position, item)
                elif (last := self.state.value.last_import) and item.id in last.ids:
                    phrase = Phrase("An import has added {name} again. Undo that import first.", name=item.name)
                    raise AddiError("imported_again", phrase)
            owners = config.linking()
            for own, position, link in sorted(mention for entry in removed for mention in entry.mentions):
                if (owner := owners.get(own)) and (own or not owner.named):  # A `visionModel` chosen since stays.
                    named = [(name, owner.links.get(name, "")) for name in owner.named]
                    named.insert(position, (link, link))  # Saving gives it its name.
                    owner.point_at(dict(named))

    def mark_deleted(self, provider_ids: Collection[str]) -> None:
        if provider_ids:
            with self.state.edit() as state:
                state.deleted += provider_ids

    def purge(self, spare: Collection[str] = ()) -> None:
        """Makes deletions final, except those in `spare`: the providers' secrets and lessons are erased."""
        self.refresh()
        self.settle()
        if self.config.problem or not set(self.state.value.deleted).difference(spare):
            return
        with self.config.edit() as config:  # Nothing can be restored or imported meanwhile.
            self._settle(config)
            marked, last = set(self.state.value.deleted).difference(spare), self.state.value.last_import
            gone = {provider_id for provider_id in marked if not config.provider(provider_id)}
            if last:
                gone = gone.difference(last.dropped) | {last.spare(name) for name in gone.intersection(last.kept)}
            self.grants.erase(gone)
            done = marked - gone.intersection(grant.provider_id for grant in self.grants.all())  # Out of reach now.
            prefixes = tuple(f"{provider_id} " for provider_id in gone)
            with self.state.edit() as state:
                state.deleted = [provider_id for provider_id in state.deleted if provider_id not in done]
                state.lessons = {key: value for key, value in state.lessons.items() if not key.startswith(prefixes)}

    def _settle(self, config: Config) -> None:
        self.state.refresh()
        pending = self.state.value.pending
        for provider in config.providers if pending else ():
            if (change := pending.get(self.vault.grant(provider).slot)) and change.revision in config.revisions:
                self._leave_old_addresses(provider)
        self.grants.settle()
        self._settle_import(config)

    def _settle_import(self, config: Config) -> None:
        """What was kept for undoing the import before is left to `purge`."""
        if not (coming := self.state.value.next_import):
            return
        with self.state.edit() as state, file_errors(self.paths.state):
            if coming.revision in config.revisions:
                state.deleted += sorted(state.last_import.held) if state.last_import else []
                state.last_import = coming.record
            state.next_import = None
            for file in self.paths.state.glob(f"{BEFORE_IMPORT}*.json"):
                if not (state.last_import and file.name == state.last_import.file):
                    delete(file)

    def _leave_old_addresses(self, provider: Provider) -> None:
        """Once a provider has its secrets for a new address, those for earlier ones go."""
        if self.vault.is_granted(provider):
            self.grants.erase([provider.id], keep=self.vault.grant(provider).slot)


def address_changed(provider: Provider) -> AddiError:
    phrase = Phrase(
        "Nothing was saved: the address has just been changed to {url}. Check it, then try again.",
        url=provider.api_endpoint,
    )
    return AddiError("address_changed", phrase)


def refuse_if_off(provider: Provider) -> None:
    if not provider.enabled:
        phrase = Phrase(
            "{provider} is switched off in Addi, so nothing was sent. Switch it on there, or pick another model.",
            provider=provider.name,
        )
        raise AddiError("provider_off", phrase)


def _mentions(config: Config) -> defaultdict[Link, list[tuple[Link, int, Link]]]:
    found = defaultdict(list)
    for own, owner in config.linking().items():
        for position, name in enumerate(owner.named):
            if link := owner.links.get(name):
                found[link].append((own, position, link))
    return found


def _links(entry: Removed) -> list[Link]:
    models = entry.item.models if isinstance(entry.item, Provider) else [entry.item]
    return [link_to(entry.provider_id, model.sid) for model in models]


def place(providers: list[Provider], old: Provider | None, new: Provider) -> None:
    if old:
        providers[[provider.id for provider in providers].index(old.id)] = new
    else:
        providers.append(new)


def saved_provider(config: Config, provider_id: str) -> Provider:
    if provider := config.provider(provider_id):
        return provider
    raise AddiError("provider_gone", Phrase("This provider has been deleted in the meantime."))
