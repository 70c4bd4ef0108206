"""Which folder a call runs in. It is the tool's own, the client's only one, or one that the call names."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.tools.authoring import SERVER_INFO
from addi_desktop.tools.types import Tool
from addi_desktop.tools.workspaces import Place

ARGUMENT = "addi_workspace"
#: It is optional and lists no folders: given a list, a model would pick from it when the user works in none of them.
_TRUSTED_FOLDER = {
    "type": "string",
    "description": "The absolute path of the folder to work in, which the user must have trusted in Addi.",
}


def described(tool: Tool, place: Place) -> tuple[str, dict[str, Any]]:
    """The description and the schema that this client sees."""
    description, schema = tool.description, dict(tool.schema)
    if tool.workspace and (place.is_open or len(place.folders) > 1):
        description = f"Runs in {tool.workspace}. {description}"  # First, since clients cut long descriptions.
    elif _needs_choice(tool, place):
        choice = {"type": "string", "enum": list(map(str, place.folders)), "description": "The folder to work in."}
        schema["properties"] = {**schema["properties"], ARGUMENT: choice}
        schema["required"] = list(dict.fromkeys([*schema.get("required", ()), ARGUMENT]))
    elif place.is_open:
        schema["properties"] = {**schema["properties"], ARGUMENT: _TRUSTED_FOLDER}
    return description, schema


def chosen(tool: Tool, place: Place, arguments: dict[str, Any]) -> Path | None:
    """Takes the argument out, unless the tool has an input of that name."""
    keys = [key for key in arguments if key.strip().lower() == ARGUMENT]
    values = (arguments[key] if ARGUMENT in tool.schema["properties"] else arguments.pop(key) for key in keys)
    named = next(filter(None, [str(value or "").strip() for value in values]), "")
    allowed = (tool.workspace,) if tool.workspace else (*place.folders, *place.trusted)
    if folder := named and _among(Path(named), allowed):
        return folder
    if named and place.is_open and not tool.workspace:
        phrase = Phrase(
            "{path} is not the absolute path of a trusted workspace, so nothing was run. "
            "The user can trust a folder on Addi's Tools page, or with addi tools trust.",
            path=named,
        )
        raise InvalidInput(phrase)
    if named or _needs_choice(tool, place):
        options = ", ".join(map(str, dict.fromkeys(allowed))) or "-"
        raise InvalidInput(Phrase("{name} must be one of: {options}", name=ARGUMENT, options=options))
    return tool.workspace or (place.folders[0] if len(place.folders) == 1 else None)


def _among(path: Path, folders: Sequence[Path]) -> Path | None:
    # Merely resolving another drive's path would have Windows contact a network share.
    if "\0" in str(path) or not path.is_absolute() or path.drive.lower() not in (f.drive.lower() for f in folders):
        return None
    real = Path(os.path.realpath(path))
    return next((folder for folder in folders if folder == real), None)


def _needs_choice(tool: Tool, place: Place) -> bool:
    return len(place.folders) > 1 and tool.workspace is None and tool.name != SERVER_INFO
