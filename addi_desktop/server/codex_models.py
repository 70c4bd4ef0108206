"""The list of models in the form in which Codex asks for it.

For a model that it finds in no list, Codex caps the window at 272,000 tokens, and names an `apply_patch` tool in its
prompt that it does not offer. An entry has to bring a prompt of its own.
"""

import re

from addi_desktop.config.home import Home
from addi_desktop.config.presets import wire_of
from addi_desktop.config.types import Model, Provider
from addi_desktop.llm.events import Json

#: Codex has entries for these, with prompts and tools that were made for them.
_ITS_OWN = re.compile(r"([\w-]+/)?(gpt-(5\.[5-9]|[6-9]|daybreak)|codex-)")
_PROMPT = """\
You are a coding agent in Codex. You share a workspace with the user, and work in it through the tools you are given.

# Working
- Carry the task through before you end your turn. Ask only if you are blocked, or a wrong guess would be costly.
- If the user asks a question or wants a plan or a review, give that, and change nothing.
- Read the code before you change it. Search with `rg` if it is there. Do not guess at what you can look up.
- Fix the cause. Keep changes small and in the style of the code around them. Mention unrelated faults; leave them be.
- Check your work with the project's own tests or build, starting with those nearest to the change.
- Before a group of tool calls, say in a sentence what you are about to do.

# AGENTS.md
Such a file holds instructions for its folder and all below it. A deeper one beats a higher one, and the user's and the
developer's messages beat both. Those from the root down to the working folder have been given to you. Look for others
when you work elsewhere.

# Care
- Changes that you did not make are the user's. Never revert or overwrite them.
- Do not commit, push, make branches or run destructive commands, such as `git reset --hard`, unless you are asked to.
- Keep to the sandbox and approval rules that you are given. Do not work around a refusal.

# Editing
Edit files with `apply_patch`. If you have no such tool, run it as a shell command, with the patch as its argument.

*** Begin Patch
*** Update File: path/to/file.py
@@ def the_enclosing_function():
 a line of context
-the old line
+the new line
*** Add File: path/to/new.py
+each line of it
*** Delete File: path/to/old.py
*** End Patch

Paths are relative. Give about three lines of context on each side of a change, exactly as the file has them.

# Answering
Write in the user's language, briefly, and with the outcome first. Say what you changed, what you checked, and what you
could not do or check. The user may not see the output of commands, so repeat what matters. Name files as `path:line`
and do not paste them. Use Markdown lightly.
"""


def listing(home: Home) -> Json:
    offered = home.config.value.offered_models()
    return {"models": [_entry(home, *pair) for pair in offered if not _ITS_OWN.match(pair[1].public_id)]}


def _entry(home: Home, provider: Provider, model: Model) -> Json:
    facts = home.facts(provider, model)
    return {
        "slug": model.public_id,
        "display_name": model.public_id,
        "description": provider.name,
        "visibility": "list" if model.is_user_selectable else "hide",
        "priority": 0,
        "supported_in_api": True,
        "context_window": facts.limits.input,
        "input_modalities": ["text", "image"] if home.takes_images(facts) else ["text"],
        "supported_reasoning_levels": [{"effort": effort, "description": ""} for effort in facts.efforts.value],
        "support_verbosity": False,
        "base_instructions": _PROMPT,
        "include_skills_usage_instructions": True,
        "include_plugin_usage_instructions": True,
        "shell_type": "unified_exec",
        # It is a custom tool. Addi translates those, but many servers of Responses have none.
        "apply_patch_tool_type": None if wire_of(home.served_by(provider, model)) == "responses" else "freeform",
        "truncation_policy": {"mode": "tokens", "limit": 10_000},
        "experimental_supported_tools": [],
    }
