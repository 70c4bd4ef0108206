"""Keeps a name in `fallbacks` or `visionModel` with the model that it was given for.

A public id can change, be freed and be given out again, also on another computer or by a release that knows nothing of
these fields. So beside each name a link is stored, which says which model it is. Whenever a config is read or saved,
the names are rewritten from their links.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from addi_desktop.config.endpoints import visible

#: A provider's id and a model's sid.
Link = str


def link_to(provider_id: str, sid: str) -> Link:
    return f"{provider_id} {sid}"


def typed_name(value: object) -> object:
    """What is no name stays, for the error to name it."""
    return visible(str(value)) if type(value) in (str, int, float) else "" if value is None else value


def typed_names(value: object) -> object:
    """A list, or text with commas between the names."""
    names = value.replace("\uff0c", ",").split(",") if isinstance(value, str) else [] if value is None else value
    return [name for name in map(typed_name, names) if name != ""] if isinstance(names, list) else value


class Directory:
    """The models of one config, by public id and by link."""

    def __init__(self, links: Mapping[str, Link]) -> None:
        self.links, self.names = links, {link: name for name, link in links.items()}
        self._folded = defaultdict[str, list[Link]](list)
        for name, link in links.items():
            self._folded[name.casefold()].append(link)

    def candidates(self, name: str) -> list[Link]:
        """The model with this id, or else those that have it in another letter case."""
        return [self.links[name]] if name in self.links else self._folded.get(name.casefold(), [])

    def follow(self, names: Iterable[str], links: Mapping[str, Link], own: Link) -> dict[str, Link]:
        """The names and links as they are now. A name whose model has gone is left out.

        One without a link has just been typed. It gets one, or if it fits no model, stays for the user to correct.
        """
        now: dict[str, Link] = {}
        for name in names:
            found = [links[name]] if name in links else self.candidates(name)
            if len(found) != 1:
                now[name] = ""
            elif found[0] in self.names and found[0] != own:
                now[self.names[found[0]]] = found[0]
        return now
