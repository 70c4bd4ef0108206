"""Where Addi keeps its files."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs


def chosen_home() -> Path | None:
    home = os.environ.get("ADDI_HOME", "").strip()
    return Path(home).expanduser().resolve() if home else None


@dataclass(frozen=True)
class Paths:
    """`config` holds only what may be synced; `state` is this machine's own, and owner-only."""

    config: Path
    state: Path

    @classmethod
    def find(cls) -> "Paths":
        if home := chosen_home():
            return cls.under(home)
        folders = platformdirs.PlatformDirs("addi-desktop", appauthor=False)
        return cls(folders.user_config_path, folders.user_state_path / "state")

    @classmethod
    def under(cls, home: Path) -> "Paths":
        """“Remove my data” deletes the state folder, so its name is not one that the user may have there."""
        return cls(home, home / "addi-state")

    @property
    def log_file(self) -> Path:
        return self.state / "logs" / "addi.log"
