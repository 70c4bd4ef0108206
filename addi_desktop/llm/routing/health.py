"""Which providers, keys and models are failing, as real requests have shown. Nothing is probed in the background.

What has failed rests: requests that have another way take that. When the rest is over, one request tries it again.
"""

import hashlib
import logging
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from pydantic import Field

from addi_desktop.config.home import Home
from addi_desktop.config.store import Document, Store, Stored
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.errors import Fault, ProviderError
from addi_desktop.system.files import delete

log = logging.getLogger(__name__)

#: A rest doubles with each further failure, up to the longest.
FIRST_REST_SECONDS, LONGEST_REST_SECONDS = 60.0, 1800.0

#: Causes that another key may not have, and those among them that only the user can mend.
NEEDS_USER = {"auth", "billing", "client_refused"}
OF_THE_KEY = {*NEEDS_USER, "rate_limit", "over_rate_limit"}
#: Causes that lie with the provider, and not with the request.
ILLNESSES = {
    *(*NEEDS_USER, "rate_limit", "overloaded", "server_error", "unknown_model", "region", "wrong_address", "redirect"),
    *("local_server", "unknown_host", "connection", "proxy", "tls", "stalled", "cut", "unreadable"),
}

#: Editing a model's other fields, or reordering models, leaves a rest as it is.
_MAY_MEND = {"id", "streaming", "extra_header", "extra_body"}

#: A provider's id, a model's and a key's place.
Scope = tuple[str, str, int | None]


class Rest(Stored):
    """It covers one model by its upstream id, or all. And one key by its place among the provider's `keys`, or all."""

    provider_id: str
    model: str = ""
    key: int | None = None
    keys: int = 1
    #: Empty if the provider has only one.
    key_name: str = ""
    #: The error's code, and the provider's words.
    cause: str
    words: str = ""
    since: float
    until: float
    failures: int = 1
    #: A digest of the provider and its secrets as they were. An edit ends the rest.
    edition: str

    @property
    def scope(self) -> Scope:
        return self.provider_id, self.model, self.key

    def covers(self, model: Model, key: int | None) -> bool:
        return self.model in ("", model.id) and self.key in (None, key)

    @property
    def is_over(self) -> bool:
        """Also if the clock was put back."""
        return not 0 < self.until - time.time() <= LONGEST_REST_SECONDS


class Rests(Document):
    rests: list[Rest] = Field(default_factory=list)


