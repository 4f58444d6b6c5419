"""One turn of a rule, and the effects that it commits in the order of its matches."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from tomlplay.base import randomness
from tomlplay.base.arrays import Array, Indices
from tomlplay.base.faults import Fault
from tomlplay.ecs.events import join, join_fields
from tomlplay.ecs.memory import Working
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.world import World
from tomlplay.language.backends.plugins import plugin_call
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.values import Value, by_lane, finite, gather, item, take

Ranks = int | NDArray[np.int64]
"""Numbers that order matches."""
ANYONE = -1
"""In place of a row."""


class Change(NamedTuple):
    """What a statement or action does in some matches."""

    node: ir.Node
    size: int
    ranks: Ranks
    values: tuple[Value, ...]


class Channel(NamedTuple):
    """Changes that must be made in order among themselves."""

    commit: Callable[[World, list[Change]], None]
    about: Hashable = None


_SUSPENDING = Channel(lambda world, changes: None)


class Turn:
    __slots__ = (
        "__weakref__",
        "_in_line",
        "_suspended",
        "calls",
        "fault",
        "log",
        "memo",
        "rank",
        "span",
        "texts",
        "watchers",
        "world",
    )

    def __init__(self, world: World) -> None:
        self.world = world
        self.memo: dict[Hashable, Value] = {}
        """Results that the rule cannot change."""
        self.log: dict[Channel, list[Change]] | None = None
        """While matches run out of order, the changes that are deferred."""
        self.rank = 0
        """Of the match that the scalar back end is running, while there is a log."""
        self.fault: Fault | None = None
        """The fault of the earliest match so far. Earlier matches still run, since one may fault too."""
        self.span: tuple[Rows, slice] | None = None
        """An array of rows that are side by side, and the slice for them, which is several times quicker."""
        self.texts: Working | None = None
        """Those made as arrays, which count as held until the turn ends."""
        self.calls = 0
        """How many actions are running, for code that one of them has left to a helper."""
        self.watchers: dict[str, list[set[int]]] | None = None
        """For each resource that an index follows, the sets that collect the rows in which it is changed."""
        self._in_line: list[tuple[flow.Suspend, tuple[Value, ...]]] = []
        """The latest matches to have come to a wait one at a time. They become arrays together."""
        self._suspended: list[list[Change]] = []
        """The matches that have come to a wait. Within each inner list they are in the order of their ranks."""

    def begin_again(self) -> None:
        """For a table of settings, which is read from time to time while the world changes."""
        self.memo.clear()
        self.texts = self.watchers = None

    def watch(self, resources: Iterable[str]) -> set[int]:
        rows, self.watchers = set[int](), self.watchers or {}
        for resource in resources:
            self.watchers.setdefault(resource, []).append(rows)
        return rows

    def tell(self, resource: str, row: int) -> None:
        """Of a change. With `ANYONE`, those who watch the resource can no longer follow it."""
        for rows in self.watchers.get(resource, ()) if self.watchers else ():
            rows.add(row)

    def change(self, channel: Channel, node: ir.Node, size: int, ranks: Ranks, *values: Value) -> None:
        """Make a change in the order of the matches: at once, unless they are running out of order."""
        if self.log is None:
            channel.commit(self.world, [Change(node, size, ranks, values)])
        else:
            self.log.setdefault(channel, []).append(Change(node, size, ranks, values))

    def suspend(self, node: ir.Node, size: int, ranks: Ranks, *values: Value) -> None:
        """Note matches for their rule to file once the turn is over."""
        self._gather_line()
        if self.log is None:
            self._suspended.append([Change(node, size, ranks, values)])
            return
        if _SUSPENDING not in self.log:
            self._suspended.append(self.log.setdefault(_SUSPENDING, []))
        self.log[_SUSPENDING].append(Change(node, size, ranks, values))

    def suspend_one(self, node: flow.Suspend, *values: Value) -> None:
        if self.log is None:
            self._in_line.append((node, values))
        else:
            self.suspend(node, 1, self.rank, *values)

    def _gather_line(self) -> None:
        by_node: dict[flow.Suspend, list[int]] = {}
        for rank, (node, _) in enumerate(line := self._in_line):
            by_node.setdefault(node, []).append(rank)
        batch = []
        for node, ranks in by_node.items():
            columns = zip(node.values, zip(*[line[rank][1] for rank in ranks], strict=True), strict=True)
            batch.append(
                Change(node, len(ranks), np.array(ranks), tuple(gather(it.type, each) for it, each in columns))
            )
        self._suspended += [batch] * bool(batch)
        self._in_line = []

    def take_suspended(self) -> list[list[Change]]:
        self._gather_line()
        batches, self._suspended = self._suspended, []
        return batches

    def commit(self) -> None:
        log, self.log = self.log or {}, None
        for channel, changes in log.items():
            channel.commit(self.world, changes)


def site_key(world: World, site: ir.RandomSite) -> int:
    """The root of a call's random numbers in this tick."""
    return world.internal.key ^ _key_of(site, world.scene.name)


