"""The provider form."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from addi_desktop.config.endpoints import (
    address_secrets,
    clean_proxy,
    origin,
    refuse_own_address,
    visible,
    with_address_secrets,
)
from addi_desktop.config.home import address_changed
from addi_desktop.config.money import number_text, parse_multiplier
from addi_desktop.config.parsing import clean_variable
from addi_desktop.config.presets import BLANK, Preset, complete_endpoint
from addi_desktop.config.secrets.access import Access, ApiKey
from addi_desktop.config.types import Provider, ProviderType, new_id, required
from addi_desktop.errors import InvalidInput
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.fields import Rows
from addi_desktop.gui.models.balance import BalanceView
from addi_desktop.gui.models.form import Form, body_text, headers_text, only_typed
from addi_desktop.gui.models.key_list import KeyEntry, KeyList, clean_entries
from addi_desktop.gui.models.preset_input import PresetInput
from addi_desktop.gui.widgets import Choice, Fold, button, line_edit
from addi_desktop.i18n import Phrase, tr
from addi_desktop.llm.errors import cause_text
from addi_desktop.masking import HIDDEN

_TYPES = {
    "generic": Phrase("OpenAI-compatible"),
    "openai": "OpenAI",
    "anthropic": "Anthropic",
    "google": "Google Gemini",
    "deepseek": "DeepSeek",
    "zhipu-ai": Phrase("Zhipu"),
    "minimax": "MiniMax",
}
WIRES = {
    "": Phrase("As the type implies"),
    "chat": "OpenAI Chat Completions",
    "responses": "OpenAI Responses",
    "messages": "Anthropic Messages",
    "gemini": "Gemini",
}


class ProviderForm(Form):
    """`fetching` asks for the model list of the saved provider."""

    fetching = Signal()

    def __init__(self, parent: QWidget, context: GuiContext, presets: PresetInput, provider_id: str = "") -> None:
        super().__init__(parent, context, (provider_id or new_id(), None))
        self._blank = Provider.model_construct(id=self.ref[0], name="", api_endpoint="")
        main, more, self.keys = Rows(self.fields), Rows(self.fields), KeyList()
        self.presets = presets
        self.presets.chosen.connect(self._apply_preset)
        main.addRow(self.presets)
        self.name = main.add(tr("Name"), line_edit(), required)
        self.endpoint = main.add(tr("Endpoint"), line_edit("https://api.example.com/v1"), self._endpoint)
        self.presets.filled.connect(partial(setattr, self.endpoint, "raw"))
        self.key = main.add(tr("API key"), self.keys, self._keys)
        self.balance = BalanceView(context, self.ref[0])
        main.place(tr("Balance"), self.balance)
        self.balance.shown.connect(partial(main.setRowVisible, main.rowCount() - 1))
        self.type = main.add(tr("Type"), Choice((name, _TYPES[name]) for name in get_args(ProviderType)))
        self.models = Choice()
        self.models.setEditable(True)
        self.default_model = main.add(
            tr("Default model"), self.models, visible, hint=tr("Optional. VS Code lists it first.")
        )
        self.description = main.add(tr("Description"), line_edit(), visible)
        self.website = main.add(tr("Website"), line_edit(), visible)
        (self.enabled,) = main.ticks(tr("Options"), tr("Switched on"))
        hint = tr("Reads the key from this environment variable instead.")
        self.variable = more.add(tr("Key variable"), line_edit("MY_API_KEY"), clean_variable, hint=hint)
        self.wire = more.add(tr("Protocol"), Choice(WIRES.items()))
        hint = tr("Blank for the system's proxy, “direct” for none, or an http:// or socks5:// address.")
        self.proxy = more.add(tr("Network proxy"), line_edit(), clean_proxy, hint=hint)
        hint = tr("For a relay that charges a multiple of each model's price. Blank is 1.")
        self.multiplier = more.add(tr("Price multiplier"), line_edit("1"), parse_multiplier, hint=hint)
        self.headers, self.body = self.add_extras(more)
        self.advanced = Fold(tr("Advanced"), more)
        self.keys.revealing.connect(lambda: context.spawn(self, self._reveal()))
        self.variable.edited.connect(lambda: self.keys.setEnabled(not self.variable.raw.strip()))
        self.arrange(main, self.advanced, buttons=(button(tr("Fetch models…"), self.fetching.emit),))
        self.advanced.set_open(not context.has_keyring or any(field.raw for field in self.fields[-6:]))
        self.setFocusProxy(self.name.widget if provider_id else self.presets)
        self.balance.refresh(is_in_view=True)

    def stored(self) -> tuple[Provider, object] | None:
        provider = self.home.config.value.provider(self.ref[0])
        return (provider, (self.home.vault.grant(provider), self.home.vault.hints(provider))) if provider else None

    def refresh(self) -> None:
        super().refresh()
        self.balance.refresh(self.isVisible())
        self._show_key_states()

    def fill(self) -> None:
        saved = self.home.config.value.provider(self.ref[0])
        provider = self._base = saved or self._blank
        access = self.home.vault.access(saved) if saved else Access()
        self.title.setText(provider.name or tr("New provider"))
        self.presets.show_for(provider.api_endpoint)
        self.name.raw, self.endpoint.raw, self.type.raw = provider.name, provider.api_endpoint, provider.provider_type
        self.description.raw, self.website.raw, self.wire.raw = (
            provider.description,
            provider.website,
            provider.wire or "",
        )
        self.models.clear()
        self.models.addItems(list(dict.fromkeys(model.id for model in provider.models)))
        self.default_model.raw, self.enabled.raw = provider.default_model, provider.enabled
        self.keys.hints = self.home.vault.hints(saved) if saved else ()
        self.keys.raw = [KeyEntry(key.value, key.label, place) for place, key in enumerate(access.keys)]
        self.variable.raw, self.proxy.raw = access.key_variable, access.proxy
        self._filled_keys, self._revision = self.keys.raw, self.home.vault.grant(provider).revision
        self.keys.hide_keys()
        self._show_key_states()
        self.multiplier.raw = "" if provider.price_multiplier == 1 else number_text(provider.price_multiplier)
        self.saved_headers = provider.extra_header
        self.headers.raw, self.body.raw = headers_text(provider.extra_header), body_text(provider.extra_body)

    async def write(self) -> None:
        if (saved := self.home.config.value.provider(self.ref[0])) and not saved.api_endpoint:
            await self._reveal()  # Secrets imported without an address go to the first one that the user enters.
        values = {
            "name": self.name.value,
            "api_endpoint": self.endpoint.value,
            "provider_type": self.type.value,
            "wire": self.wire.value or None,
            "default_model": self.default_model.value,
            "description": self.description.value,
            "enabled": self.enabled.value,
            "website": self.website.value,
            "price_multiplier": self.multiplier.value,
            "extra_header": self.headers.value,
            "extra_body": self.body.value,
        }
        stored = self.home.config.value.provider(self.ref[0])
        provider = only_typed(self._base, (stored or self._base).model_copy(update=values), stored)
        if origin(provider.api_endpoint) != origin(self.endpoint.value):  # The secrets here were meant for the old one.
            self.endpoint.raw = provider.api_endpoint
            raise address_changed(provider)
        access = Access("", self.variable.value, self.proxy.value).with_keys(await self._keys_to_save(provider))
        await self.context.with_keys(self, partial(self.home.save_provider, provider, access))

    async def _keys_to_save(self, provider: Provider) -> Sequence[ApiKey]:
        vault, entries, keys = self.home.vault, self.key.value, []
        if vault.grant(provider).revision not in (self._revision, ""):  # Its keys may have other places now.
            now = vault.access(provider)
            if self.keys.raw == self._filled_keys:
                return now.keys
            if (now.more_keys or entries[1:]) and any(entry.text == HIDDEN for entry in entries):
                raise InvalidInput(
                    Phrase("Nothing was saved: the keys have just been changed. Press Revert to see them.")
                )
        for place, (text, label, saved_at) in enumerate(entries):
            if text == HIDDEN and saved_at not in (place, None):
                text = await self.context.with_keys(self, partial(vault.saved_key, provider, saved_at))
            keys.append(ApiKey(text, label))
        return keys

    def _show_key_states(self) -> None:
        """A lone key's state is its provider's."""
        saved, states = self.home.config.value.provider(self.ref[0]), dict[int, list[str]]()
        for rest in self.context.service.health.troubles(saved) if saved else ():
            if rest.key is not None and rest.keys > 1:
                states.setdefault(rest.key, []).append(" · ".join(filter(None, (rest.model, cause_text(rest.cause)))))
        self.keys.show_states({place: "\n".join(lines) for place, lines in states.items()})

    def _endpoint(self, text: str) -> str:
        if blank := BLANK.search(text):
            raise InvalidInput(Phrase("Replace {part} in the address with your own.", part=blank[0]))
        refuse_own_address(endpoint := complete_endpoint(text), self.home.state.value.port)
        return endpoint

    def _keys(self, typed: Sequence[KeyEntry]) -> list[KeyEntry]:
        saved, moved_from = self.home.config.value.provider(self.ref[0]), ""
        with suppress(InvalidInput):
            if saved and origin(saved.api_endpoint) != origin(self.endpoint.value):
                moved_from = origin(saved.api_endpoint)
        entries = [] if self.variable.raw.strip() else clean_entries(typed)
        others = self.endpoint.raw + self.headers.raw + self.proxy.raw
        if (
            saved
            and moved_from
            and self.home.vault.grant(saved).names
            and HIDDEN in "".join(entry.text for entry in entries) + others
        ):
            phrase = Phrase(
                "The saved secrets belong to {origin}. Enter them for the new address, or press Show to reuse them.",
                origin=moved_from,
            )
            raise InvalidInput(phrase)
        return entries

    def _apply_preset(self, preset: Preset) -> None:
        """A name that the user has typed stays."""
        if self.name.raw in ("", *(str(other.name) for other in self.presets.presets)):
            self.name.raw = str(preset.name)
        self.endpoint.raw, self.website.raw = preset.endpoint, preset.website
        self.type.raw, self.wire.raw = preset.type, preset.wire or ""

    async def _reveal(self) -> None:
        if saved := self.home.config.value.provider(self.ref[0]):
            provider, access = await self.context.with_keys(self, partial(self.home.vault.reveal, saved))
            was_dirty, hidden = self.is_dirty, self.home.vault.access(saved)
            for field, before, after in (
                (self.proxy, hidden.proxy, access.proxy),
                (self.headers, headers_text(saved.extra_header), headers_text(provider.extra_header)),
            ):
                if field.raw == before:
                    field.raw = after
            if HIDDEN in self.endpoint.raw:
                self.endpoint.raw = with_address_secrets(self.endpoint.raw, address_secrets(provider.api_endpoint))
            self.keys.put_in(access.keys)
            self.key.check()
            if not was_dirty:
                self.mark_clean()
