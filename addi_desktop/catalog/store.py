"""The catalogue in use: the one that ships with Addi, or the user's update."""

import datetime
import logging
from pathlib import Path

from addi_desktop import ASSETS
from addi_desktop.catalog.condense import condense
from addi_desktop.catalog.lookup import Catalog
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import read_optional, write_atomic

log = logging.getLogger(__name__)

SHIPPED = ASSETS / "resources" / "catalog" / "models.jsonl"
#: About five times the size of the public catalogue.
MAX_SOURCE_BYTES = 32 * 1024 * 1024


class CatalogStore:
    """Nothing is read until `value` is first asked for. It may be used from any thread."""

    def __init__(self, state_folder: Path) -> None:
        self._path = state_folder / "catalog.jsonl"
        self._value: Catalog | None = None
        self._stamp: object = None

    @property
    def value(self) -> Catalog:
        if not (value := self._value):
            self._stamp = self._stat()
            self._value = value = self._load()
        return value

    def refresh(self) -> bool:
        """Follows an update that another process made, and returns whether there was one."""
        if changed := self._value is not None and self._stat() != self._stamp:
            self._value = None
        return changed

    def replace(self, source: bytes) -> Catalog:
        """Takes models.dev's `api.json`. If it cannot be used, the catalogue in use stays. This blocks."""
        if len(source) > MAX_SOURCE_BYTES:
            raise AddiError(
                "too_large",
                Phrase("The catalogue is larger than {size} MB, so the old one stays.", size=MAX_SOURCE_BYTES >> 20),
            )
        try:
            condensed = condense(source.removeprefix(b"\xef\xbb\xbf"), datetime.date.today().isoformat())
        except ValueError:
            phrase = Phrase("This is not a whole models.dev catalogue (api.json), so the old one stays.")
            raise AddiError("file_damaged", phrase) from None
        write_atomic(self._path, condensed)
        self._value = None
        return self.value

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
        try:
            stat = self._path.stat()
        except OSError:
            return None
        return stat.st_mtime_ns, stat.st_size, stat.st_ino
