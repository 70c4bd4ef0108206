"""Which of the system keyring's entries are this home's, wherever its folder has been moved or copied to.

The name of its service is in `keyring.json`, which travels with the folder, so a copy or a backup has the same name.
One folder owns it: the one in which it was given or, once the home has moved, the one that a note in the keyring names.
A home in any other folder takes the name over if that folder no longer has it. If it does, the newcomer takes a new
name, and copies the entries there.
"""

import hashlib
import json
import os
import secrets
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote_to_bytes

from addi_desktop.config.secrets.keychain import SystemKeyring
from addi_desktop.config.store import Document, Store, Stored
from addi_desktop.errors import AddiError, file_errors
from addi_desktop.system.files import read_file
from addi_desktop.system.paths import Paths

RECORD = "keyring.json"
#: The note's name. No slot has it, since those hold a space.
OWNER = "owner"


class StateFolder(Stored):
    #: Percent-encoded, since a path need not be Unicode.
    path: str
    device: int
    inode: int

    @classmethod
    def at(cls, path: Path) -> Self:
        with file_errors(path):
            stat = path.stat()
        return cls(path=quote(os.fsencode(path)), device=stat.st_dev, inode=stat.st_ino)


class KeyringRecord(Document):
    service: str = ""
    named_in: StateFolder | None = None
    #: Where the home was when it last made sure of the name.
    claimed_in: StateFolder | None = None
    #: The service whose entries have yet to be copied to this one.
    copying_from: str = ""


class HomeKeyring:
    """This home's part of the system keyring. `names` gives the entries that it has there."""

    def __init__(self, paths: Paths, is_new: bool, names: Callable[[], Collection[str]]) -> None:
        self.system = SystemKeyring()
        self._folder, self._names, self._is_claimed = paths.state, names, False
        #: The name that 0.1.0 gives a home here. It also finds the keys again after the state folder is lost.
        self._by_path = f"Addi Desktop {hashlib.sha256(os.fsencode(paths.state)).hexdigest()[:12]}"
        self._store = Store(KeyringRecord, paths.state / RECORD, paths.state, restores=True)
        if not self._store.value.service:
            # A folder that the user chose may have held a home that was moved away, and still has that name.
            is_chosen = paths == Paths.under(paths.config)
            with suppress(AddiError), self._store.edit() as record:  # On a full disk, the next start does this.
                if not record.service:
                    self._name(record, _new_name() if is_new and is_chosen else self._by_path)

    def follow(self) -> None:
        """Claims the entries now if the folder is new, before another home deletes one. Otherwise it never blocks."""
        record = self._store.value
        with suppress(AddiError):  # Then the first use of a key does it.
            if (record.copying_from or record.claimed_in not in (None, StateFolder.at(self._folder))) and self._names():
                self.claim()

    def exists(self) -> bool:
        return self.system.exists()

    def get(self, name: str) -> str | None:
        try:
            self.claim()
        except AddiError as error:
            if error.code != "file_error":  # Reading takes nothing from another home, so a full disk need not stop it.
                raise
        record = self._store.value
        return self.system.get(record.copying_from or record.service or self._by_path, name)

    def put(self, name: str, value: str | None) -> None:
        self.claim()
        self.system.put(self._store.value.service or self._by_path, name, value)

    def clear(self, names: Collection[str]) -> None:
        """The note goes last: until then it keeps other homes off the entries."""
        for name in (*names, OWNER):
            self.put(name, None)

    @property
    def may_have_note(self) -> bool:
        return self._store.value.named_in != self._store.value.claimed_in

    def claim(self) -> None:
        """Makes sure that no other home uses its entries. Any step may be repeated."""
        if self._is_claimed:
            return
        self._store.refresh()
        record, here = self._store.value, StateFolder.at(self._folder)
        if not record.service:
            self._store.check()
        if record.claimed_in not in (None, here) or self._owner(record).path != here.path:
            with self._store.edit() as record:
                self._arrive(record, here)
        if self._store.value.copying_from:
            with self._store.edit() as record:
                for name in self._names() if record.copying_from else ():
                    self.system.put(record.service, name, self.system.get(record.copying_from, name))
                record.copying_from = ""
        self._is_claimed = True

    def _arrive(self, record: KeyringRecord, here: StateFolder) -> None:
        if not self._has_entries(record.copying_from or record.service) and self._has_entries(self._by_path):
            self._name(record, self._by_path)  # It was moved while it was 0.1.0's, and has been brought back.
        if (owner := self._owner(record)).path != here.path:
            if self._is_used_in(owner, record.service):
                self._name(record, _new_name(), record.copying_from or record.service)
            else:
                self.system.put(record.service, OWNER, None if here == record.named_in else here.model_dump_json())
        record.claimed_in = here

    def _name(self, record: KeyringRecord, service: str, copying_from: str = "") -> None:
        record.service, record.copying_from = service, copying_from
        record.named_in = record.claimed_in = StateFolder.at(self._folder)

    def _owner(self, record: KeyringRecord) -> StateFolder:
        with suppress(ValueError):
            return StateFolder.model_validate_json(self.system.get(record.service or self._by_path, OWNER) or "")
        return record.named_in or StateFolder.at(self._folder)

    def _is_used_in(self, owner: StateFolder, service: str) -> bool:
        """In doubt it is, since copying the entries takes nothing from anyone."""
        path = Path(os.fsdecode(unquote_to_bytes(owner.path)))
        with suppress(OSError, ValueError, LookupError, TypeError):
            if (path / RECORD).exists():
                return not path.samefile(self._folder) and json.loads(read_file(path / RECORD))["service"] == service
            around = (folder for folder in (self._folder, *path.parents) if folder.is_dir())
            is_unplugged = all(StateFolder.at(folder).device != owner.device for folder in around)
            return is_unplugged and self._has_entries(service)  # With none, the folder is on another computer.
        return True

    def _has_entries(self, service: str) -> bool:
        return any(self.system.get(service, name) for name in self._names())


def _new_name() -> str:
    return f"Addi Desktop {secrets.token_hex(6)}"
