"""Homes that edit, go offline and exchange files in any order. Set ADDI_SYNC_SEEDS for a longer run.

What each should have is worked out from the set of edits that have reached it, which each file here carries along.
"""

import os
import random
from typing import NamedTuple

import pytest

from addi_desktop.config.types import Config, Model, Provider
from tests.support.sync import Computer, edited_by_hand, exchange, saved_by_0_1_0

SEEDS = int(os.environ.get("ADDI_SYNC_SEEDS", 5))
STEPS = 40
#: Some nested, some with keys that come and go, and some that no release knows.
FIELDS = {
    0: [("settings", "stallSeconds"), ("settings", "statsDays"), ("settings", "later")],
    2: [("name",), ("extraBody", "a"), ("extraBody", "b")],
    4: [("maxInputTokens",), ("capabilities", "later"), ("reasoningEfforts",)],
}


class Edit(NamedTuple):
    """Its number is also the value that it sets."""

    kind: str
    route: tuple
    knew: frozenset


def at(raw, route):
    for key in route:
        raw = raw[key] if isinstance(raw, dict) else next(item for item in raw if item.get("sid", item["id"]) == key)
    return raw


def items(raw):
    for provider in raw["providers"]:
        yield "providers", provider["id"]
        yield from (("providers", provider["id"], "models", model["sid"]) for model in provider["models"])


def value(route, number):
    return {"name": f"n{number}", "reasoningEfforts": [f"e{number}"]}.get(route[-1], number + 1000)


class World:
    def __init__(self, root, seed, count):
        self.random, self.edits = random.Random(seed), []
        first = Computer(root / "0")
        self.computers = [first, *(Computer(root / str(number), first) for number in range(1, count))]
        self.knows = {computer: frozenset() for computer in self.computers}
        #: Every version that was ever in a folder, with the edits that it holds.
        self.versions = {computer.data: frozenset() for computer in self.computers}
        self.old_release = first.data

    def change(self, raw, knew):
        """Makes a random edit to a document, and returns the edits that it then holds."""
        number, owner = len(self.edits), self.random.choice([(), *items(raw)])
        kind = self.random.choice(["set"] * 5 + ["add"] * 2 + ["delete", "move"]) if owner else "set"
        if len(raw["providers"]) < 2 or kind == "add":
            kind, place = "add", (*owner[:2], "models") if owner and len(raw["providers"]) > 1 else ("providers",)
            new = Model(id=f"m{number}", sid=f"i{number}", public_id=f"m{number}", family="F", version="1")
            if place == ("providers",):
                new = Provider(id=f"i{number}", name="P", api_endpoint="https://p.test")
            route, siblings = (*place, f"i{number}"), at(raw, place)
            siblings.insert(self.random.randint(0, len(siblings)), new.model_dump())
        elif kind == "set":
            route = owner + self.random.choice(FIELDS[len(owner)])
            at(raw, route[:-1])[route[-1]] = value(route, number)
        else:
            route, siblings, item = owner, at(raw, owner[:-1]), at(raw, owner)
            siblings.remove(item)
            if kind == "move":
                siblings.insert(self.random.randint(0, len(siblings)), item)
        self.edits.append(Edit(kind, route, knew))
        return knew | {number}

    def edit(self, computer):
        with computer.home.config.edit() as config:
            raw = config.model_dump()
            self.knows[computer] = self.change(raw, self.knows[computer])
            changed = Config.model_validate(raw)
            config.providers, config.settings = changed.providers, changed.settings
        assert computer.config.model_dump()["providers"] == raw["providers"]

    def edit_from_outside(self, save, data):
        holds = []
        saved = save(data, lambda raw: holds.append(self.change(raw, self.versions[data])))
        self.versions.setdefault(saved, holds[0])
        return saved

    def decide(self, computer):
        for route, values in list(computer.conflicts.items())[:1]:
            computer.choose(route, chosen := self.random.choice(values))
            self.edits.append(Edit(("choose", chosen), route, self.knows[computer]))
            self.knows[computer] |= {len(self.edits) - 1}

    def deliver(self, computer, data):
        """As the file, perhaps in two parts, or as a conflicted copy. Addi may not be running."""
        name = self.random.choice(["addi-desktop.json"] * 3 + ["addi-desktop (conflicted copy).json"])
        if self.random.random() < 0.2:
            computer.receive(data[: self.random.randrange(len(data) - 1)], name)
        if self.random.random() < 0.2:
            (computer.folder / name).write_bytes(data)
            computer.restart()
        else:
            computer.receive(data, name)
        self.knows[computer] |= self.versions[data]

    def step(self, with_outsiders):
        computer, chance = self.random.choice(self.computers), self.random.random()
        if with_outsiders and chance < 0.1:
            self.deliver(computer, data := self.edit_from_outside(saved_by_0_1_0, self.old_release))
            self.old_release = data
        elif with_outsiders and chance < 0.15:
            self.old_release = computer.data
        elif with_outsiders and chance < 0.2:
            computer.receive(data := self.edit_from_outside(edited_by_hand, computer.data))
            self.knows[computer] |= self.versions[data]
        elif chance < 0.55:
            self.edit(computer)
        elif chance < 0.62:
            self.decide(computer)
        elif chance < 0.75:
            self.deliver(computer, self.random.choice(list(self.versions)))
        else:
            self.deliver(computer, self.random.choice(self.computers).data)
        self.versions.setdefault(computer.data, self.knows[computer])
        return computer

    def check(self, computer, exactly=True):
        """Else it may also ask about, or still have, what was replaced."""
        edits = {number: self.edits[number] for number in self.knows[computer]}
        deleted = [edit.route for edit in edits.values() if edit.kind == "delete"]
        edits = {n: e for n, e in edits.items() if not any(e.route[: len(gone)] == gone for gone in deleted)}
        raw, conflicts = computer.config.model_dump(), {}
        assert computer.home.config.problem is None
        added = sorted(edit.route for edit in edits.values() if edit.kind == "add")
        assert sorted(items(raw)) == added if exactly else set(items(raw)) >= set(added)
        asked = {route: set(map(repr, values)) for route, values in computer.conflicts.items()}
        sets = {n: edit for n, edit in edits.items() if edit.kind == "set" or edit.kind[0] == "choose"}
        for route in {edit.route for edit in sets.values()}:
            rivals = {n: edit for n, edit in sets.items() if edit.route == route}
            last = [n for n in rivals if not any(n in edit.knew for edit in rivals.values())]
            values = {repr(value(route, n) if sets[n].kind == "set" else sets[n].kind[1]) for n in last}
            assert values <= asked.get(route, {repr(at(raw, route))})
            conflicts |= {route: values} if len(values) > 1 else {}
        assert asked == conflicts or not exactly


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize(("count", "with_outsiders"), [(2, False), (3, False), (1, True), (2, True)])
def test_no_edit_is_lost_none_comes_back_and_only_one_field_conflicts(tmp_path, seed, count, with_outsiders):
    world = World(tmp_path, seed, count)
    # With 0.1.0 as a third, one home can miss a save that the other has built on. It then keeps too much.
    exactly = count == 1 or not with_outsiders
    for _ in range(STEPS):
        world.check(world.step(with_outsiders), exactly)
    exchange(*world.computers)
    world.knows = dict.fromkeys(world.computers, frozenset(range(len(world.edits))))
    for computer in world.computers:
        world.check(computer, exactly)
        assert computer.config.providers == world.computers[0].config.providers
        assert computer.config.settings == world.computers[0].config.settings
        assert [path.name for path in computer.folder.iterdir()] == ["addi-desktop.json"]
