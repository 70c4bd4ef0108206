"""What the page shows of the registry. It reads files, so it is built off the window's thread."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from addi_desktop.gui.sorting import name_order
from addi_desktop.i18n import tr
from addi_desktop.tools.discovery import Listing, Source, ToolFile
from addi_desktop.tools.registry import Registry
from addi_desktop.tools.types import MODES, Mode, Tool


@dataclass(frozen=True)
class ToolRow:
    """A tool, or a group of them. A mode is missing from `switches` where it cannot be switched."""

    key: str
    title: str
    tip: str = ""
    obstacle: str = ""
    source: Source | None = None
    file: ToolFile | None = None
    tool: Tool | None = field(default=None, compare=False)
    trusted: bool = True
    switches: tuple[tuple[Mode, bool], ...] = ()
    children: tuple["ToolRow", ...] = ()

    @property
    def workspace(self) -> Path | None:
        return self.source.workspace if self.source else None

    def walk(self) -> Iterator["ToolRow"]:
        yield self
        for child in self.children:
            yield from child.walk()


def mode_title(mode: Mode) -> str:
    return {"ask": tr("Ask"), "agent": tr("Agent"), "mcp": "MCP"}[mode]


def source_title(source: Source) -> str:
    return {"private": tr("Private"), "public": tr("Shared"), "global": tr("Global")}[source.kind]


def read_rows(registry: Registry) -> list[ToolRow]:
    rows, shadows = [], dict[str, str]()

    def switches(tool: Tool) -> tuple[tuple[Mode, bool], ...]:
        return tuple((mode, registry.is_on(tool, mode)) for mode in MODES if mode != "ask" or tool.read_only)

    def file_row(item: Listing) -> ToolRow:
        file = item.file
        tool = registry.tool_of(file) if file.action and item.trusted else None
        obstacle = item.obstacle or ("" if file.source.workspace else shadows.get(file.name, ""))
        if tool and not item.winner:
            shadows.setdefault(
                file.name, tr("Where both apply, {winner} is used: it has the same name.", winner=file.path)
            )
        tip = file.action.description if file.action else ""
        return ToolRow(
            str(file.path),
            file.name,
            tip,
            obstacle,
            file.source,
            file,
            tool,
            item.trusted,
            switches(tool) if tool else (),
        )

    def group(source: Source, listings: list[Listing], trusted: bool = True) -> ToolRow:
        children = [file_row(item) for item in listings if item.file.source == source]
        return ToolRow(
            str(source.folder),
            source_title(source),
            str(source.folder),
            source=source,
            trusted=trusted,
            children=tuple(sorted(children, key=lambda row: name_order(row.title))),
        )

    for folder in registry.workspaces.all():
        listings, trusted = registry.listings([folder]), registry.workspaces.is_trusted(folder)
        groups = (
            group(Source("private", folder), listings, trusted),
            group(Source("public", folder), listings, trusted),
        )
        obstacle = "" if trusted else tr("Not served: the workspace is not trusted.")
        filled = tuple(row for row in groups if row.children)
        rows.append(
            ToolRow(
                str(folder),
                folder.name or str(folder),
                str(folder),
                obstacle,
                groups[1].source,
                trusted=trusted,
                children=filled,
            )
        )
    rows.sort(key=lambda row: name_order(row.title))
    rows.append(group(Source("global"), registry.listings()))
    builtins = (
        ToolRow(tool.key, tool.name, tool.description, shadows.get(tool.name, ""), tool=tool, switches=switches(tool))
        for tool in registry.builtins
    )
    return [*rows, ToolRow("", tr("Built-in"), children=tuple(builtins))]
