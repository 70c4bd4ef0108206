import json
import shutil

import pytest

from addi_desktop.config.home import Home
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.transfer import read
from addi_desktop.config.transfer.merge import merge
from addi_desktop.config.transfer.undo import undo
from addi_desktop.config.types import Model, Price, ScrubSettings
from addi_desktop.errors import AddiError
from addi_desktop.system import files
from addi_desktop.system.paths import Paths
from tests.support.client import KEY, add_provider, eventually
from tests.support.sync import Computer, edited_by_hand, exchange, saved_by_0_1_0

URL = "https://api.example.test/v1"


@pytest.fixture
def other(tmp_path_factory):
    return Home(Paths.under(tmp_path_factory.mktemp("other")))


@pytest.fixture
def a(tmp_path):
    computer = Computer(tmp_path / "a")
    add_provider(computer.home, URL, id="p")
    return computer


@pytest.fixture
def b(tmp_path, a):
    return Computer(tmp_path / "b", a)


def change(computer, key=None, **fields):
    provider, home = computer.config.provider("p"), computer.home
    home.save_provider(provider.model_copy(update=fields), Access(key) if key else home.vault.access(provider))


def names(home):
    home.refresh()
    return [provider.name for provider in home.config.value.providers]


def test_two_computers_share_providers_but_not_keys(home, other, tmp_path):
    ours, theirs = add_provider(home, URL, name="Ours"), add_provider(other, URL, "x", name="Theirs")
    home.config.use_folder(tmp_path)
    other.config.use_folder(tmp_path)
    assert names(home) == names(other) == names(Home(home.paths)) == ["Ours", "Theirs"]
    assert (home.vault.lacks_key(ours), home.vault.lacks_key(theirs)) == (False, True)
    assert home.config.conflicts() == other.config.conflicts() == []
    (file,) = tmp_path.iterdir()
    state = home.state.value
    assert not any(own in file.read_text() for own in (KEY, state.token, state.installation, str(home.paths.state)))
    home.config.use_folder(None)
    other.delete([(theirs.id, None)])
    assert (names(home), names(other)) == (["Ours", "Theirs"], ["Ours"])
    assert "sync" not in json.loads(home.config.path.read_bytes())


def test_a_running_app_follows_the_folder_and_updates_vs_code(service, other, tmp_path, tmp_path_factory):
    service.connections.connect(editor := tmp_path_factory.mktemp("editor"))
    service.home.config.use_folder(tmp_path)
    other.config.use_folder(tmp_path)
    add_provider(other, URL, "from-afar")
    assert eventually(lambda: "from-afar" in (editor / "chatLanguageModels.json").read_text())


@pytest.mark.parametrize(
    "interrupt", [lambda file: file.write_bytes(file.read_bytes()[:50]), lambda file: file.unlink()]
)
def test_a_half_written_or_missing_file_loses_nothing(home, tmp_path, interrupt):
    add_provider(home, URL)
    home.config.use_folder(tmp_path)
    whole = home.config.path.read_bytes()
    interrupt(home.config.path)
    assert names(home) == names(Home(home.paths)) == ["Acme"]
    with pytest.raises(AddiError):
        home.set_settings(theme="dark")
    home.config.path.write_bytes(whole)
    assert (names(home), home.config.problem) == (["Acme"], None)


def test_a_damaged_file_in_the_folder_is_not_overwritten(home, tmp_path):
    (tmp_path / "addi-desktop.json").write_text("{")
    with pytest.raises(AddiError, match=r"addi-desktop\.json is damaged"):
        home.config.use_folder(tmp_path)
    assert not home.config.is_synced


def test_a_folder_that_appears_later_is_noticed(service, tmp_path):
    (folder := tmp_path / "cloud").mkdir()
    service.home.config.use_folder(folder)
    folder.rename(tmp_path / "away")
    eventually(lambda: service.home.config.problem)
    (tmp_path / "away").rename(folder)
    assert eventually(lambda: not service.home.config.problem)


