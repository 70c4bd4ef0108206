import re

import pytest

from tests.support.client import add_provider, eventually
from tests.support.upstream import calls, says

pytestmark = pytest.mark.e2e


def mender(seen):
    """Knows nothing but what the tools tell it."""
    results = [message["content"] for message in seen.body["messages"] if message["role"] == "tool"]
    if not results:
        return calls("get_current_file_path", {})
    file = {"path": results[0].partition("\n")[0]}
    if len(results) == 2:
        word = re.search(r"Unknown property: '(\w+)'", results[1])[1]
        return calls("insert_edit_into_file", file | {"old_text": word, "new_text": "color"}, "edit")
    return says(results[-1]) if len(results) == 4 else calls("get_errors", file, f"check{len(results)}")


def test_given_only_fix_this_the_agent_mends_the_editors_error_and_sees_it_gone(vscode, service, upstream, addi):
    add_provider(service.home, upstream.url)
    upstream.answer = mender
    service.windows.open_listeners.append((asked := []).append)
    (file := vscode.workspace / "style.css").write_text("p {\n  colr: red;\n}\n")
    (install,) = (each for each in service.extensions.all() if each.name == "code-server")
    service.extensions.install(install)
    opened = vscode.open(file, line=2)
    assert not opened.error and "Ask Addi about this" in opened.actions and "Addi" in opened.statusBar
    eventually(lambda: any(window.folders for window in service.windows.all))

    done = addi("ask", "m", "fix this", "--workspace", vscode.workspace, "--allow-write")
    assert done.code == 0 and file.read_text() == "p {\n  color: red;\n}\n"
    assert done.out == "The editor reports no problems in style.css.\nNo other checker ran.\n"

    vscode.open(file, line=2, typed="x")
    upstream.script(calls("delete_file", {"path": "style.css"}), says("Ok"))
    assert "unsaved changes" in addi("ask", "m", "Go", "--workspace", vscode.workspace, "--allow-write").err
    vscode.open(file, line=2, command="addi.ask")
    assert eventually(lambda: asked)[0].place.text == "x  color: red;"

    service.extensions.remove_all()
    assert "addi-companion" not in vscode.listed()
