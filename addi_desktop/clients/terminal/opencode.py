"""OpenCode. It runs no command for a key, but reads one from a file."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from addi_desktop.clients.editing.claims import Roster, Setting
from addi_desktop.clients.editing.text import SettingsText
from addi_desktop.clients.terminal.agent import AgentModel, Setup, TerminalAgent, after_prefix, path_in

#: OpenCode puts a file's contents or a variable in place of this, wherever it stands.
_PLACEHOLDER = re.compile(r"\{(env|file):")


class OpenCode(TerminalAgent):
    name, title = "opencode", "OpenCode"
    variables = ("OPENCODE_CONFIG_DIR", "OPENCODE_CONFIG", "XDG_CONFIG_HOME")
    reads_token_file = True

    def files(self) -> list[Path]:
        """It merges all that there are, so this is the one that it reads last."""
        folder = path_in("OPENCODE_CONFIG_DIR")
        if not folder and (file := path_in("OPENCODE_CONFIG")):
            return [file]
        folder = folder or (path_in("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
        return [next(filter(os.path.exists, [folder / "opencode.jsonc"]), folder / "opencode.json")]

    def model_in(self, text: SettingsText) -> str | None:
        return after_prefix(text.get("model"))

    def settings(self, setup: Setup, texts: Sequence[SettingsText]) -> list[list[Setting]]:
        (text,), token = texts, f"{{file:{setup.token_file.as_posix()}}}"
        options = {"baseURL": f"{setup.url}/v1", "apiKey": token}
        offered = (model for model in setup.models if not _PLACEHOLDER.search(model.id))
        models = Roster({m.id: _model(m, text.get("provider", "addi", "models", m.id)) for m in offered})
        provider = {"npm": "@ai-sdk/openai-compatible", "name": "Addi", "options": options, "models": models}
        server = {
            "type": "remote",
            "url": setup.mcp_url(text.get("mcp", "addi", "url")),
            "oauth": False,
            "headers": {"Authorization": f"Bearer {token}"},
        }
        own = setup.model and setup.model.id
        settings = [
            Setting(("$schema",), "https://opencode.ai/config.json", "default"),  # Or it would add that itself.
            *(Setting(("model",), f"addi/{name}", "choice") for name in models if name == own),
            Setting(("provider", "addi"), provider, "vital", mark=("options", "apiKey")),
            Setting(("mcp", "addi"), server, mark=("headers", "Authorization")),
        ]
        if isinstance(text.get("enabled_providers"), list):
            settings.append(Setting(("enabled_providers", ["addi"]), "addi"))
        return [settings]


def _model(model: AgentModel, old: Any) -> dict[str, Any]:
    """Fields that the user has added stay."""
    facts, limits = model.facts, model.facts.limits
    return (old if isinstance(old, dict) else {}) | {
        "name": _PLACEHOLDER.sub(r"{ \1:", model.title),
        "limit": {"context": limits.input + limits.output, "input": limits.input, "output": limits.output},
        "tool_call": facts.tools,
        "reasoning": facts.thinking,
        "modalities": {"input": ["text", "image"] if model.takes_images else ["text"], "output": ["text"]},
    }
