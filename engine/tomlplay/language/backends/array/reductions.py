"""Goes through the members of a group, which become the lanes of a frame of their own."""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.arrays import Array, Indices
from tomlplay.base.faults import Fault
from tomlplay.ecs.components import Position
from tomlplay.ecs.events import join
from tomlplay.ecs.tables import Rows
from tomlplay.language.analysis.hoisting import is_shared
from tomlplay.language.backends.array.frames import Compiler, Frame, Kernel, blamed, narrow
from tomlplay.language.backends.plugins import plugin_call
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.signatures import Members
from tomlplay.language.library.values import (
    Lanes,
    Value,
    finite,
    item,
    lane_count,
    look_up,
    refuse,
    spread,
    spread_lanes,
)
from tomlplay.schema.declarations import fields_of
from tomlplay.schema.types import Family
from tomlplay.spatial import nearest

_LANES_AT_ONCE = 1 << 17  # bounds the memory of a group that is gone through for each of many matches
_POSITION = fields_of(Position)["value"]
Numbers = NDArray[np.float64]


class _Found(NamedTuple):
    """The members of a query for each lane of a frame, by lane and then oldest first."""

    values: Array
    """The element for each. It is a pair of arrays for a vector."""
    owners: Indices
    """The lane that each belongs to."""
    count: int  # type: ignore[assignment]
    """Of lanes."""

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.owners, minlength=self.count)


def _source(compiler: Compiler, source: Family | ir.Call) -> Callable[[Frame], tuple[Indices, Rows]]:
    """Gives each member's lane and row."""
    if isinstance(source, Family):

        def everyone(frame: Frame) -> tuple[Indices, Rows]:
            rows, count = frame.world.internal.storage.members(source, by_id=True), frame.size
            frame.world.internal.run.count_combinations(len(rows) * count)
            return np.repeat(np.arange(count), len(rows)), rows if count == 1 else np.tile(rows, count)

        return everyone
    call, arguments = plugin_call(source), [compiler.value(each.value) for each in source.arguments]

    def called(frame: Frame) -> tuple[Indices, Rows]:
        owners, entities = cast(Members, call.invoke(frame.world, [each(frame) for each in arguments], frame.size))
        frame.world.internal.run.count_combinations(len(owners))
        order = (owners * frame.world.internal.run.next_id + entities.ids).argsort()
        return owners[order], entities.rows[order]

    return blamed(called, source.span)


def _search(compiler: Compiler, query: ir.Query, decisive: bool | None = None) -> Callable[[Frame], _Found]:
    """Members after one whose element is `decisive` cannot fault."""
    assignments = [(each.variable, compiler.value(each.value)) for each in query.assignments]
    source, filters = _source(compiler, query.source), [compiler.test(each) for each in query.filters]
    element, element_type = compiler.value(query.element), query.element.type

    def search(frame: Frame) -> _Found:
        for variable, value in assignments:
            frame.values[variable] = value(frame)
        owners, rows = source(frame)
        everyone = frame.subset(owners)
        everyone.values[query.member] = rows
        members = narrow(everyone, filters)
        owners = owners if members is everyone else owners[members.lanes_in(everyone)]
        try:
            values = element(members) if members.size else element_type.zero
        except Fault:
            if decisive is None:
                raise
            values = _until_decided(element, members, owners, decisive)
        return _Found(cast(Array, spread(values, len(owners), element_type.dtype)), owners, frame.size)

    return search


def _until_decided(element: Kernel, members: Frame, owners: Indices, decisive: bool) -> Array:
    values, decided = np.full(len(owners), decisive), -1
    for lane, owner in enumerate(owners.tolist()):
        if owner != decided:
            values[lane] = item(element(members.subset(np.array([lane]))), 0)
            decided = owner if values[lane] == decisive else -1
    return values


def _nth(found: _Found, fraction: float | Numbers = 0.0) -> Rows:
    """For each lane, the member that is a fraction of the way through its own, or none."""
    sizes = found.sizes
    picks = sizes.cumsum() - sizes + (fraction * sizes).astype(np.intp)
    return np.append(found.values, -1)[np.where(sizes > 0, picks, -1)]


def _nearest(frame: Frame, found: _Found, point: tuple[Lanes, Lanes]) -> Rows:
    rows, owners, count = found
    if not len(rows):
        return _nth(found)
    x, y = (
        frame.world.internal.storage.read(_POSITION, rows, axis) - spread_lanes(part, count, np.float64)[owners]
        for axis, part in enumerate(point)
    )
    squares, least = x * x + y * y, np.full(count, np.inf)
    np.minimum.at(least, owners, squares)
    best = squares == least[owners]
    return _nth(_Found(rows[best], owners[best], count))


def _sum(found: _Found) -> Value:
    if isinstance(found.values, tuple):
        return cast(Value, tuple(_sum(found._replace(values=axis)) for axis in found.values))
    return finite(np.bincount(found.owners, found.values, found.count).astype(np.float64))


