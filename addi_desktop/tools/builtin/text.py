"""Text files as the tools read and rewrite them."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import read_file

MAX_FILE_BYTES = 10 * 1024 * 1024
BOM = "\ufeff"
NEWLINE = re.compile(r"\r\n|\n|\r")


def check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        phrase = Phrase("{path} is over the limit of {size} MB for a file.", path=name, size=MAX_FILE_BYTES >> 20)
        raise AddiError("too_large", phrase)


def read_bytes(path: Path, name: str) -> bytes:
    """`name` is what errors call it."""
    with file_errors(Path(name)):
        check_size(path.stat().st_size, name)
        if not path.is_file():  # Opening a pipe would wait for ever.
            raise AddiError("not_a_file", Phrase("{path} is not a file.", path=name))
        return read_file(path)


def lines_of(text: str) -> list[str]:
    """As editors number them; `str.splitlines` would also split at a form feed."""
    lines = NEWLINE.split(text)
    return lines if lines[-1] else lines[:-1]


def line_ends(text: str) -> str:
    names = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}
    return " and ".join(names[end] for end in sorted(set(NEWLINE.findall(text))))


@dataclass(frozen=True)
class TextFile:
    """`text` has the file's own line ends, and no BOM."""

    text: str
    bom: str = ""

    @classmethod
    def read(cls, path: Path, name: str) -> "TextFile":
        return cls.decode(read_bytes(path, name), name)

    @classmethod
    def decode(cls, data: bytes, name: str) -> "TextFile":
        try:
            text = data.decode()
        except UnicodeError:
            text = "\0"
        if "\0" in text:
            raise AddiError("not_text", Phrase("{path} is not UTF-8 text, so it is left alone.", path=name))
        return cls(text.removeprefix(BOM), BOM if text.startswith(BOM) else "")

    @property
    def newline(self) -> str:
        counts = Counter(NEWLINE.findall(self.text))
        return counts.most_common(1)[0][0] if counts else "\n"

    def fitted(self, new: str) -> str:
        """With this file's line ends. In a file that mixes them, a line that stays keeps its own."""
        own = dict(zip(NEWLINE.split(self.text), NEWLINE.findall(self.text), strict=False))
        if not own:
            return new
        *whole, rest = NEWLINE.split(new)
        usual = self.newline
        return "".join(line + (own.get(line, usual) if line else usual) for line in whole) + rest

    def encode(self, text: str) -> bytes:
        return (self.bom + (text.removeprefix(BOM) if self.bom else text)).encode()
