"""Skills: folders with a SKILL.md. The prompt lists them, and read_skill gives the rest on demand."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from addi_desktop.errors import AddiError
from addi_desktop.tools.builtin.places import holds_secrets, inside, shown
from addi_desktop.tools.builtin.text import TextFile
from addi_desktop.tools.functions import tool
from addi_desktop.tools.process import Output
from addi_desktop.tools.types import Result, ToolContext

FOLDERS = (".addi/skills", ".agents/skills", ".github/skills", ".claude/skills", "skills")
MAX_SKILLS = 100
MAX_DESCRIPTION = 400


@dataclass(frozen=True)
class Skill:
    description: str
    folder: str
    text: str


def instructions_in(root: Path, path: str) -> str:
    """A file that reaches the model unasked, so a link may lead neither outside nor to a secret. Empty if unusable."""
    with suppress(AddiError):
        if not holds_secrets(real := inside(root, path)):
            return TextFile.read(real, path).text.replace("\r\n", "\n")
    return ""


def skills_in(root: Path) -> dict[str, Skill]:
    """By name. Of two with one name, the earlier folder's counts."""
    skills: dict[str, Skill] = {}
    root = root.resolve()
    for file in (file for folder in FOLDERS for file in sorted((root / folder).glob("*/SKILL.md"))):
        if len(skills) < MAX_SKILLS and (text := instructions_in(root, str(file))):
            fields, body = _front_matter(text)
            description = " ".join((fields.get("description") or body.strip().partition("\n")[0]).split())
            name = " ".join(fields.get("name", "").split())[:64] or file.parent.name
            skills.setdefault(name, Skill(description[:MAX_DESCRIPTION], shown(root, file.parent), body))
    return skills


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    """Not read as YAML: descriptions are commonly written with a bare colon in them, which YAML refuses."""
    if not (match := re.match(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)", text, re.DOTALL)):
        return {}, text
    fields = re.findall(r"^(\w+):[ \t]*(?:[>|][+-]?)?(.*(?:\n[ \t].*)*)", match[1], re.MULTILINE)
    return {name.lower(): value.strip().strip("\"'") for name, value in fields}, text[match.end() :]


@tool(read_only=True)
def read_skill(context: ToolContext, name: Annotated[str, "As the system prompt lists it."]) -> Result:
    """Reads a skill's instructions."""
    skills = skills_in(context.folder)
    if not (skill := next((skills[known] for known in skills if known.lower() == name.strip().lower()), None)):
        return Result(f"There is no such skill. The skills are: {', '.join(skills) or '(none)'}", is_error=True)
    output = Output()
    output.write(f"This skill's files are in {skill.folder}/.\n\n{skill.text.strip()}")
    return Result(str(output))
