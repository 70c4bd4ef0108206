"""JSON, with or without comments."""

import json
from typing import Any

from addi_desktop.clients.editing.text import ABSENT, KeyPath, SettingsText, place_of
from addi_desktop.config import jsonc


class JsonText(SettingsText):
    def put(self, path: KeyPath, value: Any) -> None:
        if self.get(*path) is not ABSENT:
            self._set(jsonc.replace(self.text, self._node(path), value))
        elif path:
            key = path[-1] if isinstance(path[-1], str) else None
            self._set(jsonc.append(self.text, self._node(path[:-1]), value, key))
        else:
            newline = jsonc.newline_of(self.text)
            self._set(self.text + newline * bool(self.text.strip("\ufeff")) + json.dumps(value) + newline)

    def drop(self, path: KeyPath) -> None:
        node = self._node(path)
        if path:
            self._set(jsonc.remove(self.text, self._node(path[:-1]), node))
            return
        before, after = self.text[: node.start], self.text[node.end :]
        newline = "\r\n" if after.startswith("\r\n") else "\n"
        self._set(before + after if after.strip() else before.removesuffix(newline) + after.removeprefix(newline))

    def source(self, path: KeyPath) -> str:
        node = self._node(path)
        return self.text[node.value_start : node.end]

    def restore(self, path: KeyPath, source: str) -> None:
        if self.get(*path) is ABSENT:
            self.put(path, None)
        node = self._node(path)
        self._set(self.text[: node.value_start] + source + self.text[node.end :])

    def open(self, path: KeyPath, kind: type) -> None:
        """Its end gets a line of its own, since members are added before that."""
        newline = jsonc.newline_of(self.text)
        self.put(path, kind())
        empty = self.source(path)
        indent = jsonc.indent_at(self.text, self._node(path).start)
        self.restore(path, empty[0] + newline + indent + empty[1])

    def is_bare(self, path: KeyPath) -> bool:
        return self.get(*path) in ({}, []) and not self.source(path)[1:-1].strip()

    def _parse(self, text: str) -> Any:
        self._root = jsonc.parse(text)
        return self._root.value if self._root else ABSENT

    def _node(self, path: KeyPath) -> jsonc.JsonNode:
        node = self._root
        for step in path:
            assert node
            place = place_of(step, node.value)
            node = node.children[place] if isinstance(place, int) else node.member(str(place))
        assert node
        return node
