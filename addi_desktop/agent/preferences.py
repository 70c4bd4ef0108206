"""What the user has chosen for chats on this machine: chat.json, owner-only and never synced."""

from pydantic import Field

from addi_desktop.config.store import Document, Stored
from addi_desktop.llm.events import Json


class ModelSettings(Stored):
    """What is None is left to the provider."""

    system_prompt: str = ""
    temperature: float | None = None
    top_p: float | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    max_tokens: int | None = None
    reasoning_effort: str | None = None

    def sampling(self) -> Json:
        names = (name for name in type(self).model_fields if name != "system_prompt")
        return {name: value for name in names if (value := getattr(self, name)) is not None}


class Preferences(Document):
    """`models` go by public id. `always` has the approvals that last, each a kind and a scope."""

    models: dict[str, ModelSettings] = Field(default_factory=dict)
    always: list[tuple[str, str]] = Field(default_factory=list)
