"""Turns a chat into messages that fit the model.

Slimming only moves two marks in the header, and rarely: between its steps a request is the previous one plus new
messages, so the provider's prompt cache keeps hitting. No message is ever removed.
"""

import json

from addi_desktop.agent.chat import Chat, ChatEntry, names_of
from addi_desktop.llm.body import EMPTY, estimate_tokens, text_part
from addi_desktop.llm.events import Json

#: Shares of the input limit: where a step is due, where it aims, and the least that is worth a cache miss.
DUE, AIM, WORTH = 0.85, 0.5, 0.15
KEPT_CHARACTERS = 160
UNANSWERED = "This call was stopped before it finished."


def messages_of(chat: Chat, images: bool = True) -> list[Json]:
    """Every call has its result, also after a crash in the middle of a round."""
    messages: list[Json] = []
    waiting: list[str] = []
    for index, entry in enumerate(chat.entries):
        if entry.role == "tool":
            if entry.call_id not in waiting:
                continue
            waiting.remove(entry.call_id)
        elif entry.role in ("user", "assistant"):
            messages += map(_unanswered, waiting)
            waiting = [call.id for call in entry.calls]
        if message := _message(entry, _is_short(chat, index), images):
            messages.append(message)
    return [*messages, *map(_unanswered, waiting)]


def slim(chat: Chat, fixed: int, limit: float, force: bool = False) -> bool:
    """Takes a step if one is due, and says whether it did. `fixed` is the tokens of the system prompt and the tools.

    Old tool results go first, then the rest of what is old, and the newest results only if nothing else is enough.
    """
    entries, header = chat.entries, chat.header
    size = before = fixed + estimate_tokens(messages_of(chat))
    if size <= limit * DUE and not force:
        return False
    aim = min(limit, size) * AIM
    prompt = max((index for index, entry in enumerate(entries) if entry.role == "user"), default=0)
    newest = max(prompt, *(index for index, entry in enumerate(entries) if entry.role == "assistant"), 0)

    def advance(mark: int, end: int, results: bool, goal: float) -> int:
        nonlocal size
        while mark < end and size > goal:
            if (entries[mark].role == "tool") == results:
                size -= estimate_tokens(_message(entries[mark], False)) - estimate_tokens(_message(entries[mark], True))
            mark += 1
        return mark

    slimmed, trimmed = advance(header.slimmed, newest, True, aim), header.trimmed
    if size > limit * (DUE - WORTH) or (force and size > aim):
        trimmed = advance(trimmed, newest, False, aim)
    slimmed = advance(slimmed, len(entries), True, limit)
    if size >= before or (before - size < limit * WORTH and before <= limit and not force):
        return False
    header.slimmed, header.trimmed = slimmed, trimmed
    return True


def tokens_held(chat: Chat) -> int:
    """About how many the next request starts with: the provider's last count, and ours of what has come since."""
    entries = chat.entries
    last = next((index for index in reversed(range(len(entries))) if entries[index].usage), 0)
    counted = usage.input if entries and (usage := entries[last].usage) else 0
    return counted + estimate_tokens([_message(entries[i], _is_short(chat, i)) for i in range(last, len(entries))])


def file_notes(chat: Chat, instead_of: int | None) -> list[str]:
    """For the next prompt: what has happened to files since the last one, and is not in the history."""
    kept = set(chat.lines[:instead_of])
    since = max((line for line in kept if chat.log[line].role == "user"), default=-1) + 1
    undone = {entry.turn for entry in chat.log if entry.role == "undo"}
    notes = [
        f"[The user undid your changes to: {entry.text}]"
        for entry in chat.log[since:]
        if entry.role == "undo" and entry.turn in kept
    ]
    others = (line for line in range(since, len(chat.log)) if chat.log[line].changes and line not in kept)
    if left := [change for line in others if chat.prompt_of(line) not in undone for change in chat.log[line].changes]:
        notes.append(f"[Another version of this chat has already changed: {names_of(left)}]")
    return notes


def _unanswered(call_id: str) -> Json:
    return {"role": "tool", "tool_call_id": call_id, "content": UNANSWERED}


def _is_short(chat: Chat, index: int) -> bool:
    return index < (chat.header.slimmed if chat.entries[index].role == "tool" else chat.header.trimmed)


def _message(entry: ChatEntry, short: bool, images: bool = True) -> Json | None:
    """What the user typed is never shortened."""
    cut = _shortened if short else str
    if entry.role == "tool":
        return {"role": "tool", "tool_call_id": entry.call_id, "content": cut(entry.text) or EMPTY}
    if entry.role == "user":
        shown = entry.images if images and not short else []
        note = "[An image is left out.]" * (len(shown) < len(entry.images))
        text = "\n\n".join(filter(None, (cut(entry.attached), note, entry.text)))
        parts = [{"type": "image_url", "image_url": {"url": url}} for url in shown]
        return {"role": "user", "content": [text_part(text)] * bool(text) + parts if parts else text}
    if entry.role != "assistant" or not (entry.text or entry.calls):
        return None
    message: Json = {"role": "assistant", "content": cut(entry.text)}
    if entry.calls:
        functions = ({"name": call.name, "arguments": _arguments(call.arguments, short)} for call in entry.calls)
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": function}
            for call, function in zip(entry.calls, functions, strict=True)
        ]
        if entry.reasoning:  # As VS Code does, for providers that want it back after the pipeline has forgotten it.
            message |= {"reasoning_content": cut(entry.reasoning), "cot_id": entry.author}
    return message


def _arguments(text: str, short: bool) -> str:
    if not short or len(text) <= 2 * KEPT_CHARACTERS:
        return text
    values = {name: _shortened(value) if isinstance(value, str) else value for name, value in json.loads(text).items()}
    return json.dumps(values, ensure_ascii=False)


def _shortened(text: str) -> str:
    if len(text) <= 2 * KEPT_CHARACTERS:
        return text
    return f"{text[:KEPT_CHARACTERS]}\n[{len(text) - KEPT_CHARACTERS} older characters were removed to save room.]"
