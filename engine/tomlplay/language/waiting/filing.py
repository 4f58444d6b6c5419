"""Puts the matches that have come to a wait in a turn among those that wait."""

from typing import cast

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.base.faults import Fault
from tomlplay.ecs.events import join
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.waiting import WaitingMatches
from tomlplay.ecs.world import World
from tomlplay.language.backends.turns import Change, Turn
from tomlplay.language.ir import flow
from tomlplay.language.library.values import Value
from tomlplay.language.waiting.roster import ROW, TICKS, WAIT, Roster, columns_of, key_of

_Numbered = list[tuple[int, Change]]
"""Each with the number of its batch."""
_ROW_BYTES = 64


def file_matches(roster: Roster, turn: Turn) -> None:
    world = turn.world
    if (matches := world.internal.waiting.get(roster.name)) is None:
        matches = world.internal.waiting[roster.name] = WaitingMatches()
    by_node: dict[flow.Suspend, _Numbered] = {}
    for number, batch in enumerate(turn.take_suspended()):
        for change in batch:
            by_node.setdefault(cast(flow.Suspend, change.node), []).append((number, change))
    for node in [node for node in by_node if node.wait is None]:  # `restart`
        restarted, rows = key_of(list(_joined(node, by_node.pop(node)).values()), 1), matches.rows
        matches.end(rows[np.isin(roster.keys_at(matches, rows), restarted)])
    filed = {node: _joined(node, changes) for node, changes in by_node.items()}
    if filed and ROW not in next(iter(filed)).names:
        rows, start = _new_rows(roster, world, matches, [each for changes in by_node.values() for each in changes]), 0
        for values in filed.values():
            values[ROW] = rows[start : (start := start + len(cast(Array, values[TICKS])))]
    for node, values in filed.items():
        _write(roster, world, matches, node, values)
    matches.compact()


def _joined(node: flow.Suspend, changes: _Numbered) -> dict[str, Value]:
    return {
        name: join([(change.size, change.values[index]) for _, change in changes], given.type.dtype)
        for index, (name, given) in enumerate(zip(node.names, node.values, strict=True))
    }


def _new_rows(roster: Roster, world: World, matches: WaitingMatches, changes: _Numbered) -> Rows:
    """One for each match. They rise in the order in which the matches ran."""
    ranks = join([(change.size, change.ranks) for _, change in changes], np.int64)
    order = np.lexsort((ranks, join([(change.size, number) for number, change in changes], np.intp)))
    run, limits = world.internal.run, world.game.limits
    if matches.used + len(order) > min(len(matches.due), limits.waiting):
        roster.drop_ended(world, matches)
        run.memory.claim(matches.size + _ROW_BYTES * len(order), "waiting matches")
    total = len(order) + sum(each.count for scene in run.scenes for each in scene.internal.waiting.values())
    try:
        limits.check("waiting", total, "waiting matches")
    except Fault as fault:
        raise fault.at(changes[0][1].node.span.place) from None
    rows = np.empty(len(order), np.intp)
    rows[order] = matches.new_rows(len(order))
    return rows


def _write(roster: Roster, world: World, matches: WaitingMatches, node: flow.Suspend, values: dict[str, Value]) -> None:
    rows = cast(Rows, values[ROW])
    matches.sleep(rows, np.maximum(cast(Array, values[TICKS]), 1.0).astype(np.int64) + world.ticks)
    matches.column(WAIT, np.intp)[rows] = node.wait
    for name, given in zip(node.names, node.values, strict=True):
        if name not in (ROW, TICKS):
            parts = value if isinstance(value := values[name], tuple) else [value]
            for column, part in zip(columns_of(matches, name, given.type), parts, strict=True):
                column[rows] = part
    if matches.busy is not None:
        roster.mark(world, matches, roster.find_entities(world, matches, rows)[1], busy=True)
