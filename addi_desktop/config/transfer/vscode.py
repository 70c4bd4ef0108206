"""Converts VS Code's chatLanguageModels.json. A group becomes one provider for each address that its models use."""

import re
from typing import Any
from urllib.parse import urlsplit

from addi_desktop.config.endpoints import clean_endpoint, host_of
from addi_desktop.config.state import INSTALLATION_HEADER
from addi_desktop.config.transfer.extension import Incoming, Raw, convert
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


def convert_groups(groups: list[Any]) -> list[Incoming]:
    records: dict[tuple[str, str, str], Raw] = {}
    notes = []
    for number, group in enumerate(groups, 1):
        try:
            if not _add_group(group, records):
                notes.append(Phrase("{name}: this group has no address to import.", name=group.get("name", number)))
        except (AttributeError, TypeError):
            raise InvalidInput(Phrase("Group {number} is not in VS Code's form.", number=number)) from None
    if not (converted := convert(list(records.values()))):
        raise InvalidInput(Phrase("The file has no models other than those that Addi or Copilot provides."))
    converted[0].notes += notes
    return converted


def _add_group(group: Raw, records: dict[tuple[str, str, str], Raw]) -> bool:
    def record(endpoint: str, kind: str) -> Raw:
        title = name if not any(key[0] == name for key in records) else f"{name} ({host_of(endpoint)})"
        fresh = {"id": f"vscode:{name}:{kind}:{endpoint}", "name": title, "providerType": kind, "apiEndpoint": endpoint}
        return records.setdefault((name, endpoint, kind), fresh | {"apiKey": group.get("apiKey"), "models": []})

    name, models = str(group.get("name") or group.get("vendor")), group.get("models") or []
    for model in models:
        headers, url = model.get("requestHeaders") or {}, model.get("url") or group.get("url") or ""
        if url and INSTALLATION_HEADER not in headers:
            guess = next((kind for kind in _TYPES if f"/{kind}" in url), "chat-completions")
            owner = record(_base(url), _TYPES.get(model.get("apiType") or group.get("apiType") or guess, "generic"))
            owner["models"].append(_model(model, headers))
    if not models and (group.get("url") or group.get("vendor") in _VENDORS):
        kind, endpoint = _VENDORS.get(group.get("vendor", ""), ("generic", ""))
        record(_base(group["url"]) if group.get("url") else endpoint, kind)
    return any(key[0] == name for key in records)


def _base(url: str) -> str:
    """VS Code adds /v1 to an address that has neither a route nor a version."""
    base = urlsplit(clean_endpoint(url))
    whole = re.search(r"/chat/completions|/responses|/messages", url) or re.search(r"/v\d+$", base.path)
    return base._replace(path=base.path if whole else f"{base.path}/v1").geturl()


def _model(model: Raw, headers: Raw) -> Raw:
    raw = {_RENAMED.get(name, name): value for name, value in model.items()}
    for name in ("url", "apiType", "requestHeaders", "reasoningEffortFormat"):
        raw.pop(name, None)
    raw["capabilities"] = {ours: raw.pop(theirs) for theirs, ours in _CAPABILITIES.items() if theirs in raw}
    raw["extraBody"] = {name: value for name, value in (raw.get("extraBody") or {}).items() if value is not None}
    raw["extraHeader"] = {name: value for name, value in headers.items() if "${" not in str(value)}
    # These refer to VS Code's secret store. Left among the fields, they are reported as not carried over.
    return (
        raw | {f"requestHeaders.{name}": True for name in headers.keys() - raw["extraHeader"].keys()} | {"origins": {}}
    )
