from tests.support.client import add_provider
from tests.support.upstream import Answer, chunk, error


def test_it_needs_a_model_and_asks_the_chosen_one(user, window, service, upstream, tmp_path):
    window.open("clients")
    user.sees("first add a model")
    assert not user.find("Test connection")
    add_provider(service.home, upstream.url, "m", "n")
    user.choose("Model", "n")
    user.click("Test connection")
    user.sees("no VS Code is connected yet")
    service.connections.connect(tmp_path)
    user.click("Test connection")
    user.sees("n answered through Addi")
    assert [seen.body["model"] for seen in upstream.requests] == ["n", "n"]
    assert "But" not in user.text() and "VS Code: no request yet" in user.text()


def test_an_editor_with_another_token_is_pointed_out(user, window, service, upstream, tmp_path, monkeypatch):
    monkeypatch.setattr(service.connections, "recheck", lambda: None)  # Or the file is put right at once.
    add_provider(service.home, upstream.url)
    service.connections.connect(tmp_path)
    window.open("clients")
    user.click("Test connection")
    user.sees("m answered through Addi")
    file = tmp_path / "chatLanguageModels.json"
    file.write_text(file.read_text().replace(service.home.state.value.token, "old"))
    user.click("Test connection")
    user.sees("needs attention: see above")
    user.sees("out of date")


def test_it_can_be_stopped_and_shows_a_failure(user, window, service, upstream):
    add_provider(service.home, upstream.url)
    upstream.script(Answer([chunk(content="O"), 30]), error(401, "Bad key"))
    window.open("clients")
    user.click("Test connection")
    user.until(lambda: upstream.requests)
    user.click("Stop")
    user.until(upstream.requests[0].hung_up.is_set)
    user.sees("Cancelled")
    user.click("Test connection")
    user.sees("The test failed.")
    assert "Bad key" in user.text()
