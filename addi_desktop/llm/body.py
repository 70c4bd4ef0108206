"""Reads and edits OpenAI Chat bodies, the form that a request has between a client's protocol and a provider's."""

import re
from collections.abc import Iterator
from typing import Any

from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.llm import jsonio
from addi_desktop.llm.events import Json

#: The key under which an assistant message carries the parts that the model wrote, and a tool call its `native` data,
#: as far as the wire. A message has it whenever one of its calls does.
RECALLED = "addi_recalled"
#: The key under which it carries them as a client of Messages or Responses sent them back, until they are recalled.
CARRIED = "addi_carried"
#: The key under which a body names something of the client's request that it does not have.
UNCARRIED = "addi_uncarried"
EMPTY = "(empty)"
IMAGE_TOKENS = 1000
#: A page of a PDF takes some 2,000 tokens, and in base64 some 100,000 characters.
_FILE_CHARACTERS_PER_TOKEN = 50


def parts_of(message: Json) -> list[Json]:
    content = message.get("content")
    return [text_part(content)] if isinstance(content, str) and content else list(content or ())


def text_part(text: str) -> Json:
    return {"type": "text", "text": text}


def text_of(message: Json) -> str:
    content = message.get("content")
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content or () if part.get("type") == "text")


def content_of(parts: list[Json]) -> str | list[Json]:
    """Plain text where that loses nothing, since every server takes it."""
    if all(part.keys() == {"type", "text"} for part in parts):
        return "\n\n".join(part["text"] for part in parts)
    return parts


def solid_parts(message: Json) -> list[Json]:
    """The parts without blank text, which strict providers refuse."""
    return [part for part in parts_of(message) if part.get("type") != "text" or part["text"].strip()]


def image_url(part: Json) -> str:
    image = part["image_url"]
    return str(image["url"] if isinstance(image, dict) else image)


def split_data_url(url: str) -> tuple[str, str] | None:
    """Media type and base64 data."""
    match = re.match(r"data:([^;,]+)[^,]*;base64,", url, re.IGNORECASE)
    return (match[1].lower().replace("image/jpg", "image/jpeg"), url[match.end() :]) if match else None


def uncarried(name: str) -> InvalidInput:
    phrase = Phrase(
        "The request uses {name}, which Addi cannot translate for this model."
        " Leave it out, or pick a model whose provider speaks the client's protocol.",
        name=name[:100],
    )
    return InvalidInput(phrase)


def unsupported_part(part: Json) -> InvalidInput:
    return InvalidInput(Phrase("This provider's protocol cannot carry content of type {type}.", type=part.get("type")))


def functions_of(body: Json) -> Iterator[Json]:
    return (tool["function"] for tool in body.get("tools") or () if "function" in tool)


def arguments_object(call: Json) -> Json:
    """A past call's arguments. What is not an object is handed back as text, since some protocols need an object."""
    raw = call["function"]["arguments"]
    parsed = jsonio.parse_arguments(raw)
    return {"arguments": raw} if parsed is None else parsed


def forced_name(body: Json) -> str | None:
    choice = body.get("tool_choice")
    return choice.get("function", {}).get("name") if isinstance(choice, dict) else None


def stop_sequences(body: Json) -> list[str]:
    stop = body.get("stop") or []
    return [text for text in ([stop] if isinstance(stop, str) else stop) if text]


def with_instruction(body: Json, instruction: str) -> Json:
    return body | {"messages": [*body["messages"], {"role": "user", "content": instruction}]}


def without(mapping: Json, *names: str) -> Json:
    rest = mapping.copy()
    for name in names:
        rest.pop(name, None)
    return rest


def picked(body: Json, *names: str, **renamed: str) -> Json:
    kept = {name: body[name] for name in names if name in body}
    return kept | {new: body[old] for old, new in renamed.items() if old in body} if renamed else kept


def merged(base: Json, extra: Json) -> Json:
    """`extra` over `base`, object by object. A null in `extra` removes the field."""
    result = dict(base)
    for name, value in extra.items():
        if value is None:
            result.pop(name, None)
        elif isinstance(value, dict) and isinstance(result.get(name), dict):
            result[name] = merged(result[name], value)
        else:
            result[name] = value
    return result


def estimate_tokens(value: Any) -> int:
    """A rough count: four bytes of text to a token, far more of a file, and a flat figure for an image."""
    if isinstance(value, str):
        return (len(value if value.isascii() else value.encode()) + 3) // 4
    if isinstance(value, dict):
        if "file_data" in value:
            return len(str(value["file_data"])) // _FILE_CHARACTERS_PER_TOKEN
        return IMAGE_TOKENS if "image_url" in value else sum(map(estimate_tokens, value.values())) + len(value) // 2
    return sum(map(estimate_tokens, value)) if isinstance(value, list) else 0


def estimate_prompt(body: Json) -> int:
    return estimate_tokens([body["messages"], body.get("tools")])
