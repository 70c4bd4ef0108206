"""The synced file: the config as it is everywhere else, and a short `sync` section that says which edit set what.

A field is listed, by a digest of its route, only if its edit is not the one that created its parent. So the section
grows with the number of fields that were changed, however often they were.
"""

import json
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from pydantic import Field, ValidationError

from addi_desktop.config.store import Stored
from addi_desktop.config.sync.merge import DEFAULT, Edit, Node, Route, Seen, Versioned, build, digest, short_hash
from addi_desktop.config.types import Config

SECTION = "sync"
#: After a route's digest, these stand for when the field was added and placed. Alone, it stands for the value.
ADDED, PLACED = "+", "^"
_EDIT = r"[\w-]+(\.[1-9][0-9]{0,14})?"
_Edit = Annotated[str, Field(pattern=f"^{_EDIT}$")]


class _Rival(Stored):
    field: list[str]
    edit: _Edit
    value: Any


class _Section(Stored):
    """`revision` is a digest of all the rest of the file. `edits` has a checksum and then the fields of each edit."""

    revision: str = ""
    seen: str = Field(default="", pattern=f"^({_EDIT}( |$))*$")
    edits: dict[_Edit, str] = Field(default_factory=dict)
    conflicts: list[_Rival] = Field(default_factory=list)

    def digest(self, content: Any) -> str:
        return digest(content, self.model_dump(exclude={"revision"}))


class Trace(NamedTuple):
    """One thing that an edit did. `implied` is the edit that is assumed if the file names none."""

    key: str
    edit: Edit
    value: Any
    implied: Edit


def key_of(parent: str, name: str) -> str:
    """The digest of a route, from its parent's. This runs for every field, so it is spared the JSON of `digest`."""
    return short_hash(f"{parent} {name}")


def traces(node: Node, key: str = "", parent: Edit = DEFAULT) -> Iterator[Trace]:
    yield Trace(key + ADDED, node.added, None, parent)
    yield Trace(key, node.edit, node.value, node.added)
    if node.placed:
        yield Trace(key + PLACED, node.placed, None, node.added)
    for name, child in node.children.items():
        yield from traces(child, key_of(key, name), node.edit)


def content_of(config: Config, with_defaults: bool = False) -> Any:
    """What is merged. A default that only this release knows must not pass for an edit, so it is left out."""
    for index, provider in enumerate(config.providers):
        if "id" not in provider.model_fields_set:  # Added by hand. Every computer must give it the same one.
            provider.id = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{provider.name} {provider.api_endpoint} {index}"))
            config.link_afresh()
    content = json.loads(config.model_dump_json(exclude={"revisions", SECTION}, exclude_unset=not with_defaults))
    for model in (model for provider in content.get("providers", ()) for model in provider.get("models", ())):
        if price := model.pop("rates", None) or model.get("price"):  # One field, which is stored under either name.
            model["price"] = {"currency": "USD"} | price
    return content


@dataclass
class SyncedFile:
    data: bytes
    content: Any
    revisions: list[str]
    section: _Section

    @classmethod
    def read(cls, data: bytes, config: Config) -> "SyncedFile":
        try:
            section = _Section.model_validate((config.model_extra or {}).get(SECTION))
        except ValidationError:  # Without one, all of it counts as edited from outside.
            section = _Section()
        return cls(data, content_of(config), config.revisions, section)

    @cached_property
    def is_intact(self) -> bool:
        """Whether it is as it was written here or by another Addi that merges."""
        return self.revisions[-1:] == [self.section.revision] == [self.section.digest(self.content)]

    @cached_property
    def seen(self) -> Seen:
        return Seen().plus(self.section.seen.split())

    @cached_property
    def version(self) -> Versioned:
        """As the section has it, which is the whole truth only if the file is intact."""
        marks = {key: edit for edit, line in self.section.edits.items() for key in line.split()[1:]}
        rivals: defaultdict[Route, dict[Edit, Any]] = defaultdict(dict)
        for rival in self.section.conflicts:
            rivals[tuple(rival.field)][rival.edit] = rival.value

        def marked(node: Node, route: Route, key: str, parent: Edit) -> Node:
            added = marks.get(key + ADDED, parent)
            edit, placed = marks.get(key, added), node.placed and marks.get(key + PLACED, added)
            children = {n: marked(c, (*route, n), key_of(key, n), edit) for n, c in node.children.items()}
            return replace(node, edit=edit, added=added, placed=placed, rivals=rivals.get(route, {}), children=children)

        return Versioned(marked(build(self.content, DEFAULT), (), "", DEFAULT), self.seen)

    def untouched_edits(self) -> set[Edit]:
        """Those whose fields are all still there, with their values."""
        return {edit for edit, line in _lines(self.version.root).items() if line == self.section.edits.get(edit)}


def encode(version: Versioned, revisions: Sequence[str]) -> bytes:
    content, conflicts = version.root.content, version.root.conflicts()
    section = _Section(
        seen=" ".join(version.seen.edits()),
        edits=_lines(version.root),
        conflicts=[_Rival(field=list(r), edit=e, value=v) for r, n in conflicts for e, v in sorted(n.rivals.items())],
    )
    section.revision = section.digest(content)
    revisions = [*(revision for revision in revisions if revision != section.revision), section.revision]
    stored = json.loads(Config.model_validate(content).model_dump_json(exclude_unset=True))
    whole = stored | {"revisions": revisions, SECTION: section.model_dump()}
    return json.dumps(whole, indent=2, ensure_ascii=False).encode() + b"\n"


def _lines(root: Node) -> dict[Edit, str]:
    by_edit: defaultdict[Edit, dict[str, Trace]] = defaultdict(dict)
    for trace in traces(root):
        by_edit[trace.edit][trace.key] = trace
    lines = {}
    for edit, own in sorted(by_edit.items()):
        checksum = digest({key: trace.value for key, trace in own.items()})
        lines[edit] = " ".join([checksum, *sorted(key for key, trace in own.items() if trace.implied != edit)])
    return lines
