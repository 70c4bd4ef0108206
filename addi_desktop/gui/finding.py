"""What Ctrl+P can find, and the order in which it lists what matches."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from addi_desktop import i18n
from addi_desktop.gui.context import Offer

#: Typed first, as in VS Code, it leaves only commands.
COMMANDS = ">"
MOST_CHARACTERS = 200


class Entry(NamedTuple):
    """`page` is empty for the window's own commands, whose key is the function to call."""

    page: str
    offer: Offer
    title: str
    text: str


def entries_of(page: str, offers: Iterable[Offer]) -> list[Entry]:
    """A command also answers to its English name, which can be typed without switching the input method."""
    english = _english() if i18n.language() != "en" else {}
    found = []
    for offer in offers:
        other = "" if offer.icon and page else english.get(offer.title, "")
        found.append(Entry(page, offer, offer.title.casefold(), f"{offer.title} {offer.detail} {other}".casefold()))
    return found


def find(entries: Iterable[Entry], typed: str) -> list[Entry]:
    """Best first: the whole title, its start, words in it, words beside it, and then its letters in order."""
    typed = typed[:MOST_CHARACTERS].strip().casefold()
    if only_commands := typed.startswith((COMMANDS, "》")):
        typed = typed[1:].lstrip()
    words = typed.split()
    letters = re.compile("".join(f"[^{re.escape(letter)}]*+{re.escape(letter)}" for letter in "".join(words)))
    ranks: list[list[Entry]] = [[] for _ in range(5)]
    for entry in entries:
        is_command = not (entry.page and entry.offer.icon)
        if only_commands and not is_command:
            continue
        if not words:
            ranks[bool(entry.page) + (not is_command)].append(entry)
        elif entry.title.startswith(typed):
            ranks[entry.title != typed].append(entry)
        elif all(word in entry.text for word in words):
            ranks[2 if all(word in entry.title for word in words) else 3].append(entry)
        elif letters.match(entry.title):
            ranks[4].append(entry)
    return [entry for rank in ranks[:4] for entry in rank] or ranks[4]


@cache
def _english() -> dict[str, str]:
    return {chinese: source for source, chinese in i18n.read_catalogue(i18n.CATALOGUE).items()}
