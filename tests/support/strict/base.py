"""What the strict providers share: one small model, and the record of what they issued and refused."""

import base64
import json
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from addi_desktop.config.types import Capabilities, Model
from tests.support.client import KEY, add_provider
from tests.support.upstream import Answer, as_json

PROMPT, CACHED, OUTPUT, REASONING = 100, 60, 30, 10
JSON_ANSWER = '{"answer": 42}'


class Refusal(Exception):
    def __init__(self, message, status=400, **fields):
        self.message, self.status, self.fields = message, status, fields


def need(condition, message, status=400, **fields):
    if not condition:
        raise Refusal(message, status, **fields)


@dataclass
class Turn:
    """What the model says. `calls` are pairs of a name and its arguments."""

    number: int
    reasoning: str
    signature: str
    text: str
    calls: list


class Strict:
    """The model makes `calls` when it is offered those tools, and repeats their results once it has them.

    A subclass has `check(seen, body)`, which raises `Refusal`, `reply(seen, body)` and `error(refusal)`.
    """

    model, provider_type, wire, base, route = "m", "generic", None, "/v1", ""
    keys = (("authorization", f"Bearer {KEY}"),)
    bad_key = Refusal("Incorrect API key provided.", 401, code="invalid_api_key")
    shows_reasoning = True
    max_output = 16_384

    def __init__(self, calls=(("read_file", {"path": "a.py"}), ("read_file", {"path": "文档/é.md"})), model=None):
        self.calls, self.model = list(calls), model or self.model
        self.turns, self.refusals, self.accepted = [], [], []

    def install(self, home, upstream, thinking=True):
        """Serves on `upstream`, and is added to Addi with nothing set but its type and what the model can do."""
        upstream.answer = self
        model = Model(id=self.model, capabilities=Capabilities(image_input=True, reasoning=thinking))
        fields = {"name": type(self).__name__, "provider_type": self.provider_type, "wire": self.wire}
        add_provider(home, upstream.origin + self.base, model, **fields)
        return self

    def __call__(self, seen):
        try:
            need(re.fullmatch(self.base + self.route, urlsplit(seen.path).path), "Not Found", 404)
            if not any(seen.headers.get(name) == value for name, value in self.keys):
                raise self.bad_key
            self.check(seen, body := seen.body)
        except Refusal as refusal:
            self.refusals.append(refusal.message)
            return self.error(refusal)
        self.accepted.append(body)
        return self.reply(seen, body)

    def error(self, refusal):
        fields = {"message": refusal.message, "type": "invalid_request_error", "param": None, "code": None}
        return as_json({"error": fields | refusal.fields}, refusal.status)

    def think(self, offered, results, wants_json=False):
        number = len(self.turns) + 1
        calls = [] if results else [call for call in self.calls if call[0] in offered]
        text = f"The tools said: {' | '.join(results)}" if results else "Let me look." if calls else "Hello 世界"
        signature = base64.b64encode(f"{self.model} signed {number}".encode()).decode()
        self.turns.append(
            Turn(
                number, f"Plan {number} of {self.model}: 想一想.", signature, JSON_ANSWER if wants_json else text, calls
            )
        )
        return self.turns[-1]

    def signed(self, signature):
        return next((turn for turn in self.turns if turn.signature == signature), None)


def pieces(text, size=7):
    return [text[at : at + size] for at in range(0, len(text), size)]


def plain(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content or ())


def trailing(items, is_result):
    """The tool results that the conversation ends with, leaving aside a user message after them."""
    found = []
    for item in reversed(items):
        if is_result(item):
            found.insert(0, item)
        elif found or item.get("role") != "user":
            break
    return found


def named_events(events):
    lines = (f"event: {event['type']}\ndata: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events)
    return Answer([line.encode() for line in lines])


def schemas_in(schema):
    """A schema and those inside it."""
    if isinstance(schema, dict):
        yield schema
        branches = [branch for name in ("anyOf", "oneOf", "allOf") for branch in schema.get(name, ())]
        for inner in (*schema.get("properties", {}).values(), schema.get("items"), *branches):
            yield from schemas_in(inner)
