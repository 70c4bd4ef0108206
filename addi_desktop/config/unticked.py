"""Boxes that were stored unticked with no origin, as by 0.1.0, where nobody may have chosen so.

They stand. Where the catalogue would tick one, the user is asked, and the answer gives the box an origin.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from addi_desktop.config.home import Home
from addi_desktop.config.types import THINKING, VISION, Model


class Unticked(NamedTuple):
    public_id: str
    provider: str
    tick: str


def unticked(home: Home) -> list[Unticked]:
    return [
        Unticked(model.public_id, provider.name, name)
        for provider, model in home.config.value.offered_models()
        for name in (VISION, THINKING)
        if _is_unanswered(model, name)
        and (match := home.knowledge.public(provider, model))
        and (match.model.vision if name == VISION else match.model.thinking)
    ]


def answer(home: Home, offered: Sequence[Unticked], accepted: Collection[Unticked]) -> None:
    """Those accepted follow the catalogue from now on, and the rest count as typed. This blocks."""
    with home.config.edit() as config:
        models, wanted = {model.public_id: model for _, model in config.all_models()}, set(accepted)
        for box in offered:
            if (model := models.get(box.public_id)) and _is_unanswered(model, box.tick):
                model.open_tick(box.tick) if box in wanted else model.set_tick(box.tick, False)


def _is_unanswered(model: Model, name: str) -> bool:
    return name not in model.origins and not model.tick(name)
