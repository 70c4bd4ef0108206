"""The dialog that lists a provider's models and lets the user tick some."""

import asyncio
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QHeaderView, QProgressBar, QTreeWidget, QTreeWidgetItem, QWidget

from addi_desktop.activity.pricing import tariff_of
from addi_desktop.config.facts import completed
from addi_desktop.config.money import SIGNS, number_text
from addi_desktop.config.parsing import format_tokens
from addi_desktop.config.presets import is_azure
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import Dialog, shown
from addi_desktop.gui.models.deployments import DeploymentsDialog
from addi_desktop.gui.models.rows import SLICE, TURN_SECONDS, abilities_of
from addi_desktop.gui.theme import colour
from addi_desktop.gui.widgets import button, frame, label, restyle, row, search_box, tooltip
from addi_desktop.i18n import tr
from addi_desktop.llm.offers import ModelOffer, Offered

#: A list this short starts with everything ticked.
FEW = 8
TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


async def fetch_models(parent: QWidget, context: GuiContext, provider: Provider) -> bool:
    """Asks which models to add, and saves them. Returns whether the user agreed."""
    home, is_listed = context.home, not is_azure(provider.api_endpoint)
    dialog = FetchDialog(parent, context, provider) if is_listed else DeploymentsDialog(parent, provider)
    if not await shown(dialog):
        return False
    chosen, saved = dialog.chosen, home.config.value.provider(provider.id)
    if isinstance(dialog, FetchDialog) and dialog.new_endpoint and saved:
        moved = saved.model_copy(update={"api_endpoint": dialog.new_endpoint})
        await context.with_keys(parent, partial(home.save_provider, moved, home.vault.access(saved)))
    await asyncio.to_thread(home.save_models, provider.id, chosen)
    return True


class _OfferedItem(QTreeWidgetItem):
    """`model` is what ticking it would save, if that is anything."""

    def __init__(self, context: GuiContext, provider: Provider, offered: Offered) -> None:
        listed, saved = offered.listed, offered.saved
        model = completed(saved, listed) if saved and listed else saved or listed
        self.model = None if model == saved else model
        self.is_rare = not saved and (offered.retired or not offered.chats)
        note, tip, tone = _note(offered, is_changed=bool(saved and self.model))
        facts = _facts(context, provider, model) if model else ["", "", "", ""]
        super().__init__([offered.id, note, *facts, offered.released[:10]])
        self.words = f"{offered.id} {model.name if model else ''} {note} {facts[2]}".casefold()
        self.setCheckState(0, TICKED if saved else UNTICKED)
        self.setDisabled(not self.model)
        self.setToolTip(0, tooltip(offered.id))
        self.setToolTip(1, tooltip(tip))
        self.setForeground(1, colour(tone))


def _note(offered: Offered, is_changed: bool) -> tuple[str, str, str]:
    """Its text, its tool tip and its colour."""
    if offered.mark == "gone":
        return tr("Gone"), tr("The provider no longer lists it."), "error"
    if offered.mark == "unlisted":
        return tr("Not listed"), tr("It may work all the same: some lists leave models out."), "warning"
    if offered.retired:
        return tr("Retired"), "", "warning"
    if not offered.chats:
        return tr("Not for chat"), "", "muted"
    if is_changed:
        return tr("Changed"), tr("The list now gives other limits or abilities. Add saves them."), "good"
    if offered.mark == "new":
        return tr("New"), tr("It was not in the list last time."), "good"
    return tr("Added") if offered.saved else "", "", "muted"


def _facts(context: GuiContext, provider: Provider, model: Model) -> list[str]:
    facts, tariff = context.home.knowledge.facts(provider, model), tariff_of(context.home, provider, model)
    limits, base = facts.limits, tariff.tiers[0]
    figures = ["?" if source == "assumed" else format_tokens(count) for count, source in (limits[::2], limits[1::2])]
    rates = (SIGNS[tariff.currency] + number_text(float(f"{rate * 1e6:.3g}")) for rate in (base.input, base.output))
    price = {"unknown": "", "local": "", "plan": tr("In the plan")}.get(tariff.source, " / ".join(rates))
    return [*figures, " · ".join(abilities_of(facts)), price]


