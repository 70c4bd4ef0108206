"""Copilot CLI. Its files can hold only the token itself."""

from collections.abc import Sequence
from pathlib import Path

from addi_desktop.clients.editing.claims import Setting
from addi_desktop.clients.editing.text import SettingsText
from addi_desktop.clients.terminal.agent import AgentModel, Setup, TerminalAgent, after_prefix, path_in


class CopilotCli(TerminalAgent):
    name, title = "copilot", "Copilot CLI"
    variables = ("COPILOT_HOME",)
    private = (1,)
    shared_file = "mcp-config.json"

    def files(self) -> list[Path]:
        folder = path_in("COPILOT_HOME") or Path.home() / ".copilot"
        return [folder / "settings.json", folder / "providers.json"]

    def trace(self) -> Path:
        """VS Code uses the folder too."""
        return self.files()[0].with_name("config.json")

    def model_in(self, text: SettingsText) -> str | None:
        return after_prefix(text.get("model"))

    def settings(self, setup: Setup, texts: Sequence[SettingsText]) -> list[list[Setting]]:
        provider = {"type": "openai", "wireApi": "completions", "baseUrl": f"{setup.url}/v1", "apiKey": setup.token}
        own = {"name": "addi"}
        return [
            [Setting(("model",), f"addi/{setup.model.id}", "choice")] if setup.model else [],
            [Setting(("providers", [own]), own | provider, "vital", mark=("apiKey",)), *map(_model, setup.models)],
        ]


def _model(model: AgentModel) -> Setting:
    own, limits = {"provider": "addi", "id": model.id}, model.facts.limits
    return Setting(("models", [own]), own | {"maxPromptTokens": limits.input, "maxOutputTokens": limits.output})
