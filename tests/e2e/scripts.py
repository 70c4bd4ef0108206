"""What a strict mock's model does in an agent's turn."""

from tests.support.upstream import error
from tests.tools.support import global_folder, write

OVERFLOW = "This model's maximum context length is 65536 tokens. However, your messages resulted in 70000 tokens."
GREET, GREETING = ("greet", {"who": "you"}), "Greetings from YAML to you"


def add_greeting_tool():
    write(global_folder() / "greet.yml", "echo Greetings from YAML to ${{ inputs.who }}", inputs={"who": {}})


def following(provider, steps):
    """Has the provider's model make these calls in turn, each once a tool is offered whose name ends so."""
    think = provider.think

    def next_step(offered, _results, wants_json=False):
        turn = think([], [], wants_json)
        if name := next((name for name in offered if steps and name.endswith(steps[0][0])), None):
            turn.calls = [(name, steps.pop(0)[1])]
        turn.text = "Working." if steps or turn.calls else "All done 完成"
        return turn

    provider.think, provider.max_output = next_step, 128_000
    return provider


def results_in(seen):
    return [message["role"] for message in seen.body["messages"]].count("tool")


def overflowing(upstream, provider, rounds):
    """Refuses a conversation that holds this many rounds, unless it is asked for a summary. Returns those refused."""
    refused = []

    def answer(seen):
        if results_in(seen) >= rounds and "summar" not in str(seen.body["messages"][-1]).lower():
            refused.append(seen)
            return error(400, OVERFLOW)
        return provider(seen)

    upstream.answer = answer
    return refused
