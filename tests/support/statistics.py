"""Statistics: a month of made-up use, and the form in which 0.1.0 kept them."""

import random
import sqlite3
from contextlib import closing

from addi_desktop.activity.records import Record, Totals, Try, pack
from addi_desktop.llm.errors import KINDS

#: Provider, model, the price of a million tokens of input, its currency, seconds to the first token, tokens a second.
OFFERS = [
    ("DeepSeek", "deepseek-v4-pro", 3, "cny", 1.4, 48),
    ("Anthropic", "claude-sonnet-5", 3, "usd", 1.9, 71),
    ("OpenRouter", "deepseek/deepseek-v4-pro", 0.5, "usd", 2.6, 33),
    ("智谱", "glm-5.3", 4, "cny", 0.9, 62),
    ("Kimi", "kimi-k3", 6, "cny", 1.1, 55),
    ("DeepSeek", "deepseek-flash", 1, "cny", 0.5, 120),
    ("OpenRouter", "google/gemini-3.1-pro", 2, "usd", 3.2, 95),
    ("Ollama", "qwen3.5:32b", 0, "", 4.1, 21),
]
_CLIENTS = ["VS Code"] * 5 + ["Claude Code"] * 3 + ["Codex", "OpenCode", ""]
_CODES = ["rate_limit"] * 3 + ["overloaded", "billing", "context_overflow"]


def made_up(moments, offers=OFFERS, seed=1):
    """A record for each moment: mostly of the first offers, with tool calls, failures and fallbacks among them."""
    chance = random.Random(seed)
    for moment in moments:
        client, luck = chance.choice(_CLIENTS), chance.random()
        provider, model, price, currency, wait, speed = offers[int((len(offers) + 1) ** chance.random()) - 1]
        prompt, output, wait = chance.randint(4000, 90_000), chance.randint(40, 1500), wait * chance.uniform(0.6, 1.4)
        cached, seconds = int(prompt * chance.uniform(0.5, 0.98)) if price else 0, wait + output / speed
        cost = {currency: (prompt - cached * 0.9 + output * 4) * price / 1e6} if price else {}
        used = {
            "input": prompt,
            "output": output,
            "cached": cached,
            "priced_by": "typed" if price else "unknown",
            **cost,
        }
        record = Record(
            moment, client, model, "ok", False, provider, provider, seconds=seconds, first_token=wait, **used
        )
        if luck < 0.1:
            yield Record(moment, "mcp", chance.choice(["run_tests", "read_file"]), "ok", True, seconds=wait)
        elif luck < 0.125:
            status, remedy = KINDS[code := chance.choice(_CODES)]
            yield Record(
                moment, client, model, "error", False, provider, provider, code, status, 0.4, notes=pack([remedy])
            )
        elif luck < 0.135 and model != "kimi-k3":
            tries = [Try("Kimi", "Kimi", "kimi-k3", "", "error", "overloaded", 2)]
            tries.append(Try(provider, provider, model, "", "ok", "", seconds, **used))
            late = {"seconds": seconds + 2, "first_token": wait + 2, "asked": "kimi-k3", "actions": "switched"}
            yield record._replace(**late).with_attempts(tries)
        else:
            yield record._replace(client="verify") if luck > 0.9995 else record


def as_version_1(path, *statements):
    """Gives a database the tables of version 1, and then runs the statements on it."""
    counts = Totals._fields[:11]
    sums = ", ".join("sum(errors + verify_errors)" if name == "errors" else f"sum({name})" for name in counts)
    script = f"""
        CREATE TABLE old ({", ".join(Record._fields[:19])} INTEGER PRIMARY KEY);
        INSERT INTO old SELECT {", ".join(Record._fields[:19])} FROM records;
        CREATE TABLE days (
            day, provider_id, model, provider, last_used, {", ".join(counts)}, PRIMARY KEY (day, provider_id, model)
        ) WITHOUT ROWID;
        INSERT INTO days
            SELECT date(start, 'unixepoch', 'localtime'), provider_id, model, provider, max(last_used), {sums}
            FROM sums GROUP BY 1, 2, 3;
        DROP TABLE records; DROP TABLE labels; DROP TABLE sums;
        ALTER TABLE old RENAME TO records;
        CREATE INDEX by_time ON records (time);
        PRAGMA user_version = 1
    """
    with closing(sqlite3.connect(path)) as db:
        db.executescript(";".join([script, *statements]))
