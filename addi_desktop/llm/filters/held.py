"""Keeps events back while a filter makes up its mind about their text."""

from collections import deque

from addi_desktop.llm.events import Event, Prose


class Held:
    """Events leave in order, and a piece that is cut keeps its part's index. Places count the characters added."""

    def __init__(self) -> None:
        self.added = self.released = 0
        self._events = deque[Event]()
        #: How much of the first event's text has left.
        self._cut = 0

    def __bool__(self) -> bool:
        return bool(self._events)

    def add(self, event: Event) -> None:
        self._events.append(event)
        self.added += len(event.text) if isinstance(event, Prose) else 0

    def release(self, place: int) -> list[Event]:
        """All that stands before the place."""
        out: list[Event] = []
        while self._events:
            event = self._events[0]
            if isinstance(event, Prose) and event.text:
                if place <= self.released:
                    break
                text = event.text[self._cut : self._cut + place - self.released]
                out.append(event if len(text) == len(event.text) else type(event)(text, event.index, event.native))
                self.released += len(text)
                self._cut = (self._cut + len(text)) % len(event.text)
                if self._cut:
                    break
            else:
                out.append(event)
            self._events.popleft()
        return out
