"""Takes the guard's matches out of a model's earlier messages, so that it does not imitate them."""

import asyncio
from dataclasses import replace

from addi_desktop.llm.body import EMPTY, RECALLED, solid_parts
from addi_desktop.llm.events import Json, Thinking
from addi_desktop.llm.filters.guard.rules import SECONDS, Deadline, Rules, SlowPattern
from addi_desktop.llm.filters.guard.screen import THREADS

#: Work that needs longer than this moves off the event loop.
_INLINE_SECONDS = 0.003


async def cleaned(messages: list[Json], rules: Rules) -> list[Json]:
    try:
        return _cleaned(messages, rules, Deadline(_INLINE_SECONDS, False))
    except SlowPattern:
        return await asyncio.get_running_loop().run_in_executor(
            THREADS, lambda: _cleaned(messages, rules, Deadline(SECONDS))
        )


def _cleaned(messages: list[Json], rules: Rules, deadline: Deadline) -> list[Json]:
    def clean(message: Json) -> Json:
        content = message.get("content")
        if isinstance(content, str):
            content = rules.remove(content, deadline)
        elif content:
            content = [p | {"text": rules.remove(p["text"], deadline)} if p["type"] == "text" else p for p in content]
        if content != message.get("content"):
            message = message | {"content": content}
            if not solid_parts(message):
                message["content"] = "" if "tool_calls" in message else EMPTY
        if RECALLED in message:
            parts = (
                replace(part, text=rules.remove(part.text, deadline)) if isinstance(part, Thinking) else part
                for part in message[RECALLED]
            )
            message = message | {RECALLED: tuple(parts)}
        return message

    return [clean(message) if message["role"] == "assistant" else message for message in messages]
