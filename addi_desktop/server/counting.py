"""Counts the tokens of a Messages request."""

from collections.abc import Callable

import orjson
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from addi_desktop.errors import AddiError
from addi_desktop.llm.counting import count_tokens
from addi_desktop.llm.pipeline import Pipeline
from addi_desktop.llm.request import Request
from addi_desktop.llm.wires import SERVED
from addi_desktop.server.bodies import joined, read_body, unreadable
from addi_desktop.server.replies import error_response, json_response


class CountingRoute:
    def __init__(self, pipeline: Pipeline, admit: Callable[[bool], None]) -> None:
        self._pipeline, self._admit = pipeline, admit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            if not (read := await read_body(headers, receive)):
                return
            body, _ = read
            self._admit(False)
            request = Request(*self._pipeline.home.find(body["model"]), body, "messages", headers=joined(headers))
            response = json_response(await count_tokens(self._pipeline, request))
        except AddiError as error:
            response = error_response(error, wire=SERVED["messages"])
        except (orjson.JSONEncodeError, RecursionError):
            response = error_response(unreadable(RecursionError()), wire=SERVED["messages"])
        await response(scope, receive, send)
