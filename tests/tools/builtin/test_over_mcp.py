import pytest
from mcp import types

from tests.server.mcp.support import NEW, OLD, names, over_http, text


@pytest.mark.parametrize("protocol", [OLD, NEW])
async def test_built_ins_are_off_until_switched_on_and_then_follow_the_same_rules(service, tmp_path, protocol):
    async def answer(_context, params):
        questions.append(params.message)
        return types.ElicitResult(action="accept", content={}) if agrees else types.ElicitResult(action="decline")

    questions, agrees, registry = [], False, service.registry
    (tmp_path / ".env").write_text("hunter2")
    registry.workspaces.set_trusted(tmp_path, True)
    token = service.home.state.value.token
    async with over_http(service.host.url, token, protocol, tmp_path, elicitation_callback=answer) as client:
        assert await names(client) == set()
        for tool in registry.builtins:
            registry.switch(tool, "mcp", True)
        assert "outside the workspace" in await text(client, "read_file", path="../a")
        assert "not given" in await text(client, "read_file", path=".env")
        assert "not given" in await text(client, "run_in_terminal", command="mkdir ran")
        assert "not given" in await text(client, "create_file", path="a", content="x")
        assert [path.name for path in tmp_path.iterdir()] == [".env"] and len(questions) == 3
        agrees = True
        await text(client, "create_file", path="a", content="x")
        assert (tmp_path / "a").read_text() == "x"
