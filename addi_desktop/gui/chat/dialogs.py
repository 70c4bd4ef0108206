"""A chat's title, a model's chat settings, and the approvals that last."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from addi_desktop.agent.chats import typed_title
from addi_desktop.agent.preferences import ModelSettings, Preferences
from addi_desktop.config.facts import Facts
from addi_desktop.config.parsing import parse_tokens
from addi_desktop.config.store import Store
from addi_desktop.errors import InvalidInput
from addi_desktop.gui.dialogs import Dialog, shown
from addi_desktop.gui.fields import Rows
from addi_desktop.gui.widgets import Choice, label, line_edit
from addi_desktop.i18n import Phrase, tr
from addi_desktop.tools.builtin.scopes import only_reads


def number(least: float, most: float) -> Callable[[str], float | None]:
    def parse(text: str) -> float | None:
        if not text.strip():
            return None
        with suppress(ValueError):
            if least <= (value := float(text.replace(",", ".").replace("。", "."))) <= most:
                return value
        raise InvalidInput(Phrase("Enter a number from {least} to {most}, or nothing.", least=least, most=most))

    return parse


async def ask_title(parent: QWidget, title: str) -> str | None:
    dialog, box = Dialog(parent, tr("Rename chat"), tr("Rename")), QLineEdit(title)
    field = (rows := Rows(dialog.fields)).add(tr("Title"), box, typed_title)
    dialog.arrange(rows)
    box.selectAll()
    box.setFocus()
    return str(field.value) if await shown(dialog) else None


async def edit_model_settings(parent: QWidget, store: Store[Preferences], facts: Facts) -> None:
    model = facts.model
    dialog = Dialog(parent, tr("Chat settings"), tr("Save"))
    rows, default = Rows(dialog.fields), tr("The provider's default")
    prompt = QPlainTextEdit(placeholderText=tr("Added to Addi's own system prompt."), tabChangesFocus=True)
    prompt.setFixedHeight(110)
    fields = {
        "system_prompt": rows.add(tr("System prompt"), prompt),
        "temperature": rows.add(tr("Temperature"), line_edit(default), number(0, 2)),
        "top_p": rows.add("Top-p", line_edit(default), number(0, 1)),
        "presence_penalty": rows.add(tr("Presence penalty"), line_edit(default), number(-2, 2)),
        "frequency_penalty": rows.add(tr("Frequency penalty"), line_edit(default), number(-2, 2)),
        "max_tokens": rows.add(tr("Output limit"), line_edit(default), parse_tokens),
    }
    if facts.efforts.value:
        efforts = Choice([("", default), *((effort, effort) for effort in facts.efforts.value)])
        fields["reasoning_effort"] = rows.add(tr("Thinking effort"), efforts, lambda effort: effort or None)
    saved = store.value.models.get(model.public_id, ModelSettings())
    for name, field in fields.items():
        field.raw = "" if (value := getattr(saved, name)) is None else str(value)
    dialog.arrange(label(facts.name.value, "heading"), rows)
    if await shown(dialog):
        settings = ModelSettings(**{name: field.value for name, field in fields.items()})

        def save() -> None:
            with store.edit() as preferences:
                preferences.models[model.public_id] = settings

        await asyncio.to_thread(save)


async def edit_approvals(parent: QWidget, store: Store[Preferences]) -> None:
    dialog, listing, granted = Dialog(parent, tr("Lasting approvals"), tr("Save")), QListWidget(), store.value.always
    listing.setAccessibleName(tr("Lasting approvals"))
    for kind, scope in granted:
        listing.addItem(item := QListWidgetItem(_described(kind, scope)))
        item.setCheckState(Qt.CheckState.Checked)
    text = tr("These pass without a question, in every chat. Untick one to be asked again.")
    dialog.arrange(*((label(text), listing) if granted else (label(tr("Nothing is always allowed.")),)))
    if await shown(dialog):
        revoked = {each for i, each in enumerate(granted) if listing.item(i).checkState() != Qt.CheckState.Checked}

        def save() -> None:
            with store.edit() as preferences:
                preferences.always = [each for each in preferences.always if each not in revoked]

        await asyncio.to_thread(save)


def _described(kind: str, scope: str) -> str:
    if kind == "command" and only_reads(scope):
        return tr("Run the read-only subcommands of {scope}", scope=scope)
    others = {
        "fetch": Phrase("Fetch from {scope}", scope=scope),
        "secret": Phrase("Use {scope}", scope=scope),
        "guarded": Phrase("Change {scope}", scope=scope),
    }
    return str(others.get(kind, Phrase("Run {scope}", scope=scope)))
