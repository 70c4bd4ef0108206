"""“Test connection” on the Clients page."""

import asyncio
from collections.abc import Sequence

from PySide6.QtWidgets import QSizePolicy, QWidget

from addi_desktop.clients.vscode.connections import Status
from addi_desktop.errors import AddiError
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.fields import Rows
from addi_desktop.gui.widgets import Choice, button, column, label, restyle
from addi_desktop.i18n import tr
from addi_desktop.masking import scrub


class ConnectionTrial(QWidget):
    def __init__(self, context: GuiContext) -> None:
        super().__init__()
        self._context = context
        self._task: asyncio.Task[None] | None = None
        self._ids: list[str] = []
        self._model, self._button = Choice(), button("", self._toggle)
        self._hint, self._result = label("", "muted"), label()
        self._model.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._result.hide()
        rows = Rows([])
        rows.add(tr("Model"), self._model, str, self._button)
        self.setLayout(column(self._hint, rows, self._result))

    @property
    def is_running(self) -> bool:
        return self._task is not None

    def refresh(self) -> None:
        ids = [
            model.public_id for _, model in self._context.home.config.value.offered_models() if model.is_user_selectable
        ]
        if ids != self._ids:
            self._ids, chosen = ids, self._model.currentText()
            self._model.clear()
            self._model.addItems(ids)
            self._model.setCurrentText(chosen)
        self._hint.setText(
            tr("Calls Addi as VS Code does, and asks this model for one word. That costs a few tokens.")
            if ids
            else tr("To test the connection, first add a model on the Models page, and show it in VS Code.")
        )
        self._button.setText(tr("Stop") if self.is_running else tr("Test connection"))
        self._button.setEnabled(self.is_running or (bool(ids) and self._context.service.host.is_serving))
        self._model.setEnabled(bool(ids) and not self.is_running)

    def _toggle(self) -> None:
        if self._task:
            self._task.cancel()
            self._show(tr("Cancelled"), "muted")
            return
        model = self._model.currentText()
        self._show(tr("Waiting for {model}…", model=model), "muted")
        self._task = self._context.spawn(self, self._run(model))
        self._task.add_done_callback(self._ended)
        self.refresh()

    async def _run(self, model: str) -> None:
        service = self._context.service
        try:
            passed = await self._context.call(service.try_connection(model))
        except AddiError as error:
            self._show(scrub(str(error)), "error")
            return
        except Exception:
            self._result.hide()  # The window's banner reports it.
            raise
        text = tr(
            "{model} answered through Addi in {seconds:.1f} s. Models listed: {count}.",
            model=model,
            seconds=passed.seconds,
            count=passed.models,
        )
        obstacles = _obstacles(await asyncio.to_thread(service.connections.statuses), bool(service.agents.connected))
        self._show("\n".join([text, *obstacles]), "warning" if obstacles else "good")

    def _ended(self, _task: object) -> None:
        self._task = None
        self._context.poke()

    def _show(self, text: str, role: str) -> None:
        self._result.setText(text)
        restyle(self._result, "role", role)
        self._result.show()


def _obstacles(statuses: Sequence[Status], has_agents: bool) -> list[str]:
    """An editor counts as connected only while its files have the address and the token that the test used."""
    if not has_agents and all(status.state == "disconnected" for status in statuses):
        return [tr("But no VS Code is connected yet. Press Connect.")]
    return [tr("But {editor} needs attention: see above.", editor=s.editor.name) for s in statuses if s.problem]
