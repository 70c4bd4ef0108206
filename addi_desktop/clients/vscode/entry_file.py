"""Adds, updates and removes Addi's entry in one of VS Code's files, leaving every other byte as it is."""

from addi_desktop.clients.vscode.entries import EditorEntry
from addi_desktop.config import jsonc
from addi_desktop.config.home import Home
from addi_desktop.config.state import INSTALLATION_HEADER, Scaffold
from addi_desktop.config.store import describe
from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import delete, read_optional, write_atomic


class EntryFile:
    """A file's text, and Addi's entry in it."""

    def __init__(self, entry: EditorEntry, installation: str) -> None:
        self.entry, self.installation = entry, installation
        self.original = read_optional(entry.path)
        try:
            self.text = (self.original or b"").decode()
            self.root = jsonc.parse(self.text)
            if self.root and not isinstance(self.root.value, entry.root):
                raise ValueError(Phrase("its top level is of the wrong type"))
            for node in (self._section, self.found and self.found[1]):
                if node and not isinstance(node.value, dict):
                    raise ValueError(Phrase("{field} has a wrong type or value", field=node.key))
        except ValueError as error:
            phrase = Phrase(
                "{path} cannot be read ({cause}) and is left as it is. Correct it, then try again.",
                path=entry.path,
                cause=describe(error),
            )
            raise AddiError("editor_file_damaged", phrase) from None

    @property
    def found(self) -> tuple[jsonc.JsonNode, jsonc.JsonNode] | None:
        return self.entry.find(self.root) if self.root else None

    @property
    def _section(self) -> jsonc.JsonNode | None:
        return self.root.member(self.entry.section) if self.root and self.entry.section else None

    @property
    def is_foreign(self) -> bool:
        owners = self.entry.headers_in(self.found[1].value) if self.found else []
        ours = (isinstance(h, dict) and h.get(INSTALLATION_HEADER) == self.installation for h in owners)
        return bool(owners) and not any(ours)

    @property
    def is_changed(self) -> bool:
        return self.text.encode() != (self.original or b"")

    def is_stale(self, home: Home) -> bool:
        old = self.found[1].value if self.found else None
        return isinstance(old, dict) and old | self.entry.fields(home, old) != old

    def refuse_foreign(self) -> None:
        if self.is_foreign:
            phrase = Phrase(
                "{path} has an Addi entry from another installation; Settings Sync can bring one. "
                "It is left as it is unless you replace it (on the Clients page, or with addi connect --replace).",
                path=self.entry.path,
            )
            raise AddiError("foreign_entry", phrase)

    def add(self, home: Home, scaffolds: dict[str, Scaffold], replace: bool) -> None:
        """Notes in `scaffolds` what it added only to have a place for the entry."""
        entry = self.entry
        if replace and self.is_foreign:
            for name in entry.overriding:
                if self.found and (member := self.found[1].member(name)):
                    self._set(jsonc.remove(self.text, self.found[1], member))
        else:
            self.refuse_foreign()
        entry.note(home, None)
        if self.root is None:
            empty = "[\n]\n" if entry.root is list else "{\n}\n"
            text = (f"\n{empty}" if self.text.strip("\ufeff") else empty).replace("\n", jsonc.newline_of(self.text))
            scaffolds[str(entry.path)] = Scaffold(text=text, new_file=self.original is None)
            self._set(self.text + text)
        assert self.root
        if entry.section and not self._section:
            scaffolds[f"{entry.path}#{entry.section}"] = Scaffold()
            self._set(jsonc.append(self.text, self.root, {}, entry.section))
        if not self.found:
            self._set(entry.add(self.text, self.root, entry.fields(home, {})))
        self.update(home)

    def update(self, home: Home) -> None:
        assert self.found
        for name, value in self.entry.fields(home, self.found[1].value).items():
            member = self.found[1].member(name)
            if member is None:
                self._set(jsonc.append(self.text, self.found[1], value, name))
            elif member.value != value:
                self._set(jsonc.replace(self.text, member, value))

    def remove(self, scaffolds: dict[str, Scaffold]) -> None:
        """Takes out the entry and its scaffolds, and saves."""
        assert self.found
        path = self.entry.path
        self._set(jsonc.remove(self.text, *self.found))
        added, section = scaffolds.pop(f"{path}#{self.entry.section}", None), self._section
        if added and self.root and section and not self.text[section.value_start + 1 : section.end - 1].strip():
            self._set(jsonc.remove(self.text, self.root, section))
        scaffold = scaffolds.pop(str(path), None)
        if scaffold and self.text.endswith(scaffold.text):
            self._set(self.text.removesuffix(scaffold.text))
        if scaffold and scaffold.new_file and not self.text:
            with file_errors(path):
                delete(path.resolve())
        else:
            self.save()

    def save(self) -> None:
        if self.is_changed:
            write_atomic(self.entry.path, self.text.encode(), private=bool(self.found))  # The entry has the token.

    def _set(self, text: str) -> None:
        self.text, self.root = text, jsonc.parse(text)
