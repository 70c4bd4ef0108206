import pytest

from addi_desktop.config.types import Model, Provider
from addi_desktop.llm.quirks.profiles import profile_of


@pytest.mark.parametrize(
    ("endpoint", "expected"),
    [
        ("https://api.openai.com/v1", ("max_completion_tokens", False)),
        ("https://eu.api.openai.com:443", ("max_completion_tokens", False)),
        ("https://mine.openai.azure.com/openai/v1", ("max_completion_tokens", True)),
        ("https://relay.test/openai/deployments/d?api-version=1", ("max_tokens", True)),
        ("https://api.openai.com.relay.test/v1", ("max_tokens", False)),
        ("https://myapi.openai.com/v1", ("max_tokens", False)),
        ("https://relay.test/api.openai.com/v1", ("max_tokens", False)),
    ],
)
def test_a_row_for_a_host_holds_for_that_host_alone(endpoint, expected):
    quirks = profile_of(Provider(name="p", api_endpoint=endpoint))
    assert (quirks.limit_field, quirks.azure_key) == expected


@pytest.mark.parametrize(
    ("wire", "model", "expected"),
    [
        ("messages", "claude-sonnet-4-5", "enabled"),
        ("messages", "claude-opus-4-7", "adaptive"),
        ("messages", "glm-5", "enabled"),
        ("gemini", "gemini-2.5-pro", "budget"),
        ("gemini", "gemini-3-pro", "level"),
    ],
)
def test_a_later_row_overrides_an_earlier_one(wire, model, expected):
    assert (
        profile_of(Provider(name="p", api_endpoint="https://a.test", wire=wire), Model(id=model)).thinking_type
        == expected
    )
