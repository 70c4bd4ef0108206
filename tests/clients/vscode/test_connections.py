import json
import shutil

import pytest

from addi_desktop.clients.vscode.connections import MOST_REPAIRS, Connections
from addi_desktop.clients.vscode.installations import find_editors
from addi_desktop.config import jsonc
from addi_desktop.config.home import Home
from addi_desktop.config.types import Capabilities, Model
from addi_desktop.errors import AddiError
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from tests.support.client import KEY, add_provider, eventually
from tests.support.systems import windows_lacks

URL = "https://api.example.test/v1"
OTHERS = '\ufeff// mine\r\n[\r\n  { "name": "别的", "vendor": "ollama", }, // keep\r\n]\r\n'


@pytest.fixture
def app():
    service = Service(Paths.find())
    add_provider(service.home, URL)
    return service


@pytest.fixture
def file(tmp_path):
    return tmp_path / "chatLanguageModels.json"


def group(file):
    return next(g for g in jsonc.parse(file.read_bytes().decode()).value if g["name"] == "Addi")


def test_the_entry_is_what_vs_code_needs(app, file):
    thinker = Model(id="t", name="T", capabilities=Capabilities(reasoning=True), reasoning_efforts=["low", "high"])
    add_provider(app.home, URL, thinker, Model(id="hidden", is_user_selectable=False))
    app.connections.connect(file.parent)
    state, (plain, thinking) = app.home.state.value, group(file)["models"]
    assert group(file).keys() == {"name", "vendor", "models"}
    assert (plain["id"], plain["url"]) == ("m", f"{state.url}/v1/chat/completions")
    assert (plain["maxInputTokens"], plain["maxOutputTokens"], plain["toolCalling"]) == (128_000, 8192, True)
    assert plain["requestHeaders"]["Authorization"] == f"Bearer {state.token}"
    assert (thinking["thinking"], thinking["supportsReasoningEffort"]) == (True, ["low", "high"])
    assert KEY not in file.read_text()


@pytest.mark.parametrize("original", [None, "", "// nothing yet", "[]", "[\n]\n", OTHERS])
def test_disconnect_leaves_the_folder_as_it_was_even_after_a_restart(app, file, original):
    if original is not None:
        file.write_bytes(original.encode())
    app.connections.connect(file.parent)
    app.connections.connect(file.parent)
    add_provider(app.home, URL, "later")
    assert [model["id"] for model in group(file)["models"]] == ["m", "later"]
    assert Connections(Home(app.paths)).disconnect(file.parent)
    assert {path: path.read_bytes().decode() for path in file.parent.iterdir()} == (
        {} if original is None else {file: original}
    )


def test_updates_keep_the_groups_settings_and_every_comment(app, file):
    file.write_bytes(OTHERS.encode())
    app.connections.connect(file.parent)
    edited = file.read_bytes().replace(b'"name": "Addi",', b'"name": "Addi", /* hm */ "settings": {"m": {"a": 1}},')
    file.write_bytes(edited)
    app.home.set_settings(default_input_tokens=64_000)
    assert file.read_bytes() == edited.replace(b"128000", b"64000")
    assert b"\n" not in file.read_bytes().replace(b"\r\n", b"")


@pytest.mark.parametrize("content", [b"[{", b"{}", b"\xff\xfe[\x00]\x00"])
def test_an_unreadable_file_is_left_alone(app, file, content):
    file.write_bytes(content)
    with pytest.raises(AddiError, match="left as it is"):
        app.connections.connect(file.parent)
    assert file.read_bytes() == content
    assert app.home.state.value.editors == []


def test_a_file_that_breaks_later_is_reported_and_caught_up_with(app, file):
    app.connections.connect(file.parent)
    good = file.read_text()
    file.write_text("[{")
    add_provider(app.home, URL, "later")
    assert "cannot be read" in str(app.connections.problems[str(file.parent)])
    file.write_text(good)
    app.connections.sync()
    assert (len(group(file)["models"]), app.connections.problems) == (2, {})


def test_another_installations_entry_stays_until_replaced(app, file, tmp_path_factory):
    other = Service(Paths.under(tmp_path_factory.mktemp("other")))
    add_provider(other.home, URL, "theirs")
    other.connections.connect(file.parent)
    theirs = file.read_bytes()
    for act in (app.connections.connect, app.connections.disconnect):
        with pytest.raises(AddiError, match="another installation"):
            act(file.parent)
    assert file.read_bytes() == theirs
    app.connections.connect(file.parent, replace=True)
    add_provider(other.home, URL, "more")
    assert [model["id"] for model in group(file)["models"]] == ["m"]
    assert other.connections.problems[str(file.parent)].code == "foreign_entry"


