"""Exports the providers as the array that the Addi extension reads."""

import json
from pathlib import Path

from addi_desktop.config.endpoints import masked_address
from addi_desktop.config.home import Home
from addi_desktop.config.parsing import is_secret_header, secret_fields
from addi_desktop.config.secrets import crypto
from addi_desktop.config.transfer.extension import NEEDED_HEADERS, Incoming
from addi_desktop.config.transfer.overwriting import refuse_to_lose_keys
from addi_desktop.config.transfer.read import MAX_BYTES
from addi_desktop.config.transfer.spelling import Raw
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
    if password:
        crypto.new_password(password)
    if path.resolve() == home.config.path.resolve() or path.resolve().is_relative_to(home.paths.state.resolve()):
        raise InvalidInput(Phrase("{path} is one of Addi's own files. Export to another place.", path=path))
    records, written, notes = [], [], []
    for saved in home.config.value.providers:
        provider, access = home.vault.reveal(saved) if password else (saved, home.vault.access(saved))
        record = _fields(provider, bool(password))
        record["apiEndpoint"] = provider.api_endpoint if password else masked_address(provider.api_endpoint)
        record["hasApiKey"] = bool(access.key or access.key_variable)
        record["models"] = [_model(home, provider, model, bool(password)) for model in provider.models]
        if access.key not in ("", HIDDEN):
            record["apiKey"] = access.key
            if access.more_keys or access.label:
                record["apiKeys"] = [{"key": k.value, "label": k.label} for k in access.keys if k.value != HIDDEN]
        elif password and record["hasApiKey"]:
            notes.append(Phrase("{name}: Addi has no saved key, so the file has none.", name=provider.name))
        if access.proxy:
            notes.append(
                Phrase("{name}: its network proxy belongs to this computer, and is left out.", name=saved.name)
            )
        if hidden := {name for owner in (record, *record["models"]) for name in owner.get(NEEDED_HEADERS, ())}:
            notes.append(
                Phrase(
                    "{name}: secret headers are left out: {fields}.", name=saved.name, fields=", ".join(sorted(hidden))
                )
            )
        records.append(record)
        written.append(Incoming(provider, access.key, keys=access.keys))
    if seer := home.config.value.settings.vision_model:
        notes.append(Phrase("Settings are left out, among them that {model} describes images.", model=seer))
    refuse_to_lose_keys(home, path, password, written)
    data = json.dumps(records, indent=2, ensure_ascii=False).encode() + b"\n"
    data = crypto.encrypt(data, password) if password else data
    if len(data) > MAX_BYTES:
        raise InvalidInput(
            Phrase("The export would be larger than {size} MB, which Addi cannot import.", size=MAX_BYTES >> 20)
        )
    if path.exists() and not path.is_file():  # Such as /dev/stdout, which must not be replaced.
        with file_errors(path):
            path.write_bytes(data)
    else:
        write_atomic(path, data)
    return notes


def _fields(owner: Provider | Model, secrets: bool) -> Raw:
    """The extension keeps the extras as strings that hold JSON."""
    raw = owner.model_dump(
        exclude={"models", "links", "extra_header", "extra_body", *(owner.model_extra or ())}, exclude_none=True
    )
    withheld = [n for n, v in owner.extra_header.items() if v == HIDDEN or (not secrets and is_secret_header(n, v))]
    headers = {name: value for name, value in owner.extra_header.items() if name not in withheld}
    if withheld:  # Not as `****` among the others, which the extension would send.
        raw[NEEDED_HEADERS] = withheld
    unsafe = () if secrets else secret_fields(owner.extra_body)  # From an edit by hand, or from 0.1.0.
    extras = {"extraHeader": headers, "extraBody": {n: v for n, v in owner.extra_body.items() if n not in unsafe}}
    return raw | {name: json.dumps(value, ensure_ascii=False) for name, value in extras.items() if value}


def _model(home: Home, provider: Provider, model: Model, secrets: bool) -> Raw:
    """The extension insists on a name and on both limits, so an unknown one goes out marked as assumed."""
    raw, limits = _fields(model, secrets), home.knowledge.limits(provider, model)
    raw["name"] = model.title
    if model.fallbacks:  # A name that fits no model here could fit one where the file is imported.
        raw["fallbacks"] = [name for name in model.fallbacks if name in model.links]
    for name, limit in (("maxInputTokens", limits.input), ("maxOutputTokens", limits.output)):
        if name not in raw:
            raw[name], raw["origins"][name] = limit, {"source": "assumed"}
    return raw
