"""The files through which a step sets outputs, variables and PATH."""

import codecs
import secrets
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import open_file
from addi_desktop.system.text import OutputDecoder

MAX_BYTES = 1024 * 1024
NAMES = ("OUTPUT", "ENV", "PATH", "STEP_SUMMARY")


class CommandFiles:
    """One step's own set. `data` are texts from the model: line breaks inside them never start an entry."""

    def __init__(self, stem: Path, data: Collection[str]) -> None:
        self._paths = {name: stem.with_name(f"{stem.name}-{name.lower()}") for name in NAMES}
        self._data = data
        for path in self._paths.values():
            path.touch()

    @property
    def variables(self) -> dict[str, str]:
        return {f"{prefix}_{name}": str(path) for name, path in self._paths.items() for prefix in ("GITHUB", "ADDI")}

    def text(self, name: str) -> str:
        with file_errors(self._paths[name]):
            if not self._paths[name].is_file():
                return ""
            with open_file(self._paths[name]) as file:
                data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise AddiError("too_large", Phrase("{file} may hold up to 1 MB.", file=f"GITHUB_{name}"))
        decoder = OutputDecoder()  # Windows PowerShell's Add-Content, for one, writes in the system's code page.
        text = decoder.decode(data.removeprefix(codecs.BOM_UTF8)) + decoder.decode(b"", final=True)
        return text.replace("\r\n", "\n") if sys.platform == "win32" else text

    def entries(self, name: str) -> dict[str, str]:
        return parse_entries(self.text(name), f"GITHUB_{name}", self._data)

    def folders(self) -> list[str]:
        return [line for line in split_lines(self.text("PATH"), self._data) if line]


def split_lines(text: str, data: Collection[str]) -> list[str]:
    """Splits at line breaks, except inside one of the `data` texts."""
    guard = secrets.token_hex(16)
    forms = {form.rstrip("\n") for value in data for form in (value, value.replace("\r\n", "\n"))}
    for value in sorted((form for form in forms if "\n" in form), key=len, reverse=True):
        text = text.replace(value, value.replace("\n", guard))
    return [line.replace(guard, "\n") for line in text.split("\n")]


def parse_entries(text: str, file: str, data: Collection[str] = ()) -> dict[str, str]:
    entries, lines = {}, iter(split_lines(text, data))
    for line in filter(None, lines):
        name, equals, value = line.partition("=")
        if "<<" in name:
            name, _, delimiter = line.partition("<<")
            body = []
            while (following := next(lines, None)) != delimiter or not delimiter:
                if following is None:
                    phrase = Phrase(
                        "In {file}, {name} lacks its closing line {delimiter}",
                        file=file,
                        name=name,
                        delimiter=delimiter,
                    )
                    raise AddiError("invalid_entry", phrase)
                body.append(following)
            value, equals = "\n".join(body), "="
        if not (name and equals) or "\n" in name:
            phrase = Phrase("In {file}, this is neither name=value nor name<<END: {line}", file=file, line=line[:200])
            raise AddiError("invalid_entry", phrase)
        entries[name] = value
    return entries


def format_entries(entries: Mapping[str, str]) -> str:
    """The inverse of `parse_entries`. No value can end its own entry."""
    lines = []
    for name, value in entries.items():
        delimiter = "EOF"
        while delimiter in value:
            delimiter = f"EOF_{secrets.token_hex(4)}"
        lines.append(
            f"{name}={value}" if len(f"{value}.".splitlines()) == 1 else f"{name}<<{delimiter}\n{value}\n{delimiter}"
        )
    return "".join(f"{line}\n" for line in lines)