class Health:
    """It may be used from any thread. Processes share the file: each writes only its own changes, in the background.

    `alert_listeners` get what the user should be told once: a failure that needs them, or a switch to a fallback.
    """

    def __init__(self, home: Home, changed: Callable[[], None] = lambda: None) -> None:
        self.alert_listeners: list[Callable[[str], None]] = []
        #: Each gets a provider when one of its keys runs out of balance, and not again until that key has worked.
        self.billing_listeners: list[Callable[[Provider], None]] = []
        self._home, self._changed = home, changed
        self._file = Store(Rests, home.paths.state / "health.json", home.paths.state)
        self._rests = self._file.value.rests
        #: What has yet to reach the file. None ends a rest.
        self._changes: dict[Scope, Rest | None] = {}
        self._editions: dict[str, tuple[Provider, object, str]] = {}
        #: For each model that was switched from, the fallbacks that the user was told of.
        self._switches: dict[str, set[str]] = {}
        self._lock, self._writer, self._unsaved = threading.RLock(), ThreadPoolExecutor(1, "health"), False

    @property
    def snapshot(self) -> list[tuple[Rest, bool]]:
        """Each rest, and whether it is over. While this stays equal, there is nothing new to show."""
        return [(rest, rest.is_over) for rest in self._rests]

    def troubles(self, provider: Provider) -> list[Rest]:
        """Each stays, also when its rest is over, until a request succeeds or the provider is edited."""
        own = [rest for rest in self._rests if rest.provider_id == provider.id]
        return [rest for rest in own if rest.edition == self._edition(provider)]

    def is_resting(self, provider: Provider, model: Model, key: int | None = None) -> bool:
        """Without `key`, whether the model rests under every key."""
        rests = [rest for rest in self.troubles(provider) if not rest.is_over]
        keys = range(max((rest.keys for rest in rests), default=1)) if key is None else [key]
        return all(any(rest.covers(model, number) for rest in rests) for number in keys)

    def is_silent(self, provider: Provider, model: Model) -> bool:
        """Whether it rests for having given no response, which makes a try costly."""
        rests = self.troubles(provider)
        return any(rest.cause == "stalled" and rest.covers(model, None) and not rest.is_over for rest in rests)

    def trying(self, provider: Provider, model: Model, key: int) -> None:
        """While one request tries what has rested, the others stay away."""
        with self._lock:
            rests = self.troubles(provider)
            if due := [rest for rest in rests if rest.covers(model, key) and rest.is_over]:
                longer = {"until": time.time() + FIRST_REST_SECONDS}
                self._put(provider, [rest.model_copy(update=longer) if rest in due else rest for rest in rests])

    def succeeded(self, provider: Provider, model: Model, key: int) -> None:
        def is_past(rest: Rest) -> bool:
            """A spare key may never be used again, and its rate limit passes by itself."""
            return rest.covers(model, key) or (rest.cause == "rate_limit" and rest.model == model.id and rest.is_over)

        self._switches.pop(model.public_id, None)
        if any(map(is_past, self.troubles(provider))):
            with self._lock:
                self._put(provider, [rest for rest in self.troubles(provider) if not is_past(rest)])

    def failed(
        self, provider: Provider, model: Model, key: int, keys: int, error: ProviderError, key_name: str = ""
    ) -> None:
        if error.code not in ILLNESSES:
            return
        now = time.time()
        rest = Rest(provider_id=provider.id, cause=error.code, since=now, until=now, edition=self._edition(provider))
        rest.words, rest.keys, rest.key = error.words[:300], keys, key if error.code in OF_THE_KEY else None
        rest.key_name = "" if rest.key is None else key_name
        rest.model = model.id if _concerns_model(error, model) else ""
        with self._lock:
            others = self.troubles(provider)
            if earlier := next((r for r in others if (r.model, r.key) == (rest.model, rest.key)), None):
                if earlier.cause == rest.cause and now - earlier.since < _length(earlier.failures):
                    return  # It was under way already, or had no other way.
                others.remove(earlier)
                rest.failures = earlier.failures + 1
            rest.until += min(max(_length(rest.failures), error.wait or 0), LONGEST_REST_SECONDS)
            is_news = _is_news(rest, self.troubles(provider))
            self._put(provider, [*others, rest])
        if is_news:
            self._alert(error.phrase)
        for listener in tuple(self.billing_listeners) if is_news and error.code == "billing" else ():
            listener(provider)

    def switched(self, model: Model, fallback: Model) -> None:
        if fallback.public_id not in (told := self._switches.setdefault(model.public_id, set())):
            told.add(fallback.public_id)
            self._alert(
                Phrase(
                    "{model} is failing, so {fallback} answers in its place.",
                    model=model.public_id,
                    fallback=fallback.public_id,
                )
            )

    def wake(self, provider: Provider) -> None:
        """Has the next request try the provider, at the user's wish."""
        with self._lock:
            self._put(provider, [])

    def refresh(self) -> None:
        """Follows what other processes have found. It blocks."""
        self._file.refresh()
        with self._lock:
            known, self._rests = self._rests, _with(self._changes, self._file.value.rests)
            news = [rest for rest in self._rests if _is_news(rest, known)]
        for rest in news:
            if provider := self._home.config.value.provider(rest.provider_id):
                self._alert(ProviderError(provider, Fault(rest.cause, rest.words)).phrase)

    def close(self) -> None:
        """Waits for what is being written."""
        self._writer.shutdown()
        self._writer = ThreadPoolExecutor(1, "health")

    def _put(self, provider: Provider, own: list[Rest]) -> None:
        before = {rest.scope: rest for rest in self._rests if rest.provider_id == provider.id}
        after = {rest.scope: rest for rest in own}
        changes = {scope: after.get(scope) for scope in before | after if before.get(scope) != after.get(scope)}
        self._changes, self._rests = self._changes | changes, _with(changes, self._rests)
        if not self._unsaved:
            self._unsaved = True
            self._writer.submit(self._save)

    def _save(self) -> None:
        with self._lock:
            self._unsaved, changes = False, self._changes
        self._changed()
        try:
            self._file.refresh()
            if self._file.problem:
                delete(self._file.path)  # Nothing in it is worth keeping.
            with self._file.edit() as stored:
                # A provider that this process does not know is gone, or newer than its config.
                known = {provider.id for provider in self._home.config.value.providers}
                stored.rests = [r for r in _with(changes, stored.rests) if r.provider_id in known or not r.is_over]
        except (AddiError, OSError) as error:
            log.warning("The providers' health could not be saved: %s", error)
            return
        with self._lock:
            self._changes = dict(change for change in self._changes.items() if change not in changes.items())

    def _edition(self, provider: Provider) -> str:
        grant, known = self._home.vault.grant(provider), self._editions.get(provider.id)
        if not (known and known[0] is provider and known[1] == grant):
            models = sorted(model.model_dump_json(include=_MAY_MEND) for model in provider.models)
            parts = (provider.model_dump_json(exclude={"models"}), *models, grant.model_dump_json())
            digest = hashlib.blake2s("".join(parts).encode(), digest_size=8)
            self._editions[provider.id] = known = provider, grant, digest.hexdigest()
        return known[2]

    def _alert(self, phrase: Phrase) -> None:
        for listener in self.alert_listeners:
            listener(str(phrase))


def _with(changes: dict[Scope, Rest | None], rests: list[Rest]) -> list[Rest]:
    return [rest for rest in ({rest.scope: rest for rest in rests} | changes).values() if rest]


def _is_news(rest: Rest, known: list[Rest]) -> bool:
    """Whether it needs the user, who has not been told."""
    told = ((other.edition, other.cause, other.key) for other in known)
    return rest.cause in NEEDS_USER and (rest.edition, rest.cause, rest.key) not in told


def _length(failures: int) -> float:
    return min(FIRST_REST_SECONDS * (1 << min(failures - 1, 16)), LONGEST_REST_SECONDS)


def _concerns_model(error: ProviderError, model: Model) -> bool:
    """Rate limits are mostly counted for each model, so the others are given the benefit of the doubt."""
    named = re.search(
        rf"(?i)(?<![\w.-]){re.escape(model.id)}(?![\w-]|\.\w)|\b(this|the) model\b|per.?model|该模型", error.words
    )
    return error.code in ("unknown_model", "rate_limit") or bool(named)
