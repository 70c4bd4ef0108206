"""The repairs that a request can undergo: what each does to the body, and how it is described.

A lesson is a name and a value. Those that are not applied here are read by the wire that they concern.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from addi_desktop.i18n import Phrase
from addi_desktop.llm import jsonio
from addi_desktop.llm.body import THOUGHT, estimate_prompt, forced_name, with_instruction, without
from addi_desktop.llm.events import Json
from addi_desktop.llm.quirks import reshaping, schemas

#: `drop:a.b` leaves that field out of the provider's body: always if the value is True, else for the listed values.
DROP = "drop:"
MIN_OUTPUT = 16

#: What is known of a provider type before its first rejection.
BY_TYPE: dict[str, Json] = {
    "deepseek": {"needs_reasoning": True},
    "zhipu-ai": {"no_forced_tool": True, "only_auto_tools": True},
}

_RESHAPES: dict[str, Callable[[reshaping.Messages], reshaping.Messages]] = {
    "results_as_user": reshaping.results_as_user,
    "single_system": reshaping.single_system,
    "no_system": reshaping.no_system,
    "end_with_user": reshaping.end_with_user,
    "alternate": reshaping.alternate,
    "plain_content": reshaping.plain_content,
    "bare_messages": reshaping.bare_messages,
    "fill_empty": reshaping.fill_empty,
    "fill_beside_calls": partial(reshaping.fill_empty, beside_calls=True),
}


def apply_to_options(body: Json, lessons: Json, probe: bool) -> Json:
    if "max_tokens" in body and not probe:
        window = lessons.get("window")
        if window and body["max_tokens"] >= window:
            body = body | {"max_tokens": max(MIN_OUTPUT, window - estimate_prompt(body) * 5 // 4 - 64)}
        caps = (lessons.get(name) for name in ("output_limit", "room"))
        body = body | {"max_tokens": min([body["max_tokens"], *filter(None, caps)])}
    only_auto = "only_auto_tools" in lessons or f"{DROP}tool_choice" in lessons
    if only_auto or ("no_forced_tool" in lessons and body.get("tool_choice") != "none"):
        body = unforced(body)
    if "no_json_schema" in lessons and body.get("response_format", {}).get("type") == "json_schema":
        body = json_by_instruction(body) | {"response_format": {"type": "json_object"}}
    if "no_response_format" in lessons:
        body = json_by_instruction(body)
    if "no_effort_with_tools" in lessons and "tools" in body:
        body = body | {"reasoning_effort": "none"}
    if "simple_schemas" in lessons and "tools" in body:
        body = body | {"tools": [_simple_tool(tool) for tool in body["tools"]]}
    if "no_thoughts" in lessons:
        body = body | {"messages": [_thoughtless(message) for message in body["messages"]]}
    return body


def apply_to_messages(messages: reshaping.Messages, lessons: Json) -> reshaping.Messages:
    for name, reshape in _RESHAPES.items():
        if name in lessons:
            messages = reshape(messages)
    return messages


def apply_drops(sent: Json, lessons: Json) -> Json:
    for name, values in lessons.items():
        if name.startswith(DROP):
            sent = _dropped(sent, name.removeprefix(DROP).split("."), values)
    return sent


def unforced(body: Json) -> Json:
    """Says in words what `tool_choice` would have enforced."""
    if name := forced_name(body):
        instruction = f"Call the tool `{name}` now."
    elif body.get("tool_choice") == "required":
        instruction = "Call one of the tools now."
    elif body.get("tool_choice") == "none":
        instruction = "Answer without calling any tool."
    else:
        return body
    return with_instruction(body, instruction) | {"tool_choice": "auto"}


def json_by_instruction(body: Json) -> Json:
    wanted = body.get("response_format", {})
    body = without(body, "response_format")
    if wanted.get("type") not in ("json_object", "json_schema"):
        return body
    schema = wanted.get("json_schema", {}).get("schema")
    shape = f" It must match this JSON Schema: {jsonio.dumps(schema)}" if schema else ""
    return with_instruction(body, f"Reply with one JSON object and nothing else.{shape}")


def describe(name: str, value: Any) -> Phrase:
    if name.startswith(DROP):
        field = name.removeprefix(DROP)
        if value is True:
            return Phrase("Leave out {field}", field=field)
        return Phrase("Leave out {field} when it is {values}", field=field, values=jsonio.dumps(value)[1:-1][:80])
    return {
        "limit_field": Phrase("Send the output limit as {value}", value=value),
        "needs_limit": Phrase("Always send an output limit"),
        "output_limit": Phrase("The output limit is {value} tokens", value=value),
        "input_limit": Phrase("The input limit is {value} tokens", value=value),
        "window": Phrase("The context window is {value} tokens", value=value),
        "room": Phrase("Lower the output limit to {value} tokens to fit the window", value=value),
        "no_forced_tool": Phrase("Ask for a tool in words instead of forcing it"),
        "only_auto_tools": Phrase("Ask in words for a tool, or for none"),
        "no_json_schema": Phrase("Describe the JSON schema in words"),
        "no_response_format": Phrase("Ask for JSON in words"),
        "no_effort_with_tools": Phrase("Turn thinking off beside tools (the Responses protocol allows both)"),
        "simple_schemas": Phrase("Simplify tool schemas"),
        "no_thoughts": Phrase("Leave out earlier reasoning that the provider no longer accepts"),
        "needs_reasoning": Phrase("Send reasoning back with every assistant message"),
        "no_reasoning": Phrase("Do not send reasoning back"),
        "needs_signature": Phrase("Sign tool calls whose signature is lost"),
        "thinking_type": Phrase("Ask for thinking of type {value}", value=value),
        "no_cache": Phrase("Send no cache marks"),
        "short_ids": Phrase("Use short tool call ids"),
        "stream": Phrase("Always stream") if value else Phrase("Never stream"),
        "opens_thinking": Phrase("Replies start with reasoning that has no opening tag"),
        "results_as_user": Phrase("Send tool results as user messages"),
        "single_system": Phrase("Send one system message, first"),
        "no_system": Phrase("Send system text as the user's"),
        "end_with_user": Phrase("End with a user message"),
        "alternate": Phrase("Make roles alternate"),
        "plain_content": Phrase("Send content as plain text"),
        "bare_messages": Phrase("Leave out the optional fields of messages"),
        "fill_empty": Phrase("Fill empty messages"),
        "fill_beside_calls": Phrase("Fill empty text beside tool calls"),
    }.get(name) or Phrase("Unknown repair {name}", name=name)


def _simple_tool(tool: Json) -> Json:
    if "function" not in tool:
        return tool
    function = without(tool["function"], "strict")
    return tool | {"function": function | {"parameters": schemas.simplify(function["parameters"])}}


def _thoughtless(message: Json) -> Json:
    calls = (
        {"tool_calls": [without(call, THOUGHT) for call in message["tool_calls"]]} if "tool_calls" in message else {}
    )
    return without(message, THOUGHT) | calls


def _dropped(body: Json, path: list[str], values: Any) -> Json:
    head, *rest = path
    if head not in body:
        return body
    if not rest:
        return without(body, head) if values is True or body[head] in values else body
    if not isinstance(body[head], dict):
        return body
    inner = _dropped(body[head], rest, values)
    return body | {head: inner} if inner else without(body, head)
