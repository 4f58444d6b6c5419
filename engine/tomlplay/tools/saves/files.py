"""Save files: a TOML header, a zero byte, the compressed snapshot, and a SHA-256 of all that."""

from __future__ import annotations

import hashlib
import stat
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomli

from tomlplay.core.faults import Fault, Place, Source, cause_of
from tomlplay.core.limits import Limits
from tomlplay.core.storage import Store
from tomlplay.core.structs import struct
from tomlplay.runtime.snapshots.restoring import Damaged, reading_untrusted, rehearse, restore
from tomlplay.runtime.snapshots.taking import Snapshot, take
from tomlplay.tools.saves.packing import compress, decompress, largest_state
from tomlplay.tools.saves.rules import rules_digest
from tomlplay.tools.writing import storable

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game

FORMAT = 1
_FIRST_LINE = b"# tomlplay save\n"
_CHECKSUM_BYTES = 32


@struct(frozen=True)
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
        raise _refusal(str(path), Fault(cause_of(error))) from None


def _refusal(name: str, cause: Fault) -> Fault:
    fault = Fault(f"this save cannot be loaded: {cause.message}", Place(Source(name, "")), cause.hint)
    fault.notes = cause.notes
    return fault


def _listed(mods: list[str]) -> str:
    return f"the mod{'s' * (len(mods) > 1)} {', '.join(mods)}" if mods else "no mods"
