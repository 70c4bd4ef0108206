"""Exports the providers as the array that the Addi extension reads."""

import json
from pathlib import Path

from addi_desktop.config.home import Home
from addi_desktop.config.parsing import is_secret_header, secret_fields
from addi_desktop.config.secrets import crypto
from addi_desktop.config.transfer.extension import Raw
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import InvalidInput, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.masking import HIDDEN
from addi_desktop.system.files import write_atomic


def export(home: Home, path: Path, password: str | None = None) -> list[Phrase]:
    """With a password the file is encrypted and has the secrets; without, it has none. Returns what was left out."""
    home.config.check()
    if password == "":
        raise InvalidInput(Phrase("The password is empty."))
    if path.resolve() == home.config.path.resolve() or path.resolve().is_relative_to(home.paths.state.resolve()):
        raise InvalidInput(Phrase("{path} is one of Addi's own files. Export to another place.", path=path))
    records, notes = [], []
    for saved in home.config.value.providers:
        provider, access = home.vault.reveal(saved) if password else (saved, None)
        record = _fields(provider, bool(password))
        record["models"] = [_model(home, provider, model, bool(password)) for model in provider.models]
        if access and access.key not in ("", HIDDEN):
            record["apiKey"] = access.key
        elif access and provider.has_api_key:
            notes.append(Phrase("{name}: Addi has no saved key, so the file has none.", name=provider.name))
        if home.vault.grant(saved).proxy:
            notes.append(
                Phrase("{name}: its network proxy belongs to this computer, and is left out.", name=saved.name)
            )
        owners: list[Provider | Model] = [saved, *saved.models]
        if hidden := {n for o in owners for n, value in o.extra_header.items() if value == HIDDEN and not password}:
            notes.append(
                Phrase(
                    "{name}: secret headers are left out: {fields}.", name=saved.name, fields=", ".join(sorted(hidden))
                )
            )
        records.append(record)
    data = json.dumps(records, indent=2, ensure_ascii=False).encode() + b"\n"
    data = crypto.encrypt(data, password) if password else data
    if path.exists() and not path.is_file():  # Such as /dev/stdout, which must not be replaced.
        with file_errors(path):
            path.write_bytes(data)
    else:
        write_atomic(path, data)
    return notes


def _fields(owner: Provider | Model, secrets: bool) -> Raw:
    """The extension keeps the extras as strings that hold JSON."""
    raw = owner.model_dump(
        exclude={"models", "extra_header", "extra_body", *(owner.model_extra or ())}, exclude_none=True
    )
    headers = {n: value for n, value in owner.extra_header.items() if secrets or not is_secret_header(n, value)}
    unsafe = () if secrets else secret_fields(owner.extra_body)  # Only an edit by hand can have put one there.
    extras = {"extraHeader": headers, "extraBody": {n: v for n, v in owner.extra_body.items() if n not in unsafe}}
    return raw | {name: json.dumps(value, ensure_ascii=False) for name, value in extras.items() if value}


def _model(home: Home, provider: Provider, model: Model, secrets: bool) -> Raw:
    """The extension insists on a name and on both limits, so an unknown one goes out marked as assumed."""
    raw, limits = _fields(model, secrets), home.limits(provider, model)
    raw["name"] = model.title
    for name, limit in (("maxInputTokens", limits.input), ("maxOutputTokens", limits.output)):
        if name not in raw:
            raw[name], raw["origins"][name] = limit, {"source": "assumed"}
    return raw
