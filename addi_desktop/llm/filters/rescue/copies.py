"""Tells a call that the model copied from the conversation from one that it wrote itself."""

import html
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator

from addi_desktop.llm.body import text_of
from addi_desktop.llm.events import Json

_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|([nrt]))?")
#: Words and paths, letters of scripts that may have no spaces, and the brackets that make markup of them. `>` is left
#: out because it also starts quoted lines.
_TOKEN = re.compile(r"(?a:\w++(?:[./-]++\w++)*+)|[\w<{}\[\]()]")


def shown_to_model(body: Json) -> Iterator[str]:
    """The user's messages and the tools' results, without JSON's and HTML's escapes."""
    return (_unescaped(text_of(message)) for message in body["messages"] if message["role"] in ("user", "tool"))


def any_copied(calls: Iterable[tuple[str, str]], body: Json) -> bool:
    """Each call is a tool's name and the markup that it was written as.

    Words are compared, not parsed calls: what the model read may be numbered, prefixed or broken in ways that it tidied
    up. The markup's own words count too, so a tool and a path that the user merely named make no copy.
    """
    wanted = {(name, tuple(_TOKEN.findall(_unescaped(markup)))) for name, markup in calls}
    for text in shown_to_model(body):
        if named := [call for name, call in wanted if name in text]:
            tokens = _TOKEN.findall(text)
            if any(_holds(tokens, call) for call in named):
                return True
    return False


def _holds(tokens: list[str], call: tuple[str, ...]) -> bool:
    """Whether a stretch starts and ends as the call does, and has all its tokens in any order.

    The stretch has no more of the first and last token than the call, which keeps it from reaching into other text.
    """
    first, last = call[0], call[-1]
    lacking, missing, stretch = Counter(call), len(call), deque[str]()
    for token in filter(lacking.__contains__, tokens):
        stretch.append(token)
        missing -= lacking[token] > 0
        lacking[token] -= 1
        while stretch and (stretch[0] != first or lacking[first] < 0 or lacking[last] < 0):
            dropped = stretch.popleft()
            lacking[dropped] += 1
            missing += lacking[dropped] > 0
        if not missing and token == last:
            return True
    return False


def _unescaped(text: str) -> str:
    """At any depth of escaping. A backslash that was meant is lost, but in the same way from call and conversation."""
    return html.unescape(_ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " " * bool(found[2]), text))