def test_an_overwritten_setting_and_deletion_survive_beside_the_other_edit(a, b):
    a.home.set_settings(stats_days=3650)
    a.home.delete([("p", None)])
    b.home.set_settings(theme="dark")
    exchange(b, a)
    for computer in (a, b):
        settings = computer.config.settings
        assert (settings.stats_days, settings.theme, names(computer.home), computer.conflicts) == (3650, "dark", [], {})


def test_any_number_of_edits_by_one_computer_is_no_conflict_and_does_not_grow_the_file(a, b):
    sizes = []
    for number in range(120):
        change(b, name=f"Name {number:03}")
        sizes.append(len(b.data))
    a.receive(b.data)
    assert (names(a.home), a.conflicts, a.data) == (["Name 119"], {}, b.data)
    assert sizes[-1] - sizes[60] < 10 and sizes[-1] < 3500


def test_two_edits_of_one_field_are_both_kept_until_either_computer_chooses(a, b):
    change(a, name="Mine", website="https://a.test")
    change(b, name="Yours", website="https://a.test")
    exchange(a, b)
    a.restart()
    undecided, route = a.data, ("providers", "p", "name")
    assert a.conflicts == b.conflicts and list(a.conflicts) == [route]
    in_use, other = a.conflicts[route]
    assert {in_use, other} == {"Mine", "Yours"} and names(a.home) == [in_use]
    b.choose(route, other)
    exchange(b, a)
    a.receive(undecided)
    assert (names(a.home), a.conflicts, b.conflicts) == ([other], {}, {})


def test_a_choice_does_not_discard_a_value_that_arrived_after_the_question(a, b, tmp_path):
    c = Computer(tmp_path / "c", a)
    for computer, name in zip((a, b, c), "ABC", strict=True):
        change(computer, name=name)
    a.receive(b.data)
    (asked,) = a.home.config.conflicts()
    a.receive(c.data)
    a.home.config.decide({asked.route: next(iter(asked.values))}, [asked])
    assert sorted(a.conflicts[asked.route]) == ["A", "B", "C"]


@pytest.mark.parametrize("limit", [1000, 2000])
def test_a_figure_keeps_its_source_and_is_one_question(a, b, limit):
    sources = {1000: "listed", 2000: "measured"}
    for computer, (figure, source) in zip((a, b), sources.items(), strict=True):
        model = computer.config.providers[0].models[0].model_dump()
        found = {"maxInputTokens": figure, "origins": {"maxInputTokens": {"source": source}}}
        computer.home.save_models("p", [Model.model_validate(model | found)])
    a.receive(b.data)
    (route,) = a.conflicts
    a.choose(route, limit)
    (model,) = a.config.providers[0].models
    assert (model.max_input_tokens, model.origins["maxInputTokens"].source) == (limit, sources[limit])
    assert json.loads(a.data)["sync"]["conflicts"] == []


def test_a_price_is_one_field_under_whichever_name_it_is_stored(a, b):
    for computer, currency in ((a, "USD"), (b, "CNY")):
        with computer.home.config.edit() as config:
            config.providers[0].models[0].price = Price(input=3, output=15, currency=currency)
    exchange(a, b)
    (route,) = a.conflicts
    a.choose(route, "CNY")
    exchange(a, b)
    stored = json.loads(b.data)["providers"][0]["models"][0]
    assert (stored["price"], stored["rates"]["currency"]) == (None, "CNY")
    assert b.config.providers[0].models[0].price == Price(input=3, output=15, currency="CNY")


def test_the_commands_name_a_conflict(a, b, addi):
    change(a, name="Same", description="one")
    change(b, name="Same", description="two")
    a.receive(b.data)
    assert "Same › description was changed on two computers" in addi("--home", a.home.paths.config, "status").err


def test_a_key_does_not_follow_an_address_that_another_computer_changed(a, b):
    change(a, key="sk-newer-0123456789")
    change(b, api_endpoint="https://elsewhere.test/v1")
    exchange(a, b)
    with pytest.raises(AddiError, match="never sent here"):
        a.home.vault.credentials(a.config.provider("p"))
    with pytest.raises(AddiError, match=r"changed to https://elsewhere\.test"):
        a.home.set_key("p", "sk-typed-meanwhile", meant_for=URL)
    assert a.home.vault.lacks_key(a.config.provider("p"))


