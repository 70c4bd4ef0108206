"""Writes a Responses request."""

import re
from collections.abc import Iterator

from addi_desktop.config.types import Model
from addi_desktop.llm.body import forced_name, image_url, merged, parts_of, picked, text_of, unsupported_part
from addi_desktop.llm.events import Json, Text, ToolCall
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.quirks.options import MIN_OUTPUT
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.llm.wires import writing

VALID_ID = re.compile(r"[\w-]{1,64}", re.ASCII)


def write(target: Target, model: Model, body: Json, quirks: Quirks) -> Outgoing:
    sent: Json = {
        "input": [item for message in body["messages"] for item in _items(message)],
        "store": False,
        "include": ["reasoning.encrypted_content"],
        **picked(body, "model", "stream", "temperature", "top_p", "tool_choice", "parallel_tool_calls"),
        **picked(body, "user", "metadata", "prompt_cache_key", "service_tier"),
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
    summary = {"summary": "auto"} if writing.wants_thinking(model, body) else {}
    if reasoning := picked(body, reasoning_effort="effort") | summary:
        sent["reasoning"] = reasoning
    text = picked(body, "verbosity")
    if wanted := body.get("response_format"):
        text["format"] = {"type": wanted.get("type"), **wanted.get("json_schema", {})}
    if text:
        sent["text"] = text
    return address(target, merged(sent, writing.unknown_fields(body)))


def address(target: Target, sent: Json) -> Outgoing:
    endpoint = target.provider.api_endpoint
    if deployment := re.search(r"/openai/deployments/([^/?]+)", endpoint):  # Azure has no such route per deployment.
        endpoint, sent = f"{endpoint[: deployment.start()]}/openai/v1", sent | {"model": deployment[1]}
    return Outgoing(writing.url_of(endpoint, "/responses"), writing.openai_key_header(target), sent)


def _items(message: Json) -> Iterator[Json]:
    role = message["role"]
    if role == "tool":
        has_media = any(part["type"] != "text" for part in parts_of(message))
        output = [_part(part) for part in parts_of(message)] if has_media else text_of(message)
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": output}
    elif role == "assistant":
        for part, own in writing.in_order(message):
            if isinstance(part, ToolCall):
                yield {"type": "function_call", "call_id": own[0]["id"], **own[0]["function"]}
            elif isinstance(part, Text):
                if said := text_of({"content": own}):
                    yield {"type": "message", "role": role, "content": said, **(part.native or {})}
            elif part.native and "type" in part.native:
                yield part.native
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
