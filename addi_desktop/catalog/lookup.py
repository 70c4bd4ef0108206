"""Finds a model in one version of the catalogue."""

import ipaddress
import re
from functools import cached_property, lru_cache
from itertools import takewhile
from urllib.parse import urlsplit

import orjson

from addi_desktop.catalog.condense import VERSION
from addi_desktop.catalog.names import plain, undated
from addi_desktop.catalog.types import Match, PublicModel, PublicProvider

#: Hosts that a provider also answers at.
_SAME_HOST = {"api.minimaxi.com": "api.minimax.cn", "api.minimax.chat": "api.minimax.cn"}
#: Ollama's and LM Studio's. These run what they serve, on any host and under any name.
RUNTIME_PORTS = (11434, 1234)
#: vLLM's and llama.cpp's. Public relays use them too, so they count only on a local host.
_LOCAL_RUNTIME_PORTS = (8000, 8080)
_LOCAL_NAME = re.compile(r"[^.]+|.*\.(localhost|local|lan|internal|home\.arpa|ts\.net)")


class Catalog:
    """It never changes, and parses a provider's models only when one of them is asked for."""

    def __init__(self, condensed: bytes) -> None:
        """Raises `ValueError` if the data is damaged or of another version."""
        first, *self._lines = condensed.splitlines()
        header = orjson.loads(first)
        if not isinstance(header, dict) or header.get("version") != VERSION:
            raise ValueError
        self.providers = [PublicProvider(**fields) for fields in header["providers"]]
        if len(self._lines) != len(self.providers) + 1 or not self._lines[-1].endswith(b"}"):
            raise ValueError
        #: The day of the newest change in it, and the day on which Addi made this copy.
        self.date: str = header["date"]
        self.saved: str = header["saved"]
        self._numbers = {provider.id: number for number, provider in enumerate(self.providers)}
        self._models: dict[str, dict[str, PublicModel]] = {}
        self.find = lru_cache(8192)(self._find)
        self.providers_at = lru_cache(256)(self._providers_at)

    def models_of(self, provider: PublicProvider) -> dict[str, PublicModel]:
        """By their ids in lower case."""
        if provider.id not in self._models:
            listed = orjson.loads(self._lines[self._numbers[provider.id]])
            self._models[provider.id] = {fields["id"].lower(): PublicModel(**fields) for fields in listed}
        return self._models[provider.id]

    def _find(self, address: str, model_id: str) -> Match | None:
        wanted = model_id.strip().lower().removeprefix("models/")
        for provider in self.providers_at(address):
            if model := self.models_of(provider).get(wanted):
                return Match(model, provider, by_address=True)
        spelling = plain(model_id)
        if not (place := self._index.get(spelling if spelling in self._index else undated(spelling))):
            return None
        maker = self.providers[self._numbers[place[0]]]
        model = self.models_of(maker)[place[1].lower()]._replace(wire=None, address="")
        port = urlsplit(address).port
        may_run_there = model.open_weights or port in _LOCAL_RUNTIME_PORTS
        if port in RUNTIME_PORTS or (may_run_there and is_local(_host(address))):
            # It may be running there, with whatever window it was loaded with, and at no cost.
            model = PublicModel(
                model.id, model.name, vision=model.vision, tools=model.tools, thinking=model.thinking, chats=model.chats
            )
        return Match(model, maker, by_address=False)

    def _providers_at(self, address: str) -> list[PublicProvider]:
        """Those at this host: the longest address in common first, and on a tie the one that is not a plan."""
        host, steps = _host(address), _steps(address)
        if is_local(host):
            return []

        def distance(provider: PublicProvider) -> tuple[int, bool, int]:
            own = _steps(provider.address)
            shared = takewhile(lambda pair: pair[0] == pair[1] or "{" in pair[0], zip(own, steps, strict=False))
            return -len(list(shared)), provider.is_plan, len(own)

        return sorted((provider for provider in self.providers if _serves(provider, host)), key=distance)

    @cached_property
    def _index(self) -> dict[str, list[str] | None]:
        index: dict[str, list[str] | None] = orjson.loads(self._lines[-1])
        return index


def _host(address: str) -> str:
    host = (urlsplit(address).hostname or "").rstrip(".")
    return _SAME_HOST.get(host, host)


def _steps(address: str) -> list[str]:
    return [step for step in urlsplit(address).path.lower().split("/") if step]


def _serves(provider: PublicProvider, host: str) -> bool:
    """A host may start with a part that each user fills in."""
    own = provider.address.partition("//")[2].partition("/")[0].partition(":")[0]
    return host == own or (own.startswith("{") and "." in own and host.endswith(own.rpartition("}")[2]))


def is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return not host or bool(_LOCAL_NAME.fullmatch(host))
