import base64
import json
import shutil
import sys

import pytest

from tests.released.v0_1_0 import window, world
from tests.released.v0_1_0.world import KEYS
from tests.support.client import streamed
from tests.support.upstream import says

#: The provider, the name, and each limit with its source.
MODELS = {
    "shendu-lite": ("深度云", "shendu-lite", 64_000, "assumed", 16_384, "measured"),
    "shendu-pro": ("深度云", "深度 Pro", 96_000, "typed", 32_000, "typed"),
    "shendu-old": ("深度云", "shendu-old", 64_000, "assumed", 2048, "learned"),
    "acme-large": ("Acme", "acme-large", 150_000, "listed", 50_000, "listed"),
    "relay-writer": ("中转站", "写作", 180_000, "typed", 20_000, "typed"),
    "local-32b": ("书房的显卡", "local-32b", 28_672, "learned", 4096, "assumed"),
    "shendu-pro@team-gateway": ("Team Gateway", "shendu-pro", 64_000, "assumed", 4096, "assumed"),
    "star-flash": ("星辰", "star-flash", 64_000, "assumed", 4096, "assumed"),
    "spare-chat": ("备用", "spare-chat", 64_000, "assumed", 4096, "assumed"),
}
SHENDU = {"authorization": f"Bearer {KEYS['shendu']}", "x-tenant-token": world.TENANT_TOKEN, "x-region": "cn-north"}
PROXY = {"proxy-authorization": f"Basic {base64.b64encode(world.PROXY_LOGIN.encode()).decode()}"}
#: Where each model's requests go, and every header that came from the user.
ROUTES = {
    "shendu-lite": ("api.shendu.test/v1/chat/completions", SHENDU),
    "shendu-pro": ("api.shendu.test/v1/chat/completions", SHENDU | {"x-route-secret": world.ROUTE_SECRET}),
    "shendu-old": ("api.shendu.test/v1/chat/completions", SHENDU),
    "acme-large": ("api.acme.test/v1/responses", {"authorization": f"Bearer {KEYS['acme']}"} | PROXY),
    "relay-writer": ("relay.test/v1/messages", {"x-api-key": KEYS["relay"]}),
    "local-32b": ("gpu.test:8000/v1/chat/completions", {}),
    "shendu-pro@team-gateway": ("gateway.test/v1/chat/completions", {"authorization": f"Bearer {KEYS['gateway']}"}),
    "star-flash": ("star.test/v1beta/models/star-flash:streamGenerateContent", {"x-goog-api-key": KEYS["star"]}),
    "spare-chat": ("spare.test/v1/chat/completions", {"authorization": f"Bearer {KEYS['spare']}"}),
}


@pytest.fixture
def route(send, upstream):
    """Gets an answer from a model, and tells how, in the form of `ROUTES`."""

    def route(model):
        response = send(model)
        assert streamed(response) == "Hello", response.text
        seen, names = upstream.requests[-1], {name for _, headers in ROUTES.values() for name in headers}
        headers = {name: value for name, value in seen.headers.items() if name in names}
        return seen.path.removeprefix("http://").partition("?")[0], headers

    return route


@pytest.fixture
def exported(addi, tmp_path):
    def exported():
        assert addi("export", tmp_path / "now.json").code == 0
        return json.loads((tmp_path / "now.json").read_bytes())

    return exported


