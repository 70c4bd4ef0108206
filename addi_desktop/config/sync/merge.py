"""Merges two versions of a JSON document three ways, field by field. It knows nothing of what the fields mean.

No computer need have kept, or ever seen, the last version that the two have in common. Instead each version lists the
edits that it has seen, and each field names the edit that last set it. A field has changed since the common version
exactly if the other side has not seen that edit. The result does not depend on who merges, in what order or how often.
"""

import base64
import hashlib
import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

#: `writer.number`. Whoever has seen it has seen that writer's lower numbers too. An edit on its own has no number.
Edit = str
#: The keys of objects, and the ids of lists' items, that lead to a field.
Route = tuple[str, ...]
#: What set the values that nobody has chosen. Everyone has seen it.
DEFAULT: Edit = "default"
#: The first of these that tells a list's items apart is their id. Any other list is one value.
ID_FIELDS = ("sid", "id")
VALUE, LIST, OBJECT = range(3)


def text(value: Any) -> str:
    """For comparing, since Python takes `true` for 1."""
    return json.dumps(value, sort_keys=True)


def short_hash(string: str) -> str:
    return base64.urlsafe_b64encode(hashlib.blake2b(string.encode(), digest_size=6).digest()).decode()


def digest(*values: Any) -> str:
    return short_hash(text(values))


def rank(edit: Edit) -> tuple[int, str]:
    writer, _, number = edit.partition(".")
    return -1 if edit == DEFAULT else int(number or 0), writer


class Seen(dict[str, int]):
    """The highest number of each writer."""

    def covers(self, edit: Edit) -> bool:
        number, writer = rank(edit)
        return self.get(writer, -1) >= number

    def plus(self, edits: Iterable[Edit]) -> "Seen":
        more = Seen(self)
        for edit in edits:
            if not more.covers(edit):
                number, writer = rank(edit)
                more[writer] = number
        return more

    def edits(self) -> list[Edit]:
        return sorted(f"{writer}.{number}" if number else writer for writer, number in self.items())


@dataclass(frozen=True)
class Node:
    """A field, which `added` created and `edit` last set. `rivals` are what other edits set it to at the same time.

    An object or a list of items has `{}` or `[]` as its value, and the rest in `children`. An item has `placed`.
    """

    value: Any
    edit: Edit
    added: Edit
    placed: Edit = ""
    rivals: dict[Edit, Any] = field(default_factory=dict)
    children: dict[str, "Node"] = field(default_factory=dict)

    @property
    def content(self) -> Any:
        if self.value == {}:
            return {key: child.content for key, child in self.children.items()}
        return [child.content for child in self.children.values()] if self.value == [] else self.value

    def conflicts(self, route: Route = ()) -> Iterator[tuple[Route, "Node"]]:
        if self.rivals:
            yield route, self
        for key, child in self.children.items():
            yield from child.conflicts((*route, key))


@dataclass(frozen=True)
class Versioned:
    root: Node
    seen: Seen

    def edited(self, before: Any, after: Any, edit: Edit) -> "Versioned":
        """Only what differs between the two counts, so they may spell out defaults that this version lacks."""
        return Versioned(_edited(self.root, before, after, edit), self.seen.plus([edit]))

    def decided(self, route: Route, kept: Edit, edit: Edit) -> "Versioned":
        """Ends a conflict in favour of the value that `kept` set."""

        def decide(node: Node, rest: Route) -> Node:
            if rest:
                return replace(node, children=node.children | {rest[0]: decide(node.children[rest[0]], rest[1:])})
            if kept == node.edit:
                return replace(node, edit=edit, rivals={})
            return replace(build(node.rivals[kept], edit), added=node.added)

        return Versioned(decide(self.root, route), self.seen.plus([edit]))


def parts(value: Any) -> tuple[int, dict[str, Any]]:
    """Its kind, and what it holds by key or id."""
    if isinstance(value, dict):
        return OBJECT, value
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        for name in ID_FIELDS:
            items = {item[name]: item for item in value if isinstance(item.get(name), str)}
            if len(items) == len(value):
                return LIST, items
    return VALUE, {}


def build(value: Any, edit: Edit, is_item: bool = False) -> Node:
    kind, inner = parts(value)
    children = {key: build(part, edit, kind == LIST) for key, part in inner.items()}
    return Node((value, [], {})[kind], edit, edit, edit if is_item else "", children=children)


def moved(before: Sequence[str], after: Sequence[str]) -> set[str]:
    """The fewest of the keys in both that must have moved: those outside a longest run that kept its order."""
    position = {key: index for index, key in enumerate(before)}
    ends: list[int] = []
    previous: dict[int, int] = {}
    for index in (position[key] for key in after if key in position):
        length = bisect_left(ends, index)
        previous[index] = ends[length - 1] if length else -1
        ends[length : length + 1] = [index]
    index = ends[-1] if ends else -1
    while index >= 0:
        index = previous.pop(index)
    return {before[index] for index in previous}


def _edited(node: Node, before: Any, after: Any, edit: Edit) -> Node:
    (kind, new), (old_kind, old) = parts(after), parts(before)
    if kind == VALUE or not kind == old_kind == parts(node.value)[0]:
        return replace(build(after, edit), added=node.added)
    children, elsewhere = {}, moved(list(old), list(new)) if kind == LIST else set()
    for key, part in new.items():
        child = node.children.get(key)
        if key not in old or text(part) != text(old[key]):
            child = _edited(child, old.get(key), part, edit) if child else build(part, edit, kind == LIST)
        if child:
            children[key] = replace(child, placed=edit) if key in elsewhere else child
    return replace(node, children=children)


