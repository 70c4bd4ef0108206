URL = "https://api.example.test/v1"
PASSWORD = "pässword-密码1"
SCHEME_A = (
    "aes:eyJ2IjoxLCJzYWx0IjoiQUFFQ0F3UUZCZ2NJQ1FvTERBME9Edz09IiwiaXYiOiJFQkVTRXhRVkZoY1lHUm9iIiwidGFnIjoiTjFhc280MG1lQU"
    "lxdXlEQnlkMzdtUT09IiwiZGF0YSI6IjJLbmJWNFZtNWlIMzhaVTBzMjVrVlQyRzhseGxIek5WTWRvRFNNeENOZWZCeFRBWHgydGdIVFBJcE9uVkNH"
    "YTBZOUFTaEQ0WXFBPT0ifQ=="
)
SCHEME_B = {
    "version": 1,
    "providers": [{"id": "p1", "name": "P", "apiEndpoint": URL, "models": []}],
    "encryptionApiKey": "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaG0hKt+dT9LVjqHLdS1XBEUbhnAMYZacZrV0J5OMAZITx",
}


def record(*models, **fields):
    return {"id": "p1", "name": "P", "apiEndpoint": URL, "models": list(models) or [{"id": "m"}], **fields}


def key_of(home, provider_id="p1"):
    return home.vault.reveal(home.config.value.provider(provider_id))[1].key
