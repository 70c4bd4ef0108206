"""OpenAI Chat Completions, and the dialects of other servers."""

import json
import re

from tests.support.strict.base import (
    CACHED,
    OUTPUT,
    PROMPT,
    REASONING,
    Refusal,
    Strict,
    need,
    pieces,
    plain,
    schemas_in,
    trailing,
)
from tests.support.strict.gemini import SKIP_SIGNATURE
from tests.support.upstream import Answer, as_json, data

COMMON = {"model", "messages", "stream", "stream_options", "tools", "tool_choice", "response_format", "stop", "n"}
COMMON |= {"temperature", "top_p", "max_tokens", "max_completion_tokens", "reasoning_effort"}


def forces(body):
    return body.get("tool_choice", "auto") not in ("auto", "none")


def assistants(body):
    return [(index, message) for index, message in enumerate(body["messages"]) if message["role"] == "assistant"]


class Chat(Strict):
    route = "/chat/completions"
    finish_after_calls = "tool_calls"
    preamble = ()

    def check(self, seen, body):
        need(body["model"] == self.model, f"The model `{body['model']}` does not exist", 404, code="model_not_found")
        need(body.get("stream") or "stream_options" not in body, "'stream_options' needs 'stream' to be enabled.")
        need(body.get("tools") or "tool_choice" not in body, "'tool_choice' is only allowed with 'tools'.")
        for tool in body.get("tools", ()):
            need(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["function"]["name"]), "Invalid 'tools[].function.name'.")
            need((tool["function"].get("parameters") or {}).get("type") == "object", "schema must be an object")
        waiting = []
        for message in [*body["messages"], {"role": "user"}]:
            need(message["role"] in ("system", "user", "assistant", "tool"), "Invalid value for 'role'.")
            if message["role"] == "tool":
                need(message["tool_call_id"] in waiting, "A 'tool' message must respond to a preceding 'tool_calls'.")
                need("image_url" not in str(message["content"]), "Image URLs are only allowed for role 'user'.")
                waiting.remove(message["tool_call_id"])
            else:
                need(not waiting, "'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.")
                waiting = [call["id"] for call in message.get("tool_calls", ())]
                need(len(set(waiting)) == len(waiting), "Duplicate value for 'tool_call_id'.")
        self.check_dialect(body)

    def reasoning(self, turn):
        """The deltas that carry it."""
        return [{"reasoning_content": piece} for piece in pieces(turn.reasoning)]

    def call(self, turn, index):
        name, arguments = turn.calls[index]
        function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
        return {"id": self.call_id(turn, index), "type": "function", "function": function}

    def call_id(self, turn, index):
        return f"call_{turn.number:020}_{index}"

    def call_deltas(self, calls):
        for index, call in enumerate(calls):
            yield {"index": index, **call, "function": call["function"] | {"arguments": ""}}
            yield from ({"index": index, "function": {"arguments": p}} for p in pieces(call["function"]["arguments"]))

    def usage(self):
        return {
            "prompt_tokens": PROMPT,
            "completion_tokens": OUTPUT,
            "total_tokens": PROMPT + OUTPUT,
            "prompt_tokens_details": {"cached_tokens": CACHED},
            "completion_tokens_details": {"reasoning_tokens": REASONING},
        }

    def reply(self, seen, body):
        offered = [] if body.get("tool_choice") == "none" else [t["function"]["name"] for t in body.get("tools", ())]
        results = [plain(m["content"]) for m in trailing(body["messages"], lambda m: m["role"] == "tool")]
        turn = self.think(offered, results, "response_format" in body)
        calls = [self.call(turn, index) for index in range(len(turn.calls))]
        deltas = [*self.reasoning(turn), *({"content": piece} for piece in pieces(turn.text))]
        finish = self.finish_after_calls if calls else "stop"
        head = {"id": f"chatcmpl-{turn.number}", "created": 1, "model": self.model}
        if not body.get("stream"):
            message = {"role": "assistant"} | ({"tool_calls": calls} if calls else {})
            for name, value in (item for delta in deltas for item in delta.items()):
                message[name] = message[name] + value if name in message else value
            choices = [{"index": 0, "message": message, "finish_reason": finish}]
            return as_json(head | {"object": "chat.completion", "choices": choices, "usage": self.usage()})
        head["object"] = "chat.completion.chunk"
        deltas = [
            {"role": "assistant", "content": ""},
            *deltas,
            *({"tool_calls": [d]} for d in self.call_deltas(calls)),
        ]
        choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
        chunks = [head | {"choices": [c]} for c in (*choices, {"index": 0, "delta": {}, "finish_reason": finish})]
        if body.get("stream_options", {}).get("include_usage"):
            chunks.append(head | {"choices": [], "usage": self.usage()})
        return Answer([*self.preamble, *map(data, chunks), b"data: [DONE]\n\n"])


