"""One turn: stream a reply, run its calls, append the results, and repeat until a plain answer."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import aclosing
from functools import reduce
from typing import Any

from addi_desktop.activity.pricing import cost_of
from addi_desktop.activity.records import Cost
from addi_desktop.agent import mentions
from addi_desktop.agent.agent import Agent
from addi_desktop.agent.approvals import Approvals
from addi_desktop.agent.chat import ChatEntry
from addi_desktop.agent.chat_log import ChatLog, Printed
from addi_desktop.agent.chats import title_from
from addi_desktop.agent.history import UNANSWERED, file_notes, messages_of, slim
from addi_desktop.agent.preferences import ModelSettings
from addi_desktop.agent.prompt import system_prompt
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase, tr
from addi_desktop.llm.body import estimate_prompt
from addi_desktop.llm.events import Json, Reply, Text, Thinking, ToolCall
from addi_desktop.llm.request import Request
from addi_desktop.masking import scrub
from addi_desktop.tools.builtin.current_file import described
from addi_desktop.tools.builtin.editor import Focus
from addi_desktop.tools.builtin.session import session_in
from addi_desktop.tools.builtin.walk import tree
from addi_desktop.tools.process import OUTPUT_LIMIT, Output
from addi_desktop.tools.types import Result, Tool, ToolContext

MAX_ROUNDS = 200
#: The turn ends when one call has had the same result this often, with nothing new in between.
MAX_REPEATS = 3
TREE_CHARACTERS = 4000
#: Room for a tool's own note on what it left out.
_NOTE_CHARACTERS = 500


class Turn:
    """The model, mode, workspace, tools and system prompt are fixed at its start, so its requests share a prefix."""

    def __init__(self, agent: Agent, log: ChatLog, approvals: Approvals, shared: dict[str, Any]) -> None:
        self._agent, self._log, self._approvals, self._shared = agent, log, approvals, shared
        self._chat, self._session = log.chat, session_in(shared)
        self._header = self._chat.header.model_copy()
        self._tools: dict[str, Tool] = {}
        self._base: Json = {}
        self._seen: set[int] = set()
        self._repeats: Counter[int] = Counter()

    async def prepare(self, images: Sequence[str]) -> None:
        """Raises what would keep the prompt from joining the chat."""
        await asyncio.to_thread(self._prepare)
        if images and not self._pipeline.home.knowledge.takes_images(self._facts):
            raise AddiError(
                "no_vision", Phrase("{model} is not marked as taking images.", model=self._facts.name.value)
            )

    async def run(self, text: str, images: Sequence[str], instead_of: int | None = None) -> None:
        """A failure after the prompt has joined the chat is both raised and kept in the chat."""
        add = self._log.add
        await self.prepare(images)
        if text or images:
            await self._add_prompt(text, images, instead_of)
        try:
            await self._rounds()
        except AddiError as error:
            await add(ChatEntry(role="notice", text=scrub(str(error)), is_error=True))
            raise
        except asyncio.CancelledError:
            await add(ChatEntry(role="notice", text=tr("Stopped.")))
            raise

    @property
    def _limit(self) -> int:
        return self._pipeline.home.knowledge.limits(self._provider, self._model).input

    def _prepare(self) -> None:
        agent, header = self._agent, self._header
        self._pipeline, self._registry = agent.pipeline(), agent.registry()
        self._provider, self._model = self._pipeline.home.find(header.model)
        self._facts = self._pipeline.home.knowledge.facts(self._provider, self._model)
        if header.workspace and not header.workspace.is_dir():
            raise AddiError("no_folder", Phrase("{path} is not a folder.", path=header.workspace))
        if self._facts.tools:
            offered = self._registry.tools(header.mode, [header.workspace] if header.workspace else [])
            self._tools = {t.name: t for t in offered if header.workspace or t.path or t.name == "fetch_webpage"}
        # A character for each token of the limit is about a quarter of it.
        self._session.pinned, self._session.room = header.pinned, min(OUTPUT_LIMIT, max(self._limit, 1000))
        settings = agent.preferences.value.models.get(header.model, ModelSettings())
        may_write, room = bool(self._session.may_write), self._session.room // 2
        prompt = system_prompt(header, self._facts.name.value, self._tools, may_write, settings.system_prompt, room)
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": dict(tool.schema)}
            for tool in self._tools.values()
        ]
        self._base = settings.sampling() | {
            "stream": True,
            "tools": [{"type": "function", "function": function} for function in functions],
            "messages": [{"role": "system", "content": prompt}],
        }

    async def _add_prompt(self, text: str, images: Sequence[str], instead_of: int | None) -> None:
        header, room, blocks = self._header, self._session.room, file_notes(self._chat, instead_of)
        problems: list[str] = []
        focus = None
        if root := header.workspace and await asyncio.to_thread(header.workspace.resolve):
            opening = f'<workspace path="{root}">'
            if not any(opening in entry.attached for entry in self._chat.entries[:instead_of]):
                outline = await asyncio.to_thread(tree, root, root, min(TREE_CHARACTERS, room // 4))
                blocks.append(f"{opening}\n{outline}\n</workspace>")
            if header.pinned and header.pinned.is_relative_to(root):
                blocks.append(f"[The pinned file is {header.pinned.relative_to(root).as_posix()}]")
            files, problems = await mentions.attach(text, self._context(), room)
            blocks += files
            if isinstance(offered := self._session.focus, Focus):
                try:
                    seen = await described(self._context(), offered)
                    blocks.append(f"<editor>\nThe user is looking at {seen}\n</editor>")
                    focus = offered
                except AddiError as error:
                    problems.append(tr("{path} was not inserted: {cause}", path=offered.real.name, cause=error))
                self._session.focus = focus
        self._chat.header.title = self._chat.header.title or title_from(text)
        prompt = ChatEntry(role="user", text=text, attached="\n\n".join(blocks), focus=focus, images=list(images))
        await self._log.add(prompt, instead_of)
        for problem in problems:
            await self._log.add(ChatEntry(role="notice", text=problem))

    async def _rounds(self) -> None:
        for _ in range(MAX_ROUNDS):
            await self._slim()
            try:
                reply = await self._request()
            except AddiError as error:
                if error.code != "context_overflow" or not await self._slim(force=True):
                    raise
                reply = await self._request()
            if not reply.calls:
                if reply.finish == "length":
                    raise AddiError("cut_off", Phrase("The reply reached the model's output limit."))
                if not reply.text.strip():
                    raise AddiError("empty_reply", Phrase("The model ended its turn without an answer."))
                return
            repeats = {call.name: self._count(call, await self._call(call)) for call in reply.calls}
            for name, count in repeats.items():
                if count >= MAX_REPEATS and max(self._repeats.values()) >= MAX_REPEATS:
                    raise AddiError("no_progress", Phrase("Stopped: the model kept repeating {tool}.", tool=name))
        raise AddiError("too_many_rounds", Phrase("Stopped after {count} rounds.", count=MAX_ROUNDS))

    async def _slim(self, force: bool = False) -> bool:
        """Our count is rough, so the limit is corrected by how the provider counted the last request."""
        last = next((e for e in reversed(self._chat.entries) if e.usage and e.estimate and not e.usage.estimated), None)
        scale = min(max(last.usage.input / last.estimate, 1), 3) if last and last.usage else 1
        if stepped := slim(self._chat, estimate_prompt(self._base), self._limit / scale, force):
            await self._log.add(ChatEntry(role="notice", text=tr("Older results were shortened to fit the model.")))
        return stepped

    async def _request(self) -> Reply:
        history = messages_of(self._chat, self._pipeline.home.knowledge.takes_images(self._facts))
        body = self._base | {"messages": self._base["messages"] + history}
        request = Request(self._provider, self._model, body)
        reply, began, first, whole = Reply(), time.monotonic(), 0.0, False
        try:
            async with aclosing(self._pipeline.run(request)) as events:
                async for event in events:
                    reply.add(event)
                    if isinstance(event, Text | Thinking):
                        first = first or time.monotonic()
                        self._log.tell(event)
            whole = True
        finally:
            if whole or reply.text or reply.reasoning:
                streamed = len(reply.pieces) > 1
                unseen = reply.usage and reply.usage.reasoning and not reply.reasoning
                home, attempts = self._pipeline.home, request.attempts
                last = next((attempt for attempt in reversed(attempts) if attempt.reply.pieces), attempts[-1])
                entry = ChatEntry(
                    role="assistant",
                    model=home.knowledge.facts(last.target.provider, last.model).name.value,
                    provider=last.target.provider.name,
                    text=reply.text,
                    reasoning=reply.reasoning,
                    calls=reply.calls if whole else [],
                    author=request.author,
                    usage=reply.usage or last.usage,
                    estimate=estimate_prompt(body),
                    seconds=time.monotonic() - (first if streamed and not unseen else began),
                    elapsed=time.monotonic() - began,
                    cost=reduce(Cost.plus, (cost_of(home, attempt) for attempt in attempts)),
                )
                await self._log.add(entry)
        return reply

    async def _call(self, call: ToolCall) -> Result:
        self._log.tell(call)
        result = Result(UNANSWERED, is_error=True)
        try:
            if tool := self._tools.get(call.name):
                result = await self._registry.call(tool, json.loads(call.arguments), self._context())
            else:
                known = ", ".join(self._tools) or "(none)"
                result = Result(f"{call.name} is not a tool in {self._header.mode} mode. The tools: {known}", True)
        finally:
            changes, self._session.changes = self._session.changes or [], []
            text = Output(self._session.room + _NOTE_CHARACTERS)
            text.write(result.text.encode(errors="replace").decode())
            code = result.details.get("code", "")
            entry = ChatEntry(
                role="tool", call_id=call.id, text=str(text), is_error=result.is_error, code=code, changes=changes
            )
            await self._log.add(entry)
        return result

    def _count(self, call: ToolCall, result: Result) -> int:
        outcome = hash((call.name, json.dumps(json.loads(call.arguments), sort_keys=True), result.text))
        if outcome not in self._seen:
            self._seen.add(outcome)
            self._repeats.clear()
        self._repeats[outcome] += 1
        return self._repeats[outcome]

    def _context(self) -> ToolContext:
        return ToolContext(
            self._header.workspace,
            self._header.mode,
            self._approvals,
            output=lambda text: self._log.tell(Printed(text)),
            session=self._shared,
        )
