import pytest

from addi_desktop.llm.quirks.causes import from_payload
from addi_desktop.llm.quirks.named_limits import read_limit

OUTPUT = [
    "max_tokens is too large: 64000. This model supports at most 8192 completion tokens, whereas you provided 64000.",
    "max_tokens: 64000 > 8192, which is the maximum allowed number of output tokens for claude-3-5-haiku",
    "Unable to submit request because it has a maxOutputTokens value of 64000 but the supported range is from 1 "
    "(inclusive) to 8193 (exclusive). Update the value and try again.",
    "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
    "max_tokens参数非法：限制数值范围[1,8192]",
    "The max_tokens parameter is illegal.：限制数值范围［1，8192］",
    "The max_tokens parameter is illegal.：限制数值范围【1，8192】",
    "invalid params, model[MiniMax-M3] does not support max tokens > 8192 (2013)",
    "<400> InternalError.Algo.InvalidParameter: Range of max_tokens should be [1, 8192]",
    "max_tokens (current value: 64000) must be between 0 and 8192",
    "The parameter max_tokens specified in the request is not valid: integer above maximum value, "
    "expected a value \\u003c= 8192, but got 64000 instead.",
    "`max_completion_tokens` must be less than or equal to `8192`",
    "The maximum tokens you requested exceeds the model limit of 8,192.",
    "max_output_tokens is 64000, but the maximum allowed is 8192",
    "max_tokens 不能超过8192",
    "max_tokens 取值范围为 1 到 8192",
    "max_tokens is limited to 8192 for gpt-4o-2024-08-06",
    "max_tokens exceeds limit: 64000 > 8192",
    "Requested 64000 output tokens but this model allows at most 8192",
    "The model's output limit is 8192 tokens",
    "Completion length is capped at 8192 tokens",
]
WINDOW = [
    "max_tokens (64000) have exceeded max_seq_len (32768) limit.",
    "This endpoint's maximum context length is 32768 tokens. However, you requested about 64001 tokens "
    "(1 of text input, 64000 in the output).",
    "max_tokens=64000 cannot be greater than max_model_len=max_total_tokens=32768. Please request fewer output tokens.",
    "max_tokens=64000 cannot be greater than max_model_len=32768.",
    "'max_tokens' or 'max_completion_tokens' is too large: 64000. This model's maximum context length is 32768 tokens "
    "and your request has 9 input tokens (64000 > 32768 - 9).",
    "This model's maximum context length is 32768 tokens. However, your messages resulted in 40000 tokens.",
    "prompt is too long: 40000 tokens > 32768 maximum",
    "input length and `max_tokens` exceed context limit: 30000 + 8192 > 32768",
    "This model's maximum context length is 32768 tokens. However, you requested 38192 tokens (30000 in the messages, "
    "8192 in the completion). Please reduce the length of the messages or completion.",
    "Your request exceeded model token limit: 32768 (requested: 40000)",
    "number of input tokens (40000) has exceeded max_seq_len (32768) limit.",
    "This model's maximum context length is 32768 tokens. However, you requested 8192 output tokens and your prompt "
    "contains at least 24577 input tokens, for a total of at least 32769 tokens.",
    "request (40000 tokens) exceeds the available context size (32768 tokens), try increasing it",
    "Trying to keep the first 40000 tokens when context the overflows. However, the model is loaded with context "
    "length of only 32768 tokens, which is not enough.",
    "The number of tokens to keep from the initial prompt is greater than the context length (n_keep: 40000 >= "
    "n_ctx: 32768)",
    "Prompt contains 40000 tokens, too large for model with 32768 maximum context length",
    "The input (40000 tokens) is longer than the model's context length (32768 tokens).",
    "Please reduce the length of the messages or completion. Current length is 40000 while limit is 32768",
    "max_tokens plus the prompt exceeds the context window of 32,768 tokens",
]
INPUT = [
    "Input tokens exceed the configured limit of 32768 tokens. Your messages resulted in 40000 tokens.",
    "The input token count (40000) exceeds the maximum number of tokens allowed (32768).",
    "Range of input length should be [1, 32768]",
    "prompt token count of 40000 exceeds the limit of 32768",
]
NO_NUMBER = [
    "Your input exceeds the context window of this model.",
    "Prompt exceeds max length",
    "Prompt too long",
    "invalid params, context window exceeds limit (2013)",
    "the request exceeds the available context size, try increasing it",
    "the prompt is longer than the context length currently available to the model; shorten it",
    "prompt too long; exceeded max context length by 500 tokens",
    "Context size has been exceeded.",
    "Input is too long for requested model.",
]


@pytest.mark.parametrize(
    ("kind", "tokens", "texts"),
    [("output", 8192, OUTPUT), ("window", 32_768, WINDOW), ("input", 32_768, INPUT), ("window", None, NO_NUMBER)],
)
def test_the_limit_and_its_meaning_are_read(kind, tokens, texts):
    assert {text: (read_limit(text) or ())[:2] for text in texts} == dict.fromkeys(texts, (kind, tokens))
    kinds = {from_payload({"error": {"message": text}}, 400).kind for text in texts}
    assert kinds == {"rejected" if kind == "output" else "context_overflow"}


@pytest.mark.parametrize(
    "text",
    [
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        "Invalid 'messages[2].tool_calls[0].id': string too long. Expected a string with maximum length 40",
        "max_tokens must be greater than 0",
        "max_tokens exceeds the limit of llama-405b",
        "max_tokens exceeds the allowance of tier 1",
        "max_tokens should be greater than or equal to 16",
        "`max_tokens` must be greater than `thinking.budget_tokens` (1024).",
    ],
)
def test_other_rejections_name_no_limit(text):
    assert read_limit(text) is None


def test_a_limit_in_thousands_is_not_read_as_units():
    assert read_limit("This model's maximum context length is 128K tokens.").tokens == 128_000


def test_a_window_in_a_field_of_a_nested_error_is_read():
    inner = '{"error":{"message":"the request exceeds the available context size","n_ctx":4096}}'
    assert read_limit(from_payload({"error": {"message": inner}}, 400).words).tokens == 4096
