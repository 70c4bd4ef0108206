"""Finds the models that a file's `fallbacks` and `visionModel` mean. Here, their ids may belong to others."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from addi_desktop.config.links import Directory, Link, link_to
from addi_desktop.config.transfer.extension import Incoming
from addi_desktop.config.types import Config, Model, Provider, Settings
from addi_desktop.i18n import Phrase


class FileNames:
    """Of the whole file, also of the providers that are not imported."""

    def __init__(self, file: Sequence[Incoming]) -> None:
        self.providers = {entry.provider.id: entry.provider for entry in file}

    @cached_property
    def directory(self) -> Directory:
        """The ids that the models would have in a config of their own. These links have a position for a sid."""
        alone = Config(providers=[provider.model_copy(deep=True) for provider in self.providers.values()])
        return Directory(
            {m.public_id: link_to(p.id, str(at)) for p in alone.providers for at, m in enumerate(p.models)}
        )


class Resolver:
    """`config` has the imported providers in it, and `placed` has them by their ids in the file."""

    def __init__(self, file: FileNames, config: Config, placed: Mapping[str, Provider], is_draft: bool = True) -> None:
        self._file, self._config, self._placed, self._is_draft = file, config, placed, is_draft
        self.notes: list[Phrase] = []

    def link_fallbacks(self) -> None:
        for file_id, provider in self._placed.items():
            # Any further models are saved ones that a merge keeps.
            for given, model in zip(self._file.providers[file_id].models, provider.models, strict=False):
                if given.fallbacks:
                    own = link_to(provider.id, model.sid)
                    links = (self._link(name, f"{model.id}: fallbacks", own) for name in given.fallbacks)
                    model.point_at({self._here.names[link]: link for link in links if link})

    def _link(self, name: str, field: str, own: Link = "") -> Link | None:
        """The file's own model of that id, or else a saved one."""
        found = set(map(self._arrived, self._file.directory.candidates(name)))
        if name not in self._file.directory.links:
            found.update(self._here.candidates(name))
        found.discard(own)
        if len(found) == 1 and (link := found.pop()) in self._here.names:
            return link
        phrase = (
            Phrase("{field}: {name} was left out, since it could mean several models.", field=field, name=name[:200])
            if found
            else Phrase("{field}: {name} was left out, since it names no other model.", field=field, name=name[:200])
        )
        self.notes.append(phrase)
        return None

    def link_vision_model(self, name: str, saved: Settings) -> None:
        """If the name fits no model, the saved choice stays."""
        if link := name and self._link(name, "visionModel"):
            self._config.settings.point_at({self._here.names[link]: link})
        elif name:
            self._config.settings.point_at({kept: saved.links.get(kept, "") for kept in saved.named})

    @cached_property
    def _here(self) -> Directory:
        """With the ids that saving will give."""
        return (Config.model_validate(self._config.model_dump()) if self._is_draft else self._config).directory()

    def _arrived(self, in_file: Link) -> Link:
        """Where the file's model is now. If its provider was skipped, that is its saved twin, or nowhere."""
        file_id, _, position = in_file.rpartition(" ")
        if provider := self._placed.get(file_id):
            return link_to(provider.id, provider.models[int(position)].sid)
        saved, model = self._config.provider(file_id), self._file.providers[file_id].models[int(position)]
        twins: list[Model] = [other for other in saved.models if other.id == model.id] if saved else []
        twins.sort(key=lambda other: other.sid != model.sid)
        return link_to(file_id, twins[0].sid if twins else "")
