"""Claude Code."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from addi_desktop.clients.editing.claims import Setting
from addi_desktop.clients.editing.text import ABSENT, SettingsText
from addi_desktop.clients.terminal.agent import AgentModel, Setup, TerminalAgent, path_in
from addi_desktop.clients.terminal.token_command import shell_line, token_command

_TIERS = ("haiku", "sonnet", "opus", "fable")
_ALIASES = (*_TIERS, "default", "best", "opusplan")
#: These would send the user's key to Addi, or beat Addi's settings. Emptied in the file, they also hide the shell's.
_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
_MODELS = ("ANTHROPIC_MODEL", "ANTHROPIC_SMALL_FAST_MODEL", "CLAUDE_CODE_SUBAGENT_MODEL")
#: Likewise, but too rare to be written where they are not set.
_RARE = (
    "ANTHROPIC_CUSTOM_HEADERS",
    *(f"CLAUDE_CODE_USE_{cloud}" for cloud in ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "GATEWAY")),
    *(f"CLAUDE_CODE_USE_ANTHROPIC_{cloud}" for cloud in ("AWS", "GOOGLE_CLOUD")),
)
#: Of its window, Claude Code sets aside at most this much for the reply.
_MOST_RESERVED = 20_000


class ClaudeCode(TerminalAgent):
    name, title = "claude", "Claude Code"
    variables = ("CLAUDE_CONFIG_DIR",)
    locked = (1,)
    has_aliases = True

    def files(self) -> list[Path]:
        folder = path_in("CLAUDE_CONFIG_DIR")
        return [(folder or Path.home() / ".claude") / "settings.json", (folder or Path.home()) / ".claude.json"]

    def model_in(self, text: SettingsText) -> str | None:
        model = text.get("model")
        name = model.removesuffix("[1m]") if isinstance(model, str) else ""  # That only widens its window.
        return None if name in ("", *_ALIASES) else name

    def settings(self, setup: Setup, texts: Sequence[SettingsText]) -> list[list[Setting]]:
        command = token_command(setup.paths)
        rare = (name for name in _RARE if texts[0].get("env", name) is not ABSENT or os.environ.get(name))
        main = [
            Setting(("apiKeyHelper",), shell_line(command), "vital"),
            Setting(("env", "ANTHROPIC_BASE_URL"), setup.url, "vital"),
            *(Setting(("env", name), "", "vital") for name in (*_KEYS, *rare)),
            *(Setting(("env", name), "") for name in _MODELS),
        ]
        if model := setup.model:
            main += [Setting(("env", name), value) for name, value in _variables(setup, model)]
            main.append(Setting(("model",), model.id, "choice"))
        server = {
            "type": "http",
            "url": setup.mcp_url(texts[1].get("mcpServers", "addi", "url")),
            "headersHelper": shell_line([*command, "--headers"]),
        }
        return [main, [Setting(("mcpServers", "addi"), server, mark=("headersHelper",))]]


def _variables(setup: Setup, model: AgentModel) -> Iterator[tuple[str, str]]:
    """Side requests and subagents ask for a tier. They stay with the provider that the user chose."""
    limits = model.facts.limits
    yield "CLAUDE_CODE_MAX_CONTEXT_TOKENS", str(limits.input + min(limits.output, _MOST_RESERVED))
    yield "CLAUDE_CODE_MAX_OUTPUT_TOKENS", str(limits.output)
    family = [m for m in setup.models if m.provider.id == model.provider.id and _is_claude(m) and _is_claude(model)]
    for tier in _TIERS:
        same = (other for other in (model, *family) if tier in other.facts.model.id.lower())
        yield f"ANTHROPIC_DEFAULT_{tier.upper()}_MODEL", next(same, model).id
    if not _is_claude(model):
        yield "ENABLE_TOOL_SEARCH", "false"
        yield "CLAUDE_CODE_ATTRIBUTION_HEADER", "0"  # It would open the prompt, and spoil other makers' caches.


def _is_claude(model: AgentModel) -> bool:
    return "claude" in model.facts.model.id.lower()
