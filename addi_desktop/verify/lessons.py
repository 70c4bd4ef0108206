"""Tests every lesson about a model: by the run's own requests, and by a sample for each that those leave untouched."""

from addi_desktop.config.state import Lesson
from addi_desktop.i18n import Phrase
from addi_desktop.llm.body import text_part
from addi_desktop.llm.events import Json
from addi_desktop.llm.quirks.lessons import is_due, quirk_of
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.verify.abilities import THINKING_LIMIT, TOOLS
from addi_desktop.verify.prober import Prober

#: A learned window is tested with a prompt just beyond it, unless that would bill more tokens than this.
MOST_PROMPT_TOKENS = 16_384

_USER = {"role": "user", "content": "Say OK"}
_SYSTEM = {"role": "system", "content": "Be brief."}
_REPLY = {"role": "assistant", "content": "OK"}
_CALL = {"id": "call_1", "type": "function", "function": {"name": "get_weather", "arguments": '{"city":"Paris"}'}}
_RESULT = {"role": "tool", "tool_call_id": "call_1", "content": "Sunny"}
_ROUND: list[Json] = [_USER, {"role": "assistant", "content": "", "tool_calls": [_CALL]}, _RESULT]
_SCHEMA = {"type": "object", "properties": {"ok": {"type": ["string", "null"]}}, "additionalProperties": False}

#: Requests that providers differ on. A lesson is tested with the first that it would change.
_SAMPLES: tuple[Json, ...] = (
    {},
    {"temperature": 0.5, "top_p": 0.9},
    *({name: 0.5} for name in ("frequency_penalty", "presence_penalty")),
    *({"top_k": 40}, {"seed": 1}, {"n": 1}, {"stop": ["END"]}, {"user": "addi"}, {"store": False}),
    *({"reasoning_effort": effort} for effort in ("low", "none", "minimal", "medium", "high", "xhigh", "max")),
    {"tools": TOOLS, "parallel_tool_calls": False},
    {"tools": TOOLS, "tool_choice": "required"},
    {"tools": [{"type": "function", "function": {"name": "report", "parameters": _SCHEMA}}]},
    {"response_format": {"type": "json_schema", "json_schema": {"name": "report", "schema": _SCHEMA}}},
    {"messages": [_USER, _USER]},
    {"messages": [_SYSTEM, _USER]},
    {"messages": [_SYSTEM, _USER, _REPLY, _SYSTEM, _USER]},
    {"messages": [_USER, _REPLY]},
    {"messages": [_USER, _REPLY | {"reasoning_content": "They want an OK."}, _USER]},
    {"messages": [_USER | {"name": "me"}]},
    {"messages": [_USER | {"content": [text_part("Say OK")]}]},
    {"messages": _ROUND, "tools": TOOLS},
    {
        "messages": [
            _USER,
            _ROUND[1] | {"tool_calls": [_CALL | {"function": {"name": "get_weather", "arguments": "{"}}]},
        ]
    },
)


async def try_limits(prober: Prober) -> None:
    """A window stays unless a longer prompt passes, which makes the pipeline forget it."""
    for lesson in prober.notebook.before:
        is_limit = lesson.quirk in (Quirks.window.name, Quirks.input_limit.name)
        if is_limit and lesson.value <= MOST_PROMPT_TOKENS:
            await prober.ask("Say OK." + " a" * (lesson.value + 64), 16)


async def try_the_rest(prober: Prober) -> None:
    for lesson in prober.notebook.lessons:
        if lesson in prober.notebook.lessons and is_due(lesson) and (sample := await _sample_for(prober, lesson)):
            await prober.send(sample, glance=True)


def findings(prober: Prober) -> list[Phrase]:
    """What became of each lesson, and what the run's requests needed."""
    now = [quirk_of(lesson) for lesson in prober.notebook.lessons]
    before = [quirk_of(lesson) for lesson in prober.notebook.before]
    notes = [Phrase("No longer needed: {lesson}", lesson=quirk.wording) for quirk in before if quirk not in now]
    for lesson in prober.notebook.lessons:
        wording = quirk_of(lesson).wording
        if is_due(lesson):
            notes.append(Phrase("Not tested, and left to your next requests: {lesson}", lesson=wording))
        elif lesson.quirk not in (Quirks.window.name, Quirks.input_limit.name):
            notes.append(Phrase("The provider needs this, so the results hold with it: {lesson}", lesson=wording))
    return notes


async def _sample_for(prober: Prober, lesson: Lesson) -> Json | None:
    """One that meets the lesson's condition, and that the lesson would change."""
    base: Json = {"messages": [_USER], "stream": lesson.when.get("streamed", True)}
    base |= {"tools": TOOLS} if lesson.when.get("tools") else {}
    base |= {"reasoning_effort": "low"} if lesson.when.get("effort") else {}
    base |= {"reasoning_effort": "none"} if lesson.when.get("thinkingOff") else {}
    base["max_tokens"] = min(THINKING_LIMIT, prober.most_output or THINKING_LIMIT)
    own = [
        {field: values[0]} for field, values in Quirks(dict([quirk_of(lesson)])).dropped.items() if values is not True
    ]
    if lesson.quirk in (Quirks.output_limit.name, Quirks.within_window.name):
        own = [{"max_tokens": lesson.value + 1}]
    for sample in (*_SAMPLES, *(fields for fields in own if "." not in next(iter(fields)))):
        if await prober.would_test(lesson, base | sample):
            return base | sample
    return None
