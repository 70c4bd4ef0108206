"""No call runs in a folder by guess, and each result says where it ran."""

import re
from functools import partial

import pytest

from tests.server.mcp.support import NEW, OLD, names, over_http, over_stdio, refusal, text, whole_text
from tests.tools.support import PWD, global_folder, python, write

pytestmark = pytest.mark.parametrize("mode", [OLD, NEW])
CLEAN = python("os.path.isdir('build') and os.rmdir('build'); print('cleaned')")


@pytest.fixture
def connect(service, mode):
    return partial(over_http, service.host.url, service.home.state.value.token, mode)


@pytest.fixture
def workspace(service, tmp_path):
    def make(name, trusted=True):
        (tmp_path / name / "build").mkdir(parents=True)
        write(tmp_path / name / f".addi/public/in_{name[0]}.yml", PWD)
        return service.registry.workspaces.set_trusted(tmp_path / name, trusted)

    write(global_folder() / "clean.yml", CLEAN)
    return make


async def listed(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}


@pytest.mark.parametrize("roots", [None, []])
async def test_the_only_trusted_workspace_is_used_only_when_it_is_named(connect, workspace, roots):
    a = workspace("a")
    async with connect(roots=roots) as client:
        for arguments in ({}, {"addi_workspace": ""}, {"addi_workspace": None}):
            result = await whole_text(client, "clean", **arguments)
            assert "empty temporary folder" in result and "addi_workspace" in result and str(a) not in result
        assert (a / "build").exists()
        assert await whole_text(client, "clean", addi_workspace=str(a)) == f"cleaned\n\nWorking folder: {a}"
        assert not (a / "build").exists()


async def test_each_trusted_workspaces_tools_run_in_their_own_folder(connect, workspace):
    a, b, _ = workspace("a 文"), workspace("b"), workspace("c", trusted=False)
    async with connect() as client:
        tools = await listed(client)
        assert await names(client) == {"clean", "in_a", "in_b"}
        for name, folder in (("in_a", a), ("in_b", b)):
            assert tools.pop(name).description == f"Runs in {folder}. A tool."
            assert await whole_text(client, name) == f"{folder}\n\nWorking folder: {folder}"
        for tool in tools.values():
            assert "addi_workspace" in tool.input_schema["properties"] and "required" not in tool.input_schema
        assert await text(client, "in_a", addi_workspace=str(b)) == f"addi_workspace must be one of: {a}"
        assert "no tool in_c" in await refusal(client, "in_c")
        info = await text(client, "addi_server_info")
        assert "Workspace: none" in info and f"Another workspace: {b}" in info and "YAML tools: 3" in info


async def test_a_shared_name_picks_no_workspace(connect, workspace):
    folders = workspace("a/shop"), workspace("also/shop")
    write(folders[0] / ".addi/public/clean.yml", CLEAN)
    async with connect() as client:
        tools = await listed(client)
        own = [name for name in tools if re.fullmatch("in_a_shop_[0-9a-f]{6}", name)]
        assert [await text(client, name) for name in own] == [f"{folder}\n" for folder in folders]
        assert "no tool in_a." in await refusal(client, "in_a")
        assert "empty temporary folder" in await text(client, "clean") and (folders[0] / "build").exists()
        assert sum(name.startswith("clean") for name in tools) == 2
        assert "same name" not in await text(client, "addi_server_info")


async def test_only_a_trusted_folder_can_be_named(connect, workspace, service, tmp_path):
    a, c = workspace("a"), workspace("c", trusted=False)
    (tmp_path / "link").symlink_to(a)
    async with connect() as client:
        for named in (c, a / "build", a / "../c", tmp_path, "a", ".", "\0", 7):
            result = await client.call_tool("clean", {"addi_workspace": named if named == 7 else str(named)})
            assert result.is_error and "nothing was run" in result.content[0].text
        assert (a / "build").exists() and (c / "build").exists()
        for named in (f"{a}/", f" {a}\n", f"{tmp_path}/link"):
            assert (await whole_text(client, "clean", ADDI_WORKSPACE=named)).endswith(f"folder: {a}")
        service.registry.workspaces.set_trusted(a, False)
        assert "nothing was run" in await text(client, "clean", addi_workspace=str(a))


async def test_a_built_in_tool_needs_the_folder_named_too(connect, workspace, service):
    a = workspace("a")
    (a / "note").write_text("mine")
    for tool in service.registry.builtins:
        service.registry.switch(tool, "mcp", True)
    async with connect() as client:
        result = await whole_text(client, "read_file", path="note")
        assert "never guesses" in result and result.endswith("Working folder: no workspace")
        result = await whole_text(client, "read_file", path="note", addi_workspace=str(a))
        assert result == f"1\tmine\n\nWorking folder: {a}"


async def test_the_url_names_a_workspace_outright(connect, workspace):
    a, b, c = workspace("a"), workspace("b"), workspace("c", trusted=False)
    async with connect(workspace=a, roots=[b]) as client:
        assert await names(client) == {"clean", "in_a"}
        assert (await listed(client))["clean"].input_schema["properties"] == {}
        assert "must be one of" in await text(client, "clean", addi_workspace=str(b))
        assert (await whole_text(client, "clean")).endswith(f"folder: {a}") and (b / "build").exists()
    for named in (c, "a"):
        async with connect(workspace=named) as client:
            assert await names(client) == {"clean"}
            assert "not a trusted workspace" in await refusal(client, "in_c")
            output = await text(client, "clean")
            assert "empty temporary folder" in output and "not a trusted workspace" in output


async def test_a_client_with_roots_works_in_them(connect, workspace):
    a, b, c = workspace("a"), workspace("b"), workspace("c", trusted=False)
    async with connect(roots=[c]) as client:
        assert await whole_text(client, "clean") == f"cleaned\n\nWorking folder: {c}"
        assert "in_c" not in await names(client)
    async with connect(roots=[a, b]) as client:
        assert (await listed(client))["in_b"].description.startswith(f"Runs in {b}.")
        assert await text(client, "clean") == f"addi_workspace must be one of: {a}, {b}"
        assert (await whole_text(client, "clean", addi_workspace=str(b))).endswith(f"folder: {b}")
    assert [(folder / "build").exists() for folder in (a, b, c)] == [True, False, False]


async def test_over_stdio_the_current_folder_is_no_guess_either(workspace, mode, monkeypatch):
    monkeypatch.chdir(a := workspace("a"))
    async with over_stdio(mode) as client:
        assert "empty temporary folder" in await text(client, "clean") and (a / "build").exists()
        assert await whole_text(client, "in_a") == f"{a}\n\nWorking folder: {a}"
        assert await refusal(client, "nope") == "There is no tool nope."
    async with over_stdio(mode, roots=[a]) as client:
        assert await whole_text(client, "clean") == f"cleaned\n\nWorking folder: {a}"
