"""Mends a request that the provider rejected, and remembers what that showed about the model."""

import re
from collections.abc import Iterator
from contextlib import aclosing
from dataclasses import replace
from typing import Any, NamedTuple

from addi_desktop.llm import lessons
from addi_desktop.llm.call import Call, Events, Send
from addi_desktop.llm.events import Json
from addi_desktop.llm.failures import ProviderError
from addi_desktop.llm.limit_errors import read_limit
from addi_desktop.llm.messages import estimate_prompt
from addi_desktop.llm.wires import request_for

MAX_REPAIRS = 8
#: Chat templates refuse with 500, and routers with 404.
_MENDABLE = {"rejected", "server_error", "context_overflow", "no_tools", "wrong_address", "unknown_model"}
_THIS_REQUEST_ONLY = {"room", "no_thoughts"}

_REFUSED = (
    r"(?:unsupported|unrecognized|unknown|unexpected|unavailable|deprecated|incompatible|extra[_ ](?:forbidden|inputs?)"
    r"|(?:not|n't) (?:be |yet |currently )?(?:support|allow|permit|enable|accept|availab|recogni|compatib|used|set)"
    r"|cannot|only\b|不支持)"
)
_WRONG_VALUE = r"(?:invalid|illegal|must|should|range|expected|非法|错误|无效)"


def _both(first: str, second: str) -> str:
    return rf"^(?=.*(?:{first}))(?=.*(?:{second}))"


class Lesson(NamedTuple):
    name: str
    value: Any = True


#: Words of a rejection, and the lessons to try for it, mildest first.
_ROWS: dict[str, list[str | Lesson]] = {
    r"tools with reasoning_effort are not supported": ["no_effort_with_tools"],
    r"missing.{1,3}thought.?signature": ["needs_signature", "no_thoughts"],
    _both(r"reasoning_content|content\[\]\.thinking", r"passed back|missing|required"): ["needs_reasoning"],
    _both(r"reasoning_(content|details)|messages\S*\.reasoning\b|property 'reasoning'", _REFUSED): ["no_reasoning"],
    r"signature|encrypted.content.*(verif|decrypt|invalid)|invalid_encrypted|\brs_\w+|block is bound": ["no_thoughts"],
    r"thinking.{0,40}blocks?.{0,80}(modified|start with|expected)|expected `?thinking": ["no_thoughts"],
    r"tool[_ ]?choice|forces tool use|forced (tool|function)|function.?calling.?(mode|config)": ["no_forced_tool"],
    r"cache_control": ["no_cache"],
    _both(r"response_?format|json_?schema|output_config\.format|json mode|response.mime.?type", _REFUSED): [
        "no_json_schema",
        "no_response_format",
    ],
    r"function_?declarations|invalid schema for function|input_schema|(tools?|function)\S*[. ]parameters"
    r"|schema (conversion|missing)|cannot start list"
    r"|unknown name \W*(\$\w+|additionalProperties|propertyNames|const|examples|parametersJson)": ["simple_schemas"],
    r"tool.?(call|use).?id.{0,80}(must|too long|pattern|length)|tool_calls\S*\.id\b": ["short_ids"],
    r"must end with a user|prefill|last (role|message).{0,30}user": ["end_with_user"],
    r"(system|developer)\W{1,2}(role|message|instruction|prompt)|role.{0,30}\bsystem\b": ["single_system", "no_system"],
    r"alternat|successive|consecutive|unexpected role|first message must": [
        "alternate",
        "results_as_user",
        "no_system",
    ],
    r"non-?empty|(not|n't|cannot) be (empty|blank|null)|is empty|empty (content|message|text|string)|不能为空"
    r"|non-whitespace|content.{0,40}(required|at least 1)": ["fill_empty", "fill_beside_calls"],
    r"content.{0,60}(must|should) be a (valid )?string|expected a string": ["plain_content"],
    r"only supports? stream|stream.{0,20}must be (set to )?true|for non-streaming": [Lesson("stream", True)],
    r"(verified to|not support(ed for)?) stream(ing)?\b|stream(ing)?'? (does not support|is not supported)": [
        Lesson("stream", False)
    ],
    r"adaptive|thinking\.type": [Lesson("thinking_type", "adaptive"), Lesson("thinking_type", "enabled")],
    r"thinking.?(level|budget)": [Lesson("thinking_type", "budget"), Lesson("thinking_type", "level")],
    r"top_p.{0,20}(cannot|can't) both|both.{0,30}top_p": ["drop:top_p"],
    r"max_(completion_)?tokens.{0,30}(is required|field required|must be provided)": ["needs_limit"],
    _both(r"max_(completion_)?tokens", r"unsupported|unrecognized|unknown|unexpected|not supported|extra|instead"): [
        Lesson("limit_field", "max_completion_tokens"),
        Lesson("limit_field", "max_tokens"),
    ],
}
_CURES = [(re.compile(pattern, re.IGNORECASE), cures) for pattern, cures in _ROWS.items()]
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
#: Without these the request would mean something else.
_ESSENTIAL = {
    *("model", "messages", "input", "contents", "system", "systemInstruction", "tools", "toolConfig", "stream"),
    *("response_format", "format", "text", "generationConfig", "type", "responseMimeType", "responseJsonSchema"),
    *("store", "budget_tokens", *_LIMIT_FIELDS),
}
_SECTIONS = {"generationConfig", "thinkingConfig", "reasoning", "output_config", "text", "thinking", "stream_options"}
_ALSO_CALLED = {
    "include": "encrypted content",
    "summary": "reasoning summaries",
    "thinkingConfig": "thinking",
    "reasoning_effort": "thinking",
    "presencePenalty": "penalty",
    "frequencyPenalty": "penalty",
}


