"""Chooses the quirks for each attempt of one request, and tells the notebook what the attempts showed."""

from collections.abc import Iterable, Iterator

from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.http.outgoing import Outgoing
from addi_desktop.llm.quirks.causes import sounds_passing, sounds_refused
from addi_desktop.llm.quirks.history_rejections import is_about_history, last_resorts, mends_for
from addi_desktop.llm.quirks.lessons import Evidence, condition_of, has_lapsed, is_due, quirk_of
from addi_desktop.llm.quirks.record import LOSSLESS, Quirks, QuirkValue, replaces
from addi_desktop.llm.quirks.rejections import Repair, named_limit, repairs_for
from addi_desktop.llm.request import Attempt
from addi_desktop.llm.routing.route import Route

MAX_REPAIRS = 8
#: Chat templates refuse with 500, and routers with 404.
_MENDABLE = {
    *("rejected", "server_error", "context_overflow", "over_rate_limit"),
    *("no_tools", "no_vision", "wrong_address", "unknown_model"),
}


def may_be_mended(error: ProviderError) -> bool:
    return error.code in _MENDABLE and (
        error.status < 500 or error.code != "server_error" or sounds_refused(error.words)
    )


class Repairs:
    """`quirks` are those for the next attempt: the profile's, the lessons that are not on trial, and the repairs."""

    def __init__(self, route: Route) -> None:
        self._route, self._when = route, condition_of(route.body)
        lessons = [lesson for lesson in route.notebook.lessons if lesson.when.items() <= self._when.items()]
        self._suspected = [quirk_of(lesson) for lesson in lessons if lesson.suspected]
        known = [quirk_of(lesson) for lesson in lessons if not lesson.suspected]
        due = [quirk_of(lesson) for lesson in lessons if not lesson.suspected and is_due(lesson)]
        profile = route.first_quirks.plus(self._room_for_trial(due))
        self._on_trial = self._mattering(due, profile.plus(quirk for quirk in known if quirk not in due))
        self.quirks = profile.plus(quirk for quirk in known if quirk not in self._on_trial)
        #: The repairs so far that are worth remembering, with the words that led to each.
        self._needed: list[tuple[QuirkValue, str]] = []
        self._refused: list[Outgoing] = []
        self._normalised = False

    async def mend(self, attempt: Attempt, error: ProviderError) -> bool:
        """Takes the first repair that gives a request which the provider has not refused yet, if there is one."""
        if error.status < 500 and (limit := named_limit(error)):
            await self._route.notebook.note(Evidence(stated=[(limit, error.words)]))
        self._refused.append(attempt.outgoing)
        for repairs in self._choices(attempt, error) if len(self._refused) <= MAX_REPAIRS else ():
            repairs = [repair for repair in repairs if self._route.notebook.admits(repair.quirk)]
            quirks = self.quirks.plus(repair.quirk for repair in repairs)
            if repairs and self._route.outgoing(attempt.body, quirks) not in self._refused:
                self.quirks = quirks
                for quirk, lasting in repairs:
                    attempt.did("repaired", quirk.wording)
                    self._on_trial = [other for other in self._on_trial if other != quirk]
                    self._needed = [entry for entry in self._needed if not replaces(quirk, entry[0])]
                    if lasting and not sounds_passing(error.words, error.status) and self._may_last(quirk):
                        self._needed.append((quirk, error.words))
                return True
        return False

    async def worked(self) -> None:
        """The provider is answering. Only now do the repairs, and the lessons that were left out, prove anything."""
        if self._needed or self._on_trial or self._suspected:
            needed = [quirk for quirk, _ in self._needed]
            unproven = self._mattering((quirk for quirk in self._suspected if quirk not in needed), self.quirks)
            evidence = Evidence(self._when, self._needed, [*self._on_trial, *unproven])
            self._needed, self._on_trial, self._suspected = [], [], []
            await self._route.notebook.note(evidence)

    async def ended(self, attempt: Attempt) -> None:
        """Notes what the whole reply showed."""
        notebook, usage = self._route.notebook, attempt.usage
        lessons = [lesson for lesson in notebook.lessons if lesson.when.items() <= self._when.items()]
        if not (attempt.shown or lessons):
            return
        held, evidence = [*map(quirk_of, lessons)], Evidence(self._when)
        evidence.needless += [
            QuirkValue(name, True) for name, value in attempt.shown if not value and (name, True) in held
        ]
        evidence.needed += [
            (quirk, "") for quirk in attempt.shown if quirk.value and not attempt.quirks.values.get(quirk.name)
        ]
        # Clients keep below a window that they were told of, so no request would ever test it. It lapses instead.
        for lesson in lessons:
            if lesson.quirk in (Quirks.window.name, Quirks.input_limit.name):
                if has_lapsed(lesson) or (not usage.estimated and usage.input > lesson.value):
                    evidence.needless.append(quirk_of(lesson))
                elif not lesson.learned:  # It was stored with no date, so its time starts now.
                    evidence.stated.append((quirk_of(lesson), ""))
        await notebook.note(evidence)

    def _choices(self, attempt: Attempt, error: ProviderError) -> Iterator[list[Repair]]:
        sent = attempt.outgoing.body or {}
        repairs = [*repairs_for(error, attempt.body, sent, self.quirks)]
        if self._on_trial:
            # All come back at once, so that a test costs one rejection. Those that the words do not ask for stay due.
            asked_for = {repair.quirk.name for repair in repairs} & {quirk.name for quirk in self._on_trial}
            yield [Repair(quirk, not asked_for or quirk.name in asked_for) for quirk in self._on_trial]
        yield from ([repair] for repair in repairs)
        yield from ([Repair(quirk, lasting=False)] for quirk in mends_for(error, attempt.body, sent, self.quirks))
        if attempt.outgoing.is_verbatim and error.code in ("rejected", "server_error", "no_tools"):
            yield [Repair(Quirks.rewrite(True), lasting=not is_about_history(error))]
        if error.code == "rejected" and error.status < 500 and not (repairs or self._normalised):
            self._normalised = True
            yield [Repair(quirk) for quirk in self._mattering(LOSSLESS, self.quirks)]
            yield [Repair(Quirks.echo_as("nothing"))]
        if error.code in ("rejected", "no_tools"):
            yield from ([Repair(quirk, lasting=False)] for quirk in last_resorts(error, attempt.body))

    def _may_last(self, quirk: QuirkValue) -> bool:
        """A window from an error never shrinks later requests to a model whose limits are stored."""
        is_open = self._route.limits.input_source in ("learned", "catalogue", "assumed")
        return quirk.name != Quirks.within_window.name or is_open

    def _mattering(self, candidates: Iterable[QuirkValue], quirks: Quirks) -> list[QuirkValue]:
        """Those that would change the request. It says nothing about the others."""
        route, candidates = self._route, list(candidates)
        plain = route.outgoing(route.body, quirks) if candidates else None
        return [quirk for quirk in candidates if route.outgoing(route.body, quirks.plus([quirk])) != plain]

    def _room_for_trial(self, due: list[QuirkValue]) -> list[QuirkValue]:
        """A client that was told a learned output limit never asks for more, so a test of that lesson has to."""
        route, learned = self._route, self._route.limits.output
        asks_for_it = route.body.get("max_tokens", learned) == learned and route.limits.output_source == "learned"
        if not (asks_for_it and Quirks.output_limit(learned) in due):
            return []
        return [*filter(route.notebook.admits, [Quirks.trial_output(route.notebook.assumed_output())])]
