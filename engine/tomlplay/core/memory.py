"""Holds a run to the limits `memory` and `total_text`.

Sizes are computed from the game's state, never read from the process, so a game is refused at the same tick on every
machine. Whatever allocates claims its size first. Nothing reports a release: once the claims add up to half of the
room that was left, what the run still holds is measured afresh.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tomlplay.core.mail import batch_bytes

if TYPE_CHECKING:
    from tomlplay.core.run import Run
    from tomlplay.core.tables import Rows

TEXT_OVERHEAD = 56  # bytes of a string object apart from its characters
_OUTPUT_OVERHEAD = 128
_LARGE = 32 << 20  # bytes that are worth a garbage collection
_FINEST_SHARE = 32  # close to a limit, this share of it may still be claimed between measurements, or they would thrash


def text_bytes(texts: Sequence[str]) -> int:
    """One character outside ASCII can make every character of its string four bytes wide."""
    return TEXT_OVERHEAD * len(texts) + sum(map(len, texts)) + 3 * sum(map(len, filterfalse(str.isascii, texts)))


class Memory:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.at_most = 0
        """Bytes: the last measurement, with all that has been claimed since."""
        self._next_measurement = 0

    def claim(self, size: int, what: str) -> None:
        """Before allocating `size` bytes for `what`, such as "waiting events"."""
        self.at_most += size
        if self.at_most > self._next_measurement:
            self.check(what, size)

    def claim_rows(self, rows: Rows, size: int) -> None:
        """Before the columns of a scene, which need not be open yet, grow to `size` bytes."""
        self.at_most += max(size - rows.size, 0)
        if size > _LARGE or self.at_most > self._next_measurement:
            is_open = any(world.rows is rows for world in self._run.scenes)
            self.check("entities and their vars", size - rows.size * is_open)

    def claim_text(self, size: int, unstored: Sequence[str] = ()) -> None:
        """After making `size` bytes of text. `unstored` has it, with any other that may not be in the state yet."""
        self.at_most += size
        if self.at_most > self._next_measurement:
            self.check("text", unstored=unstored)

    def check(self, what: str, more: int = 0, unstored: Sequence[str] = ()) -> int:
        """Raise a fault unless `more` bytes fit beside what the run holds. Gives what it holds."""
        run, limits = self._run, self._run.game.limits
        if self.at_most > _LARGE:
            gc.collect()  # closed scenes are reference cycles, and a few huge arrays never prompt a collection
        text = _held_text(run, unstored)
        held = text + sum(world.rows.size + sum(map(batch_bytes, world.mail.batches())) for world in run.scenes)
        limits.check("total_text", text, "bytes of text")
        limits.check("memory", held + more, f"bytes of memory, with {what},")
        room = min(limits.total_text - text, limits.memory - held - more)
        self.at_most = held + more
        self._next_measurement = self.at_most + max(room // 2, min(limits.total_text, limits.memory) // _FINEST_SHARE)
        return held

    def claim_output(self, value: object) -> None:
        """After adding to the tick's outputs."""
        self.claim_text(_output_bytes(value))


def _output_bytes(value: object) -> int:
    return _OUTPUT_OVERHEAD + (text_bytes([value]) if isinstance(value, str) else 0)


def _held_text(run: Run, unstored: Sequence[str]) -> int:
    """A string that many entities share counts once, but each printed line counts."""
    parts = [_distinct_objects(texts) for texts in (np.array(unstored, object), *_text_arrays(run))]
    texts = [text for text in _distinct_objects(np.concatenate(parts)).tolist() if type(text) is str]
    return text_bytes(texts) + sum(_output_bytes(output.value) for output in run.outputs)


def _text_arrays(run: Run) -> Iterator[NDArray[np.object_]]:
    values = list(run.vars.values())
    for world in run.scenes:
        values += world.vars.values()
        values += (value for _, fields in world.mail.batches() for value in fields.values())
        values += (world.columns[key][table.span] for table in world.rows.tables for key in table.layout.objects)
    yield np.array([value for value in values if type(value) is str], object)
    yield from (value for value in values if type(value) is np.ndarray and value.dtype == object)


def _distinct_objects(objects: NDArray[np.object_]) -> NDArray[np.object_]:
    addresses = np.frombuffer(objects.tobytes(), np.uintp)
    return objects[np.unique(addresses, return_index=True)[1]]
