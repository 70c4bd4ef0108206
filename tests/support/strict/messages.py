"""Anthropic Messages."""

import json
import re

from tests.support.client import KEY
from tests.support.strict.base import (
    CACHED,
    OUTPUT,
    PROMPT,
    REASONING,
    Refusal,
    Strict,
    named_events,
    need,
    pieces,
    plain,
    schemas_in,
)
from tests.support.upstream import as_json

FIELDS = {"model", "messages", "max_tokens", "system", "stream", "tools", "tool_choice", "thinking", "output_config"}
FIELDS |= {"stop_sequences", "temperature", "top_p", "top_k", "metadata", "cache_control"}
BLOCKS = {
    "text": {"text"},
    "image": {"source"},
    "document": {"source"},
    "tool_use": {"id", "name", "input"},
    "tool_result": {"tool_use_id", "content", "is_error"},
    "thinking": {"thinking", "signature"},
    "redacted_thinking": {"data"},
    "tool_reference": {"tool_name"},
}
ERRORS = {400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error"}


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


class Claude(Strict):
    """A model that thinks on a budget."""

    model, provider_type, base, route = "claude-sonnet-4-5", "anthropic", "", "/v1/messages"
    keys = (("x-api-key", KEY), *Strict.keys)
    bad_key = Refusal("invalid x-api-key", 401)

    def error(self, refusal):
        fields = {"type": ERRORS[refusal.status], "message": refusal.message}
        return as_json({"type": "error", "error": fields}, refusal.status)

    def check(self, seen, body):
        need("anthropic-version" in seen.headers, "anthropic-version: header is required")
        betas = seen.headers.get("anthropic-beta", "")
        for name in sorted(body.keys() - FIELDS - {"context_management" * ("context-management" in betas)}):
            raise Refusal(f"{name}: Extra inputs are not permitted")
        need(body["model"] == self.model, f"model: {body['model']}", 404)
        need("max_tokens" in body, "max_tokens: Field required")
        need(
            body["max_tokens"] <= self.max_output,
            f"max_tokens: {body['max_tokens']} > {self.max_output}, "
            f"which is the maximum allowed number of output tokens for {self.model}",
        )
        need(
            json.dumps(body).count('"cache_control"') <= 4, "A maximum of 4 blocks with cache_control may be provided."
        )
        need(all(map(str.strip, body.get("stop_sequences", ()))), "each stop sequence must contain non-whitespace")
        for tool in body.get("tools", ()):
            need(
                re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", tool["name"]), "tools.0.custom.name: String should match pattern"
            )
            need(tool["input_schema"].get("type") == "object", "tools.0.custom.input_schema.type: Field required")
            need(
                not {"oneOf", "allOf", "anyOf"} & tool["input_schema"].keys(),
                "input_schema does not support oneOf, allOf, or anyOf at the top level",
            )
        for schema in schemas_in(body.get("output_config", {}).get("format", {}).get("schema")):
            need(
                schema.get("type") != "object" or schema.get("additionalProperties") is False,
                "output_config.format.schema: 'additionalProperties' must be explicitly set to false",
            )
        self._check_blocks(blocks(body.get("system", [])))
        self._check_messages([m for m in body["messages"] if m["role"] != "system" or "claude-code" not in betas])
        self.check_model(body, body.get("thinking", {}), body.get("tool_choice", {}).get("type") in ("any", "tool"))

    def _check_messages(self, messages):
        need(messages and messages[0]["role"] == "user", 'messages: first message must use the "user" role')
        waiting, used = [], []
        for message in messages:
            need(message["role"] in ("user", "assistant"), f'messages: Unexpected role "{message["role"]}".')
            need(message.keys() == {"role", "content"}, "messages.0: Extra inputs are not permitted")
            need(message["content"], "all messages must have non-empty content")
            self._check_blocks(content := blocks(message["content"]))
            answered = [block.get("tool_use_id") for block in content[: len(waiting)]]
            need(
                set(answered) == set(waiting),
                "`tool_use` ids were found without `tool_result` blocks immediately after",
            )
            need(all(b["type"] != "tool_result" for b in content[len(waiting) :]), "unexpected `tool_use_id` found")
            used += (waiting := [block["id"] for block in content if block["type"] == "tool_use"])
        need(not waiting, "`tool_use` ids were found without `tool_result` blocks immediately after")
        need(len(set(used)) == len(used), "`tool_use` ids must be unique")

    def _check_blocks(self, content):
        for block in content:
            kind = block["type"]
            need(kind in BLOCKS, f"Input tag '{kind}' found using 'type' does not match any of the expected tags")
            allowed = BLOCKS[kind] | {"type"} | (set() if "thinking" in kind else {"cache_control"})
            need(block.keys() <= allowed, f"{kind}.{block.keys() - allowed}: Extra inputs are not permitted")
            if kind == "text":
                need(block["text"].strip(), "messages: text content blocks must be non-empty")
            elif kind == "tool_use":
                need(re.fullmatch(r"[a-zA-Z0-9_-]+", block["id"]), "tool_use.id: String should match pattern")
                need(isinstance(block["input"], dict), "tool_use.input: Input should be a valid dictionary")
            elif kind == "tool_result" and isinstance(block.get("content"), list):
                self._check_blocks(block["content"])
            elif kind == "thinking":
                turn = self.signed(block["signature"])
                need(turn and turn.reasoning == block["thinking"], "Invalid `signature` in `thinking` block")

    def check_model(self, body, thinking, forced):
        need(not {"temperature", "top_p"} <= body.keys(), "`temperature` and `top_p` cannot both be specified.")
        need(thinking.get("type") != "adaptive", "adaptive thinking is not supported on this model")
        if thinking.get("type") == "enabled":
            need(thinking["budget_tokens"] >= 1024, "thinking.enabled.budget_tokens: Input should be at least 1024")
            need(body["max_tokens"] > thinking["budget_tokens"], "`max_tokens` must be greater than the budget.")
            need(body.get("temperature", 1) == 1, "`temperature` may only be set to 1 when thinking is enabled.")
            need(not forced, "Thinking may not be enabled when tool_choice forces tool use.")
            turn = []
            for message in body["messages"]:
                first = blocks(message["content"])[0]["type"]
                turn = [*turn, first] if message["role"] == "assistant" else turn if first == "tool_result" else []
            need(
                not turn or "thinking" in turn[0], f"Expected `thinking` or `redacted_thinking`, but found {turn[:1]}."
            )

    def reply(self, seen, body):
        offered = [] if body.get("tool_choice") == {"type": "none"} else [t["name"] for t in body.get("tools", ())]
        last = [message for message in body["messages"] if message["role"] != "system"][-1]
        results = [plain(block["content"]) for block in blocks(last["content"]) if block["type"] == "tool_result"]
        turn = self.think(offered, results, "format" in body.get("output_config", {}))
        thought = {"type": "thinking", "thinking": turn.reasoning, "signature": turn.signature}
        content = [thought] if body.get("thinking", {}).get("type") in ("enabled", "adaptive") else []
        content.append({"type": "text", "text": turn.text})
        for index, (name, arguments) in enumerate(turn.calls):
            content.append(
                {"type": "tool_use", "id": f"toolu_{turn.number:020}{index}", "name": name, "input": arguments}
            )
        cached = CACHED if '"cache_control"' in json.dumps(body) else 0
        inputs = {
            "input_tokens": PROMPT - cached - 5,
            "cache_read_input_tokens": cached,
            "cache_creation_input_tokens": 5,
        }
        outputs = {"output_tokens": OUTPUT, "output_tokens_details": {"thinking_tokens": REASONING}}
        message = {"id": f"msg_{turn.number}", "type": "message", "role": "assistant", "model": self.model}
        end = {"stop_reason": "tool_use" if turn.calls else "end_turn", "stop_sequence": None}
        if not body.get("stream"):
            return as_json(message | end | {"content": content, "usage": inputs | outputs})
        return named_events(
            [
                {"type": "message_start", "message": message | {"content": [], "usage": inputs | {"output_tokens": 1}}},
                {"type": "ping"},
                *(event | {"index": index} for index, block in enumerate(content) for event in events_of(block)),
                {"type": "message_delta", "delta": end, "usage": outputs},
                {"type": "message_stop"},
            ]
        )


class AdaptiveClaude(Claude):
    """The newest models, here under a name that does not give them away."""

    model = "fable"

    def check_model(self, body, thinking, forced):
        for name in ("temperature", "top_p", "top_k"):
            need(name not in body or (name, body[name]) == ("temperature", 1), f"`{name}` is deprecated for this model")
        need(
            thinking.get("type", "adaptive") == "adaptive",
            f'"thinking.type.{thinking.get("type")}" is not supported for this model. '
            'Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.',
        )
        need(not forced, 'tool_choice: type "tool" and "any" are not supported for this model.')
        need(body["messages"][-1]["role"] == "user", "This model does not support assistant message prefill.")


def events_of(block):
    blank = {"text": "", "thinking": "", "signature": "", "input": {}}
    yield {"type": "content_block_start", "content_block": {k: blank.get(k, value) for k, value in block.items()}}
    deltas = [{"type": f"{name}_delta", name: p} for name in ("text", "thinking") for p in pieces(block.get(name, ""))]
    if "signature" in block:
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
    if block.get("input"):
        deltas += [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(json.dumps(block["input"]))]
    yield from ({"type": "content_block_delta", "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop"}
