"""Providers that reject what the real ones reject. Give one to an `Upstream` as its `answer`."""

from tests.support.strict.chat import DeepSeek, GeminiLayer, Kimi, LocalServer, MiniMax, OpenAIChat, OpenRouter, Zhipu
from tests.support.strict.gemini import Gemini
from tests.support.strict.messages import AdaptiveClaude, Claude
from tests.support.strict.responses import Responses

ALL = (
    *(OpenAIChat, DeepSeek, Zhipu, MiniMax, Kimi, OpenRouter, GeminiLayer, LocalServer),
    *(Responses, Claude, AdaptiveClaude, Gemini),
)
