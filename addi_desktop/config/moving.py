"""Notices that a home has been moved or copied. Its keys are followed by `secrets/ownership.py`."""

import json
import os
from contextlib import suppress
from pathlib import Path

from addi_desktop.config.state import State
from addi_desktop.config.store import Store
from addi_desktop.errors import AddiError
from addi_desktop.system import autostart
from addi_desktop.system.files import delete, read_file, read_optional, write_atomic


def follow_move(store: Store[State]) -> None:
    """A moved home takes its login entry along. A copy is a new installation, and leaves the original its clients."""
    note, here = store.path.with_name("place"), store.path.parent
    with suppress(AddiError):  # The next start tries again.
        noted = read_optional(note)
        if noted == os.fsencode(here):
            return
        if noted:
            store.check()
            earlier = Path(os.fsdecode(noted))
            if _is_twin(earlier / store.path.name, store):
                with store.edit() as state:
                    if _is_twin(earlier / store.path.name, store):  # Another process may have come first.
                        for name in ("agents.last-good.json", "agents.json"):
                            delete(here / name)
                        state.installation, state.token = (fresh := State()).installation, fresh.token
                        state.editors, state.scaffolds, state.model_lists = [], {}, {}
                        state.shared_server = ""
            elif autostart.starts(earlier.parent):
                autostart.set_enabled(True)
        write_atomic(note, os.fsencode(here))


def _is_twin(file: Path, store: Store[State]) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError):
        is_same = json.loads(read_file(file))["installation"] == store.value.installation
        return is_same and not file.samefile(store.path)
    return False
