"""A request's bodies, masked and bounded, for looking into a failure. They are never written to disk."""

import re
import shlex
from typing import NamedTuple

import orjson

from addi_desktop.config.parsing import is_secret_header
from addi_desktop.llm.http.outgoing import headers_for
from addi_desktop.llm.request import Attempt, Request
from addi_desktop.masking import scrub

MAX_CHARACTERS = 512 * 1024


class Capture(NamedTuple):
    """`command` is curl with a variable in place of each secret; `curl` adds the body."""

    asked: str
    sent: str
    reply: str
    command: str

    @property
    def curl(self) -> str:
        # No line of indented JSON can be the delimiter, and quoting it turns off every expansion.
        return f"{self.command} \\\n  --data-binary @- <<'BODY'\n{self.sent}\nBODY\n"


def capture(request: Request) -> Capture:
    """What was asked, and the last attempt."""
    if not request.attempts:
        return Capture(_text(request.body), "", "", "")
    attempt = request.attempts[-1]
    reply = attempt.reply
    calls = [{"name": made.name, "arguments": made.arguments} for made in reply.calls]
    answer = {"reasoning": reply.reasoning, "content": reply.text, "tool_calls": calls}
    parts = (request.body, attempt.outgoing.body, {name: value for name, value in answer.items() if value})
    asked, got, replied = (_text(part) if part else "" for part in parts)
    return Capture(asked, got, replied, _command(attempt))


def _text(value: object) -> str:
    """Masked before the cut, which could halve a key."""
    text = scrub(orjson.dumps(value, option=orjson.OPT_INDENT_2).decode(), quoted=True)
    return text if len(text) <= MAX_CHARACTERS else f"{text[:MAX_CHARACTERS]}\n[…]"


def _command(attempt: Attempt) -> str:
    outgoing, key = attempt.outgoing, attempt.target.credentials.key
    own = {name.lower(): value for name, value in attempt.target.credentials.headers.items()}
    words = [f"curl -N {shlex.quote(outgoing.url)}"]
    for name, value in headers_for(attempt.target, outgoing).items():
        if name in own and is_secret_header(name, value):
            variable = re.sub(r"\W|^(?=\d)", "_", name).upper()
            words.append("-H " + shlex.quote(f"{name}: ") + f'"${variable}"')
        elif key and name in outgoing.headers and value.endswith(key):
            words.append("-H " + shlex.quote(f"{name}: {value.removesuffix(key)}") + '"$API_KEY"')
        else:
            words.append("-H " + shlex.quote(scrub(f"{name}: {value}")))
    return " \\\n  ".join(words)
