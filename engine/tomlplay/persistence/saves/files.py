"""Save files: a TOML header, a zero byte, the compressed snapshot, and a SHA-256 of all that."""

from __future__ import annotations

import hashlib
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import cast

import tomli

from tomlplay.base.faults import Fault, Place, Source, cause_of
from tomlplay.base.limits import Limits
from tomlplay.ecs.hooks import unsaved_scenes
from tomlplay.persistence.outputs import SAVE_MARK, storable
from tomlplay.persistence.saves.packing import RunState, compress, decompress, largest_state, run_state
from tomlplay.persistence.saves.rules import rules_digest
from tomlplay.persistence.snapshots.format import Snapshot
from tomlplay.persistence.snapshots.restoring import Damaged, carry_over, dry_run, reading_untrusted
from tomlplay.persistence.snapshots.sizing import check_slot_fits
from tomlplay.persistence.snapshots.taking import take
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import Loaded
from tomlplay.userdata import GameIdentity, Store

FORMAT = 2
_CHECKSUM_BYTES = 32
_NEW_IN_FORMAT_2 = {"id": "", "traits": "", "slot": "", "scene": ""}


@dataclass(eq=False, frozen=True)
class SaveHeader:
    game: GameIdentity
    mods: list[str]
    rules: str
    """A digest of the game's files."""
    slot: str
    scene: str
    """The one on top."""


@dataclass(eq=False, frozen=True)
class _Body:
    snapshot: Snapshot
    started: str
    stored: Store


class Save:
    """A save whose checksum holds. Its state is unpacked when it is first needed."""

    def __init__(self, data: bytes, name: str, limits: Limits) -> None:
        self.data, self._limits = data, limits
        self.name = name
        """What to call it in a message."""
        with _refusing(name):
            if not data.startswith(SAVE_MARK):
                raise Fault("it is not a save of tomlplay, or is damaged" if data else "it is empty")
            self.header = _parse_header(data[: limits.file_bytes].partition(b"\0")[0])
            if hashlib.sha256(memoryview(data)[:-_CHECKSUM_BYTES]).digest() != data[-_CHECKSUM_BYTES:]:
                raise Damaged

    @cached_property
    def _state(self) -> _Body:
        with _refusing(self.name), reading_untrusted():
            packed = self.data[:-_CHECKSUM_BYTES].partition(b"\0")[2]
            state = cast(RunState, decompress(packed, largest_state(self._limits)))
            started = datetime.fromisoformat(state["started"]).isoformat()
            return _Body(state["snapshot"], started, Store.from_data(state["stored"]))

    @property
    def started(self) -> str:
        return self._state.started

    @property
    def stored(self) -> Store:
        """The scores and stored values as they were, for a run that is kept away from the player's own."""
        return self._state.stored

    def check_owner(self, loaded: Loaded) -> None:
        """Raise a fault unless the save is of this game, in any version, with the same mods."""
        header, merged = self.header, loaded.merged
        mods = sorted(storable(mod.name) for mod in merged.changing_mods)
        with _refusing(self.name):
            if header.rules == rules_digest(loaded):
                return
            if not header.game.could_be(_identity(loaded)):
                other = "another game called" if header.game.name == merged.name else "the game"
                raise Fault(f"it belongs to {other} '{header.game.name}', not to '{merged.name}'")
            if header.mods != mods:
                raise Fault(f"it was made with {_listed(header.mods)}, but this run has {_listed(mods)}")

    def check(self, loaded: Loaded) -> None:
        """Raise a fault unless the game can play on from the save."""
        snapshot, plan = self._state.snapshot, loaded.plan
        with _refusing(self.name), reading_untrusted():
            scenes = {scene["name"] for scene in snapshot["scenes"]}
            if scenes.isdisjoint(plan.scenes) and plan.vars.keys().isdisjoint(snapshot["vars"]):
                raise Fault("this game has none of the scenes and vars that it holds")
        with _refusing(self.name):
            dry_run(loaded, snapshot)

    def resume(self, game: Game, *, keep_input: bool = False) -> list[str]:
        """Put the game in the saved state, and say where the two differ. A fault leaves the game as it is.

        What the game has gained since gets its starting value, and what it has lost is dropped.
        """
        self.check(game.loaded)
        with _refusing(self.name):
            return carry_over(game, self._state.snapshot, keep_input=keep_input)


def save_bytes(game: Game, slot: str | None = None) -> bytes:
    """A save in a `slot` is there to be played on from, even if the game quit as it was made."""
    import tomli_w

    merged, run, identity = game.loaded.merged, game.run, _identity(game.loaded)
    menus = 0 if slot is None else unsaved_scenes(game.world)
    header = {
        "format": FORMAT,
        "game": identity.name,
        "id": identity.id,
        "mods": sorted(storable(mod.name) for mod in merged.changing_mods),
        "rules": rules_digest(game.loaded),
        "slot": storable(slot or ""),
        "scene": run.scenes[-1 - menus].scene.name,
        "tick": run.tick,
        "traits": identity.traits,
    }
    if slot is not None:
        check_slot_fits(run)
    snapshot = take(game) | {"finished": run.finished and slot is None}
    del snapshot["scenes"][len(snapshot["scenes"]) - menus :]
    body = compress(run_state(game, snapshot))
    content = SAVE_MARK + tomli_w.dumps(header).encode() + b"\0" + body
    return content + hashlib.sha256(content).digest()


def read_save(path: Path, limits: Limits) -> Save:
    with _refusing(str(path)):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > largest_state(limits):
            raise Fault("it is not a save of tomlplay")
        data = path.read_bytes()
    return Save(data, str(path), limits)


def _parse_header(text: bytes) -> SaveHeader:
    with reading_untrusted():
        table = tomli.loads(text.decode())
        if table["format"] > FORMAT:
            raise Fault(f"it has format {table['format']}, from a newer version of tomlplay", hint="update tomlplay")
        if table["format"] == 1:
            table |= _NEW_IN_FORMAT_2
        name, game_id, traits, rules, slot, scene = (
            str(table[key]) for key in ("game", "id", "traits", "rules", "slot", "scene")
        )
        return SaveHeader(GameIdentity(name, game_id, traits=traits), list(map(str, table["mods"])), rules, slot, scene)


def _identity(loaded: Loaded) -> GameIdentity:
    """The game as a header names it."""
    game = loaded.merged.identity
    return GameIdentity(storable(game.name), game.id, traits=game.traits)


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except (Fault, OSError) as error:
        cause = error if isinstance(error, Fault) else Fault(cause_of(error))
        fault = Fault(f"this save cannot be loaded: {cause.message}", Place(Source(name, "")), cause.hint)
        fault.notes = cause.notes
        raise fault from None


def _listed(mods: list[str]) -> str:
    return f"the mod{'s' * (len(mods) > 1)} {', '.join(mods)}" if mods else "no mods"
