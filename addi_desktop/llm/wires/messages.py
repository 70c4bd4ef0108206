"""Anthropic Messages."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from addi_desktop.llm.body import (
    THOUGHT,
    Thought,
    forced_name,
    image_url,
    merged,
    parts_of,
    solid_parts,
    split_data_url,
    stop_sequences,
    text_part,
    unsupported_part,
)
from addi_desktop.llm.call import Call
from addi_desktop.llm.errors import from_finish
from addi_desktop.llm.events import Event, Json, Reasoning, Text, Usage
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.quirks import lessons, reshaping, schemas
from addi_desktop.llm.wires import base
from addi_desktop.llm.wires.caching import mark_for_cache

VALID_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
MIN_BUDGET = 1024
#: Only a first guess: a rejection switches the type.
_TAKES_A_BUDGET = re.compile(r"^(?!.*claude)|claude-3|-4([-.][015])?(-\d{8}|$|-latest)", re.IGNORECASE)
#: Gateways let Chat's reasons through.
_FINISHES = {"end_turn", "stop_sequence", "tool_use", "pause_turn", "max_tokens", "stop", "tool_calls", "length"}


def encode(call: Call, body: Json) -> Outgoing:
    if body.get("response_format", {}).get("type") == "json_object":
        body = lessons.json_by_instruction(body)
    turns = _turns(body["messages"], "needs_reasoning" in call.lessons)
    if "no_cache" not in call.lessons:
        turns = mark_for_cache(turns, parts_of)
    system = turns.pop(0)["content"] if turns[0]["role"] == "system" else None
    sent: Json = {"messages": turns, **base.picked(body, "model", "stream", "max_tokens")}
    if system:
        sent["system"] = system
    if stop := [text for text in stop_sequences(body) if text.strip()]:
        sent["stop_sequences"] = stop
    if "tools" in body:
        sent["tools"] = [_tool(tool["function"]) if "function" in tool else tool for tool in body["tools"]]
        sent["tool_choice"] = _tool_choice(body)
    if schema := body.get("response_format", {}).get("json_schema", {}).get("schema"):
        sent["output_config"] = {"format": {"type": "json_schema", "schema": schemas.closed(schema)}}
    thinking = _thinking(call, body, sent)
    # Thinking fixes the sampling, and a top_p of 1 says nothing but is refused beside a temperature.
    if not thinking:
        sent |= base.picked(body, "temperature", "top_k", *(() if body.get("top_p") == 1 else ("top_p",)))
    sent = merged(merged(sent, thinking), base.unknown_fields(body))
    return Outgoing(_url(call.target, "/messages"), _headers(call.target), sent)


def list_models(target: Target, previous_page: Json | None) -> Outgoing | None:
    if previous_page and not (previous_page.get("has_more") and previous_page.get("last_id")):
        return None
    after = {"after_id": str(previous_page["last_id"])} if previous_page else {}
    return Outgoing(_url(target, "/models", limit="1000", **after), _headers(target))


def _url(target: Target, route: str, **query: str) -> str:
    """Endpoints are given both with and without `/v1`."""
    endpoint = target.provider.api_endpoint
    return base.url_of(endpoint, route if re.search(r"/v\d+$", urlsplit(endpoint).path) else f"/v1{route}", **query)


def _headers(target: Target) -> dict[str, str]:
    return {"anthropic-version": "2023-06-01", **base.key_header(target, "x-api-key")}


def _thinking(call: Call, body: Json, sent: Json) -> Json:
    if not base.wants_thinking(call, body) or "thinking" in body:
        return {}
    effort = body.get("reasoning_effort")
    if call.lessons.get("thinking_type", "enabled" if _TAKES_A_BUDGET.search(call.model.id) else "") != "enabled":
        config = {"output_config": {"effort": "low" if effort == "minimal" else effort}} if effort else {}
        return {"thinking": {"type": "adaptive", "display": "summarized"}, **config}
    budget = min(base.THINKING_BUDGETS.get(effort or "", 8192), max(MIN_BUDGET, sent["max_tokens"] // 2))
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
        blocks = [_block(part) for part in parts_of(message)]
        if message["role"] == "tool":
            content = blocks[0]["text"] if isinstance(message["content"], str) else blocks
            blocks = [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": content}]
        elif message["role"] == "assistant":
            thought = message.get(THOUGHT) or Thought()
            stand_in = [{"type": "thinking", "thinking": thought.text or " ", "signature": ""}]
            thoughts = thought.replay.get("blocks") or (stand_in if needs_reasoning else [])
            uses = [
                {"type": "tool_use", "id": c["id"], "name": c["function"]["name"], "input": base.arguments_object(c)}
                for c in message.get("tool_calls", ())
            ]
            if thoughts and turns and turns[-1]["role"] == "assistant":
                turns[-1]["content"][:0], thoughts = thoughts, []
            blocks = [*thoughts, *blocks, *uses]
        base.add_turn(turns, "assistant" if message["role"] == "assistant" else "user", "content", blocks)
    if not turns or turns[0]["role"] != "user":
        turns.insert(0, {"role": "user", "content": [text_part("Begin.")]})
    return [{"role": "system", "content": [*map(_block, system)]}, *turns] if system else turns


def _block(part: Json) -> Json:
    mark = base.picked(part, "cache_control")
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


class MessagesDecoder(base.Decoder):
    def __init__(self) -> None:
        super().__init__()
        self._uses: dict[int, tuple[base.PartialCall, list[str]]] = {}
        self._thoughts: dict[int, tuple[Json, list[str]]] = {}
        self._counts: Json = {}

    def read(self, payload: Json) -> Iterator[Event]:
        kind = payload.get("type")
        if kind == "content_block_delta":
            yield from self._delta(payload["index"], payload["delta"])
        elif kind == "content_block_start":
            yield from self._start(payload["index"], payload["content_block"])
        elif kind == "message_delta":
            self._note(payload["delta"] | base.picked(payload, "usage"))
        elif kind == "message_stop":
            self.done = True
        elif kind == "message_start" or "content" in payload:
            message = payload["message"] if kind == "message_start" else payload
            self.model = str(message.get("model") or "")
            for index, block in enumerate(message.get("content") or ()):
                yield from self._start(index, block)
            self._note(message)
            if self.finish == "length" and self.calls and message["content"][-1]["type"] == "tool_use":
                self.calls[-1].fragments = []  # A whole reply closes the input of a call that was cut off.

    def to_replay(self) -> Json:
        """Blocks without a signature would be refused."""
        blocks = [
            block | {"thinking": "".join(texts)} if block["type"] == "thinking" else block
            for block, texts in self._thoughts.values()
            if block.get("signature") or block.get("data")
        ]
        return {"blocks": blocks} if blocks else {}

    def _start(self, index: int, block: Json) -> Iterator[Event]:
        if block["type"] == "tool_use":
            given = [base.arguments_text(block["input"])] if block.get("input") else []
            self.calls.append(base.PartialCall(base.text(block.get("id")), base.text(block["name"]), given))
            self._uses[index] = self.calls[-1], []
        elif block["type"] in ("thinking", "redacted_thinking"):
            self._thoughts[index] = base.picked(block, "type", "signature", "data"), []
            yield from self._delta(index, base.picked(block, "thinking"))
        elif block["type"] == "text":
            yield from self._delta(index, block)

    def _delta(self, index: int, delta: Json) -> Iterator[Event]:
        if text := delta.get("text"):
            yield Text(base.text(text))
        elif thinking := delta.get("thinking"):
            self._thoughts.setdefault(index, ({"type": "thinking"}, []))[1].append(base.text(thinking))
            yield Reasoning(thinking)
        elif signature := delta.get("signature"):
            block = self._thoughts[index][0]
            block["signature"] = (block.get("signature") or "") + signature
        elif (piece := delta.get("partial_json")) and index in self._uses:
            call, fragments = self._uses[index]
            fragments.append(base.text(piece))
            call.fragments = fragments

    def _note(self, message: Json) -> None:
        self._counts |= {name: value for name, value in (message.get("usage") or {}).items() if value}
        if counts := self._counts:
            read, written = (base.count(counts, f"cache_{name}_input_tokens") for name in ("read", "creation"))
            prompt = base.count(counts, "input_tokens") + read + written
            thinking = base.count(counts.get("output_tokens_details"), "thinking_tokens")
            self.usage = Usage(prompt, base.count(counts, "output_tokens"), read, written, thinking)
        if reason := message.get("stop_reason"):
            if reason not in _FINISHES:
                raise from_finish(reason, base.text((message.get("stop_details") or {}).get("explanation")))
            self.finish = "length" if reason in ("max_tokens", "length") else "stop"


def decoder() -> base.Decoder:
    return MessagesDecoder()
