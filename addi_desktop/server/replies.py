"""Whole HTTP replies: JSON, and errors with their statuses."""

import math

import orjson
from starlette.responses import Response

from addi_desktop.errors import AddiError
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.wires import SERVED
from addi_desktop.llm.wires.base import ServedWire

_STATUSES = {
    "invalid_input": 400,
    "invalid_token": 401,
    "forbidden": 403,
    "model_not_found": 404,
    "not_found": 404,
    "provider_off": 404,
    "too_large": 413,
    "internal": 500,
    "guard_failed": 502,
}


def json_response(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(orjson.dumps(value), status, headers, "application/json")


def error_response(error: AddiError, status: int | None = None, wire: ServedWire = SERVED["chat"]) -> Response:
    """What is neither the client's nor the provider's fault, such as a locked keyring or a pause, is a 503."""
    if not isinstance(error, ProviderError):
        return json_response(wire.error_body(error), status or _STATUSES.get(error.code, 503))
    wait = {"retry-after": str(math.ceil(min(error.wait, 86_400)))} if error.wait else None
    return json_response(wire.error_body(error), status or error.status, wait)
