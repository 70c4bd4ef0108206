"""This computer's version of a synced config, which is its spare copy, and the exchange with the synced folder.

A sync program may replace the file with any other version at any time. So an edit is first saved in the spare copy,
and whatever is found in the folder is merged into that. The file is written only if it then lacks something.
"""

import logging
import platform
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from addi_desktop.config.store import damage, parse_document
from addi_desktop.config.sync.file import SyncedFile
from addi_desktop.config.sync.merge import digest
from addi_desktop.config.sync.outside_edits import History
from addi_desktop.config.sync.round import OwnEdit, Round
from addi_desktop.config.types import Config
from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import delete, locked, read_optional, write_atomic

log = logging.getLogger(__name__)

#: Other conflicted copies are numbered or named after a computer, and look just like copies that the user made.
_CONFLICTED = re.compile("conflict|冲突", re.IGNORECASE)


class Replica:
    """`copies` are the files beside the synced one, and `strays` those of them that are not merged.

    `needed` gives the revisions that must stay in the config if they are there.
    """

    def __init__(self, spare: Path, needed: Callable[[], set[str]]) -> None:
        self._spare, self._needed = spare, needed
        self._history_file = spare.with_name("sync.json")
        self.copies: list[Path] = []
        self.strays: list[Path] = []
        self._merged: set[bytes] = set()

    def exchange(self, path: Path, edit: OwnEdit | None = None, may_create: bool = False) -> bytes:
        """Returns the merged config. An edit that cannot be written to both places is not made."""
        with locked(self._spare.with_name("sync.lock")):
            data, spare = read_optional(path), read_optional(self._spare)
            if data is None and not may_create:
                phrase = Phrase(
                    "{path} is missing, so Addi uses its last good copy. "
                    "Wait for the sync, or stop syncing in Settings.",
                    path=path,
                )
                raise AddiError("file_missing", phrase)
            copies = self._new_copies(path)
            if data and data == spare and not (edit or copies):
                return data
            file, history, ours = None if data is None else self.read(data, path), self._history(), None
            if spare and not (edit and edit.base is None):
                with suppress(AddiError):
                    ours = self.read(spare, self._spare)
            merging = Round(history, lambda data: self.read(data, path), ours)
            if file and ours and history.has_gap(file):  # That the file descends from ours is then only a guess.
                self.put_away(self._spare.name, ours.data)
            if edit:
                merging.edit(edit, file)
            conflicted = [found for copy, found in copies.items() if _CONFLICTED.search(copy.name)]
            merged = merging.finish(file, copies.values(), conflicted, self._needed())
            self.strays = [copy for copy, found in copies.items() if not merging.may_merge(found, conflicted)]
            try:
                self._save(merged, spare, path if merging.is_behind else None, history)
            except AddiError as error:
                if edit or not file:
                    raise
                log.warning("The merged config could not be saved: %s", error)
            else:
                for copy in copies.keys() - self.strays:
                    self._done_with(copy, copies[copy].data)
            return merged

    def forget(self) -> None:
        with file_errors(self._history_file):
            delete(self._history_file)
        self.copies, self.strays, self._merged = [], [], set()

    def put_away(self, name: str, data: bytes) -> None:
        write_atomic(self._spare.with_name("conflicts") / "settled" / f"{digest(data.hex())} {name}", data)

    def read(self, data: bytes, path: Path) -> SyncedFile:
        with damage(path, self._spare):
            return SyncedFile.read(data, parse_document(Config, data, path, self._spare))

    def _new_copies(self, path: Path) -> dict[Path, SyncedFile]:
        """One that is half-written is looked at again when it changes."""
        found, self.strays = {}, []
        with suppress(OSError):
            self.copies = sorted(p for p in path.parent.glob(f"{path.stem}?*.json") if ".damaged-" not in p.name)
        for copy in self.copies:
            with suppress(AddiError):
                if (data := read_optional(copy)) and data not in self._merged:
                    found[copy] = self.read(data, copy)
        return found

    def _done_with(self, copy: Path, data: bytes) -> None:
        if _CONFLICTED.search(copy.name):
            with suppress(AddiError, OSError):
                self.put_away(copy.name, data)
                delete(copy)
                return
        self._merged.add(data)

    def _history(self) -> History:
        history = History()
        with suppress(AddiError, ValidationError):
            history = History.model_validate_json(read_optional(self._history_file) or b"")
        if history.spare_stamp != self._spare_stamp():
            # The state was copied, restored or lost. Numbering on could give two edits one name, and lose them both.
            history.writer = secrets.token_hex(4)
        return history

    def _spare_stamp(self) -> str:
        with suppress(OSError):
            stat = self._spare.stat()
            return digest(platform.node(), stat.st_ino, stat.st_ctime_ns, stat.st_mtime_ns)
        return secrets.token_hex(4)

    def _save(self, merged: bytes, spare: bytes | None, path: Path | None, history: History) -> None:
        if merged != spare:
            write_atomic(self._spare, merged)
        try:
            if path:
                write_atomic(path, merged)
        except AddiError:
            with file_errors(self._spare):
                write_atomic(self._spare, spare) if spare else delete(self._spare)
            raise
        if merged != spare:
            history.spare_stamp = self._spare_stamp()
            with suppress(AddiError):
                write_atomic(self._history_file, history.model_dump_json(exclude_defaults=True).encode())
