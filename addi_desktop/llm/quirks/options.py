"""Reshapes a request's options for providers that refuse them. What an option would have enforced is said in words."""

from typing import Any

from addi_desktop.llm import jsonio
from addi_desktop.llm.body import estimate_prompt, forced_name, with_instruction, without
from addi_desktop.llm.events import Json
from addi_desktop.llm.quirks import schemas

#: The least output limit that every protocol takes.
MIN_OUTPUT = 16
#: An answer with less room than this would be cut off, so a request that leaves less is an overflow.
MIN_ROOM = 1024


def capped(body: Json, most: int) -> Json:
    return body | {"max_tokens": most} if body.get("max_tokens", 0) > most else body


def room_in(window: int, body: Json) -> int:
    """What the prompt leaves, with a margin for the rough count."""
    return window - estimate_prompt(body) * 5 // 4 - 64


def within(body: Json, window: int) -> Json:
    return capped(body, max(room_in(window, body), MIN_ROOM)) if body.get("max_tokens", 0) >= window else body


def raised(body: Json, least: int) -> Json:
    return body | {"max_tokens": least} if body.get("max_tokens", least) < least else body


def choice_in_words(body: Json) -> Json:
    if name := forced_name(body):
        instruction = f"Call the tool `{name}` now."
    elif body.get("tool_choice") == "required":
        instruction = "Call one of the tools now."
    elif body.get("tool_choice") == "none":
        instruction = "Answer without calling any tool."
    else:
        return body
    return with_instruction(body, instruction) | {"tool_choice": "auto"}


def unforced(body: Json) -> Json:
    return body if body.get("tool_choice") == "none" else choice_in_words(body)


def json_in_words(body: Json) -> Json:
    wanted = body.get("response_format", {})
    body = without(body, "response_format")
    if wanted.get("type") not in ("json_object", "json_schema"):
        return body
    schema = wanted.get("json_schema", {}).get("schema")
    shape = f" It must match this JSON Schema: {jsonio.dumps(schema)}" if schema else ""
    return with_instruction(body, f"Reply with one JSON object and nothing else.{shape}")


def schema_in_words(body: Json) -> Json:
    if body.get("response_format", {}).get("type") != "json_schema":
        return body
    return json_in_words(body) | {"response_format": {"type": "json_object"}}


def no_effort_with_tools(body: Json) -> Json:
    return body | {"reasoning_effort": "none"} if "tools" in body else body


def simple_tools(body: Json) -> Json:
    def simple(tool: Json) -> Json:
        if "function" not in tool:
            return tool
        function = without(tool["function"], "strict")
        return tool | {"function": function | {"parameters": schemas.simplify(function["parameters"])}}

    return body | {"tools": [*map(simple, body["tools"])]} if "tools" in body else body


def dropped(body: Json, path: list[str], values: Any) -> Json:
    """Without the field at `path`: always if `values` is True, else if it has one of them."""
    head, *rest = path
    if head not in body:
        return body
    if not rest:
        return without(body, head) if values is True or body[head] in values else body
    if not isinstance(body[head], dict):
        return body
    inner = dropped(body[head], rest, values)
    return body | {head: inner} if inner else without(body, head)
