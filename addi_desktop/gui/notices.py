"""The banners across the top of the window: what needs the user, and what has just failed."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtWidgets import QWidget

from addi_desktop.config.secrets.waiting import NO_ANSWER
from addi_desktop.gui.conflicts import ask_about_conflicts, title_of
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.transfer import Exchange
from addi_desktop.gui.unticked import Suggestion
from addi_desktop.gui.widgets import Banner, button, clear, column
from addi_desktop.i18n import tr


class Notice(NamedTuple):
    text: str
    kind: str
    remedy: str = ""
    apply: Callable[[], Coroutine[Any, Any, object]] | None = None
    #: What dismissing it does, beyond hiding it for now.
    decline: Callable[[], Coroutine[Any, Any, object]] | None = None


class Notices(QWidget):
    def __init__(self, context: GuiContext) -> None:
        super().__init__()
        self._context, self._layout = context, column(spacing=1)
        self._latest: Notice | None = None
        self._dismissed: set[str] = set()
        self.texts: list[str] = []
        self._exchange = Exchange(self, context, results := column(spacing=1))
        self._offer = Suggestion(self, context.home)
        self.setLayout(column(self._layout, results, spacing=0))
        context.changed.connect(self.refresh)
        context.failed.connect(self.show_failure)

    def show_failure(self, text: str, kind: str = "error") -> None:
        self._latest = Notice(text, kind)
        self._dismissed.discard(text)
        self.refresh()

    def refresh(self) -> None:
        notices: dict[str, Notice] = {}
        for notice in self._current():
            if notice.text not in self._dismissed:
                notices.setdefault(notice.text, notice)
        if list(notices) != self.texts:
            self.texts = list(notices)
            clear(self._layout)
            for text, kind, remedy, apply, decline in notices.values():
                buttons = [button(remedy, partial(self._apply, apply))] if apply else []
                close = partial(self._apply, decline) if decline else partial(self._dismiss, text)
                self._layout.addWidget(Banner(text, kind, *buttons, on_close=close))

    def _current(self) -> Iterator[Notice]:
        service, home = self._context.service, self._context.home
        for store in (home.config, home.state):
            if store.problem and store.problem.code == "file_damaged" and store.last_good.exists():
                yield Notice(str(store.problem), "error", tr("Restore"), partial(self._restore, store.restore))
            elif store.problem:
                yield Notice(str(store.problem), "error")
        if conflicts := home.config.conflicts():
            fields = title_of(home.config.value, conflicts[0])
            fields += f" (+{len(conflicts) - 1})" if len(conflicts) > 1 else ""
            text = tr(
                "Changed on two computers at once: {fields}. Both values are kept until you choose.", fields=fields
            )
            yield Notice(text, "warning", tr("Choose…"), partial(ask_about_conflicts, self, self._context))
        for stray in home.config.strays()[:1]:
            text = tr("Another version of the config could not be merged. It is kept as {path}.", path=stray)
            yield Notice(text, "warning", tr("Review…"), partial(self._exchange.review, stray))
        if service.keyring_calls.is_blocked:
            yield Notice(str(NO_ANSWER), "warning")
        open_key_file, key_file = partial(self._context.open_key_file, self), home.vault.key_file
        if key_file.is_locked:
            text = tr("The key file is locked, so providers that need a key cannot be used yet.")
            yield Notice(text, "warning", tr("Unlock…"), open_key_file)
        elif not (self._context.has_keyring or key_file.passphrase):
            text = tr("No keyring was found. Keep keys in an encrypted key file, or in environment variables.")
            yield Notice(text, "warning", tr("Set up key file…"), open_key_file)
        for problem in filter(None, (service.host.moved, service.journal.problem, *service.client_problems)):
            yield Notice(str(problem), "warning")
        if self._offer.boxes:
            text = tr("The catalogue knows of vision or thinking in models where it is not ticked.")
            yield Notice(text, "info", tr("Review…"), self._offer.review, self._offer.decline)
        if self._latest:
            yield self._latest

    def _apply(self, remedy: Callable[[], Coroutine[Any, Any, object]]) -> None:
        self._context.spawn(self, remedy())

    async def _restore(self, restore: Callable[[], object]) -> None:
        aside = await asyncio.to_thread(restore)
        self.show_failure(tr("The last good copy is back. The damaged file is kept as {path}.", path=aside), "info")

    def _dismiss(self, text: str) -> None:
        self._dismissed.add(text)
        self.refresh()