def merge(ours: Versioned, theirs: Versioned) -> Versioned:
    merger = _Merger(ours.seen, theirs.seen)
    root = merger.node(ours.root, theirs.root)
    return Versioned(root, ours.seen.plus([*theirs.seen.edits(), *merger.made]))


def rebased(before: Any, after: Any, onto: Any) -> Any:
    """Makes the same changes to a value that has changed in the meantime. Where both set a field, `after` wins."""
    base = Versioned(build(before, "base"), Seen().plus(["base"]))
    return merge(base.edited(before, after, "later.2"), base.edited(before, onto, "earlier.1")).root.content


class _Merger:
    def __init__(self, ours: Seen, theirs: Seen) -> None:
        self._ours, self._theirs = ours, theirs
        self.made: list[Edit] = []

    def node(self, ours: Node, theirs: Node) -> Node:
        (edit, value), *rivals = self._values(ours, theirs)
        kind = parts(value)[0]
        sides = [side for side in (ours, theirs) if kind != VALUE and parts(side.value)[0] == kind]
        if len(sides) == 2:
            shape = replace(ours, children=self._children(ours.children, theirs.children, kind))
        else:
            shape = sides[0] if sides else build(value, edit)
        added, placed = self._later(ours.added, theirs.added), self._later(ours.placed, theirs.placed)
        return Node(shape.value, edit, added, placed, dict(rivals), shape.children)

    def _values(self, ours: Node, theirs: Node) -> list[tuple[Edit, Any]]:
        """Those that neither side has replaced. The first is the one in use, and is the same for everyone."""
        if ours.edit == theirs.edit and not (ours.rivals or theirs.rivals) and repr(ours.value) == repr(theirs.value):
            return [(ours.edit, ours.value)]
        is_alike = ours.value == theirs.value
        mine, other = ({n.edit: n.value if is_alike else n.content, **n.rivals} for n in (ours, theirs))
        standing = [(edit, value) for edit, value in mine.items() if edit in other or not self._theirs.covers(edit)]
        standing += [(edit, value) for edit, value in other.items() if edit in mine or not self._ours.covers(edit)]
        # Two computers can put one value from outside down to different edits. Each has then seen the other's.
        shared = {*map(text, mine.values())} & {*map(text, other.values())} - {text(value) for _, value in standing}
        standing += [(edit, value) for edit, value in (*mine.items(), *other.items()) if text(value) in shared]
        pairs = sorted(standing or [*mine.items(), *other.items()], key=lambda pair: rank(pair[0]))
        distinct = list({text(value): (edit, value) for edit, value in pairs}.values())
        if len(distinct) > 1 and (not standing or len(dict(distinct)) < len(distinct)):
            # Two computers read an edit from outside differently. As new edits, both readings last until one is chosen.
            distinct = [(digest(*pair), pair[1]) for pair in distinct]
            self.made += dict(distinct)
        return sorted(distinct, key=lambda pair: (parts(pair[1])[0], rank(pair[0])), reverse=True)

    def _later(self, ours: Edit, theirs: Edit) -> Edit:
        if ours == theirs:
            return ours
        return max(
            (not self._theirs.covers(ours), rank(ours), ours), (not self._ours.covers(theirs), rank(theirs), theirs)
        )[2]

    def _children(self, ours: dict[str, Node], theirs: dict[str, Node], kind: int) -> dict[str, Node]:
        """What one side has seen added and no longer has is deleted, with all that was done to it since."""
        children = {}
        for key, node in (theirs | ours).items():
            if key in ours and key in theirs:
                children[key] = self.node(node, theirs[key])
            elif node.added == DEFAULT or not (self._theirs if key in ours else self._ours).covers(node.added):
                children[key] = node
        if kind != LIST:
            return children
        twins = {
            key
            for key in ours.keys() & theirs.keys()
            if not (self._theirs.covers(ours[key].added) or self._ours.covers(theirs[key].added))
        }
        placed_by = [
            [key for key, n in side.items() if key in twins or (key in children and n.placed == children[key].placed)]
            for side in (ours, theirs)
        ]
        return {key: children[key] for key in _order(children, placed_by)}


def _order(merged: dict[str, Node], placed_by: list[list[str]]) -> Iterator[str]:
    """An item that one side has added or moved follows the same unmoved item as it does there.

    `placed_by` has each side's items in its order, without those that the other side has since moved.
    """
    unmoved = set(placed_by[0]) & set(placed_by[1])
    runs: defaultdict[str | None, list[list[str]]] = defaultdict(lambda: [[], []])
    for side, keys in enumerate(placed_by):
        anchor = None
        for key in keys:
            if key in unmoved:
                anchor = key
            else:
                runs[anchor][side].append(key)
    # Three computers can interleave the same additions in different ways. Always taking the lesser makes them agree.
    for anchor in (None, *min([key for key in keys if key in unmoved] for keys in placed_by)):
        yield from () if anchor is None else [anchor]
        for run in sorted(runs[anchor], key=lambda run: [(rank(merged[key].placed), key) for key in run]):
            yield from run
