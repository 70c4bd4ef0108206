import os

import pytest
from hypothesis import settings

from addi_desktop import i18n

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """Every test has its own home folder, speaks English, and uses no proxy."""
    home = tmp_path_factory.mktemp("user")
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith(("XDG_", "ADDI_", "OPENAI_", "LC_", "COPILOT_")):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("ADDI_HOME", str(home / "addi"))
    monkeypatch.setenv("LANGUAGE", "en")
    i18n.set_language("en")
