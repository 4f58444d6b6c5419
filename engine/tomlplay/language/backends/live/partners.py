"""Finds the members that a test such as `linked(a, b)` can hold for. The plugin's own state is the index."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from tomlplay.language.analysis.planning import Clause, Plan
from tomlplay.language.analysis.purity import cannot_fault
from tomlplay.language.backends.live.index import FEW, Declined, Variables, members_between
from tomlplay.language.backends.plugins import plugin_call
from tomlplay.language.backends.turns import Turn
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import free_variables
from tomlplay.language.library.signatures import Members
from tomlplay.schema.types import Family


class Partners(NamedTuple):
    family: Family
    call: ir.Call
    own: ir.Variable
    """The lane's entity."""

    def index_for(self, turn: Turn, searches: int) -> PartnerIndex:
        """It costs nothing to make."""
        return PartnerIndex(turn, *self)


class PartnerIndex(NamedTuple):
    turn: Turn
    family: Family
    call: ir.Call
    own: ir.Variable

    def rows(self, variables: Variables) -> list[int]:
        """Oldest first."""
        world, row = self.turn.world, cast(int, variables[self.own])
        storage = world.internal.storage
        if row < 0 or not storage.alive.item(row) or storage.stripped:
            raise Declined
        try:
            _, found = cast(Members, plugin_call(self.call).invoke(world, [row], 1))
        except Exception:  # as when they are too many; a plugin can raise any
            raise Declined from None
        world.internal.run.count_combinations(len(rows := found.rows))
        return cast(list[int], storage.by_id(rows[self.family.mask[storage.prefabs[rows]]]).tolist())

    def would_scan(self, variables: Variables) -> bool:
        with suppress(Declined):
            return len(self.rows(variables)) <= FEW
        return False

    def scan(self, variables: Variables, stop: int) -> Iterator[int]:
        """Those below an id, for a loop whose turns may change who they are."""
        last, ids = 0, self.turn.world.internal.storage.id_of
        with suppress(Declined):
            while len(rows := self.rows(variables)) <= FEW:
                if (row := next((row for row in rows if last < ids(row) < stop), None)) is None:
                    return
                last = ids(row)
                yield row
        yield from members_between(self.turn, self.family, last, stop)


def partners_in(member: ir.Variable, family: Family, tests: Sequence[Clause]) -> Partners | None:
    """If no test before the one that gives them can fault."""
    leaves: dict[ir.Variable, ir.Expression] = {}
    for stage in Plan(member, tests, lambda clause: True).stages:
        leaves |= {leaf.assignment.variable: leaf.assignment.value for leaf in stage.leaves}
        if stage.partners:
            match leaves[stage.partners[1]]:
                case ir.Load(variable=own) | ir.Present(entity=ir.Load(variable=own)) if own in free_variables(*tests):
                    return Partners(family, stage.partners[0], own)
        if not cannot_fault(stage.clause, member):
            break
    return None
