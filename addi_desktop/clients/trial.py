"""“Test connection”: calls Addi over HTTP through the `openai` client, as an agent would.

Importing that client is slow, so only a test imports this module.
"""

import time
from typing import NamedTuple

import openai
from openai.resources import AsyncChat, AsyncModels

from addi_desktop import __version__
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase

#: The client's name in Activity. Neither it nor any other header may pass for VS Code's.
USER_AGENT = f"Addi-Test/{__version__}"
PROMPT, MOST_TOKENS = "Reply with OK.", 32
#: For all but the reply, which Addi itself gives up on when the provider stalls.
WAIT_SECONDS = 10


class Passed(NamedTuple):
    models: int
    seconds: float


async def try_connection(base_url: str, token: str, model: str) -> Passed:
    """Lists the models, and has one of them stream a short reply."""
    http = openai.DefaultAsyncHttpxClient(trust_env=False, follow_redirects=False)
    async with openai.AsyncOpenAI(base_url=base_url, api_key=token, http_client=http, max_retries=0) as client:
        # The client makes headers of OPENAI_* variables, which are meant for another server.
        headers: dict[str, str | openai.Omit] = dict.fromkeys(client.default_headers, openai.omit)
        headers |= {"Authorization": f"Bearer {token}", "Content-Type": "application/json", "User-Agent": USER_AGENT}
        try:
            listed = await AsyncModels(client).list(extra_headers=headers, timeout=WAIT_SECONDS)
            began = time.monotonic()
            stream = await AsyncChat(client).completions.create(
                model=model,
                messages=[{"role": "user", "content": PROMPT}],
                max_tokens=MOST_TOKENS,
                stream=True,
                extra_headers=headers,
                timeout=openai.Timeout(WAIT_SECONDS, read=None),
            )
            async with stream:
                endings = [choice.finish_reason async for chunk in stream for choice in chunk.choices]
        except openai.APIError as error:
            raise _failure(error, base_url) from error
    if not any(endings):
        raise AddiError("trial_failed", Phrase("The reply broke off before its end."))
    return Passed(len(listed.data), time.monotonic() - began)


def _failure(error: openai.APIError, base_url: str) -> AddiError:
    """Addi's own errors already name their cause, in the user's language."""
    if isinstance(error.body, dict) and error.type == "addi_error":
        return AddiError(
            error.code or "trial_failed", Phrase("The test failed. {cause}", cause=error.body.get("message"))
        )
    cause = str(error.__cause__ or "") or error.message
    phrase = Phrase(
        "Addi did not answer at {url} ({cause}). A firewall or a security program may be in the way.",
        url=base_url,
        cause=cause[:200],
    )
    return AddiError("trial_failed", phrase)
