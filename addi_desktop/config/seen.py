"""The ids that each provider listed when it was last asked. They stay out of the state, which is saved often."""

from pydantic import Field

from addi_desktop.config.home import Home
from addi_desktop.config.store import Document, Store, Stored
from addi_desktop.config.types import Provider


class SeenList(Stored):
    endpoint: str
    ids: list[str]


class SeenLists(Document):
    #: By the provider's id.
    lists: dict[str, SeenList] = Field(default_factory=dict)


def swap_seen(home: Home, provider: Provider, ids: set[str], keep: set[str]) -> set[str] | None:
    """Stores these ids, and returns the earlier ones if there are any for this address. Those in `keep` stay on."""
    with Store(SeenLists, home.paths.state / "listed.json", home.paths.state).edit() as seen:
        last = seen.lists.get(provider.id)
        before = set(last.ids) if last and last.endpoint == provider.api_endpoint else None
        seen.lists = {name: entry for name, entry in seen.lists.items() if home.config.value.provider(name)}
        seen.lists[provider.id] = SeenList(endpoint=provider.api_endpoint, ids=sorted(ids | keep & (before or set())))
    return before
