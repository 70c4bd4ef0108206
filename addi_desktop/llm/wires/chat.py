"""OpenAI Chat Completions, in the dialects of the many servers that speak it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from addi_desktop.config.endpoints import host_of
from addi_desktop.config.presets import AZURE_HOSTS, is_openai_host
from addi_desktop.llm.body import THOUGHT, Thought, merged, solid_parts, text_of, without
from addi_desktop.llm.call import Call
from addi_desktop.llm.errors import from_finish, from_payload
from addi_desktop.llm.events import Event, Json, Reasoning, Text, Usage
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.wires import base
from addi_desktop.llm.wires.caching import mark_for_cache

VALID_ID = re.compile(r"\S{1,40}")
_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_text")
_LENGTH = re.compile(r"length|max_\w*tokens|model_length", re.IGNORECASE)
_FAILED = re.compile(
    r"error|fail|abort|cancel|time_?out|filter|sensitive|safety|refus|block|prohibit|recitation|malformed|exceed"
    r"|insufficient|unexpected|missing",
    re.IGNORECASE,
)


def auth(target: Target) -> dict[str, str]:
    endpoint = target.provider.api_endpoint
    if host_of(endpoint).endswith(AZURE_HOSTS) or "/openai/deployments/" in endpoint or "api-version=" in endpoint:
        return base.key_header(target, "api-key")
    return base.key_header(target, "authorization", "Bearer ")


def encode(call: Call, body: Json) -> Outgoing:
    endpoint, lessons = call.provider.api_endpoint, call.lessons
    messages = [_message(message, lessons) for message in body["messages"]]
    if "claude" in call.model.id.lower() and "no_cache" not in lessons:
        messages = mark_for_cache(messages, solid_parts)
    sent = without(body, "max_tokens", "stream_options") | {"messages": messages}
    if "max_tokens" in body:
        usual = "max_completion_tokens" if is_openai_host(endpoint) else "max_tokens"
        sent[lessons.get("limit_field", usual)] = body["max_tokens"]
    if body["stream"]:
        sent["stream_options"] = {"include_usage": True}
    return Outgoing(base.url_of(endpoint, "/chat/completions"), auth(call.target), _dialect(call, sent))


def list_models(target: Target, previous_page: Json | None) -> Outgoing | None:
    if previous_page and not (previous_page.get("has_more") and previous_page.get("data")):
        return None
    last = previous_page["data"][-1] if previous_page else None
    last_id = (previous_page or {}).get("last_id") or (last.get("id") if isinstance(last, dict) else last)
    after = {"after": str(last_id)} if last_id else {}
    return Outgoing(base.url_of(target.provider.api_endpoint, "/models", **after), auth(target))


def _dialect(call: Call, sent: Json) -> Json:
    kind = call.provider.provider_type
    if kind in ("deepseek", "zhipu-ai") and sent.get("reasoning_effort") == "none":
        sent = merged({"thinking": {"type": "disabled"}}, without(sent, "reasoning_effort"))
    if kind == "zhipu-ai":
        if sent["stream"] and "tools" in sent:
            sent = {"tool_stream": True} | sent  # Otherwise long arguments mean minutes of silence.
        if any("reasoning_content" in message for message in sent["messages"]):
            sent = merged({"thinking": {"type": "enabled", "clear_thinking": False}}, sent)
    return sent


def _message(message: Json, lessons: Json) -> Json:
    if message["role"] != "assistant" or not (lessons or _has_thought(message)):
        return message
    thought: Thought = message.get(THOUGHT) or Thought()
    sent = without(message, THOUGHT)
    if "no_reasoning" not in lessons:
        if (field := thought.replay.get("field")) in _REASONING_FIELDS:
            sent[field] = thought.text
        elif tag := thought.replay.get("tag"):
            sent["content"] = f"<{tag}>{thought.text}</{tag}>{text_of(message)}"
        if details := thought.replay.get("reasoning_details"):
            sent["reasoning_details"] = details
        if "needs_reasoning" in lessons:
            sent["reasoning_content"] = thought.text or " "
    if calls := message.get("tool_calls"):
        sent["tool_calls"] = [without(call, THOUGHT) | (call.get(THOUGHT) or {}) for call in calls]
        if "needs_signature" in lessons:
            sent["tool_calls"][0].setdefault("extra_content", {"google": {"thought_signature": base.NO_SIGNATURE}})
    return sent


def _has_thought(message: Json) -> bool:
    return THOUGHT in message or any(THOUGHT in call for call in message.get("tool_calls", ()))


class ChatDecoder(base.Decoder):
    def __init__(self) -> None:
        super().__init__()
        self._by_index: dict[Any, base.PartialCall] = {}
        self._details: list[tuple[Json, list[str]]] = []

    def read(self, payload: Json) -> Iterator[Event]:
        self.model = self.model or str(payload.get("model") or "")
        choice: Json = (payload.get("choices") or ({},))[0]
        if choice.get("error"):
            raise from_payload(choice)
        # Some servers repeat the whole message in the last chunk of a stream.
        if delta := choice.get("delta") or (not (self.spoke or self.calls) and choice.get("message")):
            if len(delta) > 1 or "content" not in delta:
                yield from self._read_extras(delta)
            if isinstance(content := delta.get("content"), list):
                yield from _read_parts(content)
            elif content:
                yield Text(base.text(content))
        if usage := payload.get("usage") or choice.get("usage"):
            self.usage = read_usage(usage) or self.usage
        if reason := choice.get("finish_reason"):
            if _FAILED.search(reason) and reason != "error":
                raise from_finish(reason)
            if reason == "error":  # The cause may follow in a chunk of its own.
                self.failure = from_finish(reason, base.text(choice.get("native_finish_reason")))
            elif self.finish != "length":
                self.finish = "length" if _LENGTH.fullmatch(reason) else "stop"

    def to_replay(self) -> Json:
        details = [detail | ({_text_key(detail): "".join(texts)} if texts else {}) for detail, texts in self._details]
        return self.replay | ({"reasoning_details": details} if details else {})

    def _read_extras(self, delta: Json) -> Iterator[Event]:
        """Reasoning may be mirrored in several fields, and is shown once."""
        shown = "".join([self._add_detail(detail) for detail in delta.get("reasoning_details") or ()])
        for field in _REASONING_FIELDS:
            if isinstance(reasoning := delta.get(field), str) and reasoning:
                self.replay.setdefault("field", field)
                shown = reasoning
                break
        if shown:
            yield Reasoning(shown)
        if refusal := delta.get("refusal"):
            yield Text(base.text(refusal))
        legacy = [{"function": delta["function_call"]}] if delta.get("function_call") else []
        for fragment in delta.get("tool_calls") or legacy:
            self._add_fragment(fragment)
        if delta.get("extra_content") and self.calls and not self.calls[0].replay:
            self.calls[0].replay = {"extra_content": delta["extra_content"]}

    def _add_detail(self, detail: Json) -> str:
        """Joins the streamed pieces of each block, whose signature comes with the last."""
        piece = base.text(detail.get(_text_key(detail)))
        last = self._details[-1][0] if self._details else {}
        same = all(last.get(name) == detail.get(name) for name in ("type", "index"))
        if last and same and "data" not in detail and not last.get("signature"):
            last.update({name: value for name, value in detail.items() if value})
        else:
            self._details.append((dict(detail), []))
        if piece:
            self._details[-1][1].append(piece)
        return piece

    def _add_fragment(self, fragment: Json) -> None:
        """Servers omit `index`, give every call index 0, repeat or blank the id, and give all calls one id."""
        function, index = fragment.get("function") or {}, fragment.get("index")
        call_id, name = str(fragment.get("id") or ""), base.text(function.get("name"))
        piece = base.arguments_text(function.get("arguments"))
        call = self.calls[-1] if index is None and self.calls else self._by_index.get(index)
        if call and call_id and call.id not in ("", call_id):
            earlier = next((other for other in self.calls if other.id == call_id), None)
            call = earlier or (None if name else call)
        if call is None and not name and self.calls:
            call = next((other for other in self.calls if other.id == call_id), None) if call_id else self.calls[-1]
        if call and call.name and call.fragments:
            if name not in ("", call.name):
                call = None
            elif (name or piece.startswith('{"')) and _opens_again(call, piece):
                if call.id and index is not None and piece == "".join(call.fragments):
                    return  # The finished call, sent once more.
                name, call = call.name, None
        if call is None:
            call = base.PartialCall()
            self.calls.append(call)
        self._by_index[index] = call
        call.id = call.id or call_id
        call.name += "" if name == call.name else name
        if piece:
            call.fragments.append(piece)
        if extra := fragment.get("extra_content"):
            call.replay = {"extra_content": extra}


def _opens_again(call: base.PartialCall, piece: str) -> bool:
    """Whether an object starts after arguments that are already whole."""
    with suppress(ValueError):
        if piece.startswith("{") and call.fragments[-1].rstrip().endswith("}"):
            return bool(orjson.loads("".join(call.fragments)))
    return False


def _text_key(detail: Json) -> str:
    return "summary" if "summary" in detail else "text"


def _read_parts(parts: list[Json]) -> Iterator[Event]:
    for part in parts:
        if thinking := part.get("thinking"):
            yield Reasoning(text_of({"content": thinking}))
        elif part.get("text"):
            yield Text(base.text(part["text"]))


def read_usage(usage: Json) -> Usage | None:
    """Of either OpenAI protocol. Some servers send zeros when they do not know."""
    inputs = usage.get("prompt_tokens_details") or usage.get("input_tokens_details")
    outputs = usage.get("completion_tokens_details") or usage.get("output_tokens_details")
    prompt, total = base.count(usage, "prompt_tokens", "input_tokens"), base.count(usage, "total_tokens")
    completion = base.count(usage, "completion_tokens", "output_tokens")
    if not (prompt or completion or total):
        return None
    return Usage(
        input=prompt or max(0, total - completion),
        output=max(completion, total - prompt if prompt else 0),
        cached=base.count(inputs, "cached_tokens") or base.count(usage, "prompt_cache_hit_tokens", "cached_tokens"),
        cache_write=base.count(inputs, "cache_write_tokens"),
        reasoning=base.count(outputs, "reasoning_tokens"),
    )


def decoder() -> base.Decoder:
    return ChatDecoder()
