"""What all chats share."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from addi_desktop.agent.chats import Chats
from addi_desktop.agent.preferences import Preferences
from addi_desktop.config.store import Store
from addi_desktop.system.paths import Paths
from addi_desktop.tools.builtin.editor import AskWindows, EditorView

if TYPE_CHECKING:
    from addi_desktop.llm.pipeline import Pipeline
    from addi_desktop.tools.registry import Registry


class Agent:
    """The pipeline and the registry are slow to import, so they are asked for when needed."""

    def __init__(
        self, paths: Paths, pipeline: Callable[[], "Pipeline"], registry: Callable[[], "Registry"], windows: AskWindows
    ) -> None:
        self.editor = EditorView(windows)
        self.pipeline, self.registry = pipeline, registry
        self.chats = Chats(paths.state / "chats")
        self.preferences = Store(Preferences, paths.state / "chat.json", paths.state)
