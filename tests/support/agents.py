"""Agents on the official SDKs, which check every reply against their types. They read streams as strictly."""

import json
from dataclasses import dataclass, field

import anthropic
import httpx2
import openai

SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}


@dataclass
class Said:
    text: str = ""
    thinking: str = ""
    #: Each is an id, a name and the arguments.
    calls: list = field(default_factory=list)
    #: Input, of which cached, and output.
    usage: tuple = ()
    cut_off: bool = False


def events_in(text):
    events = []
    for block in filter(None, text.split("\n\n")):
        name, data = block.split("\n")
        events.append(json.loads(data.removeprefix("data: ")))
        assert name == f"event: {events[-1]['type']}"
    return events


class Agent:
    """Keeps its conversation in `history`, as the protocol's own agents do."""

    def __init__(self, proxy, model="m", **fields):
        def handle(request):
            headers = {name: value for name, value in request.headers.items() if name not in ("host", "authorization")}
            self.response = response = proxy.post(request.url.path, content=request.content, headers=headers)
            if "event-stream" in response.headers["content-type"]:
                self.check_order(events_in(response.text))
            return httpx2.Response(response.status_code, headers=dict(response.headers), content=response.content)

        http = httpx2.Client(transport=httpx2.MockTransport(handle))
        options = {"api_key": "none", "max_retries": 0, "_strict_response_validation": True}
        self.sdk = self.connect(http_client=http, **options)
        self.model, self.fields, self.history = model, fields, []

    def say(self, text="Hi", stream=True):
        self.history.append({"role": "user", "content": text})
        return self.go_on(stream)


class MessagesAgent(Agent):
    path = "/v1/messages"

    def connect(self, **options):
        return anthropic.Anthropic(base_url="http://127.0.0.1", **options)

    def answer(self, said, stream=True):
        results = [{"type": "tool_result", "tool_use_id": id_, "content": f"{a}"} for id_, _, a in said.calls]
        self.history.append({"role": "user", "content": results})
        return self.go_on(stream)

    def go_on(self, stream):
        tools = [{"name": "read_file", "input_schema": SCHEMA}]
        body = {"model": self.model, "max_tokens": 8000, "system": "Be brief.", "tools": tools} | self.fields
        if stream:
            with self.sdk.messages.stream(messages=self.history, **body) as events:
                message = events.get_final_message()
        else:
            message = self.sdk.messages.create(messages=self.history, **body)
        blocks, usage = [block.model_dump(exclude_none=True) for block in message.content], message.usage
        self.history.append({"role": "assistant", "content": blocks})
        calls = [(block["id"], block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"]
        assert message.stop_reason == "max_tokens" or (message.stop_reason == "tool_use") == bool(calls)
        cached = usage.cache_read_input_tokens or 0
        return Said(
            *("".join(block.get(name, "") for block in blocks) for name in ("text", "thinking")),
            calls,
            (usage.input_tokens + cached + (usage.cache_creation_input_tokens or 0), cached, usage.output_tokens),
            message.stop_reason == "max_tokens",
        )

    @staticmethod
    def check_order(events):
        events = [event for event in events if event["type"] != "ping"]
        if events[-1]["type"] == "error":
            return
        assert [event["type"] for event in (events[0], *events[-2:])] == [
            "message_start",
            "message_delta",
            "message_stop",
        ]
        count, kind = 0, None
        for event in events[1:-2]:
            assert event["index"] == count and (event["type"] == "content_block_start") == (kind is None)
            if event["type"] == "content_block_start":
                kind = event["content_block"]["type"]
                assert not event["content_block"].get("input"), "Claude Code takes the input from deltas alone"
            elif event["type"] == "content_block_stop":
                count, kind = count + 1, None
            else:
                own = {"text": ("text", "citations"), "thinking": ("thinking", "signature")}.get(kind, "input_json")
                assert event["delta"]["type"].startswith(own)
        assert kind is None


class ResponsesAgent(Agent):
    path = "/v1/responses"

    def connect(self, **options):
        return openai.OpenAI(base_url="http://127.0.0.1/v1", **options)

    def answer(self, said, stream=True):
        self.history += [{"type": "function_call_output", "call_id": id_, "output": f"{a}"} for id_, _, a in said.calls]
        return self.go_on(stream)

    def go_on(self, stream):
        tools = [{"type": "function", "name": "read_file", "parameters": SCHEMA, "strict": False}]
        body = {"model": self.model, "instructions": "Be brief.", "tools": tools, "store": False}
        body |= {"include": ["reasoning.encrypted_content"], "input": self.history} | self.fields
        if stream:
            with self.sdk.responses.stream(**body) as events:
                response = [*events][-1].response
            items = [e["item"] for e in events_in(self.response.text) if e["type"] == "response.output_item.done"]
            assert len(items) == len(response.output)
        else:
            response = self.sdk.responses.create(**body)
            items = self.response.json()["output"]
        assert not response.error, response.error
        self.history += items
        usage = response.usage
        return Said(
            "".join(part["text"] for item in items if item["type"] == "message" for part in item["content"]),
            "".join(part["text"] for item in items for part in item.get("summary", ())),
            [(i["call_id"], i["name"], json.loads(i["arguments"])) for i in items if i["type"] == "function_call"],
            (usage.input_tokens, usage.input_tokens_details.cached_tokens, usage.output_tokens),
            response.status == "incomplete",
        )

    @staticmethod
    def check_order(events):
        assert [event["type"] == "response.created" for event in events] == [True] + [False] * (len(events) - 1)
        assert events[-1]["type"] in ("response.completed", "response.incomplete", "response.failed")
        numbers = [event["sequence_number"] for event in events]
        assert numbers == sorted(set(numbers))
        items, written = [], ""
        for event in events:
            if event["type"] == "response.output_item.added":
                assert event["output_index"] == len(items)
                items, written = [*items, event["item"]], ""
            elif "output_index" in event:
                assert (event["output_index"], event.get("item_id", items[-1]["id"])) == (
                    len(items) - 1,
                    items[-1]["id"],
                )
                written += event.get("delta", "")
            if event["type"] == "response.output_item.done" and event["item"]["type"] == "message":
                assert written == "".join(part["text"] for part in event["item"]["content"])


AGENTS = (MessagesAgent, ResponsesAgent)
