"""What the Models page shows until set-up is done: the three steps to a first chat."""

from PySide6.QtWidgets import QWidget

from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.widgets import Handler, button, column, frame, label, restyle, row, scrolling
from addi_desktop.i18n import tr


class Guide(QWidget):
    def __init__(self, context: GuiContext, add_provider: Handler, fetch: Handler, bring_in: Handler) -> None:
        super().__init__()
        self._service = context.service
        steps = (
            (tr("Add a provider"), tr("Search for a service or a local server, and paste its key.")),
            (tr("Add models"), tr("Tick them in the provider's list. Their limits and abilities are filled in.")),
            (tr("Connect a client"), tr("VS Code, Claude Code, Codex, OpenCode or Copilot CLI gets your models.")),
        )
        self.buttons = (
            button(tr("Add provider"), add_provider),
            button(tr("Fetch models…"), fetch),
            button(tr("Connect…"), lambda: context.opened.emit("clients")),
        )
        self._marks = [label(wrap=False) for _ in steps]
        other = row(label(tr("Coming from the Addi extension or another computer?"), "muted", wrap=False))
        other.addWidget(button(tr("Import…"), bring_in))
        other.addStretch(1)
        cards = []
        for mark, (title, text), made in zip(self._marks, steps, self.buttons, strict=True):
            mark.setFixedWidth(18)
            layout = row(mark, column(label(title, "heading"), label(text, "muted"), spacing=2), made, margin=14)
            layout.setStretch(1, 1)
            cards.append(frame(layout, "card"))
        body = column(
            label(tr("Any model in Copilot Chat"), "title"),
            label(tr("Three steps, about a minute."), "muted"),
            8,
            *cards,
            8,
            other,
            None,
            margin=28,
            spacing=10,
        )
        self.setLayout(column(scrolling(body, 680)))

    @property
    def steps_done(self) -> list[bool]:
        config = self._service.home.config.value
        return [bool(config.providers), any(config.all_models()), self._service.has_clients]

    def refresh(self) -> None:
        done = self.steps_done
        for index, (mark, made) in enumerate(zip(self._marks, self.buttons, strict=True)):
            mark.setText("✓" if done[index] else str(index + 1))
            restyle(mark, "role", "good" if done[index] else "heading")
            restyle(made, "role", "primary" if all(done[:index]) and not done[index] else "")
        self.buttons[1].setEnabled(done[0])
