"""Keeps the quirks that were learned about one model."""

import asyncio
import logging

from addi_desktop.config.home import Home
from addi_desktop.config.state import Lessons, lesson_key
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.llm.quirks.record import QuirkValue

log = logging.getLogger(__name__)


class Notebook:
    def __init__(self, home: Home, provider: Provider, model: Model) -> None:
        self._home, self._provider, self._model = home, provider, model

    def known(self) -> list[QuirkValue]:
        return [QuirkValue(*item) for item in self._home.state.value.learned(self._provider, self._model).items()]

    def admits(self, repair: QuirkValue) -> bool:
        return True

    async def learn(self, found: list[QuirkValue]) -> None:
        def save() -> None:
            with self._home.state.edit() as state:
                state.lessons.setdefault(lesson_key(self._provider, self._model), Lessons()).repairs.update(found)

        known = self._home.state.value.learned(self._provider, self._model)
        if known | dict(found) != known:
            try:
                await asyncio.to_thread(save)
            except AddiError as error:
                log.warning("What was learned about %s could not be kept: %s", self._model.id, error)
