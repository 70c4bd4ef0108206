"""Google's native Gemini protocol."""

import mimetypes
import re
from collections.abc import Iterator
from urllib.parse import quote, urlsplit

from addi_desktop.llm.body import (
    THOUGHT,
    forced_name,
    functions_of,
    image_url,
    merged,
    parts_of,
    solid_parts,
    split_data_url,
    stop_sequences,
    text_of,
    unsupported_part,
)
from addi_desktop.llm.call import Call
from addi_desktop.llm.errors import Fault, from_finish
from addi_desktop.llm.events import Event, Json, Reasoning, Text, Usage
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.quirks import reshaping
from addi_desktop.llm.wires import base

VALID_ID = re.compile(r".+")
_MAX_STOPS = 5
_LEVELS = {"none": "minimal", "xhigh": "high", "max": "high"}


def encode(call: Call, body: Json) -> Outgoing:
    sent: Json = {"contents": _contents([message for message in body["messages"] if message["role"] != "system"])}
    if system := [part for m in body["messages"] if m["role"] == "system" for part in solid_parts(m)]:
        sent["systemInstruction"] = {"parts": [*map(_part, system)]}
    if "tools" in body:
        field = "parameters" if "simple_schemas" in call.lessons else "parametersJsonSchema"
        declarations = [
            base.picked(function, "name", "description", **({"parameters": field} if _takes_input(function) else {}))
            for function in functions_of(body)
        ]
        own = [tool for tool in body["tools"] if "function" not in tool]
        sent["tools"] = [{"functionDeclarations": declarations}, *own] if declarations else own
        if name := forced_name(body):
            sent["toolConfig"] = {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": [name]}}
        elif mode := {"auto": "AUTO", "required": "ANY", "none": "NONE"}.get(str(body.get("tool_choice"))):
            sent["toolConfig"] = {"functionCallingConfig": {"mode": mode}}
    if config := _generation_config(call, body):
        sent["generationConfig"] = config
    route = f"/models/{quote(call.model.id.removeprefix('models/'), safe='')}"
    if body["stream"]:
        url = _url(call.target, f"{route}:streamGenerateContent", alt="sse")
    else:
        url = _url(call.target, f"{route}:generateContent")
    return Outgoing(url, base.key_header(call.target, "x-goog-api-key"), merged(sent, base.unknown_fields(body)))


def list_models(target: Target, previous_page: Json | None) -> Outgoing | None:
    if previous_page and not previous_page.get("nextPageToken"):
        return None
    token = {"pageToken": str(previous_page["nextPageToken"])} if previous_page else {}
    return Outgoing(_url(target, "/models", pageSize="1000", **token), base.key_header(target, "x-goog-api-key"))


def _url(target: Target, route: str, **query: str) -> str:
    endpoint = target.provider.api_endpoint
    return base.url_of(endpoint, route if urlsplit(endpoint).path else f"/v1beta{route}", **query)


def _takes_input(function: Json) -> bool:
    """An object schema without properties is refused."""
    return any(value for name, value in function["parameters"].items() if name not in ("type", "description"))


def _generation_config(call: Call, body: Json) -> Json:
    config = base.picked(body, "temperature", "seed", top_p="topP", top_k="topK", max_tokens="maxOutputTokens")
    penalties = base.picked(body, presence_penalty="presencePenalty", frequency_penalty="frequencyPenalty")
    config |= {name: value for name, value in penalties.items() if value}
    if stop := stop_sequences(body):
        config["stopSequences"] = stop[:_MAX_STOPS]
    wanted = body.get("response_format", {})
    if wanted.get("type") in ("json_object", "json_schema"):
        config["responseMimeType"] = "application/json"
        config |= base.picked(wanted.get("json_schema", {}), schema="responseJsonSchema")
    thinking: Json = {"includeThoughts": True} if base.wants_thinking(call, body) else {}
    if effort := body.get("reasoning_effort"):
        if call.lessons.get("thinking_type", "budget" if "gemini-2" in call.model.id else "level") == "budget":
            thinking["thinkingBudget"] = base.THINKING_BUDGETS.get(effort, 0 if effort == "none" else -1)
        else:
            thinking["thinkingLevel"] = _LEVELS.get(effort, str(effort)).upper()
    return config | ({"thinkingConfig": thinking} if thinking else {})


def _contents(messages: list[Json]) -> list[Json]:
    turns: list[Json] = []
    asked: dict[str, Json] = {}
    parts: list[Json]
    for message in reshaping.fill_empty(messages):
        if message["role"] == "tool":
            answer = base.picked(asked[message["tool_call_id"]], "id", "name")
            parts = [{"functionResponse": answer | {"response": {"output": text_of(message)}}}]
        else:
            parts = [_part(part) for part in parts_of(message)]
        if calls := message.get("tool_calls"):
            replay = message[THOUGHT].replay if THOUGHT in message else {}
            if parts and "thoughtSignature" in replay:
                parts[-1]["thoughtSignature"] = replay["thoughtSignature"]
            for call in calls:
                own = call.get(THOUGHT) or {}
                function = {"name": call["function"]["name"], "args": base.arguments_object(call)}
                asked[call["id"]] = base.picked(own, "id") | function
                parts.append({"functionCall": asked[call["id"]], **base.picked(own, "thoughtSignature")})
            if not any("thoughtSignature" in part for part in parts[-len(calls) :]):
                parts[-len(calls)]["thoughtSignature"] = base.NO_SIGNATURE
        role = "model" if message["role"] == "assistant" else "user"
        if message["role"] == "user" and turns and "functionResponse" in turns[-1]["parts"][-1]:
            turns.append({"role": role, "parts": parts})  # A turn of results must hold nothing else.
        else:
            base.add_turn(turns, role, "parts", parts)
    if not turns or turns[0]["role"] != "user":
        turns.insert(0, {"role": "user", "parts": [{"text": "Begin."}]})
    return turns


def _part(part: Json) -> Json:
    if part["type"] == "text":
        return {"text": part["text"]}
    url = image_url(part) if part["type"] == "image_url" else part.get("file", {}).get("file_data")
    if not url:
        raise unsupported_part(part)
    if data := split_data_url(url):
        return {"inlineData": {"mimeType": data[0], "data": data[1]}}
    return {"fileData": {"mimeType": mimetypes.guess_type(urlsplit(url).path)[0] or "image/jpeg", "fileUri": url}}


class GeminiDecoder(base.Decoder):
    def read(self, payload: Json) -> Iterator[Event]:
        self.model = str(payload.get("modelVersion") or self.model)
        if blocked := (payload.get("promptFeedback") or {}).get("blockReason"):
            raise Fault("content_filter", str(blocked))
        candidate: Json = (payload.get("candidates") or ({},))[0]
        for part in (candidate.get("content") or {}).get("parts") or ():
            if function := part.get("functionCall"):
                replay = base.picked(part, "thoughtSignature") | base.picked(function, "id")
                arguments = [base.arguments_text(function.get("args") or {})]
                name = base.text(function["name"])
                self.calls.append(base.PartialCall(base.text(function.get("id")), name, arguments, replay))
                continue
            if "thoughtSignature" in part:
                self.replay["thoughtSignature"] = part["thoughtSignature"]
            if text := base.text(part.get("text")):
                yield Reasoning(text) if part.get("thought") else Text(text)
        if prompt := base.count(usage := payload.get("usageMetadata"), "promptTokenCount"):
            thoughts, cached = base.count(usage, "thoughtsTokenCount"), base.count(usage, "cachedContentTokenCount")
            self.usage = Usage(prompt, base.count(usage, "candidatesTokenCount") + thoughts, cached, 0, thoughts)
        if (reason := candidate.get("finishReason")) and reason != "FINISH_REASON_UNSPECIFIED":
            if reason not in ("STOP", "MAX_TOKENS", "CONTINUATION"):
                raise from_finish(reason, base.text(candidate.get("finishMessage")))
            self.finish = "stop" if reason == "STOP" else "length"


def decoder() -> base.Decoder:
    return GeminiDecoder()
