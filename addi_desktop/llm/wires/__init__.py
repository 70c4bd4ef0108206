"""The protocols. Each has a folder that translates it, in both directions if Addi serves it. None does any I/O."""

from addi_desktop.config.presets import wire_of
from addi_desktop.config.types import Provider, WireName
from addi_desktop.llm.wires import chat, gemini, messages, responses
from addi_desktop.llm.wires.base import ServedWire, Wire

WIRES: dict[WireName, Wire] = {
    "chat": chat.WIRE,
    "responses": responses.WIRE,
    "messages": messages.WIRE,
    "gemini": gemini.WIRE,
}
#: Those that clients may speak to Addi.
SERVED: dict[WireName, ServedWire] = {"chat": chat.SERVED, "messages": messages.SERVED, "responses": responses.SERVED}


def wire_for(provider: Provider) -> Wire:
    return WIRES[wire_of(provider)]
