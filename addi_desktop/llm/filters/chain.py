"""The filters that every reply passes, in order."""

from collections.abc import Callable

from addi_desktop.llm.events import Events
from addi_desktop.llm.filters.guard.screen import screen, screen_again
from addi_desktop.llm.filters.rescue.rescuer import rescue
from addi_desktop.llm.filters.stops import honour_stops
from addi_desktop.llm.filters.thinking import split_thinking
from addi_desktop.llm.request import Attempt

#: A filter with no work for this attempt returns the events that it got. Any other closes them when it ends
#: (`contextlib.aclosing`): that is how a hang-up reaches the provider.
Filter = Callable[[Attempt, Events], Events]

FILTERS: tuple[Filter, ...] = (screen, split_thinking, screen_again, honour_stops, rescue)
