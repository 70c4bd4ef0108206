"""Chooses each next way for a request: the provider's other keys, then the fallbacks that the user named."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from addi_desktop.catalog.lookup import is_local
from addi_desktop.config.endpoints import host_of
from addi_desktop.config.facts import Facts
from addi_desktop.config.home import Home
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.body import estimate_prompt
from addi_desktop.llm.errors import AllFailed, Fault, ProviderError
from addi_desktop.llm.request import Request
from addi_desktop.llm.routing.health import ILLNESSES, OF_THE_KEY, Health
from addi_desktop.llm.routing.retry import Patience
from addi_desktop.llm.routing.route import Policy, Route
from addi_desktop.llm.wires import SERVED

T = TypeVar("T")

#: A remote provider that has not begun a stream after this long gives way to a fallback.
RESPONSE_SECONDS = 60.0
#: While another model is waiting, and for a last try when all have failed. Together they stay under five seconds.
_HURRIED = Patience(seconds=1, named_seconds=0, retries=1, waits_for_rate_limit=False)
_LAST_SECONDS = 3.0

#: Addi could not even ask.
_UNREACHABLE = {"key_missing", "keyring_locked", "key_file_locked", "no_keyring", "no_endpoint"}
_PASSING = {"rate_limit", "overloaded", "server_error", "connection", "local_server", "cut"}
#: The fault may lie with the request, so no further fallback gets it.
_REFUSED = {"rejected", "content_filter"}


@dataclass
class _Failure:
    name: str
    is_fallback: bool
    error: AddiError
    route: Route | None
    #: When the wait that the provider named is over.
    ready: float = 0
    #: It was silent, and was left sooner than it would have been with no fallback.
    was_hurried: bool = False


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
        usable, self._skipped = ([], []) if policy.alone else _fallbacks_for(request, home)
        self._models = [(request.provider, request.model), *usable]
        self._has_fallbacks = len(self._models) > 1
        #: The route to the current model, and the keys that have not been tried on it.
        self._base: Route | None = None
        self._keys: list[int] = []
        self._failures: list[_Failure] = []
        self._may_return = self._has_fallbacks
        self._last_tries: list[_Failure] = []

    async def next(self) -> Route:
        """Raises once no way is left."""
        while not self._keys and self._models:
            provider, model = _take(self._models, lambda way: self._health.is_resting(*way))
            try:
                self._base = await self._route_to(provider, model)
            except AddiError as error:
                if model is self._request.model and error.code not in _UNREACHABLE:
                    raise
                self._failures.append(_Failure(model.public_id, model is not self._request.model, error, None))
            else:
                self._keys = sorted(range(len(self._base.keys)), key=self._policy.failed_keys.__contains__)
        if not (self._keys and (base := self._base)):
            return await self._last_try()
        route = base.with_key(_take(self._keys, lambda key: self._health.is_resting(base.provider, base.model, key)))
        if self._policy.is_optional and self._health.is_silent(route.provider, route.model):
            raise ProviderError(route.provider, Fault("stalled"))
        self._note_switch(route)
        if not self._policy.is_trial:
            self._health.trying(route.provider, route.model, route.key)
        if (self._models or self._policy.is_optional) and not is_local(host_of(route.provider.api_endpoint)):
            route = replace(route, response_seconds=RESPONSE_SECONDS)
        if self._has_fallbacks:
            return replace(route, patience=_HURRIED)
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
        if too_late or not (route.is_fallback or error.code in ILLNESSES or error.code in OF_THE_KEY):
            raise error
        wait = error.wait if isinstance(error, ProviderError) else None
        error.with_traceback(None)  # Its frames hold the request, and would outlive it.
        failure = _Failure(route.name, route.is_fallback, error, route, time.monotonic() + (wait or 0))
        if error.code == "stalled" and route.response_seconds:
            failure.was_hurried = self._request.attempts[-1].seconds < route.target.stall_seconds
        self._failures = [*(f for f in self._failures if not _is_same_way(f.route, route)), failure]
        if error.code in OF_THE_KEY:
            if self._policy.is_trial:
                self._policy.failed_keys.add(route.key)
            return
        self._keys, self._may_return = [], self._may_return and self._has_fallbacks
        if error.code in _REFUSED:  # The model that was asked for may take it all the same.
            self._models = [way for way in self._models if way[1] is self._request.model]

    def _note_switch(self, route: Route) -> None:
        if self._failures and self._request.attempts:
            went_on = Phrase("Went on to {name}: {cause}", name=route.name, cause=self._failures[-1].error.phrase)
            self._request.attempts[-1].did("switched", went_on)

    async def _last_try(self) -> Route:
        """Having hurried on must not lose a turn that a little patience would have saved."""
        if self._may_return:
            self._may_return, self._last_tries = False, self._worth_returning_to()
        failure = self._last_tries.pop(0) if self._last_tries else None
        if not (failure and failure.route):
            raise self._all_failed()
        self._note_switch(failure.route)
        patience, wait = self._policy.patience, max(0, failure.ready - time.monotonic())
        await asyncio.sleep(wait)
        seconds = min(patience.seconds, _LAST_SECONDS) if self._has_fallbacks else patience.seconds
        patience = replace(patience, seconds=seconds, named_seconds=patience.named_seconds - wait)
        return replace(failure.route, patience=patience, response_seconds=None)

    def _worth_returning_to(self) -> list[_Failure]:
        """The one that may recover soonest, and then one that may only be slow."""
        was_refused = any(failure.error.code in _REFUSED for failure in self._failures)
        allowed = [failure for failure in self._failures if not (was_refused and failure.is_fallback)]
        latest = time.monotonic() + self._policy.patience.named_seconds
        passing = [failure for failure in allowed if failure.error.code in _PASSING and failure.ready <= latest]
        slow = [failure for failure in allowed if failure.was_hurried]
        return sorted(passing, key=lambda failure: failure.ready)[:1] + slow[:1]

    def _all_failed(self) -> AddiError:
        """The model that was asked for comes first, and gives the code."""
        failures = sorted(self._failures, key=lambda failure: (failure.is_fallback, failure.error.code in OF_THE_KEY))
        self._failures, self._last_tries = [], []
        causes = [*((failure.name, failure.error.phrase) for failure in failures), *self._skipped]
        if len(causes) == 1:
            return failures[0].error
        return AllFailed(failures[0].error, [Phrase("{name} → {cause}", name=name, cause=why) for name, why in causes])


def _fallbacks_for(request: Request, home: Home) -> tuple[list[tuple[Provider, Model]], list[tuple[str, Phrase]]]:
    """Those that can take the request, and the others' names, each with the reason."""
    names = [name for name in dict.fromkeys(request.model.fallbacks) if name != request.model.public_id]
    if not names:
        return [], []
    body = SERVED[request.wire].read(request.body, ())
    tokens, usable, skipped = estimate_prompt(body), [], []
    for provider, model in filter(None, map(home.config.value.find, names)):
        if why := _unfit(provider, home.knowledge.facts(provider, model), tokens, "tools" in body):
            skipped.append((model.public_id, why))
        else:
            usable.append((provider, model))
    return usable, skipped


def _unfit(provider: Provider, facts: Facts, tokens: int, has_tools: bool) -> Phrase | None:
    """A limit that is only assumed rules out only a local server, which may cut a long prompt without a word."""
    if not provider.enabled:
        return Phrase("Skipped, since its provider is switched off.")
    if has_tools and not facts.tools:
        return Phrase("Skipped, since it takes no tools.")
    limits = facts.limits
    if tokens > limits.input and (limits.input_source != "assumed" or is_local(host_of(provider.api_endpoint))):
        return Phrase("Skipped, since the prompt is over its input limit of {count} tokens.", count=limits.input)
    return None


def _is_same_way(one: Route | None, other: Route) -> bool:
    return bool(one and (one.model.public_id, one.key) == (other.model.public_id, other.key))


def _take(ways: list[T], is_resting: Callable[[T], bool]) -> T:
    return ways.pop(next((at for at, way in enumerate(ways) if len(ways) == 1 or not is_resting(way)), 0))
