"""Ends every reply in the same way: with valid tool calls, a count of tokens and the right finish reason."""

from dataclasses import replace

import orjson

from addi_desktop.i18n import Phrase
from addi_desktop.llm import jsonio
from addi_desktop.llm.body import stop_sequences
from addi_desktop.llm.errors import Fault, ProviderError
from addi_desktop.llm.events import Finish, Text, ToolCall, Usage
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


def lacks_answer(attempt: Attempt, finish: Finish) -> bool:
    """Whether a settled reply has neither text nor a call, with nothing to explain that.

    A model may rightly add nothing before a stop sequence, or to an answer that the client began.
    """
    reply, body = attempt.reply, attempt.body
    if reply.calls or reply.opaque or reply.finish == "length" or finish.reason == "pause":
        return False
    if any(isinstance(piece, Text) and piece.text.strip() for piece in reversed(reply.pieces)):
        return False
    return not (stop_sequences(body) or body["messages"][-1]["role"] == "assistant")


def at_output_limit(attempt: Attempt, usage: Usage) -> bool:
    """Some servers report an ordinary end at the output limit. Their count of tokens gives them away."""
    sent = attempt.outgoing.body or {}
    return usage.output in [sent.get(name) for name in ("max_tokens", "max_completion_tokens", "max_output_tokens")]


def _ran_out(attempt: Attempt) -> bool:
    reply = attempt.reply
    at_limit = reply.usage is not None and at_output_limit(attempt, reply.usage)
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
