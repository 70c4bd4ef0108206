"""Every test here starts as a user who has just upgraded from 0.1.0, with a copy of `saved/` as their files."""

import json
import os
import re
import sqlite3
import stat
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.released.v0_1_0 import world
from tests.support.client import request as chat_request

SAVED = Path(__file__).with_name("saved")


@pytest.fixture(autouse=True)
def user(isolated, upstream, system_keyring, monkeypatch):
    """The user's folder. Addi's home is `addi` in it."""
    user = Path(os.environ["HOME"]).resolve()
    for source in (SAVED / "user").rglob("*"):
        if source.is_file():
            target = user / source.relative_to(SAVED / "user")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(source.read_bytes())
            if source.suffix in (".json", ".jsonl"):
                fill_in(target, user, upstream)
    for home, entries in json.loads((SAVED / "keyring.json").read_bytes()).items():
        (user / home / "addi-state").chmod(0o700)
        for name, secret in entries.items():
            system_keyring.set_password(world.keyring_service(user / home / "addi-state"), name, secret)
    make_recent(user / "addi/addi-state/stats/stats.db")
    monkeypatch.setenv("ADDI_HOME", str(user / "addi"))
    monkeypatch.setenv("ADDI_PASSPHRASE", world.PASSPHRASE)
    monkeypatch.setenv(world.KEY_VARIABLE, world.KEYS["gateway"])
    monkeypatch.setenv("http_proxy", upstream.origin)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    world.serve(upstream)
    return user


def fill_in(file, user, upstream):
    text = file.read_bytes().decode()
    text = re.sub(r"\{\{user\}\}/([\w./-]+)", lambda path: json.dumps(str(user / path[1]))[1:-1], text)
    text = text.replace("{{proxy}}", f"127.0.0.1:{upstream.server_port}")
    text = text.replace('"{{mode}}"', str(stat.S_IMODE(file.stat().st_mode)))
    file.write_bytes(text.encode())


def make_recent(statistics):
    """Moves the records to about three days ago, since old ones expire."""
    with closing(sqlite3.connect(statistics)) as db, db:
        (newest,) = db.execute("SELECT max(time) FROM records").fetchone()
        days = round((time.time() - newest) / 86_400) - 3
        db.execute("UPDATE records SET time = time + ? * 86400", (days,))
        db.execute("UPDATE days SET last_used = last_used + ? * 86400, day = date(day, ?)", (days, f"{days} days"))


@pytest.fixture
def send(request):
    """Asks a model over HTTP. Addi starts serving on the first call, so a test can change its files before that."""

    def send(model, **fields):
        client = request.getfixturevalue("client")
        return client.post("/v1/chat/completions", json=chat_request(model=model, **fields))

    return send


@pytest.fixture
def models(addi):
    """What `addi models` lists, by id."""

    def models():
        done = addi("models", "--json")
        assert done.code == 0, done.err
        return {model["id"]: model for model in json.loads(done.out)}

    return models
