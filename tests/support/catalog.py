"""Small catalogues in the form of models.dev's api.json."""

import json


def entry(window, output=100, **fields):
    return {"limit": {"context": window, "output": output}, "tool_call": True, **fields}


def source(**providers):
    """Each provider is its address and its models."""
    listed = {
        name.replace("_", "-"): {"api": address, "npm": "@ai-sdk/openai-compatible", "models": models}
        for name, (address, models) in providers.items()
    }
    return json.dumps(listed).encode()
