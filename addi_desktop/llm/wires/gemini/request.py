"""Writes a Gemini request."""

import mimetypes
import re
from urllib.parse import quote, urlsplit

from addi_desktop.config.types import Model
from addi_desktop.llm.body import (
    RECALLED,
    arguments_object,
    forced_name,
    functions_of,
    image_url,
    merged,
    parts_of,
    picked,
    solid_parts,
    split_data_url,
    stop_sequences,
    text_of,
    unsupported_part,
)
from addi_desktop.llm.events import Json, Opaque, Text, ToolCall
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.quirks import reshaping
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.llm.wires import writing

VALID_ID = re.compile(r".+")
_MAX_STOPS = 5
_LEVELS = {"none": "minimal", "xhigh": "high", "max": "high"}


def write(target: Target, model: Model, body: Json, quirks: Quirks) -> Outgoing:
    sent: Json = {"contents": _contents([message for message in body["messages"] if message["role"] != "system"])}
    if system := [part for m in body["messages"] if m["role"] == "system" for part in solid_parts(m)]:
        sent["systemInstruction"] = {"parts": [*map(_part, system)]}
    if "tools" in body:
        field = "parameters" if quirks.simple_schemas else "parametersJsonSchema"
        declarations = [
            picked(function, "name", "description", **({"parameters": field} if _takes_input(function) else {}))
            for function in functions_of(body)
        ]
        own = [tool for tool in body["tools"] if "function" not in tool]
        sent["tools"] = [{"functionDeclarations": declarations}, *own] if declarations else own
        if name := forced_name(body):
            sent["toolConfig"] = {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": [name]}}
        elif mode := {"auto": "AUTO", "required": "ANY", "none": "NONE"}.get(str(body.get("tool_choice"))):
            sent["toolConfig"] = {"functionCallingConfig": {"mode": mode}}
    if config := _generation_config(model, body, quirks):
        sent["generationConfig"] = config
    route = f"/models/{quote(model.id.removeprefix('models/'), safe='')}"
    if body["stream"]:
        url = _url(target, f"{route}:streamGenerateContent", alt="sse")
    else:
        url = _url(target, f"{route}:generateContent")
    return Outgoing(url, writing.key_header(target, "x-goog-api-key"), merged(sent, writing.unknown_fields(body)))


def list_models(target: Target, previous_page: Json | None) -> Outgoing | None:
    if previous_page and not previous_page.get("nextPageToken"):
        return None
    token = {"pageToken": str(previous_page["nextPageToken"])} if previous_page else {}
    return Outgoing(_url(target, "/models", pageSize="1000", **token), writing.key_header(target, "x-goog-api-key"))


def _url(target: Target, route: str, **query: str) -> str:
    endpoint = target.provider.api_endpoint
    return writing.url_of(endpoint, route if urlsplit(endpoint).path else f"/v1beta{route}", **query)


def _takes_input(function: Json) -> bool:
    """An object schema without properties is refused."""
    return any(value for name, value in function["parameters"].items() if name not in ("type", "description"))


def _generation_config(model: Model, body: Json, quirks: Quirks) -> Json:
    config = picked(body, "temperature", "seed", top_p="topP", top_k="topK", max_tokens="maxOutputTokens")
    penalties = picked(body, presence_penalty="presencePenalty", frequency_penalty="frequencyPenalty")
    config |= {name: value for name, value in penalties.items() if value}
    if stop := stop_sequences(body):
        config["stopSequences"] = stop[:_MAX_STOPS]
    wanted = body.get("response_format", {})
    if wanted.get("type") in ("json_object", "json_schema"):
        config["responseMimeType"] = "application/json"
        config |= picked(wanted.get("json_schema", {}), schema="responseJsonSchema")
    thinking: Json = {"includeThoughts": True} if writing.wants_thinking(model, body) else {}
    if effort := body.get("reasoning_effort"):
        if quirks.thinking_type == "budget":
            thinking["thinkingBudget"] = writing.THINKING_BUDGETS.get(
                effort, quirks.least_budget if effort == "none" else -1
            )
        else:
            thinking["thinkingLevel"] = _LEVELS.get(effort, str(effort)).upper()
    return config | ({"thinkingConfig": thinking} if thinking else {})


def _contents(messages: list[Json]) -> list[Json]:
    turns: list[Json] = []
    asked: dict[str, Json] = {}
    parts: list[Json]
    for message in reshaping.fill_empty(messages):
        if message["role"] == "tool":
            answer = picked(asked[message["tool_call_id"]], "id", "name")
            parts = [{"functionResponse": answer | {"response": {"output": text_of(message)}}}]
        elif message["role"] == "assistant":
            parts = _model_parts(message, asked)
        else:
            parts = [_part(part) for part in parts_of(message)]
        role = "model" if message["role"] == "assistant" else "user"
        if message["role"] == "user" and turns and "functionResponse" in turns[-1]["parts"][-1]:
            turns.append({"role": role, "parts": parts})  # A turn of results must hold nothing else.
        else:
            writing.add_turn(turns, role, "parts", parts)
    if not turns or turns[0]["role"] != "user":
        turns.insert(0, {"role": "user", "parts": [{"text": "Begin."}]})
    return turns


def _model_parts(message: Json, asked: dict[str, Json]) -> list[Json]:
    """A signature goes back on the part that it came on. `asked` gains the calls, by their ids."""
    parts: list[Json] = []
    for part, own in writing.in_order(message):
        signature = picked(part.native or {}, "thoughtSignature")
        if isinstance(part, ToolCall):
            call, native = own[0], own[0].get(RECALLED, {})
            function = {"name": call["function"]["name"], "args": arguments_object(call)}
            asked[call["id"]] = picked(native, "id") | function
            parts.append({"functionCall": asked[call["id"]], **picked(native, "thoughtSignature")})
        elif isinstance(part, Text):
            parts += map(_part, own)
            parts[-1] |= signature
        elif isinstance(part, Opaque):
            parts.append(part.native)
        elif signature and part.text:
            parts.append({"text": part.text, "thought": True, **signature})
    calls = [part for part in parts if "functionCall" in part]
    if calls and not any("thoughtSignature" in call for call in calls):
        calls[0]["thoughtSignature"] = writing.NO_SIGNATURE
    return parts


def _part(part: Json) -> Json:
    if part["type"] == "text":
        return {"text": part["text"]}
    url = image_url(part) if part["type"] == "image_url" else part.get("file", {}).get("file_data")
    if not url:
        raise unsupported_part(part)
    if data := split_data_url(url):
        return {"inlineData": {"mimeType": data[0], "data": data[1]}}
    return {"fileData": {"mimeType": mimetypes.guess_type(urlsplit(url).path)[0] or "image/jpeg", "fileUri": url}}
