"""Asks providers for their balance, only when told to, and keeps the answers in memory."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from addi_desktop.catalog.lookup import is_local
from addi_desktop.config.endpoints import host_of
from addi_desktop.config.home import Home
from addi_desktop.config.types import Provider
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.balance.sources import RELAY_STATUS, SOURCES, Balance, BalanceSource, relay_source
from addi_desktop.llm.errors import ProviderError, cause_text
from addi_desktop.llm.http.outgoing import Outgoing, Target

if TYPE_CHECKING:
    from addi_desktop.llm.pipeline import Pipeline

#: Looking again so soon asks nothing: relays limit these requests.
FRESH_SECONDS = 60
_STALL_SECONDS = 10
_NO_SUCH_ROUTE = {"wrong_address", "unreadable", "redirect"}


@dataclass(frozen=True)
class Reading:
    #: The address and the secrets that it was made with.
    edition: object
    time: float
    #: One for each key, in order, or none if the provider tells no balance.
    keys: tuple[Balance, ...] = ()

    @property
    def text(self) -> str:
        """That of the first key with anything left. Keys may share an account, so they are never added up."""
        known = [balance for balance in self.keys if balance.amounts]
        return min(known, key=lambda balance: max(balance.amounts)[0] <= 0).text if known else ""


class Balances:
    """The coroutines belong to the pipeline's loop. `readings` is replaced at each change, for any thread to read."""

    def __init__(self, home: Home, pipeline: Callable[[], "Pipeline"], changed: Callable[[], None]) -> None:
        self._home, self._pipeline, self._changed = home, pipeline, changed
        self.readings: dict[str, Reading] = {}
        self._asking: set[object] = set()

    def edition(self, provider: Provider) -> object:
        return provider.api_endpoint, self._home.vault.grant(provider)

    def of(self, provider: Provider) -> Reading | None:
        reading = self.readings.get(provider.id)
        return reading if reading and reading.keys and reading.edition == self.edition(provider) else None

    async def look(self, provider: Provider, again: bool = False) -> None:
        """For when the user looks at the provider, or asks `again`."""
        edition, last, host = self.edition(provider), self.readings.get(provider.id), host_of(provider.api_endpoint)
        if not again and last and last.edition == edition and 0 <= time.time() - last.time < FRESH_SECONDS:
            return
        may_be_relay = is_local(host) or not self._home.catalog.value.providers_at(provider.api_endpoint)
        if (host in SOURCES or may_be_relay) and (asking := repr(edition)) not in self._asking:
            self._asking.add(asking)
            try:
                keys = await self._ask(provider)
            finally:
                self._asking.discard(asking)
            if edition == self.edition(self._home.config.value.provider(provider.id) or provider):
                self.readings = self.readings | {provider.id: Reading(edition, time.time(), keys)}
                self._changed()

    async def ran_out(self, provider: Provider) -> None:
        """For after a balance error. A relay is asked only if it has been seen to tell its balance."""
        if host_of(provider.api_endpoint) in SOURCES or self.of(provider):
            await self.look(provider, again=True)

    async def _ask(self, provider: Provider) -> tuple[Balance, ...]:
        sources = SOURCES.get(host_of(provider.api_endpoint), ())
        is_known = bool(sources or self.of(provider))
        try:
            target = replace(await self._pipeline().target(provider), stall_seconds=_STALL_SECONDS)
            if not target.credentials.key:
                return ()
            if not sources:
                if not (relay := relay_source(await self._get(target, RELAY_STATUS))):
                    return ()
                sources = [relay]
        except AddiError as error:
            return (_failed(error),) if is_known and isinstance(error, ProviderError) else ()
        each = target.credentials.for_each_key()
        found = await asyncio.gather(*(self._ask_key(replace(target, credentials=one), sources) for one in each))
        if not is_known and all(isinstance(one, AddiError) and one.code in _NO_SUCH_ROUTE for one in found):
            return ()
        return tuple(_failed(one) if isinstance(one, AddiError) else one for one in found)

    async def _ask_key(self, target: Target, sources: Sequence[BalanceSource]) -> Balance | AddiError:
        found: list[Balance] = []
        failure = AddiError("unreadable", Phrase("the reply holds no amount in a known currency"))
        for source in sources:
            try:
                found.append(source.read(await self._get(target, source.path, target.credentials.key)))
            except AddiError as error:
                failure = error
        told = [balance for balance in found if balance.amounts or balance.note]
        return min(told, key=lambda balance: balance.amounts) if told else failure

    async def _get(self, target: Target, path: str, key: str = "") -> Any:
        url = urlsplit(target.provider.api_endpoint)._replace(path=path, query="", fragment="").geturl()
        request = Outgoing(url, {"authorization": f"Bearer {key}"} if key else {})
        # These replies have a `code` and a `message` when all is well, which elsewhere marks a failure.
        return await self._pipeline().transport.json(target, request, may_hold_error=False)


def _failed(error: AddiError) -> Balance:
    """Without the usual remedy: that this route refuses a key does not make the key bad."""
    words = (error.words[:200] or cause_text(error.code)) if isinstance(error, ProviderError) else error.phrase
    return Balance(note=Phrase("not available: {cause}", cause=words))
