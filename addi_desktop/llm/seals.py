"""Addi's own signature on thinking that it has translated.

Clients of Messages and Responses hand a signature back unread. A seal says whose thinking it is, and can hold what that
provider needs back, so that a tool loop goes on after a restart. It holds nothing that is secret from the client.
"""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field

import orjson

from addi_desktop.llm.events import Json, Opaque, Part, Text, Thinking, ToolCall

_PREFIX = "addi1."
_TOKENS = ("signature", "encrypted_content", "data", "thoughtSignature")
#: How reasoning came on Chat. Its text, which the client holds, is enough to send that back.
FORM = ("field", "tag", "parts")


@dataclass
class Seal:
    author: str
    #: Of a call, only its place is here. What it needs is in `calls`, under its id.
    parts: Sequence[Part] = ()
    calls: dict[str, Json] = field(default_factory=dict)

    @classmethod
    def of(cls, author: str, parts: Sequence[Part]) -> "Seal":
        """For a reply with calls. It has no parts unless the provider needs more than their text."""
        if not any(part.native and part.native.keys() - FORM for part in parts):
            return cls(author)
        return cls(author, parts, {p.id: p.native for p in parts if isinstance(p, ToolCall) and p.native})

    @property
    def token(self) -> str:
        data = orjson.dumps([self.author, [*map(_packed, self.parts)], self.calls])
        return _PREFIX + base64.urlsafe_b64encode(data).decode()


def token_of(native: Json | None) -> str:
    """The signature or the encrypted content in a part's native form, whichever protocol it is of."""
    return next((token for name in _TOKENS if native and isinstance(token := native.get(name), str) and token), "")


def seal_in(native: Json | None) -> Seal | None:
    """None if the signature is a provider's. A damaged seal is nobody's."""
    if not (token := token_of(native)).startswith(_PREFIX):
        return None
    try:
        author, parts, calls = orjson.loads(base64.urlsafe_b64decode(token.removeprefix(_PREFIX)))
        return Seal(str(author), [_unpacked(*part) for part in parts], {k: dict(v) for k, v in calls.items()})
    except (AttributeError, LookupError, TypeError, ValueError):
        return Seal("")


def _packed(part: Part) -> tuple[str, str, Json | None]:
    if isinstance(part, ToolCall):
        return "call", "", None
    if isinstance(part, Opaque):
        return "opaque", "", part.native
    if isinstance(part, Text):
        return "text", part.text, part.native
    return "thinking", "" if "type" in (part.native or ()) else part.text, part.native  # A block has its own text.


def _unpacked(kind: str, text: str, native: Json | None) -> Part:
    if kind == "call":
        return ToolCall("", "", "")
    if kind == "opaque":
        return Opaque(0, dict(native or {}))
    return (Text if kind == "text" else Thinking)(str(text), 0, dict(native) if native else None)
