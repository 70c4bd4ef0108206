"""What clients are offered when a provider is off, or a `visionModel` is set."""

import json

from addi_desktop.clients.vscode.entries import ModelGroup
from addi_desktop.config.types import Capabilities, Model
from tests.support.client import KEY, add_provider, request


def in_vs_code(home):
    return {model["id"]: model["vision"] for model in ModelGroup(home.paths.config).fields(home, {})["models"]}


def test_a_provider_that_is_off_is_hidden_gets_nothing_and_keeps_its_key(service, client, upstream, addi):
    home = service.home
    provider = add_provider(home, upstream.url, Model(id="m", fallbacks=["on"]))
    add_provider(home, upstream.url, "on", name="Other")
    home.set_enabled([provider.id], False)
    listed = addi("models", "--json")
    assert [model["id"] for model in json.loads(listed.out)] == list(in_vs_code(home)) == ["on"]
    assert "Switched off, and not listed: Acme" in listed.err
    assert [model["id"] for model in client.get("/v1/models").json()["data"]] == ["on"]
    refused = client.post("/v1/chat/completions", json=request())
    assert refused.status_code == 404 and "Acme is switched off" in refused.text
    assert "Acme is switched off" in addi("verify", "m").err and upstream.requests == []
    home.set_enabled([provider.id], True)
    assert client.post("/v1/chat/completions", json=request()).status_code == 200
    assert KEY in upstream.requests[0].headers["authorization"]


def test_vs_code_may_send_images_while_they_can_be_described(home, upstream):
    add_provider(home, upstream.url, "blind")
    eyes = add_provider(home, upstream.url, Model(id="eyes", capabilities=Capabilities(image_input=True)))
    assert in_vs_code(home) == {"blind": False, "eyes": True}
    home.set_settings(vision_model="eyes")
    assert in_vs_code(home) == {"blind": True, "eyes": True}
    assert [model["imageInput"] for model in home.knowledge.describe_models()] == [False, True]
    home.set_enabled([eyes.id], False)
    assert in_vs_code(home) == {"blind": False}
