"""A provider's models, with the limits and capabilities that it states."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from addi_desktop.config.endpoints import origin
from addi_desktop.config.limits import output_share
from addi_desktop.config.parsing import MAX_TOKENS
from addi_desktop.config.presets import is_azure
from addi_desktop.config.types import EFFORTS, INPUT, NAME, OUTPUT, THINKING, TICKS, WINDOW, Model, Origin
from addi_desktop.llm import jsonio
from addi_desktop.llm.errors import Fault, ProviderError
from addi_desktop.llm.events import Json
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.http.transport import Transport
from addi_desktop.llm.routing.health import OF_THE_KEY
from addi_desktop.llm.wires import wire_for
from addi_desktop.llm.wires.writing import openai_key_header

MAX_PAGES = 100
LIST_SECONDS = 30

#: Where lists keep each fact, best first. `path:word` means that the list at `path` holds the word.
_FACTS = {
    "window": "loaded_context_length meta.n_ctx context_length context_window max_model_len context_size"
    " max_context_length",
    "input": "max_input_tokens inputTokenLimit",
    "output": "max_output_tokens max_completion_tokens top_provider.max_completion_tokens outputTokenLimit",
    "imageInput": "capabilities.image_input.supported capabilities.vision supports_image_in modalities.vision"
    " input_modalities:image architecture.input_modalities:image capabilities:vision",
    "toolCalling": "capabilities.trained_for_tool_use capabilities.function_calling chat_template_caps.supports_tools"
    " supported_parameters:tools capabilities:tools",
    "reasoning": "capabilities.thinking.supported capabilities.thinking.types.adaptive.supported"
    " capabilities.thinking.types.enabled.supported supports_reasoning thinking supported_parameters:reasoning"
    " capabilities:thinking capabilities.reasoning",
}
#: The same for whether it answers a chat in text.
_CHATS = (
    "supportedGenerationMethods:generateContent capabilities.completion_chat architecture.output_modalities:text"
    " output_modalities:text"
)
_OTHER_TYPES = {"embedding", "embeddings", "rerank", "moderation", "image", "video", "audio", "transcribe", "speech"}
_EFFORTS = ("minimal", "low", "medium", "high", "xhigh", "max")


class Listed(NamedTuple):
    """None stands for what the list does not say."""

    model: Model
    chats: bool | None = None
    retired: bool | None = None
    #: In ISO form, or empty.
    created: str = ""


async def list_models(transport: Transport, target: Target, only: str | None = None) -> list[Listed]:
    """All the provider's models, or `only` the one with that id, as the first key that works finds them."""
    if is_azure(target.provider.api_endpoint):  # Its list is of what could be deployed, and requests name deployments.
        return []
    *earlier, last = (replace(target, credentials=each) for each in target.credentials.for_each_key())
    for keyed in earlier:
        try:
            return await _list_models(transport, keyed, only)
        except ProviderError as error:
            if error.code not in OF_THE_KEY:
                raise
    return await _list_models(transport, last, only)


async def _list_models(transport: Transport, target: Target, only: str | None) -> list[Listed]:
    target = Target(target.provider, target.credentials, min(target.stall_seconds, LIST_SECONDS))
    entries: dict[str, Json] = {}
    page, asked = None, set[str]()
    while (request := wire_for(target.provider).list_models(target, page)) and request.url not in asked:
        asked.add(request.url)
        payload = await transport.json(target, request)
        page = {"data": payload} if isinstance(payload, list) else payload
        listed = page.get("data", page.get("models", [] if not page or page.get("object") == "list" else None))
        if not isinstance(listed, list | None) or (listed is None and "data" not in page) or len(asked) > MAX_PAGES:
            raise ProviderError(target.provider, Fault("unreadable", jsonio.dumps(payload)))
        for entry in listed or ():
            entry = entry if isinstance(entry, dict) else {"id": entry}
            model_id = entry.get("id") or entry.get("name")
            if (
                isinstance(model_id, str)
                and model_id.isprintable()
                and (name := model_id.removeprefix("models/").strip())
            ):
                entries[name] = entry
    if only is not None:
        entries = {name: entry for name, entry in entries.items() if name in (only, f"{only}:latest")}
    await _ask_local_server(transport, target, entries)
    return [
        Listed(
            _model(name, entry), _chats(entry), _retired(entry), _time(entry.get("created") or entry.get("created_at"))
        )
        for name, entry in entries.items()
    ]


