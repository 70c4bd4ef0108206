"""Saved chats. Each is a small header, and a log to which every entry adds one line."""

import logging
import os
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from addi_desktop.agent.chat import VERSION, Chat, ChatEntry, Header
from addi_desktop.errors import InvalidInput, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import delete, patiently, read_file, read_optional, write_atomic

log = logging.getLogger(__name__)

TITLE_CHARACTERS = 80


def title_from(text: str) -> str:
    return " ".join(text.split())[:TITLE_CHARACTERS]


def typed_title(text: str) -> str:
    if not 0 < len(title := " ".join(text.split())) <= TITLE_CHARACTERS:
        raise InvalidInput(Phrase("Enter a title of up to {count} characters.", count=TITLE_CHARACTERS))
    return title


class Chats:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._saving = threading.Lock()  # A chat can be renamed while its turn saves it.

    def headers(self) -> list[Header]:
        """Newest first."""
        found = []
        for path in self._folder.glob("*.json"):
            try:
                found.append(Header.model_validate_json(read_file(path)).model_copy(update={"id": path.stem}))
            except (OSError, ValueError):
                log.warning("The chat %s cannot be read, and is left as it is", path)
        return sorted(found, key=lambda header: -header.updated)

    def load(self, header: Header) -> Chat:
        """A line that a crash cut short becomes an empty notice, so that the others keep their indexes."""
        entries = []
        for line in self.lines(header):
            try:
                entries.append(ChatEntry.model_validate_json(line))
            except ValueError:
                log.warning("An entry of the chat %s cannot be read", header.id)
                entries.append(ChatEntry(role="notice"))
        return Chat(header.model_copy(), entries)

    def lines(self, header: Header) -> list[bytes]:
        return [line for line in (read_optional(self._log(header)) or b"").split(b"\n") if line]

    def append(self, header: Header, entry: ChatEntry) -> None:
        with file_errors(path := self._log(header)):
            self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._folder.mkdir(0o700, exist_ok=True)
            header.version, header.updated = VERSION, time.time()
            self.save(header)
            # 0.1.0 fails on a field of `usage` that it does not know.
            line = entry.model_dump_json(exclude_defaults=True, exclude={"usage": {"cost"}}).encode()
            size = path.stat().st_size if path.exists() else 0
            try:
                with patiently(lambda: open(path, "ab", opener=partial(os.open, mode=0o600))) as file:
                    file.write(b"\n" + line)
            except OSError:
                with suppress(OSError):
                    os.truncate(path, size)  # Half a line would shift the numbers of all that follow.
                raise

    def save(self, header: Header) -> None:
        with self._saving:
            write_atomic(self._log(header).with_suffix(".json"), header.model_dump_json().encode())

    def delete(self, header: Header) -> None:
        for path in (self._log(header), self._log(header).with_suffix(".json")):
            with file_errors(path):
                delete(path)

    def _log(self, header: Header) -> Path:
        return self._folder / f"{header.id}.jsonl"
