"""Tests tools, vision, thinking and speed. Only what the model shows counts, and only a clear failure against."""

import base64
import random
import re
import struct
import zlib
from typing import Any, NamedTuple

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.events import Text
from addi_desktop.llm.filters.rescue.finder import Finder
from addi_desktop.llm.quirks.rejections import fields_of
from addi_desktop.verify.prober import Outcome, Prober

ANSWER_LIMIT = 128
#: Above the least thinking budget that providers take.
THINKING_LIMIT = 2048

COLOURS = {
    (255, 0, 0): r"\bred\b|红",
    (0, 160, 0): r"\bgreen\b|绿",
    (0, 0, 255): r"\bblue\b|蓝",
    (255, 255, 0): r"\byellow\b|黄",
}
_CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [
    {
        "type": "function",
        "function": {"name": "get_weather", "description": "Get the weather in a city.", "parameters": _CITY},
    }
]
_ASKS_TO_THINK = ("reasoning_effort", "effort", "thinking", "thinkingLevel", "thinkingBudget")
_TOOL_PROMPTS = ("Call the get_weather tool for Paris.", "What is the weather in Paris? Use the get_weather tool.")


class Verdict(NamedTuple):
    """`value` is None where it is undecided."""

    value: bool | None
    evidence: Phrase


async def tools(prober: Prober) -> Verdict:
    """By instruction, since many models refuse to be forced. The guard is on, as its retries may bring the call."""
    for prompt in _TOOL_PROMPTS:
        outcome = await _answer(prober, prompt, tools=TOOLS, guarded=True)
        if any(call.name == "get_weather" for call in outcome.reply.calls):
            if outcome.did("rescued"):
                return Verdict(True, Phrase("The model printed its call as text, and Addi rescued it."))
            return Verdict(True, Phrase("The model called the test tool."))
        if verdict := _unanswered(outcome, "no_tools"):
            return verdict
        if outcome.did("stopped"):
            return Verdict(None, outcome.actions[-1].detail)
        finder = Finder({"get_weather": _CITY})
        finder.feed(Text(outcome.reply.text))
        if finder.held and outcome.reply.finish == "length":
            return Verdict(None, Phrase("A call to {tool} was cut off by the output limit", tool="get_weather"))
        finder.close()
        if finder.found:
            return Verdict(False, Phrase("The model printed its call as text. Turn on rescue, and verify again."))
    return Verdict(False, Phrase("Asked twice to call a tool, the model answered “{words}”.", words=_words(outcome)))


async def vision(prober: Prober) -> Verdict:
    """Two images, since a model that never saw the first could still guess it."""
    answers = []
    for colour in random.sample(list(COLOURS), 2):
        image = {"url": "data:image/png;base64," + base64.b64encode(png(colour)).decode()}
        question = {"type": "text", "text": "What color is this image? Answer with one word."}
        outcome = await _answer(prober, [question, {"type": "image_url", "image_url": image}])
        if verdict := _unanswered(outcome, "no_vision"):
            return verdict
        if [rgb for rgb, name in COLOURS.items() if re.search(name, outcome.reply.text, re.I | re.A)] != [colour]:
            return Verdict(False, Phrase("The model did not name the image's color: “{words}”.", words=_words(outcome)))
        answers.append(_words(outcome))
    return Verdict(True, Phrase("The model named the colors of two images: “{a}”, “{b}”.", a=answers[0], b=answers[1]))


async def thinking(prober: Prober) -> Verdict:
    if not prober.saw_thinking:
        question = "Is 391 a prime number? Answer yes or no."
        outcome = prober.asked_to_think or await prober.ask(
            question, THINKING_LIMIT, thinking=True, reasoning_effort="low"
        )
        prober.asked_to_think = outcome
        if not prober.saw_thinking:
            if any(path[-1] in _ASKS_TO_THINK for path, _ in fields_of(outcome.sent)):
                why = Phrase("Asked to think, the model did not.")
            else:
                why = Phrase("The provider refuses a thinking effort, and the model did not think without one.")
            return _unanswered(outcome, "rejected") or Verdict(False, why)
    return Verdict(True, Phrase("The model reasoned before it answered."))


async def speed(prober: Prober) -> Verdict:
    outcome, report = await prober.ask("Count from 1 to 30, separated by spaces.", 80), prober.report
    reply, usage = outcome.reply, outcome.reply.usage
    if outcome.error or not (usage and outcome.first_token):
        return Verdict(None, outcome.error.phrase if outcome.error else Phrase("The model wrote nothing to time."))
    pieces = len(reply.pieces)
    if pieces > 2:  # The first piece was written before the clock for the rest started, and so was unseen reasoning.
        tokens = (usage.output - (0 if reply.reasoning else usage.reasoning)) * (pieces - 1) / pieces
        rate = tokens / max(outcome.last_token - outcome.first_token, 0.001)
    else:
        rate = usage.output / outcome.last_token
    report.first_token_ms, report.tokens_per_second = round(outcome.first_token * 1000), round(rate, 1)
    evidence = Phrase(
        "First token after {ms:,} ms, then {rate:,.0f} tokens a second.", ms=report.first_token_ms, rate=rate
    )
    return Verdict(True, evidence)


def png(colour: tuple[int, int, int], size: int = 64) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header, rows = struct.pack(">IIBBBBB", size, size, 8, 2, 0, 0, 0), (b"\0" + bytes(colour) * size) * size
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


async def _answer(prober: Prober, content: Any, **more: Any) -> Outcome:
    """Only a model that thinks gets the larger limit. Text that was cut off may be thinking with no opening tag."""
    if not prober.saw_thinking:
        outcome = await prober.ask(content, ANSWER_LIMIT, **more)
        cut_off = outcome.reply.finish == "length" and not outcome.reply.calls
        if not (outcome.ran_out or (cut_off and (await thinking(prober)).value)):
            return outcome
    return await prober.ask(content, THINKING_LIMIT, **more)


def _unanswered(outcome: Outcome, refusal: str) -> Verdict | None:
    """The plain request passed, so a refusal of this one is a refusal of what was added to it."""
    error: AddiError | None = outcome.error
    if isinstance(error, ProviderError) and error.code in (refusal, "rejected"):
        return Verdict(False, Phrase("The provider answered “{words}”.", words=error.words[:300]))
    if error:
        return Verdict(None, error.phrase)
    return (
        Verdict(None, Phrase("The model used up its output on thinking before it answered."))
        if outcome.ran_out
        else None
    )


def _words(outcome: Outcome) -> str:
    words = " ".join(outcome.reply.text.split())
    return words if len(words) <= 80 else words[:79] + "…"
