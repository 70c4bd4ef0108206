"""Asks for a new tool's name, place and template."""

import asyncio
import re
from pathlib import Path

from PySide6.QtWidgets import QWidget

from addi_desktop.errors import InvalidInput
from addi_desktop.gui.dialogs import Dialog, shown
from addi_desktop.gui.fields import Rows
from addi_desktop.gui.sorting import name_order
from addi_desktop.gui.tools.rows import source_title
from addi_desktop.gui.widgets import Choice, line_edit
from addi_desktop.i18n import Phrase, tr
from addi_desktop.tools import authoring
from addi_desktop.tools.discovery import MAX_NAME, Source, sources_of


async def new_tool(parent: QWidget, workspaces: list[Path], suggested: Source | None) -> Path | None:
    sources = sorted(
        sources_of(workspaces), key=lambda s: name_order(f"{s.workspace.name} {s.kind}" if s.workspace else "")
    )

    def free_name(typed: str) -> str:
        if not re.fullmatch(rf"[A-Za-z][A-Za-z0-9_-]{{0,{MAX_NAME - 1}}}", name := typed.strip()):
            raise InvalidInput(
                Phrase("Use up to {limit} English letters, digits, _ and -, starting with a letter.", limit=MAX_NAME)
            )
        if (path := sources[place.raw].folder / f"{name}.yml").exists():
            raise InvalidInput(Phrase("{path} exists already.", path=path))
        return name

    dialog = Dialog(parent, tr("New tool"), tr("Create"))
    rows = Rows(dialog.fields)
    name = rows.add(tr("Name"), line_edit("deploy_preview"), free_name)
    titles = (f"{s.workspace.name} · {source_title(s)}" if s.workspace else source_title(s) for s in sources)
    place = rows.add(tr("Folder"), Choice(enumerate(titles)))
    template = rows.add(tr("Template"), Choice((str(path), path.stem) for path in authoring.templates()))

    def explain() -> None:
        source = sources[place.raw]
        meanings = {
            "global": tr("For every workspace: {path}", path=source.folder),
            "public": tr("To commit and share: {path}", path=source.folder),
            "private": tr("Kept out of git: {path}", path=source.folder),
        }
        place.set_hint(meanings[source.kind])

    place.edited.connect(explain)
    place.raw = sources.index(suggested) if suggested in sources else 0
    dialog.arrange(rows)
    explain()
    if not await shown(dialog):
        return None
    return await asyncio.to_thread(authoring.create, sources[place.raw], name.value, Path(template.raw))
