"""The catalogue in use: the one that ships with Addi, or the user's update."""

import datetime
import gzip
import io
import logging
import threading
import zlib
from collections.abc import Callable
from pathlib import Path

import orjson

from addi_desktop import ASSETS
from addi_desktop.catalog.condense import condense
from addi_desktop.catalog.lookup import Catalog
from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import open_file, read_optional, stamp_of, write_atomic

log = logging.getLogger(__name__)

SOURCE_URL = "https://models.dev/api.json"
SHIPPED = ASSETS / "resources" / "catalog" / "models.jsonl"
#: About five times the size of the public catalogue.
MAX_SOURCE_BYTES = 32 * 1024 * 1024


class CatalogStore:
    """Nothing is read until `value` is first asked for. It may be used from any thread.

    `listeners` are called after an update, on the thread that made or noticed it.
    """

    def __init__(self, state_folder: Path) -> None:
        self.listeners: list[Callable[[], None]] = []
        self._path = state_folder / "catalog.jsonl"
        self._value: Catalog | None = None
        self._stamp: object = None
        self._loading = threading.Lock()

    @property
    def value(self) -> Catalog:
        if not (value := self._value):
            with self._loading:
                if not (value := self._value):
                    self._stamp = self._stat()
                    self._value = value = self._load()
        return value

    def refresh(self) -> bool:
        """Follows an update that another process made, and returns whether there was one."""
        if changed := self._value is not None and self._stat() != self._stamp:
            self._changed()
        return changed

    def replace_from(self, file: Path) -> Catalog:
        with file_errors(file), open_file(file) as opened:
            source = opened.read(MAX_SOURCE_BYTES + 1)
        return self.replace(source)

    def replace(self, source: bytes) -> Catalog:
        """Takes models.dev's `api.json`, also in gzip. If it cannot be used, the old one stays. This blocks."""
        # With a clock that is behind, the update would count as older than the one that ships.
        saved = max(datetime.date.today().isoformat(), Catalog(SHIPPED.read_bytes()).saved)
        try:
            condensed = condense(_unpacked(source), saved)
        except (ValueError, RecursionError, orjson.JSONEncodeError, EOFError, gzip.BadGzipFile, zlib.error):
            phrase = Phrase("This is not a whole models.dev catalogue (api.json), so the old one stays.")
            raise AddiError("file_damaged", phrase) from None
        write_atomic(self._path, condensed)
        self._changed()
        return self.value

    def _changed(self) -> None:
        with self._loading:
            self._value = None
        for listener in tuple(self.listeners):
            listener()

    def _load(self) -> Catalog:
        """An update stands until a release of Addi ships a later one."""
        shipped = Catalog(SHIPPED.read_bytes())
        try:
            updated = Catalog(data) if (data := read_optional(self._path)) else None
        except (AddiError, ValueError, LookupError, TypeError):
            log.warning("%s cannot be read, so the catalogue that ships with Addi is used", self._path)
            return shipped
        return updated if updated and updated.saved >= shipped.saved else shipped

    def _stat(self) -> object:
        return stamp_of(self._path)


def _unpacked(source: bytes) -> bytes:
    if source.startswith(b"\x1f\x8b") and len(source) <= MAX_SOURCE_BYTES:
        with gzip.open(io.BytesIO(source)) as packed:
            source = packed.read(MAX_SOURCE_BYTES + 1)
    if len(source) > MAX_SOURCE_BYTES:
        phrase = Phrase("The catalogue is larger than {size} MB, so the old one stays.", size=MAX_SOURCE_BYTES >> 20)
        raise AddiError("too_large", phrase)
    return source