@lru_cache(maxsize=1 << 14)
def _key_of(site: ir.RandomSite, scene: str) -> int:
    return int(
        randomness.mix(randomness.key_of(f"scenes.{scene}.{site.path}" if site.in_scene else site.path), site.number)
    )


def channel_of(node: ir.Node) -> Channel:
    match node:
        case ir.SetVar() | ir.AddToVar():
            return Channel(_commit_var, node.var)
        case ir.AddToField(target=target):
            return Channel(_commit_sums, (target.field, target.axis))
        case ir.Emit():
            return Channel(_commit_events, node.event)
    return Channel(_commit_calls if isinstance(node, ir.Call) else _reassign_ids)


def _rank_order(changes: list[Change]) -> Indices:
    """What sorts the joined changes by rank. Those of one match keep the order in which they were made."""
    if len(changes) == 1 and isinstance(ranks := changes[0].ranks, np.ndarray):
        return ranks.argsort(kind="stable")
    return cast(Array, join([(each.size, each.ranks) for each in changes], np.int64)).argsort(kind="stable")


def _joined(changes: list[Change], number: int, dtype: type, order: Indices) -> Array:
    """One of the values of the changes, for them all. It is a pair of arrays for a vector."""
    return cast(Array, take(join([(each.size, each.values[number]) for each in changes], dtype), order))


def _check_finite(value: Value, changes: list[Change]) -> None:
    try:
        finite(value)
    except Fault as fault:
        raise fault.at(changes[-1].node.span.place) from None


def _commit_var(world: World, changes: list[Change]) -> None:
    """Only the last assignment counts, and the additions after it."""
    first, order = cast(ir.SetVar | ir.AddToVar, changes[0].node), _rank_order(changes)
    values, name = (world.vars if first.var.in_scene else world.internal.run.vars), first.var.name
    dtype = first.value.type.dtype if isinstance(first, ir.SetVar) else np.float64
    given, start = _joined(changes, 0, dtype, order), 0
    if any(isinstance(each.node, ir.SetVar) for each in changes):
        assigns = cast(Array, join([(each.size, isinstance(each.node, ir.SetVar)) for each in changes], np.bool_))
        start = assigns[order].nonzero()[0].item(-1) + 1
        values[name] = item(given, start - 1)
    if start < len(order):
        given[start] += values[name]
        _check_finite(total := np.add.accumulate(given[start:]).item(-1), changes)
        values[name] = total


def _commit_sums(world: World, changes: list[Change]) -> None:
    target, order = cast(ir.AddToField, changes[0].node).target, _rank_order(changes)
    rows, axis = _joined(changes, 0, np.intp, order), target.axis or 0
    world.internal.storage.accumulate(target.field, rows, _joined(changes, 1, np.float64, order), axis)
    _check_finite(world.internal.storage.read(target.field, rows, axis), changes)


def _commit_events(world: World, changes: list[Change]) -> None:
    first = cast(ir.Emit, changes[0].node)
    batches = [
        (
            each.size,
            {given.name: value for given, value in zip(cast(ir.Emit, each.node).arguments, each.values, strict=True)},
        )
        for each in changes
    ]
    count, fields = batches[0]
    if len(changes) > 1 or count > 1:
        order, joined = _rank_order(changes), join_fields(batches, world.game.events[first.event])
        count, fields = len(order), {name: take(values, order) for name, values in joined.items()}
    try:
        world.internal.post(first.event, count, fields)
    except Fault as fault:
        raise fault.at(first.span.place) from None


def _commit_calls(world: World, changes: list[Change]) -> None:
    first = cast(ir.Call, changes[0].node)
    calls: list[tuple[ir.Call, tuple[Value, ...], int]]
    if changes[0].size > 1 and first.function.vectorized and all(each.node is first for each in changes):
        order, given = _rank_order(changes), enumerate(first.arguments)
        calls = [(first, tuple(_joined(changes, n, each.value.type.dtype, order) for n, each in given), len(order))]
    else:
        calls = [(cast(ir.Call, each.node), lane, 1) for each in changes for lane in by_lane(each.values, each.size)]
        calls = [calls[index] for index in _rank_order(changes).tolist()] if len(calls) > 1 else calls
    for node, values, count in calls:
        try:
            plugin_call(node).invoke(world, values, count if node.function.vectorized else None)
        except Fault as fault:
            raise fault.at(node.span.place) from None


def _reassign_ids(world: World, changes: list[Change]) -> None:
    world.internal.storage.renumber(_joined(changes, 0, np.intp, _rank_order(changes)))
