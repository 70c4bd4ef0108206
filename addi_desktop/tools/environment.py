"""The environment that child processes get, and finding programs in it."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from addi_desktop.config.secrets.keychain import PASSPHRASE_VARIABLE
from addi_desktop.masking import mask, scrub
from addi_desktop.system.text import asking_for_utf_8

_KEY_NAME = re.compile(
    r"(ADDI|(AZURE_)?OPENAI|ANTHROPIC|CLAUDE|GEMINI|GOOGLE(_GENERATIVE_AI)?|DEEPSEEK|ZHIPU(AI)?|ZAI|MINIMAX|MOONSHOT"
    r"|DASHSCOPE|OPENROUTER|SILICONFLOW|GROQ|MISTRAL|XAI|TOGETHER|OLLAMA)_(API_KEY|AUTH_TOKEN|TOKEN)"
    f"|{PASSPHRASE_VARIABLE}"
)


def clean_environment(key_variables: Iterable[str] = ()) -> dict[str, str]:
    """Addi's own environment, without provider keys, the local token, or what a frozen build set for itself."""
    hidden = {name.upper() for name in key_variables}
    environ = unfrozen(os.environ, vars(sys)["_MEIPASS"]) if "_MEIPASS" in vars(sys) else os.environ
    return {
        name: value
        for name, value in asking_for_utf_8(environ).items()
        if not (name.upper() in hidden or _KEY_NAME.fullmatch(name.upper()) or _is_secret(value))
    }


def unfrozen(environ: Mapping[str, str], bundle: str) -> dict[str, str]:
    """Undoes PyInstaller's changes, with which other programs would load the bundle's libraries."""
    restored = {}
    for name, value in environ.items():
        parts = [part for part in value.split(os.pathsep) if not Path(part).is_relative_to(bundle)]
        if parts and not name.startswith("_PYI_"):
            restored[name] = os.pathsep.join(parts)
    if (original := restored.pop("LD_LIBRARY_PATH_ORIG", None)) is not None:
        restored["LD_LIBRARY_PATH"] = original
    return restored


def _is_secret(value: str) -> bool:
    bare = value.strip().removeprefix("Bearer ")
    return len(bare) >= 8 and scrub(bare) == mask(bare)


def find_program(name: str, environment: Mapping[str, str]) -> str | None:
    """Looks in the absolute folders of PATH, never in the current one, which may be a stranger's repository."""
    if Path(name).is_absolute():
        return shutil.which(name)
    suffixes = ("", ".exe", ".cmd", ".bat") if sys.platform == "win32" else ("",)
    for folder in map(Path, environment.get("PATH", os.defpath).split(os.pathsep)):
        for suffix in suffixes if folder.is_absolute() else ():
            if (found := shutil.which(str(folder / f"{name}{suffix}"))) and (
                sys.platform != "win32" or suffix or "." in name
            ):
                return found
    return None


def find_python(environment: Mapping[str, str]) -> str | None:
    """The user's Python. `sys.executable` will not do: in a frozen build that is Addi itself."""
    names = ("py", "python") if sys.platform == "win32" else ("python3", "python")
    return next(filter(None, (find_program(name, environment) for name in names)), None)
