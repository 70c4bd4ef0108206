"""An export never takes the place of a file whose keys it lacks: that file may hold the only copy."""

from collections.abc import Collection
from pathlib import Path

from addi_desktop.config.parsing import is_secret_header
from addi_desktop.config.transfer import read
from addi_desktop.config.transfer.extension import Incoming
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.masking import HIDDEN

#: A provider's id, and a header's name in lower case or nothing for the key.
Secret = tuple[str, str]


def secrets_of(entry: Incoming) -> list[tuple[Secret, bool]]:
    """Each that it needs, and whether the value is there."""
    provider = entry.provider
    owners: list[Provider | Model] = [provider, *provider.models]
    values = [(n.lower(), v) for owner in owners for n, v in owner.extra_header.items() if is_secret_header(n, v)]
    values += [("", key) for key in (entry.key, *(key.value for key in entry.keys)) if key]
    return [((provider.id, name), value != HIDDEN) for name, value in values]


def refuse_to_lose_keys(path: Path, password: str | None, written: Collection[Incoming]) -> None:
    """Keys of providers that have been deleted since are not missed, or no backup could ever be renewed."""
    if not path.is_file():
        return
    needed = [pair for entry in written for pair in secrets_of(entry)]
    lacking = {secret for secret, is_there in needed if not is_there}
    has_none = not (password and any(is_there for _, is_there in needed))
    data = read.read_file(path)
    try:
        entries = read.parse(data, password).providers
        saved = {secret for entry in entries for secret, is_there in secrets_of(entry) if is_there}
        would_lose = bool(saved) if has_none else not saved.isdisjoint(lacking)
    except AddiError:
        would_lose = read.is_encrypted(data) and (has_none or bool(lacking))
    if would_lose:
        phrase = Phrase(
            "{path} is an encrypted backup or holds keys, and this export lacks keys that may be in it. "
            "It was left as it is: choose another file.",
            path=path,
        )
        raise AddiError("would_lose_keys", phrase)