class OpenAIChat(Chat):
    """A reasoning model under an Azure deployment name."""

    model, provider_type, shows_reasoning = "prod-1", "openai", False
    fields = COMMON | {"parallel_tool_calls", "seed", "user", "store", "metadata", "prompt_cache_key"}
    preamble = (data({"id": "", "object": "chat.completion.chunk", "created": 0, "model": "", "choices": []}),)

    def reasoning(self, turn):
        return []

    def check_dialect(self, body):
        for name in sorted(body.keys() - self.fields):
            raise Refusal(f"Unknown parameter: '{name}'.", param=name, code="unknown_parameter")
        need(
            "max_tokens" not in body,
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead.",
            param="max_tokens",
            code="unsupported_parameter",
        )
        need(
            (asked := body.get("max_completion_tokens", 1)) <= self.max_output,
            f"max_tokens is too large: {asked}. This model supports at most {self.max_output} completion tokens, "
            f"whereas you provided {asked}.",
        )
        need(
            (value := body.get("temperature", 1)) == 1,
            f"Unsupported value: 'temperature' does not support {value} with this model. "
            "Only the default (1) value is supported.",
            param="temperature",
        )
        need("stop" not in body, "Unsupported parameter: 'stop' is not supported with this model.", param="stop")
        need(
            "tools" not in body or body.get("reasoning_effort") == "none",
            f"Function tools with reasoning_effort are not supported for {self.model} in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
        )
        for function in (tool["function"] for tool in body.get("tools", ())):
            invalid = f"Invalid schema for function '{function['name']}':"
            need(not {"oneOf", "anyOf", "allOf"} & function["parameters"].keys(), f"{invalid} no 'anyOf' at the top.")
            for schema in schemas_in(function["parameters"]):
                need(schema.get("type") != "array" or "items" in schema, f"{invalid} array schema missing items.")
        for index, message in enumerate(body["messages"]):
            for name in sorted(message.keys() - {"role", "content", "name", "tool_calls", "tool_call_id"}):
                raise Refusal(f"Unknown parameter: 'messages[{index}].{name}'.")
            for call in message.get("tool_calls", ()):
                need(call.keys() == {"id", "type", "function"}, f"Unknown parameter in 'messages[{index}].tool_calls'.")
                need(
                    len(call["id"]) <= 40,
                    f"Invalid 'messages[{index}].tool_calls[0].id': string too long. "
                    "Expected a string with maximum length 40.",
                )


class DeepSeek(Chat):
    model, provider_type, base, max_output = "deepseek-flash", "deepseek", "", 8192
    preamble = (b": keep-alive\n\n", b"\n")

    def check_dialect(self, body):
        need(
            1 <= body.get("max_tokens", 1) <= self.max_output,
            f"Invalid max_tokens value, the valid range of max_tokens is [1, {self.max_output}]",
        )
        need(body.get("response_format", {}).get("type") != "json_schema", "This response_format type is unavailable")
        if body.get("thinking", {}).get("type") != "disabled":
            need(not forces(body), "Thinking mode does not support this tool_choice")
            need(
                all(message.get("reasoning_content") for _, message in assistants(body)),
                "The `reasoning_content` in the thinking mode must be passed back to the API.",
            )

    def usage(self):
        counts = {name: value for name, value in super().usage().items() if name != "prompt_tokens_details"}
        return counts | {"prompt_cache_hit_tokens": CACHED, "prompt_cache_miss_tokens": PROMPT - CACHED}


class Zhipu(Chat):
    model, provider_type, base = "glm-5.3", "zhipu-ai", "/api/paas/v4"
    bad_key = Refusal("身份验证失败。", 401, code="1000")

    def check_dialect(self, body):
        limit = f"max_tokens参数非法：限制数值范围[1,{self.max_output}]"
        need(body.get("max_tokens", 1) <= self.max_output, limit, code="1210")
        need(body.get("tool_choice", "auto") == "auto", "API 调用参数有误，请检查文档。", code="1210")
        need(body.get("thinking", {}).get("type") != "disabled", "API 调用参数有误，请检查文档。", code="1210")

    def call_deltas(self, calls):
        return [{"index": index, **call} for index, call in enumerate(calls)]


class MiniMax(Chat):
    """Thinks inside the answer, and fails with a 200."""

    model, provider_type = "MiniMax-M3", "minimax"
    bad_key = Refusal("invalid api key (2049)", 401)

    def check_dialect(self, body):
        limit = f"invalid params, model[{self.model}] does not support max tokens > {self.max_output} (2013)"
        need(body.get("max_tokens", 1) <= self.max_output, limit)
        need(0 < body.get("temperature", 1) <= 1, "invalid params, temperature should be in (0, 1] (2013)", 200)

    def error(self, refusal):
        if refusal.status != 200:
            return super().error(refusal)
        return as_json({"choices": None, "base_resp": {"status_code": 2013, "status_msg": refusal.message}})

    def reasoning(self, turn):
        return [{"content": piece} for piece in pieces(f"<think>{turn.reasoning}</think>\n\n", 5)]