async def _ask_local_server(transport: Transport, target: Target, entries: dict[str, Json]) -> None:
    """A local server's list leaves out what counts: the window that the model is loaded with."""

    async def ask(route: str, body: Json | None = None) -> Json:
        with suppress(ProviderError):
            answer = await transport.json(target, Outgoing(root + route, openai_key_header(target), body))
            return answer if isinstance(answer, dict) else {}
        return {}

    endpoint = target.provider.api_endpoint
    root = origin(endpoint) + urlsplit(endpoint).path.removesuffix("/v1")
    owners = {str(entry.get("owned_by")) for entry in entries.values()}
    if not entries or not (root.startswith("http:") or owners & {"llamacpp", "library", "organization_owner"}):
        return
    if len(entries) == 1 and (window := _at(props := await ask("/props"), "default_generation_settings.n_ctx")):
        next(iter(entries.values())).update(props, loaded_context_length=window)
    elif "models" in (running := await ask("/api/ps")):
        loaded = {m.get("name") or m.get("model"): m.get("context_length") for m in _objects(running["models"])}
        slots = asyncio.Semaphore(4)

        async def show(name: str, entry: Json) -> None:
            async with slots:
                shown = await ask("/api/show", {"model": name})
            window = loaded.get(name) or loaded.get(f"{name}:latest") or _num_ctx(shown)
            entry.update(capabilities=shown.get("capabilities"), loaded_context_length=window)

        await asyncio.gather(*(show(name, entry) for name, entry in entries.items()))
    else:
        studio = (await ask("/api/v1/models")).get("models") or (await ask("/api/v0/models")).get("data")
        for model in _objects(studio):
            if entry := entries.get(str(model.get("key") or model.get("id"))):
                instances = _objects(model.get("loaded_instances")) or [{}]
                window = _at(instances[0], "config.context_length") or model.get("loaded_context_length")
                abilities = model.get("capabilities")
                entry.update(
                    capabilities=abilities if isinstance(abilities, dict) else None,
                    loaded_context_length=window,
                    type=model.get("type"),
                )


def _num_ctx(shown: Json) -> int | None:
    words = str(shown.get("parameters", "")).split()
    return next((int(b) for a, b in pairwise(words) if a == "num_ctx" and b.isdecimal()), None)


def _model(model_id: str, entry: Json) -> Model:
    if "max_input_tokens" in entry:  # Elsewhere `max_tokens` may mean the window.
        entry = {"max_output_tokens": entry.get("max_tokens")} | entry
    facts = {name: fact for name, paths in _FACTS.items() if (fact := _first(entry, paths, name))}
    name = entry.get("display_name") or entry.get("displayName") or ("id" in entry and entry.get("name"))
    model = Model(id=model_id, name=name if isinstance(name, str) else "")
    if "max_input_tokens" in entry and "window" not in facts and "input" in facts:
        facts["window"] = facts.pop("input")  # Anthropic's figure is the whole window, which the output shares.
    window, most_in, most_out = (facts[name][0] if name in facts else None for name in ("window", "input", "output"))
    model.context_window, model.max_input_tokens = window, most_in
    model.max_output_tokens = output_share(window, most_out) if window and most_out else most_out
    for field, fact_name in ((WINDOW, "window"), (INPUT, "input"), (OUTPUT, "output")):
        if fact_name in facts:
            model.origins[field] = Origin(source="listed", evidence=facts[fact_name][1])
    for field in TICKS:
        if field in facts:
            model.set_tick(field, facts[field][0], Origin(source="listed", evidence=facts[field][1]))
    levels = _at(entry, "effort.supported_levels") or _at(entry, "reasoning.supported_efforts")
    supported = [effort for effort in _EFFORTS if _at(entry, f"capabilities.effort.{effort}.supported")]
    model.reasoning_efforts = [str(level) for level in levels] if isinstance(levels, list) else supported
    if model.reasoning_efforts:
        model.origins[EFFORTS] = Origin(source="listed", evidence=f"effort: {', '.join(model.reasoning_efforts)}")
        if not model.tick(THINKING):
            model.set_tick(THINKING, True, model.origins[EFFORTS])
    if model.name:
        model.origins[NAME] = Origin(source="listed")
    return model


def _chats(entry: Json) -> bool | None:
    if str(entry.get("type")) in _OTHER_TYPES or entry.get("capabilities") == ["embedding"]:
        return False
    if isinstance(kinds := _at(entry, "architecture.output_modalities"), list) and len(kinds) > 1:
        return None  # It may be an image model that can also write, or a router.
    stated = _first(entry, _CHATS, "chats")
    return stated[0] if stated else None


def _retired(entry: Json) -> bool | None:
    if "lifecycle" in entry:
        return bool(entry["lifecycle"] == "retired")
    if entry.get("active") is False:
        return True
    end = _time(entry.get("shutdown_date") or entry.get("deprecation") or entry.get("expiration_date"))
    return end < datetime.now(UTC).isoformat() if end else None


def _time(value: Any) -> str:
    """From seconds since the epoch, or ISO text. Providers give the epoch itself for a time that they do not know."""
    with suppress(ValueError, TypeError, OverflowError, OSError):
        time = datetime.fromisoformat(value) if isinstance(value, str) else datetime.fromtimestamp(value, UTC)
        return time.isoformat() if 2000 < time.year < 2200 else ""
    return ""


def _first(entry: Json, paths: str, fact: str) -> tuple[Any, str] | None:
    """A fact and its evidence. Among flags, any that says yes wins."""
    found = []
    for path, _, word in (path.partition(":") for path in paths.split()):
        value = _at(entry, path)
        if word and isinstance(value, list):
            found.append((word in value, f"{path}: {word if word in value else '—'}"))
        elif fact in ("window", "input", "output"):
            if type(value) is int and 1 < value <= MAX_TOKENS:
                return value, f"{path}: {value}"
        elif isinstance(value, bool):
            found.append((value, f"{path}: {jsonio.dumps(value)}"))
    return max(found, key=lambda pair: pair[0], default=None)


def _at(value: Any, path: str) -> Any:
    for step in path.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    return value


def _objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
