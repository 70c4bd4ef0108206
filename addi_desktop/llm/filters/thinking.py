"""The filter that turns reasoning which came as text into thinking."""

from contextlib import aclosing

from addi_desktop.llm.events import Event, Events, Opaque, PartEnd, Text, Thinking, ToolCall, Usage
from addi_desktop.llm.filters.ending import at_output_limit
from addi_desktop.llm.filters.rescue.copies import texts_of
from addi_desktop.llm.filters.rescue.rescuer import ends_in_calls, rescuable, was_stopped
from addi_desktop.llm.filters.splitter import Splitter
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.llm.request import Attempt


async def split_thinking(attempt: Attempt, events: Events) -> Events:
    splitter = Splitter(attempt.quirks.opens_thinking, lambda: rescuable(attempt))
    written, ending, has_own_field = list[str](), list[Event](), False
    async with aclosing(events):
        async for event in events:
            if isinstance(event, Text):
                written.append(event.text)
                if splitter.done:
                    yield event
                else:
                    for piece in splitter.feed(event):
                        yield piece
            elif isinstance(event, Thinking):
                has_own_field, splitter.opened = True, False
                yield event
            elif not isinstance(event, PartEnd | Opaque):
                ending.append(event)
            elif splitter.held:
                splitter.held.add(event)
            else:
                yield event
    for piece in splitter.close():
        yield piece

    whole = not was_stopped(ending) and not any(isinstance(e, Usage) and at_output_limit(attempt, e) for e in ending)
    calls = any(isinstance(event, ToolCall) for event in ending)
    if splitter.unclosed:
        leaks = whole and ends_in_calls(attempt, splitter.unclosed_thought)
        calls = calls or leaks
        for piece in _answer_of_unclosed(attempt, splitter, whole, leaks, calls):
            yield piece
    if splitter.tag and splitter.thought_at is not None:
        yield PartEnd(Thinking, splitter.thought_at, {"tag": splitter.tag})

    if has_own_field or splitter.saw_opening:
        shown = False if whole else None
    else:
        shown = _opens_thinking(attempt, "".join(written), whole, calls)
    if shown is not None:
        attempt.shown.append(Quirks.opens_thinking(shown))
    for event in ending:
        yield event


def _answer_of_unclosed(attempt: Attempt, splitter: Splitter, whole: bool, leaks: bool, calls: bool) -> list[Event]:
    """The answer in reasoning that seemed never to close. A tag in the arguments of a leaked call starts none."""
    answer = splitter.missed_answer(whole)
    if answer is None or (leaks and not ends_in_calls(attempt, answer)):
        return splitter.take_back() if whole and not calls else []
    rest = Splitter(False, lambda: rescuable(attempt))  # It may start with a header of gpt-oss.
    pieces = [*rest.feed(Text(answer, splitter.unclosed[-1].index)), *rest.close()]
    return [*pieces, *rest.take_back()]


def _opens_thinking(attempt: Attempt, text: str, whole: bool, calls: bool) -> bool | None:
    """Whether a reply that did not open any reasoning shows that its template did. None if it shows nothing."""
    if "think>" in text:
        trial = Splitter(True, lambda: rescuable(attempt))
        pieces = (*trial.feed(Text(text)), *trial.close())
        if trial.done and not trial.unclosed:
            thought = "".join(piece.text for piece in pieces if isinstance(piece, Thinking))
            answered = calls or any(isinstance(piece, Text) for piece in pieces)
            brought_up = any(f"{trial.tag}>" in shown for shown in texts_of(attempt.body, "user", "tool"))
            return True if answered and not brought_up and f"<{trial.tag}>" not in thought else None
        if trial.missed_answer(whole) is not None:
            return None
    # Such models sometimes go from their reasoning straight to a call.
    return False if whole and text.strip() and not calls else None