def _extreme(found: _Found, name: str) -> Value:
    sizes = found.sizes
    refuse(sizes == 0, f"{name}(...) of an empty group has no value", "test first with count(...) > 0")
    return (np.minimum if name == "min" else np.maximum).reduceat(found.values, sizes.cumsum() - sizes) + 0.0


def _folded(node: ir.Reduce, frame: Frame, found: _Found, argument: Kernel | None) -> Value:
    match node.reduction:
        case "count":
            return found.sizes.astype(np.float64)
        case "rows":
            parts = np.split(found.values, found.sizes.cumsum()[:-1])
            return np.fromiter((part.tolist() for part in parts), object, found.count)
        case "sum":
            return _sum(found)
        case "min" | "max":
            return _extreme(found, node.reduction)
        case "any" | "all":
            sought = node.reduction == "any"
            return cast(Array, (np.bincount(found.owners[found.values == sought], minlength=found.count) > 0) == sought)
        case "nearest" if argument:
            return _nearest(frame, found, cast(tuple[Lanes, Lanes], argument(frame)))
    return _nth(found, cast(Numbers, argument(frame)) if argument else 0.0)


def reducer(compiler: Compiler, node: ir.Reduce) -> Kernel:
    query, argument = node.query, compiler.value(node.argument) if node.argument else None
    if node.reduction == "count" and (family := query.whole_family):
        return lambda frame: float(frame.world.internal.storage.count(family))
    if not is_shared(query):
        return _for_each_lane(compiler, node, argument)
    if node.reduction in ("first", "pick", "nearest"):
        return blamed(_from_shared(node, _shared_members(compiler, node), argument), node.span)
    run = _for_each_lane(compiler, node, argument)
    return _once(compiler, node, lambda frame: item(run(frame), 0))


def _for_each_lane(compiler: Compiler, node: ir.Reduce, argument: Kernel | None) -> Kernel:
    search = _search(compiler, node.query, {"any": True, "all": False}.get(node.reduction))
    family = node.query.source if isinstance(node.query.source, Family) else None

    def run(frame: Frame) -> Value:
        width = frame.world.internal.storage.count(family) if family and frame.size > 1 else 1
        step = max(1, _LANES_AT_ONCE // max(1, width))
        if step >= frame.size:
            return _folded(node, frame, search(frame), argument)
        total = frame.world.internal.run.combinations + width * frame.size
        frame.world.game.limits.check("pairs", total, "combinations of entities in one tick")
        parts = (frame.subset(np.arange(start, min(start + step, frame.size))) for start in range(0, frame.size, step))
        return cast(Value, join([(part.size, placed(part)) for part in parts], node.type.dtype))

    placed = blamed(run, node.span)
    return placed


def _once(compiler: Compiler, node: ir.Reduce, run: Kernel) -> Kernel:
    """For one lane only, and only once in a turn if nothing in it can change the result."""
    if not compiler.effects.leave_alone(node.query):
        return lambda frame: run(frame.one_lane())

    def remembered(frame: Frame) -> Value:
        memo = frame.turn.memo
        if node not in memo:
            memo[node] = run(frame.one_lane())
        return memo[node]

    return remembered


def _shared_members(compiler: Compiler, node: ir.Reduce) -> Callable[[Frame], Rows]:
    family = node.query.whole_family
    if family is None:
        search = _search(compiler, node.query)
        return cast(Callable[[Frame], Rows], _once(compiler, node, lambda frame: search(frame).values))

    def everyone(frame: Frame) -> Rows:
        rows, memo = frame.world.internal.storage.members(family, by_id=True), frame.turn.memo
        if memo.setdefault(node, rows) is not rows:  # listed anew, since this rule spawns or destroys
            memo[node] = rows
            frame.world.internal.run.count_combinations(len(rows))
        return rows

    return everyone


def _from_shared(node: ir.Reduce, members: Callable[[Frame], Rows], argument: Kernel | None) -> Kernel:
    """One of a group that is the same for every lane."""

    def pick(frame: Frame) -> Value:
        if not len(rows := members(frame)):
            return -1
        scaled = cast(float | Numbers, argument(frame)) * len(rows) if argument else 0
        return look_up(rows, scaled.astype(np.intp) if isinstance(scaled, np.ndarray) else int(scaled))

    def closest(frame: Frame) -> Value:
        rows, (x, y), world = members(frame), cast(tuple[Lanes, Lanes], cast(Kernel, argument)(frame)), frame.world
        if len(rows) < 2:
            return rows.item(0) if len(rows) else -1
        count = lane_count(x, y) or 1
        world.internal.run.count_combinations(len(rows))
        centres = (world.internal.storage.read(_POSITION, rows, axis) for axis in (0, 1))
        points = (spread_lanes(part, count, np.float64) for part in (x, y))
        found = rows[
            nearest(next(centres), next(centres), next(points), next(points), world.internal.run.count_combinations)
        ]
        return cast(Value, found.item(0) if count == 1 else found)

    return closest if node.reduction == "nearest" else pick
