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


#: A model that differs in every way from what is assumed of an unknown one.
SEER = entry(
    200_000,
    50_000,
    name="Seer",
    reasoning=True,
    temperature=False,
    modalities={"input": ["text", "image"]},
    reasoning_options=[{"type": "toggle"}, {"type": "effort", "values": ["low", "high"]}],
)


def know(home, model_id="m", fields=SEER):
    """Makes it the catalogue's only model, which is then found at any address."""
    made = fields | {"canonical_model_id": f"maker/{model_id}"}
    home.catalog.replace(source(maker=("https://api.maker.example/v1", {model_id: made})))
