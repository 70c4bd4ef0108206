def meant(config):
    """For each model and for the settings: the models that the names lead to, as provider/upstream id."""

    def where(name):
        provider, model = config.find(name)
        return f"{provider.name}/{model.id}"

    named = {where(model.public_id): list(map(where, model.fallbacks)) for _, model in config.all_models()}
    named["vision"] = list(map(where, config.settings.named))
    return {owner: targets for owner, targets in named.items() if targets}


def ref_of(home, public_id):
    provider, model = home.config.value.find(public_id)
    return provider.id, model.sid


def change(home, public_id, **fields):
    provider, model = home.config.value.find(public_id)
    home.save_models(provider.id, [model.model_copy(update=fields)])
