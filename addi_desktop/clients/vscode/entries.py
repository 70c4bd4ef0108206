"""Addi's entries in VS Code's files: what they hold, and how they are found and changed in a file's text."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from addi_desktop.config import jsonc
from addi_desktop.config.facts import PROVIDERS_DEFAULT, Facts
from addi_desktop.config.home import Home
from addi_desktop.config.jsonc import JsonNode
from addi_desktop.config.state import INSTALLATION_HEADER, TOKEN_HEADER, ModelList, State
from addi_desktop.config.sync.merge import digest
from addi_desktop.config.types import Model, Provider

Json = dict[str, Any]
#: On each model: a digest of the ids that Addi offered when it wrote the list.
LIST_HEADER = "X-Addi-List"
#: Addi's own fields that a model has only sometimes.
_PICKER = ("supportsReasoningEffort", "reasoningEffortFormat", "defaultReasoningEffort")


class EditorEntry(ABC):
    """One entry in one file, which is a JSON value of type `root`.

    If the entry stands in an object under a top-level key, that is its `section`. A `shared` file serves every editor.
    """

    root: type
    section = ""
    shared = False
    #: Fields of someone else's entry that would override Addi's.
    overriding: tuple[str, ...]

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def find(self, root: JsonNode) -> tuple[JsonNode, JsonNode] | None:
        """The container, and the entry in it."""

    @abstractmethod
    def add(self, text: str, root: JsonNode, fields: Json) -> str: ...

    @abstractmethod
    def fields(self, home: Home, old: Json) -> Json:
        """The fields that Addi maintains. Whatever else the entry has is VS Code's or the user's."""

    @abstractmethod
    def headers_in(self, value: Json) -> list[Any]:
        """The header sets of an existing entry, which tell whose it is."""

    def note(self, home: Home, old: Json | None) -> None:  # noqa: B027 - most entries have nothing to note.
        """Called before the entry is brought up to date: with what it holds, or with None on Connect."""


class ModelGroup(EditorEntry):
    """A `customendpoint` group. VS Code reads a group's `apiKey` only from its own secret store, and a group's `url`
    makes it ignore the models, so each model carries the address and the token."""

    root = list
    overriding = ("url", "apiKey", "apiType", "models")

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "chatLanguageModels.json")

    def find(self, root: JsonNode) -> tuple[JsonNode, JsonNode] | None:
        groups = (child for child in root.children if isinstance(child.value, dict))
        ours = (g for g in groups if (g.value.get("name"), g.value.get("vendor")) == ("Addi", "customendpoint"))
        return next(((root, group) for group in ours), None)

    def add(self, text: str, root: JsonNode, fields: Json) -> str:
        return jsonc.append(text, root, {"name": "Addi", "vendor": "customendpoint", **fields})

    def fields(self, home: Home, old: Json) -> Json:
        """Models and fields that the user has added stay, and models that the user has removed stay away."""
        if home.config.is_lost:
            return {"models": old.get("models", [])}  # This is all that is left of it.
        removed = home.state.value.model_lists.get(str(self.path), ModelList()).removed_by_user
        own, offered = _own_models(old), {model["id"]: model for model in _models(home)}
        models, mark = {name: model for name, model in offered.items() if name not in removed}, digest(list(offered))
        for model in models.values():
            model["requestHeaders"][LIST_HEADER] = mark
        for name in models.keys() & own.keys():
            kept = {field: value for field, value in own[name].items() if field not in _PICKER}
            headers = kept["requestHeaders"] | models[name]["requestHeaders"]
            models[name] = kept | models[name] | {"requestHeaders": headers}
        taken = models.keys() | own.keys()
        added = (model for model in _listed(old) if str(model.get("id")) not in taken)
        return {"models": [*models.values(), *added]}

    def note(self, home: Home, old: Json | None) -> None:
        """What is missing from the list that Addi last wrote, the user has removed. Any other is an older file."""
        known = home.state.value.model_lists.get(str(self.path), ModelList())
        found, removed, mark = _own_models(old or {}), set(known.removed_by_user), digest(known.ids)
        if any(model["requestHeaders"].get(LIST_HEADER) == mark for model in found.values()):
            removed |= set(known.ids)
        offered = [model.public_id for _, model in _shown(home)]
        removed = set() if old is None else (removed - set(found)) & set(offered)
        if (noted := ModelList(ids=offered, removed_by_user=sorted(removed))) != known:
            with home.state.edit() as state:
                state.model_lists[str(self.path)] = noted

    def headers_in(self, value: Json) -> list[Any]:
        return [model.get("requestHeaders") for model in _listed(value)]


class EditorServer(EditorEntry):
    """The MCP server for the editor's own agent engine."""

    root = dict
    section = "servers"
    overriding = ("command", "args", "env", "envFile", "cwd", "url", "headers")

    def find(self, root: JsonNode) -> tuple[JsonNode, JsonNode] | None:
        servers = root.member(self.section)
        return (servers, server) if servers and (server := servers.member("addi")) else None

    def add(self, text: str, root: JsonNode, fields: Json) -> str:
        servers = root.member(self.section)
        assert servers
        return jsonc.append(text, servers, fields, "addi")

    def fields(self, home: Home, old: Json) -> Json:
        """A `?workspace=` and headers that the user has added stay."""
        state, headers = home.state.value, old.get("headers")
        _, mark, query = str(old.get("url", "")).partition("?")
        headers = (headers if isinstance(headers, dict) else {}) | access_headers(state)
        return {"type": "http", "url": f"{state.url}/mcp{mark}{query}", "headers": headers}

    def headers_in(self, value: Json) -> list[Any]:
        return [value.get("headers")]


