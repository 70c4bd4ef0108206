"""Ends every reply in the same way: with valid tool calls, a count of tokens and the right finish reason."""

from dataclasses import replace

import orjson

from addi_desktop.i18n import Phrase
from addi_desktop.llm import jsonio
from addi_desktop.llm.errors import Fault, ProviderError
from addi_desktop.llm.events import ToolCall, Usage
from addi_desktop.llm.request import Attempt


def settle(attempt: Attempt) -> Usage:
    """Corrects the attempt's reply, and returns its usage."""
    reply, calls = attempt.reply, []
    cut_off = reply.finish == "length" or _ran_out(attempt)
    for call in reply.calls:
        if whole := _whole(call, at_limit=cut_off and call is reply.calls[-1]):
            calls.append(whole)
        elif cut_off:
            attempt.did("stopped", Phrase("A call to {tool} was cut off by the output limit", tool=call.name))
        else:
            raise ProviderError(attempt.target.provider, Fault("bad_tool_call", f"{call.name}({call.arguments[:200]}"))
    reply.calls, reply.finish = calls, "length" if cut_off else "tool_calls" if calls else "stop"
    reply.usage = attempt.usage
    return reply.usage


def _ran_out(attempt: Attempt) -> bool:
    """Some servers report an ordinary end at the output limit. Their count of tokens gives them away."""
    reply, sent = attempt.reply, attempt.outgoing.body or {}
    limits = [sent.get(name) for name in ("max_tokens", "max_completion_tokens", "max_output_tokens")]
    at_limit = reply.usage is not None and reply.usage.output in limits
    return at_limit and not (reply.calls and _whole(reply.calls[-1], at_limit=True))


def _whole(call: ToolCall, at_limit: bool) -> ToolCall | None:
    """No arguments mean `{}`, except at the output limit, where they may simply not have started."""
    if not call.name or (at_limit and not call.arguments.strip()):
        return None
    try:
        if isinstance(orjson.loads(call.arguments), dict):
            return call
    except ValueError:
        pass
    arguments = jsonio.parse_arguments(call.arguments)
    return None if arguments is None else replace(call, arguments=jsonio.dumps(arguments))
