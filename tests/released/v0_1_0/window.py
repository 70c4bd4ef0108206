"""What only the window shows or does. When the code is rearranged, this file changes and the tests stay as they are."""

from addi_desktop.activity.summary import shares_of, summarise
from addi_desktop.agent.conversation import Conversation


def settings(service):
    """By their stored names."""
    return service.home.config.value.settings.model_dump() | {"startHidden": service.home.state.value.start_hidden}


def records(service):
    """Oldest first, by the names of 0.1.0's columns, with the notes in words."""
    service.journal.flush()
    found = sorted(service.journal.database.records(), key=lambda record: record.id)
    return [record._asdict() | {"notes": service.recorder.notes(record)} for record in found]


def totals(service):
    """By provider and model: requests, errors, input, output and cached tokens, and the cost in dollars."""
    service.journal.flush()
    lines = summarise(shares_of(service.journal.database, None), service.home.config.value)
    return {
        name: (t.requests, t.errors + t.verify_errors, t.all_input, t.all_output, t.cached, t.amounts.get("USD"))
        for name, t in (((line.provider, line.model), line.totals) for line in lines)
    }


def chats(service):
    """Newest first: the title, model, mode, workspace and pinned file."""
    return [(h.title, h.model, h.mode, h.workspace, h.pinned) for h in service.agent.chats.headers()]


class OpenChat:
    """A saved chat, opened. `asked` has the subjects of the questions to the user, who declines them all."""

    def __init__(self, service, title):
        async def decline(approval):
            self.asked.append(approval.subject)
            return "no"

        (header,) = (header for header in service.agent.chats.headers() if header.title == title)
        self.asked, self._service, self._chat = [], service, service.agent.chats.load(header)
        self._conversation = Conversation(service.agent, self._chat, lambda _news: None, decline)

    def texts(self, role):
        return [entry.text for entry in self._chat.entries if entry.role == role and entry.text]

    def diffs(self, prompt):
        return {change.name: change.diff for change in self._chat.changes(self._turn(prompt)) if change.diff}

    def undone(self):
        """The prompts whose turns have been undone."""
        return [self._chat.entries[entry.turn].text for entry in self._chat.entries if entry.role == "undo"]

    def undo(self, prompt):
        self._service.submit(self._conversation.undo(self._turn(prompt))).result()

    def send(self, text):
        self._service.submit(self._conversation.send(text)).result()

    def _turn(self, prompt):
        return [(entry.role, entry.text) for entry in self._chat.entries].index(("user", prompt))