class Kimi(Chat):
    model = "kimi-k2.5"

    def check_dialect(self, body):
        need(body.get("temperature", 1) == 1, "invalid temperature: only 1 is allowed for this model")
        need(body.get("top_p", 0.95) == 0.95, "invalid top_p: only 0.95 is allowed for this model")
        need(not forces(body), "tool_choice 'specified' is incompatible with thinking enabled")
        for index, message in assistants(body):
            need(
                message.get("content") or message.get("tool_calls"),
                f"the message at position {index} with role 'assistant' must not be empty",
            )
            need(
                message.get("reasoning_content") or "tool_calls" not in message,
                f"thinking is enabled but reasoning_content is missing in assistant tool call message at index {index}",
            )

    def call_id(self, turn, index):
        return f"functions.{turn.calls[index][0]}:{index}"


class OpenRouter(Chat):
    """Claude behind it. The real cause of an error is a JSON string inside it."""

    model, base = "anthropic/claude-sonnet-4.5", "/api/v1"
    preamble = (b": OPENROUTER PROCESSING\n\n",)

    def check_dialect(self, body):
        marks = json.dumps(body).count('"cache_control"')
        need(marks <= 4, f"A maximum of 4 blocks with cache_control may be provided. Found {marks}.")
        for detail in (d for _, message in assistants(body) for d in message.get("reasoning_details", ())):
            turn = self.signed(detail.get("signature"))
            need(turn and turn.reasoning == detail["text"], "Invalid `signature` in `thinking` block")

    def error(self, refusal):
        if refusal.status != 400:
            return as_json({"error": {"message": refusal.message, "code": refusal.status}}, refusal.status)
        raw = json.dumps({"type": "error", "error": {"type": "invalid_request_error", "message": refusal.message}})
        return as_json({"error": {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}}, 400)

    def reasoning(self, turn):
        detail = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
        texts = [{"reasoning": p, "reasoning_details": [detail | {"text": p}]} for p in pieces(turn.reasoning)]
        return [*texts, {"reasoning_details": [detail | {"signature": turn.signature}]}]


class GeminiLayer(Chat):
    """Gemini's OpenAI layer: calls have no index and no id, and end with `stop`."""

    model, base, finish_after_calls, shows_reasoning = "gemini-3-pro", "/v1beta/openai", "stop", False
    bad_key = Refusal("API key not valid. Please pass a valid API key.")

    def check_dialect(self, body):
        for name in sorted(body.keys() - COMMON):
            raise Refusal(f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.')
        for first in (message["tool_calls"][0] for _, message in assistants(body) if "tool_calls" in message):
            signature = first.get("extra_content", {}).get("google", {}).get("thought_signature")
            need(signature, "Function call is missing a thought_signature in functionCall parts.")
            need(signature == SKIP_SIGNATURE or self.signed(signature), "Corrupted thought signature.")

    def error(self, refusal):
        fields = {"code": refusal.status, "message": refusal.message, "status": "INVALID_ARGUMENT"}
        return as_json([{"error": fields}], refusal.status)

    def reasoning(self, turn):
        return []

    def call(self, turn, index):
        signature = {"extra_content": {"google": {"thought_signature": turn.signature}}}
        return super().call(turn, index) | {"id": ""} | ({} if index else signature)

    def call_deltas(self, calls):
        return calls


class LocalServer(Chat):
    """vLLM with a strict chat template. Every reply numbers its calls from `call_0`."""

    model, window = "qwen3.5", 32_768

    def check_dialect(self, body):
        need(
            (asked := body.get("max_tokens", 1)) <= self.window,
            f"max_tokens={asked} cannot be greater than max_model_len=max_total_tokens={self.window}. "
            "Please request fewer output tokens.",
        )
        roles = [message["role"] for message in body["messages"]]
        need("system" not in roles[1:], "System message must be at the beginning.")
        spoken = [m["role"] for m in body["messages"] if m["role"] in ("user", "assistant") and "tool_calls" not in m]
        need(
            all((role == "user") == (index % 2 == 0) for index, role in enumerate(spoken)),
            "After the optional system message, conversation roles must alternate user/assistant/user/assistant/...",
        )

    def error(self, refusal):
        fields = {"object": "error", "message": refusal.message, "type": "BadRequestError", "code": refusal.status}
        return as_json(fields, refusal.status)

    def reasoning(self, turn):
        return [{"reasoning": piece} for piece in pieces(turn.reasoning)]

    def call_id(self, turn, index):
        return f"call_{index}"
