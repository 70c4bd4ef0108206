"""Installs and removes the extension with each editor's own command, which runs only when the user asks."""

import asyncio
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from addi_desktop.companion.packing import Extension
from addi_desktop.config.home import Home
from addi_desktop.errors import AddiError, InvalidInput, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import read_file, temporary_folder, write_atomic
from addi_desktop.tools import process
from addi_desktop.tools.environment import clean_environment, find_program

SECONDS = 120
#: By command: the editor's name, its name among macOS's applications, which put nothing on PATH, and the folder
#: that usually has its extensions.
_EDITORS = {
    "code": ("VS Code", "Visual Studio Code", ".vscode"),
    "code-insiders": ("VS Code Insiders", "Visual Studio Code - Insiders", ".vscode-insiders"),
    "codium": ("VSCodium", "VSCodium", ".vscode-oss"),
    "code-oss": ("Code - OSS", "Code - OSS", ".vscode-oss"),
    "code-server": ("code-server", "code-server", ".local/share/code-server"),
}
#: An editor's terminal sets these, and they would turn the command to that window or its folder.
_INHERITED = ("VSCODE_IPC_HOOK_CLI", "VSCODE_CWD")


class Install(NamedTuple):
    name: str
    command: str
    state: Literal["absent", "installed", "outdated"]


class Installs:
    """Its methods block, so call them in a thread."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def all(self) -> list[Install]:
        """One for each editor whose command is found."""
        extension, noted = Extension(self._home.paths), self._home.state.value.extensions
        commands = {name: _find(command, app) for command, (name, app, _) in _EDITORS.items()}
        commands |= {name: command for name, (command, _) in noted.items() if Path(command).exists()}
        versions = {name: _listed(extension, folder) for name, _, folder in _EDITORS.values()}
        versions |= {name: [version, *versions.get(name, ())] for name, (_, version) in noted.items()}
        return [
            Install(name, command, "absent" if not has else "installed" if extension.version in has else "outdated")
            for name, command in commands.items()
            for has in [versions[name]]
            if command
        ]

    def write(self, file: Path) -> None:
        if file.suffix.lower() != ".vsix":
            raise InvalidInput(Phrase("The file's name must end in .vsix: {path}", path=file))
        write_atomic(file, Extension(self._home.paths).packed())

    def install(self, install: Install) -> None:
        """Also updates. The file goes by a plain name, since on Windows cmd would read a path's characters."""
        extension, state = Extension(self._home.paths), self._home.paths.state
        self._home.state.check()
        with file_errors(state), temporary_folder(state) as folder:
            self.write(folder / "addi.vsix")
            self._run(install, folder, "--install-extension", "addi.vsix", "--force")
        with self._home.state.edit() as stored:
            stored.extensions[install.name] = install.command, extension.version

    def remove(self, install: Install) -> None:
        """One that is gone, or that another home has replaced with its own, is only forgotten."""
        extension, state = Extension(self._home.paths), self._home.paths.state
        if extension.is_listed_in(self._run(install, state, "--list-extensions", "--show-versions")):
            self._run(install, state, "--uninstall-extension", extension.id)
        with self._home.state.edit() as stored:
            stored.extensions.pop(install.name, None)

    def remove_all(self) -> None:
        for install in self.all():
            if install.state != "absent":
                self.remove(install)

    def _run(self, install: Install, folder: Path, *words: str) -> str:
        environment = clean_environment(grant.key_variable for grant in self._home.grants.all())
        environment = {name: value for name, value in environment.items() if name not in _INHERITED}
        try:
            done = asyncio.run(asyncio.wait_for(process.run([install.command, *words], folder, environment), SECONDS))
        except TimeoutError:
            cause: object = Phrase("it did not finish within {seconds} seconds", seconds=SECONDS)
        else:
            if not done.code:
                return done.output
            cause = (done.errors.strip() or done.output.strip())[-500:] or done.code
        phrase = Phrase("{command} failed: {cause}", command=f"{install.command} {words[0]}", cause=cause)
        raise AddiError("editor_command", phrase)


def _listed(extension: Extension, folder: str) -> list[str]:
    """This home's versions in the default profile, where one may have been installed by hand."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        entries = json.loads(read_file(Path.home() / folder / "extensions/extensions.json"))
        return [e["version"] for e in entries if extension.is_listed_in(f"{e['identifier']['id']}@{e['version']}")]
    return []


def _find(command: str, app: str) -> str | None:
    bundles = (str(base / f"Applications/{app}.app/Contents/Resources/app/bin") for base in (Path("/"), Path.home()))
    return find_program(command, os.environ) or find_program(command, {"PATH": os.pathsep.join(bundles)})
