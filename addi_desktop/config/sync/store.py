"""The config file, which may sit in a folder that another program syncs between computers."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from addi_desktop.config.state import State
from addi_desktop.config.store import Store, parse_document
from addi_desktop.config.sync.file import SECTION, content_of
from addi_desktop.config.sync.merge import Edit, Route, Versioned
from addi_desktop.config.sync.outside_edits import REVISIONS
from addi_desktop.config.sync.replica import Replica
from addi_desktop.config.sync.round import OwnEdit
from addi_desktop.config.types import Config
from addi_desktop.errors import AddiError, file_errors
from addi_desktop.system.files import delete, locked, read_file, read_optional, stamp_of
from addi_desktop.system.paths import Paths

#: Not `config.json`, which a shared folder may have for something else.
SYNCED_NAME = "addi-desktop.json"


class FieldConflict(NamedTuple):
    """One field that was set in two places at once. The first of `values` is in use until the user decides."""

    route: Route
    values: dict[Edit, Any]

    def names(self, config: Config) -> tuple[list[str], Route]:
        """Those of the provider and the model that it belongs to, if any, and the rest of its route."""
        route = self.route
        if len(route) < 3 or route[0] != "providers" or not (provider := config.provider(route[1])):
            return [], route
        if len(route) < 5 or route[2] != "models" or not (model := provider.model(route[3])):
            return [provider.name], route[2:]
        return [provider.name, model.title], route[4:]


class ConfigStore(Store[Config]):
    def __init__(self, paths: Paths, state: Store[State]) -> None:
        self._local, self._state, self._kept = paths.config / "config.json", state, paths.state / "conflicts"
        spare = paths.state / "config.last-good.json"
        self._replica = Replica(spare, lambda: state.value.awaited_revisions)
        self._conflicts: tuple[bytes, list[FieldConflict]] = b"", []
        if state.value.synced_folder and state.value.stats_days is None:  # 0.1.0 did not note it.
            with suppress(AddiError), state.edit() as draft:
                draft.stats_days = parse_document(Config, read_optional(spare) or b"", spare, spare).settings.stats_days
        super().__init__(Config, self._path_in(state.value.synced_folder), paths.state, "config", restores=True)
        self._note_loss()

    @property
    def is_synced(self) -> bool:
        return self.path != self._local

    @property
    def is_lost(self) -> bool:
        """Whether it has no providers for another reason than that they were deleted."""
        return not self.value.providers and (not self._data or self._state.value.config_lost)

    @property
    def stats_days(self) -> int:
        """How long statistics are kept here. A synced setting can lengthen that, but never shorten it."""
        return max(self.value.settings.stats_days, (self.is_synced and self._state.value.stats_days) or 0)

    def refresh(self) -> None:
        self.path = self._path_in(self._state.value.synced_folder)
        super().refresh()
        self._note_loss()

    def use_folder(self, folder: Path | None) -> None:
        """Moves the config to a synced folder, merging with any that is there, or with None back to this computer."""
        chosen = str(folder.resolve()) if folder else ""
        target = self._path_in(chosen)
        self.refresh()
        if target == self.path:
            return
        with locked(self._lock_file):
            with self._mutex:
                self._load()
                days = self.stats_days
                if not folder:
                    config = self.value.model_copy(deep=True)
                    config.settings.stats_days = days
                    self._write(target, config)
                else:
                    self._replica.exchange(target, None if self.is_synced else self._joining(target), may_create=True)
            with self._state.edit() as state:
                state.synced_folder, state.stats_days = chosen, days
        self.refresh()
        if folder:
            with file_errors(self._local):
                delete(self._local)
        else:
            self._replica.forget()

    def conflicts(self) -> list[FieldConflict]:
        """Where a figure came from is no question of its own: `decide` keeps it with the figure."""
        data = self._data if self.is_synced else b""
        if data != self._conflicts[0]:
            file = self._replica.read(data, self.path) if data else None
            found = _conflicts_in(file.version) if file and file.section.conflicts else []
            self._conflicts = data, [conflict for conflict in found if not _figure(conflict)]
        return self._conflicts[1]

    def decide(self, choices: Mapping[Route, Edit], asked: list[FieldConflict]) -> None:
        """Keeps the chosen edit's value of each field. One that has changed since it was asked about stays as it is."""

        def apply(version: Versioned, edit: Edit) -> Versioned:
            conflicts = _conflicts_in(version)
            decided = {c.route: choices[c.route] for c in conflicts if c.route in choices and c in asked}
            for conflict in reversed(conflicts):  # Inner fields first: deciding an outer one can remove them.
                figure = _figure(conflict)
                kept = [e for route, e in decided.items() if figure and (route[:4], route[-1]) == figure]
                if chosen := decided.get(conflict.route) or next((e for e in kept if e in conflict.values), None):
                    version = version.decided(conflict.route, chosen, edit)
            return version

        with locked(self._lock_file), self._mutex:
            self._load()
            self.check()
            if self.is_synced:
                self._replica.exchange(self.path, OwnEdit(self._data, apply))
        self.refresh()

    def strays(self) -> list[Path]:
        """Versions that cannot be merged: copies that are unrelated or the user's own, and those that 0.1.0 kept."""
        with suppress(OSError):
            return sorted([*self._replica.strays, *self._kept.glob("*.json")])
        return []

    def settle(self, stray: Path) -> None:
        """Puts it out of sight, and keeps it."""
        with file_errors(stray):
            self._replica.put_away(stray.name, read_file(stray))
            delete(stray)
        self.refresh()

    def _note_loss(self) -> None:
        """Or the next save, even of a setting, would look as if the user had deleted every provider."""
        state = self._state.value
        if (is_lost := bool(state.editors) and self.is_lost) != state.config_lost:
            with suppress(AddiError), self._state.edit() as draft:
                draft.config_lost = is_lost

    def _blank(self) -> Config:
        config = Config()
        config.settings.stats_days = self._state.value.stats_days or config.settings.stats_days
        return config

    def _path_in(self, folder: str) -> Path:
        return Path(folder, SYNCED_NAME) if folder else self._local

    def _joining(self, target: Path) -> OwnEdit:
        """All that was chosen here counts as one edit, made beside whatever the folder's file has been through."""
        self.check()
        self._replica.forget()
        ours, there = self.value.model_copy(deep=True), self._parse(read_optional(target) or b"{}", target)
        sids = {(provider.id, model.public_id, model.id): model.sid for provider, model in there.all_models()}
        for provider, model in ours.all_models():
            # Importing one file on two computers gives the same models different sids. Secret headers go by sid.
            if (sid := sids.get((provider.id, model.public_id, model.id))) and not model.extra_header:
                model.sid = model.sid if provider.model(sid) else sid
        ours.link_afresh()
        return _change(None, Config(), ours)

    def _stat(self) -> object:
        """The folder's own stamp shows that a conflicted copy has appeared."""
        return list(map(stamp_of, [self.path, *([self.path.parent, *self._replica.copies] if self.is_synced else ())]))

    def _read(self) -> bytes | None:
        return self._replica.exchange(self.path) if self.is_synced else super()._read()

    def _parse(self, data: bytes, path: Path | None = None) -> Config:
        config = super()._parse(data, path)
        (config.model_extra or {}).pop(SECTION, None)
        return config

    def _save(self, draft: Config, before: Config, base: bytes) -> None:
        if self.is_synced:
            with self._mutex:
                self._replica.exchange(self.path, _change(base, before, draft))
        else:
            super()._save(draft.model_copy(update={"revisions": draft.revisions[-REVISIONS:]}), before, base)

    def _keep_spare(self, data: bytes) -> None:
        if not self.is_synced:
            super()._keep_spare(data)


def _change(base: bytes | None, before: Config, after: Config) -> OwnEdit:
    old, new = (content_of(config, with_defaults=True) for config in (before, after))
    revisions = [revision for revision in after.revisions if revision not in before.revisions]
    return OwnEdit(base, lambda version, edit: version.edited(old, new, edit), revisions)


def _conflicts_in(version: Versioned) -> list[FieldConflict]:
    return [FieldConflict(route, {node.edit: node.content, **node.rivals}) for route, node in version.root.conflicts()]


def _figure(conflict: FieldConflict) -> tuple[Route, str] | None:
    """For a conflict in a model's `origins`: the model, and the field that it is about."""
    route = conflict.route
    return (route[:4], route[5]) if len(route) > 5 and route[4] == "origins" else None
