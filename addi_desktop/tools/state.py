"""What the user has decided about tools on this machine: tools.json, owner-only and never synced."""

from pydantic import Field

from addi_desktop.config.store import Document, Stored


class Workspace(Stored):
    trusted: bool = False


class ToolState(Document):
    """`switches` go by a tool's key, then by mode. `read_only` has the digest of each file approved as such."""

    workspaces: dict[str, Workspace] = Field(default_factory=dict)
    switches: dict[str, dict[str, bool]] = Field(default_factory=dict)
    read_only: dict[str, str] = Field(default_factory=dict)
