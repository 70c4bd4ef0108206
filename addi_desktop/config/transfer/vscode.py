"""Converts VS Code's chatLanguageModels.json. A group becomes one provider for each address that its models use."""

import re
from typing import Any
from urllib.parse import urlsplit

from addi_desktop.config.endpoints import clean_endpoint, host_of, masked_address
from addi_desktop.config.state import INSTALLATION_HEADER
from addi_desktop.config.transfer.extension import NEEDED_HEADERS, Incoming, convert, request_options
from addi_desktop.config.transfer.spelling import Raw, Vocabulary, one_line
from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase

#: The vendors whose address VS Code knows by itself: our type for each, and its address.
_VENDORS = {
    "openai": ("openai", ""),
    "anthropic": ("anthropic", ""),
    "gemini": ("google", ""),
    "openrouter": ("generic", "https://openrouter.ai/api/v1"),
    "xai": ("generic", "https://api.x.ai/v1"),
    "ollama": ("generic", "http://localhost:11434/v1"),
}
_TYPES = {"chat-completions": "generic", "responses": "openai-responses", "messages": "anthropic"}
_RENAMED = {"supportsReasoningEffort": "reasoningEfforts", "modelOptions": "extraBody"}
_CAPABILITIES = {"toolCalling": "toolCalling", "vision": "imageInput", "thinking": "reasoning"}
_FIELDS = Vocabulary(
    ("id", "name", "vendor", "url", "apiKey", "apiType", "models", "requestHeaders", *_RENAMED, *_CAPABILITIES)
)
_KEYWORDS = Vocabulary((*_VENDORS, *_TYPES))


def has_groups(records: list[Any]) -> bool:
    return any(_FIELDS.word(name) == "vendor" for record in records if isinstance(record, dict) for name in record)


def convert_groups(groups: list[Any]) -> list[Incoming]:
    records: dict[tuple[str, str, str], Raw] = {}
    notes: list[Phrase] = []
    for number, group in enumerate(groups, 1):
        try:
            _add_group(group, records, notes)
        except (AttributeError, TypeError):
            raise InvalidInput(Phrase("Group {number} is not in VS Code's form.", number=number)) from None
    if not (converted := convert(list(records.values()))):
        raise InvalidInput(Phrase("The file has no models other than those that Addi or Copilot provides."))
    converted[0].notes += notes
    return converted


def _add_group(group: Raw, records: dict[tuple[str, str, str], Raw], notes: list[Phrase]) -> None:
    def record(endpoint: str, kind: str) -> Raw:
        title = name if not any(key[0] == name for key in records) else f"{name} ({host_of(endpoint)})"
        provider_id = f"vscode:{name}:{kind}:{masked_address(endpoint)}"
        if provider_id in (other["id"] for key, other in records.items() if key != (name, endpoint, kind)):
            provider_id += f":{len(records)}"  # They differ only in a secret.
        fresh = {"id": provider_id, "name": title, "providerType": kind, "apiEndpoint": endpoint}
        return records.setdefault((name, endpoint, kind), fresh | {"apiKey": group.get("apiKey"), "models": []})

    group = _fields(group)
    name, models = one_line(str(group.get("name") or group.get("vendor"))), group.get("models") or []
    vendor, unplaced = _KEYWORDS.word(group.get("vendor", "")), []
    for model in map(_fields, models):
        headers, url = model.get("requestHeaders") or {}, model.get("url") or group.get("url") or ""
        if not url:
            unplaced.append(str(model.get("id", "?")))
        elif INSTALLATION_HEADER not in headers:
            guess = next((kind for kind in _TYPES if f"/{kind}" in url), "chat-completions")
            api_type = _KEYWORDS.word(model.get("apiType") or group.get("apiType") or guess)
            if api_type not in _TYPES:
                phrase = Phrase(
                    "{name}: the unknown type {type} is treated as OpenAI-compatible.", name=name, type=api_type
                )
                notes.append(phrase)
            record(_base(url), _TYPES.get(api_type, "generic"))["models"].append(_model(model, headers, notes))
    if not models and (group.get("url") or vendor in _VENDORS):
        kind, endpoint = _VENDORS.get(vendor, ("generic", ""))
        record(_base(group["url"]) if group.get("url") else endpoint, kind)
    if not any(key[0] == name for key in records):
        notes.append(Phrase("{name}: this group has no address to import.", name=name))
    elif unplaced:
        notes.append(Phrase("{name}: not carried over: {fields}.", name=name, fields=", ".join(unplaced)))


def _fields(record: object) -> Raw:
    if not isinstance(record, dict):
        raise TypeError
    return _FIELDS.fields(record)


def _base(url: str) -> str:
    """VS Code adds /v1 to an address that has neither a route nor a version."""
    base = urlsplit(clean_endpoint(url))
    whole = re.search(r"/chat/completions|/responses|/messages", url) or re.search(r"/v\d+$", base.path)
    return base._replace(path=base.path if whole else f"{base.path}/v1").geturl()


def _model(model: Raw, headers: Raw, notes: list[Phrase]) -> Raw:
    raw = {_RENAMED.get(name, name): value for name, value in model.items()}
    for name in ("url", "apiType", "requestHeaders", "reasoningEffortFormat"):
        raw.pop(name, None)
    raw["capabilities"] = {ours: raw.pop(theirs) for theirs, ours in _CAPABILITIES.items() if theirs in raw}
    options = {name: value for name, value in (raw.get("extraBody") or {}).items() if value is not None}
    raw["extraBody"] = request_options(options, str(model.get("id")), notes)
    raw["extraHeader"] = {name: value for name, value in headers.items() if "${" not in str(value)}
    # The others refer to VS Code's secret store.
    return raw | {NEEDED_HEADERS: [name for name in headers if name not in raw["extraHeader"]], "origins": {}}
