"""Chooses the quirks for each attempt: those known, and those that mend what the provider rejected."""

from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.quirks.profiles import profile_of
from addi_desktop.llm.quirks.record import QuirkValue
from addi_desktop.llm.quirks.rejections import Repair, named_limit, repairs_for
from addi_desktop.llm.request import Attempt
from addi_desktop.llm.routing.route import Route

MAX_REPAIRS = 8
#: Chat templates refuse with 500, and routers with 404.
_MENDABLE = {"rejected", "server_error", "context_overflow", "no_tools", "wrong_address", "unknown_model"}


class Repairs:
    """`quirks` are those for the next attempt."""

    def __init__(self, route: Route) -> None:
        self._route = route
        self._made: list[Repair] = []
        self._refused: list[Attempt] = []
        self.quirks = profile_of(route.target.provider, route.request.model.id).plus(route.notebook.known())

    async def mend(self, attempt: Attempt, error: ProviderError) -> bool:
        """Takes the first repair that gives a request which the provider has not refused yet, if there is one."""
        if error.code not in _MENDABLE:
            return False
        route = self._route
        if limit := named_limit(error):
            await route.notebook.learn([limit])
        self._refused.append(attempt)
        for repair in repairs_for(error, attempt.body, attempt.outgoing.body or {}, self.quirks):
            if len(self._refused) <= MAX_REPAIRS and route.notebook.admits(repair.quirk):
                outgoing = route.outgoing(attempt.body, quirks := self.quirks.plus([repair.quirk]))
                if all(outgoing != refused.outgoing for refused in self._refused):
                    self.quirks = quirks
                    self._made.append(repair)
                    attempt.did("repaired", repair.quirk.wording)
                    return True
        return False

    async def worked(self) -> None:
        """Only a repair that led to an answer is worth keeping."""
        lasting: list[QuirkValue] = [repair.quirk for repair in self._made if repair.lasting]
        self._made, self._refused = [], []
        if lasting:
            await self._route.notebook.learn(lasting)
