from pathlib import Path
from urllib.parse import unquote

import pytest

from addi_desktop.agent.links import editor_address, names_file
from addi_desktop.clients.vscode.installations import Editor
from addi_desktop.errors import AddiError
from tests.support.systems import windows_lacks

EDITORS = [Editor("code-server", Path("code-server/User")), Editor("VSCodium · Work", Path("VSCodium/User/profiles/1"))]


@pytest.fixture
def root(tmp_path):
    for name in ("outside.py", "w/cart.py", "w/src/说 明#1.md", "w/run.bat", "w/Makefile", "w/a.Code-Workspace"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return (tmp_path / "w").resolve()


@pytest.mark.parametrize(
    ("link", "place"),
    [
        *((link, "cart.py:1") for link in ("cart.py", "./src/../cart.py", "cart.py#usage", "{root}/cart.py")),
        *((link, "cart.py:12") for link in ("cart.py:12", "cart.py:12:3", "cart.py#L12-L20", "{uri}/cart.py#L12")),
        *((link, "src/说 明#1.md:1") for link in ("src/说%20明%231.md", "src\\说 明#1.md")),
        ("run.bat", "run.bat:1"),
        ("Makefile:3", "Makefile:3"),
    ],
)
def test_a_workspace_file_goes_to_the_editor_whatever_its_kind(root, link, place):
    link = link.format(root=root, uri=root.as_uri())
    address = editor_address(root, link, EDITORS)
    assert names_file(link) and "#" not in address
    assert unquote(address) == f"vscodium://file/{root.as_posix().removeprefix('/')}/{place}"


@pytest.mark.parametrize(
    "link",
    [
        "../outside.py",
        "%2e%2e/outside.py",
        "{root}/../outside.py",
        "~/a.py",
        "src/",
        "no.py",
        "a%00.py",
        "a" * 5000,
        "a.Code-Workspace",
    ],
    ids=lambda link: link[:20],
)
def test_nothing_else_opens(root, link):
    with pytest.raises(AddiError):
        editor_address(root, link.format(root=root), EDITORS)


@windows_lacks("colon in a name")
def test_nor_does_a_way_round(root):
    (root / "out.py").symlink_to(root.parent / "outside.py")
    (root / "plain.py").symlink_to(root / "a.Code-Workspace")
    (root / "out.py:1").touch()
    for link in ("out.py", "plain.py", "./out.py%3A1"):
        with pytest.raises(AddiError, match=r"not in the workspace|by hand"):
            editor_address(root, link, EDITORS)


def test_without_a_workspace_or_an_editor_it_says_so(root):
    with pytest.raises(AddiError, match="no workspace"):
        editor_address(None, "cart.py", EDITORS)
    with pytest.raises(AddiError, match="VS Code was not found"):
        editor_address(root, "cart.py", EDITORS[:1])


@pytest.mark.parametrize(
    "link",
    ["event", "#top", "https://a.test/a.py", "vscode://file/a.py", "mailto:a@b.test", "//a.test/a", "file://a/b"],
)
def test_what_names_no_file(link):
    assert not names_file(link)
