"""Rules of the source tree that no linter checks."""

import ast
import re
import sys
import tomllib
from collections import defaultdict
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
#: Scripts that run in an environment of their own.
FOREIGN = {Path("tests/e2e/rig/to_gguf.py"), Path("tests/released/v0_1_0/write.py")}


@cache
def modules_in(folder):
    return {path.relative_to(ROOT): ast.parse(path.read_bytes()) for path in (ROOT / folder).rglob("*.py")}


def imported_by(module):
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def distribution_of(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def test_no_public_class_name_occurs_twice():
    places = defaultdict(list)
    for name, module in modules_in("addi_desktop").items():
        for node in module.body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                places[node.name].append(name)
    assert {name: where for name, where in places.items() if len(where) > 1} == {}


@pytest.mark.parametrize(("folder", "extras"), [("addi_desktop", []), ("tests", ["dev"])])
def test_all_that_is_imported_is_declared(folder, extras):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = project["dependencies"] + [r for extra in extras for r in project["optional-dependencies"][extra]]
    declared, providers = set(map(distribution_of, requirements)), {"win32ctypes": ["pywin32-ctypes"]}
    providers |= packages_distributions()
    known = sys.stdlib_module_names | {"addi_desktop"} | ({"tests", "translations"} if extras else set())
    undeclared = {
        name: path
        for path, module in modules_in(folder).items()
        if path not in FOREIGN
        for name in set(imported_by(module)) - known
        # What only another platform installs has no providers here, and goes by its own name.
        if declared.isdisjoint(map(distribution_of, providers.get(name, [name])))
    }
    assert undeclared == {}


def test_each_package_says_what_it_is_for():
    modules = modules_in("addi_desktop")
    assert [p for p, module in modules.items() if p.name == "__init__.py" and not ast.get_docstring(module)] == []


def test_files_are_read_replaced_and_deleted_patiently():
    """On Windows, any of these fails while another program has the file open. Constants name what ships with Addi."""

    def is_impatient(call):
        name, text = getattr(call.func, "attr", getattr(call.func, "id", "")), ast.unparse(call)
        if name == "open":
            return bool(re.search(r"\((.*, )?'[ra][b+]*'", text)) and "opener" not in text
        if name in ("read_bytes", "read_text"):
            return isinstance(call.func, ast.Attribute) and not re.search("[A-Z]{5}|template|plist", text)
        is_replace = name == "replace" and isinstance(call.func, ast.Attribute) and len(call.args) == 1
        return name in ("unlink", "rename", "rmtree") or (
            is_replace and not call.keywords and not text.startswith("self.replace")
        )

    found = [
        f"{path}:{node.lineno}"
        for path, module in modules_in("addi_desktop").items()
        if path.name != "files.py"
        for node in ast.walk(module)
        if isinstance(node, ast.Call) and is_impatient(node)
    ]
    assert found == []
