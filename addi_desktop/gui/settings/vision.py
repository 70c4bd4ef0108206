"""The choice of the model that describes images."""

from PySide6.QtCore import QSignalBlocker

from addi_desktop.config.home import Home
from addi_desktop.gui.sorting import name_order
from addi_desktop.gui.widgets import Choice
from addi_desktop.i18n import tr


class VisionChoice(Choice):
    def __init__(self, home: Home) -> None:
        super().__init__()
        self._home = home
        self._listed: object = None

    def refresh(self) -> None:
        """The saved choice is always among the options, even if it cannot describe images now."""
        home, config = self._home, self._home.config.value
        chosen = config.settings.vision_model
        if (source := (config.providers, chosen, home.catalog.value if config.providers else None)) == self._listed:
            return
        self._listed = source
        with QSignalBlocker(self):
            self.clear()
            self.addItem(tr("Off"), "")
            for provider, model in sorted(config.offered_models(), key=lambda pair: name_order(pair[1].public_id)):
                if home.knowledge.facts(provider, model).vision:
                    self.addItem(f"{model.public_id} · {provider.name}", model.public_id)
            if self.findData(chosen) < 0:
                self.addItem(chosen, chosen)
            self.setCurrentIndex(self.findData(chosen))

    @property
    def hint(self) -> str:
        if not self._home.config.value.settings.vision_model:
            return tr("Pick a model with vision. The images then go to its provider.")
        if describer := self._home.knowledge.describer():
            return tr("The images go to {provider}.", provider=describer[0].name)
        return tr("This model is missing, is switched off or has no vision. Pick another.")
