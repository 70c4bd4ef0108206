"""Google's native Gemini protocol."""

from addi_desktop.llm.wires.base import Wire
from addi_desktop.llm.wires.gemini import request
from addi_desktop.llm.wires.gemini.decode import GeminiDecoder

WIRE = Wire(request.VALID_ID, request.write, GeminiDecoder, request.list_models)
