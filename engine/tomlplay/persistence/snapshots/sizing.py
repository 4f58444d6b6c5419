"""Whether the copies that a snapshot needs fit within the limit `memory`."""

from __future__ import annotations

import json
from collections.abc import Iterator

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.ecs.events import join_fields
from tomlplay.ecs.layout import OWN_COLUMNS
from tomlplay.ecs.object_fields import value_bytes
from tomlplay.ecs.world import Run
from tomlplay.schema.declarations import Home

COPIES = 3
"""Of a snapshot at one time in a window: itself, its bytes, and the one that the replay starts from."""
_WIDEST_ESCAPE = 6  # bytes of JSON for one byte of text


def check_snapshot_fits(run: Run, copies: int) -> None:
    _check(run, "the copies that a hash, a save or rewinding needs", worlds=1, copies=copies)


def check_slot_fits(run: Run) -> None:
    """Only a save that can be loaded is written, and a slot's game is built beside the one that is running."""
    _check(run, "the copies that loading this save would need", worlds=2, copies=COPIES)


def _check(run: Run, what: str, *, worlds: int, copies: int) -> None:
    limits = run.game.limits
    queues = sum(len(world.internal.events.queues) for world in run.scenes)  # each gets its own copy of an event
    if run.memory.at_most * (worlds + copies * max(_WIDEST_ESCAPE, queues)) > limits.memory:
        held = run.memory.check(what)
        needed = worlds * held + copies * sum(map(_packed_bytes, _columns(run)))
        limits.check("memory", needed, f"bytes of memory, with {what},")


def _columns(run: Run) -> Iterator[Array]:
    for world in run.worlds:
        for layout, rows in world.internal.storage.by_layout():
            for field in (*OWN_COLUMNS, *layout.fields):
                if field.home is Home.OBJECT:
                    yield np.fromiter(world.internal.storage.peek_objects(field, rows), object)
                else:
                    yield from (world.internal.storage.read(field, rows, axis) for axis in field.type.axes)
        for event, listening in world.scene.listeners.items():
            for batches in filter(None, map(world.internal.events.queues.get, listening)):
                for values in join_fields(batches, run.game.events[event]).values():
                    yield from values if isinstance(values, tuple) else [values]


def _packed_bytes(column: Array) -> int:
    """A snapshot holds one value for a column that is all alike, and each distinct text once, as JSON."""
    if column.dtype != object:
        return int(column.nbytes) if np.count_nonzero(column != column[0]) else 0
    values = {id(value): value for value in column.tolist()}.values()
    texts = {value for value in values if isinstance(value, str)}
    escaped = sum(len(json.encoder.encode_basestring_ascii(text)) for text in texts)
    return 4 * len(column) + escaped + sum(value_bytes(value) for value in values if not isinstance(value, str))
