import asyncio
from contextlib import asynccontextmanager
from functools import partial

import httpx
import pytest
from mcp import types

from addi_desktop.config.secrets.access import Access
from addi_desktop.config.types import Provider
from addi_desktop.tools.functions import tool
from addi_desktop.tools.types import Approval, ToolContext
from tests.server.mcp.support import NEW, OLD, names, over_http, over_stdio, refusal, text
from tests.support.systems import SLOWDOWN
from tests.tools.support import PWD, SLEEPER, global_folder, has_ended, has_line, python, until, write

both = pytest.mark.parametrize("mode", [OLD, NEW])


@pytest.fixture
def connect(service):
    return partial(over_http, service.host.url, service.home.state.value.token)


@pytest.fixture
def workspace(service, tmp_path):
    def make(name, trusted=True):
        write(tmp_path / name / f".addi/public/in_{name[0]}.yml", PWD)
        return service.registry.workspaces.set_trusted(tmp_path / name, trusted)

    write(global_folder() / "where.yml", PWD)
    return make


@asynccontextmanager
async def listening(connect, mode, **options):
    """Yields the client, and a function that waits until a notification has brought these tools."""
    changes = asyncio.Queue()

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            changes.put_nowait(message)

    async def until_served(expected):
        async with asyncio.timeout(10 * SLOWDOWN):
            while await receive() and await names(client) != expected:
                pass

    async with connect(mode, message_handler=on_message, **options) as client:
        await names(client)
        if mode == OLD:
            receive = changes.get
            assert client.server_capabilities.tools.list_changed
            yield client, until_served
        else:
            async with client.listen(tools_list_changed=True) as events:
                receive = partial(anext, aiter(events))
                yield client, until_served


@both
async def test_listing_calling_and_failing(connect, workspace, mode, service):
    folder, inputs = workspace("a"), {"n": {"type": "number", "required": True}}
    double = "'v=%d' % (${{ inputs.n }} * 2)"
    step = python(
        f"print('working'); print({double}, file=open(os.environ['GITHUB_OUTPUT'], 'w'))", id="s", name="Double"
    )
    write(global_folder() / "double.yml", step, inputs=inputs, outputs={"v": {"value": "${{ steps.s.outputs.v }}"}})
    write(global_folder() / "fails.yml", python("print('why'); sys.exit(7)"), read_only=True)
    progress = []

    async def on_progress(_count, _total, message):
        progress.append(message)

    async with connect(mode, workspace=folder) as client:
        listed = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert listed["double"].input_schema == {
            "type": "object",
            "properties": {"n": {"type": "number"}},
            "required": ["n"],
        }
        assert listed["fails"].annotations is None and listed["addi_server_info"].annotations.read_only_hint
        result = await client.call_tool("double", {"n": 21}, progress_callback=on_progress)
        assert result.content[0].text == f"working\n\nOutputs:\nv=42\n\nWorking folder: {folder}"
        assert result.structured_content is None
        assert progress[0] == "double: Step 1 (Double)"
        assert await text(client, "where") == f"{folder}\n"
        for name, words in (("fails", "exit code 7.\n\nwhy"), ("double", "missing: n")):
            result = await client.call_tool(name, {})
            assert result.is_error and words in result.content[0].text
        assert await refusal(client, "nope") == "There is no tool nope."
        service.host.set_paused(True)
        assert "paused" in await text(client, "where")


@both
async def test_changes_reach_the_client(connect, workspace, mode, service):
    folder = workspace("a")
    async with listening(connect, mode, workspace=folder) as (client, until_served):
        write(folder / ".addi/private/new.yml", python("print('new')"))
        await until_served({"where", "in_a", "new"})
        assert await text(client, "new") == "new\n"
        write(folder / ".addi/private/new.yml", python("print('edited')"))
        assert await text(client, "new") == "edited\n"
        service.registry.workspaces.set_trusted(folder, False)
        await until_served({"where"})
        service.registry.switch(service.registry.tools("mcp")[-1], "mcp", False)
        await until_served(set())
        assert "no tool where" in await refusal(client, "where")


