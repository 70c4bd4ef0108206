from addi_desktop.config.types import Capabilities, Model
from tests.support.client import add_provider


def test_codex_is_told_of_the_models_that_it_does_not_know(service, client, upstream):
    large = Model(id="large", max_input_tokens=900_000, max_output_tokens=8000, reasoning_efforts=["low", "max"])
    hidden = Model(id="gpt-oss", is_user_selectable=False, capabilities=Capabilities(image_input=True))
    add_provider(service.home, upstream.url, large, "gpt-5.5", "openai/gpt-6.2-sol")
    add_provider(service.home, upstream.url, hidden, wire="responses")
    large, hidden = client.get("/v1/models?client_version=0.177.4").json()["models"]
    fields = ("slug", "visibility", "input_modalities", "apply_patch_tool_type")
    assert [large[name] for name in fields] == ["large", "list", ["text"], "freeform"]
    assert [hidden[name] for name in fields] == ["gpt-oss", "hide", ["text", "image"], None]
    assert large["context_window"] == 900_000
    assert [level["effort"] for level in large["supported_reasoning_levels"]] == ["low", "max"]
    assert client.get("/v1/models").json().keys() == {"object", "data"}
