"""The quirks known beforehand. Adding a provider's or a model family's is adding a row."""

import re
from functools import lru_cache
from typing import NamedTuple

from addi_desktop.config.presets import wire_of
from addi_desktop.config.types import Provider, ProviderType, WireName
from addi_desktop.llm.quirks.record import Quirks, QuirkValue


class Profile(NamedTuple):
    """It holds where all of its conditions do. `address` and `model` are patterns to search for, in any letter case."""

    quirks: list[QuirkValue]
    wire: WireName | None = None
    type: ProviderType | None = None
    address: str = ""
    model: str = ""


def _hosts(*names: str) -> str:
    """These hosts and those under them."""
    return rf"^\w+://([^/?]+\.)?({'|'.join(map(re.escape, names))})(?![^:/?])"


_AZURE = _hosts("openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com", "openai.azure.us")
_OPENAI = f"{_hosts('api.openai.com')}|{_AZURE}"

#: A later row overrides an earlier one, and a lesson overrides both.
PROFILES = (
    Profile([Quirks.lift_tool_images(True)], wire="chat"),
    Profile([Quirks.lift_tool_images(True), Quirks.thinking_type("level")], wire="gemini"),
    Profile([Quirks.needs_limit(True), Quirks.cache_marks(True), Quirks.thinking_type("adaptive")], wire="messages"),
    Profile([Quirks.limit_field("max_completion_tokens"), Quirks.echo_as("nothing")], address=_OPENAI),
    Profile([Quirks.echo_as("nothing")], address=_hosts("googleapis.com")),
    Profile([Quirks.echo_as("parts")], address=_hosts("mistral.ai")),
    Profile([Quirks.echo_as("tags")], type="minimax"),
    Profile([Quirks.azure_key(True)], address=f"{_AZURE}|/openai/deployments/|api-version="),
    Profile([Quirks.needs_reasoning(True), Quirks.thinking_switch(True)], type="deepseek"),
    Profile([Quirks.only_auto_tools(True), Quirks.no_forced_tool(True), Quirks.tool_stream(True)], type="zhipu-ai"),
    Profile([Quirks.thinking_switch(True), Quirks.keep_thinking(True)], type="zhipu-ai"),
    Profile([Quirks.cache_marks(True)], wire="chat", model="claude"),
    # Claude up to 4.5 takes a budget, and so do other makers' models on this protocol.
    Profile(
        [Quirks.thinking_type("enabled")],
        wire="messages",
        model=r"^(?!.*claude)|claude-3|-4([-.][015])?(-\d{8}|$|-latest)",
    ),
    Profile([Quirks.thinking_type("budget")], wire="gemini", model="gemini-2"),
)


def profile_of(provider: Provider, model_id: str = "") -> Quirks:
    return _profile(wire_of(provider), provider.provider_type, provider.api_endpoint, model_id)


@lru_cache(256)
def _profile(wire: WireName, kind: ProviderType, address: str, model_id: str) -> Quirks:
    return Quirks().plus(
        value
        for row in PROFILES
        if row.wire in (None, wire) and row.type in (None, kind)
        if re.search(row.address, address, re.IGNORECASE) and re.search(row.model, model_id, re.IGNORECASE)
        for value in row.quirks
    )
