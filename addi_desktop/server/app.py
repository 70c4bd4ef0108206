"""The routes."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from addi_desktop.activity.recorder import Recorder
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.pipeline import Pipeline
from addi_desktop.llm.wires import SERVED
from addi_desktop.server.access import AccessCheck
from addi_desktop.server.counting import CountingRoute
from addi_desktop.server.inference import InferenceRoute
from addi_desktop.server.mcp.route import McpRoute
from addi_desktop.server.replies import error_response, json_response, wire_at

if TYPE_CHECKING:
    from addi_desktop.tools.registry import Registry


def create_app(
    pipeline: Pipeline,
    admit: Callable[[bool], None],
    recorder: Recorder,
    registry: Callable[[], "Registry"],
    editors: ASGIApp,
) -> ASGIApp:
    home = pipeline.home

    async def models(request: Request) -> Response:
        if "client_version" in request.query_params:  # Codex. An entry in its form would replace its system prompt.
            return json_response({"models": []})
        entries = [{"object": "model", "created": 0, **entry} for entry in home.knowledge.describe_models()]
        return json_response({"object": "list", "data": [entry | {"owned_by": entry["provider"]} for entry in entries]})

    async def elsewhere(request: Request) -> Response:
        phrase = Phrase("Addi has no such route. Its base URL is {url}.", url=f"{home.state.value.url}/v1")
        return error_response(AddiError("not_found", phrase), wire=wire_at(request.url.path))

    routes = [
        *(
            Route(wire.path, InferenceRoute(name, pipeline, admit, recorder), methods=["POST"])
            for name, wire in SERVED.items()
        ),
        Route("/v1/messages/count_tokens", CountingRoute(pipeline, admit), methods=["POST"]),
        Route("/v1/models", models),
        Route("/mcp", McpRoute(registry, lambda: admit(False))),
        *(Route(path, editors, methods=["POST"]) for path in ("/editor/link", "/editor/ask")),
        Route("/{path:path}", elsewhere, methods=["GET", "POST"]),
    ]
    return AccessCheck(Router(routes), home)
