"""When the window's thread collects garbage."""

import gc
import itertools

import pytest

from addi_desktop.system import garbage


@pytest.mark.parametrize(("used", "waits"), [([1, 2, 2], 2), (itertools.count(1), garbage.MOST_LOOKS)])
def test_a_collection_waits_for_a_rest_but_not_for_ever(monkeypatch, used, waits):
    monkeypatch.setattr(garbage.time, "process_time", iter(used).__next__)
    collector = garbage.OneThreadCollector()
    kept = [[] for _ in range(50_000)]
    for _ in range(waits):
        assert collector.collect() == garbage.LOOK_SECONDS
    assert gc.get_count()[0] > len(kept) / 2
    collector.collect()
    assert gc.get_count()[0] < len(kept) / 2
