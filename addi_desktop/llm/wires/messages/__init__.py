"""Anthropic Messages."""

import re

from addi_desktop.llm.wires.base import Relaying, ServedWire, Wire
from addi_desktop.llm.wires.messages import read, request
from addi_desktop.llm.wires.messages.decode import MessagesDecoder
from addi_desktop.llm.wires.messages.encode import MessagesEncoder, error_body

WIRE = Wire(request.VALID_ID, request.write, MessagesDecoder, request.list_models)
_HEADERS = re.compile("anthropic-beta|anthropic-version|x-app")
SERVED = ServedWire(
    "/v1/messages",
    read.read,
    error_body,
    Relaying(MessagesEncoder, _HEADERS, request.address, read.keeping_thoughts, read.habits),
)
