"""Decides whether, and after how long, to send a request again as it is."""

import math
import random
from dataclasses import dataclass

from addi_desktop.llm.errors import ProviderError

BUDGET_SECONDS = 15.0
BACKOFF_SECONDS = (0.25, 0.75, 2.0, 4.0)
#: A wait that the provider names counts as at least a tenth of their budget, which bounds their number.
MOST_NAMED_WAITS = 10

#: The provider did not take the request this time.
_BUSY = {"rate_limit", "overloaded", "connection", "local_server", "cut"}
#: The model wrote something of no use, and may do better.
_UNUSABLE = {"empty_reply", "bad_tool_call"}


@dataclass(frozen=True)
class Patience:
    """The limits for one request, however often it is repaired."""

    #: For failures that name no wait, with the time that they took.
    seconds: float = BUDGET_SECONDS
    #: For the waits that the provider asks for.
    named_seconds: float = 90
    #: How often the model is asked again after it has begun to write, which is billed each time.
    asks_again: int = 2
    #: The most retries of any kind, and whether a rate limit gets one, while another way is waiting.
    retries: float = math.inf
    waits_for_rate_limit: bool = True


class Retries:
    def __init__(self, patience: Patience) -> None:
        self._patience, self._backoffs = patience, iter(BACKOFF_SECONDS)
        self._seconds, self._named_seconds, self._asks = patience.seconds, patience.named_seconds, patience.asks_again
        self._left = patience.retries

    @property
    def may_ask_again(self) -> bool:
        return self._asks > 0

    def wait_after(self, error: ProviderError, took: float, wrote: bool, doubted: bool) -> float | None:
        """None if it is not to be sent again.

        `took` is how long the attempt did, as the next one may, and `wrote` whether the model had begun. A rejection is
        `doubted` if it may be a server's passing failure.
        """
        failed = error.code == "server_error" and self._patience.asks_again > 0
        if not (error.code in _BUSY or error.code in _UNUSABLE or failed or doubted):
            return None
        if error.code not in _UNUSABLE:
            self._left -= 1
            if self._left < 0 or (error.code == "rate_limit" and not self._patience.waits_for_rate_limit):
                return None
        if wrote or error.code in _UNUSABLE:
            self._asks -= 1
            if self._asks < 0:
                return None
            if not error.wait:
                return BACKOFF_SECONDS[0]
        if error.wait:
            allowed = error.wait <= self._named_seconds
            self._named_seconds -= max(error.wait, self._patience.named_seconds / MOST_NAMED_WAITS)
            return max(error.wait, BACKOFF_SECONDS[0]) if allowed else None
        if (backoff := next(self._backoffs, None)) is None:
            return None
        wait = backoff * random.uniform(0.8, 1.2)
        self._seconds -= took + wait
        if self._seconds >= took:
            return wait
        if error.code in ("server_error", "cut"):  # So slow a failure came while the model was writing unseen.
            return self.wait_after(error, took, wrote=True, doubted=False)
        return None
