"""Imports the part of the MCP SDK that a server needs, in about half the time that `import mcp` takes.

The port opens only once this is done, so it delays every launch. The other modules here import from the SDK's
submodules: asking `mcp` or `mcp.server` itself for a name works, but loads the rest.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec, module_from_spec

from pydantic import BaseModel


def load() -> None:
    for package in ("mcp", "mcp.server"):
        _postpone(package)
    with _validators_on_first_use():
        import_module("mcp.server.lowlevel")


def _postpone(package: str) -> None:
    """Makes a package's modules importable, and runs its `__init__` only when a name from that is asked for.

    WORKAROUND: these import the SDK's client and its high-level server. `importlib.util.LazyLoader` cannot help, since
    importing a submodule wakes it.
    """
    if package in sys.modules:
        return
    spec = find_spec(package)
    assert spec and spec.loader
    module, loader = module_from_spec(spec), spec.loader

    def complete(name: str) -> object:
        if name.startswith("__") and name != "__all__":  # Python and tools probe every module for such names.
            raise AttributeError(name)
        del vars(module)["__getattr__"]
        loader.exec_module(module)
        return getattr(module, name)

    vars(module)["__getattr__"] = complete
    sys.modules[package] = module
    parent, _, child = package.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)


@contextmanager
def _validators_on_first_use() -> Iterator[None]:
    """WORKAROUND: the SDK builds a validator for each of some 500 message types, of which Addi meets a few dozen."""
    BaseModel.model_config["defer_build"] = True
    try:
        yield
    finally:
        del BaseModel.model_config["defer_build"]
