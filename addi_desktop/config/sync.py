"""The config file, which may sit in a folder that another program syncs between computers."""

import hashlib
import secrets
from contextlib import suppress
from pathlib import Path

from addi_desktop.config.state import State
from addi_desktop.config.store import Store
from addi_desktop.config.types import Config
from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import locked, read_optional, write_atomic
from addi_desktop.system.paths import Paths

#: Not `config.json`, which a shared folder may have for something else.
SYNCED_NAME = "addi-desktop.json"
REVISIONS = 50


class ConfigStore(Store[Config]):
    """When a file arrives that does not descend from the last one seen here, that one is kept as a conflict."""

    def __init__(self, paths: Paths, state: Store[State]) -> None:
        self._local, self._state, self._conflicts = paths.config / "config.json", state, paths.state / "conflicts"
        super().__init__(Config, self._path_in(state.value.synced_folder), paths.state, "config")

    @property
    def is_synced(self) -> bool:
        return self.path != self._local

    def refresh(self) -> None:
        self.path = self._path_in(self._state.value.synced_folder)
        super().refresh()

    def use_folder(self, folder: Path | None) -> None:
        """Moves the config to a synced folder, adding to any that is there, or with None back to this computer."""
        chosen = str(folder.resolve()) if folder else ""
        target = self._path_in(chosen)
        self.refresh()
        if target == self.path:
            return
        with locked(self._lock_file):
            if not self.is_synced:
                self.check()
            merged = self.value
            if folder and (there := read_optional(target)) is not None:
                merged = self._parse(there, target)
                merged.providers += [p for p in self.value.providers if not merged.provider(p.id)]
            self._write(target, Config.model_validate(merged.model_dump()))
        with self._state.edit() as state:
            state.synced_folder = chosen
        self.refresh()
        if folder:
            with file_errors(self._local):
                self._local.unlink(missing_ok=True)

    def conflicts(self) -> list[Path]:
        """Versions that lost to another: those kept here, and the copies that sync programs put beside the file."""
        with suppress(OSError):
            beside = self.path.parent.glob(f"{self.path.stem}?*.json") if self.is_synced else ()
            return sorted(path for path in (*beside, *self._conflicts.glob("*.json")) if ".damaged-" not in path.name)
        return []

    def settle(self, conflict: Path) -> None:
        """Puts a conflict out of sight, and keeps it."""
        with file_errors(conflict):
            write_atomic(self._conflicts / "settled" / f"{secrets.token_hex(4)} {conflict.name}", conflict.read_bytes())
            conflict.unlink()

    def _path_in(self, folder: str) -> Path:
        return Path(folder, SYNCED_NAME) if folder else self._local

    def _read(self) -> bytes | None:
        data = super()._read()
        if data is None and self.is_synced:
            phrase = Phrase(
                "{path} is missing, so Addi uses its last good copy. Wait for the sync, or stop syncing in Settings.",
                path=self.path,
            )
            raise AddiError("file_missing", phrase)
        return data

    def _write(self, path: Path, document: Config) -> None:
        revisions = [*document.revisions, secrets.token_hex(4)][-REVISIONS:]
        super()._write(path, document.model_copy(update={"revisions": revisions}))

    def _replacing(self, last_good: bytes) -> None:
        with suppress(AddiError):
            old = self._parse(last_good)
            forked = old.revisions and old.revisions[-1] not in self.value.revisions
            if forked and any(self.value.provider(provider.id) != provider for provider in old.providers):
                write_atomic(self._conflicts / f"config-{hashlib.sha256(last_good).hexdigest()[:8]}.json", last_good)
