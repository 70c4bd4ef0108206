"""Keeps what an import overwrites, and puts it back. Both are part of a save, so they count if and when that does."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from addi_desktop.config.home import Home, Save
from addi_desktop.config.state import LastImport, NextImport
from addi_desktop.config.transfer.digest import digest
from addi_desktop.config.transfer.settings import IMPORTED
from addi_desktop.config.types import Config, Provider, new_id
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase, tr
from addi_desktop.system.files import read_optional, write_atomic


@contextmanager
def undoable(home: Home) -> Iterator[Save]:
    """A save that `undo` takes back. One that changes nothing leaves the earlier import to be undone."""
    with _saving(home) as save:
        before = home.config.value
        yield save
        after = Config.model_validate(save.config.model_dump())  # With the ids that saving will give.
        updates = {update.grant.slot: update.grant for update in save.updates}
        regranted = {grant.provider_id for grant in updates.values()}
        changed = [p for p in after.providers if p.id in regranted or p != before.provider(p.id)]
        dropped = [p.id for p in before.providers if not after.provider(p.id)]
        settings = {
            name: new
            for name in (*IMPORTED, "links")
            if (new := getattr(after.settings, name)) != getattr(before.settings, name)
        }
        if not (changed or dropped or settings):
            return
        state, granted = home.state.value, {grant.provider_id for grant in home.grants.all()}
        going = {*state.deleted, *(state.last_import.held if state.last_import else ())}
        last = LastImport(
            ids=[p.id for p in changed] + dropped,
            kept=[p.id for p in changed if p.id in regranted and (before.provider(p.id) or p.id in granted)],
            dropped=dropped,
            unlisted=[p.id for p in changed if p.id in granted - going and not before.provider(p.id)],
            settings=settings,
            digests={p.id: digest([(p, updates.get((grant := home.vault.grant(p)).slot, grant))]) for p in changed},
            tag=f"-{save.revision}",
        )
        save.updates += home.grants.copies({name: last.spare(name) for name in last.kept})
        home.set_state(next_import=NextImport(revision=save.revision, record=last))
        write_atomic(home.paths.state / last.file, before.model_dump_json(indent=2).encode())


def undo(home: Home) -> list[Phrase]:
    """Takes back the last import, but for the providers that have been changed since. Returns what became of those."""
    with _saving(home) as save:
        config, last, before = save.config, home.state.value.last_import, None
        with suppress(ValueError):
            before = last and Config.model_validate_json(read_optional(home.paths.state / last.file) or "")
        if not (last and before):
            raise AddiError("cannot_undo", Phrase("There is no import to undo."))
        undone = set(last.ids) - _changed_since(home, config, last)
        config.providers = [provider for provider in config.providers if provider.id not in undone]
        notes = {
            p.id: Phrase("{name} has been changed since the import, so it stays.", name=p.name)
            for p in config.providers
            if p.id in last.ids
        }
        taken = {model.public_id for _, model in config.all_models()}
        for index, old in enumerate(before.model_copy(deep=True).providers):
            if (name := old.id) in notes and (name in last.kept or old != config.provider(name)):
                notes[name] = _set_apart(home, save, last, old)
            elif name not in undone:
                continue
            config.providers.insert(index, old)
            for model in (model for model in old.models if model.public_id in taken):
                model.public_id = ""  # A model added since has it, and an id in use never changes.
        for name, imported in last.settings.items():
            if getattr(config.settings, name) == imported:  # One that has been changed since stays.
                setattr(config.settings, name, getattr(before.settings, name))
        for name in sorted(undone.intersection(last.kept)):
            save.updates += home.grants.restored(name, last.spare(name))
        home.mark_deleted([name for name in sorted(undone.difference(last.unlisted)) if not before.provider(name)])
        home.set_state(next_import=NextImport(revision=save.revision, record=None))
    return list(notes.values())


def _changed_since(home: Home, config: Config, last: LastImport) -> set[str]:
    """Deleting one is a change too."""
    now = {p.id: (p, home.vault.grant(p)) for p in config.providers if p.id in last.ids}
    if last.digest:
        return set() if last.digest == digest(now.values(), as_0_1_0=True) else set(now)
    return {name for name in last.ids if last.digests.get(name) != (digest([now[name]]) if name in now else None)}


def _set_apart(home: Home, save: Save, last: LastImport, old: Provider) -> Phrase:
    """Makes a provider's earlier self one of its own, with the secrets that it had."""
    name, holder = old.name, last.spare(old.id) if old.id in last.kept else old.id
    old.id, old.name = new_id(), tr("{name} before import", name=name)
    save.updates += home.grants.copies({holder: old.id})
    return Phrase(
        "{name} has been changed since the import, so it stays. Its earlier version is back as {copy}.",
        name=name,
        copy=old.name,
    )


@contextmanager
def _saving(home: Home) -> Iterator[Save]:
    """Afterwards, erases the secrets that it has left unneeded. Other deletions may yet be undone in the window."""
    with home.saving() as save:
        undoable_deletions = set(home.state.value.deleted)
        yield save
    with suppress(AddiError):  # The save stands, and the next start tries again.
        home.purge(spare=undoable_deletions)
