"""OpenAI Responses, stateless: nothing is stored there, and reasoning comes back encrypted to be sent again."""

from addi_desktop.llm.wires.base import Wire
from addi_desktop.llm.wires.chat.request import list_models
from addi_desktop.llm.wires.responses import request
from addi_desktop.llm.wires.responses.decode import ResponsesDecoder

WIRE = Wire(request.VALID_ID, request.write, ResponsesDecoder, list_models)
