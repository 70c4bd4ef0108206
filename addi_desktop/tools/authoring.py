"""What helps people and models to write a tool: templates, and two built-in tools."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

from addi_desktop import ASSETS, __version__
from addi_desktop.errors import AddiError, InvalidInput, file_errors
from addi_desktop.i18n import Phrase, language
from addi_desktop.tools.actions.checker import check
from addi_desktop.tools.actions.document import read_bytes
from addi_desktop.tools.discovery import Listing, Source
from addi_desktop.tools.functions import tool
from addi_desktop.tools.types import Result, Tool, ToolContext
from addi_desktop.tools.workspaces import Workspaces, untrusted

TEMPLATES = ASSETS / "resources" / "tools"
STARTER = TEMPLATES / "hello.yml"
SERVER_INFO = "addi_server_info"


def templates() -> list[Path]:
    """In the user's language, the starter first."""
    folder = TEMPLATES if language() == "en" else TEMPLATES / language()
    return sorted(folder.glob("*.yml"), key=lambda path: (path.name != STARTER.name, path))


def create(source: Source, name: str, template: Path) -> Path:
    """Writes a new tool file, and never over an old one."""
    path = source.folder / f"{name}.yml"
    text = template.read_text("utf-8").replace(f"name: {template.stem}\n", f"name: {name}\n", 1)
    with file_errors(path):
        source.folder.mkdir(parents=True, exist_ok=True)
        source.keep_out_of_git()
        with path.open("xb") as file:
            file.write(text.encode())
    return path


@tool(read_only=True, modes=("agent", "mcp"))
def tool_yaml_verify(
    context: ToolContext,
    content: Annotated[str, "The YAML text of a tool."] = "",
    path: Annotated[str, "Instead of content: a tool file in the workspace or in ~/.addi."] = "",
) -> Result:
    """Checks an Addi tool (a GitHub composite action in YAML) without running it. Lists problems by line."""
    if bool(content) == bool(path):
        raise InvalidInput(Phrase("Give either content or path."))
    data = content.encode(errors="replace") if content else read_bytes(_tool_path(path, context))
    problems = check(data, context.workspace)
    failed = any(problem.is_error for problem in problems)
    return Result(
        "\n".join(["The tool is not valid." if failed else "The tool is valid.", *map(str, problems)]), failed
    )


def _tool_path(text: str, context: ToolContext) -> Path:
    path = Path(text).expanduser()
    path = (path if path.is_absolute() else context.folder / path).resolve()
    allowed = (Source("global").folder.resolve(), context.workspace)
    if path.suffix.lower() not in (".yml", ".yaml") or not any(f and path.is_relative_to(f) for f in allowed):
        raise AddiError("outside", Phrase("{path} is not a YAML file in the workspace or in ~/.addi.", path=text))
    return path


def server_info(workspaces: Workspaces, listings_of: Callable[[Sequence[Path], bool], list[Listing]]) -> Tool:
    @tool(read_only=True, modes=("agent", "mcp"))
    def addi_server_info(context: ToolContext) -> str:
        """Tells where Addi's YAML tools live, which are loaded or broken, why any are missing, and how to write one."""
        folders = context.roots or ([context.workspace] if context.workspace else [])
        lines = [f"Addi Desktop {__version__}", f"Global tools: {Source('global').folder}"]
        if not context.workspace and (context.reason or not folders):
            lines.append(f"Workspace: none. {context.reason or ''}")
        for folder in folders:
            kind = "Another workspace" if context.reason and folder != context.workspace else "Workspace"
            lines.append(f"{kind}: {folder} (tools in .addi/public, or in .addi/private to keep them out of git)")
            lines += [] if workspaces.is_trusted(folder) else [str(untrusted(folder))]
        listings = [listing for listing in listings_of(folders, bool(context.reason)) if listing.trusted]
        lines.append(f"YAML tools: {sum(not listing.obstacle for listing in listings)}")
        lines += [f"- {item.file.name} ({item.file.path}) {item.obstacle or ''}".rstrip() for item in listings]
        lines.append(
            "\nTo add a tool, save a file like this in one of those folders, and check it with tool_yaml_verify:\n"
        )
        return "\n".join([*lines, STARTER.read_text("utf-8")])

    return addi_server_info
