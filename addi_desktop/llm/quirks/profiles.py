"""The quirks known beforehand, from the catalogue and from a table. Adding a host or a model family is adding a row."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from addi_desktop.catalog.types import PublicModel
from addi_desktop.config.facts import CLAUDE_MUST_THINK
from addi_desktop.config.presets import wire_of
from addi_desktop.config.types import Model, Provider, ProviderType, WireName
from addi_desktop.llm.quirks.efforts import EFFORTS
from addi_desktop.llm.quirks.record import Quirks, QuirkValue


class Profile(NamedTuple):
    """It holds where all of its conditions do. `address` and `model` are patterns to search for, in any letter case."""

    quirks: list[QuirkValue]
    wire: WireName | None = None
    type: ProviderType | None = None
    address: str = ""
    model: str = ""
    #: The catalogue says that the model's thinking has a switch.
    toggles: bool = False


def _hosts(*names: str) -> str:
    """These hosts and those under them."""
    return rf"^\w+://([^/?]+\.)?({'|'.join(map(re.escape, names))})(?![^:/?])"


_AZURE = _hosts("openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com", "openai.azure.us")
_OPENAI = f"{_hosts('api.openai.com')}|{_AZURE}"
_SWITCHING_HOSTS = _hosts("aliyuncs.com", "siliconflow.cn", "siliconflow.com")
_DISABLED, _ENABLE_THINKING = Quirks.thinking_off("disabled"), Quirks.thinking_off("enable_thinking")

#: A row overrides the catalogue and the rows before it, and a lesson overrides them all.
PROFILES = (
    Profile([Quirks.lift_tool_images(True)], wire="chat"),
    Profile([Quirks.lift_tool_images(True), Quirks.thinking_type("level")], wire="gemini"),
    Profile([Quirks.needs_limit(True), Quirks.cache_marks(True), Quirks.thinking_type("adaptive")], wire="messages"),
    Profile([Quirks.limit_field("max_completion_tokens"), Quirks.echo_as("nothing")], address=_OPENAI),
    Profile([Quirks.echo_as("nothing")], address=_hosts("googleapis.com")),
    Profile([Quirks.echo_as("parts")], address=_hosts("mistral.ai")),
    Profile([Quirks.echo_as("tags")], type="minimax"),
    Profile([Quirks.azure_key(True)], address=f"{_AZURE}|/openai/deployments/|api-version="),
    Profile([Quirks.needs_reasoning(True)], type="deepseek"),
    Profile([Quirks.only_auto_tools(True), Quirks.no_forced_tool(True), Quirks.tool_stream(True)], type="zhipu-ai"),
    Profile([Quirks.keep_thinking(True)], type="zhipu-ai"),
    Profile([Quirks.cache_marks(True)], wire="chat", model="claude"),
    # Claude up to 4.5 takes a budget, and so do other makers' models on this protocol.
    Profile(
        [Quirks.thinking_type("enabled")],
        wire="messages",
        model=r"^(?!.*claude)|claude-3|-4([-.][015])?(-\d{8}|$|-latest)",
    ),
    Profile([Quirks.thinking_type("budget")], wire="gemini", model="gemini-2"),
    # How thinking is switched off, or else how little of it there can be. DeepSeek maps every effort by itself.
    Profile([_DISABLED, Quirks.efforts(EFFORTS)], type="deepseek"),
    Profile([_DISABLED], type="zhipu-ai"),
    Profile([_DISABLED], model=r"(kimi-k2[.-][56]|minimax-m3)(?![.\d]|.*:)"),
    Profile([_DISABLED], wire="messages", model="deepseek|glm-|qwen"),
    Profile([_DISABLED], address=_hosts("volces.com", "xiaomimimo.com"), toggles=True),
    Profile([Quirks.thinking_off("effort")], wire="chat", address=_hosts("openrouter.ai", "ollama.com")),
    Profile([_ENABLE_THINKING], wire="chat", address=_SWITCHING_HOSTS, model=r"qwen(?!.*(instruct|thinking|coder))"),
    Profile([_ENABLE_THINKING], wire="chat", address=_SWITCHING_HOSTS, toggles=True),
    Profile([Quirks.efforts(("low", "high", "max"))], model=r"glm-5[.-]3"),
    Profile([Quirks.efforts(("low", "medium", "high"))], model=r"gemini-3[.-]\d+-pro"),
    Profile([Quirks.least_budget(128)], model=r"gemini-2[.-]5-pro"),
    # Claude thinks unasked from version 5 on.
    Profile([Quirks.efforts(EFFORTS)], model=r"claude-3|(opus|sonnet|haiku)-4|claude-4"),
    Profile([_DISABLED, Quirks.efforts(EFFORTS)], wire="messages", model=r"(opus|sonnet|haiku)-[5-9]"),
    Profile([Quirks.thinking_off("between_tools")], wire="messages", model=r"sonnet-5[.-]5"),
    Profile([Quirks.efforts(EFFORTS[2:])], model=CLAUDE_MUST_THINK),
)


def profile_of(provider: Provider, model: Model | None = None, public: PublicModel | None = None) -> Quirks:
    """`public` is the model's entry in the catalogue. Efforts and sampling that the user set stand."""
    address, toggles = provider.api_endpoint, bool(public and public.toggles)
    rows = _rows(wire_of(provider), provider.provider_type, address, model.id if model else "", toggles)
    quirks = Quirks().plus((*(_from_catalogue(public, wire_of(provider)) if public else ()), *rows))
    if model and model.reasoning_efforts and not set(model.reasoning_efforts) <= set(quirks.efforts):
        quirks = quirks.plus([Quirks.efforts((*quirks.efforts, *model.reasoning_efforts))])
    if model and quirks.fixed_sampling and {"temperature", "top_p"} & {*provider.extra_body, *model.extra_body}:
        quirks = quirks.plus([Quirks.fixed_sampling(False)])
    return quirks


def _from_catalogue(public: PublicModel, wire: WireName) -> Iterator[QuirkValue]:
    if public.efforts:
        yield Quirks.efforts(("none", *public.efforts) if public.toggles else tuple(public.efforts))
    if public.least_budget and not public.toggles:
        yield Quirks.least_budget(public.least_budget)
    if public.fixed_temperature:
        yield Quirks.fixed_sampling(True)
    if public.reasoning_field == "reasoning_content" and wire == "chat":
        yield Quirks.needs_reasoning(True)


@lru_cache(256)
def _rows(wire: WireName, kind: ProviderType, address: str, model_id: str, toggles: bool) -> list[QuirkValue]:
    return [
        value
        for row in PROFILES
        if row.wire in (None, wire) and row.type in (None, kind) and (toggles or not row.toggles)
        if re.search(row.address, address, re.IGNORECASE) and re.search(row.model, model_id, re.IGNORECASE)
        for value in row.quirks
    ]
