"""Holds a run to the limits `memory` and `total_text`.

Sizes are computed from the game's state, never read from the process, so a game is refused at the same tick on every
machine. Whatever allocates claims its size first. Nothing reports a release: once the claims add up to half of the
room that was left, what the run still holds is measured afresh.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, filterfalse
from typing import Protocol
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.limits import Limits
from tomlplay.ecs.census import Census, take_census
from tomlplay.ecs.events import EventQueues, batch_bytes
from tomlplay.ecs.storage import Storage
from tomlplay.ecs.waiting import WaitingMatches

TEXT_OVERHEAD = 56  # bytes of a string object apart from its characters
_OUTPUT_OVERHEAD = 128
_LARGE = 32 << 20  # bytes that are worth a garbage collection
_FINEST_SHARE = 32  # close to a limit, this share of it may still be claimed between measurements, or they would thrash


def text_bytes(texts: Sequence[str]) -> int:
    """One character outside ASCII can make every character of its string four bytes wide."""
    return TEXT_OVERHEAD * len(texts) + sum(map(len, texts)) + 3 * sum(map(len, filterfalse(str.isascii, texts)))


class _State(Protocol):
    storage: Storage
    events: EventQueues
    waiting: dict[str, WaitingMatches]


class _Scene(Protocol):
    @property
    def internal(self) -> _State: ...
    @property
    def vars(self) -> Mapping[str, object]: ...


class _Output(Protocol):
    @property
    def value(self) -> object: ...


class _Run(Protocol):
    """What is measured."""

    @property
    def limits(self) -> Limits: ...
    @property
    def vars(self) -> Mapping[str, object]: ...
    @property
    def worlds(self) -> Sequence[_Scene]: ...
    @property
    def outputs(self) -> Sequence[_Output]: ...


class Working(list[object]):
    """A list that can be referred to weakly."""


class Memory:
    def __init__(self, run: _Run) -> None:
        self._run = run
        self.at_most = 0
        """Bytes: the last measurement, with all that has been claimed since."""
        self._next_measurement = 0
        self._working: WeakValueDictionary[int, Working] = WeakValueDictionary()

    def working(self) -> Working:
        """A new list for texts and collections that are in no var yet. They count for as long as the list lives."""
        values = Working()
        self._working[id(values)] = values
        return values

    def census(self) -> Census:
        return take_census(self._objects())

    def _objects(self) -> list[object]:
        """Each text and collection that the run holds, once, among other things."""
        working = (np.fromiter(values, object, len(values)) for values in self._working.values())
        parts = list(map(_distinct_objects, chain(working, _object_arrays(self._run))))
        return list(_distinct_objects(np.concatenate(parts)))

    def claim(self, size: int, what: str) -> None:
        """Before allocating `size` bytes for `what`, such as "waiting events"."""
        self.at_most += size
        if self.at_most > self._next_measurement:
            self.check(what, size)

    def claim_storage(self, storage: Storage, growth: int) -> None:
        """Before the entities of a scene, which need not be open yet, take `growth` more bytes."""
        self.at_most += growth
        if growth > _LARGE or self.at_most > self._next_measurement:
            is_open = any(world.internal.storage is storage for world in self._run.worlds)
            self.check("entities and their vars", growth if is_open else growth + storage.size)

    def claim_text(self, size: int) -> None:
        """Before keeping `size` bytes of new text."""
        self.at_most += size
        if self.at_most > self._next_measurement:
            self.check("text", more_text=size)

    def claim_output(self, value: object) -> None:
        """Before adding to the tick's outputs."""
        self.claim_text(_output_bytes(value))

    def check(self, what: str, more: int = 0, more_text: int = 0) -> int:
        """Raise a fault unless that many more bytes fit beside what the run holds. Gives the total."""
        run, limits = self._run, self._run.limits
        if self.at_most > _LARGE:
            gc.collect()  # closed scenes are reference cycles, and a few huge arrays never prompt a collection
        census = take_census(objects := self._objects())
        text = more_text + _held_text(run, objects + census.texts)
        total = more + text + census.size + sum(_scene_bytes(world.internal) for world in run.worlds)
        limits.check("total_text", text, "bytes of text")
        limits.check("memory", total, f"bytes of memory, with {what},")
        room = min(limits.total_text - text, limits.memory - total)
        self.at_most = total
        self._next_measurement = total + max(room // 2, min(limits.total_text, limits.memory) // _FINEST_SHARE)
        return total


def _output_bytes(value: object) -> int:
    return _OUTPUT_OVERHEAD + (text_bytes([value]) if isinstance(value, str) else 0)


def _scene_bytes(state: _State) -> int:
    waiting = sum(matches.size for matches in state.waiting.values())
    return state.storage.size + sum(map(batch_bytes, state.events.batches())) + waiting


def _held_text(run: _Run, objects: list[object]) -> int:
    """A string that many entities share counts once, but each printed line counts."""
    distinct = _distinct_objects(np.fromiter(objects, object, len(objects))).tolist()
    texts = [text for text in distinct if isinstance(text, str)]
    return text_bytes(texts) + sum(_output_bytes(output.value) for output in run.outputs)


def _object_arrays(run: _Run) -> Iterator[NDArray[np.object_]]:
    values = list(run.vars.values())
    for world in run.worlds:
        values += world.vars.values()
        values += (value for _, fields in world.internal.events.batches() for value in fields.values())
        values += world.internal.storage.texts()
        values += (column for matches in world.internal.waiting.values() for column in matches.objects())
    yield np.fromiter((value for value in values if isinstance(value, str | list | dict)), object)
    yield from (value for value in values if isinstance(value, np.ndarray) and value.dtype == object)


def _distinct_objects(objects: NDArray[np.object_]) -> NDArray[np.object_]:
    addresses = np.frombuffer(objects.tobytes(), np.uintp)
    return objects[np.unique(addresses, return_index=True)[1]]
