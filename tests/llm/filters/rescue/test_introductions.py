import pytest

from tests.support.filtering import however_cut
from tests.support.leaks import CALL, HERMES

QUOTING = ["Never run this:", "**Don’t execute the following command:**", "I will not run it:", "The call would be:"]
QUOTING += ["不要运行这个：", "请勿执行以下命令：", "调用会是：", "Zum Beispiel:", "Bitte nicht ausführen:", "z. B.:"]
QUOTING += [
    "例えば：",
    "例：",
    "実行しないでください：",
    "Par exemple :",
    "No ejecutes esto:",
    "Например:",
    "예를 들어:",
]
MEANING = ["The tests do not run:", "Don't worry, I'll read it:", "I won't run it until I have read the file:"]
MEANING += [
    "Never run this. Reading the safe one:",
    "A first step would be to read it:",
    "I'll see what that would be:",
]
MEANING += ["不要运行这个，先读文件：", "先读测试用例：", "分别读取这两个文件：", "Ich lese die Beispieldatei:"]
MEANING += ["Ich lese das Beispiel:", "Je lis l'exemple :", "例のファイルを読みます：", "分别运行这两个测试："]


@pytest.mark.parametrize("lead", QUOTING)
async def test_a_call_after_words_that_quote_it_stays_text(lead):
    assert await however_cut(f"{lead}\n{HERMES}") == ("", f"{lead}\n{HERMES}", [])


@pytest.mark.parametrize("lead", MEANING)
async def test_a_call_after_words_that_only_look_like_those_is_rescued(lead):
    assert await however_cut(f"{lead}\n{HERMES}") == ("", f"{lead}\n", [CALL])
