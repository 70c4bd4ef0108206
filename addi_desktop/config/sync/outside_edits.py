"""Works out what was changed in a file by something that does not record its edits: a text editor, or Addi 0.1.0.

Both leave the `sync` section as they found it, so it tells which version they started from. This computer remembers a
digest of each value that has since been replaced. A value that cannot be shown to be the old one counts as edited:
that may lead to a needless question, but loses nothing.
"""

from collections import defaultdict
from dataclasses import replace

from pydantic import Field

from addi_desktop.config.store import Document, Stored
from addi_desktop.config.sync.file import ADDED, PLACED, SyncedFile, content_of, key_of, traces
from addi_desktop.config.sync.merge import DEFAULT, Edit, Node, Seen, Versioned, build, digest, moved
from addi_desktop.config.types import Config

#: How many saves a file names in `revisions`.
REVISIONS = 50
MOST_FIELDS, MOST_VALUES = 20_000, 200


def defaults() -> Versioned:
    return Versioned(build(content_of(Config(), with_defaults=True), DEFAULT), Seen())


class _Past(Stored):
    values: dict[Edit, str] = Field(default_factory=dict)
    #: The edits that arrived as the field was deleted. If a file has seen them and has the field, it was added again.
    gone_with: list[Edit] = Field(default_factory=list)


class History(Document):
    """This computer's own, in the state folder. Losing it loses no edit."""

    #: The name under which edits are numbered here, and the spare copy as it was left, which has their count.
    writer: str = ""
    spare_stamp: str = ""
    past: dict[str, _Past] = Field(default_factory=dict)
    #: All of 0.1.0's saves since the section with the revision `saves_since`, of which a file names only the latest.
    saves: list[Edit] = Field(default_factory=list)
    saves_since: str = ""
    #: A digest of what each of its saves held, which shows if one is then edited by hand.
    contents: dict[Edit, str] = Field(default_factory=dict)

    def version_of(self, file: SyncedFile, ours: Versioned) -> Versioned | None:
        """None if it was edited from outside and `ours` has that edit already."""
        if file.is_intact:
            return self._without_deleted(file.version)
        saves, content = self._saves_in(file), digest(file.content)
        edit = digest(file.section.revision, saves[-1:], content) if self.is_edited_by_hand(file) else saves[-1]
        if ours.seen.covers(edit):
            return None
        if saves:
            self.saves, self.saves_since = saves, file.section.revision
            self.contents = dict([*({saves[-1]: content} | self.contents).items()][:MOST_VALUES])
        return self._without_deleted(self._attribute(file, ours, saves, edit))

    def is_edited_by_hand(self, file: SyncedFile) -> bool:
        saves, content = _named_saves(file), digest(file.content)
        return not file.is_intact and (not saves or self.contents.get(saves[-1], content) != content)

    def has_gap(self, file: SyncedFile) -> bool:
        """Whether 0.1.0 has saved so often that the file names no save known here. It is taken to follow the last."""
        saves = _named_saves(file)
        return len(saves) >= REVISIONS and file.section.revision == self.saves_since and not {*saves} & {*self.saves}

    def remember(self, merged: Versioned, *sources: Versioned) -> None:
        """Notes what the sources had and `merged` has not."""
        now = {trace.key: trace.edit for trace in traces(merged.root)}
        for source in sources:
            news = [edit for edit in merged.seen.edits() if not source.seen.covers(edit)]
            for key, edit, value, _ in traces(source.root):
                if now.get(key) != edit:
                    past = self.past[key] = self.past.pop(key, _Past())
                    past.values = dict([*(past.values | {edit: digest(value)}).items()][-MOST_VALUES:])
                    if key not in now and key.endswith(ADDED):
                        past.gone_with = past.gone_with or news[-MOST_VALUES:]
        for key in self.past.keys() & now.keys():
            self.past[key].gone_with = []
        self.past = dict([*self.past.items()][-MOST_FIELDS:])

    def _without_deleted(self, theirs: Versioned) -> Versioned:
        """A computer that has missed some of 0.1.0's saves takes an item that it does not know for a new one."""

        def is_deleted(node: Node, key: str) -> bool:
            gone = node.placed and "." not in node.added and (past := self.past.get(key + ADDED)) and past.gone_with
            return not any(map(theirs.seen.covers, gone)) if gone else False

        def pruned(node: Node, key: str) -> Node:
            children = ((name, child, key_of(key, name)) for name, child in node.children.items())
            kept = {n: pruned(c, k) if c.children else c for n, c, k in children if not is_deleted(c, k)}
            return replace(node, children=kept)

        return Versioned(pruned(theirs.root, ""), theirs.seen)

    def _saves_in(self, file: SyncedFile) -> list[Edit]:
        saves = _named_saves(file)
        if self.has_gap(file):
            return self.saves + saves
        if saves and file.section.revision == self.saves_since and saves[0] in self.saves:
            return self.saves[: self.saves.index(saves[0])] + saves
        return saves

    def _attribute(self, file: SyncedFile, ours: Versioned, saves: list[Edit], edit: Edit) -> Versioned:
        """Gives each field the edit that set it. A deletion needs none: it shows as a field that was seen."""
        before, untouched = file.seen.plus(saves), file.untouched_edits()
        order = {save: index for index, save in enumerate(saves)}
        known = defaultdict(dict, {key: dict(past.values) for key, past in self.past.items()})
        for trace in (*traces(defaults().root), *traces(ours.root)):
            known[trace.key][trace.edit] = digest(trace.value)

        def setter(key: str, named: Edit, value: object = None) -> Edit:
            if key in self.past and (gone := self.past[key].gone_with) and all(map(before.covers, gone)):
                return edit
            last = max(known[key].keys() & order.keys(), key=order.__getitem__, default=named)
            return last if last in untouched or known[key].get(last) == digest(value) else edit

        def attributed(node: Node, key: str, twin: Node | None) -> Node:
            twins = twin.children if twin else {}
            children = {n: attributed(child, key_of(key, n), twins.get(n)) for n, child in node.children.items()}
            unmoved = [
                n for n, child in children.items() if child.placed and n in twins and child.placed == twins[n].placed
            ]
            children |= {name: replace(children[name], placed=edit) for name in moved(list(twins), unmoved)}
            added, placed = setter(key + ADDED, node.added), node.placed and setter(key + PLACED, node.placed)
            last = setter(key, node.edit, node.value)
            is_decided = last != node.edit and node.edit in known[key]  # A new value ends a conflict.
            return Node(node.value, last, added, placed, {} if is_decided else node.rivals, children)

        return Versioned(attributed(file.version.root, "", ours.root), before.plus([edit]))


def _named_saves(file: SyncedFile) -> list[Edit]:
    """Those after the one that wrote its section."""
    start = file.revisions.index(file.section.revision) + 1 if file.section.revision in file.revisions else 0
    return [digest(revision) for revision in file.revisions[start:]]
