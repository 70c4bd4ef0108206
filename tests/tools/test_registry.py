import asyncio
import shutil
import subprocess

import pytest

from addi_desktop.system.paths import Paths
from addi_desktop.tools import watch
from addi_desktop.tools.functions import tool
from addi_desktop.tools.registry import Registry
from addi_desktop.tools.types import ToolContext
from tests.support.systems import IS_WINE, needs
from tests.tools.support import global_folder, program, python, source, until, write


@tool()
def git_status(context: ToolContext) -> str:
    return "built in"


@pytest.fixture
def registry():
    return Registry(Paths.find(), [git_status])


def served(registry, *workspaces, mode="mcp"):
    return {tool.name: tool for tool in registry.tools(mode, workspaces) if tool.path}


async def call(registry, name, workspace, mode="mcp", **arguments):
    (found,) = (tool for tool in registry.tools(mode, [workspace]) if tool.name == name)
    return await registry.call(found, arguments, ToolContext(workspace, mode))


def test_a_workspace_serves_nothing_until_it_is_trusted(registry, tmp_path):
    write(tmp_path / ".addi/public/a.yml", "echo")
    write(tmp_path / "clone/.addi/public/b.yml", "echo")
    assert not served(registry, tmp_path)
    assert "not trusted" in registry.listings([tmp_path])[0].obstacle
    Registry(Paths.find()).workspaces.set_trusted(tmp_path, True)
    assert list(served(registry, tmp_path, tmp_path / "clone")) == ["a"]


async def test_a_global_tool_cannot_use_an_untrusted_workspaces_action(registry, tmp_path):
    write(global_folder() / "a.yml", {"uses": "./inner"})
    write(tmp_path / "inner/action.yml", "touch ran")
    assert "not trusted" in (await call(registry, "a", tmp_path)).text
    assert not (tmp_path / "ran").exists()


def test_clashes_follow_the_rule_and_are_shown(registry, tmp_path):
    registry.workspaces.set_trusted(tmp_path, True)
    order = (tmp_path / ".addi/private/z.yml", tmp_path / ".addi/public/b.YAML", tmp_path / ".addi/public/a/action.yml")
    paths = [write(path, "echo", name="same") for path in (*order, global_folder() / "a.yml")]
    write(global_folder() / "git_status.yml", "echo")
    write(global_folder() / "tool_yaml_verify.yml", "echo")
    assert list(served(registry, tmp_path, mode="agent")) == ["git_status", "same"]
    for path in paths:
        assert served(registry, tmp_path)["same"].path == path
        losers = [item for item in registry.listings([tmp_path]) if item.file.name == "same"][1:]
        assert all(f"{path} has the same name" in item.obstacle for item in losers)
        path.unlink()


def test_names_suit_every_provider(registry):
    titles = {
        "a": "Hello, World!",
        "deploy": "部署",
        "构建": "构建",
        "测试": "",
        "d": "x" * 60,
        "e": "x" * 61,
        "f/action": "",
    }
    for stem, title in titles.items():
        write(global_folder() / f"{stem}.yml", "echo", name=title)
    names = list(served(registry))
    assert {"Hello_World", "deploy", "f"} < set(names) and len(names) == len(titles)
    assert all(name.isascii() and len(name) <= 46 for name in names)


def test_a_broken_file_harms_no_other(registry):
    write(global_folder() / "good.yml", "echo")
    (global_folder() / "bad.yml").write_text("name: good\nruns: [")
    (global_folder() / "loop").symlink_to(global_folder())
    (global_folder() / "gone.yml").symlink_to("nowhere")
    assert list(served(registry)) == ["good"]
    assert "line 3: error: This is not valid YAML" in registry.listings()[0].obstacle


async def test_read_only_holds_only_for_approved_content(registry, tmp_path):
    path = write(global_folder() / "a.yml", python("print('one')"), read_only=True)
    assert not served(registry)["a"].read_only and not served(registry, mode="ask")
    assert "approval" in (await call(registry, "a", tmp_path, "agent")).text
    registry.approve_read_only(registry.listings()[0].file)
    assert (await call(registry, "a", tmp_path, "ask")).text == "one\n"
    approved = served(registry)["a"]
    write(path, "echo other", read_only=True)
    assert not served(registry)["a"].read_only
    assert (await registry.call(approved, {}, ToolContext(tmp_path, "ask"))).text == "one\n"


@pytest.mark.parametrize("script", [pytest.param("bash check", marks=needs("bash")), "./check"])
async def test_a_read_only_tool_asks_before_it_runs_a_strangers_file(registry, tmp_path, script):
    program(tmp_path / "check", makes="ran")
    write(global_folder() / "a.yml", script, read_only=True)
    registry.approve_read_only(registry.listings()[0].file)
    assert "approval" in (await call(registry, "a", tmp_path)).text and not (tmp_path / "ran").exists()
    registry.workspaces.set_trusted(tmp_path, True)
    assert not (await call(registry, "a", tmp_path)).is_error and (tmp_path / "ran").exists()


@needs("git")
def test_private_tools_stay_out_of_git(registry, tmp_path):
    write(tmp_path / ".addi/private/a.yml", "echo")
    registry.workspaces.set_trusted(tmp_path, True)
    assert served(registry, tmp_path)
    assert not subprocess.check_output("git init -q && git status --porcelain", shell=True, cwd=tmp_path)


async def test_a_model_can_learn_the_format_and_check_its_tool(registry, tmp_path):
    info = (await call(registry, "addi_server_info", tmp_path)).text
    assert str(global_folder()) in info and "not a trusted workspace" in info
    assert (
        await call(registry, "tool_yaml_verify", tmp_path, content=info[info.index("name: ") :])
    ).text == "The tool is valid."
    (tmp_path / "a.yml").write_text(source({"uses": "a/b@v1"}))
    result = await call(registry, "tool_yaml_verify", tmp_path, path="a.yml")
    assert result.is_error and "line 7: error" in result.text
    assert (
        "not a YAML file in the workspace" in (await call(registry, "tool_yaml_verify", tmp_path, path="../a.yml")).text
    )


async def test_every_kind_of_change_is_announced(registry, tmp_path):
    folder, seen = tmp_path / ".addi/public/deep", [set()]
    registry.listeners.append(
        lambda: seen.append({(t.name, t.description) for t in served(registry, tmp_path).values()})
    )
    await watch.start(registry)
    Registry(Paths.find()).workspaces.set_trusted(tmp_path, True)

    def replace_folder():
        shutil.rmtree(tmp_path / ".addi")
        write(folder / "c.yml", "echo", description="3")

    def replace_file():
        """Wine cannot delete a folder that is watched."""
        (folder / "b.yml").unlink()
        write(folder / "c.yml", "echo", description="3")

    for change, expected in [
        (lambda: write(folder / "a.yml", "echo", description="1"), {("a", "1")}),
        (lambda: write(folder / "a.yml", "echo", description="2"), {("a", "2")}),
        (lambda: (folder / "a.yml").rename(folder / "b.yml"), {("b", "2")}),
        (replace_file if IS_WINE else replace_folder, {("c", "3")}),
        (lambda: (folder / "c.yml").unlink(), set()),
        (lambda: write(global_folder() / "g.yml", "echo", description="4"), {("g", "4")}),
    ]:
        change()
        await until(lambda expected=expected: seen[-1] == expected)
    registry.watcher.cancel()
    await asyncio.wait([registry.watcher])