def test_an_entry_removed_in_vs_code_stays_removed(app, file):
    app.connections.connect(file.parent)
    file.write_text("[]")
    add_provider(app.home, URL, "later")
    assert file.read_text() == "[]"


def test_a_symlinked_file_stays_a_link(app, file, tmp_path_factory):
    real = tmp_path_factory.mktemp("dotfiles") / "models.json"
    real.write_text("[]")
    file.symlink_to(real)
    app.connections.connect(file.parent)
    assert file.is_symlink() and group(real)


@pytest.mark.parametrize(
    ("platform", "base", "server"),
    [
        ("linux", ".config", ".local/share/code-server"),
        ("darwin", "Library/Application Support", ".local/share/code-server"),
        ("win32", "AppData/Roaming", "AppData/Local/code-server/Data"),
    ],
)
def test_finding_editors_and_their_profiles(tmp_path, platform, base, server):
    user = tmp_path / base / "Code/User"
    others = (f"{base}/Code - Insiders/User", f"{base}/VSCodium/User", f"{server}/User")
    for folder in (user / "globalStorage", user / "profiles/a", user / "profiles/b", *map(tmp_path.joinpath, others)):
        folder.mkdir(parents=True)
    shares = {"location": "b", "name": "Shares", "useDefaultFlags": {"languageModels": True}}
    (user / "globalStorage/storage.json").write_text(
        json.dumps({"userDataProfiles": [{"location": "a", "name": "Work"}, shares]})
    )
    names = [editor.name for editor in find_editors(platform, {}, tmp_path)]
    assert names == ["VS Code", "VS Code · Work", "VS Code Insiders", "VSCodium", "code-server"]


def test_a_new_token_reaches_vs_code_while_the_config_is_damaged(app, file):
    app.connections.connect(file.parent)
    app.home.config.path.write_text("{")
    app.home.refresh()
    app.home.set_state(token="a-renewed-token-0123456789")
    assert group(file)["models"][0]["requestHeaders"]["Authorization"] == "Bearer a-renewed-token-0123456789"


def test_an_older_entry_of_our_own_does_not_count_as_connected(app, file):
    app.connections.connect(file.parent)
    older, (editor,) = file.read_bytes(), app.connections.editors()
    add_provider(app.home, URL, "later")
    assert app.connections.status(editor).state == "connected"
    file.write_bytes(older)
    assert "out of date" in str(app.connections.status(editor).problem)


def test_a_broken_mcp_file_does_not_hold_back_the_models(app, file):
    (mcp := file.with_name("mcp.json")).write_text("{oops")
    with pytest.raises(AddiError, match=r"mcp\.json"):
        app.connections.connect(file.parent)
    assert group(file)["models"][0]["id"] == "m"
    with pytest.raises(AddiError, match=r"mcp\.json"):
        app.connections.disconnect(file.parent)
    assert (file.exists(), mcp.read_text()) == (False, "{oops")


def test_a_second_home_can_connect_another_editor(app, addi, file, tmp_path_factory, monkeypatch):
    app.connections.connect(tmp_path_factory.mktemp("first"))
    monkeypatch.setenv("ADDI_HOME", str(tmp_path_factory.mktemp("second")))
    result = addi("connect", "--user-dir", file.parent)
    assert (result.code, "mcp-config.json has an Addi entry from another" in result.err, file.exists()) == (
        0,
        True,
        True,
    )


@windows_lacks("file modes")
def test_other_users_cannot_read_the_token(service, tmp_path):
    add_provider(service.home, "https://api.example.test/v1")
    files = {tmp_path / "chatLanguageModels.json": "[]", tmp_path / "mcp.json": "{}"}
    for file, text in files.items():
        file.write_text(text)
        file.chmod(0o644)
    service.connections.connect(tmp_path)
    token = service.home.state.value.token
    assert [(token in file.read_text(), file.stat().st_mode & 0o777) for file in files] == [(True, 0o600)] * 2


def ids(file):
    return [model["id"] for model in group(file)["models"]]


def edit_models(file, change):
    """As VS Code does, it writes the whole file anew."""
    (addi,) = groups = json.loads(file.read_bytes())
    change(addi["models"])
    file.write_text(json.dumps(groups))


