"""Measures work without a clock."""

import sys


def steps(function, *arguments):
    """How many calls the function makes, to built-in functions too, and its result."""
    count, earlier = 0, sys.getprofile()

    def note(frame, event, argument):
        nonlocal count
        count += event in ("call", "c_call")

    sys.setprofile(note)
    try:
        result = function(*arguments)
    finally:
        sys.setprofile(earlier)
    return count, result
