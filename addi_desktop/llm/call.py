"""One request on its way through the pipeline, and the interface of the middleware that it passes."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from addi_desktop.config.limits import Limits
from addi_desktop.config.types import Model, Provider
from addi_desktop.i18n import Phrase
from addi_desktop.llm.events import Event, Json
from addi_desktop.llm.http.outgoing import Target

ActionKind = Literal["repaired", "retried", "rescued", "stopped"]


class Action(NamedTuple):
    """Something that Addi did to a request or its reply."""

    kind: ActionKind
    detail: Phrase


@dataclass
class Progress:
    """What has happened so far. Copies of a call share it, and the caller may read it at any time."""

    actions: list[Action] = field(default_factory=list)
    #: The provider has accepted the request and is replying.
    answering: bool = False
    retry_seconds: float = 0
    #: The last body sent, in the provider's protocol.
    sent: Json = field(default_factory=dict)
    #: The model that the provider says answered.
    answered_by: str = ""


@dataclass
class Call:
    """A snapshot of everything that a request needs, so that edits to the config never touch one under way.

    `body` is an OpenAI Chat body; middleware passes on a changed copy and never changes it in place.
    `lessons` are the repairs in force, and `learn` keeps more for later requests.
    A `probe` measures the model, so its output limit goes out as it is. A `glance` only asks whether the provider
    accepts it, and hangs up at the first event.
    """

    target: Target
    model: Model
    limits: Limits
    body: Json
    lessons: Json
    learn: Callable[[Json], Awaitable[None]]
    probe: bool = False
    progress: Progress = field(default_factory=Progress)
    glance: bool = False
    #: Who asked, if not Addi itself, and the body as they sent it.
    client: str = ""
    asked: Json = field(default_factory=dict)

    @property
    def provider(self) -> Provider:
        return self.target.provider

    def did(self, kind: ActionKind, detail: Phrase) -> None:
        self.progress.actions.append(Action(kind, detail))


Events = AsyncGenerator[Event, None]
Send = Callable[[Call], Events]
#: Takes a call and the rest of the pipeline. It may change the call, send it more than once, and change the events.
#: It closes each stream that it opens (`contextlib.aclosing`): that is how a hang-up reaches the provider.
Middleware = Callable[[Call, Send], Events]
