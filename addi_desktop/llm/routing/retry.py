"""Decides whether, and after how long, to send a request again as it is."""

import random

from addi_desktop.llm.errors import TRANSIENT, ProviderError

BUDGET_SECONDS = 15.0
BACKOFF_SECONDS = (0.25, 0.75, 2.0, 4.0)


class Retries:
    """The budget covers the whole request, however often it is repaired."""

    def __init__(self, budget_seconds: float) -> None:
        self._left = budget_seconds
        self._backoffs = iter(BACKOFF_SECONDS)

    def wait_after(self, error: ProviderError, took: float) -> float | None:
        """None if it is not to be sent again. `took` is how long the failed attempt did, as the next one may."""
        if error.code not in TRANSIENT or (backoff := next(self._backoffs, None)) is None:
            return None
        wait = max(error.wait or 0, backoff * random.uniform(0.8, 1.2))
        self._left -= took + wait
        return wait if self._left >= took else None
