"""What is known of a home's models, from its config, its lessons and the catalogue together. Nothing here saves."""

from collections import Counter
from functools import partial
from typing import Any

from addi_desktop.catalog.store import CatalogStore
from addi_desktop.catalog.types import Match
from addi_desktop.config.endpoints import origin
from addi_desktop.config.facts import Facts
from addi_desktop.config.limits import UNKNOWN, Limits
from addi_desktop.config.state import State
from addi_desktop.config.store import Store
from addi_desktop.config.sync.store import ConfigStore
from addi_desktop.config.types import INPUT, OUTPUT, Model, Provider


class Knowledge:
    def __init__(self, config: ConfigStore, state: Store[State], catalog: CatalogStore) -> None:
        self._config, self._state, self._catalog = config, state, catalog
        #: For the provider last asked about and one catalogue: how many of its ids have each of the catalogue's names.
        self._names: tuple[object, object, Counter[str]] = (None, None, Counter())

    def public(self, provider: Provider, model: Model) -> Match | None:
        """What the catalogue knows of a model."""
        return self._catalog.value.find(provider.api_endpoint, model.id)

    def served_by(self, provider: Provider, model: Model) -> Provider:
        """The provider with the protocol and path under which it serves this model, where the catalogue names others.

        A protocol that the user chose stands, as does the one that an extra body was written for. The origin never
        changes, since the key is bound to it.
        """
        if provider.extra_body or model.extra_body:
            return provider
        match = self.public(provider, model)
        if not (match and match.model.wire) or (provider.wire and not provider.wire == match.provider.wire != "chat"):
            return provider
        if match.provider != self._catalog.value.providers_at(provider.api_endpoint)[0]:
            return provider  # Another product at that host, which may be billed differently.
        address = match.model.address or provider.api_endpoint
        if "{" in address or origin(address) != origin(provider.api_endpoint):
            return provider
        return provider.model_copy(update={"wire": match.model.wire, "api_endpoint": address})

    def facts(self, provider: Provider, model: Model) -> Facts:
        """What counts for a model, saved or not. Limits are those for streamed requests, which clients fit to them."""
        lessons, match = self._state.value.learned(provider, model), self.public(provider, model)
        learned = {lesson.quirk: lesson.value for lesson in lessons if lesson.when.get("streamed", True)}
        public = match.model if match else UNKNOWN
        return Facts(model, self._config.value.settings, learned, public, partial(self._is_shared, provider))

    def limits(self, provider: Provider, model: Model) -> Limits:
        return self.facts(provider, model).limits

    def describe_models(self) -> list[dict[str, Any]]:
        """The models as clients and scripts see them."""
        return [self._describe(provider, model) for provider, model in self._config.value.offered_models()]

    def describer(self) -> tuple[Provider, Model] | None:
        """The `visionModel`, if it can describe images now."""
        config = self._config.value
        found = config.find(config.settings.vision_model)
        return found if found and found[0].enabled and self.facts(*found).vision else None

    def takes_images(self, facts: Facts) -> bool:
        """Whether a client may send them to this model, be it only to have them described."""
        return facts.vision or self.describer() is not None

    def same_elsewhere(self, provider: Provider, upstream_id: str) -> list[tuple[Provider, Model]]:
        """The models of other providers that have this id, or the same entry or name in the catalogue."""

        def marks(owner: Provider, name: str) -> set[str]:
            match = self._catalog.value.find(owner.api_endpoint, name)
            names = (name, match.model.id, match.model.name) if match else (name,)
            return {text.rpartition("/")[2].casefold() for text in names if text}

        wanted = marks(provider, upstream_id)
        others = ((owner, model) for owner, model in self._config.value.offered_models() if owner.id != provider.id)
        return [(owner, model) for owner, model in others if wanted & marks(owner, model.id)]

    def _describe(self, provider: Provider, model: Model) -> dict[str, Any]:
        facts = self.facts(provider, model).by_field()
        return {
            "id": model.public_id,
            "provider": provider.name,
            "upstreamId": model.id,
            **{name: fact.value for name, fact in facts.items()},
            "limitSources": {"input": facts[INPUT].source, "output": facts[OUTPUT].source},
            "sources": {name: fact.source for name, fact in facts.items()},
            "shownInVSCode": model.is_user_selectable,
        }

    def _is_shared(self, provider: Provider, name: str) -> bool:
        (counted, catalog, names), current = self._names, self._catalog.value
        if counted is not provider or catalog is not current:
            matches = {model.id: self.public(provider, model) for model in provider.models if not model.name}
            names = Counter(match.model.name for match in matches.values() if match)
            self._names = provider, current, names
        return names[name] > 1
