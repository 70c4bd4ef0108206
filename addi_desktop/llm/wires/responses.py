"""OpenAI Responses, stateless: nothing is stored there, and reasoning comes back encrypted to be replayed."""

import re
from collections.abc import Iterator

from addi_desktop.llm.body import THOUGHT, forced_name, image_url, merged, parts_of, text_of, unsupported_part
from addi_desktop.llm.call import Call
from addi_desktop.llm.errors import from_finish, from_payload
from addi_desktop.llm.events import Event, Json, Reasoning, Text
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.quirks.lessons import MIN_OUTPUT
from addi_desktop.llm.wires import base, chat

VALID_ID = re.compile(r"[\w-]{1,64}", re.ASCII)


def encode(call: Call, body: Json) -> Outgoing:
    sent: Json = {
        "input": [item for message in body["messages"] for item in _items(message)],
        "store": False,
        "include": ["reasoning.encrypted_content"],
        **base.picked(body, "model", "stream", "temperature", "top_p", "tool_choice", "parallel_tool_calls"),
        **base.picked(body, "user", "metadata", "prompt_cache_key", "service_tier"),
    }
    if "max_tokens" in body:
        sent["max_output_tokens"] = max(MIN_OUTPUT, body["max_tokens"])
    if "tools" in body:
        # Unlike Chat, this protocol holds a schema to its strict subset unless told otherwise.
        sent["tools"] = [
            {"type": "function", "strict": False} | tool["function"] if "function" in tool else tool
            for tool in body["tools"]
        ]
    if name := forced_name(body):
        sent["tool_choice"] = {"type": "function", "name": name}
    summary = {"summary": "auto"} if base.wants_thinking(call, body) else {}
    if reasoning := base.picked(body, reasoning_effort="effort") | summary:
        sent["reasoning"] = reasoning
    text = base.picked(body, "verbosity")
    if wanted := body.get("response_format"):
        text["format"] = {"type": wanted.get("type"), **wanted.get("json_schema", {})}
    if text:
        sent["text"] = text
    endpoint = call.provider.api_endpoint
    if deployment := re.search(r"/openai/deployments/([^/?]+)", endpoint):  # Azure has no such route per deployment.
        endpoint, sent["model"] = f"{endpoint[: deployment.start()]}/openai/v1", deployment[1]
    sent = merged(sent, base.unknown_fields(body))
    return Outgoing(base.url_of(endpoint, "/responses"), chat.auth(call.target), sent)


def list_models(target: Target, previous_page: Json | None) -> Outgoing | None:
    return chat.list_models(target, previous_page)


def _items(message: Json) -> Iterator[Json]:
    role = message["role"]
    if role == "tool":
        has_media = any(part["type"] != "text" for part in parts_of(message))
        output = [_part(part) for part in parts_of(message)] if has_media else text_of(message)
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": output}
    elif role == "assistant":
        replay = message[THOUGHT].replay if THOUGHT in message else {}
        yield from replay.get("items", ())
        if text := text_of(message):
            yield {"type": "message", "role": role, "content": text, **base.picked(replay, "phase")}
        for call in message.get("tool_calls", ()):
            yield {"type": "function_call", "call_id": call["id"], **call["function"]}
    else:
        content = message.get("content") or ""
        yield {
            "type": "message",
            "role": role,
            "content": content if isinstance(content, str) else [*map(_part, content)],
        }


def _part(part: Json) -> Json:
    if part["type"] == "text":
        return {"type": "input_text", "text": part["text"]}
    if part["type"] == "image_url":
        detail = part["image_url"].get("detail") if isinstance(part["image_url"], dict) else None
        return {"type": "input_image", "image_url": image_url(part), "detail": detail or "auto"}
    if part["type"] == "file":
        return {"type": "input_file", **part.get("file", {})}
    raise unsupported_part(part)


