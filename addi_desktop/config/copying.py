"""What of a model still holds at another provider."""

from addi_desktop.config.home import Home
from addi_desktop.config.parsing import is_secret_header
from addi_desktop.config.shared import type_in
from addi_desktop.config.types import EFFORTS, INPUT, NAME, OUTPUT, TICKS, WINDOW, Model, Origin, Provider, new_id


def copy_for(home: Home, model: Model, target: Provider) -> Model:
    """Secret headers, the price and the fallbacks were given for the first provider alone, and stay behind.

    What was listed or measured there gives way to the catalogue, and never counts as found at the target.
    """
    copy = model.model_copy(deep=True, update={"sid": new_id(), "public_id": "", "price": None})
    copy.extra_header = {name: value for name, value in copy.extra_header.items() if not is_secret_header(name, value)}
    copy.point_at({})
    copy.origins.pop(NAME, None)
    is_known = home.knowledge.public(target, copy) is not None
    if WINDOW not in model.origins or model.source_of(WINDOW) != "typed":
        type_in(copy, WINDOW, None)
    for name in (INPUT, OUTPUT, EFFORTS, *TICKS):
        if model.source_of(name) in ("typed", "assumed"):
            continue
        if name in (INPUT, OUTPUT):
            copy.origins[name] = Origin(source="assumed")
        elif is_known:
            type_in(copy, name, None)
        else:
            copy.origins.pop(name)
    return copy
