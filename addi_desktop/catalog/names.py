"""The spellings under which relays offer a maker's model."""

import re

#: A relay's label in brackets, a path, or a cloud's region and maker.
_PREFIX = re.compile(r"^(\s*[\[【(（][^\]】)）]*[\]】)）])*\s*(.*/)?(([a-z]+\.)+(?=[a-z]))?")
#: A route, or a cloud's version.
_SUFFIX = re.compile(r"(:(free|nitro|floor|online|exacto|cloud)|-v\d+:\d+|@default)$")
_DATE = re.compile(r"-(20\d\d-?\d\d-?\d\d|\d{6}|\d{4}|latest)$")


def plain(model_id: str) -> str:
    """Without what a relay adds, and the same for `Claude-Opus-4.5` and `claude-opus-4-5`."""
    return re.sub(r"[\s._:@]", "-", _SUFFIX.sub("", _PREFIX.sub("", model_id.strip().lower(), 1)))


def undated(plain_id: str) -> str:
    return _DATE.sub("", plain_id)
