"""Claude caches a prompt only up to marks that the request sets."""

from collections.abc import Callable

from addi_desktop.llm.events import Json

MARK = {"cache_control": {"type": "ephemeral"}}


def mark_for_cache(messages: list[Json], blocks_of: Callable[[Json], list[Json]]) -> list[Json]:
    """Marks the end of the system text, of the conversation, and of the previous request, which is where its cache is.

    A client that sets marks of its own keeps control.
    """
    lists = (message["content"] for message in messages if isinstance(message.get("content"), list))
    if any("cache_control" in block for blocks in lists for block in blocks):
        return messages
    roles = [message["role"] for message in messages]
    last_system = next((index for index, role in enumerate(roles) if role != "system"), len(roles)) - 1
    last_reply = max((index for index, role in enumerate(roles) if role == "assistant"), default=0)
    marked = list(messages)
    for index in {last_system, last_reply - 1, len(roles) - 1} - {-1}:
        blocks = blocks_of(messages[index])
        if blocks and "thinking" not in blocks[-1]["type"]:
            marked[index] = messages[index] | {"content": [*blocks[:-1], blocks[-1] | MARK]}
    return marked
