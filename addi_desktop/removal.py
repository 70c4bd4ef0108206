"""“Remove my data”. A synced config stays, since other computers use it, and so do the user's own tool files."""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from addi_desktop.clients.terminal.connections import AgentConnections
from addi_desktop.clients.vscode.connections import Connections
from addi_desktop.config.home import Home
from addi_desktop.errors import AddiError, file_errors
from addi_desktop.system import autostart
from addi_desktop.system.files import delete, delete_folder, read_file
from addi_desktop.system.paths import Paths

if TYPE_CHECKING:
    from addi_desktop.companion.installs import Installs


def remove_traces(home: Home, connections: Connections, agents: AgentConnections, extensions: "Installs") -> None:
    """What lies outside Addi's folders. This goes first, while the state still says where it is."""
    home.state.check()
    agents.store.refresh()
    agents.store.check()
    extensions.remove_all()
    for agent in agents.connected:
        agents.disconnect(agent)
    for folder in home.state.value.editors:
        try:
            connections.disconnect(Path(folder))
        except AddiError as error:
            if error.code != "foreign_entry":
                raise
    autostart.set_enabled(False)
    home.grants.clear_keyring()


def remove_files(paths: Paths) -> None:
    """Once nothing writes any more. The config folder may be one that the user chose, so only our files leave it."""
    logging.basicConfig(handlers=[logging.NullHandler()], force=True)
    with file_errors(paths.state):
        delete_folder(paths.state)
        for file in paths.config.glob("config.damaged-*.json"):
            delete(file)
        if not _is_foreign(config := paths.config / "config.json"):
            delete(config)
    for folder in (paths.state.parent, paths.config):
        with suppress(OSError):
            folder.rmdir()


def _is_foreign(config: Path) -> bool:
    """The name is a common one, and whatever Addi has saved has a list of providers."""
    try:
        return "providers" not in json.loads(read_file(config))
    except (FileNotFoundError, ValueError, TypeError, RecursionError):
        return False
