"""Save files: a TOML header, a zero byte, the compressed snapshot, and a SHA-256 of all that."""

from __future__ import annotations

import hashlib
import stat
import zlib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomli

from tomlplay.core.faults import Fault, Place, Source
from tomlplay.core.limits import Limits
from tomlplay.core.storage import Store, safe_name, write_atomically
from tomlplay.runtime.snapshots.data import from_bytes, to_bytes
from tomlplay.runtime.snapshots.restoring import Damaged, reading_untrusted, rehearse, restore
from tomlplay.runtime.snapshots.taking import Snapshot, take
from tomlplay.tools.saves.rules import rules_digest

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game

FORMAT = 1
_FIRST_LINE = b"# tomlplay save\n"
_CHECKSUM_BYTES = 32
_BYTES_PER_ENTITY = 512


@dataclass(frozen=True)
class Save:
    name: str
    """What to call it in a message."""
    header: dict[str, Any]
    snapshot: Snapshot
    started: str
    stored: Store
    """The scores and stored values as they were, for a run that is kept away from the player's own."""

    def resume(self, game: Game, *, keep_input: bool = False) -> None:
        """Raises a fault, and leaves the game as it is, unless the save is this game's with the same mods."""
        header, merged = self.header, game.loaded.merged
        mods, saved_mods = sorted(mod.name for mod in merged.mods), header["mods"]
        try:
            if header["rules"] != rules_digest(game.loaded):
                if header["game"] != storable(merged.name):
                    raise Fault(f"it belongs to the game '{header['game']}', not to '{merged.name}'")
                if saved_mods != list(map(storable, mods)):
                    raise Fault(f"it was made with {_listed(saved_mods)}, but this run has {_listed(mods)}")
            rehearse(game.loaded, self.snapshot)
            restore(game, self.snapshot, keep_input=keep_input)
        except Fault as fault:
            raise _refusal(self.name, fault) from None


def save_bytes(game: Game) -> bytes:
    import tomli_w

    merged, run = game.loaded.merged, game.run
    header = {
        "format": FORMAT,
        "game": storable(merged.name),
        "mods": [storable(name) for name in sorted(mod.name for mod in merged.mods)],
        "rules": rules_digest(game.loaded),
        "tick": run.tick,
    }
    body = compress({"snapshot": take(game), "started": run.started, "stored": run.open_store().export()})
    content = _FIRST_LINE + tomli_w.dumps(header).encode() + b"\0" + body
    return content + hashlib.sha256(content).digest()


def parse_save(data: bytes, name: str, limits: Limits) -> Save:
    try:
        if not data.startswith(_FIRST_LINE):
            raise Fault("it is not a save of tomlplay, or is damaged" if data else "it is empty")
        content, checksum = data[:-_CHECKSUM_BYTES], data[-_CHECKSUM_BYTES:]
        text, _, body = content.partition(b"\0")
        with reading_untrusted():
            header = tomli.loads(text[: limits.file_bytes].decode())
            if header["format"] > FORMAT:
                raise Fault(
                    f"it has format {header['format']}, from a newer version of tomlplay", hint="update tomlplay"
                )
            if hashlib.sha256(content).digest() != checksum:
                raise Damaged
            header = {"game": str(header["game"]), "mods": list(map(str, header["mods"])), "rules": header["rules"]}
            state = decompress(body, largest_state(limits))
            started = datetime.fromisoformat(state["started"]).isoformat()
            return Save(name, header, state["snapshot"], started, Store.from_data(state["stored"]))
    except Fault as fault:
        raise _refusal(name, fault) from None


def read_save(path: Path, limits: Limits) -> Save:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > largest_state(limits):
            raise _refusal(str(path), Fault("it is not a save of tomlplay"))
        return parse_save(path.read_bytes(), str(path), limits)
    except OSError as error:
        raise _refusal(str(path), Fault(_cause(error))) from None


def write_file(path: Path, data: bytes, what: str) -> None:
    """Write atomically, or raise a fault that says what could not be written and why."""
    try:
        write_atomically(path, data)
    except OSError as error:
        raise Fault(f"the {what} could not be written to {path}: {_cause(error)}") from None


def compress(data: Any) -> bytes:
    return zlib.compress(to_bytes(data), 1)


def decompress(packed: bytes, most_bytes: int) -> Any:
    unpacker = zlib.decompressobj()
    try:
        data = unpacker.decompress(packed, most_bytes)
    except zlib.error:
        raise Damaged from None
    if not unpacker.eof:
        raise Damaged
    with reading_untrusted():
        return from_bytes(data)


class Slots:
    """A game's named saves: in `folder` (see `game_folder`) or, without one, in memory only."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._held: dict[str, bytes] = {}

    def save(self, game: Game, slot: str) -> None:
        if path := self._path(slot):
            write_file(path, save_bytes(game), "save")
        else:
            self._held[slot] = save_bytes(game)

    def load(self, game: Game, slot: str) -> None:
        """The keys that are held, the key bindings and the stored scores stay as they are."""
        path, limits = self._path(slot), game.plan.limits
        if not (path.exists() if path else slot in self._held):
            raise Fault(f"there is no save called '{slot}' yet")
        save = read_save(path, limits) if path else parse_save(self._held[slot], slot, limits)
        outputs = game.run.outputs
        save.resume(game, keep_input=True)
        game.run.outputs = outputs

    def serve(self, game: Game, trouble: list[Fault]) -> bool:
        """Do what the game asked for in its last tick, and say whether a save was loaded."""
        asked = dict.fromkeys(output for output in game.run.outputs if output.kind in ("save", "load"))
        for kind, slot in sorted(asked, key=lambda output: output.kind == "load"):
            try:
                (self.save if kind == "save" else self.load)(game, slot)
            except Fault as fault:
                trouble.append(fault)
            else:
                if kind == "load":
                    return True
        return False

    def _path(self, slot: str) -> Path | None:
        return self._folder / "saves" / f"{safe_name(slot)}.save" if self._folder else None


def largest_state(limits: Limits) -> int:
    """In bytes, unpacked."""
    return limits.total_bytes + limits.entities * _BYTES_PER_ENTITY


def _refusal(name: str, cause: Fault) -> Fault:
    fault = Fault(f"this save cannot be loaded: {cause.message}", Place(Source(name, "")), cause.hint)
    fault.notes = cause.notes
    return fault


def storable(name: str) -> str:
    """A file's name can hold surrogates, which TOML cannot."""
    return name.encode(errors="replace").decode()


def _listed(mods: list[str]) -> str:
    return f"the mod{'s' * (len(mods) > 1)} {', '.join(mods)}" if mods else "no mods"


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
