"""OpenAI Responses. What Addi writes is stateless: nothing is stored, and reasoning comes back encrypted."""

import re

from addi_desktop.llm.wires.base import Relaying, ServedWire, Wire
from addi_desktop.llm.wires.chat.encode import error_body
from addi_desktop.llm.wires.chat.request import list_models
from addi_desktop.llm.wires.responses import read, request
from addi_desktop.llm.wires.responses.decode import ResponsesDecoder
from addi_desktop.llm.wires.responses.encode import ResponsesEncoder

WIRE = Wire(request.VALID_ID, request.write, ResponsesDecoder, list_models)
_HEADERS = re.compile("openai-beta|originator|x-codex-beta-features|x-openai-internal-codex-(responses-lite|residency)")
SERVED = ServedWire(
    "/v1/responses", read.read, error_body, Relaying(ResponsesEncoder, _HEADERS, request.address, read.keeping_thoughts)
)
