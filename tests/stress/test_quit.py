import pytest

from tests.stress.quit import quit_while_busy, survive_faults
from tests.support.systems import windows_lacks


@pytest.mark.parametrize("way", [pytest.param("serve SIGHUP", marks=windows_lacks("SIGHUP")), "window Quit"])
async def test_quitting_while_busy_leaves_no_process(way, tmp_path):
    assert "streams ended" in await quit_while_busy(way, tmp_path)


async def test_an_unexpected_exception_is_logged_and_shown_while_serving_goes_on(tmp_path):
    assert "slot" in await survive_faults("window", tmp_path)
