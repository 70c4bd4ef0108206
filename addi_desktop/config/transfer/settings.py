"""The settings that an import may carry: those about models. Looks, logs and the like stay the user's own."""

from pydantic.alias_generators import to_camel, to_snake

from addi_desktop.config.transfer.spelling import Raw, Vocabulary
from addi_desktop.config.types import Settings
from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase

IMPORTED = ("default_model_family", "default_model_version", "vision_model")
_NAMES = Vocabulary(map(to_camel, IMPORTED))


def imported_settings(record: object) -> Raw:
    """Those that the file gives, by their attributes. Raises `ValueError`."""
    if not isinstance(record, dict):
        raise InvalidInput(Phrase("{field} has a wrong type or value", field="settings"))
    given = {
        name: str(value) if type(value) in (int, float) else value
        for name, value in _NAMES.fields(record).items()
        if name in map(to_camel, IMPORTED)
    }
    checked = Settings.model_validate(given)
    return {name: getattr(checked, name) for name in map(to_snake, given)}
