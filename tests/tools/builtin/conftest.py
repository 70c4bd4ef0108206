import pytest

from addi_desktop.system.paths import Paths
from addi_desktop.tools.builtin import builtins
from addi_desktop.tools.builtin.changes import Snapshot
from addi_desktop.tools.builtin.session import session_in
from addi_desktop.tools.registry import Registry
from addi_desktop.tools.types import ToolContext


def contents(root):
    return {path.relative_to(root).as_posix(): Snapshot.of(path, "") for path in root.rglob("*")}


class Bench:
    """Calls tools through the registry, with writing on. It declines every question until `agrees` is set."""

    def __init__(self, root):
        self.root, self.asked, self.agrees, self.mode, self.shared = root, [], False, "agent", {}
        self.registry = Registry(Paths.find(), builtins())
        self.session = session_in(self.shared)
        self.session.may_write, self.session.changes = True, []

    def put(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)

    async def __call__(self, tool, /, **arguments):
        async def approve(approval):
            self.asked.append(approval)
            return self.agrees

        found = next(each for each in self.registry.builtins if each.name == tool)
        return await self.registry.call(
            found, arguments, ToolContext(self.root, self.mode, approve, session=self.shared)
        )

    async def ok(self, tool, /, **arguments):
        result = await self(tool, **arguments)
        assert not result.is_error, result.text
        return result.text

    async def fails(self, tool, /, **arguments):
        result = await self(tool, **arguments)
        assert result.is_error and "unexpectedly" not in result.text, result.text
        return result.text


@pytest.fixture
async def bench(tmp_path, home):
    (tmp_path / "work").mkdir()
    bench = Bench(tmp_path / "work")
    yield bench
    await bench.session.end_terminals()
