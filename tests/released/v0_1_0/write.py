"""Wrote `saved/`, by using Addi 0.1.0 against mock providers. Its imports are 0.1.0's, so no renaming applies to them.

Run it on Linux, and only to add something that 0.1.0 could store:

    git worktree add ../addi-0.1.0 ba497c6
    python ../addi-0.1.0/run.py --version  # Makes its environment.
    PYTHONPATH=../addi-0.1.0 ../addi-0.1.0/.venv/bin/python tests/released/v0_1_0/write.py

The files are as 0.1.0 left them, without locks and the log, and with three placeholders: `{{user}}` for the user's
folder, `{{proxy}}` for the mock's host and port, and `"{{mode}}"` for an ordinary file's permissions.
"""

# isort: skip_file
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import keyring
import world
from keyring.backends import fail

import addi_desktop
from addi_desktop import cli
from addi_desktop.agent.chats import Chat, Header
from addi_desktop.agent.conversation import Conversation
from addi_desktop.agent.preferences import ModelSettings
from addi_desktop.config.paths import Paths
from addi_desktop.config.types import Model, Provider
from addi_desktop.config.vault import Access
from addi_desktop.errors import AddiError
from addi_desktop.service import Service
from tests.support.keyrings import FileKeyring
from tests.support.upstream import CUT, Answer, Upstream, as_json, calls, chunk, data, error, says

SAVED = Path(__file__).resolve().with_name("saved")


def addi(*arguments, stdin=""):
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8")
    assert cli.main([str(argument) for argument in arguments]) == 0


@contextmanager
def app(home):
    """The service, for what only the window can do."""
    os.environ["ADDI_HOME"] = str(home)
    service = Service(Paths.find())
    try:
        yield service
    finally:
        service.stop()


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def add(service, access, models, **fields):
    provider = Provider(**fields)
    service.catalog.save_provider(provider, access)
    service.catalog.save_models(provider.id, [Model(**model) for model in models])
    return provider


def add_providers(service, upstream):
    guard = {"enabled": True, "patterns": [r"<\|end_of_turn\|>"], "strategy": "stop", "flags": "gi"}
    pro = {
        "id": "shendu-pro",
        "name": "深度 Pro",
        "family": "Shendu",
        "version": "2.1",
        "maxInputTokens": 96_000,
        "maxOutputTokens": 32_000,
        "capabilities": {"reasoning": True, "scrubSettings": guard},
        "reasoningEfforts": ["low", "high"],
        "extraHeader": {"X-Route-Secret": world.ROUTE_SECRET},
        "extraBody": {"top_k": 40},
        "price": {"input": 2, "output": 8, "cached": 0.5},
    }
    add(
        service,
        Access(world.KEYS["shendu"]),
        [{"id": "shendu-lite"}, pro, {"id": "shendu-old", "isUserSelectable": False, "rescueToolCalls": False}],
        name="深度云",
        description="公司账号",
        website="https://shendu.test",
        api_endpoint="http://api.shendu.test/v1",
        extra_header={"X-Tenant-Token": world.TENANT_TOKEN, "X-Region": "cn-north"},
        extra_body={"safe_mode": False},
    )
    shendu = service.catalog.config.value.providers[0]
    service.catalog.save_provider(
        shendu.model_copy(update={"default_model": "shendu-pro"}), service.catalog.vault.access(shendu)
    )

    access = Access(world.KEYS["acme"], proxy=f"http://{world.PROXY_LOGIN}@127.0.0.1:{upstream.server_port}")
    acme = add(service, access, [], name="Acme", api_endpoint="http://api.acme.test/v1", wire="responses")
    listed = {"id": "acme-large", "context_length": 200_000, "max_output_tokens": 50_000, "supports_image_in": True}
    world.serve(upstream, as_json({"data": [listed]}))
    acme = service.catalog.config.value.provider(acme.id)
    service.catalog.save_models(acme.id, service.submit(service.list_models(acme)).result())

    access, models = Access(world.KEYS["relay, before the import"]), [{"id": "relay-writer"}, {"id": "relay-retired"}]
    add(service, access, models, id="relay", name="中转站", api_endpoint="http://relay.test", provider_type="anthropic")
    add(service, Access(), [{"id": "local-32b"}], name="书房的显卡", api_endpoint="http://gpu.test:8000/v1")
    access, models = Access(key_variable=world.KEY_VARIABLE), [{"id": "shendu-pro", "streaming": False}]
    add(service, access, models, name="Team Gateway", api_endpoint="http://gateway.test/v1")

    keyring.set_keyring(fail.Keyring())  # In a session without a keyring, the key goes to the key file.
    address, models = "http://star.test/v1beta", [{"id": "star-flash"}]
    add(service, Access(world.KEYS["star"]), models, name="星辰", api_endpoint=address, provider_type="google")
    keyring.set_keyring(FileKeyring())


