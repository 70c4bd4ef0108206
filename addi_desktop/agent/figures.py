"""What replies took, in words: their model, tokens, time and cost."""

from collections.abc import Iterable
from functools import reduce

from addi_desktop.activity.records import Cost, Totals
from addi_desktop.activity.summary import cost_text
from addi_desktop.agent.chat import ChatEntry
from addi_desktop.i18n import tr
from addi_desktop.llm.events import Usage


def figures_of(entries: Iterable[ChatEntry], in_full: bool = False) -> str:
    """Sums over the replies among these. The time is the model's, without tools and waits for the user."""
    replies = [entry for entry in entries if entry.role == "assistant"]
    parts = [", ".join(dict.fromkeys(f"{reply.model} ({reply.provider})" for reply in replies if reply.model))]
    usage = sum((reply.usage for reply in replies if reply.usage), Usage())
    if usage.input or usage.output:
        counts = (f"{'~' * usage.estimated}{count:,}" for count in (usage.input, usage.output))
        parts.append(tr("{input} tokens in, {output} out", input=next(counts), output=next(counts)))
    if in_full and usage.cached:
        parts.append(tr("{count} cached", count=f"{usage.cached:,}"))
    if seconds := sum(reply.elapsed or reply.seconds for reply in replies):
        parts.append(tr("{seconds} s", seconds=f"{seconds:,.1f}"))
    if in_full and usage.output and (writing := sum(reply.seconds for reply in replies)):
        parts.append(tr("{speed} tokens/s", speed=f"{usage.output / writing:,.0f}"))
    if (totals := Totals.of_cost(reduce(Cost.plus, (reply.cost for reply in replies), Cost()))).priced:
        parts.append(cost_text(totals))
    return " · ".join(filter(None, parts))
