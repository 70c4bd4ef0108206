"""Runs a call for a client: progress, cancellation, and questions for its user."""

import asyncio
import itertools
import secrets
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import mcp_types as types
from mcp.shared.exceptions import MCPError

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase, tr
from addi_desktop.server.mcp.clients import Request, is_modern
from addi_desktop.tools.registry import Registry
from addi_desktop.tools.types import Approval, Result, Tool, ToolContext

PROGRESS_SECONDS = 0.1
#: How long a call waits for a client of the newer protocol to come back with the user's answer.
ANSWER_SECONDS = 600
_NO_FIELDS: dict[str, Any] = {"type": "object", "properties": {}}
Reply = types.CallToolResult | types.InputRequiredResult


def answer(result: Result) -> types.CallToolResult:
    """Without structured content, which VS Code would show to the model in place of the text."""
    text = result.text.encode(errors="replace").decode()
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=result.is_error)


class _Call:
    """It has a task of its own, because in the newer protocol it outlives a request that ends in a question."""

    def __init__(self, registry: Registry, tool: Tool, arguments: Mapping[str, Any], context: ToolContext) -> None:
        self.name, self.context, self.news = tool.name, context, asyncio.Event()
        self.steps: list[str] = []
        self.line = ""
        self.questions: list[tuple[str, asyncio.Future[bool]]] = []
        self.counter = itertools.count(1)
        context.progress, context.output, context.approver = self._progress, self._output, self._approve
        self.task = asyncio.create_task(registry.call(tool, arguments, context), name=f"tool {tool.name}")
        self.task.add_done_callback(lambda _: self.news.set())

    def _progress(self, text: str) -> None:
        self.steps.append(text)
        self.line = ""
        self.news.set()

    def _output(self, text: str) -> None:
        self.line = text.rstrip().rpartition("\n")[2][:200] or self.line
        self.news.set()

    async def _approve(self, approval: Approval) -> bool:
        text = "\n\n".join(str(part) for part in (approval.question, approval.subject, approval.danger) if part)
        self.questions.append((text, decision := asyncio.get_running_loop().create_future()))
        self.news.set()
        return bool(await decision)

    def decide(self, agreed: bool) -> None:
        if not (decision := self.questions.pop(0)[1]).done():
            decision.set_result(agreed)


class Calls:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._waiting: dict[str, tuple[_Call, asyncio.TimerHandle]] = {}

    async def start(self, request: Request, tool: Tool, arguments: Mapping[str, Any], context: ToolContext) -> Reply:
        return await self._follow(request, _Call(self._registry, tool, arguments, context))

    async def resume(self, request: Request, params: types.CallToolRequestParams) -> Reply:
        if params.request_state not in self._waiting:
            raise AddiError("expired", Phrase("The call waited too long for an answer. Call the tool again."))
        call, timer = self._waiting.pop(params.request_state)
        timer.cancel()
        call.decide(getattr((params.input_responses or {}).get("approval"), "action", "") == "accept")
        return await self._follow(request, call)

    async def _follow(self, request: Request, call: _Call) -> Reply:
        abilities = request.session.client_capabilities
        can_ask = bool(abilities and abilities.elicitation is not None)
        try:
            while not call.task.done():
                if call.questions and can_ask and is_modern(request):
                    return self._suspend(call)
                if call.questions:
                    call.decide(can_ask and await _agrees(request, call.questions[0][0]))
                    continue
                await call.news.wait()
                call.news.clear()
                messages, call.steps, call.line = [*call.steps, call.line], [], ""
                for message in filter(None, messages):
                    # VS Code shows it in place of the tool's name.
                    await request.session.report_progress(next(call.counter), None, f"{call.name}: {message}")
                await asyncio.wait([call.task], timeout=PROGRESS_SECONDS)
        except BaseException:
            call.task.cancel()
            raise
        result, folder = call.task.result(), call.context.workspace
        where = tr("Working folder: {path}", path=folder) if folder else tr("Working folder: no workspace")
        return answer(Result(result.text.removesuffix("\n") + f"\n\n{where}", result.is_error))

    def _suspend(self, call: _Call) -> types.InputRequiredResult:
        token = secrets.token_urlsafe(16)
        timer = asyncio.get_running_loop().call_later(ANSWER_SECONDS, lambda: self._waiting.pop(token)[0].task.cancel())
        self._waiting[token] = call, timer
        form = types.ElicitRequestFormParams(message=call.questions[0][0], requested_schema=_NO_FIELDS)
        return types.InputRequiredResult(
            input_requests={"approval": types.ElicitRequest(params=form)}, request_state=token
        )


async def _agrees(request: Request, question: str) -> bool:
    with suppress(MCPError):
        return (await request.session.elicit_form(question, _NO_FIELDS, request.request_id)).action == "accept"
    return False
