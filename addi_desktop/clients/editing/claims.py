"""Which keys of a file are Addi's, and what they replaced."""

import hashlib
import json
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from pydantic import Field

from addi_desktop.clients.editing.text import ABSENT, KeyPath, SettingsText, dotted
from addi_desktop.config.store import Stored
from addi_desktop.i18n import Phrase

#: A program can write back what it read earlier, so this many of a key's values still count as Addi's.
MOST_REMEMBERED = 4
#: Each splice reads the file again, so a roster with more changes than this is written anew.
MOST_SPLICES = 20


class Roster(dict[str, Any]):
    """A field of an entry that has these members and no others."""


class Setting(NamedTuple):
    """A key that Addi wants set.

    With a dict it is an *entry*: Addi keeps those fields current, lets the user add others, and removes it whole.
    """

    path: KeyPath
    value: Any
    #: Without a vital one the program does not reach Addi. A default never replaces a value, and a choice is written
    #: only when the user asks for it.
    role: Literal["plain", "vital", "default", "choice"] = "plain"
    #: The field that tells this installation's entry from any other.
    mark: KeyPath = ()


class Claim(Stored):
    path: KeyPath
    #: A container was made only to hold Addi's keys.
    kind: Literal["value", "entry", "container"]
    is_vital: bool = False
    mark: KeyPath = ()
    #: Digests of what Addi wrote there.
    written: list[str] = Field(default_factory=list)
    #: The source of the value that was there or, if that is a secret, its name in the keychain.
    replaced: str | None = None
    secret: str = ""
    #: It is recorded before the file is written, and until then may not have come true.
    is_pending: bool = True


class Safekeeping(Protocol):
    def is_secret(self, path: KeyPath, value: Any, source: str) -> bool: ...

    def keep(self, path: KeyPath, source: str) -> str: ...

    def fetch(self, name: str) -> str | None: ...


