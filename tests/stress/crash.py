"""Kills and a full disk during every kind of change. Run `python -m tests.stress.crash` on Linux.

Each change runs in a forked process, which gets SIGKILL just before one of its writes, syncs, renames or deletions.
For the full disk it runs on a small tmpfs with 0, 1, 2... pages free, until it succeeds. Afterwards:

- each of VS Code's files is wholly old or wholly new, and so are the config and the keys, taken together;
- after the next start, no secret is stored that the config does not refer to;
- doing the change again gives the new state, with no temporary file left;
- an import can then be undone, keys included.
"""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx
import keyring

from addi_desktop.config.home import Home
from addi_desktop.config.secrets import crypto
from addi_desktop.config.secrets.access import Access, ApiKey
from addi_desktop.config.transfer import read
from addi_desktop.config.transfer.merge import merge
from addi_desktop.config.transfer.undo import undo
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from tests.support.client import add_provider, request, start_addi, streamed
from tests.support.upstream import Upstream

STEPS = {"BufferedWriter.write", "fsync", "replace", "unlink"}
KEYCHAINS = {"keyring": "tests.support.keyrings.FileKeyring", "key file": "keyring.backends.fail.Keyring"}
PASSPHRASE, PAGE, REFUSED = "correct horse", 4096, 100


def provider(name, **fields):
    models = [Model(id=f"{name}-{number}", sid=f"{name}{number}") for number in range(8)]
    return Provider(**{"id": name, "name": name, "api_endpoint": f"https://{name}.test/v1", "models": models, **fields})


def importing(service, replace):
    entries = [provider(name).model_dump() | {"apiKey": f"sk-new-{name}-0123456789"} for name in "abd"]
    entries[1]["apiEndpoint"] = "https://moved.test/v1"
    merge(service.home, read.parse(json.dumps(entries).encode(), None).providers, replace)


def earlier_import(service):
    entry = provider("a").model_dump() | {"apiKey": "sk-earlier-0123456789"}
    merge(service.home, read.parse(json.dumps([entry]).encode()).providers)


def undoing(service):
    try:
        undo(service.home)
    except AddiError as error:
        if error.code != "cannot_undo" or service.home.config.value.provider("d"):
            raise
        service.connections.sync()  # It had been undone already, and the next start does this.


def relocate(service, keep):
    """Copies the home to a folder of the user's choice, which is in use from then on."""
    target = Paths.under(Path.home() / "portable")
    shutil.copytree(service.paths.state, target.state)
    if not service.home.config.is_synced:
        shutil.copy(service.home.config.path, target.config)
    if not keep:
        shutil.rmtree(service.paths.state)
    os.environ["ADDI_HOME"] = str(target.config)


def saving(name, **fields):
    return lambda service: service.home.save_provider(provider(name, **fields), Access("sk-new-0123456789"))


def several_keys(service, *labels):
    keys = [ApiKey(f"sk-{label}-0123456789", label) for label in labels]
    service.home.save_provider(provider("a", description=labels[0]), Access().with_keys(keys))


CHANGES = {
    "save: several keys": lambda service: several_keys(service, "third", "new", "first"),
    "save: new provider": saving("d"),
    "save: new key, header removed": saving("a", default_model="a-9"),
    "save: new address": saving("b", api_endpoint="https://moved.test/v1"),
    "import: merge": lambda service: importing(service, replace=False),
    "import: replace": lambda service: importing(service, replace=True),
    "undo: merge": undoing,
    "undo: replace": undoing,
    "home: moved": saving("a"),
    "home: copied": saving("a"),
    "connect": lambda service: service.connections.connect(Path.home() / "second"),
    "connect: undo": lambda service: service.connections.disconnect(Path.home() / "first"),
}
#: What has happened before the change.
BEFORE = {
    "save: several keys": lambda service: several_keys(service, "first", "second", "third"),
    "import: replace": earlier_import,
    "undo: merge": lambda service: importing(service, replace=False),
    "undo: replace": lambda service: importing(service, replace=True),
    "home: moved": lambda service: relocate(service, keep=False),
    "home: copied": lambda service: relocate(service, keep=True),
}


