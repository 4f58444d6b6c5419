"""Who is waiting in one rule or button: the columns of its matches, and the entities that they are bound to."""

from typing import cast

import numpy as np

from tomlplay.base import randomness
from tomlplay.base.arrays import Array, Ints, Mask
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.waiting import WaitingMatches
from tomlplay.ecs.world import World
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.values import Value
from tomlplay.language.syntax.source import Span
from tomlplay.schema.types import EntityType, Family, ValueType

WAIT = "(wait)"
"""The column that says at which wait each match is."""
TICKS, ROW = "(ticks)", "(row)"
"""Names of what a `Suspend` gives besides variables: how long to wait, and for a match that has waited, its row."""

Bound = dict[ir.Variable, Rows]


def columns_of(matches: WaitingMatches, name: str, value_type: ValueType) -> list[Array]:
    """One for each axis."""
    return [matches.column(f"{name}:{value_type.name}:{axis}", value_type.dtype) for axis in value_type.axes]


def entity_name(number: int) -> str:
    return f"({number})"


def entity_column(matches: WaitingMatches, number: int) -> Ints:
    return columns_of(matches, entity_name(number), EntityType())[0]


def key_of(ids: list[Value], count: int) -> Array:
    """One number for each match's entities. Two of several ids are the same with a chance of 1 in 2**64."""
    key, *others = cast(list[Array], ids) or [np.zeros(count, np.int64)]
    for other in others:
        key = randomness.mix(key.astype(np.uint64), other.astype(np.uint64))
    return key


class Roster:
    def __init__(self, name: str, inputs: ir.Inputs, span: Span) -> None:
        self.name, self.only_each = name, inputs.only_each
        provided = [each for each in inputs.values.values() if each.role is ir.Role.BINDING]
        self.entities = [*inputs.entities, *(ir.Binding(each, cast(Family, None), span, True) for each in provided)]

    def find_entities(self, world: World, matches: WaitingMatches, rows: Rows) -> tuple[Mask | None, Bound]:
        """A mask of the matches whose entities are all alive, or None for all of them, and the entities' rows."""
        storage, numbered = world.internal.storage, enumerate(self.entities)
        bound = {each.variable: storage.find(entity_column(matches, n)[rows]) for n, each in numbered if each.guarded}
        if not len(rows) or all(found.item(found.argmin()) >= 0 for found in bound.values()):
            return None, bound
        return np.logical_and.reduce([found >= 0 for found in bound.values()]), bound

    def living_rows(self, world: World, matches: WaitingMatches) -> Rows:
        is_alive, _ = self.find_entities(world, matches, rows := matches.rows)
        return rows if is_alive is None else rows[is_alive]

    def drop_ended(self, world: World, matches: WaitingMatches) -> None:
        is_alive, _ = self.find_entities(world, matches, rows := matches.rows)
        if is_alive is not None:
            matches.end(rows[~is_alive])

    def keys_at(self, matches: WaitingMatches, rows: Rows) -> Array:
        return key_of([entity_column(matches, number)[rows] for number in range(len(self.entities))], len(rows))

    def busy(self, world: World, matches: WaitingMatches) -> Mask | None:
        """`matches.busy`, if it still holds."""
        if self.only_each is None or matches.busy is None:
            return None
        return matches.busy if matches.members is world.internal.storage.members(self.only_each.family) else None

    def mark(self, world: World, matches: WaitingMatches, bound: Bound, *, busy: bool) -> None:
        if self.only_each and (marks := self.busy(world, matches)) is not None:
            marks[bound[self.only_each.variable]] = busy
