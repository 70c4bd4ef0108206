"""What the wires share to write a request."""

from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import urlencode, urlsplit

from addi_desktop.config.types import Model
from addi_desktop.llm.body import RECALLED, parts_of, text_of, text_part, without
from addi_desktop.llm.events import Json, Part, Text, ToolCall
from addi_desktop.llm.http.outgoing import Target
from addi_desktop.llm.quirks.profiles import profile_of

#: Fields of a Chat body that another wire either translates or has no use for. All others pass through.
CHAT_FIELDS = (
    *("model", "messages", "tools", "tool_choice", "parallel_tool_calls", "max_tokens", "stop", "stream", "n"),
    *("stream_options", "response_format", "reasoning_effort", "temperature", "top_p", "top_k", "seed", "user"),
    *("frequency_penalty", "presence_penalty", "logit_bias", "logprobs", "top_logprobs", "prediction", "verbosity"),
    *("store", "metadata", "prompt_cache_key", "service_tier", "modalities"),
)
THINKING_BUDGETS = {"minimal": 1024, "low": 2048, "medium": 8192, "high": 16_384, "xhigh": 24_576, "max": 24_576}
#: Gemini's stand-in for a signature that is lost.
NO_SIGNATURE = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="


@lru_cache(256)
def url_of(endpoint: str, route: str, **query: str) -> str:
    """The route under the endpoint, which keeps its query string."""
    url = urlsplit(endpoint)
    return url._replace(path=url.path + route, query="&".join(filter(None, (url.query, urlencode(query))))).geturl()


def key_header(target: Target, name: str, prefix: str = "") -> dict[str, str]:
    return {name: prefix + target.credentials.key} if target.credentials.key else {}


def openai_key_header(target: Target) -> dict[str, str]:
    if profile_of(target.provider).azure_key:
        return key_header(target, "api-key")
    return key_header(target, "authorization", "Bearer ")


def unknown_fields(body: Json) -> Json:
    return without(body, *CHAT_FIELDS)


def wants_thinking(model: Model, body: Json) -> bool:
    effort = body.get("reasoning_effort")
    return effort != "none" and (bool(effort) or model.capabilities.reasoning)


def in_order(message: Json) -> Iterator[tuple[Part, list[Json]]]:
    """An assistant message as the parts that the model wrote, in their order.

    What the client sent stands: each text part comes with its share of the message's content, and each call with the
    message's call. The rest is what was recalled.
    """
    parts: list[Part] = list(message.get(RECALLED, ()))
    content, calls = parts_of(message), iter(message.get("tool_calls", ()))
    texts = [part.text for part in parts if isinstance(part, Text)]
    if not texts:
        first_call = next((at for at, part in enumerate(parts) if isinstance(part, ToolCall)), len(parts))
        parts.insert(first_call, Text(""))
    as_written = len(texts) > 1 and "".join(texts).strip() == text_of(message).strip()
    for part in parts:
        if isinstance(part, Text):
            share = [text_part(part.text)] * bool(part.text.strip()) if as_written else content
            content = []
            if share:
                yield part, share
        elif not isinstance(part, ToolCall):
            yield part, []
        elif call := next(calls, None):
            yield part, [call]
    for call in calls:
        yield ToolCall("", "", ""), [call]


def add_turn(turns: list[Json], role: str, key: str, parts: list[Json]) -> None:
    """Protocols with alternating roles take neighbours of one role as a single turn."""
    if turns and turns[-1]["role"] == role:
        turns[-1][key] += parts
    else:
        turns.append({"role": role, key: parts})