def import_providers(file):
    """Replaces a key, changes a model, removes one and adds a provider."""
    writer = {"id": "relay-writer", "name": "写作", "maxInputTokens": 180_000, "maxOutputTokens": 20_000}
    relay = {"id": "relay", "name": "中转站", "apiEndpoint": "http://relay.test", "providerType": "anthropic"}
    spare = {"name": "备用", "apiEndpoint": "http://spare.test/v1", "models": [{"id": "spare-chat"}]}
    relay |= {"apiKey": world.KEYS["relay"], "models": [writer | {"capabilities": {"imageInput": True}}]}
    file.write_text(json.dumps([relay, spare | {"apiKey": world.KEYS["spare"]}]))
    addi("import", file)


def send_requests(service, upstream):
    service.start(port=0)
    headers = {"authorization": f"Bearer {service.catalog.state.value.token}", "user-agent": "GitHubCopilotChat/0.79.0"}

    def send(model, *answers, **fields):
        world.serve(upstream, *answers)
        body = {"model": model, "stream": True, "messages": [{"role": "user", "content": "Hi"}], **fields}
        return httpx.post(f"{service.host.url}/v1/chat/completions", json=body, headers=headers, trust_env=False)

    for model, fields in world.AWKWARD.items():
        assert "Hello" in send(model, **fields).text
    usage = {"prompt_tokens": 12_000, "completion_tokens": 500, "prompt_tokens_details": {"cached_tokens": 8000}}
    send("shendu-pro", Answer([chunk(content="你好"), chunk("stop"), data({"choices": [], "usage": usage})]))
    send("spare-chat", error(401, "Incorrect API key provided"))
    send("spare-chat", Answer([chunk(content="Half a sen"), 0.1, CUT]))
    send("no-such-model")


def set_up_tools(service, user):
    def tool(name, extra=""):
        steps = f"runs:\n  using: composite\n  steps:\n    - run: echo {name}\n"
        return f"name: {name}\ndescription: Prints its name.\n{extra}{steps}"

    read_only = "read-only: true\n"
    files = {
        ".addi/everywhere.yml": tool("everywhere"),
        "项目/.addi/public/approved.yml": tool("approved", read_only),
        "项目/.addi/public/unapproved.yml": tool("unapproved", read_only),
        "项目/.addi/public/switched_off.yml": tool("switched_off"),
        "cloned/.addi/public/stranger.yml": tool("stranger"),
    }
    put(user, files)
    addi("tools", "trust", user / "项目")
    addi("tools", "trust", user / "cloned", "--revoke")
    addi("tools", "approve", user / "项目/.addi/public/approved.yml")
    for name, on in (("switched_off", False), ("read_file", True)):
        service.registry.switch(service.registry.find(name, "agent", [user / "项目"]), "mcp", on)


def hold_chats(service, upstream, project):
    async def always(_approval):
        return "always"

    def turn(text, *answers, images=()):
        world.serve(upstream, *answers)
        service.submit(conversation.send(text, images)).result()

    put(project, {"说明.md": "# 计划\r\n\r\n周一发布\r\n", "old.txt": "obsolete\n", "todo.txt": "tea\n"})
    subprocess.run(["git", "init", "--quiet", project], check=True)
    with service.agent.preferences.edit() as preferences:
        preferences.models["shendu-pro"] = ModelSettings(
            system_prompt="请用中文回答。", temperature=0.2, max_tokens=3000
        )

    chat = Chat(Header(model="shendu-pro", workspace=project, pinned=project / "说明.md"))
    conversation = Conversation(service.agent, chat, lambda _news: None, always)
    conversation.session.may_write = True
    turn(
        "把发布改到周五",
        Answer([chunk(reasoning_content="先读文件。"), *calls("read_file", {"path": "说明.md"}, "call_1").parts]),
        calls("insert_edit_into_file", {"path": "说明.md", "old_text": "周一", "new_text": "周五"}, "call_2"),
        calls("create_file", {"path": "notes/new.txt", "content": "Friday\n"}, "call_3"),
        calls("delete_file", {"path": "old.txt"}, "call_4"),
        says("改好了。"),
    )
    turn(
        "What has changed?",
        calls("run_in_terminal", {"command": "git status --short"}, "call_5"),
        calls("everywhere", {}, "call_6"),
        calls("read_file", {"path": "missing.txt"}, "call_7"),
        says("Three files."),
    )
    last = len(chat.entries)
    turn("Add coffee", calls("write_file", {"path": "todo.txt", "content": "tea\ncoffee\n"}, "call_8"), says("Added."))
    service.submit(conversation.undo(last)).result()

    conversation = Conversation(service.agent, Chat(Header(model="relay-writer", mode="ask")), lambda _news: None)
    turn("这是什么颜色？", images=[f"data:image/png;base64,{world.PIXEL}"])
    try:
        turn("再说一遍", error(402, "Insufficient balance"))
    except AddiError as failure:
        assert failure.code == "billing"


