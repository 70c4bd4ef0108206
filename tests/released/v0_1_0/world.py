"""The providers, secrets and editor files around the saved home: the same when it was written and in the tests.

Every provider has a made-up host, and is reached through a mock that stands in as the network proxy. So the addresses,
to which keys, lessons and the last import are bound, stay as 0.1.0 stored them whatever port the mock gets.
"""

import hashlib
import os

from tests.support.streams import stream_for
from tests.support.upstream import Answer, as_json, error, says

PASSPHRASE, EXPORT_PASSWORD = "钥匙 file passphrase", "备份 export password"
PROXY_LOGIN = "office:pr0xy-pass"
KEY_VARIABLE = "TEAM_GATEWAY_KEY"
KEYS = {
    "shendu": "sk-shendu-0123456789abcdef",
    "acme": "sk-acme-0123456789abcdef",
    "relay": "sk-relay-0123456789abcdef",
    "relay, before the import": "sk-relay-old-0123456789abcdef",
    "star": "star-0123456789abcdef",
    "gateway": "sk-gateway-0123456789abcdef",
    "spare": "sk-spare-0123456789abcdef",
    "synced": "sk-synced-0123456789abcdef",
}
TENANT_TOKEN, ROUTE_SECRET = "tenant-0123456789", "route-0123456789"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="

CODE, CODIUM = ".config/Code/User", ".config/VSCodium/User"
#: Before Connect. It had to create the editors' other files.
EDITOR_FILES = {
    f"{CODE}/settings.json": b"{}\n",
    f"{CODE}/chatLanguageModels.json": '[\r\n\t// 我的\r\n\t{"name": "Own", "vendor": "ollama"},\r\n]\r\n'.encode(),
    f"{CODE}/mcp.json": b'{\n  "inputs": [] // No servers yet.\n}\n',
    f"{CODIUM}/settings.json": b"{}\n",
}

_TOOL = {"type": "function", "function": {"name": "look", "parameters": {"type": "object", "properties": {}}}}
_SYSTEM = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
#: What a request must have to run into everything that its model refuses.
AWKWARD = {
    "shendu-old": {"temperature": 0.3, "max_tokens": 6000, "reasoning_effort": "minimal", "messages": _SYSTEM},
    "acme-large": {"temperature": 0.3, "top_p": 0.9},
    "relay-writer": {"temperature": 0.3, "top_p": 0.9, "tools": [_TOOL], "tool_choice": "required"},
    "star-flash": {"presence_penalty": 0.5, "frequency_penalty": 0.5},
    "local-32b": {"max_tokens": 65536},
}


def keyring_service(state_folder):
    """The name under which 0.1.0 keeps one home's entries."""
    return f"Addi Desktop {hashlib.sha256(os.fsencode(state_folder)).hexdigest()[:12]}"


def refusal(seen):
    """Why the model does not take this request, if it does not."""
    body = seen.body
    limit = body.get("max_tokens") or body.get("max_completion_tokens") or 0
    reasons = {}
    match body.get("model", "star-flash"):
        case "shendu-lite":
            reasons["Invalid max_tokens value, the valid range of max_tokens is [1, 16384]"] = limit > 16384
        case "shendu-pro":
            lacking = any("tool_calls" in sent and "reasoning_content" not in sent for sent in body["messages"])
            reasons["The reasoning_content in the thinking mode must be passed back to the API."] = lacking
        case "shendu-old":
            reasons = {
                "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.": "max_tokens" in body,
                "max_completion_tokens is too large. This model supports at most 2048 completion tokens.": limit > 2048,
                "不支持参数 temperature": "temperature" in body,
                "Invalid value for reasoning_effort: 'minimal'. Supported values are: 'low', 'high'.": (
                    body.get("reasoning_effort") == "minimal"
                ),
                "System role not supported": body["messages"][0]["role"] == "system",
            }
        case "acme-large":
            reasons = {f"Unsupported parameter: '{name}'.": name in body for name in ("temperature", "top_p")}
        case "relay-writer":
            reasons = {
                "`temperature` and `top_p` cannot both be specified.": {"temperature", "top_p"} <= body.keys(),
                "tool_choice of type any is not supported.": body.get("tool_choice", {}).get("type") == "any",
            }
        case "star-flash":
            given = body.get("generationConfig", {})
            reasons = {f"{name} is not supported.": name in given for name in ("presencePenalty", "frequencyPenalty")}
        case "local-32b":
            words = (
                f"This model's maximum context length is 32768 tokens. However, you requested {limit + 9} tokens "
                f"(9 in the messages, {limit} in the completion)."
            )
            reasons[words] = limit + 9 > 32768
    return next((words for words, applies in reasons.items() if applies), None)


def serve(upstream, *answers):
    """Has the mock play every provider. Requests that are not refused get these answers in turn, and then "Hello"."""
    queue = list(answers)

    def answer(seen):
        if words := seen.raw and refusal(seen):
            return error(400, words)
        if queue:
            return queue.pop(0)
        if not seen.raw:
            return error(404, "Not Found")
        if seen.body.get("model") == "local-32b":  # Its template writes the opening tag.
            return says("A greeting.", "\n</think>\n", "Hello")
        if seen.path.endswith("/chat/completions") and not seen.body.get("stream"):
            return as_json(
                {"choices": [{"message": {"role": "assistant", "content": "Hello"}, "finish_reason": "stop"}]}
            )
        stream = stream_for(seen.path)
        return Answer([stream.opening, stream.delta % b"Hello", stream.ending])

    upstream.answer = answer
