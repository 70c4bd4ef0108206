"""What the commands do to the selected providers and models: ask what is needed, then make one undoable change."""

import asyncio
from collections.abc import Sequence
from functools import partial

from addi_desktop.config import undoable
from addi_desktop.config.home import Home, Ref, saved_provider
from addi_desktop.config.parsing import clean_key
from addi_desktop.config.types import Provider, required
from addi_desktop.gui.context import Page
from addi_desktop.gui.dialogs import ask_secret
from addi_desktop.gui.models.form_pane import FormPane
from addi_desktop.gui.models.history import UndoHistory
from addi_desktop.gui.models.picker import pick
from addi_desktop.gui.models.tree import ModelTree
from addi_desktop.gui.widgets import button, copy_text
from addi_desktop.i18n import tr


class Operations:
    def __init__(self, page: Page, tree: ModelTree, pane: FormPane, history: UndoHistory) -> None:
        self._page, self._tree, self._pane, self._history, self._home = page, tree, pane, history, page.home

    def is_any_on(self) -> bool:
        return any(provider.enabled for provider in self._providers())

    def is_any_shown(self) -> bool:
        return any(m.is_user_selectable for _, m in undoable.models_in(self._home.config.value, self._tree.models))

    async def edit(self) -> None:
        if len(self._tree.selected) == 1:
            await self._pane.edit(self._tree.selected[0], focus=True)
        elif self._pane.form:
            self._pane.form.setFocus()

    async def fetch(self, provider_id: str) -> None:
        provider = self._home.config.value.provider(provider_id)
        from addi_desktop.gui.models.fetch import fetch_models

        added = provider and await fetch_models(self._page, self._page.context, provider)
        if added and not (self._page.service.has_clients or self._pane.is_dirty):
            await self._pane.edit(None)  # The guide shows the step that is left.

    async def copy_ids(self) -> None:
        copy_text("\n".join(self._tree.row_of(ref).names for ref in self._tree.models))

    async def set_key(self, provider_id: str) -> None:
        provider = saved_provider(self._home.config.value, provider_id)
        text = tr("Paste the key for {provider} ({url}).", provider=provider.name, url=provider.api_endpoint)
        if self._home.vault.access(provider).more_keys:
            text += "\n" + tr("It replaces the first of its keys. Change the others in the provider's form.")
        if key := await ask_secret(self._page, tr("API key"), text, tr("API key"), lambda t: required(clean_key(t))):
            save = partial(self._home.set_key, provider.id, key, provider.api_endpoint)
            await self._page.context.with_keys(self._page, save)

    async def verify(self) -> None:
        """Several selected models, or else those that are shown of the selected provider, or of all."""
        from addi_desktop.gui.models.verify_all import verify_all

        selected, refs = self._tree.selected, self._tree.models
        if len(selected) < 2:
            refs = [ref for ref in self._tree.shown if ref[1] and (not selected or ref[0] == selected[0][0])]
        if await self._pane.may_leave():
            await verify_all(self._page, self._page.context, self._history, refs, hidden=len(selected) > 1)

    async def toggle(self) -> None:
        hides = self.is_any_shown()
        work = partial(undoable.set_visible, self._home, self._tree.models, not hides)
        await self._history.run(work, lambda x: tr("Hid {what}.", what=x) if hides else tr("Unhid {what}.", what=x))

    async def switch(self) -> None:
        def words(what: str) -> str:
            return tr("Switched off {what}.", what=what) if is_on else tr("Switched on {what}.", what=what)

        ids, is_on = [provider.id for provider in self._providers()], self.is_any_on()
        await self._history.run(partial(undoable.set_enabled, self._home, ids, not is_on), words)

    async def add_fallback(self, refs: Sequence[Ref]) -> None:
        if not await self._pane.may_leave():
            return
        options = await asyncio.to_thread(_fallbacks_for, self._home, refs)
        text = tr(
            "When a selected model and its present fallbacks fail, the prompt goes to the model that you pick here."
        )
        if chosen := await pick(self._page, tr("Add fallback"), text, tr("Add"), options):
            work = partial(undoable.add_fallback, self._home, refs, chosen)
            if not (await self._history.run(work, lambda what: tr("Added a fallback to {what}.", what=what))).refs:
                self._history.say(tr("They have that fallback already."))

    async def copy_to(self) -> None:
        def words(what: str) -> str:
            return tr("Copied {what} to {provider}.", what=what, provider=name)

        refs, sources = self._tree.models, self._providers()
        providers = [provider for provider in self._home.config.value.providers if [provider] != sources]
        options: dict[Ref, str] = {(p.id, None): f"{p.name} · {p.api_endpoint}" for p in providers}
        text = tr("Keys, secret headers, prices and fallbacks stay behind. Ids that it already has are skipped.")
        if not await self._pane.may_leave():
            return
        if chosen := await pick(self._page, tr("Copy to another provider"), text, tr("Copy"), options):
            name = next(provider.name for provider in providers if provider.id == chosen[0])
            if not (await self._history.run(partial(undoable.copy_to, self._home, refs, chosen[0]), words)).refs:
                self._history.say(tr("{provider} has these models already.", provider=name))

    async def duplicate(self) -> None:
        work = partial(undoable.duplicate, self._home, self._tree.selected[0])
        if await self._pane.may_leave():
            done = await self._history.run(work, lambda what: tr("Added {what}.", what=what))
            await self._pane.edit(done.refs[0], focus=True)

    async def delete(self) -> None:
        work = partial(undoable.delete, self._home, self._tree.whole)
        if await self._pane.may_leave():
            await self._history.run(work, lambda what: tr("Deleted {what}.", what=what), is_deletion=True)

    async def shift(self, down: bool) -> None:
        refs = self._tree.whole
        refs = [ref for ref in refs if not ref[1]] or refs
        if self._may_move(refs[0]):
            await self._history.run(partial(undoable.shift, self._home, refs, down, self._tree.shown), _moved)
            self._tree.follow_current()

    async def move(self, beside: Ref, after: bool) -> None:
        if self._may_move(beside):
            await self._history.run(partial(undoable.move, self._home, self._tree.whole, beside, after), _moved)

    def _may_move(self, ref: Ref) -> bool:
        def stop_sorting() -> None:
            self._history.dismiss()
            self._page.spawn(asyncio.to_thread(self._home.set_settings, sort_by="none"))

        if is_sorted := self._home.config.value.settings.sorts("models" if ref[1] else "providers"):
            self._history.say(tr("A sorted list cannot be reordered."), button(tr("Stop sorting"), stop_sorting))
        return not is_sorted

    def _providers(self) -> list[Provider]:
        ids = {provider_id for provider_id, _ in self._tree.selected}
        return [provider for provider in self._home.config.value.providers if provider.id in ids]


def _moved(what: str) -> str:
    return tr("Moved {what}.", what=what)


def _fallbacks_for(home: Home, refs: Sequence[Ref]) -> dict[Ref, str]:
    """For one model, the same one at other providers comes first."""
    config = home.config.value
    lone = list(undoable.models_in(config, refs)) if len(refs) == 1 else []
    same = [pair for provider, model in lone for pair in home.knowledge.same_elsewhere(provider, model.id)]
    offered = (pair for pair in (*same, *config.offered_models()) if [(pair[0].id, pair[1].sid)] != refs)
    return {(provider.id, model.sid): f"{model.public_id} · {provider.name}" for provider, model in offered}
