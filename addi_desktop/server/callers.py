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
    #: The status that it shows at once. On others it retries in silence, or puts words of its own.
    final_status: int = 0

    def status_for(self, error: AddiError) -> int:
        status = status_of(error)
        if status == 400 or error.code == "too_large":
            return status
        return 400 if self.errors_in_stream else (not may_pass(error) and self.final_status) or status


EDITOR = Caller("VS Code", errors_in_stream=True)
#: By the start of the `User-Agent`.
_KNOWN = {
    "GitHubCopilot": EDITOR,
    # After a 400 it tries three more forms of the request, and after a 401 or 403 it asks for the token again.
    "claude-cli/": Caller("Claude Code", final_status=424),
    "codex": Caller("Codex", errors_in_stream=True),
    "opencode/": Caller("OpenCode", final_status=400),
}
#: It does not name itself.
_COPILOT_CLI = Caller("Copilot CLI", final_status=400)


def caller_of(headers: Headers) -> Caller:
    agent = headers.get("user-agent", "")
    if INSTALLATION_HEADER in headers:
        return EDITOR
    if "x-initiator" in headers and agent.startswith(("OpenAI/JS", "Anthropic/JS")):
        return _COPILOT_CLI
    known = (caller for start, caller in _KNOWN.items() if agent.startswith(start))
    return next(known, None) or Caller(agent.partition("/")[0][:40] or "?")
