"""Checks a client's body, and gives it the one form that the rest of the pipeline expects.

Afterwards the output limit is `max_tokens`, system messages have the role `system`, and every tool has a schema.
"""

from typing import Any

from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.llm import jsonio
from addi_desktop.llm.events import Json
from addi_desktop.llm.messages import THOUGHT, merged, without

_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant", "tool": "tool"}
_TYPES: dict[str, Any] = {
    "tools": list,
    "tool_choice": str | dict,
    "stop": str | list,
    "stream": bool,
    "max_tokens": int,
    "response_format": dict,
    "reasoning_effort": str,
}


def prepare(body: Json, provider: Provider, model: Model, clamp: bool) -> Json:
    body = _one_limit(_present(body))
    for extra in (provider.extra_body, model.extra_body):
        body = merged(body, without(_one_limit(extra), "model", "messages", "stream"))
    for name, kind in _TYPES.items():
        _need(name not in body or isinstance(body[name], kind), name)
    _need(isinstance(body.get("messages"), list) and body["messages"], "messages")
    _need(all(isinstance(text, str) for text in body.get("stop", ())), "stop")
    _need(
        not isinstance(choice := body.get("tool_choice"), dict) or "function" not in choice or _is_function(choice),
        "tool_choice",
    )
    wanted = body.get("response_format", {}).get("json_schema", {})
    _need(isinstance(wanted, dict) and isinstance(wanted.get("schema", {}), dict), "response_format")
    if body.get("n", 1) != 1:
        raise InvalidInput(Phrase("Addi returns one choice for each request, so n must be 1."))
    body["model"] = model.id
    body["messages"] = [_message(message, f"messages[{index}]") for index, message in enumerate(body["messages"])]
    if body.get("tools"):
        body["tools"] = [_tool(tool, f"tools[{index}]") for index, tool in enumerate(body["tools"])]
    else:
        body = without(body, "tools", "tool_choice", "parallel_tool_calls")
    if clamp and model.max_output_tokens and body.get("max_tokens", 0) > model.max_output_tokens:
        body["max_tokens"] = model.max_output_tokens
    return body


def _one_limit(body: Json) -> Json:
    if "max_completion_tokens" not in body:
        return body
    return without(body, "max_completion_tokens") | {"max_tokens": body["max_completion_tokens"]}


def _message(message: Any, place: str) -> Json:
    _need(
        isinstance(message, dict) and isinstance(role := message.get("role"), str) and role in _ROLES, f"{place}.role"
    )
    clean: Json = without(message, "copilot_cache_control", "tool_calls", THOUGHT) | {"role": _ROLES[message["role"]]}
    content = message.get("content")
    if isinstance(content, list):
        _need(all(_is_part(part) for part in content), f"{place}.content")
        clean["content"] = [without(part, "copilot_cache_control") for part in content]
    else:
        _need(content is None or isinstance(content, str), f"{place}.content")
    if calls := message.get("tool_calls"):
        _need(isinstance(calls, list) and clean["role"] == "assistant", f"{place}.tool_calls")
        clean["tool_calls"] = [_call(call, f"{place}.tool_calls") for call in calls]
    if clean["role"] == "tool":
        _need(isinstance(message.get("tool_call_id"), str), f"{place}.tool_call_id")
    return clean


def _is_part(part: Any) -> bool:
    if not isinstance(part, dict) or not isinstance(part.get("type"), str):
        return False
    if part["type"] == "image_url":
        image = part.get("image_url")
        return isinstance(image.get("url") if isinstance(image, dict) else image, str)
    if part["type"] == "file":
        return isinstance(file := part.get("file"), dict) and isinstance(file.get("file_data", ""), str)
    return part["type"] != "text" or isinstance(part.get("text"), str)


def _call(call: Any, place: str) -> Json:
    _need(_is_function(call) and isinstance(call.get("id"), str), place)
    arguments = call["function"].get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else jsonio.dumps(arguments)
    return {"id": call["id"], "type": "function", "function": {"name": call["function"]["name"], "arguments": text}}


def _tool(tool: Any, place: str) -> Json:
    if isinstance(tool, dict) and "function" not in tool and tool.get("type") != "function":
        return tool  # One of the provider's own, such as web search.
    _need(_is_function(tool) and isinstance(schema := tool["function"].get("parameters") or {}, dict), place)
    schema = {"type": "object", "properties": {}} | _present(schema) | {"type": "object"}
    return {**tool, "type": "function", "function": _present(tool["function"]) | {"parameters": schema}}


def _present(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _is_function(value: Any) -> bool:
    function = value.get("function") if isinstance(value, dict) else None
    return isinstance(function, dict) and isinstance(function.get("name"), str)


def _need(condition: object, field: str) -> None:
    if not condition:
        raise InvalidInput(Phrase("The request's {field} is missing or has the wrong form.", field=field))
