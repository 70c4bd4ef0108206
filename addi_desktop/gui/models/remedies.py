"""The way from the cause of a failure to the place where it is mended."""

from typing import NamedTuple

from addi_desktop.gui.context import Page
from addi_desktop.gui.models.operations import Operations
from addi_desktop.gui.widgets import Handler
from addi_desktop.i18n import tr

_OF_THE_KEY = ("auth", "client_refused")
_OF_THE_MODEL = ("unknown_model", "no_vision", "no_tools", "rejected", "context_overflow")
#: No setting mends these, but another model can answer meanwhile.
_PASSING = ("rate_limit", "overloaded", "server_error", "stalled", "cut", "empty_reply", "bad_tool_call")
_OF_THE_PROMPT = ("content_filter", "over_rate_limit")


class Remedy(NamedTuple):
    text: str
    apply: Handler


class Remedies:
    def __init__(self, page: Page, operations: Operations) -> None:
        self._page, self._operations = page, operations

    def of(self, cause: str, provider_id: str, model_id: str) -> Remedy | None:
        """Without an upstream `model_id`, the failure is that of all the provider's models."""
        page, provider = self._page, self._page.home.config.value.provider(provider_id)
        if not provider or cause in _OF_THE_PROMPT:
            return None
        refs = [(provider.id, model.sid) for model in provider.models if model_id in ("", model.id)]
        access = page.home.vault.access(provider)
        if cause in _OF_THE_KEY and not (access.more_keys or access.key_variable):
            return Remedy(tr("Change API key…"), lambda: page.spawn(self._operations.set_key(provider_id)))
        if cause in _OF_THE_MODEL and model_id:
            return Remedy(tr("Edit model"), lambda: page.reveal(refs[0])) if refs else None
        if cause in _PASSING and refs:
            return Remedy(tr("Add fallback…"), lambda: page.spawn(self._operations.add_fallback(refs)))
        return Remedy(tr("Open provider"), lambda: page.reveal((provider_id, None)))
