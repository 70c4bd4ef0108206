"""Edits JSON with comments by splicing text, so that every other byte survives.

`append` and `remove` are each other's inverse.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

MAX_DEPTH = 100
#: Down to this depth a container is first tried as plain JSON, which is read a hundred times faster.
_PLAIN_DEPTH = 3
#: Other threads get their turns in the hook. Without one, a long text is read in a single call that holds the GIL.
_PLAIN = json.JSONDecoder(object_hook=lambda found: found)
_SPACE = re.compile(r"(?:[\s\ufeff]++|//[^\r\n]*+|/\*.*?\*/)*+", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\\n]++|\\.)*+"|[\w.+-]++')


@dataclass
class JsonNode:
    """A value and where it stands. `start` is that of its key, if it has one; `comma` is the one after it."""

    text: str = field(repr=False, compare=False)
    depth: int
    start: int
    value_start: int
    end: int = 0
    value: Any = None
    key: str | None = None
    comma: int | None = None

    @cached_property
    def children(self) -> list["JsonNode"]:
        return _members(self)[0] if self.text[self.value_start] in "[{" else []

    def member(self, key: str) -> "JsonNode | None":
        return next((child for child in reversed(self.children) if child.key == key), None)


def parse(text: str) -> JsonNode | None:
    """None if there is nothing but comments. Raises `json.JSONDecodeError`."""
    start = _skip(text, 0)
    if start == len(text):
        return None
    root = _value(text, start, 0)
    if (end := _skip(text, root.end)) != len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return root


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def append(text: str, container: JsonNode, value: object, key: str | None = None) -> str:
    last = container.children[-1] if container.children else None
    indent = (last and indent_at(text, last.start)) or indent_at(text, container.start) + _unit(text)
    item = newline_of(text) + indent + (f"{json.dumps(key)}: " if key else "") + _render(text, value, indent)
    # After any comment that ends the container, since that comment is about what stands before it.
    at = len(text[: container.end - 1].rstrip())
    if "//" in text[text.rfind("\n", 0, at) + 1 : at] and (blank := re.compile(r"[ \t]*(?=[\r\n])").match(text, at)):
        at = blank.end()
    if last and last.comma is None:
        return text[: last.end] + "," + text[last.end : at] + item + text[at:]
    return text[:at] + item + ("," if last else "") + text[at:]


def remove(text: str, container: JsonNode, child: JsonNode) -> str:
    index, before, end = container.children.index(child), text[: child.start], child.end
    if child.comma is not None:
        text = text[: child.comma] + text[child.comma + 1 :]
    trimmed = before.rstrip(" \t").removesuffix("\n").removesuffix("\r")
    # The line break stays if it is what ends a comment.
    if re.compile(r"[ \t]*[\r\n]").match(text, end) or not _ends_in_comment(trimmed, container, index):
        before = trimmed
    if child.comma is None and index and (comma := container.children[index - 1].comma) is not None:
        before = before[:comma] + before[comma + 1 :]
    return before + text[end:]


def replace(text: str, node: JsonNode, value: object) -> str:
    return text[: node.value_start] + _render(text, value, indent_at(text, node.start)) + text[node.end :]


def _ends_in_comment(before: str, container: JsonNode, index: int) -> bool:
    gap = before[container.children[index - 1].end if index else container.value_start + 1 :]
    return re.search(r"//[^\r\n]*\Z", re.sub(r"(?s)(//[^\r\n]*)|/\*.*?\*/", r"\1", gap)) is not None


def _render(text: str, value: object, indent: str) -> str:
    return json.dumps(value, indent=_unit(text), ensure_ascii=False).replace("\n", newline_of(text) + indent)


def _unit(text: str) -> str:
    return match[1] if (match := re.search(r'\n([ \t]+)["{]', text)) else "\t"


def indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _skip(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def _value(text: str, start: int, depth: int) -> JsonNode:
    node = JsonNode(text, depth, start, start)
    if not text.startswith(("[", "{"), start) or depth > MAX_DEPTH:
        match = _SCALAR.match(text, start)
        try:
            node.value = json.loads(match[0] if match else "", strict=False)
        except ValueError:
            raise json.JSONDecodeError("Expecting value", text, start) from None
        node.end = start + len(match[0] if match else "")
        return node
    if depth <= _PLAIN_DEPTH:
        with suppress(ValueError, RecursionError):
            node.value, node.end = _PLAIN.raw_decode(text, start)
            if _is_within(node.value, MAX_DEPTH - depth):
                return node
    node.children, node.end = _members(node)
    node.value = {c.key: c.value for c in node.children} if text[start] == "{" else [c.value for c in node.children]
    return node


def _is_within(value: Any, depth: int) -> bool:
    level = [value]
    for _ in range(depth):
        inner = (item for held in level for item in (held.values() if type(held) is dict else held))
        if not (level := [item for item in inner if type(item) in (dict, list)]):
            return True
    return False


def _members(node: JsonNode) -> tuple[list[JsonNode], int]:
    """A container's children, and its end."""
    text, depth, children = node.text, node.depth, []
    closer, at = "]" if text[node.value_start] == "[" else "}", _skip(text, node.value_start + 1)
    while not text.startswith(closer, at):
        child = _value(text, at, depth + 1)
        if closer == "}":
            key, colon = child, _skip(text, child.end)
            if not isinstance(key.value, str) or not text.startswith(":", colon):
                raise json.JSONDecodeError("Expecting a name and a colon", text, at)
            child = _value(text, _skip(text, colon + 1), depth + 1)
            child.start, child.key = key.start, key.value
        children.append(child)
        at = _skip(text, child.end)
        if text.startswith(",", at):
            child.comma, at = at, _skip(text, at + 1)
        elif not text.startswith(closer, at):
            raise json.JSONDecodeError("Expecting a comma", text, at)
    return children, at + 1
