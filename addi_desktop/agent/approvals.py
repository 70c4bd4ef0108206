"""How long an approval lasts."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Literal

from addi_desktop.agent.preferences import Preferences
from addi_desktop.config.store import Store
from addi_desktop.tools.types import Approval

Answer = Literal["no", "once", "chat", "always"]
Ask = Callable[[Approval], Awaitable[Answer]]


def can_stand(approval: Approval) -> bool:
    return bool(approval.scopes) and not approval.danger


class Approvals:
    """One chat's approver. With nobody to `ask`, nothing is approved, whatever was allowed elsewhere."""

    def __init__(self, preferences: Store[Preferences], ask: Ask | None) -> None:
        self._preferences, self._ask = preferences, ask
        self.for_chat: set[tuple[str, str]] = set()

    async def __call__(self, approval: Approval) -> bool:
        if not self._ask:
            return False
        standing = self.for_chat.union(self._preferences.value.always)
        granted = {scope for kind, scope in standing if kind == approval.kind}
        if can_stand(approval) and all(granted & {scope, approval.wider.get(scope)} for scope in approval.scopes):
            return True
        needed = {(approval.kind, scope) for scope in approval.scopes}
        answer = await self._ask(approval)
        if can_stand(approval) and answer == "chat":
            self.for_chat |= needed
        elif can_stand(approval) and answer == "always":
            await asyncio.to_thread(self._keep, needed)
        return answer != "no"

    def _keep(self, granted: set[tuple[str, str]]) -> None:
        with self._preferences.edit() as preferences:
            preferences.always = sorted(granted.union(preferences.always))