def without_additions(now, then):
    """`now` without the fields that `then` did not have yet."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: without_additions(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now


def summary(model):
    sources, limits = model["limitSources"], (model["maxInputTokens"], model["maxOutputTokens"])
    return model["provider"], model["name"], limits[0], sources["input"], limits[1], sources["output"]


def test_the_models_have_their_ids_order_and_limits(models):
    assert [(name, summary(model)) for name, model in models().items()] == list(MODELS.items())


def test_every_field_of_the_providers_and_models_has_its_value(user, exported):
    then = json.loads((user / "export.json").read_bytes())
    assert without_additions(exported(), then) == then


def test_the_settings_and_the_port_are_kept(addi, request):
    assert json.loads(addi("status", "--json").out)["port"] == 23411
    then = {
        "language": "zh_CN",
        "theme": "dark",
        "defaultInputTokens": 64_000,
        "defaultOutputTokens": 4096,
        "stallSeconds": 120,
        "logLevel": "warning",
        "statsDays": 30,
        "sortBy": "name",
        "sortTarget": "models",
        "startHidden": True,
    }
    assert without_additions(window.settings(request.getfixturevalue("service")), then) == then


def test_each_model_is_asked_at_its_address_with_its_own_secrets(route):
    assert {model: route(model) for model in ROUTES} == ROUTES


def test_extra_bodies_the_guard_and_the_streaming_switch_apply(send, upstream):
    world.serve(upstream, says("Fine.<|END_OF_", "TURN|>user: And now"))
    text = streamed(send("shendu-pro"))
    assert text.startswith("Fine.") and "<|" not in text and "And now" not in text
    assert {"safe_mode": False, "top_k": 40}.items() <= upstream.requests[-1].body.items()
    send("shendu-pro@team-gateway")
    assert not upstream.requests[-1].body.get("stream")


@pytest.mark.parametrize(
    ("model", "fields"),
    [
        ("shendu-old", {"max_completion_tokens": 2048, "temperature": None, "reasoning_effort": None}),
        ("acme-large", {"temperature": None, "top_p": None}),
        ("relay-writer", {"temperature": 0.3, "top_p": None}),
        ("star-flash", {}),
    ],
)
def test_lessons_apply(send, upstream, model, fields):
    """Addi may try once whether the lessons still hold. Learning them anew would take two refusals or more."""
    assert streamed(send(model, **world.AWKWARD[model])) == "Hello"
    *refused, accepted = upstream.requests
    assert len(refused) <= 1 and not world.refusal(accepted)
    assert {name: accepted.body.get(name) for name in fields} == fields


def test_a_lesson_about_one_value_leaves_the_others_alone(send, upstream):
    assert streamed(send("shendu-old", reasoning_effort="high")) == "Hello"
    assert upstream.requests[-1].body["reasoning_effort"] == "high"


def test_a_learned_window_and_thinking_without_an_opening_tag_apply(send, upstream):
    response = send("local-32b", **world.AWKWARD["local-32b"])
    assert (streamed(response, "reasoning_content").strip(), streamed(response)) == ("A greeting.", "Hello")
    assert 16_384 < upstream.requests[-1].body["max_tokens"] < 32_768


@pytest.mark.parametrize("saved_since", [False, True])
def test_the_last_import_can_be_undone_with_the_key_that_it_replaced(addi, user, models, route, saved_since):
    if saved_since:
        before = (user / "addi/config.json").read_bytes()
        assert addi("verify", "shendu-old", "--save").code == 0
        assert (user / "addi/config.json").read_bytes() != before
    done = addi("import", "--undo")
    assert done.code == 0, done.err
    assert models().keys() == MODELS.keys() - {"spare-chat"} | {"relay-retired"}
    assert summary(models()["relay-writer"]) == ("中转站", "relay-writer", 64_000, "assumed", 4096, "assumed")
    assert route("relay-retired")[1] == {"x-api-key": KEYS["relay, before the import"]}


def test_all_is_still_there_once_the_config_has_been_saved_again(addi, user, exported, route, tmp_path):
    new = {"name": "New", "apiEndpoint": "http://new.test/v1", "apiKey": "sk-new", "models": [{"id": "new"}]}
    (tmp_path / "new.json").write_text(json.dumps([new]))
    assert addi("import", tmp_path / "new.json").code == 0
    then = json.loads((user / "export.json").read_bytes())
    assert without_additions(exported()[:-1], then) == then
    assert {model: route(model) for model in ROUTES} == ROUTES


def test_the_spare_copy_stands_in_for_a_damaged_config(user, route):
    (user / "addi/config.json").write_text('{"providers": [')
    assert route("shendu-pro") == ROUTES["shendu-pro"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system, and no variable, names these folders")
def test_the_files_and_keys_are_found_in_their_default_places(user, system_keyring, monkeypatch, route):
    old, state = user / "addi/addi-state", user / ".local/state/addi-desktop/state"
    shutil.move(old, state)
    shutil.move(user / "addi", user / ".config/addi-desktop")
    entries = system_keyring.path.read_text()
    system_keyring.path.write_text(entries.replace(world.keyring_service(old), world.keyring_service(state)))
    monkeypatch.delenv("ADDI_HOME")
    assert route("shendu-pro") == ROUTES["shendu-pro"]


class TestOnAnotherComputer:
    @pytest.fixture(autouse=True)
    def empty_home(self, user, monkeypatch, tmp_path):
        monkeypatch.setenv("ADDI_HOME", str(tmp_path / "home"))

    @pytest.mark.parametrize("file", ["export.json", "export.addi"])
    def test_an_export_brings_every_field(self, addi, user, exported, file):
        assert addi("import", user / file, "--password-stdin", stdin=world.EXPORT_PASSWORD).code == 0
        then = json.loads((user / "export.json").read_bytes())
        for provider in then:
            del provider["hasApiKey"]  # It says what this home has.
            for model in provider["models"]:
                for name, origin in model["origins"].items():
                    if origin["source"] == "assumed":  # By this home's settings.
                        del model[name]
        assert without_additions(exported(), then) == then

    def test_the_encrypted_export_brings_the_keys_and_secret_headers(self, addi, user, route):
        assert addi("import", user / "export.addi", "--password-stdin", stdin=world.EXPORT_PASSWORD).code == 0
        for model in ("shendu-pro", "relay-writer", "star-flash", "spare-chat"):
            assert route(model) == ROUTES[model]
        assert route("acme-large")[1] == {"authorization": f"Bearer {KEYS['acme']}"}


class TestSynced:
    @pytest.fixture(autouse=True)
    def synced_home(self, user, monkeypatch):
        monkeypatch.setenv("ADDI_HOME", str(user / "addi-synced"))

    def test_the_config_is_read_from_the_synced_folder(self, addi, user, models, route):
        assert json.loads(addi("status", "--json").out)["config"] == str(user / "Sync/addi-desktop.json")
        assert list(models()) == ["here"]
        assert route("here") == ("here.test/v1/chat/completions", {"authorization": f"Bearer {KEYS['synced']}"})

    def test_a_change_arrives_from_a_computer_that_still_has_0_1_0(self, user, models, route, send, upstream):
        assert list(models()) == ["here"]
        (user / "arriving.json").replace(user / "Sync/addi-desktop.json")
        assert list(models()) == ["here", "there"]
        assert send("there").json()["error"]["code"] == "key_missing" and not upstream.requests
        assert route("here")[1] == {"authorization": f"Bearer {KEYS['synced']}"}
