"""Reads and saves a file that its own program may write at any moment."""

import json
import os
import stat
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from time import sleep

from pydantic import Field

from addi_desktop.clients.editing.claims import Claim, ClaimedText, Safekeeping
from addi_desktop.clients.editing.json_text import JsonText
from addi_desktop.clients.editing.toml_text import TomlText
from addi_desktop.config.store import Stored, describe
from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import delete, patiently, read_optional, write_atomic

#: A program's lock that is this old was left by a crash.
STALE_SECONDS = 10


class FileRecord(Stored):
    claims: list[Claim] = Field(default_factory=list)
    #: What Addi created: the file, and then the folders above it.
    created: list[str] = Field(default_factory=list)
    #: Its permissions before the token was put in it.
    mode: int | None = None


class WrittenMeanwhile(AddiError):
    def __init__(self, path: Path) -> None:
        super().__init__("busy", Phrase("Another program keeps writing {path}. Try again in a moment.", path=path))


class UserFile:
    """A `private` one is owner-only while Addi has keys in it. One that `has_lock` is written under FILE.lock."""

    def __init__(
        self, path: Path, record: FileRecord, safe: Safekeeping, private: bool = False, has_lock: bool = False
    ) -> None:
        self.path, self._private, self._has_lock = path, private, has_lock
        self._original, self._record = read_optional(path), record.model_copy(deep=True)
        with self.reading():
            text = (TomlText if path.suffix == ".toml" else JsonText)((self._original or b"").decode())
        self.keys = ClaimedText(text, self._record.claims, safe)
        with file_errors(path):
            if self._original is None and not record.created:
                target = path.resolve()
                self._record.created = [*map(str, takewhile(lambda p: not p.exists(), (target, *target.parents)))]
            if private and self._original is not None and record.mode is None:
                self._record.mode = stat.S_IMODE(path.stat().st_mode)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turns a failure to make sense of the file into an error that names it."""
        try:
            yield
        except (ValueError, RecursionError) as error:
            cause = describe(error)
            if isinstance(error, tomllib.TOMLDecodeError):
                cause = Phrase("invalid TOML: {cause}", cause=error)
            phrase = Phrase(
                "{path} cannot be read ({cause}) and is left as it is. Correct it, then try again.",
                path=self.path,
                cause=cause,
            )
            raise AddiError("editor_file_damaged", phrase) from None

    @property
    def is_changed(self) -> bool:
        return self.keys.text.text.encode() != (self._original or b"")

    def record(self, is_saved: bool) -> FileRecord:
        """Before the file is saved, the record has to fit both the old text and the new."""
        if is_saved:
            claims = [claim.model_copy(update={"is_pending": False}) for claim in self.keys.claims]
        else:
            now = {json.dumps(claim.path) for claim in self.keys.claims}
            claims = [*(old for old in self.keys.released if json.dumps(old.path) not in now), *self.keys.claims]
        return self._record.model_copy(update={"claims": claims})

    def save(self) -> None:
        if not self.is_changed:
            return
        path, data, record, is_left = self.path, self.keys.text.text.encode(), self._record, not self.keys.claims
        if self._original is not None and not os.access(path, os.W_OK):
            raise AddiError("file_error", Phrase("{path} is read-only and is left as it is.", path=path))
        with file_errors(path), self._locked():
            if read_optional(path) != self._original:
                raise WrittenMeanwhile(path)
            if is_left and record.created and not data:
                delete(path.resolve())
            else:
                write_atomic(path, data, self._private and not is_left)
                if is_left and record.mode is not None:
                    path.chmod(record.mode)
        with suppress(OSError):
            for folder in record.created[1:] if is_left else ():
                Path(folder).rmdir()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Node's usual lock is a folder."""
        lock, is_mine = self.path.with_name(f"{self.path.name}.lock"), False
        deadline = time.monotonic() + STALE_SECONDS
        while self._has_lock and not is_mine and self._original is not None:
            try:
                patiently(lock.mkdir)  # Windows refuses it while the last one is being deleted.
                is_mine = True
            except FileExistsError:
                with suppress(FileNotFoundError):
                    if time.time() - lock.stat().st_mtime > STALE_SECONDS or time.monotonic() > deadline:
                        break
                sleep(0.02)
        try:
            yield
        finally:
            if is_mine:
                patiently(lock.rmdir)
