"""The rescue switch and the output guard in the model form. The guard's code loads only once it is switched on."""

import re
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from addi_desktop.config.types import Model, ScrubSettings
from addi_desktop.errors import InvalidInput
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.fields import Field, Rows
from addi_desktop.gui.models.guard_trial import Trial
from addi_desktop.gui.widgets import Choice, code_edit, column, frame, icon_button, label, line_edit
from addi_desktop.i18n import Phrase, tr


class GuardEditor(QWidget):
    """Its fields join the form's `fields`, which tracks and checks them like its own."""

    def __init__(self, context: GuiContext, fields: list[Field]) -> None:
        super().__init__()
        switches, body = Rows(fields), column(spacing=10)

        def new_row() -> Rows:
            """WORKAROUND: one form layout with several wrapping labels gives their room to the wrong rows."""
            body.addLayout(rows := Rows(fields))
            return rows

        (self.rescue,) = switches.ticks(tr("Rescue"), tr("Turn printed tool calls into real ones"))
        (self.enabled,) = switches.ticks(tr("Output guard"), tr("Keep matching text out of replies"))
        self._ready = QMenu(self)
        self._ready.aboutToShow.connect(self._offer_ready)
        editor, add = (
            code_edit(tr("Blank: tool_call and function_call tags")),
            icon_button("add", tr("Add a ready pattern"), self._ready),
        )
        beside = column(add)
        beside.setAlignment(Qt.AlignmentFlag.AlignTop)
        hint = tr("One JavaScript regular expression on each line, without slashes around it.")
        self.patterns = new_row().add(tr("Patterns"), editor, self._parse_patterns, beside, hint=hint)
        flags_hint = label(tr("i: ignore case · m: ^ and $ by line · s: . takes line ends"), "muted")
        self.flags = new_row().add(tr("Flags"), line_edit("g"), self._parse_flags, flags_hint)
        strategies = Choice([("retry", tr("Drop it and ask again")), ("stop", tr("Stop the reply"))])
        self.strategy = new_row().add(tr("On a match"), strategies)
        group_hint = label(tr("The number of the group that captures the tool to force"), "muted")
        self.group = new_row().add(tr("Tool name group"), line_edit(), self._parse_group, group_hint)
        for short in (self.flags, self.group):
            short.widget.setFixedWidth(64)
        self.trial = Trial(context, new_row, self.patterns, self._typed)
        self._body = frame(body)
        self.setLayout(column(switches, self._body, spacing=10))
        for field in (self.enabled, self.patterns, self.flags, self.strategy, self.group):
            field.edited.connect(self._edited)

    def fill(self, model: Model) -> None:
        settings = model.capabilities.scrub_settings or ScrubSettings()
        self.rescue.raw, self.enabled.raw = model.rescue_tool_calls, settings.enabled
        self.patterns.raw = "\n".join(p.replace("\r", r"\r").replace("\n", r"\n") for p in settings.patterns)
        self.flags.raw, self.strategy.raw = settings.flags, settings.strategy
        self.group.raw = "" if settings.tool_name_group is None else str(settings.tool_name_group)
        self._edited()

    def applied(self, model: Model) -> Model:
        """A copy with the values typed here, which must be valid."""
        old, typed = model.capabilities.scrub_settings, self._typed()
        typed.patterns = [pattern for pattern in typed.patterns if pattern.strip()]
        settings = old.model_copy(update=dict(typed)) if old else None if typed == ScrubSettings() else typed
        capabilities = model.capabilities.model_copy(update={"scrub_settings": settings})
        return model.model_copy(update={"capabilities": capabilities, "rescue_tool_calls": self.rescue.value})

    def _typed(self) -> ScrubSettings:
        """As far as it can be read. Patterns keep their line's number."""
        group = self.group.raw.strip()
        return ScrubSettings(
            enabled=self.enabled.raw,
            patterns=self.patterns.raw.split("\n"),
            strategy=self.strategy.raw,
            flags="".join(self.flags.raw.lower().split()) or "g",
            tool_name_group=int(group) if re.fullmatch(r"\d{1,4}", group) else None,
        )

    def _parse_patterns(self, text: str) -> None:
        from addi_desktop.llm.filters.guard.rules import BadPattern, rules_of

        try:
            if self.enabled.raw:
                rules_of(self._typed())
        except BadPattern as problem:
            if problem.number:
                raise

    def _parse_flags(self, text: str) -> None:
        from addi_desktop.llm.filters.guard.rules import rules_of

        if self.enabled.raw:
            rules_of(ScrubSettings(flags=text))

    def _parse_group(self, text: str) -> None:
        if self.enabled.raw and text.strip() and self._typed().tool_name_group is None:
            raise InvalidInput(Phrase("Enter a group's number, such as 1, or leave this blank."))

    def _edited(self) -> None:
        self._body.setVisible(self.enabled.raw)
        self.group.widget.setEnabled(self.strategy.raw == "retry" or bool(self.group.error))
        if self.enabled.raw:
            self.flags.check()
            self.trial.run_soon()

    def _offer_ready(self) -> None:
        from addi_desktop.llm.filters.guard.preview import READY

        self._ready.clear()
        for ready in READY:
            self._ready.addAction(str(ready.title), partial(self._add, ready.pattern, ready.group, ready.sample))

    def _add(self, pattern: str, group: int | None, sample: str) -> None:
        lines = [line for line in self.patterns.raw.split("\n") if line.strip()]
        self.patterns.raw = "\n".join(dict.fromkeys([*lines, pattern]))
        if group and not self.group.raw:
            self.group.raw = str(group)
        self.trial.suggest(sample)
