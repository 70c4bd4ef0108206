"""Chooses each next way for a request: the provider's other keys, then the fallbacks that the user named."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from addi_desktop.catalog.lookup import is_local
from addi_desktop.config.endpoints import host_of
from addi_desktop.config.home import Home
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.body import estimate_tokens
from addi_desktop.llm.errors import AllFailed, ProviderError
from addi_desktop.llm.request import Request
from addi_desktop.llm.routing.health import ILLNESSES, OF_THE_KEY, Health
from addi_desktop.llm.routing.retry import Patience
from addi_desktop.llm.routing.route import Policy, Route

T = TypeVar("T")

#: A remote provider that has not begun a stream after this long gives way to a fallback.
RESPONSE_SECONDS = 60.0
#: While another model is waiting, and for a last try when all have failed. Together they stay under five seconds.
_HURRIED = Patience(seconds=1, named_seconds=0, retries=1, waits_for_rate_limit=False)
_LAST_SECONDS = 3.0

#: Addi could not even ask.
_UNREACHABLE = {"key_missing", "keyring_locked", "key_file_locked", "no_keyring", "no_endpoint"}
_PASSING = {"rate_limit", "overloaded", "server_error", "connection", "local_server", "cut"}
#: A fallback that fails so should have been skipped.
_UNFIT = {"context_overflow", "no_tools", "no_vision"}


@dataclass
class _Failure:
    name: str
    is_fallback: bool
    error: AddiError
    route: Route | None
    #: When the wait that the provider named is over.
    ready: float


class Failover:
    """What rests is tried last, but is tried. A fallback's own list is never followed."""

    def __init__(
        self,
        request: Request,
        policy: Policy,
        home: Home,
        health: Health,
        route_to: Callable[[Provider, Model], Awaitable[Route]],
    ) -> None:
        self._request, self._policy, self._health, self._route_to = request, policy, health, route_to
        self._models = [(request.provider, request.model), *(() if policy.alone else fallbacks_for(request, home))]
        self._has_fallbacks = len(self._models) > 1
        #: The route to the current model, and the keys that have not been tried on it.
        self._base: Route | None = None
        self._keys: list[int] = []
        self._failures: list[_Failure] = []
        self._may_return = self._has_fallbacks

    async def next(self) -> Route:
        """Raises once no way is left."""
        while not self._keys and self._models:
            provider, model = _take(self._models, lambda way: self._health.is_resting(*way))
            try:
                self._base = await self._route_to(provider, model)
            except AddiError as error:
                self._failures.append(_Failure(model.public_id, model is not self._request.model, error, None, 0))
                if error.code not in _UNREACHABLE:
                    raise self._all_failed() from None
            else:
                self._keys = sorted(range(len(self._base.keys)), key=self._policy.failed_keys.__contains__)
        if not (self._keys and (base := self._base)):
            return await self._last_try()
        route = base.with_key(_take(self._keys, lambda key: self._health.is_resting(base.provider, base.model, key)))
        self._note_switch(route)
        if not self._policy.is_trial:
            self._health.trying(route.provider, route.model, route.key)
        if self._has_fallbacks:
            is_remote = not is_local(host_of(route.provider.api_endpoint))
            return replace(
                route, patience=_HURRIED, response_seconds=RESPONSE_SECONDS if is_remote and self._models else None
            )
        self._may_return |= len(base.keys) > 1
        return replace(route, patience=replace(route.patience, waits_for_rate_limit=False)) if base.keys[1:] else route

    def answering(self, route: Route) -> None:
        if not self._policy.is_trial:
            self._health.succeeded(route.provider, route.model, route.key)
            if route.is_fallback:
                self._health.switched(self._request.model, route.model)

    def failed(self, route: Route, error: AddiError, too_late: bool) -> None:
        """Raises unless another way may be tried. It is `too_late` once the client has some of an answer."""
        if isinstance(error, ProviderError) and not self._policy.is_trial:
            self._health.failed(route.provider, route.model, route.key, len(route.keys), error, route.key_name)
        if too_late:
            raise error
        wait = error.wait if isinstance(error, ProviderError) else None
        error.with_traceback(None)  # Its frames hold the request, and would outlive it.
        self._failures = [failure for failure in self._failures if failure.name != route.name]
        self._failures.append(_Failure(route.name, route.is_fallback, error, route, time.monotonic() + (wait or 0)))
        if error.code in OF_THE_KEY:
            if self._policy.is_trial:
                self._policy.failed_keys.add(route.key)
            return
        if error.code not in ILLNESSES:  # This key got through, so the others' failures are beside the point.
            self._failures = [
                f for f in self._failures if f.route is route or not f.route or f.route.model is not route.model
            ]
        self._keys, self._may_return = [], self._may_return and self._has_fallbacks
        if not (error.code in ILLNESSES or (error.code in _UNFIT and route.is_fallback)):
            raise self._all_failed()

    def _note_switch(self, route: Route) -> None:
        if self._failures and self._request.attempts:
            went_on = Phrase("Went on to {name}: {cause}", name=route.name, cause=self._failures[-1].error.phrase)
            self._request.attempts[-1].did("switched", went_on)

    async def _last_try(self) -> Route:
        """Having hurried on must not lose a turn that a little patience would have saved."""
        passing = [failure for failure in self._failures if failure.route and failure.error.code in _PASSING]
        failure = min(passing, key=lambda failure: failure.ready, default=None)
        patience, may_return, self._may_return = self._policy.patience, self._may_return, False
        if not (may_return and failure and failure.route):
            raise self._all_failed()
        if (wait := max(0, failure.ready - time.monotonic())) > patience.named_seconds:
            raise self._all_failed()
        self._note_switch(failure.route)
        await asyncio.sleep(wait)
        seconds = min(patience.seconds, _LAST_SECONDS) if self._has_fallbacks else patience.seconds
        patience = replace(patience, seconds=seconds, named_seconds=patience.named_seconds - wait)
        return replace(failure.route, patience=patience, response_seconds=None)

    def _all_failed(self) -> AddiError:
        """The model that was asked for comes first, and gives the code."""
        failures = sorted(self._failures, key=lambda failure: (failure.is_fallback, failure.error.code in OF_THE_KEY))
        self._failures = []
        if len(failures) == 1:
            return failures[0].error
        return AllFailed(
            failures[0].error, [Phrase("{name} → {cause}", name=f.name, cause=f.error.phrase) for f in failures]
        )


def fallbacks_for(request: Request, home: Home) -> list[tuple[Provider, Model]]:
    """Those of the model's fallbacks that are switched on, can hold the prompt and can use its tools."""
    if not request.model.fallbacks:
        return []
    names = [name for name in dict.fromkeys(request.model.fallbacks) if name != request.model.public_id]
    tokens, usable = estimate_tokens(request.body), []
    for provider, model in filter(None, map(home.config.value.find, names)):
        facts = home.facts(provider, model)
        if provider.enabled and (facts.tools or not request.body.get("tools")) and tokens <= facts.limits.input:
            usable.append((provider, model))
    return usable


def _take(ways: list[T], is_resting: Callable[[T], bool]) -> T:
    return ways.pop(next((at for at, way in enumerate(ways) if len(ways) == 1 or not is_resting(way)), 0))
