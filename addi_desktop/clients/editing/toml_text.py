"""TOML. `tomllib` reads it, and this only finds where each key stands."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from addi_desktop.clients.editing.text import ABSENT, KeyPath, SettingsText, dotted
from addi_desktop.config.jsonc import newline_of

_STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\])*+"|'[^']*+\''''
_NAME = rf"(?:[\w-]++|{_STRING})"
_KEY = rf"{_NAME}(?:[ \t]*\.[ \t]*{_NAME})*"
_HEADER = re.compile(rf"\[\[?[ \t]*({_KEY})[ \t]*\]\]?")
_ASSIGNMENT = re.compile(rf"({_KEY})[ \t]*=[ \t]*")
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|[^\s,\[\]{{}}#\"']++(?: \d[^\s,\]}}#]*+)?|.", re.DOTALL)
_GAP = re.compile(r"(?:[\s\ufeff,]++|#[^\n]*+)*+")
_REST_OF_LINE = re.compile(r"[^\n]*\n?")


class _Statement(NamedTuple):
    """A key with its value, or a header, which has no `value_start` and is its own `table`."""

    path: KeyPath
    table: KeyPath
    start: int
    value_start: int
    end: int
    is_inline: bool = False


class TomlText(SettingsText):
    """A table that is replaced stays in place as comments, since its lines can be spread over the file."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._newline = newline_of(text)

    def put(self, path: KeyPath, value: Any) -> None:
        self._write(path, _render(value))

    def put_entry(self, path: KeyPath, fields: dict[str, Any]) -> None:
        if self._assignment(path) or self._holder(path):
            if not self._assignment(path):
                self.drop(path)
            self.put(path, fields)
            return
        text = self.text
        for start, end in map(self._lines, reversed(self._under(path))):
            text = text[:start] + re.sub(r"(?m)^(?!\Z)", _marker(path), text[start:end]) + text[end:]
        self._set(text)
        for name, value in fields.items():
            self.put((*path, name), value)

    def drop(self, path: KeyPath) -> None:
        while found := self._under(path):
            last, text = found[-1], self.text
            if last.is_inline:
                start, end = last.start, last.end
                if comma := re.compile(r"[ \t]*, ?").match(text, end):
                    end = comma.end()
                else:
                    start = len(re.sub(r",[ \t]*\Z", "", text[:start]))
                self._set(text[:start] + text[end:])
                continue
            start, end = self._lines(last)
            before = text[:start]
            if not last.value_start:
                before = re.sub(r"(?:(?<=\n)|(?<=^\ufeff)|^)\r?\n\Z", "", before)
            self._set(before + text[end:] if text[end - 1] == "\n" else re.sub(r"\r?\n\Z", "", before))

    def source(self, path: KeyPath) -> str:
        found = self._assignment(path)
        return self.text[found.value_start : found.end] if found else _render(self.get(*path))

    def restore(self, path: KeyPath, source: str) -> None:
        if not self._assignment(path):
            self.drop(path)
            with suppress(ValueError):  # The comments have been edited.
                self._set(re.sub(rf"(?m)^(\ufeff?){re.escape(_marker(path))}", r"\1", self.text))
            if self.get(*path) is not ABSENT:
                return
        self._write(path, source)

    def open(self, path: KeyPath, kind: type) -> None:
        """A table comes into being with its first key."""

    def is_bare(self, path: KeyPath) -> bool:
        return False

    def _parse(self, text: str) -> Any:
        value = tomllib.loads(text.removeprefix("\ufeff"))
        self._statements = list(_statements(text, 0, (), False))
        return value

    def _assignment(self, path: KeyPath) -> _Statement | None:
        return next((found for found in self._statements if found.path == path and found.value_start), None)

    def _holder(self, path: KeyPath) -> _Statement | None:
        """The innermost inline table that it would be in."""
        return next(filter(None, (self._assignment(path[:length]) for length in range(len(path) - 1, 0, -1))), None)

    def _under(self, path: KeyPath) -> list[_Statement]:
        """The outermost statements that make up this key."""
        return [
            found
            for found in self._statements
            if found.path[: len(path)] == path and not (found.is_inline and len(found.table) >= len(path))
        ]

    def _lines(self, found: _Statement) -> tuple[int, int]:
        return len(self.text[: found.start].rstrip(" \t")), _end(_REST_OF_LINE, self.text, found.end)

    def _write(self, path: KeyPath, source: str) -> None:
        text, parent = self.text, path[:-1]
        if found := self._assignment(path):
            self._set(text[: found.value_start] + source + text[found.end :])
            return
        if holder := self._holder(path):
            member = f"{_key(path[len(holder.path) :])} = {source}{', ' if self.get(*holder.path) else ''}"
            at = holder.value_start + 1
            self._set(text[:at] + member + text[at:])
            return
        # The table's own header and keys, or else dotted keys that make it up.
        beside = [s for s in self._under(parent) if not s.is_inline and len(s.table) <= len(parent)]
        if beside:
            self._insert(self._lines(beside[-1])[1], f"{_key(path[len(beside[-1].table) :])} = {source}")
        elif parent:
            self._insert(len(text), "", f"[{_key(parent)}]", f"{_key(path[-1:])} = {source}")
        else:  # At the top, but a schema's address has to stay first.
            self._insert(_end(re.compile(r"\ufeff?(#:[^\n]*\n)*"), text, 0), f"{_key(path)} = {source}")

    def _insert(self, at: int, *lines: str) -> None:
        before, newline = self.text[:at], self._newline
        added = newline.join(lines)
        is_line_start = before.endswith("\n") or not before.strip("\ufeff")
        self._set(before + (added + newline if is_line_start else newline + added) + self.text[at:])


def _statements(text: str, at: int, table: KeyPath, is_inline: bool) -> Iterator[_Statement]:
    """The text is known to be valid."""
    while text[(at := _end(_GAP, text, at)) : at + 1] not in ("", "}"):
        if header := _HEADER.match(text, at):
            table = _names(header[1])
            yield _Statement(table, table, at, 0, at := header.end())
            continue
        key = _ASSIGNMENT.match(text, at)
        assert key
        path, end, depth = table + _names(key[1]), key.end(), 0
        while depth or end == key.end():
            depth += (text[end] in "[{") - (text[end] in "]}")
            end = _end(_TOKEN, text, end)
        yield _Statement(path, table, at, key.end(), end, is_inline)
        if text[key.end()] == "{":
            yield from _statements(text, key.end() + 1, path, True)
        at = end


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := pattern.match(text, at)) else at


def _names(key: str) -> KeyPath:
    return tuple(tomllib.loads(f"a = {name}")["a"] if name[0] in "\"'" else name for name in re.findall(_NAME, key))


def _marker(path: KeyPath) -> str:
    return f"# {dotted(path)} before Addi: "


def _key(path: KeyPath) -> str:
    return ".".join(name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _render(name) for name in map(str, path))


def _render(value: Any) -> str:
    if isinstance(value, dict):
        members = ", ".join(f"{_key((name,))} = {_render(item)}" for name, item in value.items())
        return f"{{ {members} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_render, value))}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value)
