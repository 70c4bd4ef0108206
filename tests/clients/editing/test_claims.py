"""Any file, as people write them, goes through Connect, updates, the user's own edits and Disconnect."""

import copy
import json
import random
import tomllib

import pytest

from addi_desktop.clients.editing.claims import Claim, ClaimedText, Setting
from addi_desktop.clients.editing.json_text import JsonText
from addi_desktop.clients.editing.text import ABSENT
from addi_desktop.clients.editing.toml_text import TomlText

SCALARS = [1, 2.5, True, "", "x", 'a "# ] }', "中文", "// no", "[servers.addi]\nmodel = 1", [1, "]"]]


class Keychain(dict):
    def is_secret(self, path, value, source):
        return path[-1] == "key"

    def keep(self, path, source):
        self[name := str(len(self) + 1)] = source
        return name

    fetch = dict.get


def settings(port, lists):
    items = [Setting(("items", [{"id": name}]), {"id": name, "port": port}) for name in (port, "always")]
    return [
        Setting(("model",), f"m{port}"),
        Setting(("key",), "", "vital"),
        Setting(("servers", "addi"), {"url": f"u{port}", "auth": {"args": ["C:\\程序 x"]}}, "vital", mark=("url",)),
        Setting((f"only{port}",), port),
        *([Setting(("env", "URL"), f"u{port}"), *items] if lists else []),
    ]


def some_value(rng, lists):
    def table(*names):
        return {name: rng.choice(SCALARS) for name in names if rng.random() < 0.6}

    servers = {name: table("url", "command") | {"env": table("a.b")} for name in table("a", "addi", "z z")}
    value = table("model", "key", "other", "only1") | {"servers": servers, "table": table("model", "key")}
    if lists:
        value |= {"env": rng.choice([None, table("URL", "A")]), "items": [{"id": n} for n in table("x", "always")]}
    return {name: value[name] for name in rng.sample(list(value), rng.randint(0, len(value)))}


def as_json(rng, value):
    def gap():
        return "".join(rng.choices([" ", "\n", "\n  ", "\t", "// a, }\n", "/* ] */"], k=rng.randint(0, 2)))

    def write(value):
        if not isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=rng.random() < 0.5)
        is_list = isinstance(value, list)
        items = list(map(write, value)) if is_list else [f'"{k}"{gap()}:{gap()}{write(v)}' for k, v in value.items()]
        inner = ",".join(gap() + item + gap() for item in items) + "," * (bool(items) and rng.random() < 0.2) + gap()
        return f"[{inner}]" if is_list else f"{{{inner}}}"

    return gap() + (write(value) + gap() if value or rng.random() < 0.5 else "")


def as_toml(rng, value):
    def key(*names):
        forms = ([f'"{n}"', f"'{n}'", *[n] * n.isalnum() * 3] for n in names)
        return rng.choice([".", " . "]).join(map(rng.choice, forms))

    def inline(value):
        if isinstance(value, dict):
            return "{ " + ", ".join(f"{key(name)} = {inline(item)}" for name, item in value.items()) + " }"
        if isinstance(value, list):
            return "[ # ]\n" + "".join(f"  {inline(item)},\n" for item in value) + "]"
        plain = json.dumps(value, ensure_ascii=False)
        return rng.choice([plain, f"'''{value}'''", f'""{plain}""']) if isinstance(value, str) else plain

    def line(text):
        return rng.choice(["", "", "  ", "\n", "# model = 1\n"]) + text + rng.choice(["", " ", " # it's [x]"]) + "\n"

    def body(table, path, prefix):
        for name, item in table.items():
            form = rng.choice("hhdi") if isinstance(item, dict) else "i"
            if form == "h":
                headed.append(((*path, *prefix, name), item))
            elif form == "d" and item:
                yield from body(item, path, (*prefix, name))
            else:
                yield line(f"{key(*prefix, name)} = {inline(item)}")

    headed = []
    text = rng.choice(["", "#:schema x\n"]) + "".join(body(value, (), ()))
    while headed:
        path, table = headed.pop(rng.randrange(len(headed)))
        text += line(f"[{key(*path)}]") + "".join(body(table, path, ()))
    return text.removesuffix(rng.choice(["", "\n"]))


def cases(kind):
    for seed in range(100):
        rng, lists = random.Random(seed), kind is JsonText
        text = (as_json if lists else as_toml)(rng, some_value(rng, lists))
        yield rng, rng.choice(["", "\ufeff"]) + text.replace("\n", rng.choice(["\n", "\r\n"])), lists


def reopened(keys, keychain, text=None):
    """As the next process finds it."""
    claims = [Claim.model_validate_json(claim.model_dump_json()) for claim in keys.claims]
    return ClaimedText(type(keys.text)(keys.text.text if text is None else text), claims, keychain)


def others(value):
    value = copy.deepcopy({} if value is ABSENT else value)
    (value.get("servers") or {}).pop("addi", None)
    (value.get("env") or {}).pop("URL", None)
    value["items"] = [item for item in value.get("items", []) if item["id"] == "x"]
    ours = ("model", "key", "only1", "only2")
    return {name: item for name, item in value.items() if name not in ours and item not in (None, {}, [])}


@pytest.mark.parametrize("kind", [JsonText, TomlText])
def test_only_our_keys_change_and_every_byte_comes_back(kind):
    for _, original, lists in cases(kind):
        keychain = Keychain()
        keys = ClaimedText(kind(original), [], keychain)
        keys.take(settings(1, lists))
        keys = reopened(keys, keychain)
        keys.follow(wanted := settings(2, lists))
        keys.release_others(wanted)
        assert [keys.text.get(*s.path) for s in wanted] == [s.value for s in wanted], original
        assert others(keys.text.value) == others(kind(original).value), original
        if "\r\n" in original:
            assert "\n" not in keys.text.text.replace("\r\n", ""), original
        (again := reopened(keys, keychain)).take(wanted)
        assert again.text.text == keys.text.text, original
        again.release_others(())
        assert (again.text.text, again.claims) == (original, []), original


@pytest.mark.parametrize("kind", [JsonText, TomlText])
def test_later_edits_stay(kind):
    for rng, original, lists in cases(kind):
        keychain = Keychain()
        keys = ClaimedText(kind(original), [], keychain)
        keys.take(settings(1, lists))
        keys.text.put(("model",), "mine")
        keys.text.put(("servers", "later"), {"url": "mine"})
        text = keys.text.text
        if rng.random() < 0.5:  # As by a program that reads the file and writes it anew.
            text = (as_json if lists else as_toml)(rng, keys.text.value)
        keys = reopened(keys, keychain, text)
        keys.follow(settings(2, lists))
        keys.release_others(())
        before, after = kind(original), keys.text
        assert (after.get("model"), after.get("servers", "later")) == ("mine", {"url": "mine"}), original
        for path in (("key",), ("servers", "addi"), ("only1",), ("only2",), ("table",), ("env", "URL")):
            assert after.get(*path) == before.get(*path), original


def test_toml_that_looks_like_our_keys_is_left():
    original = 'note = """\nmodel = "a"\n[servers.addi]\n"""\nat = 1979-05-27 07:32:00Z # x\n[[hooks]]\nmodel = "b"\n'
    keys = ClaimedText(TomlText(original), [], Keychain())
    keys.take(settings(1, False))
    assert others(keys.text.value) == tomllib.loads(original)
    keys.release_others(())
    assert keys.text.text == original
