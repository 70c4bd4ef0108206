"""Reads a rejection, and proposes the repairs that may cure it. Adding a wording is adding a row."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from addi_desktop.config.parsing import MAX_TOKENS
from addi_desktop.llm.body import estimate_prompt
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.events import Json
from addi_desktop.llm.quirks.efforts import refused_by
from addi_desktop.llm.quirks.named_limits import NUMBER, OUTPUT_LIMIT, NamedLimit, read_limit, read_rate
from addi_desktop.llm.quirks.options import MIN_ROOM, room_in
from addi_desktop.llm.quirks.record import Quirk, Quirks, QuirkValue


class Repair(NamedTuple):
    """One that is not `lasting` concerns this request alone."""

    quirk: QuirkValue
    lasting: bool = True


_UNKNOWN = (
    r"(?:unsupported (?:param|field|arg)|unrecognized|unknown|unexpected|extra[_ ](?:forbidden|inputs?|fields?)|未知)"
)
_REFUSED = (
    rf"(?:{_UNKNOWN}|unsupported|unavailable|deprecated|incompatible|cannot|only\b|fixed|disallowed|no longer"
    r"|(?:not|n't) (?:be |yet |currently )?(?:support|allow|permit|enable|accept|availab|recogni|compatib|used|set)"
    r"|not be (?:modified|changed)|must be (?:exactly |set to |equal to )?\d|不支持|不允许|[仅只](?:支持|允许|能))"
)
_WRONG_VALUE = r"(?:invalid|not valid|illegal|must|should|range|expected|非法|不合法|错误|无效|必须)"
_TOO_MUCH = r"too (?:large|high|big|many)|exceed|过大|超|范围"
#: A number that could be a limit, and is neither the status nor a code in brackets at the end.
_AMOUNT = rf"(?!400\b)(?=[\d,]{{3}}){NUMBER}(?!\)$)"
_OTHER_NAME = [Repair(Quirks.limit_field("max_completion_tokens")), Repair(Quirks.limit_field("max_tokens"))]


def _both(first: str, second: str) -> str:
    return rf"^(?=.*(?:{first}))(?=.*(?:{second}))"


def _near(first: str, second: str) -> str:
    """In one sentence, in either order."""
    gap = r"(?:(?!\. ).){0,80}"
    return f"(?:{first}){gap}(?:{second})|(?:{second}){gap}(?:{first})"


#: Words of a rejection, and the repairs to try for it, mildest first.
_ROWS: dict[str, list[Quirk[bool] | Repair]] = {
    r"tools with reasoning_effort are not supported": [Quirks.no_effort_with_tools],
    r"missing.{1,3}thought.?signature|thought.?signature.{0,20}(missing|required)": [Quirks.needs_signature],
    _both(r"reasoning_content|content\[\]\.thinking", r"passed back|missing|required|must"): [Quirks.needs_reasoning],
    _both(r"reasoning_(content|details)|messages\S*\.reasoning\b|property 'reasoning'", _REFUSED): [
        Repair(Quirks.echo_as("nothing")),
        Quirks.no_reasoning,
    ],
    r"tool[_ ]?choice|\bforc(e[ds]?|ing)\b.{0,20}(tool|function)|required (tool|function) (use|call)"
    r"|强制.{0,6}(工具|函数)|function.?calling.?(mode|config)": [
        Quirks.no_forced_tool,
        Quirks.only_auto_tools,
    ],
    r"cache_control": [Quirks.no_cache],
    r"invalid schema for response_format|output_config\.format\.schema": [
        Repair(Quirks.no_json_schema(True), lasting=False)
    ],
    _both(r"response_?format|json_?schema|(output_config|text)\.format|json mode|response.mime.?type", _REFUSED): [
        Quirks.no_json_schema,
        Quirks.no_response_format,
    ],
    r"function_?declarations|invalid schema for function|input_schema|(tools?|function)\S*[. ](parameters|strict)"
    r"|schema (conversion|missing)|cannot start list"
    r"|unknown name \W*(\$\w+|additionalProperties|propertyNames|const|examples|parametersJson)": [
        Quirks.simple_schemas
    ],
    r"tool.?(call|use).?id.{0,80}(must|too long|pattern|length)|tool_calls\S*\.id\b": [Quirks.short_ids],
    r"end with a user|prefill|last (role|message).{0,30}user|final assistant content": [Quirks.end_with_user],
    r"alternat(e|ing)|successive|consecutive.{0,30}(message|role|turn)|unexpected role|first message must"
    r"|messages in a row|same role|interleav|take turns|expected role|user.{0,30}followed by.{0,20}assistant"
    r"|交替|连续.{0,20}(消息|角色)": [
        Quirks.alternate,
        Quirks.results_as_user,
        Quirks.no_system,
    ],
    r"(system|developer)\W{1,2}(role|message|instruction|prompt)|role.{0,30}\bsystem\b|system.{0,12}(消息|角色|第一|开头)"
    r"|\bsystem\b.{0,60}\b(first|beginning|start|position|precede|before)\b|系统(消息|提示)": [
        Quirks.single_system,
        Quirks.no_system,
    ],
    r"non-?empty|(not|n't|cannot) be (empty|blank|null)|is (empty|blank)|empty (\w+ )?(content|message|text|string)"
    r"|为空|non-whitespace|content.{0,40}(required|at least 1|too short)|(must have|missing|has no) content"
    r"|content or tool_calls|missing\W+[\w.]*\bcontent\b": [
        Quirks.fill_empty,
        Quirks.fill_beside_calls,
    ],
    r"arguments.{0,80}(json|pars)|(json|pars).{0,60}arguments|invalid.{0,30}(tool|function).{0,12}arguments": [
        Quirks.valid_arguments
    ],
    r"content.{0,60}(must|should) be a (valid )?string|expected a string": [Quirks.plain_content, Quirks.no_cache],
    _both(r"messages\W{1,3}\d+", _UNKNOWN + r"|is unsupported"): [Quirks.bare_messages],
    r"(verified to|not support(ed for)?) stream(ing)?\b|stream(ing)?'? (does not support|is not supported)": [
        Repair(Quirks.stream(False))
    ],
    r"adaptive|thinking\.type": [Repair(Quirks.thinking_type("adaptive")), Repair(Quirks.thinking_type("enabled"))],
    _both(r"thinking.?(level|budget)(?! (minimal|low|medium|high))", _REFUSED): [
        Repair(Quirks.thinking_type("budget")),
        Repair(Quirks.thinking_type("level")),
    ],
    r"top_p.{0,20}(cannot|can't) both|(both|only one of).{0,30}top_p": [Repair(Quirks.drop("top_p"))],
    OUTPUT_LIMIT + r".{0,30}(is required|field required|must be provided)": [Quirks.needs_limit],
    _near(OUTPUT_LIMIT, _UNKNOWN + r"|unsupported|(not|n't) (support|allow|permit)|deprecated|不支持")
    + r"|(use|send|requires?|使用)\W*max_(completion_)?tokens|"
    + _both("max_tokens", "max_completion_tokens")
    + f"(?!.*(?:{_TOO_MUCH}|{_AMOUNT}))": [*_OTHER_NAME],
}
_CURES = [(re.compile(pattern, re.IGNORECASE), cures) for pattern, cures in _ROWS.items()]
_NEEDS_STREAM = re.compile(
    r"only supports? stream|stream.{0,20}must be (set to )?true|for non-?streaming|streaming is required"
    r"|(must|requires?) (have |use |set )?\W?stream",
    re.IGNORECASE,
)
_LIMIT_TOO_HIGH = re.compile(_both(OUTPUT_LIMIT, rf"{_WRONG_VALUE}|{_TOO_MUCH}") + f"(?!.*{_UNKNOWN})", re.IGNORECASE)
_NAMES_A_PLACE = re.compile(r"messages|image|tool", re.IGNORECASE)
_WITH_PROMPT = re.compile(r"prompt|input (token|length)|context|total|window|输入|上下文", re.IGNORECASE)
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
#: Without these the request would mean something else.
_ESSENTIAL = {
    *("model", "messages", "input", "contents", "system", "systemInstruction", "tools", "toolConfig", "stream"),
    *("response_format", "format", "text", "generationConfig", "type", "responseMimeType", "responseJsonSchema"),
    *("budget_tokens", "instructions", "previous_response_id", "conversation", "prompt", "container", "mcp_servers"),
}
#: These say where a prompt may go, or who may keep or filter it.
_ABOUT_PRIVACY = re.compile(r"provider|rout|^models$|zdr|data_?collection|retention|geo|region|safety|guardrail", re.I)
_SECTIONS = {"generationConfig", "thinkingConfig", "reasoning", "output_config", "text", "thinking", "stream_options"}
_ALSO_CALLED = {
    **dict.fromkeys(("temperature", "top_p", "topP", "top_k", "topK"), "sampling"),
    "include": "encrypted content",
    "summary": "reasoning summaries",
    "thinkingLevel": "thinking level",
    "thinkingBudget": "budget",
    "thinkingConfig": "thinking",
    "thinking": "thinking.type",
    "reasoning_effort": "thinking",
    **dict.fromkeys(("presencePenalty", "frequencyPenalty", "presence_penalty", "frequency_penalty"), "penalty is"),
}


def output_limit_in(sent: Json) -> int:
    """In a body of any protocol. 0 if it has none."""
    return next((value for path, value in fields_of(sent) if path[-1] in _LIMIT_FIELDS and type(value) is int), 0)


def named_limit(error: ProviderError) -> QuirkValue | None:
    """The window or the input limit, if the rejection names one."""
    limit = read_limit(error.words)
    if limit and limit.tokens and limit.tokens <= MAX_TOKENS and limit.kind != "output":
        return (Quirks.window if limit.kind == "window" else Quirks.input_limit)(limit.tokens)
    return None


def repairs_for(error: ProviderError, body: Json, sent: Json, quirks: Quirks) -> Iterator[Repair]:
    """Best first. `sent` is what was rejected: the Chat `body` as the wire wrote it under these `quirks`."""
    words = error.words[:4000]
    asked = output_limit_in(sent)
    if _NEEDS_STREAM.search(words):
        yield Repair(Quirks.stream(True))
    if rate := read_rate(words):
        limit_a_minute, counted = rate
        prompt = max(counted - asked, 0) if asked else estimate_prompt(body) * 5 // 4
        if counted >= asked and (room := limit_a_minute - prompt) >= MIN_ROOM:
            yield Repair(Quirks.room(room), lasting=False)
        return
    if limit := read_limit(words):
        yield from _for_limit(limit, words, asked, body, quirks)
        return
    if error.code == "context_overflow":
        return
    for pattern, cures in _CURES:
        if pattern.search(words):
            yield from (cure if isinstance(cure, Repair) else Repair(cure(True)) for cure in cures)
    yield from _for_effort(words, body, sent, quirks)
    if too_high := _LIMIT_TOO_HIGH.search(words):
        yield from _halved(asked, words)
    if error.code == "rejected" or re.search(f"(?i){_REFUSED}|{_WRONG_VALUE}", words):
        yield from _drops(error, sent)
    if re.search(f"(?i){_near(OUTPUT_LIMIT, _AMOUNT)}", words):
        yield from _halved(asked, words)
    elif not too_high and re.search(f"(?i){_near(OUTPUT_LIMIT, _REFUSED)}", words):
        yield from _OTHER_NAME
    if error.code == "rejected" and sent.get("thinking") == {"type": "disabled"} and not _NAMES_A_PLACE.search(words):
        yield Repair(Quirks.refused_efforts(["none", "minimal"]))  # Zhipu does not say what it minds.


def _for_limit(limit: NamedLimit, words: str, asked: int, body: Json, quirks: Quirks) -> Iterator[Repair]:
    """Without a limit in the request, what did not fit may be the provider's own default."""
    if limit.kind == "output":
        if not asked:
            yield Repair(Quirks.needs_limit(True))
        elif limit.tokens and limit.tokens < asked:
            yield Repair(Quirks.output_limit(limit.tokens))
        else:  # A gateway may name a higher limit than it enforces.
            yield from _halved(asked, words)
    elif limit.counts_output:
        if limit.tokens and asked >= limit.tokens and not limit.prompt:
            yield Repair(Quirks.within_window(limit.tokens))
        if limit.tokens and limit.prompt:
            room = limit.tokens - limit.prompt
        else:
            guess = room_in(limit.tokens or 0, body)
            room = guess if MIN_ROOM <= guess < asked and not quirks.room else asked and max(asked // 4, MIN_ROOM)
        if room >= MIN_ROOM:
            yield Repair(Quirks.room(room), lasting=False)


def _for_effort(words: str, body: Json, sent: Json, quirks: Quirks) -> Iterator[Repair]:
    """Leaving the effort out would mean the model's default, so the nearest that it takes comes first."""
    effort = quirks.fit_effort(body).get("reasoning_effort")
    if re.search(f"(?i){_UNKNOWN}", words) and not re.search(r"(?i)value|variant", words):
        return
    if effort == "none" and re.search(r"(?i)thinking\.type|between_tools", words):
        if re.search("between_tools|adaptive", words):
            yield Repair(Quirks.thinking_off("between_tools"))
        yield Repair(Quirks.refused_efforts(["none", "minimal"]))
    if effort == "none" and re.search(r"(?i)budget", words):
        yield Repair(Quirks.least_budget(128))
    yield from (Repair(Quirks.refused_efforts(refused)) for refused in refused_by(words, effort))


def _halved(asked: int, words: str) -> Iterator[Repair]:
    """The next power of two down, for lack of a usable figure. If the prompt shares the blame, it teaches nothing."""
    if asked > MIN_ROOM:
        half = min(1 << (asked - 1).bit_length() - 1, 65_536)
        yield (
            Repair(Quirks.room(half), lasting=False)
            if _WITH_PROMPT.search(words)
            else Repair(Quirks.output_limit(half))
        )


def _drops(error: ProviderError, sent: Json) -> Iterator[Repair]:
    """The optional fields that the rejection names, earliest first."""
    words, named = error.words[:4000], []
    unknown = re.search(f"(?i){_UNKNOWN}", words)
    # Leaving `store` out would have a provider that knows the field keep the conversation, as all on Responses do.
    kept = {*_ESSENTIAL, *(() if unknown else _LIMIT_FIELDS), *(("store",) if "input" in sent or not unknown else ())}
    for path, value in fields_of(sent):
        field, alias = ".".join(path), _ALSO_CALLED.get(path[-1])
        match = re.search(_mention(path[-1]), words)
        if path[-1] in kept or _ABOUT_PRIVACY.search(field):
            continue
        if match or error.param == field or (alias and alias in words.lower()):
            named.append((-1 if error.param == field else match.start() if match else len(words), field, value))
    refused = re.search(f"(?i){_REFUSED}", words) and not re.search(r"(?i)supported values|range|between|one of", words)
    for _, field, value in sorted(named, key=lambda entry: entry[0]):
        always = (unknown or refused) and not _concerns_value(field, value, words)
        yield Repair(Quirks.drop(field, True if always else [value]))


def _mention(name: str) -> str:
    spelled = "[_ -]?".join(map(re.escape, re.split(r"_|(?=[A-Z])", name)))
    if len(name) < 5 and name.isalpha() and name.islower():  # Ordinary words, such as `user` or `n`.
        before = r"(?:^|(?<=['\"`.数])|(?<=[:,] )|(?<=parameter )|(?<=support ))"
        spelled = rf"{before}{spelled}|{spelled}(?= ?(?:param|field|arg|seq|is not|参数))"
    return rf"(?i)(?<![a-z0-9_])(?:{spelled})(?![a-z0-9_]|\.[a-z])"


def _concerns_value(field: str, value: Any, words: str) -> bool:
    """A model that refuses one way of thinking, such as none, still takes the others."""
    if isinstance(value, dict):
        return any(_concerns_value(field, inner, words) for inner in value.values())
    about_thinking = re.search("(?i)thinking|reasoning|effort", field) and not isinstance(value, bool)
    return bool(about_thinking and re.search(rf"(?i)\b{re.escape(str(value))}\b", words))


def fields_of(body: Json, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in body.items():
        if name in _SECTIONS and isinstance(value, dict):
            yield from fields_of(value, (*path, name))
        yield (*path, name), value