def test_older_files_that_are_written_back_are_put_right_at_once(service, file, tmp_path_factory):
    add_provider(service.home, URL)
    (linked := tmp_path_factory.mktemp("dotfiles") / "servers.json").write_text("{}")
    file.with_name("mcp.json").symlink_to(linked)
    service.connections.connect(file.parent)
    older = {path: path.read_bytes() for path in service.connections.files()}
    add_provider(service.home, URL, "later")
    service.home.set_state(token="a-renewed-token-0123456789")
    assert len(older) == 4
    for path, data in older.items():
        current = path.read_bytes()
        path.write_bytes(data)
        eventually(lambda: path.read_bytes() == current != data)  # noqa: B023
    assert ids(file) == ["m", "later"]


def test_a_model_that_the_user_removed_there_stays_removed_until_connect(app, file):
    add_provider(app.home, URL, "x", "y")
    app.connections.connect(file.parent)
    edit_models(file, lambda models: models.pop(1))
    without = file.read_bytes()
    app.connections.recheck()
    assert file.read_bytes() == without
    add_provider(Service(app.paths).home, URL, "later")
    assert ids(file) == ["m", "y", "later"]
    file.write_bytes(without)
    app.connections.recheck()
    assert ids(file) == ["m", "y", "later"]
    app.connections.connect(file.parent)
    assert ids(file) == ["m", "x", "y", "later"]


def test_what_the_user_added_to_the_group_survives(app, file):
    def add(models):
        models[0]["editTools"] = ["apply-patch"]
        models.append({"id": "mine", "url": "https://mine.test"})

    app.connections.connect(file.parent)
    edit_models(file, add)
    add_provider(app.home, URL, "later")
    assert (ids(file), group(file)["models"][0]["editTools"]) == (["m", "later", "mine"], ["apply-patch"])


def test_a_copy_of_this_home_that_was_not_noticed_is_not_fought_for_ever(app, file, tmp_path_factory):
    app.connections.connect(file.parent)
    shutil.copytree(app.paths.config, copied := tmp_path_factory.mktemp("copy") / "addi")
    (copied / "addi-state/place").unlink(missing_ok=True)  # 0.1.0 kept none.
    twin, written = Service(Paths.under(copied)), []
    twin.home.set_state(port=1234)
    for service in (app, twin) * (MOST_REPAIRS + 3):
        service.connections.recheck()
        written.append(file.read_bytes())
    assert len(set(written[-4:])) == 1
    assert [problem.code for s in (app, twin) for problem in s.connections.problems.values()] == ["contested_entry"]


@pytest.mark.parametrize(("is_synced", "has_spare"), [(False, True), (False, False), (True, True), (True, False)])
def test_a_missing_config_never_empties_the_list(app, file, tmp_path_factory, is_synced, has_spare):
    app.connections.connect(file.parent)
    if is_synced:
        app.home.config.use_folder(tmp_path_factory.mktemp("cloud"))
    app.home.config.path.unlink()
    if not has_spare:
        app.home.config.last_good.unlink()
    app.home.refresh()
    Service(app.paths).connections.sync()
    assert (ids(file), app.home.config.path.exists()) == (["m"], has_spare and not is_synced)


def test_deleting_every_provider_does_empty_the_list(app, file):
    app.connections.connect(file.parent)
    app.home.delete([(app.home.config.value.providers[0].id, None)])
    assert ids(file) == []


@pytest.mark.parametrize("had", [0, 1])
def test_a_file_from_before_the_upgrade_removes_no_model(app, file, had):
    add_provider(app.home, URL, "later")
    app.connections.connect(file.parent)
    state = app.home.state.value
    headers = {"Authorization": f"Bearer {state.token}", "X-Addi-Installation": state.installation}

    def as_0_1_0(models):
        models[:] = [model | {"requestHeaders": headers} for model in models[:had]]

    edit_models(file, as_0_1_0)
    app.connections.recheck()
    assert ids(file) == ["m", "later"]


def test_the_newest_model_can_be_removed_there_too(app, file):
    app.connections.connect(file.parent)
    add_provider(app.home, URL, "later")
    edit_models(file, list.pop)
    app.connections.recheck()
    assert ids(file) == ["m"]


@pytest.mark.parametrize("is_running", [False, True])
def test_a_save_after_the_config_was_lost_keeps_the_list_until_there_is_a_provider(app, file, is_running):
    app.connections.connect(file.parent)
    app.home.config.path.unlink()
    app.home.config.last_good.unlink()
    app.home.refresh() if is_running else (app := Service(app.paths))
    app.home.set_settings(theme="dark")
    (app := Service(app.paths)).connections.sync()
    assert ids(file) == ["m"]
    provider = add_provider(app.home, URL, "new")
    assert ids(file) == ["new"]
    app.home.delete([(provider.id, None)])
    assert ids(file) == []
