import asyncio
from typing import Annotated

from addi_desktop.system.paths import Paths
from addi_desktop.tools.functions import tool
from addi_desktop.tools.registry import Registry
from addi_desktop.tools.types import Approval, ToolContext


@tool(read_only=True)
def repeat(context: ToolContext, text: Annotated[str, "What to repeat."], times: int = 2) -> str:
    """Repeats a text."""
    return text * times


@tool()
async def guarded(context: ToolContext) -> str:
    await context.require(Approval("command", "Run it?", "make clean"))
    return "ran"


def test_a_function_describes_itself():
    assert (repeat.name, repeat.description, repeat.schema["required"]) == ("repeat", "Repeats a text.", ["text"])
    assert repeat.schema["properties"] == {
        "text": {"type": "string", "description": "What to repeat."},
        "times": {"type": "integer", "default": 2},
    }


async def test_failures_become_results_and_every_call_is_reported():
    registry, calls = Registry(Paths.find()), []
    registry.call_listeners.append(calls.append)

    async def agree(approval):
        return True

    assert (await registry.call(repeat, {"text": "a", "times": "3"}, ToolContext(None))).text == "aaa"
    assert "text: Field required" in (await registry.call(repeat, {}, ToolContext(None))).text
    assert "not given: make clean" in (await registry.call(guarded, {}, ToolContext(None))).text
    assert (await registry.call(guarded, {}, ToolContext(None, approver=agree))).text == "ran"
    assert [call.result.is_error for call in calls] == [False, True, True, False]


async def test_cancelling_reaches_a_thread():
    @tool()
    def wait(context: ToolContext) -> str:
        return str(context.cancelled.wait(30))

    registry, context = Registry(Paths.find()), ToolContext(None)
    task = asyncio.create_task(registry.call(wait, {}, context))
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    assert context.cancelled.is_set()
    assert registry.recent[-1].cancelled


def test_switches_go_by_mode_and_last():
    def names(mode):
        offered = Registry(Paths.find(), [repeat, guarded]).tools(mode)
        return [tool.name for tool in offered if tool in (repeat, guarded)]

    assert (names("ask"), names("agent"), names("mcp")) == (["repeat"], ["repeat", "guarded"], [])
    registry = Registry(Paths.find())
    registry.switch(repeat, "mcp", True)
    registry.switch(repeat, "agent", False)
    registry.switch(guarded, "ask", True)
    assert (names("ask"), names("agent"), names("mcp")) == (["repeat"], ["guarded"], ["repeat"])
