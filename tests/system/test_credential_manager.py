"""Keys in Windows' Credential Manager: the real one there, and elsewhere one that acts like it."""

import secrets
import sys
from types import SimpleNamespace

import keyring
import pytest
from keyring.backends import Windows

from addi_desktop.config.home import Home
from addi_desktop.config.secrets.keychain import SystemKeyring
from addi_desktop.errors import AddiError
from tests.support.client import add_provider

SERVICE = f"Addi Desktop test {secrets.token_hex(4)}"


class Refusal(Exception):
    def __init__(self, winerror, funcname):
        self.winerror, self.funcname = winerror, funcname


class Imitation:
    CRED_TYPE_GENERIC, CRED_PERSIST_ENTERPRISE = 1, 3

    def __init__(self):
        self._saved = {}

    def CredRead(self, TargetName, Type):
        if not (found := self._saved.get(TargetName.lower())):
            raise Refusal(1168, "CredRead")
        return found

    def CredWrite(self, credential, _flags):
        blob = credential["CredentialBlob"].encode("utf-16-le")
        self._saved[credential["TargetName"].lower()] = credential | {"CredentialBlob": blob}

    def CredDelete(self, TargetName, Type):
        if not self._saved.pop(TargetName.lower(), None):
            raise Refusal(1168, "CredDelete")


class Vault:
    """Adds the limits that Wine lacks, knows what is stored, and fails once `changes_left` have been made."""

    def __init__(self, inner, refusal):
        self.inner, self.refusal, self.texts, self.changes_left = inner, refusal, {}, -1

    def __getattr__(self, name):
        return getattr(self.inner, name)

    def CredWrite(self, credential, flags):
        self._count()
        if len(credential["CredentialBlob"].encode("utf-16-le")) > 2560 or len(credential["UserName"]) > 513:
            raise self.refusal(1783, "CredWrite")
        self.inner.CredWrite(credential, flags)
        self.texts[credential["TargetName"].lower()] = credential["CredentialBlob"]

    def CredDelete(self, TargetName, Type):
        self._count()
        self.inner.CredDelete(TargetName=TargetName, Type=Type)
        del self.texts[TargetName.lower()]

    def _count(self):
        if not self.changes_left:
            raise self.refusal(1312, "CredWrite")
        self.changes_left -= 1

    def has(self, text):
        return any(text in stored for stored in self.texts.values())


@pytest.fixture
def vault(monkeypatch):
    inner, types = Imitation(), SimpleNamespace(error=Refusal)
    if sys.platform == "win32":
        inner, types = Windows.win32cred, Windows.pywintypes
    modules = {"win32cred": (vault := Vault(inner, types.error)), "pywintypes": types}
    monkeypatch.setitem(sys.modules, "win32ctypes.pywin32", SimpleNamespace(**modules))
    for name, module in modules.items():
        monkeypatch.setattr(Windows, name, module, raising=False)
    keyring.set_keyring(Windows.WinVaultKeyring())
    yield vault
    for target in vault.texts:
        inner.CredDelete(TargetName=target, Type=1)


def test_a_long_key_is_saved_replaced_and_gone(vault, home):
    provider = add_provider(home, "https://a.test/v1", key="sk-" + "first" * 1000)
    add_provider(home, "https://b.test/v1", "other", key="sk-another-providers", name="B")
    for key in ("sk-" + "second" * 300, "sk-third-0123456789"):
        home.set_key(provider.id, key)
        assert Home(home.paths).vault.credentials(provider).key == key
    assert not vault.has("first") and not vault.has("second") and vault.has("another")
    home.grants.clear_keyring()
    assert vault.texts == {}


def test_values_of_any_size_and_names_that_differ_only_in_case_stay_apart(vault):
    values = {"a": "x" * 1262, "A": "y" * 1263, "b" * 600: "密😀" * 2000, "c": "z" * 2560, "d": "1"}
    for name, value in values.items():
        SystemKeyring().put(SERVICE, name, value)
    assert {name: SystemKeyring().get(SERVICE, name) for name in values} == values


def test_what_0_1_0_wrote_opens_and_leaves_with_its_stale_copies(vault):
    for name, value in (("a", "old a"), ("b", "old b"), ("c", "old c"), ("b", "stale b"), ("b", "new b")):
        keyring.set_password(SERVICE, name, value)
    system = SystemKeyring()
    assert [system.get(SERVICE, name) for name in "abcAd"] == ["old a", "new b", "old c", None, None]
    assert not vault.has("stale b") and system.get(SERVICE, "b") == "new b"
    system.put(SERVICE, "b", "newest")
    system.put(SERVICE, "a", None)
    assert [system.get(SERVICE, name) for name in "abc"] == [None, "newest", "old c"]
    assert not vault.has(" b") and not vault.has("old a")


@pytest.mark.parametrize("new", ["n" * 3000, "n", None], ids=["long", "short", "none"])
@pytest.mark.parametrize("by_0_1_0", [False, True])
def test_a_write_that_is_cut_short_anywhere_leaves_the_old_value_or_the_new(vault, new, by_0_1_0):
    system, old = SystemKeyring(), "o" * (10 if by_0_1_0 else 4000)
    for changes in range(20):
        for value in ("stale", old):
            (keyring.set_password if by_0_1_0 else system.put)(SERVICE, "a", value)
        vault.changes_left = changes
        try:
            system.put(SERVICE, "a", new)
        except AddiError:
            assert system.get(SERVICE, "a") in (old, new)
        else:
            break
        vault.changes_left = -1
        system.put(SERVICE, "a", None)
        assert vault.texts == {}
    assert 0 < changes < 19 and system.get(SERVICE, "a") == new


def test_a_value_that_has_lost_a_piece_counts_as_missing(vault):
    SystemKeyring().put(SERVICE, "a", "x" * 2000 + "y" * 2000)
    vault.CredDelete(next(target for target, text in vault.texts.items() if "xy" in text), 1)
    assert SystemKeyring().get(SERVICE, "a") is None