def test_when_both_moved_a_provider_each_key_stays_with_its_address(a, b):
    change(a, key="sk-for-a", api_endpoint="https://a.test")
    change(b, key="sk-for-b", api_endpoint="https://b.test")
    exchange(a, b)
    a.choose(("providers", "p", "apiEndpoint"), "https://a.test")
    exchange(a, b)
    assert a.home.vault.credentials(a.config.provider("p")).key == "sk-for-a"
    assert b.home.vault.lacks_key(b.config.provider("p"))


def test_a_key_whose_save_was_not_yet_settled_outlasts_a_merge(a, b, monkeypatch):
    with monkeypatch.context() as crash:
        crash.setattr(Home, "settle", lambda self: None)
        change(a, key="sk-newer-0123456789", name="Renamed")
    for number in range(60):
        b.home.set_settings(stall_seconds=number + 1)
    a.file.write_bytes(b.data)
    a.restart()
    a.home.purge()
    assert (a.config.settings.stall_seconds, names(a.home)) == (60, ["Renamed"])
    assert a.home.vault.credentials(a.config.provider("p")).key == "sk-newer-0123456789"


def test_so_does_the_undo_of_an_import(a, b, monkeypatch):
    with monkeypatch.context() as crash:
        crash.setattr(Home, "settle", lambda self: None)
        merge(
            a.home, read.parse(json.dumps([{"name": "Imported", "apiEndpoint": URL, "models": []}]).encode()).providers
        )
    data = b.data
    for _ in range(60):
        data = saved_by_0_1_0(data, setting(theme="dark"))
    a.receive(data)
    undo(a.home)
    assert (names(a.home), a.config.settings.theme) == (["Acme"], "dark")


def test_a_save_that_cannot_reach_the_folder_is_not_made(a, monkeypatch):
    def full_disk(path, data):
        if path == a.file:
            raise AddiError("file_error", "No space left on device")
        files.write_atomic(path, data)

    with monkeypatch.context() as patch, pytest.raises(AddiError):
        patch.setattr("addi_desktop.config.sync.replica.write_atomic", full_disk)
        change(a, key="sk-newer-0123456789", name="Renamed")
    a.restart()
    assert (names(a.home), a.home.vault.credentials(a.config.provider("p")).key) == (["Acme"], KEY)


def test_a_file_that_arrives_during_a_save_is_merged(a, b):
    b.home.set_settings(theme="dark")
    with a.home.config.edit() as config:
        config.providers[0].name = "Renamed"
        a.receive(b.data)
    assert (names(a.home), a.config.settings.theme, a.conflicts) == (["Renamed"], "dark", {})


def test_one_file_imported_on_both_computers_gives_each_model_once(a, b):
    for ids in (["x", "y"], ["x", "y", "z"]):
        data = json.dumps([{"name": "New", "apiEndpoint": URL, "models": [{"id": name} for name in ids]}]).encode()
        for computer in (a, b):
            merge(computer.home, read.parse(data).providers)
        exchange(a, b)
        assert ([model.public_id for model in a.config.providers[1].models], a.conflicts) == (ids, {})


def test_one_public_id_given_out_twice_is_settled_the_same_everywhere(a, b):
    add_provider(a.home, URL, "new", name="A")
    add_provider(b.home, URL, "new", name="B")
    first = a.data
    a.receive(b.data)
    b.receive(first)
    exchange(a, b)
    assert a.home.knowledge.describe_models() == b.home.knowledge.describe_models()
    assert (len({model["id"] for model in a.home.knowledge.describe_models()}), a.conflicts) == (3, {})


@pytest.mark.parametrize(
    ("name", "stays"),
    [
        ("addi-desktop (Li's conflicted copy 2026-01-02).json", False),
        ("addi-desktop.sync-conflict-20260102-1-ABC.json", False),
        ("addi-desktop (冲突副本).json", False),
        ("addi-desktop-LAPTOP.json", True),
        ("addi-desktop 2.json", True),
    ],
)
def test_a_copy_beside_the_file_is_merged_and_goes_only_if_it_is_surely_not_the_users(a, b, name, stays):
    b.home.set_settings(theme="dark")
    change(a, name="Renamed")
    (a.folder / name).write_bytes(b.data[:100])
    assert a.config.settings.theme == "system"
    (a.folder / name).write_bytes(b.data)
    assert (a.config.settings.theme, names(a.home), a.home.config.strays()) == ("dark", ["Renamed"], [])
    assert (a.folder / name).exists() == stays
    a.home.set_settings(theme="light")
    a.restart()
    assert (a.config.settings.theme, a.conflicts) == ("light", {})


