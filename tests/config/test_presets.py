from collections import Counter

import pytest

from addi_desktop.config.endpoints import host_of, is_loopback
from addi_desktop.config.presets import BLANK, PRESETS, all_presets, complete_endpoint


@pytest.fixture
def presets(home):
    return {str(preset.name): preset for preset in all_presets(home.catalog.value)}


def test_ours_come_first_then_all_others_that_a_key_can_reach(presets):
    assert list(presets)[: len(PRESETS)] == [str(preset.name) for preset in PRESETS]
    assert len(presets) - len(PRESETS) > 190 and {"Groq", "Mistral", "xAI", "Ollama Cloud"} <= presets.keys()
    assert not {"GitHub Copilot", "Amazon Bedrock", "Vertex"} & presets.keys()
    assert [name for name, preset in presets.items() if not preset.documentation.startswith("https://")] == []


def test_none_of_ours_is_repeated(presets):
    counts = Counter(preset.endpoint.replace("127.0.0.1", "localhost") for preset in presets.values())
    assert [preset.name for preset in PRESETS if counts[preset.endpoint] > 1] == ["llama.cpp"]
    assert presets["Privatemode AI"].endpoint == presets["llama.cpp"].endpoint  # Another program, on the same port.
    assert not {"MiniMax (minimax.io)", "MiniMax (minimax.cn)", "Azure", "Google"} & presets.keys()


def test_each_address_is_saved_as_it_is_and_only_local_ones_lack_tls(presets):
    for preset in presets.values():
        address = BLANK.sub("mine", preset.endpoint)
        assert complete_endpoint(address) == address
        assert address.startswith("http://") == is_loopback(host_of(address))
    assert presets["Atomic Chat"].endpoint == "http://127.0.0.1:1337/v1"


def test_a_wire_is_set_only_where_it_is_not_chat(presets):
    assert [presets[name].wire for name in ("Groq", "Meta", "FreeModel")] == [None, "responses", "messages"]


def test_a_saved_address_finds_its_preset(presets):
    def at(address):
        return [name for name, preset in presets.items() if preset.is_at(address)]

    assert at("https://mine.openai.azure.com/openai/v1") == ["Azure OpenAI"]
    assert at("http://127.0.0.1:11434/v1") == ["Ollama"]
    assert at("https://api.groq.com/openai") == at("https://other.test/ai-gateway/mlflow/v1") == []
