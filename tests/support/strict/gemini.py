"""Google's native Gemini protocol, with a Gemini 3 model."""

import base64
import json
import re

from tests.support.client import KEY
from tests.support.strict.base import CACHED, OUTPUT, PROMPT, REASONING, Refusal, Strict, need, pieces, schemas_in
from tests.support.upstream import Answer, as_json

SKIP_SIGNATURE = base64.b64encode(b"skip_thought_signature_validator").decode()
FIELDS = {"contents", "systemInstruction", "tools", "toolConfig", "generationConfig", "safetySettings"}
CONFIG = {"temperature", "topP", "topK", "seed", "maxOutputTokens", "stopSequences", "thinkingConfig"}
CONFIG |= {"responseMimeType", "responseJsonSchema", "presencePenalty", "frequencyPenalty"}
PARTS = {"text", "inlineData", "fileData", "functionCall", "functionResponse", "thought", "thoughtSignature"}
OPENAPI = {"type", "format", "title", "description", "nullable", "enum", "items", "properties", "required", "anyOf"}
OPENAPI |= {"minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength", "pattern", "default"}


def only(value, allowed, place):
    for name in sorted(value.keys() - allowed):
        raise Refusal(f"Invalid JSON payload received. Unknown name \"{name}\" at '{place}': Cannot find field.")


def declarations(body):
    return [function for tool in body.get("tools", ()) for function in tool["functionDeclarations"]]


def having(name, content):
    return [part for part in content["parts"] if name in part]


class Gemini(Strict):
    model, provider_type, base = "gemini-3-flash", "google", "/v1beta"
    route = r"/models/[^/:]+:(streamG|g)enerateContent"
    keys = (("x-goog-api-key", KEY),)
    bad_key = Refusal("API key not valid. Please pass a valid API key.")
    schema_fields = frozenset({"parameters", "parametersJsonSchema"})

    def error(self, refusal):
        status = "NOT_FOUND" if refusal.status == 404 else "INVALID_ARGUMENT"
        return as_json(
            {"error": {"code": refusal.status, "message": refusal.message, "status": status}}, refusal.status
        )

    def check(self, seen, body):
        need(f"/models/{self.model}:" in seen.path, "models/x is not found for API version v1beta", 404)
        only(body, FIELDS, "")
        only(config := body.get("generationConfig", {}), CONFIG, "generation_config")
        need(
            (asked := config.get("maxOutputTokens", 1)) <= self.max_output,
            f"Unable to submit request because it has a maxOutputTokens value of {asked} but the supported range is "
            f"from 1 (inclusive) to {self.max_output + 1} (exclusive). Update the value and try again.",
        )
        need(len(config.get("stopSequences", ())) <= 5, "the number of stop_sequences must not exceed 5.")
        level = config.get("thinkingConfig", {}).get("thinkingLevel", "LOW")
        need(level in ("MINIMAL", "LOW", "MEDIUM", "HIGH"), f"Invalid value at 'thinking_level', \"{level}\"")
        for function in declarations(body):
            self._check_function(function, "tools[0].function_declarations[0]")
        need(body["contents"], "contents is not specified")
        asked_for, previous = [], "model"
        for content in body["contents"]:
            need(content["role"] in ("user", "model"), "Please use a valid role: user, model.")
            need(content["parts"], "contents.parts must not be empty.")
            for part in content["parts"]:
                only(part, PARTS, "contents[0].parts[0]")
                need(part.get("text") != "" or "thoughtSignature" in part, "it must have a text parameter.")
                signature = part.get("thoughtSignature", SKIP_SIGNATURE)
                need(signature == SKIP_SIGNATURE or self.signed(signature), "Corrupted thought signature.")
            answers = [part["functionResponse"] for part in having("functionResponse", content)]
            need(
                [a.get("name") for a in answers] == asked_for, "function response parts must equal function call parts"
            )
            need(all(isinstance(answer["response"], dict) for answer in answers), "Invalid value at 'response'")
            if calls := having("functionCall", content):
                need(previous == "user", "Please ensure that function call turn comes immediately after a user turn.")
                need(
                    "thoughtSignature" in calls[0],
                    "Function call is missing a thought_signature in functionCall parts.",
                )
            asked_for, previous = [part["functionCall"]["name"] for part in calls], content["role"]
        need(previous == "user", "Please ensure that single turn requests end with a user role.")

    def _check_function(self, function, place):
        only(function, {"name", "description"} | self.schema_fields, place)
        need(re.fullmatch(r"[A-Za-z_][\w.:-]{0,127}", function["name"], re.ASCII), f"{place}.name: Invalid name.")
        need(not {"parameters", "parametersJsonSchema"} <= function.keys(), f"{place}: only one schema may be set.")
        for schema in schemas_in(function.get("parameters")):
            only(schema, OPENAPI, f"{place}.parameters")
            need(isinstance(schema.get("type", ""), str), "Proto field is not repeating, cannot start list.")
            need(schema.get("type") != "array" or "items" in schema, f"{place}.parameters.items: missing field.")
            need(all(isinstance(value, str) for value in schema.get("enum", ())), f"Invalid value at '{place}'")

    def reply(self, seen, body):
        config, mode = body.get("generationConfig", {}), body.get("toolConfig", {}).get("functionCallingConfig", {})
        offered = [] if mode.get("mode") == "NONE" else [function["name"] for function in declarations(body)]
        last_reply = max((i for i, content in enumerate(body["contents"]) if content["role"] == "model"), default=0)
        answers = [part for content in body["contents"][last_reply:] for part in having("functionResponse", content)]
        results = [str(*part["functionResponse"]["response"].values()) for part in answers]
        turn = self.think(offered, results, "responseMimeType" in config)
        shown = pieces(turn.reasoning) if config.get("thinkingConfig", {}).get("includeThoughts") else []
        parts = [*({"text": piece, "thought": True} for piece in shown), *({"text": p} for p in pieces(turn.text))]
        signed = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in turn.calls] or [
            {"text": ""}
        ]
        signed[0]["thoughtSignature"] = turn.signature
        usage = {
            "promptTokenCount": PROMPT,
            "cachedContentTokenCount": CACHED,
            "candidatesTokenCount": OUTPUT - REASONING,
            "thoughtsTokenCount": REASONING,
            "totalTokenCount": PROMPT + OUTPUT,
        }

        def response(parts, **end):
            candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **end}
            counts = usage if end else {"promptTokenCount": PROMPT}
            return {"candidates": [candidate], "usageMetadata": counts, "modelVersion": self.model}

        if ":generateContent" in seen.path:
            return as_json(response([*parts, *signed], finishReason="STOP"))
        chunks = [*(response([part]) for part in (*parts, *signed)), response([{"text": ""}], finishReason="STOP")]
        if "alt=sse" not in seen.path:
            return as_json(chunks)
        return Answer([f"data: {json.dumps(chunk, ensure_ascii=False)}\r\n\r\n".encode() for chunk in chunks])
