import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop import masking
from addi_desktop.config.endpoints import clean_endpoint, clean_proxy, origin, refuse_own_address
from addi_desktop.config.parsing import clean_key, is_secret_header, parse_headers, parse_tokens, secret_fields
from addi_desktop.config.presets import PRESETS, complete_endpoint
from addi_desktop.errors import InvalidInput


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        (" https://API.example.com/v1/ \n", "https://api.example.com/v1"),
        ("https://api.example.com/v1/chat/completions", "https://api.example.com/v1"),
        ("HTTPS://api.example.com/v1/Chat/Completions/", "https://api.example.com/v1"),
        ("\u200bapi.example.com/v1/messages", "https://api.example.com/v1"),
        ("https：//api.example.com/v1", "https://api.example.com/v1"),
        ("localhost:8080/v1", "http://localhost:8080/v1"),
        ("192.168.1.5:8000/v1/models", "http://192.168.1.5:8000/v1"),
        ("https://a.test/d/x/chat/completions?api-version=1", "https://a.test/d/x?api-version=1"),
        ("https://a.test/models/chat/completions", "https://a.test/models"),
        ("https://api.openai.com", "https://api.openai.com/v1"),
        ("127.0.0.1:11434", "http://127.0.0.1:11434/v1"),
        ("https://mine.openai.azure.com/", "https://mine.openai.azure.com/openai/v1"),
    ],
)
def test_pasted_endpoints(pasted, expected):
    assert complete_endpoint(pasted) == expected


@pytest.mark.parametrize(
    "pasted",
    ["", "ftp://a.test", "https://", "https://a.test:99999", "https://me:pw@a.test", "https://a.test/v1?key=abc"],
)
def test_unusable_endpoints(pasted):
    with pytest.raises(InvalidInput):
        clean_endpoint(pasted)


def test_presets_are_clean_or_ask_for_their_missing_part():
    for preset in PRESETS:
        if "{" in preset.endpoint:
            with pytest.raises(InvalidInput, match="braces"):
                complete_endpoint(preset.endpoint)
        else:
            assert complete_endpoint(preset.endpoint) == preset.endpoint


@given(
    st.lists(st.sampled_from(["http://", "a.test", "/", "/v1", "/models", "/messages", ":1", "?", "#", "[", "é", " "]))
)
def test_cleaning_an_endpoint_is_stable(parts):
    try:
        cleaned = clean_endpoint("".join(parts))
    except InvalidInput:
        return
    assert clean_endpoint(cleaned) == cleaned
    assert origin(cleaned).startswith("http")


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST.", "127.0.0.1", "127.1", "[::1]", "0.0.0.0", "a.localhost"])
def test_addis_own_address_is_refused_in_any_spelling(host):
    refuse_own_address(clean_endpoint(f"{host}:1234/v1"), 4321)
    with pytest.raises(InvalidInput, match="own address"):
        refuse_own_address(clean_endpoint(f"{host}:4321/v1"), 4321)


def test_proxies():
    assert [clean_proxy(text) for text in (" ", "Direct", "127.0.0.1:7890/", "SOCKS5://me:pw@h:1")] == [
        *("", "direct", "http://127.0.0.1:7890", "socks5://me:pw@h:1")
    ]


@pytest.mark.parametrize(
    "pasted", ["sk-1\n", " Bearer sk-1", '"sk-1"', "\ufeffAuthorization: bearer  sk-1\r\n", "sk\n-1"]
)
def test_pasted_keys(pasted):
    assert clean_key(pasted) == "sk-1"


@pytest.mark.parametrize("pasted", ["sk-密钥", "sk-a***9f2e", "a\x00b"])
def test_unusable_keys(pasted):
    with pytest.raises(InvalidInput):
        clean_key(pasted)


@pytest.mark.parametrize(
    ("typed", "count"),
    [
        *((text, 128_000) for text in ("128k", " 128 K ", "128,000", "128 000", "１２８ｋ", "12.8万", "128000")),
        *(("1M", 1_000_000), ("1.5m", 1_500_000), ("", None), (" ? ", None), ("？", None)),
    ],
)
def test_token_counts(typed, count):
    assert parse_tokens(typed) == count


@pytest.mark.parametrize("typed", ["0", "-5", "128.000", "1,28", "1e9", "many", "101M", "1.0001k", "9" * 5000], ids=len)
def test_ambiguous_or_absurd_token_counts(typed):
    with pytest.raises(InvalidInput):
        parse_tokens(typed)


def test_headers_as_lines_or_json():
    assert (
        parse_headers(" X-A : 1\r\n\r\nX-B：a:b")
        == parse_headers('{"X-A": 1, "X-B": "a:b"}')
        == {"X-A": "1", "X-B": "a:b"}
    )


@pytest.mark.parametrize("typed", ["no colon", "Host: a", "a b: c", '{"X": "a\\r\\nY: b"}'])
def test_a_header_cannot_change_the_request_around_it(typed):
    with pytest.raises(InvalidInput):
        parse_headers(typed)


def test_which_headers_are_secret():
    secret = {"Authorization": "x", "X-Api-Key": "x", "Cookie": "a=b", "X-Odd": "0123456789abcdef0123"}
    public = {"X-Team": "research", "anthropic-beta": "context-1m-2025-08-07", "HTTP-Referer": "https://a.test"}
    secret |= {
        "X-Config": '{"api_key": "0123456789abcdef"}',
        "X-Via": "a; sk-abcdefghijklmnop",
        "X-A": "Token a123456789abcdef",
    }
    public |= {
        "X-Limits": '{"max_token": 4096, "key": "interactive-assistant"}',
        "X-Job": "task-summarise-the-repository",
    }
    assert {name for name, value in (secret | public).items() if is_secret_header(name, value)} == set(secret)


@pytest.mark.parametrize(
    ("length", "masked"), [(16, "abcd***mnop"), (15, "****lmno"), (8, "****efgh"), (7, "****"), (1, "****")]
)
def test_masks(length, masked):
    assert masking.mask("abcdefghijklmnop"[:length]) == masked


def test_a_known_secret_is_masked_in_every_spelling():
    masking.remember("Bearer key/with+odd=chars", "k3y")
    text = "key/with+odd=chars key%2Fwith%2Bodd%3Dchars key\\/with+odd=chars k3y donk3ys"
    assert masking.scrub(text, quoted=True) == "key/***hars key/***hars key/***hars **** donk3ys"
    assert masking.scrub("Check the API k3y") == "Check the API k3y"


def test_a_gateways_credentials_are_secrets_in_a_body_and_their_look_alikes_are_not():
    secret = "aws_secret_access_key aws_session_token langfuse_secret_key appKey vertex_credentials azure_ad_token"
    plain = "prompt_cache_key routing_key eos_token pad_token session_id"
    body = dict.fromkeys(f"{secret} {plain}".split(), "0123456789abcdef")
    assert secret_fields(body) == secret.split()
    assert secret_fields({"metadata": body}) == ["metadata"]
