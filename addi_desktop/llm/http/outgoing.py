"""What is sent, and to whom. Wires build these without loading an HTTP library."""

from dataclasses import dataclass, field

from addi_desktop import __version__
from addi_desktop.config.secrets.access import Credentials
from addi_desktop.config.types import Provider
from addi_desktop.llm.events import Json


@dataclass(frozen=True)
class Target:
    """A provider and what it takes to reach it."""

    provider: Provider
    credentials: Credentials
    stall_seconds: float

    @property
    def patience_seconds(self) -> float:
        """How long it may send only what gets a reply no further, such as keep-alives or a line with no end."""
        return self.stall_seconds * 3


@dataclass(frozen=True)
class Outgoing:
    """One HTTP request: a GET unless it has a body. `headers` are the wire's."""

    url: str
    headers: dict[str, str]
    body: Json | None = None
    #: The body is the client's own, so the reply can go back to it as it comes.
    is_verbatim: bool = False
    #: The body's bytes, if they are at hand.
    raw: bytes = field(default=b"", compare=False)


def headers_for(target: Target, outgoing: Outgoing) -> dict[str, str]:
    """The user's extra headers override the wire's, except that lists of features add up."""
    headers = {"user-agent": f"Addi-Desktop/{__version__}", "content-type": "application/json", **outgoing.headers}
    extra = {name.lower(): value for name, value in target.credentials.headers.items()}
    for name in {"anthropic-beta", "openai-beta"}.intersection(headers, extra):
        extra[name] = ",".join(dict.fromkeys(word.strip() for word in f"{headers[name]},{extra[name]}".split(",")))
    return headers | extra
