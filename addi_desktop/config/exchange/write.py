"""Exports the providers as the array that the Addi extension reads."""

import json
from pathlib import Path

from addi_desktop.config import crypto
from addi_desktop.config.catalog import Catalog
from addi_desktop.config.exchange.extension import Raw
from addi_desktop.config.fields import is_secret_header
from addi_desktop.config.files import write_atomic
from addi_desktop.config.masking import HIDDEN
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase


def export(catalog: Catalog, path: Path, password: str | None = None) -> list[Phrase]:
    """With a password the file is encrypted and has the secrets; without, it has none. Returns what was left out."""
    catalog.config.check()
    if password == "":
        raise InvalidInput(Phrase("The password is empty."))
    if path.resolve() == catalog.config.path.resolve() or path.resolve().is_relative_to(catalog.paths.state.resolve()):
        raise InvalidInput(Phrase("{path} is one of Addi's own files. Export to another place.", path=path))
    records, notes = [], []
    for saved in catalog.config.value.providers:
        provider, access = catalog.vault.reveal(saved) if password else (saved, None)
        record = _fields(provider, bool(password))
        record["models"] = [_model(catalog, provider, model, bool(password)) for model in provider.models]
        if access and access.key not in ("", HIDDEN):
            record["apiKey"] = access.key
        elif access and provider.has_api_key:
            notes.append(Phrase("{name}: Addi has no saved key, so the file has none.", name=provider.name))
        records.append(record)
    data = json.dumps(records, indent=2, ensure_ascii=False).encode() + b"\n"
    write_atomic(path, crypto.encrypt(data, password) if password else data)
    return notes


def _fields(owner: Provider | Model, secrets: bool) -> Raw:
    """The extension keeps the extras as strings that hold JSON."""
    raw = owner.model_dump(
        exclude={"models", "extra_header", "extra_body", *(owner.model_extra or ())}, exclude_none=True
    )
    headers = {n: value for n, value in owner.extra_header.items() if secrets or not is_secret_header(n, value)}
    extras = {"extraHeader": headers, "extraBody": owner.extra_body}
    return raw | {name: json.dumps(value, ensure_ascii=False) for name, value in extras.items() if value}


def _model(catalog: Catalog, provider: Provider, model: Model, secrets: bool) -> Raw:
    """The extension insists on a name and on both limits, so an unknown one goes out marked as assumed."""
    raw, limits = _fields(model, secrets), catalog.limits(provider, model)
    raw["name"] = model.title
    for name, limit in (("maxInputTokens", limits.input), ("maxOutputTokens", limits.output)):
        if name not in raw:
            raw[name], raw["origins"][name] = limit, {"source": "assumed"}
    return raw