class ClaimedText:
    """Changes a text and its claims together, in memory. `released` must stay on record until the text is saved."""

    def __init__(self, text: SettingsText, claims: Sequence[Claim], safe: Safekeeping) -> None:
        self.text, self._safe = text, safe
        real = (claim for claim in claims if not claim.is_pending or self._holds(claim))
        self._claims = {_name(claim.path): claim.model_copy(update={"is_pending": False}) for claim in real}
        self.released: list[Claim] = []
        #: Keys whose earlier value the keychain no longer had.
        self.lost: list[KeyPath] = []

    @property
    def claims(self) -> list[Claim]:
        return list(self._claims.values())

    def overridden(self, settings: Sequence[Setting] = ()) -> list[KeyPath]:
        """The vital keys that someone else has set. To delete one that Addi had only emptied does no harm."""
        changed = [
            claim.path
            for claim in self.claims
            if claim.is_vital and not self._holds(claim)
            if not (self.text.get(*claim.path) is ABSENT and _digest("") in claim.written)
        ]
        return changed + [s.path for s in settings if s.role == "vital" and _name(s.path) not in self._claims]

    def take(self, settings: Sequence[Setting]) -> None:
        """For Connect: sets them all, whatever is there."""
        self.adopt(settings)
        is_intact = not self.overridden()
        self.release_others(settings)
        for setting in settings:
            claim = self._claims.get(_name(setting.path))
            is_absent = self.text.get(*setting.path) is ABSENT
            if claim and (self._holds(claim) or (claim.secret and is_absent and is_intact)):
                self._write(setting, claim)
            elif setting.role != "default" or is_absent:
                self._claim(setting)

    def follow(self, settings: Sequence[Setting]) -> None:
        """Brings Addi's keys up to date. What the user has changed or removed stays so, and no secret is moved."""
        self.adopt(settings)
        is_intact = not self.overridden()
        for setting in (setting for setting in settings if setting.role != "choice"):
            if claim := self._claims.get(_name(setting.path)):
                if self._holds(claim) and (is_intact or claim.mark or claim.is_vital):
                    self._write(setting, claim)
            elif is_intact and setting.role == "plain" and not self._is_secret(setting.path):
                self._claim(setting)

    def choose(self, settings: Sequence[Setting]) -> None:
        for setting in (setting for setting in settings if setting.role == "choice"):
            if claim := self._claims.get(_name(setting.path)):  # Disconnect gives back the one from before Connect.
                self._write(setting, claim)
            else:
                self._claim(setting)

    def adopt(self, settings: Sequence[Setting]) -> None:
        """A value that the user has changed to one that Addi wants, such as another of its models, is Addi's."""
        for setting in settings:
            claim = self._claims.get(_name(setting.path))
            if claim and claim.kind == "value" and self.text.get(*setting.path) == setting.value:
                self._note(claim)

    def release_others(self, settings: Sequence[Setting], only: Callable[[Claim], bool] = lambda _: True) -> None:
        """Gives back what is no longer wanted, from the inside out."""
        is_intact = not self.overridden()
        wanted = {_name(s.path[:length]) for s in settings for length in range(len(s.path) + 1)}
        for name, claim in sorted(self._claims.items(), key=lambda pair: len(pair[1].path))[::-1]:
            if name not in wanted and only(claim):
                self._release(claim, is_intact)

    def _release(self, claim: Claim, is_intact: bool) -> None:
        text, path = self.text, claim.path
        is_there = text.get(*path) is not ABSENT
        # A secret has no other copy. But once another program has taken over, it would go to that one's address.
        is_owed = claim.secret and is_intact and not is_there and isinstance(text.get(*path[:-1]), dict)
        if is_owed or (text.is_bare(path) if claim.kind == "container" else self._holds(claim)):
            source = self._safe.fetch(claim.secret) if claim.secret else claim.replaced
            if source is not None:
                text.restore(path, source)
            elif is_there:
                text.drop(path)
            if claim.secret and source is None:
                self.lost.append(path)
        self.released.append(self._claims.pop(_name(path)))

    def _claim(self, setting: Setting) -> None:
        text, path, is_entry = self.text, setting.path, isinstance(setting.value, dict)
        self._make_room(path)
        claim = Claim(path=path, kind="entry" if is_entry else "value", mark=setting.mark)
        claim.is_vital = setting.role == "vital"
        if self._is_secret(path):
            claim.secret = self._safe.keep(path, text.source(path))
        elif text.get(*path) is not ABSENT:
            claim.replaced = text.source(path)
        self._claims[_name(path)] = claim
        if is_entry:
            text.put_entry(path, setting.value)
        self._write(setting, claim)

    def _make_room(self, path: KeyPath) -> None:
        for length, step in enumerate(path):
            above, kind = path[:length], dict if isinstance(step, str) else list
            value = self.text.get(*above)
            if value is ABSENT or value is None or (value == kind() and self.text.is_bare(above)):
                replaced = None if value is ABSENT else self.text.source(above)
                self._claims.setdefault(_name(above), Claim(path=above, kind="container", replaced=replaced))
                self.text.open(above, kind)
            elif not isinstance(value, kind):
                raise ValueError(Phrase("{field} has a wrong type or value", field=dotted(above) or "JSON"))

    def _write(self, setting: Setting, claim: Claim) -> None:
        if self.text.get(*setting.path) is ABSENT:
            self._make_room(setting.path)
        self._merge(setting.path, setting.value)
        self._note(claim)

    def _merge(self, path: KeyPath, value: Any) -> None:
        old = self.text.get(*path)
        if isinstance(value, Roster) and isinstance(old, dict):
            if sum(old.get(name) != value.get(name) for name in old | value) > MOST_SPLICES:
                self.text.put(path, value)
                return
            for name in old.keys() - value.keys():
                self.text.drop((*path, name))
        if isinstance(value, dict) and isinstance(old, dict):
            for name, field in value.items():
                self._merge((*path, name), field)
        elif old != value:
            self.text.put(path, value)

    def _note(self, claim: Claim) -> None:
        digest = self._fingerprint(claim)
        claim.written = [*(old for old in claim.written if old != digest), digest][-MOST_REMEMBERED:]

    def _holds(self, claim: Claim) -> bool:
        if self.text.get(*claim.path) is ABSENT:
            return False
        return claim.kind == "container" or self._fingerprint(claim) in claim.written

    def _fingerprint(self, claim: Claim) -> str:
        return "" if claim.kind == "entry" and not claim.mark else _digest(self.text.get(*claim.path, *claim.mark))

    def _is_secret(self, path: KeyPath) -> bool:
        value = self.text.get(*path)
        return value is not ABSENT and self._safe.is_secret(path, value, self.text.source(path))


def _name(path: KeyPath) -> str:
    return json.dumps(path, sort_keys=True)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]
