"""A provider's keys and proxy as the user gives them, and as a request gets them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.masking import scrub

MAX_KEYS, MAX_LABEL = 20, 40


@dataclass(frozen=True)
class ApiKey:
    value: str = field(repr=False)
    label: str = ""


@dataclass(frozen=True)
class Access:
    """How this machine reaches a provider. `****` as a key or the proxy's password stands for the one saved there."""

    key: str = field(default="", repr=False)
    key_variable: str = ""
    proxy: str = field(default="", repr=False)
    #: The first key's label, and the keys after it.
    label: str = ""
    more_keys: tuple[ApiKey, ...] = ()

    @property
    def keys(self) -> tuple[ApiKey, ...]:
        """A variable takes the place of them all."""
        given = () if self.key_variable else (ApiKey(self.key, self.label), *self.more_keys)
        return tuple(key for key in given if key.value)

    def with_keys(self, keys: Sequence[ApiKey]) -> "Access":
        first, *more = keys or [ApiKey("")]
        return replace(self, key=first.value, label=first.label, more_keys=tuple(more))


@dataclass(frozen=True, repr=False)
class Credentials:
    """The real values, for one request. `key` is the one in use; a provider with several has them all in `keys`."""

    key: str
    headers: dict[str, str]
    proxy: str
    keys: tuple[ApiKey, ...] = ()
    #: The secret parts of the address, which are put in only as a request is sent.
    address: dict[str, str] = field(default_factory=dict)

    def for_each_key(self) -> list["Credentials"]:
        return [replace(self, key=key.value) for key in self.keys] or [self]


def key_name(place: int) -> str:
    """Its name in the keychain entry."""
    return f"key {place + 1}" if place else "key"


def is_key(name: str) -> bool:
    return name.partition(" ")[0] == "key"


def clean_label(text: str, keys: Sequence[str]) -> str:
    """A label is stored and shown in clear, so it must not hold one of the `keys`, or any other known secret."""
    label = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    if scrub(label) != label or any(len(key) >= 8 and key in label for key in keys):
        raise InvalidInput(Phrase("A label is saved in clear, so it cannot hold a key."))
    if len(label) > MAX_LABEL:
        raise InvalidInput(Phrase("A label can have at most {most} characters.", most=MAX_LABEL))
    return label


def too_many_keys() -> InvalidInput:
    return InvalidInput(Phrase("A provider can have at most {most} keys.", most=MAX_KEYS))
