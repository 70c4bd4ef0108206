"""The words in which a record is shown, and by which it is found."""

from addi_desktop.activity.records import VERIFY, Label, Outcome, Record, Try
from addi_desktop.i18n import Phrase
from addi_desktop.llm.errors import cause_of

OUTCOMES: dict[Outcome, Phrase] = {
    "ok": Phrase("Succeeded"),
    "error": Phrase("Failed"),
    "cancelled": Phrase("Cancelled"),
}
ACTIONS = {
    "repaired": Phrase("repaired"),
    "retried": Phrase("retried"),
    "switched": Phrase("switched"),
    "rescued": Phrase("rescued"),
    "stopped": Phrase("stopped"),
}
#: Callers inside Addi. A tool call's client is its mode.
_CLIENTS: dict[str, Phrase | str] = {
    "": Phrase("Chat"),
    "ask": Phrase("Chat"),
    "agent": Phrase("Chat"),
    VERIFY: Phrase("Verify"),
    "manual": Phrase("By hand"),
    "mcp": "MCP",
    "?": Phrase("Unknown client"),
}


def client_name(client: str) -> Phrase | str:
    return _CLIENTS.get(client, client)


def subject(record: Record | Label) -> Phrase | str:
    """The tool or the model, and the model that it stood in for."""
    if record.is_tool:
        return Phrase("Tool: {name}", name=record.model)
    return " → ".join(filter(None, (record.asked, record.model)))


def outcome_text(ended: Record | Try) -> str:
    return " · ".join(str(word) for word in (OUTCOMES[ended.outcome], cause_of(ended.code)) if word)
