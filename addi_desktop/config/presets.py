"""The services that Addi knows. Adding one is adding a row."""

import re
from typing import NamedTuple

from addi_desktop.catalog.lookup import Catalog
from addi_desktop.catalog.types import PublicProvider
from addi_desktop.config.endpoints import clean_endpoint, host_of, origin, visible
from addi_desktop.config.types import Provider, ProviderType, WireName
from addi_desktop.i18n import Phrase

#: A part of an address that each user fills in.
BLANK = re.compile(r"\{(\w+)\}")


class Preset(NamedTuple):
    name: Phrase | str
    endpoint: str
    website: str
    type: ProviderType = "generic"
    wire: WireName | None = None
    documentation: str = ""

    def is_at(self, endpoint: str) -> bool:
        """Whatever fills its blanks, unless that is the whole host: then its path alone is no proof."""
        if "{" not in self.endpoint:  # Compiling a pattern for each of hundreds would hold up the form.
            return _spelled(self.endpoint) == _spelled(endpoint)
        pattern = "[^/]+".join(map(re.escape, BLANK.split(_spelled(self.endpoint))[::2]))
        return not re.search(r"//\{\w+\}/", self.endpoint) and bool(re.fullmatch(pattern, _spelled(endpoint)))


_GOOGLE = "https://generativelanguage.googleapis.com/v1beta"
_BAILIAN = "https://bailian.console.aliyun.com"
_MODEL_STUDIO = "https://modelstudio.console.alibabacloud.com"

# fmt: off
PRESETS = (
    Preset("OpenAI", "https://api.openai.com/v1", "https://platform.openai.com", "openai"),
    Preset("Azure OpenAI", "https://{resource}.openai.azure.com/openai/v1", "https://ai.azure.com", "openai"),
    Preset("Anthropic", "https://api.anthropic.com", "https://console.anthropic.com", "anthropic"),
    Preset("Google Gemini", _GOOGLE, "https://aistudio.google.com", "google"),
    Preset(Phrase("Google Gemini (OpenAI-compatible)"), f"{_GOOGLE}/openai", "https://aistudio.google.com"),
    Preset("DeepSeek", "https://api.deepseek.com", "https://platform.deepseek.com", "deepseek"),
    Preset("OpenRouter", "https://openrouter.ai/api/v1", "https://openrouter.ai"),
    Preset(Phrase("Zhipu (China)"), "https://open.bigmodel.cn/api/paas/v4", "https://open.bigmodel.cn", "zhipu-ai"),
    Preset(Phrase("Zhipu Coding Plan (China)"), "https://open.bigmodel.cn/api/coding/paas/v4",
           "https://open.bigmodel.cn", "zhipu-ai"),
    Preset(Phrase("Z.ai (international)"), "https://api.z.ai/api/paas/v4", "https://z.ai", "zhipu-ai"),
    Preset(Phrase("Z.ai Coding Plan (international)"), "https://api.z.ai/api/coding/paas/v4", "https://z.ai",
           "zhipu-ai"),
    Preset(Phrase("MiniMax (China)"), "https://api.minimaxi.com/v1", "https://platform.minimaxi.com", "minimax"),
    Preset(Phrase("MiniMax (international)"), "https://api.minimax.io/v1", "https://platform.minimax.io", "minimax"),
    Preset(Phrase("Kimi (China)"), "https://api.moonshot.cn/v1", "https://platform.moonshot.cn"),
    Preset(Phrase("Kimi (international)"), "https://api.moonshot.ai/v1", "https://platform.moonshot.ai"),
    Preset("Kimi Coding Plan", "https://api.kimi.com/coding/v1", "https://www.kimi.com"),
    Preset(Phrase("DashScope (China)"), "https://dashscope.aliyuncs.com/compatible-mode/v1", _BAILIAN),
    Preset(Phrase("DashScope (international)"), "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
           _MODEL_STUDIO),
    Preset(Phrase("DashScope Coding Plan (China)"), "https://coding.dashscope.aliyuncs.com/v1", _BAILIAN),
    Preset(Phrase("DashScope Coding Plan (international)"), "https://coding-intl.dashscope.aliyuncs.com/v1",
           _MODEL_STUDIO),
    Preset(Phrase("SiliconFlow (China)"), "https://api.siliconflow.cn/v1", "https://siliconflow.cn"),
    Preset(Phrase("SiliconFlow (international)"), "https://api.siliconflow.com/v1", "https://siliconflow.com"),
    Preset("Ollama", "http://localhost:11434/v1", "https://ollama.com"),
    Preset("LM Studio", "http://localhost:1234/v1", "https://lmstudio.ai"),
    Preset("vLLM", "http://localhost:8000/v1", "https://docs.vllm.ai"),
    Preset("llama.cpp", "http://localhost:8080/v1", "https://github.com/ggml-org/llama.cpp"),
)
# fmt: on

AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com", ".openai.azure.us")
_SELLS_PLANS = re.compile(r"coding|\b(bigmodel\.cn|z\.ai|kimi\.com|moonshot|dashscope|minimaxi?|volces)\b")


def all_presets(catalog: Catalog) -> list[Preset]:
    """Ours, then by name the catalogue's other providers that can be reached with a key."""
    twins = [_twin(preset, catalog) for preset in PRESETS]
    ours = [
        preset._replace(documentation=(twin and twin.documentation) or preset.website)
        for preset, twin in zip(PRESETS, twins, strict=True)
    ]
    others = [
        # Without a wire of its own, a provider leaves each model free to follow the catalogue.
        Preset(p.name, p.address, p.documentation, "generic", None if p.wire == "chat" else p.wire, p.documentation)
        for p in catalog.providers
        if p.wire and p not in twins
    ]
    return ours + sorted(others, key=lambda preset: str(preset.name).casefold())


def _twin(preset: Preset, catalog: Catalog) -> PublicProvider | None:
    """The catalogue's entry for one of ours. Different local servers share a port, so there the name decides."""
    name = str(preset.name).replace(" ", "").casefold()
    local = (p for p in catalog.providers if p.name.replace(" ", "").casefold() == name and preset.is_at(p.address))
    return next(iter(catalog.providers_at(preset.endpoint) or local), None)


def _spelled(address: str) -> str:
    return address.replace("//127.0.0.1:", "//localhost:")


def is_azure(endpoint: str) -> bool:
    return host_of(endpoint).endswith(AZURE_HOSTS)


def sells_plans(provider: Provider) -> bool:
    """Whether its maker sells coding plans, whose keys find no balance at the maker's other addresses."""
    return provider.provider_type in ("zhipu-ai", "minimax") or bool(_SELLS_PLANS.search(provider.api_endpoint))


def default_endpoint(provider_type: ProviderType) -> str:
    return next((p.endpoint for p in PRESETS if p.type == provider_type != "generic"), "")


def complete_endpoint(text: str) -> str:
    """Cleans a pasted address. The bare host of a known service gets that service's path; nothing else is guessed."""
    endpoint = clean_endpoint(text)
    if endpoint.count("/") > 2 or "?" in endpoint or visible(text).split("://")[-1].rstrip("/ ").count("/"):
        return endpoint
    if is_azure(endpoint):
        return f"{endpoint}/openai/v1"
    wanted = origin(endpoint).replace("127.0.0.1", "localhost")
    known = next((p.endpoint for p in PRESETS if origin(p.endpoint) == wanted), endpoint)
    return "/".join([endpoint, *known.split("/")[3:]])


def is_openai_host(endpoint: str) -> bool:
    return f".{host_of(endpoint)}".endswith((".api.openai.com", *AZURE_HOSTS))


def wire_of(provider: Provider) -> WireName:
    if provider.wire:
        return provider.wire
    if provider.provider_type == "anthropic":
        return "messages"
    if provider.provider_type == "google":
        return "chat" if provider.api_endpoint.endswith("/openai") else "gemini"
    return "responses" if provider.provider_type == "openai" and is_openai_host(provider.api_endpoint) else "chat"
