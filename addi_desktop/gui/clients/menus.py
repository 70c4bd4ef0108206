"""The tray's switch for each connected agent's model."""

import asyncio
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from addi_desktop.clients.terminal.agent import TerminalAgent
from addi_desktop.errors import AddiError
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.widgets import menu_text
from addi_desktop.i18n import language, tr

#: More models than this are grouped by provider.
MOST_UNGROUPED = 20


class ModelMenus:
    """They stand in `menu`, above `before`."""

    def __init__(self, context: GuiContext, menu: QMenu, before: QAction) -> None:
        self._context, self._menu, self._before = context, menu, before
        self._menus: list[QMenu] = []
        self._source: object = None

    def refresh(self) -> None:
        config, agents = self._context.home.config.value, self._context.service.agents
        chosen = {agent: record.model for agent, record in agents.connected.items()}
        if (source := (config, chosen, language())) == self._source:
            return
        self._source = source
        for old in self._menus:
            self._menu.removeAction(old.menuAction())
            old.deleteLater()
        self._menus = [self._build(agent, model, agents.models()) for agent, model in chosen.items()]

    def _build(self, agent: TerminalAgent, chosen: str, models: list[str]) -> QMenu:
        title = tr("{name}: {state}", name=agent.title, state=chosen or tr("Not one of Addi's"))
        menu, groups = QMenu(menu_text(title), self._menu), dict[str, QMenu]()
        for model in models:
            found = self._context.home.config.value.find(model)
            place = menu
            if found and len(models) > MOST_UNGROUPED:
                place = groups[found[0].id] = groups.get(found[0].id) or menu.addMenu(menu_text(found[0].name))
            item = place.addAction(menu_text(model), partial(self._pick, agent, model))
            item.setCheckable(True)
            item.setChecked(model == chosen)
        self._menu.insertMenu(self._before, menu)
        return menu

    def _pick(self, agent: TerminalAgent, model: str) -> None:
        async def switch() -> None:
            try:
                await asyncio.to_thread(self._context.service.agents.switch, agent, model)
            except AddiError:
                self._context.opened.emit("clients")
                raise
            finally:
                self._source = None  # The click has moved a tick, whatever came of it.
                self._context.poke()

        self._context.spawn(self._menu, switch())
