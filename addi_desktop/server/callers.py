"""Tells which program is calling, and how an error must come for it to be shown."""

from typing import NamedTuple

from starlette.datastructures import Headers

from addi_desktop.config.state import INSTALLATION_HEADER
from addi_desktop.errors import AddiError
from addi_desktop.llm.errors import may_pass, status_of


class Caller(NamedTuple):
    name: str
    #: It hides or mislabels the message of most statuses, but shows an error in the stream as it is.
    errors_in_stream: bool = False
    #: It retries in silence, or puts words of its own, unless the status is 400.
    needs_400: bool = False

    def status_for(self, error: AddiError) -> int:
        is_final = self.errors_in_stream or (self.needs_400 and not may_pass(error))
        return 400 if is_final and error.code != "too_large" else status_of(error)


EDITOR = Caller("VS Code", errors_in_stream=True)
#: By the start of the `User-Agent`.
_KNOWN = {
    "GitHubCopilot": EDITOR,
    "claude-cli/": Caller("Claude Code", needs_400=True),
    "codex": Caller("Codex", errors_in_stream=True),
    "opencode/": Caller("OpenCode", needs_400=True),
}
#: It does not name itself.
_COPILOT_CLI = Caller("Copilot CLI", needs_400=True)


def caller_of(headers: Headers) -> Caller:
    agent = headers.get("user-agent", "")
    if INSTALLATION_HEADER in headers:
        return EDITOR
    if "x-initiator" in headers and agent.startswith(("OpenAI/JS", "Anthropic/JS")):
        return _COPILOT_CLI
    known = (caller for start, caller in _KNOWN.items() if agent.startswith(start))
    return next(known, None) or Caller(agent.partition("/")[0][:40] or "?")