def write_home(user, upstream):
    with app(user / "addi") as service:
        service.catalog.set_settings(
            language="zh_CN",
            theme="dark",
            default_input_tokens=64_000,
            default_output_tokens=4096,
            stall_seconds=120,
            log_level="warning",
            stats_days=30,
            sort_by="name",
            sort_target="models",
        )
        add_providers(service, upstream)
    addi("verify", "shendu-lite", "--save")
    import_providers(user.with_name("import.json"))
    put(user, world.EDITOR_FILES)
    addi("connect")
    with app(user / "addi") as service:
        send_requests(service, upstream)
        set_up_tools(service, user)
        hold_chats(service, upstream, user / "项目")
    with app(user / "addi") as service:
        service.catalog.set_state(port=23411, start_hidden=True)
    addi("export", user / "export.json")
    addi("export", user / "export.addi", "--password-stdin", stdin=world.EXPORT_PASSWORD)


def write_synced_home(user):
    """Another computer then adds a provider. Its version of the file has not arrived yet."""
    file, elsewhere = user / "Sync/addi-desktop.json", user.with_name("elsewhere")
    file.parent.mkdir()
    with app(user / "addi-synced") as service:
        add(service, Access(world.KEYS["synced"]), [{"id": "here"}], name="家里", api_endpoint="http://here.test/v1")
        service.catalog.config.use_folder(file.parent)
    shutil.copytree(file.parent, elsewhere / "Sync")
    with app(elsewhere) as service:
        service.catalog.config.use_folder(elsewhere / "Sync")
        add(service, Access("sk-elsewhere"), [{"id": "there"}], name="公司", api_endpoint="http://there.test/v1")
    shutil.copy(elsewhere / "Sync" / file.name, user / "arriving.json")


def keep(user, upstream):
    shutil.rmtree(SAVED, ignore_errors=True)
    placeholders = {str(user): "{{user}}", f"127.0.0.1:{upstream.server_port}": "{{proxy}}"}
    for path in user.rglob("*"):
        name = path.relative_to(user)
        if path.is_file() and path.suffix != ".lock" and not {".git", "logs"} & set(name.parts):
            content = path.read_bytes()
            for value, placeholder in (placeholders | {'"mode":420': '"mode":"{{mode}}"'}).items():
                assert path.suffix != ".db" or value.encode() not in content
                content = content.replace(value.encode(), placeholder.encode())
            put(SAVED / "user", {name: content})
    entries = {}
    for home in ("addi", "addi-synced"):
        prefix = world.keyring_service(user / home / "addi-state") + "/"
        entries[home] = {k.removeprefix(prefix): v for k, v in FileKeyring().entries().items() if k.startswith(prefix)}
    put(SAVED, {"keyring.json": json.dumps(entries, indent=2) + "\n"})


def main():
    checkout = Path(addi_desktop.__file__).parent
    commit = subprocess.check_output(["git", "-C", checkout, "rev-parse", "HEAD"], text=True)
    assert commit.startswith("ba497c6"), f"{checkout} is not 0.1.0"
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as scratch, Upstream() as upstream:
        user = Path(scratch, "user").resolve()
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(user),
            "TEST_KEYRING": str(user.with_name("keyring.json")),
            "ADDI_PASSPHRASE": world.PASSPHRASE,
            "http_proxy": upstream.origin,
            world.KEY_VARIABLE: world.KEYS["gateway"],
        }
        os.environ.clear()
        os.environ.update(environment)
        keyring.set_keyring(FileKeyring())
        write_home(user, upstream)
        write_synced_home(user)
        keep(user, upstream)


if __name__ == "__main__":
    main()
