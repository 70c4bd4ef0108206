"""Reads a client's Responses request as a Chat body."""

from collections.abc import Callable, Sequence
from typing import Any

from addi_desktop.llm import jsonio
from addi_desktop.llm.body import picked, text_part, without
from addi_desktop.llm.events import Json, Text, Thinking, ToolCall
from addi_desktop.llm.wires import custom_tools
from addi_desktop.llm.wires.chat.read import with_options
from addi_desktop.llm.wires.reading import ChatDraft, given, listed, malformed, read_each, read_field, string
from addi_desktop.llm.wires.responses.tools import SEARCH, flat_name, offered_by

#: These refer to what the provider has stored, or would store.
_STATEFUL = ("previous_response_id", "conversation", "prompt", "background")
#: The provider's own work in earlier turns. What the model made of it is in its text.
_PROVIDERS_OWN = {
    *("web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call"),
    *("mcp_call", "mcp_list_tools", "mcp_approval_request", "mcp_approval_response"),
}
#: Codex calls a message between its agents encrypted whoever wrote it. One that OpenAI really encrypted starts so.
_CIPHER = "gAAAAA"


def read(body: Json, extras: Sequence[Json]) -> Json:
    items = body.get("input")
    if not (items or given(body, _STATEFUL) or body.get("instructions")):
        raise malformed("input")
    reader = _Reader(body)
    read_each("tools", reader.tool, body.get("tools"))
    read_field("instructions", reader.instructions, body.get("instructions"))
    read_each("input", reader.item, [{"role": "user", "content": items}] if isinstance(items, str) else items)
    for name in ("tool_choice", "reasoning", "text"):
        read_field(name, getattr(reader, name), body.get(name) or {})
    return with_options(reader.body(reader.options, reader.forced), extras)


def keeping_thoughts(body: Json, keeps: Callable[[Thinking], bool]) -> Json:
    """OpenAI refuses an item under the id that it had beside reasoning which is no longer there."""
    if not isinstance(body.get("input"), list):
        return body
    items, orphaned = [], False
    for item in body["input"]:
        if item.get("type") == "reasoning":
            orphaned = not keeps(_thought(item))
            items += [] if orphaned else [item]
        else:
            orphaned = orphaned and item.get("type", "message") in ("message", "function_call", "custom_tool_call")
            items.append(without(item, "id") if orphaned else item)
    return body | {"input": items}


def _thought(item: Json) -> Thinking:
    text = "\n\n".join(part["text"] for part in item.get("summary") or item.get("content") or ())
    return Thinking(text, 0, item if given(item, ("encrypted_content", "content")) else None)


class _Reader(ChatDraft):
    def __init__(self, body: Json) -> None:
        super().__init__()
        self.options = picked(body, "stream", "temperature", "top_p", max_output_tokens="max_tokens")
        if body.get("parallel_tool_calls") is False:
            self.options["parallel_tool_calls"] = False
        self.forced = ""
        self.uncarried += given(body, _STATEFUL)

    def tool(self, tool: Json) -> None:
        """A deferred tool is simply offered."""
        for offered in offered_by(tool):
            inner = offered.tool
            if not offered.is_clients:
                self.hosted(inner["type"])
            elif inner["type"] == "custom":
                self.offer(custom_tools.as_function(offered.flat_name, inner))
            else:
                strict = {"strict": True} if inner.get("strict") else {}
                self.offer({"name": offered.flat_name, **picked(inner, "description", "parameters"), **strict})

    def instructions(self, text: Any) -> None:
        self.system(self._content(text))

    def item(self, item: Json) -> None:
        kind = item.get("type") or ("message" if "role" in item else "item_reference")
        if kind == "message":
            self._message(item["role"], self._content(item["content"]))
        elif kind == "function_call":
            self._call(item, item["name"], item.get("arguments") or "{}")
        elif kind in ("function_call_output", "custom_tool_call_output"):
            output = item.get("output")
            self.result(item["call_id"], output if isinstance(output, str) else self._content(output))
        elif kind == "reasoning":
            self.turn.append(_thought(item))
        elif kind == "custom_tool_call":
            self._call(item, item["name"], custom_tools.as_arguments(item["input"]))
        elif kind == "tool_search_call":
            if item.get("execution") == "client":
                self._call(item, SEARCH, jsonio.dumps(item["arguments"]))
        elif kind in ("tool_search_output", "additional_tools"):
            names = [offered.flat_name for tool in item["tools"] for offered in offered_by(tool)]
            for tool in item["tools"]:
                self.tool(tool)
            if item.get("execution") == "client":
                found = f"These tools can be called now: {', '.join(names)}." if names else "No tool was found."
                self.result(item["call_id"], found)
        elif kind == "agent_message":
            self.user([text_part(f"A message from the agent {item.get('author')}:"), *self._content(item["content"])])
        elif kind not in _PROVIDERS_OWN:
            self.uncarried.append(string(kind))

    def tool_choice(self, choice: Any) -> None:
        if isinstance(choice, str):
            self.options["tool_choice"] = choice
        elif choice.get("type") == "allowed_tools":
            allowed = {flat_name(tool.get("namespace"), tool.get("name")) for tool in choice["tools"]}
            self.functions = {name: function for name, function in self.functions.items() if name in allowed}
            self.options["tool_choice"] = choice.get("mode", "auto")
        elif choice:
            self.forced = flat_name(choice.get("namespace"), string(choice.get("name") or choice["type"]))

    def reasoning(self, reasoning: Json) -> None:
        self.options |= picked(reasoning, effort="reasoning_effort")

    def text(self, text: Json) -> None:
        wanted = text.get("format") or {}
        if wanted.get("type") == "json_schema":
            self.options["response_format"] = {"type": "json_schema", "json_schema": without(wanted, "type")}
        elif wanted.get("type") == "json_object":
            self.options["response_format"] = wanted

    def _message(self, role: str, parts: list[Json]) -> None:
        if role == "assistant":
            for part in parts:
                self.turn.append(Text(part.get("text", "")))
        elif role in ("system", "developer"):
            self.system(parts)
        elif role == "user":
            self.user(parts)
        else:
            raise TypeError

    def _call(self, item: Json, name: Any, arguments: Any) -> None:
        name = flat_name(item.get("namespace"), string(name))
        self.turn.append(ToolCall(string(item["call_id"]), name, string(arguments)))

    def _content(self, content: Any) -> list[Json]:
        if isinstance(content, str):
            return [text_part(content)]
        parts: list[Json] = []
        for part in listed(content):
            kind = string(part["type"])
            if kind in ("input_text", "output_text", "text", "refusal"):
                parts.append(text_part(string(part["refusal" if kind == "refusal" else "text"])))
            elif kind == "encrypted_content" and not string(part[kind]).startswith(_CIPHER):
                parts.append(text_part(part[kind]))
            elif kind == "input_image" and part.get("image_url"):
                detail = picked(part, "detail") if part.get("detail") in ("low", "high") else {}
                parts.append({"type": "image_url", "image_url": {"url": string(part["image_url"]), **detail}})
            elif kind == "input_file" and part.get("file_data"):
                parts.append(
                    {"type": "file", "file": picked(part, "filename") | {"file_data": string(part["file_data"])}}
                )
            else:
                self.uncarried.append(" ".join((kind, *(f"({n})" for n in given(part, ("file_id", "file_url"))))))
        return parts