class Machine:
    """A user's folders with three providers and one of two editors connected. The keyring is on another disk."""

    def __init__(self, disk, scratch, keychain, before, synced):
        self.home, self.saved, self.keyring = disk / "home", scratch / "saved", scratch / "keyring.json"
        for name in [name for name in os.environ if name.startswith(("XDG_", "ADDI_", "COPILOT_"))]:
            del os.environ[name]
        os.environ.update(HOME=str(self.home), LANGUAGE="en", ADDI_PASSPHRASE=PASSPHRASE)
        os.environ.update(TEST_KEYRING=str(self.keyring), PYTHON_KEYRING_BACKEND=KEYCHAINS[keychain])
        keyring.core.init_backend()
        for folder in (self.home, self.saved):
            shutil.rmtree(folder, ignore_errors=True)
        self.keyring.write_text("{}")
        self.files = [self.home / ".copilot/mcp-config.json"]
        for editor in (self.home / "first", self.home / "second"):
            editor.mkdir(parents=True)
            self.files += [editor / "chatLanguageModels.json", editor / "mcp.json"]
            (editor / "chatLanguageModels.json").write_text('[\n  // Mine\n  {"name": "Own", "vendor": "x"},\n]\n')
        service = Service(Paths.find())
        if synced:
            service.home.config.use_folder(self.home / "cloud")
        for name in "abc":
            secret = {"X-Api-Key": f"header-{name}-0123456789"}
            service.home.save_provider(provider(name, extra_header=secret), Access(f"sk-old-{name}-0123456789"))
        service.connections.connect(self.home / "first")
        self._first = service.paths
        if before:
            before(service)
        shutil.copytree(self.home, self.saved)
        self._entries = self.keyring.read_bytes()

    def reset(self):
        """Folders stay, since Addi would take a new one for a restored backup and have more steps to do."""
        for path in sorted(self.home.rglob("*"), reverse=True):
            if not path.is_dir():
                path.unlink()
            elif not (self.saved / path.relative_to(self.home)).exists():
                path.rmdir()
        shutil.copytree(self.saved, self.home, dirs_exist_ok=True)
        self.keyring.write_bytes(self._entries)

    def look(self):
        """What a user would find: VS Code's files, and each provider with the secrets that it would send."""
        files = {str(path.relative_to(self.home)): path.exists() and path.read_bytes() for path in self.files}
        home, providers = Home(Paths.find()), []
        home.state.check()
        home.config.check()
        for item in home.config.value.providers:
            try:
                secrets = vars(home.vault.credentials(item)), home.vault.grant(item).key_hint
            except AddiError as error:
                secrets = error.code
            providers.append((item.model_dump(exclude={"models": {"__all__": {"sid"}}}), secrets))
        if home.paths != self._first and self._first.state.exists():
            first = Home(self._first)
            files["the original's keys"] = [first.vault.credentials(p).key for p in first.config.value.providers]
        return files | {"config and keys": providers}

    def stored(self):
        """Every secret and every record of one, after what Addi does at its start."""
        (home := Home(Paths.find())).purge()
        entries, key_file = json.loads(self.keyring.read_text()), home.vault.key_file.path
        if key_file.exists():
            entries |= json.loads(crypto.decrypt(key_file.read_bytes(), PASSPHRASE))
        found = [f"{name} {value}" for name, value in entries.items()] + list(home.state.value.grants)
        return sorted(re.sub(r"Addi Desktop \w+|(?<=~before-import)-\w+", "", line) for line in found)  # Random parts.


class Trial:
    """One change, with the states before and after it and the number of its steps."""

    def __init__(self, machine, name):
        self.machine, self.change, self.is_import = machine, CHANGES[name], name.startswith("import")
        machine.reset()
        self.old, self.stored = machine.look(), [machine.stored()]
        machine.reset()
        self.steps = self._count(kill_at=None)
        self.new = machine.look()
        self.stored.append(machine.stored())
        assert self.old != self.new, "the change changes nothing"

    def run(self, kill_at=None):
        """Returns the exit code of the process that made the change."""
        if pid := os.fork():
            return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        signal.alarm(60)
        try:
            self._count(kill_at)
        except BaseException as error:
            if isinstance(error, AddiError) and "No space left" in str(error):
                os._exit(REFUSED)
            traceback.print_exc()
            os._exit(1)
        os._exit(0)

    def faults(self):
        found = self.machine.look()
        for name, value in found.items():
            if value not in (self.old[name], self.new[name]):
                yield f"{name}: neither old nor new"
        if self.machine.stored() != self.stored[found["config and keys"] != self.old["config and keys"]]:
            yield "the stored secrets do not match the config"
        service, second = Service(Paths.find()), self.machine.home / "second"
        editor = next((editor for editor in service.connections.editors() if editor.folder == second), None)
        if editor and service.connections.status(editor).state == "connected" and found != self.new:
            yield "half a connection is shown as connected"
        self.change(service)
        if self.machine.look() != self.new:
            yield "doing it again does not complete it"
        if any(self.machine.home.rglob("*.tmp")):
            yield "a temporary file is left"
        if self.is_import:
            undo(service.home)
            if self.machine.look() != self.old:
                yield "undoing it does not bring back the old state"

    def _count(self, kill_at):
        def watch(_frame, event, function):
            if event == "c_call" and function.__qualname__ in STEPS and next(steps) == kill_at:
                os.kill(os.getpid(), signal.SIGKILL)

        service, steps = Service(Paths.find()), itertools.count()
        sys.setprofile(watch)
        try:
            self.change(service)
        finally:
            sys.setprofile(None)
        return next(steps)


