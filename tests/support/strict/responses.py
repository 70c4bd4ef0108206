"""OpenAI Responses, with a reasoning model."""

import json
import re

from tests.support.strict.base import (
    CACHED,
    OUTPUT,
    PROMPT,
    REASONING,
    Refusal,
    Strict,
    named_events,
    need,
    pieces,
    plain,
    trailing,
)
from tests.support.upstream import as_json

FIELDS = {"model", "input", "instructions", "stream", "store", "include", "tools", "tool_choice", "reasoning", "text"}
FIELDS |= {"parallel_tool_calls", "max_output_tokens", "temperature", "top_p", "user", "metadata", "prompt_cache_key"}
FIELDS |= {"client_metadata"}


class Responses(Strict):
    model, provider_type, wire, route = "gpt-5.6", "openai", "responses", "/responses"

    def check(self, seen, body):
        for name in sorted(body.keys() - FIELDS):
            raise Refusal(f"Unknown parameter: '{name}'.", param=name, code="unknown_parameter")
        need(body["model"] == self.model, f"The model `{body['model']}` does not exist", 404, code="model_not_found")
        for name in ("temperature", "top_p"):
            allowed = body.get(name, 1) == 1 or body.get("reasoning", {}).get("effort") == "none"
            need(allowed, f"Unsupported parameter: '{name}' is not supported with this model.", param=name)
        need(body.get("max_output_tokens", 16) >= 16, "Invalid 'max_output_tokens': integer below minimum value.")
        for tool in _named(body):
            need(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool.get("name", "")), "Invalid 'tools[0].name'.")
        wanted = body.get("text", {}).get("format", {})
        need(wanted.get("type") != "json_schema" or "name" in wanted, "Missing required parameter: 'text.format.name'.")
        waiting = set()
        for item, following in zip(body["input"], [*body["input"][1:], {}], strict=True):
            kind = item.get("type", "message")
            if kind == "reasoning":
                need("encrypted_content" in item, f"Item with id '{item['id']}' not found.", 404)
                need(
                    self.signed(item["encrypted_content"]),
                    f"The encrypted content for item {item['id']} could not be verified.",
                    code="invalid_encrypted_content",
                )
                need(
                    following.get("type") in ("function_call", "reasoning") or following.get("role") == "assistant",
                    f"Item '{item['id']}' of type 'reasoning' was provided without its required following item.",
                )
            elif kind == "function_call":
                need(0 < len(item["call_id"]) <= 64, "Invalid 'input[].call_id': string too long.")
                waiting.add(item["call_id"])
            elif kind == "function_call_output":
                need(item["call_id"] in waiting, f"No tool call found for output with call_id {item['call_id']}.")
                waiting.remove(item["call_id"])
            elif not isinstance(item["content"], str):
                allowed = (
                    {"output_text"} if item["role"] == "assistant" else {"input_text", "input_image", "input_file"}
                )
                need({part["type"] for part in item["content"]} <= allowed, "Invalid value for a content type.")
        need(not waiting, f"No tool output found for function call {waiting}.")

    def reply(self, seen, body):
        offered = [] if body.get("tool_choice") == "none" else [tool["name"] for tool in _named(body)]
        results = trailing(body["input"], lambda item: item.get("type") == "function_call_output")
        turn = self.think(offered, [plain(item["output"]) for item in results], "format" in body.get("text", {}))
        summary = [{"type": "summary_text", "text": turn.reasoning}] if "summary" in body.get("reasoning", {}) else []
        secret = (
            {"encrypted_content": turn.signature} if "reasoning.encrypted_content" in body.get("include", ()) else {}
        )
        content = [{"type": "output_text", "text": turn.text, "annotations": []}]
        output = [
            {"type": "reasoning", "id": f"rs_{turn.number}", "summary": summary, **secret},
            {
                "type": "message",
                "id": f"msg_{turn.number}",
                "role": "assistant",
                "status": "completed",
                "content": content,
            },
        ]
        for index, (name, arguments) in enumerate(turn.calls):
            ids = {"id": f"fc_{turn.number}_{index}", "call_id": f"call_{turn.number:020}_{index}"}
            ids |= next((tool["group"] for tool in _named(body) if tool["name"] == name), {})
            output.append(
                {"type": "function_call", **ids, "name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
            )
        usage = {
            "input_tokens": PROMPT,
            "input_tokens_details": {"cached_tokens": CACHED, "cache_write_tokens": 0},
            "output_tokens": OUTPUT,
            "output_tokens_details": {"reasoning_tokens": REASONING},
            "total_tokens": PROMPT + OUTPUT,
        }
        response = {"id": f"resp_{turn.number}", "object": "response", "created_at": 1, "model": self.model}
        response |= {"error": None, "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
        done = response | {"status": "completed", "output": output, "usage": usage}
        if not body.get("stream"):
            return as_json(done)
        events = [
            ("created", {"response": response | {"status": "in_progress", "output": []}}),
            *(
                (kind, {"output_index": i, **fields})
                for i, item in enumerate(output)
                for kind, fields in events_of(item)
            ),
            ("completed", {"response": done}),
        ]
        return named_events(
            {"type": f"response.{kind}", "sequence_number": number, **fields}
            for number, (kind, fields) in enumerate(events)
        )


def _named(body):
    """The tools that the client runs, each with the fields that name its group."""
    for tool in body.get("tools", ()):
        if tool["type"] == "namespace":
            yield from (inner | {"group": {"namespace": tool["name"]}} for inner in tool["tools"])
        elif tool["type"] in ("function", "custom"):
            yield tool | {"group": {}}


def events_of(item):
    blank = {"summary": [], "content": [], "arguments": "", "encrypted_content": None}
    yield "output_item.added", {"item": {name: blank.get(name, value) for name, value in item.items()}}
    for part in item.get("summary", ()):
        place = {"item_id": item["id"], "summary_index": 0}
        yield "reasoning_summary_part.added", place | {"part": part | {"text": ""}}
        yield from (("reasoning_summary_text.delta", place | {"delta": piece}) for piece in pieces(part["text"]))
    for part in item.get("content", ()):
        place = {"item_id": item["id"], "content_index": 0}
        yield "content_part.added", place | {"part": part | {"text": ""}}
        yield from (("output_text.delta", place | {"delta": p, "logprobs": []}) for p in pieces(part["text"]))
    for piece in pieces(item.get("arguments", "")):
        yield "function_call_arguments.delta", {"item_id": item["id"], "delta": piece}
    yield "output_item.done", {"item": item}
