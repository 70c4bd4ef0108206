"""OpenAI Chat Completions, in the dialects of the many servers that speak it, and as Addi serves it."""

from addi_desktop.llm.wires.base import ServedWire, Wire
from addi_desktop.llm.wires.chat import request
from addi_desktop.llm.wires.chat.decode import ChatDecoder
from addi_desktop.llm.wires.chat.encode import error_body
from addi_desktop.llm.wires.chat.read import read

WIRE = Wire(request.VALID_ID, request.write, ChatDecoder, request.list_models)
SERVED = ServedWire("/v1/chat/completions", read, error_body)
