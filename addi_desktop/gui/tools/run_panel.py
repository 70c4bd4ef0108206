"""Runs a tool by hand: a form made from its schema, live output, and Stop."""

import asyncio
import json
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QSplitter, QWidget
from shiboken6 import isValid

from addi_desktop.errors import AddiError, InvalidInput
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import ask
from addi_desktop.gui.fields import Field, Rows, all_valid
from addi_desktop.gui.theme import code_font
from addi_desktop.gui.widgets import Choice, Elided, button, clear, code_edit, column, restyle, row, scrolling, shortcut
from addi_desktop.i18n import Phrase, tr
from addi_desktop.tools.actions.expressions.values import to_text
from addi_desktop.tools.actions.inputs import ActionInput
from addi_desktop.tools.process import Output
from addi_desktop.tools.types import Approval, Tool, ToolContext


def output_box(name: str) -> QPlainTextEdit:
    box = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    box.setFont(code_font())
    box.setAccessibleName(name)
    box.setTextInteractionFlags(
        Qt.TextInteractionFlag.TextBrowserInteraction | Qt.TextInteractionFlag.TextSelectableByKeyboard
    )
    return box


class RunPanel(QWidget):
    """`tool` gives what is to be run at that moment, or raises why it cannot be. `workspace` is the tool's own."""

    def __init__(self, context: GuiContext, tool: Callable[[], Tool], workspace: Path | None) -> None:
        super().__init__()
        self._context, self._tool, self._workspace = context, tool, workspace
        self._shown: object = None
        self._fields: dict[str, Field] = {}
        self._folder: Field | None = None
        self._live, self._step = Output(), ""
        self.task: asyncio.Task[None] | None = None
        self._form, self.output, self.status = column(), output_box(tr("Output")), Elided()
        self._start = button(tr("Run"), self.start, "primary")
        self._stop = button(tr("Stop"), lambda: self.task and self.task.cancel())
        self._stop.setEnabled(False)
        body = column(self._form, None)
        body.setContentsMargins(0, 10, 6, 6)
        self._area, lower = scrolling(body), QWidget()
        controls = row(self._start, self._stop, self.status)
        controls.setStretchFactor(self.status, 1)
        lower.setLayout(column(6, controls, self.output))
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(self._area)
        self._splitter.addWidget(lower)
        self._splitter.setSizes([240, 240])
        self.setLayout(column(self._splitter))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show_live)
        shortcut(self, "", self._start.click, "Ctrl+Return")

    def show_form(self, schema: Mapping[str, Any]) -> None:
        """Keeps what was typed."""
        folders = [] if self._workspace else self._context.service.registry.workspaces.all()
        if (schema, folders) == self._shown:
            return
        self._shown = schema, folders
        typed = {name: (type(field.widget), field.raw) for name, field in self._fields.items()}
        chosen = self._folder.raw if self._folder else ""
        clear(self._form)
        rows, self._fields = Rows([]), {}
        if not self._workspace:
            options = [("", tr("None (an empty temporary folder)")), *((str(f), f) for f in folders)]
            self._folder = rows.add(tr("Workspace"), Choice(options))
            self._folder.raw = chosen if Path(chosen) in folders else ""
        for name, spec in schema.get("properties", {}).items():
            required, default = name in schema.get("required", ()), to_text(spec.get("default"))
            kind = spec.get("type") or next((part.get("type") for part in spec.get("anyOf", ())), "string")
            values = ("true", "false") if kind == "boolean" else spec.get("enum")
            unset = tr("Default ({value})", value=default) if default else ""
            widget: QWidget = Choice([("", unset), *((v, v) for v in values)]) if values else _text_box(default)
            parse = partial(_parse, name, kind, required)
            self._fields[name] = field = rows.add(
                name + " *" * required, widget, parse, hint=spec.get("description", "")
            )
            if name in typed and typed[name][0] is type(widget) and (not values or typed[name][1] in values):
                field.raw = typed[name][1]
        self._form.addLayout(rows)

    def start(self) -> None:
        if not self.task and all_valid(list(self._fields.values())):
            self.task = self._context.spawn(self, self._run())

    async def _run(self) -> None:
        loop, registry, started = asyncio.get_running_loop(), self._context.service.registry, time.monotonic()
        self._live, self._step = Output(), tr("Running…")

        async def approve(approval: Approval) -> bool:
            text = "\n\n".join(str(part) for part in (approval.question, approval.subject, approval.danger) if part)
            return bool(await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(ask(self, text, tr("Allow")), loop)))

        folder = self._workspace or (Path(self._folder.raw) if self._folder and self._folder.raw else None)
        context = ToolContext(folder, "manual", approve, partial(setattr, self, "_step"), self._live.write)
        arguments = {name: field.value for name, field in self._fields.items() if field.value is not None}
        self._set_running(True)
        try:
            result = await self._context.call(registry.call(self._tool(), arguments, context))
        except AddiError as error:
            self._finish(str(error), tr("Failed."), "error")
        except asyncio.CancelledError:
            if isValid(self):
                self._finish(str(self._live), tr("Stopped."), "muted")
            raise
        else:
            done = tr("Done in {seconds:.1f} s.", seconds=time.monotonic() - started)
            self._finish(
                result.text, tr("Failed.") if result.is_error else done, "error" if result.is_error else "good"
            )

    def _set_running(self, running: bool) -> None:
        self._timer.start() if running else self._timer.stop()
        had_focus = self._start.hasFocus() or self._stop.hasFocus()
        self._start.setEnabled(not running)
        self._stop.setEnabled(running)
        if had_focus:
            (self._stop if running else self._start).setFocus()
        if running:
            restyle(self.status, "role", "muted")
            self._show_live()

    def _show_live(self) -> None:
        self.status.setText(self._step)
        if (text := str(self._live)) != self.output.property("live"):
            self.output.setProperty("live", text)
            self.output.setPlainText(text)
            self.output.moveCursor(QTextCursor.MoveOperation.End)

    def _finish(self, text: str, status: str, role: str) -> None:
        self.task = None
        self._set_running(False)
        self.output.setProperty("live", None)
        self.output.setPlainText(text)
        self.status.setText(status)
        restyle(self.status, "role", role)


def _text_box(default: str) -> QPlainTextEdit:
    """It grows with its lines."""
    box = code_edit(default if len(default) <= 32 else default[:31] + "…", lines=1)
    base, line = box.height(), box.fontMetrics().lineSpacing()
    box.blockCountChanged.connect(lambda count: box.setFixedHeight(base + line * (min(count, 6) - 1)))
    return box


def _parse(name: str, kind: str, required: bool, raw: object) -> object:
    if raw in ("", None):
        if required:
            raise InvalidInput(Phrase("A required input is missing: {names}", names=name))
        return None
    if kind in ("number", "integer", "boolean"):
        return json.loads(ActionInput(name, type="boolean" if kind == "boolean" else "number").convert(raw))
    return str(raw).splitlines() if kind == "array" else raw