class CopilotServer(EditorServer):
    """The MCP server for the Copilot engine."""

    section = "mcpServers"
    shared = True

    def fields(self, home: Home, old: Json) -> Json:
        return super().fields(home, old) | {"tools": old.get("tools", ["*"])}


def entries_of(folder: Path) -> list[EditorEntry]:
    copilot = Path(os.environ.get("COPILOT_HOME", "").strip() or Path.home() / ".copilot").expanduser()
    return [ModelGroup(folder), EditorServer(folder / "mcp.json"), CopilotServer(copilot / "mcp-config.json")]


def access_headers(state: State) -> dict[str, str]:
    return {"Authorization": f"Bearer {state.token}", INSTALLATION_HEADER: state.installation}


def _listed(group: Json) -> list[Json]:
    models = group.get("models")
    return [model for model in models if isinstance(model, dict)] if isinstance(models, list) else []


def _own_models(group: Json) -> dict[str, Json]:
    marked = (model for model in _listed(group) if isinstance(model.get("requestHeaders"), dict))
    return {str(model.get("id")): model for model in marked if INSTALLATION_HEADER in model["requestHeaders"]}


def _shown(home: Home) -> Iterator[tuple[Provider, Model]]:
    for provider in home.config.value.providers:
        for model in sorted(provider.models, key=lambda model: model.id != provider.default_model):
            if provider.enabled and model.is_user_selectable:
                yield provider, model


def _models(home: Home) -> Iterator[Json]:
    names = set[str]()
    for provider, model in _shown(home):
        facts = home.knowledge.facts(provider, model)
        name, source = facts.name
        is_second = model.public_id != model.id or (source == "catalogue" and name in names)
        names.add(name)
        yield _model(home, facts, f"{name} ({provider.name})" if is_second else name)


def _model(home: Home, facts: Facts, name: str) -> Json:
    state, limits = home.state.value, facts.limits
    return {
        "id": facts.model.public_id,
        "name": name,
        "url": f"{state.url}/v1/chat/completions",
        "toolCalling": facts.tools,
        "vision": home.knowledge.takes_images(facts),
        "thinking": facts.thinking,
        "maxInputTokens": limits.input,
        "maxOutputTokens": limits.output,
        # Null keeps Copilot's own sampling values out, which many models refuse.
        "modelOptions": {"temperature": None, "top_p": None},
        # The first builds with custom endpoints drop `Authorization`, but pass other headers.
        "requestHeaders": access_headers(state) | {TOKEN_HEADER: state.token},
        **_effort_picker(facts),
    }


def _effort_picker(facts: Facts) -> Json:
    """Unasked, VS Code sends `defaultReasoningEffort`, or else medium, or else the first.

    Each of those may be less than the model would do by itself, so the first is one that Addi does not send on.
    """
    efforts, source = facts.efforts
    if not (facts.thinking and efforts):
        return {}
    picker = {"supportsReasoningEffort": efforts, "reasoningEffortFormat": "chat-completions"}
    if "medium" in efforts and (source == "typed" or "gpt" in facts.model.id.lower()):
        return picker  # Left to itself, a GPT does that much, or does not think at all.
    if source == "typed" and efforts[0] != "none":
        return picker
    efforts = list(dict.fromkeys((PROVIDERS_DEFAULT, *efforts)))
    return picker | {"supportsReasoningEffort": efforts, "defaultReasoningEffort": PROVIDERS_DEFAULT}
