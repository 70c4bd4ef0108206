"""Ends every reply in the same way: valid tool calls, then usage, then a finish reason."""

from contextlib import aclosing
from dataclasses import replace

import orjson

from addi_desktop.i18n import Phrase
from addi_desktop.llm import jsonio
from addi_desktop.llm.body import estimate_prompt, estimate_tokens
from addi_desktop.llm.call import Call, Events, Send
from addi_desktop.llm.errors import Fault, ProviderError
from addi_desktop.llm.events import Finish, Reasoning, Replay, Reply, Text, ToolCall, Usage


async def complete(call: Call, send: Send) -> Events:
    reply = Reply()
    async with aclosing(send(call)) as events:
        async for event in events:
            reply.add(event)
            if isinstance(event, Text | Reasoning) and event.text:
                yield event
    if _ran_out(call, reply):
        reply.finish = "length"
    calls = []
    for made in reply.calls:
        if whole := _whole(made, at_limit=reply.finish == "length" and made is reply.calls[-1]):
            calls.append(whole)
        elif reply.finish == "length":
            call.did("stopped", Phrase("A call to {tool} was cut off by the output limit", tool=made.name))
        else:
            raise ProviderError(call.provider, Fault("bad_tool_call", f"{made.name}({made.arguments[:200]}"))
    for made in calls:
        yield made
    yield Replay(reply.replay)
    usage = reply.usage or Usage(estimated=True)
    if not usage.input:
        usage = replace(usage, input=estimate_prompt(call.body), estimated=True)
    if not usage.output and (written := estimate_tokens([reply.text, reply.reasoning, [c.arguments for c in calls]])):
        usage = replace(usage, output=written, estimated=True)
    yield usage
    yield Finish("length" if reply.finish == "length" else "tool_calls" if calls else "stop")


def _ran_out(call: Call, reply: Reply) -> bool:
    """Some servers report an ordinary end at the output limit. Their count of tokens gives them away."""
    limits = [call.progress.sent.get(name) for name in ("max_tokens", "max_completion_tokens", "max_output_tokens")]
    at_limit = reply.usage is not None and reply.usage.output in limits
    return at_limit and not (reply.calls and _whole(reply.calls[-1], at_limit=True))


def _whole(made: ToolCall, at_limit: bool) -> ToolCall | None:
    """No arguments mean `{}`, except at the output limit, where they may simply not have started."""
    if not made.name or (at_limit and not made.arguments.strip()):
        return None
    try:
        if isinstance(orjson.loads(made.arguments), dict):
            return made
    except ValueError:
        pass
    arguments = jsonio.parse_arguments(made.arguments)
    return None if arguments is None else replace(made, arguments=jsonio.dumps(arguments))
