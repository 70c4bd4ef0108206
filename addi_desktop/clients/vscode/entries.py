"""Addi's entries in VS Code's files: what they hold, and how they are found and changed in a file's text."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from addi_desktop.config import jsonc
from addi_desktop.config.home import Home
from addi_desktop.config.jsonc import JsonNode
from addi_desktop.config.state import INSTALLATION_HEADER, TOKEN_HEADER, State
from addi_desktop.config.types import Model, Provider

Json = dict[str, Any]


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


class ModelGroup(EditorEntry):
    """A `customendpoint` group. VS Code reads a group's `apiKey` only from its own secret store, and a group's `url`
    makes it ignore the models, so each model carries the address and the token."""

    root = list
    overriding = ("url", "apiKey", "apiType")

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "chatLanguageModels.json")

    def find(self, root: JsonNode) -> tuple[JsonNode, JsonNode] | None:
        groups = (child for child in root.children if isinstance(child.value, dict))
        ours = (g for g in groups if (g.value.get("name"), g.value.get("vendor")) == ("Addi", "customendpoint"))
        return next(((root, group) for group in ours), None)

    def add(self, text: str, root: JsonNode, fields: Json) -> str:
        return jsonc.append(text, root, {"name": "Addi", "vendor": "customendpoint", **fields})

    def fields(self, home: Home, old: Json) -> Json:
        return {"models": list(_models(home))}

    def headers_in(self, value: Json) -> list[Any]:
        models = value.get("models") or []
        return [model.get("requestHeaders") if isinstance(model, dict) else None for model in models]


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


def _models(home: Home) -> Iterator[Json]:
    for provider in home.config.value.providers:
        for model in sorted(provider.models, key=lambda model: model.id != provider.default_model):
            if model.is_user_selectable:
                yield _model(home, provider, model)


def _model(home: Home, provider: Provider, model: Model) -> Json:
    state, limits, abilities = home.state.value, home.limits(provider, model), model.capabilities
    entry = {
        "id": model.public_id,
        "name": model.title if model.public_id == model.id else f"{model.title} ({provider.name})",
        "url": f"{state.url}/v1/chat/completions",
        "toolCalling": abilities.tool_calling,
        "vision": abilities.image_input,
        "thinking": abilities.reasoning,
        "maxInputTokens": limits.input,
        "maxOutputTokens": limits.output,
        # Null keeps Copilot's own sampling values out, which many models refuse.
        "modelOptions": {"temperature": None, "top_p": None},
        # The first builds with custom endpoints drop `Authorization`, but pass other headers.
        "requestHeaders": access_headers(state) | {TOKEN_HEADER: state.token},
    }
    if abilities.reasoning and model.reasoning_efforts:
        entry |= {"supportsReasoningEffort": model.reasoning_efforts, "reasoningEffortFormat": "chat-completions"}
    return entry
