import subprocess
import sys

import pytest

from tests.support.client import ROOT
from tests.support.systems import only_linux_has

pytestmark = only_linux_has("safe fork without exec")


def crash(*arguments):
    command = [sys.executable, "-m", "tests.stress.crash", *arguments, "--keychain", "keyring"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_kill_leaves_everything_old_or_everything_new():
    assert "inside a change: 24 " in crash("kills", "--each", "2")


def test_so_does_a_kill_while_the_config_is_synced():
    assert "inside a change: 8 " in crash("kills", "--each", "8", "--synced", "--only", "save: new address")


def test_a_full_disk_refuses_an_import_whole_and_serving_goes_on():
    if subprocess.run("unshare -rm true", shell=True, capture_output=True).returncode:
        pytest.skip("there are no user namespaces")
    assert "import: merge (keyring): out of space" in crash("disk", "--only", "import: merge")
