"""Reads YAML as GitHub does (1.2: `on`, `no` and `22:22` are text), keeping each value's line."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import yaml

from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase, tr
from addi_desktop.system.files import open_file

MAX_BYTES = 512 * 1024
MAX_DEPTH = 20
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_LOOKALIKE = re.compile(r" *(\t)|[- ]*[A-Za-z_-]*:?([\xa0\u3000：])")
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("True", "TRUE"), "true"),
    **dict.fromkeys(("False", "FALSE"), "false"),
}


class Problem(NamedTuple):
    """An error keeps the tool from being served; a warning does not."""

    line: int
    phrase: Phrase
    is_error: bool = True

    def __str__(self) -> str:
        if self.is_error:
            return tr("line {line}: error: {cause}", line=self.line, cause=self.phrase)
        return tr("line {line}: warning: {cause}", line=self.line, cause=self.phrase)


class Invalid(AddiError):
    def __init__(self, line: int, phrase: Phrase) -> None:
        super().__init__("invalid_tool", phrase)
        self.problem = Problem(line, phrase)


@dataclass
class Item:
    """A scalar is its text (numbers as they were written), or None. `key_line` is where its key stands."""

    value: "str | list[Item] | dict[str, Item] | None"
    line: int
    key_line: int = 0
    is_block: bool = False


def read_bytes(path: Path) -> bytes:
    with file_errors(path):
        if path.exists() and not path.is_file():
            raise AddiError("file_error", Phrase("{path} is not a file.", path=path))
        with open_file(path) as file:
            return file.read(MAX_BYTES + 1)


def load(data: bytes) -> Item:
    if len(data) > MAX_BYTES:
        raise Invalid(1, Phrase("A tool file may have up to {limit} KB.", limit=MAX_BYTES // 1024))
    try:
        events = yaml.parse(data, _LOADER)
        starts = (event for event in events if isinstance(event, yaml.NodeEvent))
        documents = [item for start in starts if (item := _item(start, events, {}, 0)).value is not None]
    except yaml.MarkedYAMLError as error:
        raise _explained(error, data.decode(errors="replace").split("\n")) from None
    except yaml.reader.ReaderError as error:
        phrase = Phrase("This is not UTF-8 text, or it has a control character. Save the file as UTF-8.")
        raise Invalid(data.count(b"\n", 0, error.position) + 1, phrase) from None
    if len(documents) > 1:
        raise Invalid(documents[1].line, Phrase("A file holds one tool. Move this one to a file of its own."))
    return documents[0] if documents else Item(None, 1)


def _explained(error: yaml.MarkedYAMLError, lines: list[str]) -> Invalid:
    # An unclosed quote or a missing colon is noticed only lines after its cause.
    mark = error.context_mark if re.search("quoted scalar|simple key", error.context or "") else error.problem_mark
    line = mark.line + 1 if mark else 1
    if "".join(lines[line - 1 : line]).lstrip("\ufeff").startswith("```"):
        return Invalid(line, Phrase("This is a Markdown code fence. Remove it, and the one at the other end."))
    for number in (line, line - 1):
        if found := _LOOKALIKE.match("".join(lines[number - 1 : number])):
            name = unicodedata.name(found[1] or found[2], "TAB")
            return Invalid(number, Phrase("This line has a {name} where YAML needs a plain space or colon.", name=name))
    cause = ", ".join(filter(None, (error.problem, error.context)))
    return Invalid(line, Phrase("This is not valid YAML: {cause}", cause=cause))


def _item(event: yaml.Event, events: Iterator[yaml.Event], anchors: dict[str, Item], depth: int) -> Item:
    assert isinstance(event, yaml.NodeEvent) and event.start_mark
    item, tag = Item(None, event.start_mark.line + 1), getattr(event, "tag", None)
    if depth > MAX_DEPTH:
        raise Invalid(item.line, Phrase("The YAML is nested over {limit} levels deep.", limit=MAX_DEPTH))
    if tag and not tag.startswith("tag:yaml.org,2002:"):
        phrase = Phrase("YAML takes {tag} for a tag. Put the value in quotes, or inside ${{{{ }}}}.", tag=tag)
        raise Invalid(item.line, phrase)
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise Invalid(item.line, Phrase("YAML takes *{name} for an alias. Put it in quotes.", name=event.anchor))
        return Item(anchors[event.anchor].value, item.line)
    if isinstance(event, yaml.ScalarEvent):
        item.value = event.value if event.style or tag else _WORDS.get(event.value, event.value)
        item.is_block = event.style in ("|", ">")
    else:
        items = []
        while not isinstance(following := next(events), yaml.CollectionEndEvent):
            items.append(_item(following, events, anchors, depth + 1))
        item.value = items if isinstance(event, yaml.SequenceStartEvent) else _mapping(items)
    if event.anchor:
        anchors[event.anchor] = item
    return item


def _mapping(items: list[Item]) -> dict[str, Item]:
    mapping: dict[str, Item] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key.value, str):
            raise Invalid(key.line, Phrase("A key must be text."))
        if key.value in mapping:
            raise Invalid(key.line, Phrase("{name} is given twice.", name=key.value))
        mapping[key.value], value.key_line = value, key.line
    return mapping