@pytest.mark.parametrize(
    ("name", "save", "is_merged"),
    [
        ("addi-desktop - Copy.json", edited_by_hand, False),
        ("addi-desktop (conflicted copy).json", edited_by_hand, True),
        ("addi-desktop-LAPTOP.json", saved_by_0_1_0, True),
    ],
)
def test_trimming_a_copy_of_ones_own_deletes_nothing(a, name, save, is_merged):
    a.receive(save(a.data, lambda raw: raw["providers"].clear()), name)
    assert (names(a.home), a.home.config.strays()) == (([], []) if is_merged else (["Acme"], [a.folder / name]))


def test_a_copy_that_shares_no_history_is_only_offered_for_review(a, tmp_path):
    add_provider((stranger := Computer(tmp_path / "stranger")).home, URL, name="Work")
    a.receive(stranger.data, "addi-desktop-work.json")
    (stray,) = a.home.config.strays()
    a.home.config.settle(stray)
    assert (names(a.home), a.home.config.strays()) == (["Acme"], [])


def test_two_computers_that_each_created_the_file_keep_everything(a, tmp_path):
    add_provider((late := Computer(tmp_path / "late")).home, URL, "x", name="Late")
    late.home.set_settings(theme="dark")
    exchange(a, late)
    assert (sorted(names(a.home)), a.config.settings.theme, a.conflicts) == (["Acme", "Late"], "dark", {})


def test_joining_keeps_this_computers_settings_and_its_version_of_a_shared_provider(a, other):
    add_provider(other, URL, "m", "more", id="p", name="Mine")
    other.set_settings(stats_days=3650)
    other.config.use_folder(a.folder)
    assert [model.id for model in a.config.providers[0].models] == ["m", "more"]
    assert (a.config.settings.stats_days, list(a.conflicts)) == (3650, [("providers", "p", "name")])


def test_leaving_and_joining_again_deletes_nothing_for_the_others(a, b):
    a.home.config.use_folder(None)
    a.home.delete([("p", None)])
    a.home.config.use_folder(a.folder)
    exchange(a, b)
    assert names(a.home) == names(b.home) == ["Acme"]


def test_a_copied_home_does_not_pass_for_the_original(a, b, tmp_path):
    shutil.rmtree(b.home.paths.config)
    shutil.copytree(a.home.paths.config, b.home.paths.config)
    b.restart()
    b.home.set_state(synced_folder=str(b.folder))
    add_provider(a.home, URL, "x", name="Original")
    add_provider(b.home, URL, "y", name="Copy")
    exchange(a, b)
    assert sorted(names(a.home)) == ["Acme", "Copy", "Original"]


@pytest.mark.parametrize("lost", ["sync.json", "config.last-good.json"])
def test_losing_a_file_of_the_state_loses_no_edit(a, b, lost):
    stale = a.data
    add_provider(a.home, URL, "x", name="First")
    b.receive(a.data)
    (a.home.paths.state / lost).unlink()
    a.file.write_bytes(stale)
    a.restart()
    add_provider(a.home, URL, "y", name="Second")
    exchange(a, b)
    assert sorted(names(a.home)) == ["Acme", "First", "Second"]


def test_restoring_a_damaged_file_keeps_its_history(a, b):
    a.home.delete([("p", None)])
    a.receive(b'{"later": "\\ud800"}')
    assert a.home.config.problem.code == "file_damaged"
    a.home.config.restore()
    exchange(a, b)
    assert names(a.home) == names(b.home) == []


def test_a_file_from_a_newer_addi_is_left_as_it_is(a):
    a.receive(newer := edited_by_hand(a.data, lambda raw: raw.update(version=99)))
    assert (a.home.config.problem.code, names(a.home), a.data) == ("file_newer", ["Acme"], newer)


