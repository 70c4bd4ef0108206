"""Fetch for Azure, where requests name the user's deployments and the list has only what could be deployed."""

import re
from urllib.parse import unquote

from PySide6.QtWidgets import QWidget

from addi_desktop.config.types import Model, Provider, required
from addi_desktop.gui.dialogs import Dialog
from addi_desktop.gui.fields import Rows
from addi_desktop.gui.widgets import code_edit, label
from addi_desktop.i18n import tr


class DeploymentsDialog(Dialog):
    def __init__(self, parent: QWidget, provider: Provider) -> None:
        super().__init__(parent, tr("Models of {provider}", provider=provider.name), tr("Add"))
        self._saved = {model.id.casefold() for model in provider.models}
        text = tr(
            "Azure does not list your deployments. Enter their names from the Azure portal, one on each line."
            " A deployment named after its model gets that model's limits and abilities."
        )
        rows = Rows(self.fields)
        self._names = rows.add(tr("Deployment names"), code_edit("gpt-5", 5), _names)
        if in_address := re.search(r"/deployments/([^/?]+)", provider.api_endpoint):
            self._names.raw = unquote(in_address[1])
        self.arrange(label(text), rows)
        self._names.widget.setFocus()

    @property
    def chosen(self) -> list[Model]:
        return [Model(id=name) for key, name in self._names.value.items() if key not in self._saved]


def _names(text: str) -> dict[str, str]:
    """By their lower case, since Azure tells no two apart by that."""
    words = re.findall(r"[^\s,;，；、]+", text) or [""]
    return {name.casefold(): name for name in map(required, words)}
