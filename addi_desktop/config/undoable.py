"""Changes to many providers and models at once. Each is one save, and returns the way to take it back.

That way leaves alone whatever has been changed since, here or on a synced computer. All of these block.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, cast

from addi_desktop.config.copying import copy_for
from addi_desktop.config.home import Home, Ref, saved_provider
from addi_desktop.config.links import Link, link_to, typed_names
from addi_desktop.config.shared import (
    FALLBACKS,
    FAMILY,
    SHARED,
    SHOWN,
    VERSION,
    StoredEntry,
    entry_of,
    put_back,
    type_in,
)
from addi_desktop.config.types import Config, Model, Provider
from addi_desktop.errors import AddiError, InvalidInput
from addi_desktop.i18n import Phrase


class Done(NamedTuple):
    """`refs` is what was changed, added or removed. `undo` returns how many of them it could not put back in full."""

    refs: Sequence[Ref]
    undo: Callable[[], int]


class _Edited(NamedTuple):
    model_id: str
    #: By name: before and after.
    entries: dict[str, tuple[StoredEntry, StoredEntry]]


def models_in(config: Config, refs: Collection[Ref]) -> Iterator[tuple[Provider, Model]]:
    """Those that are still there, in their stored order."""
    wanted = set(refs)
    pairs = config.all_models() if wanted else ()
    return ((provider, model) for provider, model in pairs if (provider.id, model.sid) in wanted)


def change(home: Home, refs: Collection[Ref], edit: Callable[[Config, Provider, Model], Model]) -> Done:
    """Takes the shared values from what `edit` makes of each model, as it is stored at this moment."""
    edits: dict[Ref, _Edited] = {}
    with home.config.edit() as config:
        for provider, model in models_in(config, refs):
            before = {name: entry_of(model, name) for name in SHARED}
            edited = edit(config, provider, model)
            if entries := {n: (old, new) for n, old in before.items() if (new := entry_of(edited, n)) != old}:
                edits[provider.id, model.sid] = _Edited(model.id, entries)
            for name, (_, new) in entries.items():
                put_back(model, name, new)
    return Done(list(edits), partial(_change_back, home, edits))


def set_values(home: Home, refs: Collection[Ref], values: Mapping[str, Any]) -> Done:
    """By their names in `SHARED`. Fallbacks are links, and no model becomes its own."""

    def edit(config: Config, provider: Provider, model: Model) -> Model:
        defaults = {FAMILY: config.settings.default_model_family, VERSION: config.settings.default_model_version}
        for name, value in values.items():
            if name == FALLBACKS:
                model.point_at({link: link for link in value or () if link != link_to(provider.id, model.sid)})
            else:
                type_in(model, name, defaults[name] if name in defaults and not value else value)
        return model

    return change(home, refs, edit)


def links_of(config: Config, text: str) -> list[Link]:
    """For public ids with commas between them."""
    directory, links = config.directory(), []
    for name in cast(list[str], typed_names(text)):
        if len(found := directory.candidates(name)) != 1:
            raise InvalidInput(Phrase("No model has the id {id}.", id=name))
        links.append(found[0])
    return links


def add_fallback(home: Home, refs: Collection[Ref], fallback: Ref) -> Done:
    """It comes after those that each model has."""
    link = link_to(fallback[0], fallback[1] or "")

    def edit(config: Config, provider: Provider, model: Model) -> Model:
        if (provider.id, model.sid) != fallback:
            model.point_at(dict([*entry_of(model, FALLBACKS).value, (link, link)]))
        return model

    home.refresh()
    if not any(models_in(home.config.value, [fallback])):
        raise AddiError("model_not_found", Phrase("This model has been deleted in the meantime."))
    return change(home, refs, edit)


def set_visible(home: Home, refs: Collection[Ref], visible: bool) -> Done:
    entries = {SHOWN: (StoredEntry(not visible), StoredEntry(visible))}
    edits = {ref: _Edited(model.id, entries) for ref, model in home.set_visible(refs, visible).items()}
    return Done(list(edits), partial(_change_back, home, edits))


def set_enabled(home: Home, provider_ids: Collection[str], enabled: bool) -> Done:
    def undo() -> int:
        with home.config.edit() as config:
            for provider in filter(None, map(config.provider, switched)):
                provider.enabled = not enabled
        return 0

    switched = home.set_enabled(provider_ids, enabled)
    return Done([(provider_id, None) for provider_id in switched], undo)


def copy_to(home: Home, refs: Collection[Ref], target_id: str) -> Done:
    """Skips those whose id the target has."""
    copies: list[Ref] = []
    with home.config.edit() as config:
        target = saved_provider(config, target_id)
        taken = {model.id for model in target.models}
        for _, model in list(models_in(config, refs)):
            if model.id not in taken:
                taken.add(model.id)
                target.models.append(copy := copy_for(home, model, target))
                copies.append((target.id, copy.sid))
    return _added(home, copies)


def duplicate(home: Home, ref: Ref) -> Done:
    return _added(home, [home.duplicate(ref)])


def delete(home: Home, refs: Collection[Ref]) -> Done:
    """It can be undone until `Home.purge`."""

    def undo() -> int:
        home.refresh()
        # Nothing can be put back into a provider that has gone since.
        fit = [one for one in removed if isinstance(one.item, Provider) or home.config.value.provider(one.provider_id)]
        home.restore(fit)
        return len(removed) - len(fit)

    removed = home.delete(refs)
    return Done([(one.provider_id, one.item.sid if isinstance(one.item, Model) else None) for one in removed], undo)


def move(home: Home, refs: Collection[Ref], beside: Ref, after: bool) -> Done:
    """Puts providers next to a provider, or models next to another of their provider's."""

    def arrange(order: list[Ref]) -> list[Ref]:
        if beside not in order:
            return order
        at = order.index(beside) + after
        above, below = ([ref for ref in part if ref not in moving] for part in (order[:at], order[at:]))
        return [*above, *(ref for ref in order if ref in moving), *below]

    moving = set(refs)
    return _reorder(home, moving, arrange)


