"""A versioned JSON file that the app and the commands share safely."""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import locked, read_optional, stamp_of, write_atomic

log = logging.getLogger(__name__)


class Stored(BaseModel):
    """Stored in camelCase. Fields that this version does not know are kept."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, extra="allow", defer_build=True
    )


class Document(Stored):
    version: int = 1


D = TypeVar("D", bound=Document)


def describe(error: ValueError | RecursionError) -> Phrase | str:
    """Where data went wrong and why. It never quotes the data, which may hold a key."""
    if isinstance(error, json.JSONDecodeError):
        return Phrase("invalid JSON at line {line}, column {column}", line=error.lineno, column=error.colno)
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        if first["type"] == "value_error":
            return f"{field}: {first['ctx']['error']}".removeprefix(": ")
        if first["type"] == "missing":
            return Phrase("{field} is missing", field=field)
        return Phrase("{field} has a wrong type or value", field=field or "JSON")
    if isinstance(error, RecursionError):
        return Phrase("it is nested too deeply")
    return Phrase("it is not UTF-8 text") if isinstance(error, UnicodeError) else str(error)


def _dump(document: Document) -> bytes:
    return document.model_dump_json(indent=2).encode() + b"\n"


@contextmanager
def damage(path: Path, spare: Path) -> Iterator[None]:
    """Turns a failure to make sense of a file into an error that names it."""
    try:
        yield
    except (ValueError, RecursionError) as error:
        phrase = Phrase(
            "{path} is damaged ({cause}) and is left as it is. Correct it, or replace it with {spare}.",
            path=path,
            cause=describe(error),
            spare=spare,
        )
        raise AddiError("file_damaged", phrase) from None


def parse_document(kind: type[D], data: bytes, path: Path, spare: Path) -> D:
    with damage(path, spare):
        raw = json.loads(data, object_hook=lambda found: found)  # In the hook, other threads get their turns.
        version = raw.get("version") if isinstance(raw, dict) else None
        if isinstance(version, int) and version > kind.model_fields["version"].default:
            phrase = Phrase("{path} was written by a newer Addi and is left as it is. Update Addi.", path=path)
            raise AddiError("file_newer", phrase)
        return kind.model_validate(raw)


class Store(Generic[D]):
    """Holds one document. `value` is a snapshot: read it freely from any thread, and change it through `edit`.

    While the file is damaged or from a newer Addi, `problem` says so, `value` is the last good copy,
    and edits are refused. `listeners` are called after every change, on the thread that noticed it.
    If the file is missing, a store that `restores` puts the last good copy there, and any other starts afresh.
    """

    def __init__(self, kind: type[D], path: Path, private: Path, name: str = "", restores: bool = False) -> None:
        self.path = path
        self.last_good = private / f"{name or path.stem}.last-good.json"
        self.listeners: list[Callable[[], None]] = []
        self.problem: AddiError | None = None
        #: What `value` was read from.
        self._data = b""
        self._kind, self._restores = kind, restores
        self.value = self._blank()
        self._lock_file = private / f"{name or path.stem}.lock"
        self._mutex = threading.RLock()
        self._stamp: object = self._stat()
        self._load()

    def refresh(self) -> None:
        """Follows a change made from outside. When there is none, it costs no more than a look at the stamps."""
        if self._stat() != self._stamp:
            with self._mutex:
                self._stamp = self._stat()
                self._load()
            self._notify()

    def check(self) -> None:
        if self.problem:
            raise self.problem.with_traceback(None)

    @contextmanager
    def edit(self) -> Iterator[D]:
        """Yields a copy of the newest value, and saves it unless the block raises."""
        with locked(self._lock_file):
            with self._mutex:
                self._load()
                self.check()
                before, base = self.value, self._data
            draft = before.model_copy(deep=True)
            yield draft
            draft = self._parse(_dump(draft))  # What is written has passed the validators.
            if draft != before or not self.path.exists():
                self._save(draft, before, base)
            with self._mutex:
                self._stamp = self._stat()
                self._load()
        self._notify()

    def restore(self) -> Path:
        """Moves a damaged file aside, goes back to the last good copy, and returns where the damaged one is."""
        aside = self.path.with_name(f"{self.path.stem}.damaged-{time.strftime('%Y%m%d-%H%M%S')}.json")
        with locked(self._lock_file), file_errors(self.path):
            if (damaged := read_optional(self.path)) is not None:
                write_atomic(aside, damaged)
            write_atomic(self.path, self._data or _dump(self.value))
        self.refresh()
        return aside

    def _blank(self) -> D:
        """What stands in when there is nothing to read."""
        return self._kind()

    def _read(self) -> bytes | None:
        data = read_optional(self.path)
        if data is None and self._restores and (data := read_optional(self.last_good)):
            if self.path.is_symlink():  # Its drive may only be away, and nothing must be written in its place.
                raise AddiError("file_missing", Phrase("{path} links to a file that is missing.", path=self.path))
            write_atomic(self.path, data)
            log.warning("%s was missing, and was restored from its spare copy", self.path)
        return data

    def _save(self, draft: D, before: D, base: bytes) -> None:
        """The edit started from `before`, which was read from `base`."""
        self._write(self.path, draft)

    def _write(self, path: Path, document: D) -> None:
        write_atomic(path, _dump(document))

    def _stat(self) -> object:
        return stamp_of(self.path)

    def _load(self) -> None:
        try:
            data = self._read()
            if not data or data != self._data:
                self.value, self._data = (self._blank(), b"") if data is None else (self._parse(data), data)
        except AddiError as error:
            self.problem = error
            with suppress(AddiError):
                spare = read_optional(self.last_good) or b""
                self.value, self._data = self._parse(spare), spare
            return
        self.problem = None
        try:
            self._keep_spare(self._data)
        except AddiError as error:
            log.warning("No spare copy was kept: %s", error)

    def _keep_spare(self, data: bytes) -> None:
        # Read once more, because another process may have saved both files in the meantime.
        if data and data != read_optional(self.last_good) and data == read_optional(self.path):
            write_atomic(self.last_good, data)

    def _parse(self, data: bytes, path: Path | None = None) -> D:
        return parse_document(self._kind, data, path or self.path, self.last_good)

    def _notify(self) -> None:
        for listener in tuple(self.listeners):
            listener()
