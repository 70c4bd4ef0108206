"""What the guard would do with a sample, and patterns to start from."""

from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from addi_desktop.config.types import ScrubSettings
from addi_desktop.i18n import Phrase
from addi_desktop.llm.filters.guard.rules import SECONDS, BadPattern, Deadline, rules_of
from addi_desktop.llm.filters.guard.scanner import Scanner
from addi_desktop.llm.filters.guard.screen import MAX_RETRIES, notice

MAX_MATCHES = 500
#: The sample is fed in pieces of about a token, as a provider would send it.
_PIECE = 4


class Ready(NamedTuple):
    title: Phrase
    pattern: str
    sample: str
    group: int | None = None


READY = (
    Ready(
        Phrase("A tool call in tags (Hermes, Qwen)"),
        r'<tool_call>\s*\{\s*"name"\s*:\s*"([\w.-]+)"',
        'I will read the file.\n<tool_call>\n{"name": "read_file", "arguments": {"path": "a.py"}}\n</tool_call>',
        1,
    ),
    Ready(
        Phrase("A function tag (Qwen3-Coder, Llama)"),
        r"(?:<tool_call>\s*)?<function=([\w.-]+)>",
        "I will read the file.\n<function=read_file>\n<parameter=path>\na.py\n</parameter>\n</function>",
        1,
    ),
    Ready(
        Phrase("An invoke tag (DeepSeek, MiniMax)"),
        r'(?:<[^<>\n]{0,20}calls?>\s*)?<[^<>\n]{0,12}invoke name="([\w.-]+)"',
        'I will read the file.\n<minimax:tool_call><invoke name="read_file"><parameter name="path">a.py</parameter>',
        1,
    ),
    Ready(
        Phrase("Any tool call tag"), r"</?(?:tool|function)_call[^>]*>", "I will read the file.\n<tool_call>read_file"
    ),
    Ready(Phrase("An API key"), r"\bsk-[\w-]{20,}", "The key is sk-example-0123456789abcdefghij."),
)


@dataclass
class Preview:
    """Spans are in code points of the sample. With a `problem`, nothing else is filled in."""

    problem: BadPattern | None = None
    matches: list[tuple[int, int]] = field(default_factory=list)
    groups: list[tuple[int, int]] = field(default_factory=list)
    tool: str = ""
    received: str = ""
    action: Phrase = field(default_factory=lambda: Phrase("Nothing matches, so the reply passes unchanged."))


def preview(settings: ScrubSettings, sample: str) -> Preview:
    """May take as long as a slow pattern is allowed to, without holding up other threads."""
    try:
        return _preview(settings, sample)
    except BadPattern as problem:
        return Preview(problem, action=Phrase("Requests to this model fail until this is corrected."))


def _preview(settings: ScrubSettings, sample: str) -> Preview:
    rules, deadline, result = rules_of(settings), Deadline(SECONDS), Preview()
    for rule in rules.rules:
        for found in islice(rule.matches(sample, 0, deadline), MAX_MATCHES):
            result.matches.append(found.span())
            result.groups += [span for span in found.regs[1:] if span[1] > span[0]]
    scanner, released, step = Scanner(rules), [], max(_PIECE, len(sample) // 1000)
    for at in range(0, len(sample) + step, step):
        if (scanner.add(sample[at : at + step]) or at >= len(sample)) and not scanner.hit:
            released.append(scanner.scan(at >= len(sample), deadline))
    result.received = "".join(released)
    if not scanner.hit:
        return result
    number, result.tool = scanner.hit.rule.number, scanner.hit.captured(settings.tool_name_group)
    if settings.strategy == "stop":
        result.received += notice(result.received)
        result.action = Phrase("Pattern {number} matches. The reply ends there.", number=number)
    elif result.tool:
        result.action = Phrase(
            "Pattern {number} matches. Addi asks again, up to {count} times, forcing the tool {tool} if it is offered.",
            number=number,
            count=MAX_RETRIES,
            tool=result.tool[:80],
        )
    else:
        result.action = Phrase(
            "Pattern {number} matches. Addi asks again, up to {count} times, requiring a call if tools are offered.",
            number=number,
            count=MAX_RETRIES,
        )
    return result
