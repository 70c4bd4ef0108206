"""How each `shell` runs a script."""

import re
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.tools import powershell
from addi_desktop.tools.environment import find_program, find_python

#: In the command and not in the script, so that line numbers stay right and `param` can come first.
_POWERSHELL = powershell.arguments(
    "$ErrorActionPreference = 'Stop'; $AddiError = $null; try { . $env:ADDI_SCRIPT } catch { $AddiError = $_ }",
    "if ($AddiError) { throw $AddiError }; exit $LASTEXITCODE",
)
_ARGUMENTS = {
    "bash": ("--noprofile", "--norc", "-e", "-o", "pipefail", "{0}"),
    "sh": ("-e", "{0}"),
    "cmd": ("/D", "/E:ON", "/V:OFF", "/S", "/C"),
    **dict.fromkeys(("pwsh", "powershell"), _POWERSHELL),
}
#: Programs, their language and their scripts' suffix.
_LANGUAGES = (
    (r"(ba|da|k|z|a)?sh", "sh", ".sh"),
    (r"pwsh|powershell", "powershell", ".ps1"),
    (r"py|python[\d.]*|pypy3?", "python", ".py"),
    (r"node|bun|deno|tsx", "javascript", ".js"),
    (r"cmd", "cmd", ".cmd"),
)
_VARIABLES = {"python": {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}, "powershell": powershell.VARIABLES}
_STAND_INS = {"pwsh": "powershell", "powershell": "pwsh"}


@dataclass(frozen=True)
class Shell:
    program: str
    arguments: tuple[str, ...]
    language: str = ""
    suffix: str = ""
    stand_in: str = ""

    def variables(self, script: Path) -> dict[str, str]:
        return _VARIABLES.get(self.language, {}) | {"ADDI_SCRIPT": str(script)}

    def encode(self, script: str) -> bytes:
        if self.language == "cmd":
            return f"@echo off\n@chcp 65001 > nul\n{script}".replace("\n", "\r\n").encode()
        # Without the mark, Windows PowerShell reads a script in the system's code page.
        return script.encode("utf-8-sig" if self.language == "powershell" else "utf-8", "replace")

    def command(self, script: Path, environment: Mapping[str, str], platform: str = sys.platform) -> list[str] | str:
        program = self._find(environment, platform)
        if platform == "win32" and program and self.arguments == _ARGUMENTS["cmd"]:
            return f'{subprocess.list2cmdline([program, *self.arguments])} "CALL "{script}""'
        path = script.as_posix() if self.language == "sh" else str(script)
        return [program or self.program, *(argument.replace("{0}", path) for argument in self.arguments)]

    def garbles(self, text: str, environment: Mapping[str, str]) -> bool:
        """Whether another program would not get this as one argument. Windows PowerShell 5.1 escapes nothing."""
        if self.language != "powershell":
            return False
        is_old = Path(self._find(environment, sys.platform) or "").stem.lower() == "powershell"
        return text == "--%" or (is_old and ('"' in text or (text.endswith("\\") and bool(re.search(r"\s", text)))))

    def _find(self, environment: Mapping[str, str], platform: str) -> str | None:
        if self.program == "python":
            return find_python(environment)
        if platform == "win32" and self.program in ("bash", "sh") and (git := find_program("git", environment)):
            # The bash on PATH is usually WSL's, which sees neither these files nor these variables.
            for folder in Path(git).parents[1:3]:
                if (found := folder / "bin" / f"{self.program}.exe").is_file():
                    return str(found)
        return find_program(self.program, environment) or (self.stand_in and find_program(self.stand_in, environment))


def shell_named(text: str, platform: str = sys.platform) -> Shell:
    words = [quoted or single or bare for quoted, single, bare in re.findall(r'"([^"]*)"|\'([^\']*)\'|(\S+)', text)]
    if not words:
        if platform == "win32":
            return shell_named("pwsh")
        return replace(shell_named("bash -e {0}"), stand_in="sh")
    program, *arguments = words
    if arguments and not any("{0}" in argument for argument in arguments):
        raise InvalidInput(Phrase("A shell with arguments needs {{0}} where the script's path goes."))
    name = re.split(r"[/\\]", program)[-1].lower().removesuffix(".exe")
    language, suffix = next(((a, b) for pattern, a, b in _LANGUAGES if re.fullmatch(pattern, name)), ("", ""))
    program = name if language and program.lower() == name else program
    return Shell(
        program, tuple(arguments) or _ARGUMENTS.get(name, ("{0}",)), language, suffix, _STAND_INS.get(name, "")
    )
