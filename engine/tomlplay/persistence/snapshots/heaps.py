"""The lists, tables and calls of one waiting match, as JSON. Locals that refer to one list still do when it is read.

It is `[variables, objects]`, in which an object is named by its index. So nothing nests, however deep the calls go.
"""

import json
import math
from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import cache
from itertools import accumulate, count

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.faults import Fault
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.world import World
from tomlplay.language.backends.scalar.compiler import routine_code
from tomlplay.language.ir import flow
from tomlplay.language.library.progress import Progress
from tomlplay.language.lowering.steps import WAIT_MARK, WaitPoint
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, Item, ListType, TableType
from tomlplay.schema.conforming import Misfit, conformed
from tomlplay.schema.types import EntityType, ValueType

Outlines = dict[str, list[str]]
"""By the signatures of actions, and under "" for the rule itself."""
_Shape = CollectionType | flow.Routine


def is_on_heap(value_type: ValueType) -> bool:
    return isinstance(value_type, CollectionType) or value_type is flow.PROGRESS


def matching_waits(then: list[str], now: list[str]) -> dict[int, int]:
    """For each wait of an earlier outline that is still there, its number now.

    Among statements that were replaced, the waits are taken for edited ones if there are as many as before.
    """
    old, new = ([0, *accumulate(mark.startswith(WAIT_MARK) for mark in outline)] for outline in (then, now))
    if then == now:
        return {number: number for number in range(old[-1])}
    found: dict[int, int] = {}
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, then, now, autojunk=False).get_opcodes():
        before, after = range(old[old_start], old[old_end]), range(new[new_start], new[new_end])
        found |= zip(before, after, strict=True) if len(before) == len(after) else ()
    return found


def _signature(routine: flow.Routine, version: int) -> str:
    """A child prefab's action has the name and the types of its parent's, and is another version."""
    return f"{routine.name}({', '.join(str(each.type) for each in routine.parameters)}) {version}"


def _add_outline(outlines: Outlines, routine: flow.Routine, outline: list[str]) -> int:
    """Gives its version."""
    return next(each for each in count() if outlines.setdefault(_signature(routine, each), outline) == outline)


def _shape(point: WaitPoint, value_type: ValueType) -> _Shape:
    shape = value_type if isinstance(value_type, CollectionType) else point.callee
    assert shape is not None
    return shape


def write_heap(game: GamePlan, point: WaitPoint, values: Mapping[str, Item], outlines: Outlines) -> str:
    """Adds to `outlines` those of the actions that the match is inside."""
    found: list[tuple[_Shape, Item]] = []
    indexes: dict[int, int] = {}

    def refer(shape: _Shape, held: Item) -> int:
        if indexes.setdefault(id(held), len(found)) == len(found):
            found.append((shape, held))
        return indexes[id(held)]

    def variable(where: WaitPoint, name: str, value: Item) -> Item:
        if is_on_heap(value_type := where.variables[name].type):
            return refer(_shape(where, value_type), value)
        return (
            symbols.NAMES[value]
            if isinstance(value_type, types.Symbol)
            else np.asarray(value, value_type.dtype).tolist()
        )

    def item(value_type: ValueType, value: Item) -> Item:
        return refer(value_type, value) if isinstance(value_type, CollectionType) else value

    def written(shape: _Shape, held: Item) -> Item:
        match shape:
            case flow.Routine():
                steps = routine_code(game, shape).steps
                version, where = _add_outline(outlines, shape, steps.outline), steps.waits[held.wait]
                kept = {name: variable(where, name, value) for name, value in zip(where.variables, held, strict=True)}
                return [version, held.wait, held.ticks, kept]
            case ListType():
                return [item(shape.item, each) for each in held] if shape.is_nested else held
            case TableType():
                return [[key, item(shape.item, each)] for key, each in held.items()]
        return {str(key): item(part, held[key]) for key, part in shape.parts.items()}

    roots = {name: variable(point, name, value) for name, value in values.items()}
    return json.dumps([roots, [written(*each) for each in found]], separators=(",", ":"))  # `found` grows meanwhile


class HeapReader:
    def __init__(self, world: World, outlines: Outlines, pace: float) -> None:
        self._game, self._storage, self._outlines, self._pace = world.game, world.internal.storage, outlines, pace
        self._waits_of = cache(self._match_waits)
        self._made: dict[int, tuple[_Shape, Item]] = {}
        self._unread: list[int] = []

    def read(self, point: WaitPoint, text: str) -> dict[str, Item] | None:
        """None if the code has changed so that it needs something else."""
        roots, objects = json.loads(text)
        self._made, self._unread = {}, []
        try:
            names = [name for name, each in point.variables.items() if is_on_heap(each.type)]
            values = {name: self._variable(point, name, roots[name]) for name in names}
            for index in self._unread:
                self._fill(*self._made[index], objects[index])
        except (Fault, LookupError, TypeError, ValueError):
            return None
        return values

    def _match_waits(self, routine: flow.Routine, version: int) -> dict[int, int]:
        return matching_waits(
            self._outlines[_signature(routine, version)], routine_code(self._game, routine).steps.outline
        )

    def _refer(self, shape: _Shape, index: int) -> Item:
        """The object, which is filled later."""
        if index not in self._made:
            self._made[index] = shape, Progress(0, 0, ()) if isinstance(shape, flow.Routine) else shape.zero.copy()
            self._unread.append(index)
        elif isinstance(shape, flow.Routine) or self._made[index][0] != shape:
            raise ValueError("an object has one type, and a call one caller")
        return self._made[index][1]

    def _variable(self, point: WaitPoint, name: str, data: Item) -> Item:
        if is_on_heap(value_type := point.variables[name].type):
            return self._refer(_shape(point, value_type), data)
        if isinstance(value_type, types.Symbol):
            return value_type.encode(data, self._game) if data else 0
        if value_type is types.TIMER:
            return self._ticks(data)
        return self._item(value_type, data)

    def _ticks(self, data: Item) -> float:
        return float(math.ceil(conformed(types.NUMBER, data, self._game) * self._pace))

    def _item(self, value_type: ValueType, data: Item) -> Item:
        if isinstance(value_type, CollectionType):
            return self._refer(value_type, data)
        item = conformed(value_type, data, self._game)
        family = value_type.family if isinstance(value_type, EntityType) else None
        if family and (row := self._storage.find_one(item)) >= 0 and not family.mask[self._storage.prefabs[row]]:
            raise ValueError("an entity is no longer of the prefab that the code expects")
        return item

    def _fill(self, shape: _Shape, made: Item, data: Item) -> None:
        match shape:
            case flow.Routine():
                version, wait, ticks, kept = data
                made.wait, made.ticks = self._waits_of(shape, version)[wait], self._ticks(ticks)
                point = routine_code(self._game, shape).steps.waits[made.wait]
                made += [self._variable(point, name, kept[name]) for name in point.variables]
            case ListType() | TableType() if not isinstance(data, list):
                raise Misfit(data, shape)
            case ListType():
                made += [self._item(shape.item, each) for each in data]
            case TableType():
                made |= {self._item(shape.key, key): self._item(shape.item, each) for key, each in data}
            case _:
                parts = {key: self._item(part, data[str(key)]) for key, part in shape.parts.items()}
                made.extend(parts.values()) if isinstance(made, list) else made.update(parts)