def setting(**values):
    return lambda raw: raw["settings"].update(values)


def test_an_edit_by_hand_counts_and_so_does_editing_it_back(a, b):
    for theme in ("dark", "system", "light"):
        a.receive(edited_by_hand(a.data, setting(theme=theme)))
        exchange(a, b)
        assert (b.config.settings.theme, b.conflicts) == (theme, {})


def test_a_provider_added_by_hand_without_ids_arrives_once(a, b):
    new = {"name": "Hand", "apiEndpoint": "hand.test/v1/", "models": [{"id": "h"}]}
    data = edited_by_hand(a.data, lambda raw: raw["providers"].append(new))
    a.receive(data)
    b.receive(data)
    exchange(a, b)
    assert names(a.home) == ["Acme", "Hand"] and a.config.providers == b.config.providers
    with a.home.config.edit() as config:
        config.providers[1].models[0].capabilities.scrub_settings = ScrubSettings()
    assert a.config.model_dump()["providers"] == config.model_dump()["providers"]


@pytest.mark.parametrize("content", [b"{}", b'{"providers": [], "sync": 5}'])
def test_a_file_that_shows_no_history_deletes_nothing(a, content):
    a.receive(content)
    assert names(a.home) == ["Acme"] and b"Acme" in a.data


class TestWith010:
    def test_its_saves_are_not_answered_with_a_write(self, a):
        data = a.data
        for theme in ("dark", "system", "light"):
            a.receive(data := saved_by_0_1_0(data, setting(theme=theme)))
            assert (a.config.settings.theme, a.conflicts, a.data) == (theme, {}, data)

    def test_its_edit_of_a_much_older_version_changes_only_that_field(self, a):
        theirs = saved_by_0_1_0(a.data, setting(theme="dark"))
        a.home.delete([("p", None)])
        for number in range(60):
            a.home.set_settings(stall_seconds=number + 1)
        a.receive(theirs)
        settings = a.config.settings
        assert (settings.theme, settings.stall_seconds, names(a.home), a.conflicts) == ("dark", 60, [], {})
        assert json.loads(theirs)["revisions"][-1] in json.loads(a.data)["revisions"]

    def test_more_saves_than_its_file_names_are_no_conflict(self, a):
        a.receive(data := saved_by_0_1_0(a.data, setting(theme="dark")))
        for number in range(60):
            data = saved_by_0_1_0(data, setting(theme="light", stallSeconds=number + 1))
        a.receive(data)
        assert (a.config.settings.theme, a.conflicts) == ("light", {})

    def test_its_undo_of_a_deletion_counts_and_its_stale_file_does_not(self, a):
        providers = json.loads(a.data)["providers"]
        a.receive(deleted := saved_by_0_1_0(a.data, lambda raw: raw.update(providers=[])))
        assert names(a.home) == []
        a.receive(saved_by_0_1_0(deleted, lambda raw: raw.update(providers=providers)))
        a.receive(deleted)
        assert names(a.home) == ["Acme"]

    def test_a_computer_that_missed_its_save_does_not_bring_back_what_was_deleted(self, a, b):
        new = {"id": "q", "name": "Old", "apiEndpoint": URL}
        a.receive(first := saved_by_0_1_0(a.data, lambda raw: raw["providers"].append(new)))
        a.home.delete([("q", None)])
        b.receive(saved_by_0_1_0(first, setting(theme="dark")))
        b.home.set_settings(stall_seconds=5)
        exchange(b, a)
        assert names(a.home) == names(b.home) == ["Acme"]

    def test_what_it_last_saved_here_survives_the_upgrade(self, a):
        common = saved_by_0_1_0(edited_by_hand(a.data, lambda raw: raw.pop("sync")))
        (a.home.paths.state / "sync.json").unlink()
        for file in (a.file, a.home.config.last_good):
            file.write_bytes(common)
        a.restart()
        a.home.delete([("p", None)])
        a.receive(saved_by_0_1_0(common, setting(theme="dark")))
        assert (names(a.home), a.config.settings.theme, a.conflicts) == ([], "dark", {})
