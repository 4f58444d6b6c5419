"""Writes what a player did as a script."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, cast

from tomlplay.input.state import InputEvent
from tomlplay.loading.merging.mods import Merged
from tomlplay.persistence.outputs import storable
from tomlplay.persistence.saves.packing import compress
from tomlplay.persistence.saves.rules import rules_of
from tomlplay.persistence.snapshots.format import Snapshot
from tomlplay.persistence.snapshots.hashing import digest
from tomlplay.persistence.snapshots.taking import rebound_keys
from tomlplay.runtime.game import Game
from tomlplay.runtime.interventions import Command, Intervention, Move, Restart
from tomlplay.runtime.scripts.reading import FORMAT

if TYPE_CHECKING:
    from tomlplay.translation.translator import SavedTranslator, Translator

_TOML_INTEGERS = 1 << 63


class Recorder:
    def __init__(self, game: Game, start: Snapshot, *, from_snapshot: bool) -> None:
        """`start` is the game's present state. Unless `from_snapshot`, the seed alone leads to it."""
        run = game.run
        self.tick = self._checked = run.tick
        self._loaded = game.loaded
        self._start = start
        self._from_snapshot = from_snapshot
        self._surroundings = {
            "started": run.started,
            "bindings": rebound_keys(game),
            "stored": run.open_store().export(),
        }
        self._entries: list[tuple[int, InputEvent | Intervention | str]] = []
        self.commands = 0
        """How many it holds."""
        self._languages: list[tuple[int, SavedTranslator]] = []
        self.note_language(game)

    def note_language(self, game: Game) -> None:
        """Texts decide where widgets lie, so the replay keeps those that the input from now on is meant for."""
        if translator := cast("Translator | None", game.run.input_translation):
            self._languages.append((self.tick, translator.saved()))

    def advance(self, events: Iterable[InputEvent]) -> None:
        """The next tick is about to be played with this input."""
        self.tick += 1
        self._entries += [(self.tick, event) for event in events]

    def note_intervention(self, intervention: Intervention) -> None:
        """It has just been carried out. Of a drag, only the end counts."""
        match intervention, self._entries[-1:]:
            case Move(entity), [(self.tick, Move(earlier))] if entity == earlier:
                self._entries.pop()
        self._entries.append((self.tick, intervention))
        self.commands += isinstance(intervention, Command)
        self._checked = self.tick - 1

    def checkpoint(self, snapshot: Snapshot) -> None:
        if self.tick > self._checked:
            self._checked = self.tick
            self._entries.append((self.tick, digest(snapshot)))

    def to_bytes(self) -> bytes:
        start, merged = self._start, self._loaded.merged
        entries = [(start["tick"], digest(start)), *self._entries]
        header = {
            **game_and_mods(merged),
            "seed": start["seed"],
            "ticks": self.tick,
            **self._surroundings,
            "rules": _as_text(rules_of(self._loaded)),
            "languages": _as_text(self._languages) if self._languages else "",
            "snapshot": _as_text(start) if self._from_snapshot else "",
        }
        return script_bytes(header, [step_of(tick, entry) for tick, entry in entries])


def game_and_mods(merged: Merged) -> dict[str, object]:
    """The keys of a script's header that say what it was played in."""
    return {"game": storable(merged.name), "mods": [storable(mod.name) for mod in merged.mods], "set": [*merged.sets]}


def step_of(tick: int, entry: InputEvent | Intervention | str) -> dict[str, object]:
    """A text is a checkpoint's hash."""
    match entry:
        case str():
            return {"tick": tick, "hash": entry}
        case Command(text, entity):
            return {"tick": tick, "console": text} | ({"self": entity} if entity else {})
        case Move(entity, to):
            return {"tick": tick, "move": entity, "to": list(to)}
        case Restart(scene):
            return {"tick": tick, "restart": scene}
    if entry.kind == "point":
        return {"tick": tick, "point": list(entry.point or ())} | ({"screen": True} if entry.on_screen else {})
    if entry.kind == "axis":
        return {"tick": tick, "axis": entry.key, "amount": entry.amount}
    return {"tick": tick, "type" if entry.kind == "text" else entry.kind: entry.key}


def script_bytes(header: Mapping[str, object], steps: list[dict[str, object]]) -> bytes:
    """Empty values are left out, and the long ones come after the steps."""
    import tomli_w

    header = {key: value for key, value in header.items() if value or value == 0}
    if isinstance(seed := header.get("seed"), int):
        header["seed"] = (seed + _TOML_INTEGERS) % (2 * _TOML_INTEGERS) - _TOML_INTEGERS
    packed: dict[str, object] = {key: header.pop(key) for key in ("snapshot", "rules", "languages") if key in header}
    return tomli_w.dumps({"format": FORMAT, **header, "steps": steps, **packed}).encode(errors="replace")


def _as_text(data: object) -> str:
    return base64.b64encode(compress(data)).decode()
