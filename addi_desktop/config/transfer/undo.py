"""Keeps what an import overwrites, and puts it back. Both are part of a save, so they count if and when that does."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from addi_desktop.config.home import Home, Save
from addi_desktop.config.state import LastImport, NextImport
from addi_desktop.config.transfer.digest import digest
from addi_desktop.config.transfer.settings import IMPORTED
from addi_desktop.config.types import Config
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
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
        last = LastImport(
            ids=[p.id for p in changed] + dropped,
            kept=[p.id for p in before.providers if p.id in regranted],
            dropped=dropped,
            settings=settings,
            digest=digest((p, updates.get((grant := home.vault.grant(p)).slot, grant)) for p in changed),
            tag=f"-{save.revision}",
        )
        save.updates += home.grants.copies({name: last.spare(name) for name in last.kept})
        home.set_state(next_import=NextImport(revision=save.revision, record=last))
        write_atomic(home.paths.state / last.file, before.model_dump_json(indent=2).encode())


def undo(home: Home) -> None:
    """Takes back the last import, unless that would lose later work."""
    with _saving(home) as save:
        config, last = save.config, home.state.value.last_import
        changed = [(p, home.vault.grant(p)) for p in config.providers if last and p.id in last.ids]
        before = None
        with suppress(ValueError):
            before = last and Config.model_validate_json(read_optional(home.paths.state / last.file) or "")
        if not (last and before and last.digest == digest(changed, as_0_1_0=not last.tag)):
            phrase = Phrase("There is no import to undo, or its providers have been changed since.")
            raise AddiError("cannot_undo", phrase)
        config.providers = [provider for provider in config.providers if provider.id not in last.ids]
        taken = {model.public_id for _, model in config.all_models()}
        for index, old in enumerate(before.providers):
            if old.id in last.ids:
                config.providers.insert(index, old)
                for model in (model for model in old.models if model.public_id in taken):
                    model.public_id = ""  # A model added since has it, and an id in use never changes.
        for name, imported in last.settings.items():
            if getattr(config.settings, name) == imported:  # One that has been changed since stays.
                setattr(config.settings, name, getattr(before.settings, name))
        for name in last.kept:
            save.updates += home.grants.restored(name, last.spare(name))
        home.mark_deleted([name for name in last.ids if not before.provider(name)])
        home.set_state(next_import=NextImport(revision=save.revision, record=None))


@contextmanager
def _saving(home: Home) -> Iterator[Save]:
    """Afterwards, erases the secrets that it has left unneeded. Other deletions may yet be undone in the window."""
    with home.saving() as save:
        undoable_deletions = set(home.state.value.deleted)
        yield save
    with suppress(AddiError):  # The save stands, and the next start tries again.
        home.purge(spare=undoable_deletions)
