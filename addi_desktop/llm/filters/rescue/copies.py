"""Tells a call that the model copied from the conversation from one that it wrote itself."""

import html
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping

from addi_desktop.llm import jsonio
from addi_desktop.llm.body import text_of
from addi_desktop.llm.events import Json, Text
from addi_desktop.llm.filters.rescue.finder import Finder, Found

_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|([nrt]))?")
#: Words and paths, letters of scripts that may have no spaces, and the brackets that make markup of them. `>` is left
#: out because it also starts quoted lines.
_TOKEN = re.compile(r"(?a:\w++(?:[./-]++\w++)*+)|[\w<{}\[\]()]")


def texts_of(body: Json, *roles: str) -> Iterator[str]:
    """Without JSON's and HTML's escapes."""
    return (_unescaped(text_of(message)) for message in body["messages"] if message["role"] in roles)


def any_copied(calls: list[Found], body: Json, tools: Mapping[str, Json]) -> bool:
    """A call that the model has really made before is its own, unless a user's message or a tool's result has it."""
    if any(map(_finds(calls), texts_of(body, "user", "tool"))):
        return True
    made = [call["function"] for message in body["messages"] for call in message.get("tool_calls", ())]
    is_in = _finds([call for call in calls if not any(_is_same(call, function) for function in made)])
    own = (text_of(message) for message in body["messages"] if message["role"] == "assistant")
    quoted = (is_in(_unescaped(text)) and not _ends_in_calls(text, tools) for text in own)
    return any(map(is_in, texts_of(body, "system"))) or any(quoted)


def _finds(calls: list[Found]) -> Callable[[str], bool]:
    """Tells whether a text has any of the calls.

    Words are compared, not parsed calls: what the model read may be numbered, prefixed or broken in ways that it tidied
    up. The markup's own words count too, so a tool and a path that the user merely named make no copy.
    """
    wanted = {tuple(_TOKEN.findall(_unescaped(call.markup))) for call in calls}
    longest = [(max(call, key=len), call) for call in wanted]

    def is_in(text: str) -> bool:
        likely = [call for word, call in longest if word in text]
        tokens = _TOKEN.findall(text) if likely else []
        return any(_holds(tokens, call) for call in likely)

    return is_in


def _is_same(call: Found, function: Json) -> bool:
    made = function["name"], jsonio.parse_arguments(function["arguments"])
    return made == (call.name, jsonio.parse_arguments(call.arguments))


def _ends_in_calls(text: str, tools: Mapping[str, Json]) -> bool:
    """Such a text is an earlier leak that nobody rescued, and no quotation."""
    finder = Finder(tools)
    finder.feed(Text(text))
    finder.close()
    return bool(finder.found)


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
