"""Reads a client's Chat request: checks it, and gives it the one form that the rest of the pipeline expects.

Afterwards the output limit is `max_tokens`, system messages have the role `system`, and every tool has a schema.
"""

from collections.abc import Callable, Sequence
from typing import Any

from addi_desktop.config.facts import PROVIDERS_DEFAULT
from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.llm import jsonio
from addi_desktop.llm.body import CARRIED, RECALLED, UNCARRIED, merged, without
from addi_desktop.llm.events import Json
from addi_desktop.llm.wires import custom_tools
from addi_desktop.llm.wires.reading import malformed

_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant", "tool": "tool"}
_PRIVATE = "copilot_cache_control"
_TYPES: dict[str, Any] = {
    "tools": list,
    "tool_choice": str | dict,
    "stop": str | list,
    "stream": bool,
    "max_tokens": int,
    "response_format": dict,
    "reasoning_effort": str,
}


class _Malformed(Exception):
    """Names the field within one item of a list."""


def read(body: Json, extras: Sequence[Json]) -> Json:
    body = with_options(without(body, UNCARRIED), extras)
    body["messages"] = _each(_message, body["messages"], "messages")
    return body


def with_options(body: Json, extras: Sequence[Json]) -> Json:
    """Checks all but the messages, once the extra fields are merged in."""
    body = _one_limit(_present(body)).copy()
    if body.get("reasoning_effort") == PROVIDERS_DEFAULT:
        del body["reasoning_effort"]
    for extra in extras:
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
    if isinstance(choice, dict) and isinstance(custom := choice.get("custom"), dict):
        body["tool_choice"] = {"type": "function", "function": {"name": custom.get("name")}}
    if body.get("tools"):
        body["tools"] = _each(_tool, body["tools"], "tools")
    else:
        body = without(body, "tools", "tool_choice", "parallel_tool_calls")
    return body


def _one_limit(body: Json) -> Json:
    if "max_completion_tokens" not in body:
        return body
    return without(body, "max_completion_tokens") | {"max_tokens": body["max_completion_tokens"]}


def _each(clean: Callable[[Any], Json], items: list[Any], field: str) -> list[Json]:
    cleaned: list[Json] = []
    try:
        for item in items:
            cleaned.append(clean(item))
    except _Malformed as error:
        _need(False, f"{field}[{len(cleaned)}]{error}")
    return cleaned


def _message(message: Any) -> Json:
    """A long history is read with every request, so a message that is in form already is not copied."""
    if not (isinstance(message, dict) and isinstance(role := message.get("role"), str) and role in _ROLES):
        raise _Malformed(".role")
    clean: Json = message
    if role == "developer" or _PRIVATE in clean or RECALLED in clean or CARRIED in clean:
        clean = without(clean, _PRIVATE, RECALLED, CARRIED) | {"role": _ROLES[role]}
    content = clean.get("content")
    if not (isinstance(content, str) or content is None):
        if not (isinstance(content, list) and all(map(_is_part, content))):
            raise _Malformed(".content")
        clean = clean | {"content": [without(part, _PRIVATE) for part in content]}
    if role == "tool" and not isinstance(clean.get("tool_call_id"), str):
        raise _Malformed(".tool_call_id")
    if "tool_calls" not in clean:
        return clean
    if not (calls := clean["tool_calls"]):
        return without(clean, "tool_calls")
    if not (isinstance(calls, list) and role == "assistant"):
        raise _Malformed(".tool_calls")
    return clean | {"tool_calls": [*map(_call, calls)]}


def _is_part(part: Any) -> bool:
    if not isinstance(part, dict) or not isinstance(part.get("type"), str):
        return False
    if part["type"] == "image_url":
        image = part.get("image_url")
        return isinstance(image.get("url") if isinstance(image, dict) else image, str)
    if part["type"] == "file":
        return isinstance(file := part.get("file"), dict) and isinstance(file.get("file_data", ""), str)
    return part["type"] != "text" or isinstance(part.get("text"), str)


def _call(call: Any) -> Json:
    try:
        if "custom" in call:
            name, arguments = call["custom"]["name"], custom_tools.as_arguments(call["custom"]["input"])
        else:
            name, arguments = call["function"]["name"], call["function"].get("arguments") or "{}"
        call_id = call["id"]
    except (AttributeError, KeyError, TypeError):
        raise _Malformed(".tool_calls") from None
    if not (isinstance(call_id, str) and isinstance(name, str)):
        raise _Malformed(".tool_calls")
    text = arguments if isinstance(arguments, str) else jsonio.dumps(arguments)
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": text}}


def _tool(tool: Any) -> Json:
    if isinstance(tool, dict) and tool.get("type") == "custom":
        try:
            tool = {"function": custom_tools.as_function(tool["custom"]["name"], tool["custom"])}
        except (AttributeError, KeyError, TypeError):
            raise _Malformed from None
    if isinstance(tool, dict) and "function" not in tool and tool.get("type") != "function":
        return tool  # One of the provider's own, such as web search.
    if not (_is_function(tool) and isinstance(schema := tool["function"].get("parameters") or {}, dict)):
        raise _Malformed
    schema = {"type": "object", "properties": {}} | _present(schema) | {"type": "object"}
    return {**tool, "type": "function", "function": _present(tool["function"]) | {"parameters": schema}}


def _present(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None} if None in fields.values() else fields


def _is_function(value: Any) -> bool:
    function = value.get("function") if isinstance(value, dict) else None
    return isinstance(function, dict) and isinstance(function.get("name"), str)


def _need(condition: object, field: str) -> None:
    if not condition:
        raise malformed(field)
