"""Writes a Messages request."""

import re
from functools import lru_cache
from itertools import takewhile
from urllib.parse import urlsplit

from addi_desktop.config.types import Model
from addi_desktop.llm.body import (
    arguments_object,
    forced_name,
    image_url,
    merged,
    parts_of,
    picked,
    solid_parts,
    split_data_url,
    stop_sequences,
    text_part,
    unsupported_part,
)
from addi_desktop.llm.events import Json, Text, Thinking, ToolCall
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.quirks import options, reshaping, schemas
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.llm.wires import writing
from addi_desktop.llm.wires.caching import mark_for_cache

VALID_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
MIN_BUDGET = 1024


def write(target: Target, model: Model, body: Json, quirks: Quirks) -> Outgoing:
    if body.get("response_format", {}).get("type") == "json_object":
        body = options.json_in_words(body)
    turns = _turns(body["messages"], quirks.needs_reasoning)
    if quirks.cache_marks and not quirks.no_cache:
        turns = mark_for_cache(turns, parts_of)
    system = turns.pop(0)["content"] if turns[0]["role"] == "system" else None
    sent: Json = {"messages": turns, **picked(body, "model", "stream", "max_tokens")}
    if system:
        sent["system"] = system
    if stop := [text for text in stop_sequences(body) if text.strip()]:
        sent["stop_sequences"] = stop
    if "tools" in body:
        sent["tools"] = [_tool(tool["function"]) if "function" in tool else tool for tool in body["tools"]]
        sent["tool_choice"] = _tool_choice(body)
    if schema := body.get("response_format", {}).get("json_schema", {}).get("schema"):
        sent["output_config"] = {"format": {"type": "json_schema", "schema": schemas.closed(schema)}}
    thinking = _thinking(model, body, sent, quirks)
    # Thinking fixes the sampling, and a top_p of 1 says nothing but is refused beside a temperature.
    if not thinking or body.get("reasoning_effort") == "none":
        sent |= picked(body, "temperature", "top_k", *(() if body.get("top_p") == 1 else ("top_p",)))
    return address(target, merged(merged(sent, thinking), writing.unknown_fields(body)))


def address(target: Target, sent: Json, route: str = "/messages") -> Outgoing:
    return Outgoing(_url(target.provider.api_endpoint, route), _headers(target), sent)


def list_models(target: Target, previous_page: Json | None) -> Outgoing | None:
    if previous_page and not (previous_page.get("has_more") and previous_page.get("last_id")):
        return None
    after = {"after_id": str(previous_page["last_id"])} if previous_page else {}
    return Outgoing(_url(target.provider.api_endpoint, "/models", limit="1000", **after), _headers(target))


@lru_cache(256)
def _url(endpoint: str, route: str, **query: str) -> str:
    """Endpoints are given both with and without `/v1`."""
    return writing.url_of(endpoint, route if re.search(r"/v\d+$", urlsplit(endpoint).path) else f"/v1{route}", **query)


def _headers(target: Target) -> dict[str, str]:
    return {"anthropic-version": "2023-06-01", **writing.key_header(target, "x-api-key")}


def _thinking(model: Model, body: Json, sent: Json, quirks: Quirks) -> Json:
    effort = body.get("reasoning_effort")
    if effort == "none" and quirks.thinking_off in ("disabled", "between_tools") and "thinking" not in body:
        return {"thinking": {"type": quirks.thinking_off}}
    if not writing.wants_thinking(model, body) or "thinking" in body:
        return {}
    if quirks.thinking_type != "enabled":
        config = {"output_config": {"effort": "low" if effort == "minimal" else effort}} if effort else {}
        return {"thinking": {"type": "adaptive", "display": "summarized"}, **config}
    budget = min(writing.THINKING_BUDGETS.get(effort or "", 8192), max(MIN_BUDGET, sent["max_tokens"] // 2))
    forced = sent.get("tool_choice", {}).get("type") in ("any", "tool")
    if budget >= sent["max_tokens"] or forced or _turn_began_without_thinking(sent["messages"]):
        return {}
    return {"thinking": {"type": "enabled", "budget_tokens": budget}}


def _turn_began_without_thinking(turns: list[Json]) -> bool:
    """Budgeted thinking cannot be switched on part-way through a run of tool calls."""
    first = None
    for turn in reversed(turns):
        if turn["role"] == "assistant":
            first = turn
        elif turn["content"][0]["type"] != "tool_result":
            break
    return first is not None and "thinking" not in first["content"][0]["type"]


def _turns(messages: list[Json], needs_reasoning: bool) -> list[Json]:
    turns: list[Json] = []
    system = [part for message in messages if message["role"] == "system" for part in solid_parts(message)]
    for message in reshaping.fill_empty([message for message in messages if message["role"] != "system"]):
        if message["role"] == "assistant":
            blocks = _assistant(message, needs_reasoning)
            if turns and turns[-1]["role"] == "assistant":  # The joined turn must start with its thinking.
                thoughts = [*takewhile(lambda block: "thinking" in block["type"], blocks)]
                turns[-1]["content"][:0], blocks = thoughts, blocks[len(thoughts) :]
        else:
            blocks = [_block(part) for part in parts_of(message)]
        if message["role"] == "tool":
            content = blocks[0]["text"] if isinstance(message["content"], str) else blocks
            blocks = [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": content}]
        writing.add_turn(turns, "assistant" if message["role"] == "assistant" else "user", "content", blocks)
    if not turns or turns[0]["role"] != "user":
        turns.insert(0, {"role": "user", "content": [text_part("Begin.")]})
    return [{"role": "system", "content": [*map(_block, system)]}, *turns] if system else turns


def _assistant(message: Json, needs_reasoning: bool) -> list[Json]:
    """Claude wants its blocks back unchanged and in their order. It refuses thinking that has no signature."""
    blocks: list[Json] = []
    unsigned = ""
    for part, own in writing.in_order(message):
        if isinstance(part, Text):
            blocks += map(_block, own)
        elif isinstance(part, ToolCall):
            name, arguments = own[0]["function"]["name"], arguments_object(own[0])
            blocks.append({"type": "tool_use", "id": own[0]["id"], "name": name, "input": arguments})
        elif part.native and "type" in part.native:
            blocks.append(part.native)
        elif isinstance(part, Thinking):
            unsigned += part.text
    if needs_reasoning and not any("thinking" in block["type"] for block in blocks):
        blocks.insert(0, {"type": "thinking", "thinking": unsigned or " ", "signature": ""})
    return blocks


def _block(part: Json) -> Json:
    mark = picked(part, "cache_control")
    if part["type"] == "text":
        return text_part(part["text"]) | mark
    url = image_url(part) if part["type"] == "image_url" else part.get("file", {}).get("file_data")
    if not url:
        raise unsupported_part(part)
    data = split_data_url(url)
    source = {"type": "base64", "media_type": data[0], "data": data[1]} if data else {"type": "url", "url": url}
    return {"type": "image" if part["type"] == "image_url" else "document", "source": source} | mark


def _tool(function: Json) -> Json:
    described = {"description": function["description"]} if function.get("description") else {}
    return {"name": function["name"], **described, "input_schema": schemas.flat_top(function["parameters"])}


def _tool_choice(body: Json) -> Json:
    if body.get("tool_choice") == "none":
        return {"type": "none"}
    name = forced_name(body)
    choice: Json = {"type": "any" if body.get("tool_choice") == "required" else "auto"}
    serial = {"disable_parallel_tool_use": True} if body.get("parallel_tool_calls") is False else {}
    return ({"type": "tool", "name": name} if name else choice) | serial