def trials(disk, scratch, options):
    for keychain in options.keychain:
        for name in options.only:
            yield (
                f"{name} ({keychain})",
                Trial(Machine(disk, scratch, keychain, BEFORE.get(name), options.synced), name),
            )


def kills(scratch, options, faults):
    landed, choose = Counter(), random.Random(1)
    for name, trial in trials(scratch, scratch, options):
        chosen, inside = choose.sample(range(trial.steps), min(options.each, trial.steps)), 0
        for step in chosen:
            trial.machine.reset()
            inside += trial.run(step) == -signal.SIGKILL
            faults.update(f"{name}: {fault}" for fault in trial.faults())
        if inside < len(chosen):
            faults[f"{name}: the process was not killed"] += len(chosen) - inside
        landed[name.split()[0].strip(":")] += inside
        print(f"{name}: killed at {inside} of its {trial.steps} steps")
    print(f"Kills that landed inside a change: {landed.total()} {dict(landed)}")


def fill(disk, pages_left):
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as file:
        while True:
            file.write(bytes(PAGE))
    os.truncate(disk / "filler", (disk / "filler").stat().st_size - pages_left * PAGE)


def full_disk(scratch, options, faults):
    (disk := scratch / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk], check=True)
    for name, trial in trials(disk, scratch, options):
        for pages in range(64):
            trial.machine.reset()
            fill(disk, pages)
            code, found = trial.run(), trial.machine.look()
            (disk / "filler").unlink()
            expected = {0: trial.new, REFUSED: trial.old}.get(code, {})
            if found["config and keys"] != expected.get("config and keys"):
                faults[f"{name}: the exit code {code} does not tell what happened"] += 1
            faults.update(f"{name}: {fault}" for fault in trial.faults())
            if code == 0 and found == trial.new:
                break
        if pages in (0, 63):
            faults[f"{name}: free space made no difference"] += 1
        print(f"{name}: out of space {pages} times, then done")
    with Upstream() as upstream:
        add_provider(home := Home(Paths.find()), upstream.url)
        fill(disk, 0)
        with start_addi("serve", "--port", 0) as server:
            try:
                url = f"{server.stdout.readline().split()[-1]}/v1/chat/completions"
                headers = {"authorization": f"Bearer {home.state.value.token}"}
                reply = streamed(httpx.post(url, headers=headers, json=request(), timeout=30, trust_env=False))
            finally:
                server.terminate()
    print(f"Started on the full disk, Addi answers {reply!r} and exits with {server.returncode}")
    faults.update([] if (reply, server.returncode) == ("Hello", 0) else ["a full disk stops serving"])
    subprocess.run(["umount", disk], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["kills", "disk"], help="default: both")
    parser.add_argument("--each", type=int, default=1000, help="the most kills for one change (default: every step)")
    parser.add_argument("--only", nargs="+", choices=CHANGES, default=CHANGES)
    parser.add_argument("--keychain", nargs="+", choices=KEYCHAINS, default=KEYCHAINS)
    parser.add_argument("--synced", action="store_true", help="keep the config in a synced folder")
    parser.add_argument("--unshared", action="store_true", help=argparse.SUPPRESS)
    options, faults, failed = parser.parse_args(), Counter(), False
    if options.part != "kills" and not options.unshared:
        failed = subprocess.call(["unshare", "-rm", sys.executable, "-m", __spec__.name, *sys.argv[1:], "--unshared"])
    if options.unshared or options.part != "disk":
        with tempfile.TemporaryDirectory() as scratch:
            (full_disk if options.unshared else kills)(Path(scratch).resolve(), options, faults)
    for fault, count in faults.items():
        print(f"FAILED {count} times: {fault}")
    return bool(failed or faults)


if __name__ == "__main__":
    sys.exit(main())
