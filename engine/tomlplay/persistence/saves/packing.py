"""Compressed plain data, as saves and replays hold it."""

import zlib
from typing import TypedDict

from tomlplay.base.limits import Limits
from tomlplay.persistence.snapshots.data import from_bytes, to_bytes
from tomlplay.persistence.snapshots.format import (
    Snapshot,
)
from tomlplay.persistence.snapshots.restoring import Damaged, reading_untrusted
from tomlplay.persistence.snapshots.sizing import COPIES
from tomlplay.runtime.game import Game
from tomlplay.userdata import StoreData

_BYTES_PER_ENTITY = 512


class RunState(TypedDict):
    """A snapshot, with what else its game needs to play on: the body of a save, and a keyframe of rewind."""

    snapshot: Snapshot
    started: str
    stored: StoreData


def run_state(game: Game, snapshot: Snapshot) -> RunState:
    return {"snapshot": snapshot, "started": game.run.started, "stored": game.run.open_store().export()}


def compress(data: object) -> bytes:
    return zlib.compress(to_bytes(data), 1)


def decompress(packed: bytes, most_bytes: int) -> object:
    """Nothing is checked of its shape, so read it inside `reading_untrusted`."""
    unpacker = zlib.decompressobj()
    try:
        data = unpacker.decompress(packed, most_bytes)
    except zlib.error:
        raise Damaged from None
    if not unpacker.eof:
        raise Damaged
    with reading_untrusted():
        return from_bytes(data)


def largest_state(limits: Limits) -> int:
    """In bytes, unpacked."""
    return limits.total_bytes + max(limits.entities * _BYTES_PER_ENTITY, limits.memory // COPIES)
