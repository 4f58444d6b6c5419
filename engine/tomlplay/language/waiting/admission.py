"""`while_waiting`: which new matches may run while others with the same entities wait."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from tomlplay.base.arrays import Array, Mask
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.waiting import WaitingMatches
from tomlplay.ecs.world import World
from tomlplay.language.backends.array.frames import Frame
from tomlplay.language.dispatch import SKIPPED, Tracer
from tomlplay.language.library.values import item, spread_lanes
from tomlplay.language.loops import by_rank
from tomlplay.language.waiting.roster import Roster, key_of

WhileWaiting = Literal["also", "skip", "restart"]


class Admission:
    def __init__(self, roster: Roster, policy: WhileWaiting) -> None:
        self._roster, self.policy = roster, policy

    def skips_all(self, world: World) -> bool:
        """Whether any new match would be skipped, as far as that is quickly told."""
        roster = self._roster
        if self.policy != "skip" or not (matches := world.internal.waiting.get(roster.name)):
            return False
        if roster.entities:
            return roster.busy(world, matches) is not None and matches.count == len(matches.members)
        return matches.count > 0

    def admitted(self, frame: Frame, tracer: Tracer | None, *, are_distinct: bool) -> Iterator[Frame]:
        """The new matches, in runs in which no two have the same entities. Each must be filed before the next."""
        if self.policy == "also":
            yield frame
            return
        for part in [frame] if are_distinct else self._distinct_runs(by_rank(frame)):
            matches = frame.world.internal.waiting.get(self._roster.name)
            if self.policy == "skip" and matches and matches.count:
                if not (self._roster.entities or tracer):
                    return
                are_waiting = self._are_waiting(part, matches)
                if tracer:
                    _trace_skipped(by_rank(part.subset(are_waiting.nonzero()[0])), tracer)
                part = part.subset((~are_waiting).nonzero()[0])
            if part.size:
                yield part

    def are_first(self, matches: WaitingMatches, rows: Rows) -> Mask:
        """Which of some matches may wait beside the others."""
        is_first = np.full(len(rows), self.policy == "also")
        is_first[np.unique(self._roster.keys_at(matches, rows), return_index=True)[1]] = True
        return is_first

    def _distinct_runs(self, frame: Frame) -> Iterator[Frame]:
        seen, start = set[int](), 0
        for lane, key in enumerate(self._keys_of(frame).tolist()):
            if key in seen:
                yield frame.subset(np.arange(start, lane))
                seen, start = set(), lane
            seen.add(key)
        yield frame.subset(np.arange(start, frame.size))

    def _are_waiting(self, frame: Frame, matches: WaitingMatches) -> Mask:
        roster, world, storage = self._roster, frame.world, frame.world.internal.storage
        if (each := roster.only_each) is None:
            return np.isin(self._keys_of(frame), roster.keys_at(matches, matches.rows))
        if (busy := roster.busy(world, matches)) is None:
            roster.drop_ended(world, matches)
            busy = matches.busy = np.zeros(len(storage.ids), bool)
            matches.members = storage.members(each.family)
            roster.mark(world, matches, roster.find_entities(world, matches, matches.rows)[1], busy=True)
        return busy[frame.rows(each.variable)]

    def _keys_of(self, frame: Frame) -> Array:
        rows = (spread_lanes(frame.rows(each.variable), frame.size, np.intp) for each in self._roster.entities)
        return key_of([frame.world.internal.storage.ids[each] for each in rows], frame.size)


def _trace_skipped(skipped: Frame, tracer: Tracer) -> None:
    for lane in range(skipped.size):
        tracer({variable: item(value, lane) for variable, value in skipped.values.items()}, SKIPPED)
