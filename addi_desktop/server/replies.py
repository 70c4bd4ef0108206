"""Whole HTTP replies: JSON, and errors with their statuses."""

import math

import orjson
from starlette.responses import Response

from addi_desktop.errors import AddiError
from addi_desktop.llm.errors import ProviderError, may_pass, status_of
from addi_desktop.llm.wires import SERVED
from addi_desktop.llm.wires.base import ServedWire


def json_response(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(orjson.dumps(value), status, headers, "application/json")


def error_response(error: AddiError, status: int | None = None, wire: ServedWire = SERVED["chat"]) -> Response:
    """The official SDKs, and the agents built on them, obey `x-should-retry`."""
    headers = {} if may_pass(error) else {"x-should-retry": "false"}
    if isinstance(error, ProviderError) and error.wait:
        headers["retry-after"] = str(math.ceil(min(error.wait, 86_400)))
    return json_response(wire.error_body(error), status or status_of(error), headers)


def wire_at(path: str) -> ServedWire:
    """The one in whose form an error on this path is written."""
    return next((wire for wire in SERVED.values() if path.startswith(wire.path)), SERVED["chat"])
