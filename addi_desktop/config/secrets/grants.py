"""Keeps the grants in the state and their secrets in the keychain, in step with the config.

The three cannot be written in one step. So a save overwrites nothing at first: its grants wait in the state as
`pending`, and its secrets under a second name. Writing the config, with the save's revision, is the one step that
makes them count. `settle` then moves them into place, or drops them if that step never came. Readers see the same
before and after it, so they never wait for it, and a crash or a full disk may put it off for any time.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from addi_desktop import masking
from addi_desktop.config.secrets.keychain import KeyFile
from addi_desktop.config.secrets.ownership import HomeKeyring
from addi_desktop.config.state import Grant, Pending, State, slot_of
from addi_desktop.config.store import Store
from addi_desktop.config.types import Config, new_id
from addi_desktop.system.paths import Paths


@dataclass(frozen=True)
class GrantUpdate:
    """A grant to save, and all of its secrets by name unless they stay as they are."""

    grant: Grant
    secrets: dict[str, str] | None = field(default=None, repr=False)
    #: Whether `secrets` go to the keychain that the grant does not use.
    in_other_keychain: bool = False

    @property
    def in_key_file(self) -> bool:
        return self.grant.in_key_file != self.in_other_keychain


class Grants:
    """A grant's secrets are one keychain entry, named by its slot. Whatever touches them may block on the keyring."""

    def __init__(self, paths: Paths, state: Store[State], config: Store[Config], is_new: bool) -> None:
        self.keyring, self.key_file = HomeKeyring(paths, is_new, self._in_keyring), KeyFile(paths)
        self._state, self._config = state, config
        self._cache: dict[str, tuple[str, dict[str, str]]] = {}
        #: Counts the keychain's answers, so that a front end can tell when `found` may have changed.
        self.answers = 0

    def get(self, slot: str) -> Grant | None:
        state = self._state.value
        pending = self._in_force(state, slot)
        return pending.grant if pending else state.grants.get(slot)

    def all(self) -> list[Grant]:
        state = self._state.value
        return [grant for slot in state.grants | state.pending if (grant := self.get(slot))]

    def can_reach(self, grant: Grant) -> bool:
        """False if its secrets are in a keyring or a key file that this system no longer has."""
        return not grant.names or self._keychain(grant.in_key_file).exists()

    def is_cached(self, grant: Grant) -> bool:
        return bool(self.found(grant))

    def found(self, grant: Grant) -> dict[str, str] | None:
        """What the keychain really had for it, if it has been asked. This never blocks."""
        revision, secrets = self._cache.get(grant.slot, (None, None))
        return secrets if revision == grant.revision else None

    def secrets(self, grant: Grant) -> dict[str, str]:
        """It also looks for a grant that names none, since the keyring can outlive the state."""
        if cached := self.found(grant):
            return cached
        pending, keychain = self._in_force(self._state.value, grant.slot), self._keychain(grant.in_key_file)
        is_cleared = pending and pending.clears and pending.in_key_file == grant.in_key_file
        secrets: dict[str, str] = {}
        # A keyring that has gone may be back in the next session, so asking it fails. A key file is just not there.
        if not is_cleared and ((grant.names and not grant.in_key_file) or keychain.exists()):
            waiting = keychain.get(pending.waiting) if pending and pending.waiting else None
            secrets = json.loads(waiting or keychain.get(grant.slot) or "{}")
        masking.remember(*secrets.values())
        self._cache[grant.slot] = grant.revision, secrets
        self.answers += 1
        return secrets

    def with_secrets(self, grant: Grant, secrets: dict[str, str]) -> GrantUpdate:
        """This reads the keychain, so a locked or missing one refuses the save before anything is written."""
        masking.remember(*secrets.values())
        grant = grant.model_copy()
        if not grant.names:
            has_file = bool(self.key_file.passphrase) or self.key_file.is_locked
            grant.in_key_file = has_file and not self.keyring.exists()
        saved = json.loads(self._keychain(grant.in_key_file).get(grant.slot) or "{}")
        if secrets == saved and list(secrets) == grant.names:
            return GrantUpdate(grant)
        grant.names, grant.revision = list(secrets), new_id()
        grant.key_hint = masking.mask(secrets["key"]) if "key" in secrets else ""
        return GrantUpdate(grant, secrets)

    def copies(self, ids: Mapping[str, str]) -> list[GrantUpdate]:
        """Gives the second id of each pair the grants of the first, with all the secrets that can be reached."""
        return [
            GrantUpdate(grant.model_copy(update={"provider_id": ids[grant.provider_id]}), self._stored(grant) or None)
            for grant in self.all()
            if grant.provider_id in ids
        ]

    def restored(self, provider_id: str, copy_id: str) -> Iterator[GrantUpdate]:
        """Puts a provider's grants back as they were when `copies` were made."""
        for address in sorted({grant.origin for grant in self.all() if grant.provider_id in (provider_id, copy_id)}):
            blank = Grant(provider_id=provider_id, origin=address)
            now, copy = self.get(blank.slot) or blank, self.get(slot_of(copy_id, address)) or blank
            then = copy.model_copy(update={"provider_id": provider_id})
            if then == now:
                continue
            if now.names:
                self._keychain(now.in_key_file).get(now.slot)  # A locked one refuses before anything is written.
            if now.names and now.in_key_file != then.in_key_file:  # The earlier secrets were never overwritten.
                yield GrantUpdate(then, {}, in_other_keychain=True)
            elif now.names or self._stored(copy):
                yield GrantUpdate(then, self._stored(copy))
            else:
                yield GrantUpdate(then)

    def stage(self, updates: Sequence[GrantUpdate], revision: str) -> None:
        """They count once the config has the revision. The caller is editing the config, and has settled."""
        waiting = {update.grant.slot: f"{update.grant.slot} {revision}" for update in updates if update.secrets}
        with self._state.edit() as state:  # The state goes first, so that no secret is stored without a record.
            for update in updates:
                state.pending[update.grant.slot] = Pending(
                    revision=revision,
                    grant=update.grant,
                    in_key_file=update.in_key_file,
                    waiting=waiting.get(update.grant.slot, ""),
                    clears=update.secrets == {},
                )
        for update in updates:
            if update.secrets:
                self._keychain(update.in_key_file).put(waiting[update.grant.slot], json.dumps(update.secrets))

    def settle(self) -> None:
        """Any step may be repeated. The caller is editing the config, so no save is under way."""
        state = self._state.value
        for slot, pending in state.pending.items():
            keychain = self._keychain(pending.in_key_file)
            if self._in_force(state, slot):
                secrets = keychain.get(pending.waiting) if pending.waiting else None
                if secrets or pending.clears:
                    keychain.put(slot, secrets)
            if pending.waiting:
                keychain.put(pending.waiting, None)
        if state.pending:
            with self._state.edit() as state:
                state.grants, state.pending = {grant.slot: grant for grant in self.all()}, {}

    def erase(self, provider_ids: Collection[str], keep: str = "") -> None:
        """Deletes these providers' grants and secrets for every address, except in the slot `keep`."""
        theirs = (grant for grant in self.all() if grant.provider_id in provider_ids and grant.slot != keep)
        gone = [grant for grant in theirs if grant.in_key_file or self.can_reach(grant)]
        for grant in gone:
            pending = self._state.value.pending.get(grant.slot)
            if pending and pending.waiting:
                self._keychain(pending.in_key_file).put(pending.waiting, None)
            if (grant.names or (pending and pending.clears)) and self.can_reach(grant):
                self._keychain(grant.in_key_file).put(grant.slot, None)
            self._cache.pop(grant.slot, None)
        if gone:
            with self._state.edit() as state:
                for grant in gone:
                    state.grants.pop(grant.slot, None)
                    state.pending.pop(grant.slot, None)

    def clear_keyring(self) -> None:
        """For when the state and the key file are about to be deleted: it needs neither disk space nor a passphrase."""
        names = self._in_keyring()
        if (names or self.keyring.may_have_note) and self.keyring.exists():
            self.keyring.clear(names)

    def _in_keyring(self) -> set[str]:
        """The names of all that this home may have there."""
        if not (state := self._state.value).grants:
            self._state.check()  # With no last good copy standing in, it is not known.
        names = {slot for slot, grant in state.grants.items() if grant.names and not grant.in_key_file}
        for slot, pending in state.pending.items():
            if not pending.in_key_file:
                names |= {slot, pending.waiting} - {""}
        return names | {name for name, in_key_file in state.replaced_secrets.items() if not in_key_file}

    def _stored(self, grant: Grant) -> dict[str, str]:
        return self.secrets(grant) if grant.names and self.can_reach(grant) else {}

    def _in_force(self, state: State, slot: str) -> Pending | None:
        pending = state.pending.get(slot)
        return pending if pending and (pending.revision in self._config.value.revisions) != pending.undoes else None

    def _keychain(self, in_key_file: bool) -> HomeKeyring | KeyFile:
        return self.key_file if in_key_file else self.keyring
