"""An export never takes the place of a file whose keys it lacks: that file may hold the only copy."""

from collections.abc import Collection
from pathlib import Path

from addi_desktop.config.endpoints import address_secrets
from addi_desktop.config.home import Home
from addi_desktop.config.parsing import is_secret_header
from addi_desktop.config.transfer import read
from addi_desktop.config.transfer.extension import Incoming
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.masking import HIDDEN

#: A provider's id, and the name of a header or a part of the address, or nothing for the key.
Secret = tuple[str, str]


def secrets_of(entry: Incoming) -> list[tuple[Secret, bool]]:
    """Each that it needs, and whether the value is there."""
    provider = entry.provider
    owners: list[Provider | Model] = [provider, *provider.models]
    values = [(n.lower(), v) for owner in owners for n, v in owner.extra_header.items() if is_secret_header(n, v)]
    values += [("", key) for key in (entry.key, *(key.value for key in entry.keys)) if key]
    values += address_secrets(provider.api_endpoint).items()
    return [((provider.id, name), value != HIDDEN) for name, value in values]


def refuse_to_lose_keys(home: Home, path: Path, password: str | None, written: Collection[Incoming]) -> None:
    """Keys of providers that the user has deleted are not missed, or no backup could ever be renewed."""
    if not path.is_file():
        return
    needed = [pair for entry in written for pair in secrets_of(entry)]
    lacking = {secret for secret, is_there in needed if not is_there}
    has_none = not (password and any(is_there for _, is_there in needed))
    known = {*home.state.value.given_up, *(entry.provider.id for entry in written)}
    if home.config.is_synced:  # One that another computer deleted has left its grant here.
        known.update(grant.provider_id for grant in home.grants.all())
    data = read.read_file(path)
    try:
        entries = read.parse(data, password).providers
        saved = {secret for entry in entries for secret, is_there in secrets_of(entry) if is_there}
        would_lose = any(has_none or secret in lacking or secret[0] not in known for secret in saved)
    except AddiError:
        would_lose = read.is_encrypted(data)
    if would_lose:
        phrase = Phrase(
            "{path} holds keys that this export lacks, or is an encrypted backup that it cannot open to check. "
            "It was left as it is: choose another file.",
            path=path,
        )
        raise AddiError("would_lose_keys", phrase)