@both
async def test_calls_run_side_by_side_and_can_be_cancelled(connect, workspace, mode):
    folder = workspace("a")
    write(global_folder() / "slow.yml", SLEEPER)
    async with connect(mode, workspace=folder) as client:
        slow = asyncio.create_task(client.call_tool("slow", {}))
        await until(lambda: has_line(folder / "pid"))
        assert await text(client, "where") == f"{folder}\n"
        assert not has_ended(folder / "pid")
        slow.cancel()
        await until(lambda: has_ended(folder / "pid"))


async def test_each_window_has_its_own_tools_and_folder(connect, workspace):
    a, b, c = workspace("a 文"), workspace("b"), workspace("c", trusted=False)
    roots = [b]
    async with connect(OLD, roots=[a]) as one, connect(OLD, roots=roots) as two:
        assert (await names(one), await names(two)) == ({"where", "in_a"}, {"where", "in_b"})
        assert (await text(one, "where"), await text(two, "where")) == (f"{a}\n", f"{b}\n")
        assert "no tool in_b" in await refusal(one, "in_b")
        roots += [a, c]
        await two.session.send_notification(types.RootsListChangedNotification())
        assert await names(two) == {"where", "in_a", "in_b"}
        assert await text(two, "in_a") == await text(two, "where", addi_workspace=str(a)) == f"{a}\n"
        assert "addi_workspace must be one of" in await text(two, "where")
        assert f"{c} is not a trusted workspace" in await text(two, "addi_server_info")


@both
@pytest.mark.parametrize(("action", "roots"), [("accept", None), ("accept", []), ("decline", None), (None, None)])
async def test_a_built_in_tool_asks_through_the_client(connect, service, mode, action, roots):
    runs, questions = [], []

    @tool(modes=["mcp"])
    async def guarded(context: ToolContext) -> str:
        runs.append(context)
        for subject in ("first", "second"):
            await context.require(Approval("command", "Run it?", subject))
        return "ran"

    async def on_question(_context, params):
        questions.append(params.message)
        return types.ElicitResult(action=action, content={} if action == "accept" else None)

    service.registry.builtins.append(guarded)
    async with connect(mode, roots=roots, elicitation_callback=action and on_question) as client:
        assert ("ran" if action == "accept" else "not given: first") in await text(client, "guarded")
    assert len(runs) == 1
    assert questions == ["Run it?\n\nfirst", "Run it?\n\nsecond"][: {"accept": 2, "decline": 1, None: 0}[action]]


async def test_tools_inherit_no_key_or_token(connect, service, monkeypatch):
    monkeypatch.setenv("ACME", "acme-secret")
    monkeypatch.setenv("LOCAL", service.home.state.value.token)
    service.home.save_provider(Provider(name="Acme", api_endpoint="http://127.0.0.1:1"), Access(key_variable="ACME"))
    step = python("print([*map(os.getenv, ['ACME', 'LOCAL', 'LANGUAGE']), '${{ env.ACME }}'])")
    write(global_folder() / "env.yml", step)
    async with connect(NEW) as client:
        assert (await text(client, "env")).startswith("[None, None, 'en', '']\n")


def test_the_route_needs_the_token(service):
    assert httpx.post(f"{service.host.url}/mcp", json={}, verify=False).status_code == 401


@both
async def test_over_stdio(tmp_path, mode):
    write(tmp_path / ".addi/public/a.yml", python("print(sys.stdin.read() + os.getcwd())"))
    async with listening(lambda mode, **options: over_stdio(mode, "--workspace", tmp_path, **options), mode) as (
        client,
        until_served,
    ):
        assert await text(client, "a") == f"{tmp_path}\n"
        write(global_folder() / "b.yml", "echo")
        await until_served({"a", "b"})
