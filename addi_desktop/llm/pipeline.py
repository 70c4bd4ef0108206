"""The one path to a model."""

from collections.abc import Callable
from contextlib import AbstractContextManager, aclosing

from addi_desktop.config.endpoints import refuse_own_address
from addi_desktop.config.home import Home
from addi_desktop.config.secrets.vault import Access
from addi_desktop.config.types import Model, Provider
from addi_desktop.llm.events import Events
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
from addi_desktop.llm.routing.guarding import guarded
from addi_desktop.llm.routing.route import Policy, Route
from addi_desktop.llm.wires import SERVED

#: Surrounds a request from start to end. It gives a function to call at the reply's first event.
Observer = Callable[[Request], AbstractContextManager[Callable[[], None]]]

_USUAL = Policy()


class Pipeline:
    """Belongs to one event loop."""

    def __init__(self, home: Home, observe: Observer) -> None:
        self.home = home
        self.transport = Transport()
        self._memory, self._observe = ReasoningMemory(), observe

    async def run(self, request: Request, policy: Policy = _USUAL) -> Events:
        """The reply. Closing it early hangs up on the provider."""
        with self._observe(request) as first_event:
            route = await self.route(request, policy)
            attempts, guard = Attempts(route, self.transport, self._memory), guard_of(request.model)
            async with aclosing(guarded(route, attempts, guard) if guard else attempts.answer(route.body)) as events:
                event = await anext(events)
                first_event()
                yield event
                async for event in events:
                    yield event

    async def target(self, provider: Provider, model: Model | None = None, access: Access | None = None) -> Target:
        """`access` stands in for the saved one, for values that are still in a form."""
        refuse_own_address(provider.api_endpoint, self.home.state.value.port)
        credentials = await self.home.vault.fetch(provider, model, access)
        return Target(provider, credentials, self.home.config.value.settings.stall_seconds)

    async def route(self, request: Request, policy: Policy) -> Route:
        provider, facts = request.provider, self.home.facts(request.provider, request.model)
        model = facts.for_request()
        body = SERVED[request.wire].read(request.body, (provider.extra_body, model.extra_body)) | {"model": model.id}
        if model.max_output_tokens:
            body = capped(body, model.max_output_tokens)
        names, author = ToolNames(body), author_of(provider, model)
        body = names.renamed(body)
        body["messages"] = self._memory.recall(body["messages"], author)
        target = await self.target(self.home.served_by(provider, model), model, policy.access)
        match = self.home.public(provider, model)
        profile = profile_of(target.provider, model, match.model if match else None)
        notebook = policy.notebook or Notebook(self.home, provider, model)
        return Route(request, policy, target, model, facts.limits, profile, notebook, author, names, body)
