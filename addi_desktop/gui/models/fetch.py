"""The dialog that lists a provider's models and lets the user tick some."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QProgressBar, QTreeWidget, QTreeWidgetItem, QWidget

from addi_desktop.config.facts import completed
from addi_desktop.config.parsing import format_tokens
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import Dialog
from addi_desktop.gui.models.tree import abilities_of
from addi_desktop.gui.widgets import button, label, restyle, row, search_box
from addi_desktop.i18n import tr

#: A list this short starts with everything ticked.
FEW = 8
TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class FetchDialog(Dialog):
    def __init__(self, parent: QWidget, context: GuiContext, provider: Provider) -> None:
        super().__init__(parent, tr("Models of {provider}", provider=provider.name), tr("Add"))
        self._context, self._provider = context, provider
        self._entries: list[tuple[Model, QTreeWidgetItem]] = []
        self.search, self.message = search_box(tr("Search models")), label()
        self._progress = QProgressBar(maximum=0, textVisible=False)
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setAccessibleName(tr("Models"))
        self.list.setHeaderLabels([tr("Model id"), tr("Input"), tr("Output"), tr("Capabilities")])
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for index, width in ((1, 70), (2, 70), (3, 180)):
            self.list.setColumnWidth(index, width)
        self._retry = button(tr("Try again"), self._start)
        tools = row(
            self.search,
            button(tr("Tick all"), lambda: self._tick(TICKED)),
            button(tr("Tick none"), lambda: self._tick(UNTICKED)),
        )
        self.arrange(tools, self._progress, self.list, self.message, others=(self._retry,))
        self.resize(720, 500)
        self.search.textChanged.connect(self._filter)
        self.list.itemChanged.connect(self._count)
        self._start()

    @property
    def chosen(self) -> list[Model]:
        return [model for model, item in self._entries if item.checkState(0) == TICKED and not item.isDisabled()]

    def _start(self) -> None:
        self._progress.show()
        self._retry.hide()
        self.confirm.setEnabled(False)
        self._say(tr("Asking {provider} for its models…", provider=self._provider.name))
        self._context.spawn(self, self._fetch())

    async def _fetch(self) -> None:
        try:
            models = await self._context.call(self._context.service.list_models(self._provider))
        except AddiError as error:
            self._say(tr("{cause}\nIf this provider has no model list, add models by hand.", cause=error), "error")
            self._retry.show()
            self._progress.hide()
            return
        self._progress.hide()
        have = {model.id: model for model in self._provider.models}
        for model in sorted(models, key=lambda model: model.id.casefold()):
            saved = have.get(model.id)
            model = completed(saved, model) if saved else model
            facts = self._context.home.facts(self._provider, model)
            limits = facts.limits
            figures = (
                "?" if source == "assumed" else format_tokens(count) for count, source in (limits[::2], limits[1::2])
            )
            item = QTreeWidgetItem([model.id, *figures, " · ".join(abilities_of(facts))])
            item.setCheckState(0, TICKED if saved or len(models) <= FEW else UNTICKED)
            item.setDisabled(model == saved)
            self._entries.append((model, item))
        self.list.addTopLevelItems([item for _, item in self._entries])
        self._filter()
        self._count()

    def _filter(self) -> None:
        words = self.search.text().casefold().split()
        for model, item in self._entries:
            item.setHidden(not all(word in f"{model.id} {model.name}".casefold() for word in words))

    def _tick(self, state: Qt.CheckState) -> None:
        with QSignalBlocker(self.list):
            for _, item in self._entries:
                if not (item.isHidden() or item.isDisabled()):
                    item.setCheckState(0, state)
        self._count()

    def _count(self) -> None:
        count = len(self.chosen)
        self.confirm.setEnabled(bool(count))
        text = tr("{count} of {total} ticked", count=count, total=len(self._entries))
        self._say(text if self._entries else tr("The provider lists no models. Add them by hand."))

    def _say(self, text: str, role: str = "muted") -> None:
        self.message.setText(text)
        restyle(self.message, "role", role)