class ResponsesDecoder(base.Decoder):
    """Deltas give text as it comes. Finished items give the rest, and any text that came without deltas."""

    def __init__(self) -> None:
        super().__init__()
        self._streamed: set[type] = set()
        self._finished: set[str] = set()
        self._known: dict[tuple[str, object], base.PartialCall] = {}

    def read(self, payload: Json) -> Iterator[Event]:
        kind = payload.get("type", "").removeprefix("response.")
        if kind in ("output_text.delta", "refusal.delta"):
            self._streamed.add(Text)
            yield Text(base.text(payload["delta"]))
        elif kind in ("reasoning_summary_text.delta", "reasoning_text.delta"):
            self._streamed.add(Reasoning)
            yield Reasoning(base.text(payload["delta"]))
        elif kind == "reasoning_summary_part.added" and payload.get("summary_index"):
            yield Reasoning("\n\n")
        elif kind == "output_item.added" and payload["item"]["type"] == "function_call":
            call = self._call(payload["item"])
            self._known |= dict.fromkeys(_call_keys(payload), call)
        elif kind == "function_call_arguments.delta" and self.calls:
            (self._find(payload) or self.calls[-1]).fragments.append(base.text(payload["delta"]))
        elif kind == "output_item.done":
            yield from self._item(payload["item"], self._find(payload))
        elif kind in ("completed", "incomplete", "failed", "done"):
            yield from self._end({"status": kind} | payload["response"])
        elif not kind and "output" in payload:
            yield from self._end(payload)

    def _end(self, response: Json) -> Iterator[Event]:
        reason = (response.get("incomplete_details") or {}).get("reason") or response.get("status")
        if response.get("error"):
            raise from_payload(response["error"])
        if reason not in ("completed", "done", "max_output_tokens", "max_tokens", None):
            raise from_finish(reason)
        streamed = iter(self.calls.copy())
        for item in response.get("output") or ():
            if item["type"] == "function_call":
                yield from self._item(item, next(streamed, None), final=True)
            elif item["type"] not in self._finished:
                yield from self._item(item, None, final=True)
        self.model = str(response.get("model") or "")
        self.usage = chat.read_usage(response.get("usage") or {})
        self.finish, self.done = "length" if str(reason).startswith("max_") else "stop", True

    def _item(self, item: Json, call: base.PartialCall | None, final: bool = False) -> Iterator[Event]:
        if not final:
            self._finished.add(item["type"])
        if item["type"] == "function_call":
            call = call or self._call(item)
            call.fragments = [base.arguments_text(item["arguments"])] if item.get("arguments") else call.fragments
        elif item["type"] == "message":
            self.replay |= {"phase": item["phase"]} if item.get("phase") else {}
            if Text not in self._streamed:
                yield from (Text(base.text(p.get("text") or p.get("refusal"))) for p in item.get("content") or ())
        elif item["type"] == "reasoning":
            # An item with neither would be looked up by its id, and nothing is stored there.
            if item.get("encrypted_content") or item.get("content"):
                kept = base.picked(item, "type", "id", "summary", "content", "encrypted_content")
                self.replay.setdefault("items", []).append({k: v for k, v in kept.items() if v is not None})
            if Reasoning not in self._streamed and (parts := item.get("summary") or item.get("content")):
                yield Reasoning("\n\n".join(part["text"] for part in parts))

    def _find(self, payload: Json) -> base.PartialCall | None:
        return next((self._known.get(key) for key in _call_keys(payload)), None)

    def _call(self, item: Json) -> base.PartialCall:
        self.calls.append(base.PartialCall(base.text(item.get("call_id")), base.text(item["name"])))
        return self.calls[-1]


def _call_keys(payload: Json) -> list[tuple[str, object]]:
    """What ties an event to its call, best first. llama.cpp gives no index, and some gateways change the item's id."""
    item = payload.get("item") or {}
    keys = {
        "index": payload.get("output_index"),
        "call": item.get("call_id"),
        "item": payload.get("item_id") or item.get("id"),
    }
    return [(name, value) for name, value in keys.items() if value is not None]


def decoder() -> base.Decoder:
    return ResponsesDecoder()
