"""Anthropic Messages."""

from addi_desktop.llm.wires.base import Wire
from addi_desktop.llm.wires.messages import request
from addi_desktop.llm.wires.messages.decode import MessagesDecoder

WIRE = Wire(request.VALID_ID, request.write, MessagesDecoder, request.list_models)
