"""Reads a client's Messages request as a Chat body."""

from collections.abc import Callable, Sequence
from typing import Any

from addi_desktop.llm import jsonio
from addi_desktop.llm.body import picked, text_part
from addi_desktop.llm.events import Json, Text, Thinking, ToolCall
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.llm.wires.chat.read import with_options
from addi_desktop.llm.wires.reading import ChatDraft, given, listed, malformed, read_each, read_field, string
from addi_desktop.llm.wires.writing import THINKING_BUDGETS

#: Claude Code's. The first is meant for Anthropic's own servers, and the second must never be called.
_ATTRIBUTION, _PLACEHOLDER = "x-anthropic-billing-header:", "DeferredToolPlaceholder"
_THOUGHTS = ("thinking", "redacted_thinking")
_CHOICES = {"auto": "auto", "any": "required", "none": "none"}


def read(body: Json, extras: Sequence[Json]) -> Json:
    if not body.get("messages"):
        raise malformed("messages")
    reader = _Reader(body)
    read_each("tools", reader.tool, body.get("tools"))
    read_field("system", reader.system_prompt, body.get("system"))
    read_each("messages", reader.message, body["messages"])
    for name in ("tool_choice", "thinking", "output_config"):
        read_field(name, getattr(reader, name), body.get(name) or {})
    return with_options(reader.body(reader.options, reader.forced), extras)


def habits(body: Json) -> Quirks:
    has_budget = (body.get("thinking") or {}).get("type") == "enabled"
    return Quirks().plus([Quirks.needs_limit(True), Quirks.thinking_type("enabled" if has_budget else "adaptive")])


def keeping_thoughts(body: Json, keeps: Callable[[Thinking], bool]) -> Json:
    messages = []
    for message in body["messages"]:
        if message["role"] == "assistant" and isinstance(blocks := message["content"], list):
            kept = [block for block in blocks if block["type"] not in _THOUGHTS or keeps(_thought(block))]
            messages += [message] if len(kept) == len(blocks) else [message | {"content": kept}] * bool(kept)
        else:
            messages.append(message)
    return body | {"messages": messages}


def _thought(block: Json) -> Thinking:
    return Thinking(string(block.get("thinking") or ""), 0, block if given(block, ("signature", "data")) else None)


class _Reader(ChatDraft):
    def __init__(self, body: Json) -> None:
        super().__init__()
        self.options = picked(body, "stream", "max_tokens", "temperature", "top_p", "top_k", stop_sequences="stop")
        self.forced = ""
        self.uncarried += given(body, ("mcp_servers", "container"))

    def tool(self, tool: Json) -> None:
        """A deferred tool is simply offered."""
        if tool.get("type") not in (None, "custom"):
            self.hosted(tool["type"])
        elif tool["name"] != _PLACEHOLDER:
            self.offer(picked(tool, "name", "description", input_schema="parameters"))

    def system_prompt(self, content: Any) -> None:
        self.system([part for part in self._content(content) if not part.get("text", "").startswith(_ATTRIBUTION)])

    def message(self, message: Json) -> None:
        role, content = message["role"], message["content"]
        if role == "assistant":
            for block in [text_part(content)] if isinstance(content, str) else listed(content):
                self._written(block)
        elif role == "system":
            self.system(self._content(content))
        elif role != "user":
            raise TypeError
        elif isinstance(content, str):
            self.user([text_part(content)])
        else:
            for block in listed(content):
                if block["type"] == "tool_result":
                    self.result(block["tool_use_id"], self._result(block.get("content"), block.get("is_error")))
                else:
                    self.user(self._parts_of(block))

    def tool_choice(self, choice: Json) -> None:
        if choice.get("type") == "tool":
            self.forced = string(choice["name"])
        elif choice.get("type") in _CHOICES:
            self.options["tool_choice"] = _CHOICES[choice["type"]]
        if choice.get("disable_parallel_tool_use"):
            self.options["parallel_tool_calls"] = False

    def thinking(self, thinking: Json) -> None:
        if thinking.get("type") in ("disabled", "between_tools"):
            self.options["reasoning_effort"] = "none"
        elif budget := thinking.get("budget_tokens"):
            efforts = ("low", "medium", "high")
            self.options["reasoning_effort"] = min(efforts, key=lambda effort: abs(THINKING_BUDGETS[effort] - budget))

    def output_config(self, config: Json) -> None:
        if config.get("effort") and self.options.get("reasoning_effort") != "none":
            self.options["reasoning_effort"] = config["effort"]
        if schema := (config.get("format") or {}).get("schema"):
            self.options["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": schema},
            }

    def _written(self, block: Json) -> None:
        """The blocks of tools that the provider ran are left out. What the model made of them is in its text."""
        kind = block["type"]
        if kind == "text":
            self.turn.append(Text(string(block["text"])))
        elif kind == "tool_use":
            self.turn.append(
                ToolCall(string(block["id"]), string(block["name"]), jsonio.dumps(block.get("input") or {}))
            )
        elif kind in _THOUGHTS:
            self.turn.append(_thought(block))
        elif kind == "compaction":
            self.turn.append(Text(string(block.get("content") or "")))

    def _result(self, content: Any, failed: object) -> str | list[Json]:
        if failed:
            return [text_part("The tool failed:"), *self._content(content)]
        return content if isinstance(content, str) else self._content(content)

    def _content(self, content: Any) -> list[Json]:
        if isinstance(content, str):
            return [text_part(content)]
        return [part for block in listed(content) for part in self._parts_of(block)]

    def _parts_of(self, block: Json) -> list[Json]:
        kind = string(block["type"])
        if kind == "text":
            return [text_part(string(block["text"]))]
        if kind == "tool_reference":
            return [text_part(f"The tool {block['tool_name']} can be called now.")]
        if kind in ("tool_addition", "tool_removal"):
            change = "can be called now" if kind == "tool_addition" else "must no longer be called"
            tool = block["tool"].get("definition")
            if tool:
                self.tool(tool)
            return [text_part(f"The tool {(tool or block['tool']).get('name')} {change}.")]
        if kind == "search_result":
            return [text_part(f"{block.get('title')} ({block.get('source')})"), *self._content(block["content"])]
        source = block["source"] if kind in ("image", "document") else {}
        if source.get("type") in ("text", "content"):
            about = [text_part(string(block[name])) for name in given(block, ("title", "context"))]
            return [*about, *self._content(source.get("data") or source.get("content"))]
        url = f"data:{source['media_type']};base64,{source['data']}" if source.get("type") == "base64" else ""
        if kind == "image" and (url := url or source.get("url", "")):
            return [{"type": "image_url", "image_url": {"url": string(url)}}]
        if url:
            return [{"type": "file", "file": {"filename": block.get("title") or "document.pdf", "file_data": url}}]
        self.uncarried.append(f"{kind} ({source['type']})" if source else kind)
        return []
