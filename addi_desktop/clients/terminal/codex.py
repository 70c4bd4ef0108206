"""Codex."""

from collections.abc import Sequence
from pathlib import Path

from addi_desktop.clients.editing.claims import Setting
from addi_desktop.clients.editing.text import ABSENT, KeyPath, SettingsText
from addi_desktop.clients.terminal.agent import Setup, TerminalAgent, path_in
from addi_desktop.clients.terminal.token_command import shell_line, token_command


class Codex(TerminalAgent):
    name, title = "codex", "Codex"
    variables = ("CODEX_HOME",)

    def files(self) -> list[Path]:
        return [(path_in("CODEX_HOME") or Path.home() / ".codex") / "config.toml"]

    def model_in(self, text: SettingsText) -> str | None:
        model = text.get(*_in_force(text, "model"))
        return model if isinstance(model, str) and text.get(*_in_force(text, "model_provider")) == "addi" else None

    def settings(self, setup: Setup, texts: Sequence[SettingsText]) -> list[list[Setting]]:
        (text,), command = texts, token_command(setup.paths)
        auth = {"command": command[0], "args": command[1:]}
        provider = {"name": "Addi", "base_url": f"{setup.url}/v1", "wire_api": "responses", "auth": auth}
        server = {
            "url": setup.mcp_url(text.get("mcp_servers", "addi", "url")),
            "http_headers_helper": shell_line([*command, "--headers"]),
        }
        settings = [
            Setting(_in_force(text, "model_provider"), "addi", "vital"),
            Setting(("model_providers", "addi"), provider, "vital", mark=("auth", "args")),
            Setting(("mcp_servers", "addi"), server, mark=("http_headers_helper",)),
            # A turn starts without the tools of a server that is late. With `required`, Codex would not start at all.
            Setting(("mcp_optional_startup_grace_ms",), 5000, "default"),
        ]
        if model := setup.model:
            settings += [
                Setting(_in_force(text, "model"), model.id, "choice"),
                Setting(_in_force(text, "model_context_window"), model.facts.limits.input),
            ]
            if model.wire != "responses":  # It is a hosted tool.
                settings.append(Setting(_in_force(text, "web_search"), "disabled"))
            if text.get("review_model") is not ABSENT:
                settings.append(Setting(("review_model",), model.id))
        return [settings]


def _in_force(text: SettingsText, key: str) -> KeyPath:
    """In versions that take `profile`, that profile's keys beat those at the top."""
    profile = text.get("profile")
    is_there = isinstance(profile, str) and text.get("profiles", profile, key) is not ABSENT
    return ("profiles", profile, key) if is_there else (key,)
