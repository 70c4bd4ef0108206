"""Writes an OpenAI Chat request."""

import re

from addi_desktop.config.types import Model
from addi_desktop.llm.body import RECALLED, merged, picked, solid_parts, text_of, text_part, without
from addi_desktop.llm.events import Json, Thinking
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.llm.wires import writing
from addi_desktop.llm.wires.caching import mark_for_cache

VALID_ID = re.compile(r"\S{1,40}")
_ECHO_FORMS: dict[str, Json] = {
    "field": {"field": "reasoning_content"},
    "tags": {"tag": "think"},
    "parts": {"parts": True},
}


def write(target: Target, model: Model, body: Json, quirks: Quirks) -> Outgoing:
    always = quirks.needs_reasoning or quirks.needs_signature
    messages = [
        _assistant(message, quirks) if message["role"] == "assistant" and (always or RECALLED in message) else message
        for message in body["messages"]
    ]
    if quirks.cache_marks and not quirks.no_cache:
        messages = mark_for_cache(messages, solid_parts)
    sent = without(body, "max_tokens", "stream_options") | {"messages": messages}
    if "max_tokens" in body:
        sent[quirks.limit_field] = body["max_tokens"]
    if body["stream"]:
        sent["stream_options"] = {"include_usage": True}
    url = writing.url_of(target.provider.api_endpoint, "/chat/completions")
    return Outgoing(url, writing.openai_key_header(target), _dialect(sent, quirks))


def list_models(target: Target, previous_page: Json | None) -> Outgoing | None:
    if previous_page and not (previous_page.get("has_more") and previous_page.get("data")):
        return None
    last = previous_page["data"][-1] if previous_page else None
    last_id = (previous_page or {}).get("last_id") or (last.get("id") if isinstance(last, dict) else last)
    after = {"after": str(last_id)} if last_id else {}
    return Outgoing(writing.url_of(target.provider.api_endpoint, "/models", **after), writing.openai_key_header(target))


def _dialect(sent: Json, quirks: Quirks) -> Json:
    effort = sent.get("reasoning_effort")
    if effort and quirks.thinking_off == "enable_thinking":
        sent = {"enable_thinking": effort != "none"} | (without(sent, "reasoning_effort") if effort == "none" else sent)
    elif effort == "none" and quirks.thinking_off != "effort":
        sent = merged({"thinking": {"type": quirks.thinking_off}}, without(sent, "reasoning_effort"))
    if quirks.tool_stream and sent["stream"] and "tools" in sent:
        sent = {"tool_stream": True} | sent
    if quirks.keep_thinking and any("reasoning_content" in message for message in sent["messages"]):
        sent = merged({"thinking": {"type": "enabled", "clear_thinking": False}}, sent)
    return sent


def _assistant(message: Json, quirks: Quirks) -> Json:
    """Reasoning goes back in the form in which it came."""
    thoughts = [part for part in message.get(RECALLED, ()) if isinstance(part, Thinking)]
    reasoning = "".join(thought.text for thought in thoughts)
    native = {name: value for thought in thoughts for name, value in (thought.native or {}).items()}
    sent = without(message, RECALLED)
    if "echo" in native and quirks.echo_as != "nothing":
        native = native["echo"] or _ECHO_FORMS[quirks.echo_as]
    if not quirks.no_reasoning:
        if field := native.get("field"):
            sent[field] = reasoning
        elif tag := native.get("tag"):
            sent["content"] = f"<{tag}>{reasoning}</{tag}>{text_of(message)}"
        elif native.get("parts"):
            sent["content"] = [{"type": "thinking", "thinking": [text_part(reasoning)]}, *solid_parts(message)]
        sent |= picked(native, "reasoning_details")
        if quirks.needs_reasoning:
            sent["reasoning_content"] = reasoning or " "
    if calls := message.get("tool_calls"):
        sent["tool_calls"] = [without(call, RECALLED) | call.get(RECALLED, {}) for call in calls]
        if quirks.needs_signature:
            sent["tool_calls"][0].setdefault("extra_content", {"google": {"thought_signature": writing.NO_SIGNATURE}})
    return sent
