import base64
import json
from types import SimpleNamespace

import pytest

from addi_desktop import cli
from addi_desktop.config.home import Home
from addi_desktop.config.secrets import crypto
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.transfer import read
from addi_desktop.config.types import Capabilities, Model, Origin, Price, ScrubSettings
from addi_desktop.system.paths import Paths
from tests.config.transfer.support import PASSWORD, SCHEME_A, SCHEME_B, URL, key_of, record
from tests.support.client import KEY, add_provider


@pytest.fixture
def setup(home):
    guard = ScrubSettings(enabled=True, patterns=["<x>"])
    rich = Model(
        id="m", name="模型", max_input_tokens=80_000, max_output_tokens=128_000, price=Price(input=1, output=2)
    )
    rich.origins, rich.capabilities = {"maxInputTokens": Origin(source="measured")}, Capabilities(scrub_settings=guard)
    rich.extra_header, rich.extra_body, rich.is_user_selectable = {"X-Token": "model-secret"}, {"a": None}, False
    headers = {"X-Team": "a", "X-Api-Key": "provider-secret"}
    return add_provider(home, URL, rich, "m", extra_header=headers, extra_body={"b": [1]}, wire="responses")


def test_a_plain_export_has_no_secret_and_is_what_the_extension_reads(addi, home, setup, tmp_path):
    assert addi("export", tmp_path / "out.json").code == 0
    text = (tmp_path / "out.json").read_text("utf-8")
    assert not any(secret in text for secret in (KEY, "secret", "****", "apiKey"))
    for model in json.loads(text)[0]["models"]:
        assert all(model[name] for name in ("id", "name", "family", "version", "capabilities"))
        assert isinstance(model["maxInputTokens"], int) and isinstance(model["maxOutputTokens"], int)
    before = home.config.path.read_bytes()
    assert addi("import", tmp_path / "out.json").out.count("\n") == 1
    assert home.config.path.read_bytes() == before


def test_an_encrypted_export_moves_everything_to_a_fresh_home(addi, home, setup, tmp_path, monkeypatch):
    file = tmp_path / "out.txt"
    assert "empty" in addi("export", file, "--password-stdin", stdin="\n").err
    assert "own files" in addi("export", home.config.path).err
    assert addi("export", file, "--password-stdin", stdin=PASSWORD).code == 0
    sealed = file.read_bytes()
    assert b"example" not in sealed + base64.b64decode(sealed[6:])
    monkeypatch.setenv("ADDI_HOME", str(tmp_path / "fresh"))
    file.write_bytes(sealed[:90] + sealed[90:110].swapcase() + sealed[110:])
    assert "damaged" in addi("import", file, "--password-stdin", stdin=PASSWORD).err
    file.write_bytes(sealed)
    assert addi("import", file, "--password-stdin", stdin=PASSWORD).code == 0
    fresh = Home(Paths.find())
    assert fresh.config.value.providers == [setup]
    assert fresh.vault.reveal(setup) == home.vault.reveal(setup)


def test_an_export_says_what_it_leaves_out(addi, home, tmp_path):
    provider = add_provider(home, URL, extra_header={"api-key": "header-secret"}, extra_body={"token": KEY})
    home.save_provider(provider, Access(KEY, proxy="http://proxy.test:1"))
    notes = addi("export", tmp_path / "out.json").err
    assert "network proxy" in notes and "api-key" in notes
    assert KEY not in (tmp_path / "out.json").read_text()


@pytest.mark.parametrize("password", [None, PASSWORD])
def test_a_secret_header_that_the_file_lacks_is_asked_for(addi, home, tmp_path, monkeypatch, system_keyring, password):
    model = Model(id="own", extra_header={"X-Auth": "model-secret"})
    add_provider(home, URL, key="", name="Azure", extra_header={"api-key": "header-secret"})
    add_provider(home, URL, model, "free", key="", name="Local")
    if password:
        system_keyring.path.unlink()
    flags = ["--password-stdin"] * bool(password)
    assert "left out: api-key" in addi("export", tmp_path / "out", *flags, stdin=PASSWORD).err
    monkeypatch.setenv("ADDI_HOME", str(tmp_path / "fresh"))
    out = addi("import", tmp_path / "out", *flags, stdin=PASSWORD).out
    assert "Azure needs its key entered on this computer (api-key)" in out and "not carried" not in out
    listed = json.loads(addi("models", "--json").out)
    assert {model["id"]: model["needsKey"] for model in listed} == {"m": True, "own": True, "free": False}


