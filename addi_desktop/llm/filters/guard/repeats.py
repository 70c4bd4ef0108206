"""Keeps a second attempt from saying again what the user has already read."""

import re

from addi_desktop.llm.filters.markdown import Position

_SENTENCE = re.compile(r".{0,498}?(?:[.!?][ \t]|[\n。！？])|.{500}", re.DOTALL)
#: Once the attempt has said something new, a repeat of fewer bytes than this is chance, such as a list's "1.".
_SHORTEST = 12


class Repeats:
    """Filters one attempt by sentence. Code that the attempt itself opens is left whole."""

    def __init__(self, shown: str) -> None:
        sentences, self._broken_off = _split(shown)
        self._seen = {sentence.strip() for sentence in (*sentences, self._broken_off)}
        self._pending = ""
        self._said_something = False
        self._position = Position()

    def feed(self, text: str) -> str:
        sentences, self._pending = _split(self._pending + text)
        return "".join(map(self._unseen, sentences))

    def close(self) -> str:
        rest, self._pending = self._pending, ""
        return self._unseen(rest)

    def _unseen(self, sentence: str) -> str:
        words, in_fence = sentence.strip(), self._position.fence
        self._position.advance(sentence)
        if self._said_something:
            return "" if words in self._seen and len(words.encode()) >= _SHORTEST and not in_fence else sentence
        if not words or words in self._seen:
            return ""
        self._said_something = True
        start = self._broken_off.lstrip()
        if start and words.startswith(start):
            return sentence.lstrip().removeprefix(start)
        return ("\n\n" if start else "") + sentence


def _split(text: str) -> tuple[list[str], str]:
    """The whole sentences, and the rest."""
    sentences, at = [], 0
    while found := _SENTENCE.match(text, at):
        sentences.append(found[0])
        at = found.end()
    return sentences, text[at:]
