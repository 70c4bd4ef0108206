import asyncio
import os
import sys

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop import masking
from addi_desktop.errors import AddiError
from addi_desktop.tools.environment import clean_environment, find_program, unfrozen
from addi_desktop.tools.process import Output, Process, run
from tests.support.systems import IS_WINDOWS
from tests.tools.support import until


@given(st.lists(st.text(max_size=12)))
def test_output_keeps_the_start_and_the_end(pieces):
    output, whole = Output(20), "".join(pieces)
    for piece in pieces:
        output.write(piece)
    marker = f"\n[... output truncated: {len(whole) - 20} characters omitted ...]\n"
    assert str(output) == (whole if len(whole) <= 20 else whole[:10] + marker + whole[-10:])


async def test_streams_and_exit_code(tmp_path):
    errors = "2" if IS_WINDOWS else "os.open('/dev/stderr', os.O_WRONLY)"  # A socket cannot be opened so.
    script = f"import os; os.write(1, '中文'.encode()); os.write({errors}, b'oops'); os._exit(3)"
    done = await run([sys.executable, "-S", "-c", script], tmp_path, os.environ)
    assert (done.code, done.output, done.errors) == (3, "中文", "oops")


@pytest.mark.parametrize(
    ("options", "waits"),
    [
        ("", True),
        ("", False),
        ("creationflags=s.DETACHED_PROCESS" if IS_WINDOWS else "start_new_session=True", True),
        ("creationflags=s.CREATE_NEW_PROCESS_GROUP" if IS_WINDOWS else "process_group=0", False),
    ],
)
async def test_the_whole_tree_ends(tmp_path, options, waits):
    script = (
        "import subprocess as s, sys\n"
        f"child = s.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(60)'], {options})\n"
        "sys.stdout.write(str(child.pid)); sys.stdout.flush()" + "; child.wait()" * waits
    )
    lines = asyncio.Queue()
    with Process([sys.executable, "-S", "-c", script], tmp_path, os.environ, lines.put_nowait) as process:
        grandchild = psutil.Process(int(await lines.get()))
        await until(lambda: waits or process.code is not None)
    await process.wait()
    with pytest.raises(psutil.NoSuchProcess):
        for _ in range(200):
            if grandchild.status() == psutil.STATUS_ZOMBIE:
                raise psutil.NoSuchProcess(grandchild.pid)
            await asyncio.sleep(0.02)


async def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(AddiError, match="no-such-shell was not found"):
        await run(["no-such-shell"], tmp_path, os.environ)


def test_programs_are_not_taken_from_the_current_folder(tmp_path, monkeypatch):
    (planted := tmp_path / ("planted.exe" if sys.platform == "win32" else "planted")).touch(0o755)
    monkeypatch.chdir(tmp_path)
    assert find_program("planted", {"PATH": f".{os.pathsep}"}) is None
    assert find_program("planted", {"PATH": str(tmp_path)}) == str(planted)


def test_keys_and_the_token_are_not_inherited(monkeypatch):
    masking.remember("addi-0123456789abcdef", "lm-studio")
    secret = {"OPENAI_API_KEY": "a", "MY_KEY": "b", "ADDI_PASSPHRASE": "d", "AUTH": "Bearer addi-0123456789abcdef"}
    plain = {"WEATHER_API_KEY": "c", "TOOLS": "/opt/lm-studio/bin"}
    for name, value in (secret | plain).items():
        monkeypatch.setenv(name, value)
    environment = clean_environment(["MY_KEY"])
    assert not secret.keys() & environment.keys()
    assert plain.items() <= environment.items()


def test_a_frozen_build_keeps_its_libraries_to_itself():
    frozen = {
        "LD_LIBRARY_PATH": f"/app{os.pathsep}/mine",
        "QT_PLUGIN_PATH": "/app/qt",
        "_PYI_ARCHIVE_FILE": "x",
        "EMPTY": "",
    }
    original = {"LD_LIBRARY_PATH": "/mine", "EMPTY": ""}
    assert unfrozen(frozen | {"LD_LIBRARY_PATH_ORIG": "/mine"}, "/app") == original
    assert unfrozen({"LD_LIBRARY_PATH": "/app"}, "/app") == {}
