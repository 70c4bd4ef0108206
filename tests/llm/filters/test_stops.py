from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.llm.events import Finish, Text
from addi_desktop.llm.filters.stops import _cut


@given(st.lists(st.text("abc", max_size=3), max_size=8), st.lists(st.text("abc", min_size=1, max_size=3), min_size=1))
async def test_no_chunking_changes_where_a_stop_sequence_cuts(pieces, stops):
    async def events():
        for event in (*map(Text, pieces), Finish("stop")):
            yield event

    text = "".join(pieces)
    hits = sorted((text.index(stop) + len(stop), text.index(stop)) for stop in stops if stop in text)
    kept = [event.text async for event in _cut(events(), stops) if isinstance(event, Text)]
    assert "".join(kept) == (text[: hits[0][1]] if hits else text)
