"""The one path to a model."""

from collections.abc import Callable
from contextlib import AbstractContextManager, aclosing
from functools import partial

from addi_desktop.config.endpoints import refuse_own_address
from addi_desktop.config.home import Home, refuse_if_off
from addi_desktop.config.presets import wire_of
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.llm.body import CARRIED, UNCARRIED, picked, uncarried, without
from addi_desktop.llm.descriptions import Descriptions, seer_of
from addi_desktop.llm.events import Events, Json, Opaque, PartEnd, Reply, Thinking
from addi_desktop.llm.filters.guard.screen import guard_of
from addi_desktop.llm.http.outgoing import Target
from addi_desktop.llm.http.transport import Transport
from addi_desktop.llm.quirks.lessons import Notebook
from addi_desktop.llm.quirks.options import capped
from addi_desktop.llm.quirks.profiles import profile_of
from addi_desktop.llm.quirks.tool_names import ToolNames
from addi_desktop.llm.reasoning import ReasoningMemory, author_of
from addi_desktop.llm.request import Request
from addi_desktop.llm.routing.attempts import Attempts
from addi_desktop.llm.routing.failover import Failover
from addi_desktop.llm.routing.guarding import guarded
from addi_desktop.llm.routing.health import Health
from addi_desktop.llm.routing.passage import Passage, with_extras
from addi_desktop.llm.routing.retry import Patience
from addi_desktop.llm.routing.route import Policy, Route
from addi_desktop.llm.wires import SERVED
from addi_desktop.llm.wires.base import Relaying

#: Surrounds a request from start to end. It gives a function to call at the reply's first events.
Observer = Callable[[Request], AbstractContextManager[Callable[[], None]]]

USUAL = Policy()
_DESCRIBING = Policy(patience=Patience(seconds=3, named_seconds=10), alone=True, is_optional=True)


class Pipeline:
    """Belongs to one event loop."""

    def __init__(self, home: Home, health: Health, observe: Observer) -> None:
        self.home, self._health = home, health
        self.transport = Transport()
        self._memory, self._descriptions, self._observe = ReasoningMemory(), Descriptions(), observe

    async def run(self, request: Request, policy: Policy = USUAL) -> Events:
        """The reply, all of it from one model. Closing it early hangs up on the provider."""
        with self._observe(request) as first_event:
            ways = Failover(request, policy, self.home, self._health, partial(self.route, request, policy))
            while True:
                route, answering = await ways.next(), False
                attempts, guard = Attempts(route, self.transport, self._memory), guard_of(route.model)
                events = guarded(route, attempts, guard) if guard else attempts.answer(route.body)
                try:
                    async with aclosing(events):
                        async for event in events:
                            if not answering:
                                first_event()
                                if answering := not isinstance(event, Thinking | PartEnd | Opaque):
                                    ways.answering(route)
                                    self._attribute(request, route)
                            yield event
                    return
                except AddiError as error:
                    ways.failed(route, error, too_late=answering or request.committed)

    async def target(self, provider: Provider, model: Model | None = None, access: Access | None = None) -> Target:
        """`access` stands in for the saved one, for values that are still in a form."""
        refuse_if_off(provider)
        refuse_own_address(provider.api_endpoint, self.home.state.value.port)
        credentials = await self.home.vault.fetch(provider, model, access)
        return Target(provider, credentials, self.home.config.value.settings.stall_seconds)

    async def route(self, request: Request, policy: Policy, provider: Provider, saved: Model) -> Route:
        """The request as it is for this model, which is the one asked for or a fallback."""
        facts, is_fallback = self.home.knowledge.facts(provider, saved), saved is not request.model
        model, limits = facts.for_request(), facts.limits
        served, server = SERVED[request.wire], self.home.knowledge.served_by(provider, model)
        relaying = served.relaying if wire_of(server) == request.wire else None
        extras = [extra for extra in (provider.extra_body, model.extra_body) if extra]
        body = as_read = served.read(request.body, extras)
        body["model"] = model.id
        if (left_out := body.pop(UNCARRIED, "")) and not relaying:
            raise uncarried(left_out)
        if (is_fallback and limits.output_source != "assumed") or (model.max_output_tokens and not relaying):
            body = capped(body, model.max_output_tokens or limits.output)
        target = await self.target(server, model, policy.access)
        seer = self.home.config.value.settings.vision_model
        if seer not in ("", model.public_id) and not (facts.vision or policy.alone):
            describe = partial(self._describe, seer, request.client)
            body = body | {"messages": await self._descriptions.in_place_of_images(body["messages"], describe)}
        names, author = ToolNames(body), author_of(provider, model)
        is_described, body = body["messages"] is not as_read["messages"], names.renamed(body)
        body = body | {"messages": self._memory.recall(body["messages"], author, is_fallback, bool(relaying))}
        passage = None
        if relaying:
            own, has_sealed = self._own_thinking(request.body, as_read, relaying, author, is_fallback)
            plain = without(served.read(request.body, ()), UNCARRIED) if extras else as_read
            passage = Passage(
                with_extras(own, extras) | {"model": model.id},
                names.renamed(plain) | picked(body, "model", "messages"),
                relaying.habits(request.body),
                needs_rewriting=is_described or has_sealed,
            )
        match = self.home.knowledge.public(provider, model)
        profile = profile_of(target.provider, model, match.model if match else None)
        notebook = policy.notebook or Notebook(self.home, provider, model)
        way = (request, policy, provider, target, model, limits, profile, notebook, author, names, body)
        return Route(*way, policy.patience, passage, left_out)

    def _own_thinking(
        self, body: Json, as_read: Json, relaying: Relaying, author: str, is_fallback: bool
    ) -> tuple[Json, bool]:
        """The client's body with only the thinking that this author wrote so, and whether a seal holds more of it."""
        turns = [message[CARRIED] for message in as_read["messages"] if CARRIED in message]
        is_own = partial(self._memory.is_own, author=author, is_fallback=is_fallback)
        if all(is_own(part) for parts in turns for part in parts if isinstance(part, Thinking)):
            return body, False
        return relaying.keeping_thoughts(body, is_own), any(self._memory.sealed(parts, author) for parts in turns)

    async def _describe(self, public_id: str, client: str, content: list[Json]) -> str:
        body, reply = {"messages": [{"role": "user", "content": content}], "stream": True}, Reply()
        request = Request(*seer_of(self.home, public_id), body, client=client)
        async with aclosing(self.run(request, _DESCRIBING)) as events:
            async for event in events:
                reply.add(event)
        return reply.text

    def _attribute(self, request: Request, route: Route) -> None:
        if route.is_fallback or any(attempt.author != route.author for attempt in request.attempts):
            self._memory.attribute("".join(attempt.reply.reasoning for attempt in request.attempts), request.author)
