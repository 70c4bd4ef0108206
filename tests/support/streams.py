"""The shortest valid stream of text in each protocol."""

from typing import NamedTuple

import orjson


class Stream(NamedTuple):
    """`delta` has a `%b` for the text."""

    opening: bytes
    delta: bytes
    ending: bytes


def _events(*payloads):
    return b"".join(
        (f"event: {payload['type']}\n".encode() if "type" in payload else b"") + b"data: %b\n\n" % orjson.dumps(payload)
        for payload in payloads
    )


def _chat(*choices, **fields):
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "fake"}
    return head | {"choices": [{"index": 0, "finish_reason": None} | choice for choice in choices], **fields}


def _gemini(text, **fields):
    content = {"role": "model", "parts": [{"text": text}]}
    return {"candidates": [{"content": content, "index": 0, **fields}], "modelVersion": "fake"}


_USAGE = {"input_tokens": 11, "output_tokens": 7}
_RESPONSE = {"id": "resp_1", "object": "response", "created_at": 1, "model": "fake", "output": []}
_MESSAGE = {"id": "msg_1", "type": "message", "role": "assistant", "model": "fake", "content": [], "usage": _USAGE}
_PLACE = {"item_id": "msg_1", "output_index": 0, "content_index": 0}

STREAMS = {
    "chat": Stream(
        _events(_chat({"delta": {"role": "assistant", "content": ""}})),
        _events(_chat({"delta": {"content": "%b"}})),
        _events(
            _chat({"delta": {}, "finish_reason": "stop"}),
            _chat(usage={"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}),
        )
        + b"data: [DONE]\n\n",
    ),
    "responses": Stream(
        _events({"type": "response.created", "response": _RESPONSE | {"status": "in_progress"}}),
        _events({"type": "response.output_text.delta", **_PLACE, "delta": "%b"}),
        _events(
            {
                "type": "response.completed",
                "response": _RESPONSE | {"status": "completed", "usage": _USAGE | {"total_tokens": 18}},
            }
        ),
    ),
    "messages": Stream(
        _events(
            {"type": "message_start", "message": _MESSAGE},
            {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        ),
        _events({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "%b"}}),
        _events(
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": _USAGE},
            {"type": "message_stop"},
        ),
    ),
    "gemini": Stream(
        b"",
        _events(_gemini("%b")),
        _events(
            _gemini("", finishReason="STOP")
            | {"usageMetadata": {"promptTokenCount": 11, "candidatesTokenCount": 7, "totalTokenCount": 18}}
        ),
    ),
}


def stream_for(path):
    """Gemini's comes first, since it goes on with the model's name."""
    marks = {"/models/": "gemini", "/responses": "responses", "/messages": "messages"}
    return STREAMS[next((wire for mark, wire in marks.items() if mark in path), "chat")]
