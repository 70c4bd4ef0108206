"""Computers that each have their own copy of a synced folder, between which a test carries the files."""

import json
import secrets

from addi_desktop.config.home import Home
from addi_desktop.system.paths import Paths


class Computer:
    """It joins with the file that another one has, if one is given."""

    def __init__(self, root, other=None):
        self.folder = root / "cloud"
        self.folder.mkdir(parents=True)
        self.home = Home(Paths.under(root / "addi"))
        self.file = self.folder / "addi-desktop.json"
        if other:
            self.file.write_bytes(other.data)
        self.home.config.use_folder(self.folder)

    @property
    def data(self):
        return self.file.read_bytes()

    @property
    def config(self):
        self.home.refresh()
        return self.home.config.value

    @property
    def conflicts(self):
        """The values of each, by its route."""
        self.home.refresh()
        return {conflict.route: list(conflict.values.values()) for conflict in self.home.config.conflicts()}

    def receive(self, data, name="addi-desktop.json"):
        (self.folder / "arriving").write_bytes(data)
        (self.folder / "arriving").replace(self.folder / name)
        self.home.refresh()

    def restart(self):
        self.home = Home(self.home.paths)

    def choose(self, route, value):
        (conflict,) = (conflict for conflict in self.home.config.conflicts() if conflict.route == route)
        self.home.config.decide({route: next(e for e, v in conflict.values.items() if v == value)}, [conflict])


def exchange(*computers):
    """Passes the file around until nobody changes it any more, which must be soon."""
    data = computers[0].data
    for _ in range(4):
        before = data
        for computer in (*computers[1:], computers[0]):
            computer.receive(data)
            data = computer.data
        if data == before and all(computer.data == data for computer in computers):
            return
    raise AssertionError("they keep rewriting each other's file")


def edited_by_hand(data, change):
    raw = json.loads(data)
    change(raw)
    return json.dumps(raw, indent=4).encode()


def saved_by_0_1_0(data, change=lambda raw: None):
    """It keeps the fields that it does not know, and names each save."""

    def save(raw):
        change(raw)
        raw["revisions"] = [*raw.get("revisions", []), secrets.token_hex(4)][-50:]

    return edited_by_hand(data, save)