@pytest.mark.parametrize(
    ("password", "cause"), [("1", "at least 8"), ("e\u0301" * 7, "at least 8"), ("a\0" * 8, "UTF-8")]
)
def test_a_password_that_the_window_would_not_take_is_refused(addi, setup, tmp_path, password, cause):
    result = addi("export", tmp_path / "out", "--password-stdin", stdin=password)
    assert (result.code, cause in result.err, (tmp_path / "out").exists()) == (1, True, False)


def test_in_a_terminal_a_new_password_is_typed_twice(setup, tmp_path, monkeypatch, capsys):
    typed = iter([PASSWORD, "mistyped", PASSWORD, PASSWORD])
    monkeypatch.setattr("sys.stdin", SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("getpass.getpass", lambda _prompt: next(typed))
    arguments = ["export", str(tmp_path / "out"), "--password-stdin"]
    assert (cli.main(arguments), (tmp_path / "out").exists()) == (1, False)
    assert "differ" in capsys.readouterr().err
    assert cli.main(arguments) == 0


def test_a_backup_that_0_1_0_made_with_a_short_password_opens(load, home):
    sealed = crypto.encrypt(json.dumps([record(apiKey=KEY)]).encode(), "1")
    assert (load(sealed.decode(), password="1").code, key_of(home)) == (0, KEY)


WITH_KEY = json.dumps([record(apiKey=KEY)])


@pytest.mark.parametrize(
    "content",
    [
        b"addi1:AAAA\n",
        "\r\n addi1:AAAA\r\n".encode("utf-16"),
        SCHEME_A.encode("utf-8-sig"),
        json.dumps(SCHEME_B).encode(),
        WITH_KEY.encode(),
        b"b64:" + base64.b64encode(WITH_KEY.encode()),
        json.dumps([record(extraHeader={"api-key": "header-secret"})]).encode(),
    ],
    ids=["ours", "resaved", "0.0.x", "1.x", "plain", "base64", "header"],
)
def test_a_keyless_export_never_replaces_a_file_with_keys(addi, setup, tmp_path, content):
    (file := tmp_path / "backup").write_bytes(content)
    result = addi("export", file)
    assert (result.code, "choose another file" in result.err, file.read_bytes()) == (1, True, content)


@pytest.mark.parametrize("content", ["", "Notes on addi1: files", json.dumps([record(hasApiKey=True)])])
def test_a_keyless_export_replaces_any_other_file(addi, setup, tmp_path, content):
    (file := tmp_path / "out").write_text(content)
    assert [addi("export", file).code for _ in range(2)] == [0, 0]
    assert read.parse(file.read_bytes()).providers[0].provider.id == setup.id


def test_a_backup_is_renewed_unless_this_home_has_lost_a_key_that_is_in_it(addi, home, tmp_path, monkeypatch):
    def export(password=PASSWORD):
        before = file.exists() and file.read_bytes()
        code = addi("export", file, "--password-stdin", stdin=password).code
        assert (file.read_bytes() == before) == bool(code)
        return code

    file = tmp_path / "backup"
    _, lost, deleted = (add_provider(home, URL) for _ in range(3))
    assert [export(), export("another password"), export()] == [0, 1, 0]
    home.delete([(deleted.id, None)])
    home.purge()
    add_provider(home, URL, key="****")  # It has never had its key here.
    assert export() == 0
    home.grants.keyring.put(home.vault.grant(lost).slot, None)
    assert export() == 1
    monkeypatch.setenv("ADDI_HOME", str(tmp_path / "empty"))
    assert export() == 1


@pytest.mark.parametrize("was_tried", [False, True])
def test_an_export_with_keys_spares_a_backup_of_other_providers(addi, load, setup, tmp_path, was_tried):
    (file := tmp_path / "backup").write_bytes(sealed := crypto.encrypt(WITH_KEY.encode(), PASSWORD))
    if was_tried:
        assert (load(WITH_KEY).code, addi("import", "--undo").code) == (0, 0)
    result = addi("export", file, "--password-stdin", stdin=PASSWORD)
    assert (result.code, "choose another file" in result.err, file.read_bytes()) == (1, True, sealed)


def test_a_backup_is_renewed_after_another_computer_deleted_a_provider(addi, home, setup, tmp_path):
    home.config.use_folder(tmp_path)
    add_provider(home, URL, id="p1")
    with home.config.edit() as config:
        config.providers.pop()
    (file := tmp_path / "backup").write_text(WITH_KEY)
    assert addi("export", file, "--password-stdin", stdin=PASSWORD).code == 0


def test_no_export_is_written_that_could_not_be_imported(addi, setup, tmp_path, monkeypatch):
    monkeypatch.setattr("addi_desktop.config.transfer.write.MAX_BYTES", 100)
    assert "cannot import" in addi("export", tmp_path / "out").err and not (tmp_path / "out").exists()
