from tests.stress import load
from tests.support.systems import SLOWDOWN


async def test_a_short_run_of_mixed_requests():
    outcomes, _, problems = await load.run(150, stall_seconds=SLOWDOWN)
    assert problems == []
    assert outcomes.total() == 150
    assert {"right answer", "hung up", "error: stalled", "error: cut", "error: unreadable"} <= outcomes.keys()
