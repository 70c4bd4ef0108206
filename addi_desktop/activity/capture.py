"""A request's bodies, masked and bounded, for looking into a failure. They are never written to disk."""

import re
import shlex
from typing import NamedTuple

import orjson

from addi_desktop.config.parsing import is_secret_header
from addi_desktop.llm.call import Call
from addi_desktop.llm.events import Reply
from addi_desktop.llm.http.outgoing import headers_for
from addi_desktop.llm.wires import request_for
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


def capture(call: Call, reply: Reply) -> Capture:
    calls = [{"name": made.name, "arguments": made.arguments} for made in reply.calls]
    answer = {"reasoning": reply.reasoning, "content": reply.text, "tool_calls": calls}
    sent = call.progress.sent
    parts = (call.asked, sent, {name: value for name, value in answer.items() if value})
    asked, got, replied = (_text(part) if part else "" for part in parts)
    return Capture(asked, got, replied, _command(call) if sent else "")


def _text(value: object) -> str:
    """Masked before the cut, which could halve a key."""
    text = scrub(orjson.dumps(value, option=orjson.OPT_INDENT_2).decode(), quoted=True)
    return text if len(text) <= MAX_CHARACTERS else f"{text[:MAX_CHARACTERS]}\n[…]"


def _command(call: Call) -> str:
    request, key = request_for(call), call.target.credentials.key
    own = {name.lower(): value for name, value in call.target.credentials.headers.items()}
    words = [f"curl -N {shlex.quote(request.url)}"]
    for name, value in headers_for(call.target, request).items():
        if name in own and is_secret_header(name, value):
            variable = re.sub(r"\W|^(?=\d)", "_", name).upper()
            words.append("-H " + shlex.quote(f"{name}: ") + f'"${variable}"')
        elif key and name in request.headers and value.endswith(key):
            words.append("-H " + shlex.quote(f"{name}: {value.removesuffix(key)}") + '"$API_KEY"')
        else:
            words.append("-H " + shlex.quote(scrub(f"{name}: {value}")))
    return " \\\n  ".join(words)