class FetchDialog(Dialog):
    def __init__(self, parent: QWidget, context: GuiContext, provider: Provider) -> None:
        super().__init__(parent, tr("Models of {provider}", provider=provider.name), tr("Add"))
        self._context, self._provider = context, provider
        #: Where the list was found, if not at the provider's address.
        self.new_endpoint = ""
        self._items: list[_OfferedItem] = []
        self._changes = ""
        self.search, self.message, self._notice = search_box(tr("Search models")), label(), label()
        self._notice_frame = frame(row(self._notice, margin=8), "info_back")
        self._progress, self._everything = QProgressBar(maximum=0, textVisible=False), QCheckBox()
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setAccessibleName(tr("Models"))
        titles = [tr("Input"), tr("Output"), tr("Capabilities"), tr("Price in / out"), tr("Released")]
        self.list.setHeaderLabels([tr("Model id"), tr("Status"), *titles])
        self.list.headerItem().setToolTip(5, tr("For a million tokens. A relay may charge other prices."))
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._retry = button(tr("Try again"), self._start)
        tools = row(
            self.search,
            button(tr("Tick all"), lambda: self._tick(TICKED)),
            button(tr("Tick none"), lambda: self._tick(UNTICKED)),
        )
        parts = (self._notice_frame, tools, self._progress, self.list, self._everything, self.message)
        self.arrange(*parts, others=(self._retry,))
        self._notice_frame.hide()
        self._everything.hide()
        self.resize(900, 500)
        self.search.textChanged.connect(self._filter)
        self._everything.toggled.connect(self._filter)
        self.list.itemChanged.connect(self._count)
        self._start()

    @property
    def chosen(self) -> list[Model]:
        return [item.model for item in self._offered if item.model and item.checkState(0) == TICKED]

    @property
    def _offered(self) -> list[_OfferedItem]:
        return [item for item in self._items if self._everything.isChecked() or not item.is_rare]

    def _start(self) -> None:
        self._progress.show()
        self._retry.hide()
        self.confirm.setEnabled(False)
        self._say(tr("Asking {provider} for its models…", provider=self._provider.name))
        self._context.spawn(self, self._fetch())

    async def _fetch(self) -> None:
        try:
            offer = await self._context.call(self._context.service.fetch_models(self._provider))
        except AddiError as error:
            self._say(tr("{cause}\nIf this provider has no model list, add models by hand.", cause=error), "error")
            self._retry.show()
        else:
            self._explain(offer)
            await self._fill(offer)
        self._progress.hide()

    def _explain(self, offer: ModelOffer) -> None:
        if (new := offer.provider.api_endpoint) != (old := self._provider.api_endpoint):
            self.new_endpoint = new
            text = tr("{old} serves no API, but {new} does. Add also changes the endpoint to that.", old=old, new=new)
            self._notice.setText(text)
        elif offer.from_catalogue:
            self._notice.setText(tr("This provider gave no model list, so these are the catalogue's."))
        self._notice_frame.setVisible(bool(self._notice.text()))

    async def _fill(self, offer: ModelOffer) -> None:
        items: list[_OfferedItem] = []
        while some := offer.models[len(items) : len(items) + SLICE]:
            items += [_OfferedItem(self._context, offer.provider, offered) for offered in some]
            await asyncio.sleep(TURN_SECONDS)
        self._items = items
        if not self._items:
            self._say(tr("The provider lists no models. Add them by hand."))
            self.confirm.setEnabled(bool(self.new_endpoint))
        marks = [offered.mark for offered, item in zip(offer.models, self._items, strict=True) if not item.is_rare]
        if "new" in marks or "gone" in marks:
            self._changes = tr(
                "Since last time: {new} new, {gone} gone", new=marks.count("new"), gone=marks.count("gone")
            )
        for item in self._offered if len(marks) <= FEW else ():
            if item.model:
                item.setCheckState(0, TICKED)
        rare = len(self._items) - len(marks)
        self._everything.setText(tr("Show embedding, speech, image and retired models ({count})", count=rare))
        self._everything.setVisible(rare > 0)
        self.list.addTopLevelItems(self._items)
        for index in range(1, self.list.columnCount()):
            texts = {item.text(index) for item in (self.list.headerItem(), *self._items)}
            self.list.setColumnWidth(index, max(map(self.fontMetrics().horizontalAdvance, texts)) + 20)
        self._filter()

    def _filter(self) -> None:
        words, everything = self.search.text().casefold().split(), self._everything.isChecked()
        for item in self._items:
            item.setHidden((item.is_rare and not everything) or not all(word in item.words for word in words))
        self._count()

    def _tick(self, state: Qt.CheckState) -> None:
        with QSignalBlocker(self.list):
            for item in self._items:
                if item.model and not item.isHidden():
                    item.setCheckState(0, state)
        self._count()

    def _count(self) -> None:
        if not self._items:  # The message says why.
            return
        count = len(self.chosen)
        self.confirm.setEnabled(bool(count or self.new_endpoint))
        ticked = tr("{count} of {total} ticked", count=count, total=len(self._offered))
        self._say(f"{ticked} · {self._changes}" if self._changes else ticked)

    def _say(self, text: str, role: str = "muted") -> None:
        self.message.setText(text)
        restyle(self.message, "role", role)