async def repair(call: Call, send: Send) -> Events:
    found: Json = {}
    for attempt in range(MAX_REPAIRS + 1):
        current = replace(call, lessons=call.lessons | found)
        async with aclosing(send(current)) as events:
            try:
                first = await anext(events)
            except ProviderError as error:
                if error.code not in _MENDABLE:
                    raise
                if named := _named_window(error):
                    await call.learn(named)
                lesson = _choose(error, current) if attempt < MAX_REPAIRS else None
                if lesson is None:
                    raise
                found[lesson.name] = lesson.value
                call.did("repaired", lessons.describe(*lesson))
                continue
            # Only a repair that led to an answer is worth keeping.
            if lasting := {name: value for name, value in found.items() if name not in _THIS_REQUEST_ONLY}:
                await call.learn(lasting)
            yield first
            async for event in events:
                yield event
            return


def _named_window(error: ProviderError) -> Json:
    limit = read_limit(error.words)
    if limit and limit.tokens and limit.kind != "output":
        return {"window" if limit.kind == "window" else "input_limit": limit.tokens}
    return {}


def _choose(error: ProviderError, call: Call) -> Lesson | None:
    """The first candidate that changes what the provider gets."""
    sent = request_for(call)
    for lesson in _candidates(error, call, sent.body or {}):
        if request_for(replace(call, lessons=call.lessons | {lesson.name: lesson.value})) != sent:
            return lesson
    return None


def _candidates(error: ProviderError, call: Call, sent: Json) -> Iterator[Lesson]:
    words = error.words[:4000]
    asked = next((value for path, value in _fields(sent) if path[-1] in _LIMIT_FIELDS), 0)
    if limit := read_limit(words):
        if limit.kind == "output" and limit.tokens:
            yield Lesson("output_limit", limit.tokens)
        elif limit.counts_output and asked:
            if limit.tokens and limit.prompt:
                room = limit.tokens - limit.prompt
            else:
                guess = (limit.tokens or 0) - estimate_prompt(call.body) * 5 // 4 - 64
                room = min(guess if 256 < guess < asked and "room" not in call.lessons else asked // 4, asked)
            if (lessons.MIN_OUTPUT if limit.prompt else 128) <= room < asked:
                yield Lesson("room", room)
        return
    if error.code == "context_overflow":
        return
    for pattern, cures in _CURES:
        if pattern.search(words):
            yield from (Lesson(cure) if isinstance(cure, str) else cure for cure in cures)
    if asked > 1024 and re.search(r"(?i)max.?(completion|output|new)?.?tokens", f"{error.param} {words}"):
        if re.search(rf"(?i){_WRONG_VALUE}|too (large|high|big)|exceed", words):
            yield Lesson("output_limit", min(1 << (asked - 1).bit_length() - 1, 65_536))
    elif re.search(f"(?i){_REFUSED}|{_WRONG_VALUE}", words):
        yield from _drops(error, call, sent)


def _drops(error: ProviderError, call: Call, sent: Json) -> Iterator[Lesson]:
    """The optional fields that the rejection names, earliest first."""
    words, named = error.words[:4000], []
    for path, value in _fields(sent):
        spelled = "_?".join(map(re.escape, re.split(r"_|(?=[A-Z])", path[-1])))
        if len(path[-1]) < 5 and path[-1].isalpha() and path[-1] != "topP":  # Ordinary words, such as `user` or `n`.
            spelled = rf"(?<=['\"`.]){spelled}|(?<=: ){spelled}(?= |$)|(?<=parameter ){spelled}|^{spelled}"
        match = re.search(rf"(?i)(?<![a-z0-9_])(?:{spelled})(?![a-z0-9_]|\.[a-z])", words)
        alias = path[-1] in _ALSO_CALLED and _ALSO_CALLED[path[-1]] in words.lower()
        if path[-1] not in _ESSENTIAL and (match or alias or error.param == ".".join(path)):
            place = -1 if error.param == ".".join(path) else match.start() if match else len(words)
            named.append((place, ".".join(path), value))
    always = re.search(f"(?i){_REFUSED}", words) and not re.search(r"(?i)supported values|range|between|one of", words)
    for _, field, value in sorted(named, key=lambda entry: entry[0]):
        name = lessons.DROP + field
        earlier = call.lessons.get(name)
        yield Lesson(name, True if always else [*(earlier if isinstance(earlier, list) else [])[-7:], value])


def _fields(body: Json, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in body.items():
        if name in _SECTIONS and isinstance(value, dict):
            yield from _fields(value, (*path, name))
        yield (*path, name), value
