"""A client that is as particular about a stream as VS Code."""

import json
from dataclasses import dataclass, field

from tests.support.client import EDITOR

USER = {"role": "user", "content": "hi"}
TOOL = {
    "type": "function",
    "function": {"name": "read_file", "parameters": {"type": "object", "properties": {"path": {"type": "string"}}}},
}
CALL = {"id": "c1", "type": "function", "function": {"name": "read_file", "arguments": '{"path":"a.py"}'}}
RESULT = {"role": "tool", "tool_call_id": "c1", "content": "ok"}
ROUND = [USER, {"role": "assistant", "content": "", "tool_calls": [CALL]}, RESULT]
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
IMAGE = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PNG}"}}


@dataclass
class Shown:
    text: str = ""
    reasoning: str = ""
    cot_id: str = ""
    calls: list = field(default_factory=list)
    finish: str | None = None
    usage: dict | None = None
    error: dict | None = None

    @property
    def functions(self):
        return [(call["function"]["name"], json.loads(call["function"]["arguments"])) for call in self.calls]

    def answered(self, echo=True):
        """The messages that the next round adds. The reasoning comes back only within one turn."""
        message = {"role": "assistant", "content": self.text, "tool_calls": self.calls}
        if echo and self.reasoning:
            message |= dict.fromkeys(("reasoning_content", "reasoning", "cot_summary"), self.reasoning)
            message["cot_id"] = self.cot_id
        results = [{"role": "tool", "tool_call_id": c["id"], "content": f"r{i}"} for i, c in enumerate(self.calls)]
        return [message, *results]


def ask(client, model="m", messages=(USER,), **fields):
    body = {"model": model, "messages": list(messages), "stream": True, "stream_options": {"include_usage": True}}
    return read(client.post("/v1/chat/completions", json=body | fields, headers=EDITOR))


def read(response):
    assert response.status_code == 200
    *lines, last = [line for line in response.text.split("\n") if line and not line.startswith(":")]
    assert last == "data: [DONE]"
    shown = Shown()
    for payload in (json.loads(line.removeprefix("data: ")) for line in lines):
        shown.error, shown.usage = payload.get("error", shown.error), payload.get("usage", shown.usage)
        for choice in payload.get("choices", ()):
            delta = choice["delta"]
            assert choice["index"] == 0 and not shown.finish
            assert not ("content" in delta and "tool_calls" in delta)
            shown.text += delta.get("content", "")
            shown.reasoning += delta.get("reasoning_content", "")
            shown.cot_id = delta.get("cot_id", shown.cot_id)
            shown.calls += [{k: v for k, v in call.items() if k != "index"} for call in delta.get("tool_calls", ())]
            shown.finish = choice["finish_reason"]
    assert len({call["id"] for call in shown.calls} - {""}) == len(shown.calls)
    assert all(isinstance(arguments, dict) for _, arguments in shown.functions)
    if shown.error:
        assert shown.finish == ("error" if shown.text or shown.reasoning else None) and not shown.calls
    else:
        assert shown.finish in (("tool_calls", "length") if shown.calls else ("stop", "length"))
        assert shown.usage["total_tokens"] == shown.usage["prompt_tokens"] + shown.usage["completion_tokens"] > 0
    return shown