def shift(home: Home, refs: Collection[Ref], down: bool, among: Collection[Ref]) -> Done:
    """Moves each past its next neighbour in `among`. All others keep their places."""

    def arrange(order: list[Ref]) -> list[Ref]:
        order = list(order)
        places = [at for at, ref in enumerate(order) if ref in shown][:: -1 if down else 1]
        for ahead, behind in pairwise(places):
            if order[behind] in moving and order[ahead] not in moving:
                order[ahead], order[behind] = order[behind], order[ahead]
        return order

    moving, shown = set(refs), set(among)
    return _reorder(home, moving, arrange)


def _change_back(home: Home, edits: Mapping[Ref, _Edited]) -> int:
    left = set()
    with home.config.edit() as config:
        for provider, model in models_in(config, edits):
            edited = edits[provider.id, model.sid]
            for name, (before, after) in edited.entries.items():
                now = entry_of(model, name)
                if now == after and model.id == edited.model_id:
                    put_back(model, name, before)
                elif now != before:
                    left.add((provider.id, model.sid))
    return len(left)


def _added(home: Home, refs: Sequence[Ref]) -> Done:
    """Undoing it removes those that are as they were made, unless something else has come to name them."""

    def contents() -> dict[Ref, object]:
        config = home.config.value
        found: dict[Ref, object] = {(p.id, m.sid): m.model_dump() for p, m in models_in(config, refs)}
        whole = (provider for provider in config.providers if (provider.id, None) in refs)
        return found | {(p.id, None): (p.model_dump(), home.vault.grant(p)) for p in whole}

    def undo() -> int:
        home.refresh()
        now, named = contents(), set[Ref]()
        for own, owner in home.config.value.linking().items():
            if (own.rpartition(" ")[0], None) not in made:
                for provider_id, _, sid in (link.rpartition(" ") for link in owner.links.values()):
                    named |= {(provider_id, sid), (provider_id, None)}
        untouched = [ref for ref, content in now.items() if content == made.get(ref) and ref not in named]
        home.delete(untouched)
        return len(now) - len(untouched)

    made = contents()
    return Done(refs, undo)


def _lists(config: Config) -> Iterator[tuple[list[Any], list[Ref]]]:
    """Each list that has an order, with its items' refs."""
    yield config.providers, [(provider.id, None) for provider in config.providers]
    for provider in list(config.providers):
        yield provider.models, [(provider.id, model.sid) for model in provider.models]


def _put_in_order(items: list[Any], old: Sequence[Ref], new: Sequence[Ref]) -> None:
    by_ref = dict(zip(old, items, strict=True))
    items[:] = [by_ref[ref] for ref in new]


def _reorder(home: Home, moving: set[Ref], arrange: Callable[[list[Ref]], list[Ref]]) -> Done:
    orders: list[tuple[list[Ref], list[Ref]]] = []
    with home.config.edit() as config:
        for items, old in _lists(config):
            if (new := arrange(old)) != old:
                _put_in_order(items, old, new)
                orders.append((old, new))

    def undo() -> int:
        """Those added since keep their places. A list that was reordered since stays."""
        left = 0
        with home.config.edit() as config:
            for items, now in _lists(config):
                for before, after in orders:
                    if not (both := set(now).intersection(after)):
                        continue
                    if [ref for ref in now if ref in both] == [ref for ref in after if ref in both]:
                        earlier = (ref for ref in before if ref in both)
                        _put_in_order(items, now, [next(earlier) if ref in both else ref for ref in now])
                    else:
                        left += len(both & moving)
        return left

    return Done([ref for _, new in orders for ref in new if ref in moving], undo)
