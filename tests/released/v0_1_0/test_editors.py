import json
import re

import httpx

from tests.released.v0_1_0.world import CODE, CODIUM, EDITOR_FILES
from tests.support.client import eventually, streamed
from tests.support.client import request as chat_request

FILES = [f"{folder}/{name}" for folder in (CODE, CODIUM) for name in ("chatLanguageModels.json", "mcp.json")]
FILES.append(".copilot/mcp-config.json")


def offered(user):
    (group,) = json.loads((user / CODIUM / "chatLanguageModels.json").read_bytes())
    return {model["id"]: model for model in group["models"]}


def test_the_editors_follow_addi_to_another_port_and_their_token_still_works(user, request):
    def addresses():
        return [set(re.findall(r"http://127\.0\.0\.1:\d+", (user / name).read_text("utf-8"))) for name in FILES]

    before, url = offered(user), str(request.getfixturevalue("client").base_url).rstrip("/")
    eventually(lambda: addresses() == [{url}] * len(FILES))
    body, headers = chat_request(model="shendu-pro"), before["shendu-pro"]["requestHeaders"]
    assert streamed(httpx.post(offered(user)["shendu-pro"]["url"], json=body, headers=headers, verify=False)) == "Hello"
    assert '\t// 我的\r\n\t{"name": "Own", "vendor": "ollama"},\r\n'.encode() in (user / FILES[0]).read_bytes()
    after = offered(user)
    assert list(after) == list(before) and "shendu-old" not in after
    for field in ("name", "maxInputTokens", "maxOutputTokens", "toolCalling", "vision", "thinking"):
        assert [model[field] for model in after.values()] == [model[field] for model in before.values()]


def test_the_editors_follow_a_change_of_models(addi, user):
    assert addi("import", "--undo").code == 0
    assert {"relay-retired", "spare-chat"} & offered(user).keys() == {"relay-retired"}


def test_disconnecting_leaves_their_files_as_they_were_before(addi, user):
    assert json.loads(addi("status", "--json").out)["editors"] == [str(user / CODE), str(user / CODIUM)]
    assert addi("disconnect").code == 0
    left = (path for folder in (".config", ".copilot") for path in (user / folder).rglob("*") if path.is_file())
    assert {path.relative_to(user).as_posix(): path.read_bytes() for path in left} == EDITOR_FILES
    assert json.loads(addi("status", "--json").out)["editors"] == []
