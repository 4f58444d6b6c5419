"""Files the matches that come to a wait, and has them go on when they are due.

Going on is a rule like any other: its matches are those that are due, oldest first, and its body is a branch for each
wait. So it runs as arrays where it can.
"""

from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby
from typing import Literal, cast

import numpy as np

from tomlplay.base import randomness
from tomlplay.base.arrays import Array, Ints, Mask
from tomlplay.base.faults import Fault
from tomlplay.ecs.events import join
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.waiting import WaitingMatches
from tomlplay.ecs.world import World
from tomlplay.language.backends.array.frames import Frame
from tomlplay.language.backends.turns import Change, Turn
from tomlplay.language.dispatch import SKIPPED, RuleCode, Tracer
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.data import INDEX
from tomlplay.language.library.values import Value, item, spread_lanes
from tomlplay.language.loops import by_rank
from tomlplay.language.lowering.building import END, equals, load
from tomlplay.language.lowering.jumps import with_merges
from tomlplay.language.lowering.steps import Steps, restoring
from tomlplay.language.syntax.source import Span
from tomlplay.schema.types import EntityType, Family, ValueType

WhileWaiting = Literal["also", "skip", "restart"]

WAIT = "(wait)"
"""The column that says at which wait each match is."""
_TICKS, _ROW = "(ticks)", "(row)"
_ROW_GIVEN, _WAIT_GIVEN = ir.Variable("row", INDEX, ir.Role.INPUT), ir.Variable("wait", INDEX, ir.Role.INPUT)
_WOKEN_KEY = 1 << 32  # sets the random numbers of matches that go on apart from those of new ones
_MOST_JOINED = 8  # waits that are compiled as one rule


def columns_of(matches: WaitingMatches, name: str, value_type: ValueType) -> list[Array]:
    """One for each axis."""
    return [matches.column(f"{name}:{value_type.name}:{axis}", value_type.dtype) for axis in value_type.axes]


def entity_column(matches: WaitingMatches, number: int) -> Ints:
    return columns_of(matches, f"({number})", EntityType())[0]


class Waits:
    """Of a rule or a button that can wait."""

    def __init__(self, game: GamePlan, name: str, inputs: ir.Inputs, steps: Steps, policy: WhileWaiting) -> None:
        self.name, self.steps, self.policy = name, steps, policy
        provided = [each for each in inputs.values.values() if each.role is ir.Role.BINDING]
        span = steps.waits[0].span
        self.entities = [*inputs.entities, *(ir.Binding(each, cast(Family, None), span, True) for each in provided)]
        self._game, self._only_each = game, inputs.only_each
        self._is_exclusive = len(self.entities) == 1 and self.entities[0].guarded and policy != "also"
        self.going_on = cache(self._compile)

    # Compiling

    def entry(self) -> ir.Block:
        """What a new match does."""
        span = self.steps.waits[0].span
        first = [flow.Suspend(span, None, *self._identity(span))] if self.policy == "restart" else []
        return *first, *self.steps.entry(partial(self._pause, True))

    def _identity(self, span: Span) -> tuple[tuple[str, ...], tuple[ir.Expression, ...]]:
        ids = (ir.EntityId(span, each.variable.type, load(each.variable, span)) for each in self.entities)
        return tuple(f"({number})" for number in range(len(self.entities))), tuple(ids)

    def _pause(self, is_new: bool, wait: int, ticks: ir.Expression, kept: dict[str, ir.Expression]) -> ir.Block:
        span = self.steps.waits[wait].span
        names, values = self._identity(span) if is_new else ((_ROW,), (load(_ROW_GIVEN, span),))
        return flow.Suspend(span, wait, (_TICKS, *names, *kept), (ticks, *values, *kept.values())), flow.Leave(
            span, END
        )

    def _compile(self, waits: range) -> RuleCode:
        given, arms = dict[str, ir.Variable](), []
        for wait in waits:
            span, variables, _ = self.steps.waits[wait]
            first = []
            for name, each in variables.items():
                stored = given.setdefault(f"{name}:{each.type.name}", ir.Variable(name, each.type, ir.Role.INPUT))
                first.append(restoring(each, ir.Load(span, each.type, stored)))
            arms.append(
                ir.Arm(
                    span,
                    equals(_WAIT_GIVEN, wait, span),
                    (*first, *self.steps.after(wait, partial(self._pause, False))),
                )
            )
        *others, last = arms
        body = with_merges((ir.If(last.span, tuple(others), last.body),) if others else last.body)
        inputs = ir.Inputs([each for each in self.entities if each.guarded], values=given)
        return RuleCode(self._game, ir.MatchLoop(last.span, inputs, (), body))

    # Running

    def resume(self, world: World) -> int:
        """Have the matches go on that are due, and give how many did."""
        matches = world.internal.waiting.get(self.name)
        if matches is None or not len(rows := matches.due_at(world.ticks)):
            return 0
        is_alive, bound = self._find_entities(world, matches, rows)
        if is_alive is not None:
            matches.end(rows[~is_alive])
            rows, bound = rows[is_alive], {variable: found[is_alive] for variable, found in bound.items()}
        waits, turn, count = matches.column(WAIT, np.intp)[rows], Turn(world), len(self.steps.waits)
        keys = (
            _WOKEN_KEY
            if self.entities and self.policy != "also"
            else np.arange(len(rows), dtype=np.uint64) + _WOKEN_KEY
        )
        frame = Frame(
            turn, {ir.MATCH_KEY: keys, _ROW_GIVEN: rows, _WAIT_GIVEN: waits, **bound}, len(rows), np.arange(len(rows))
        )
        parts = (
            [(self.going_on(range(count)), frame)]
            if count <= _MOST_JOINED and len(rows)
            else list(self._by_wait(frame, waits))
        )
        for code, part in parts:
            for stored in code.inputs.values.values():
                x, *y = (column[part.rows(_ROW_GIVEN)] for column in columns_of(matches, stored.name, stored.type))
                part.values[stored] = (x, y[0]) if y else x
        matches.end(rows)
        self._mark(world, matches, bound, busy=False)
        ran = 0
        for code, part in parts:
            turn.memo.clear()  # each part knows only what it changes itself
            ran += code.run_frame(part, self._is_exclusive and len(parts) == 1)
        matches.woken = world.ticks, ran
        self.file(turn)
        return matches.woken[1]

    def _by_wait(self, frame: Frame, waits: Rows) -> Iterator[tuple[RuleCode, Frame]]:
        start = 0
        for wait, run in groupby(waits.tolist()):
            lanes = np.arange(start, start := start + len(list(run)))
            yield self.going_on(range(wait, wait + 1)), frame.subset(lanes)

    def _find_entities(
        self, world: World, matches: WaitingMatches, rows: Rows
    ) -> tuple[Mask | None, dict[ir.Variable, Rows]]:
        """A mask of the matches whose entities are all alive, or None for all of them, and the entities' rows."""
        storage, numbered = world.internal.storage, enumerate(self.entities)
        bound = {each.variable: storage.find(entity_column(matches, n)[rows]) for n, each in numbered if each.guarded}
        if not len(rows) or all(found.item(found.argmin()) >= 0 for found in bound.values()):
            return None, bound
        return np.logical_and.reduce([found >= 0 for found in bound.values()]), bound

    def living_rows(self, world: World, matches: WaitingMatches) -> Rows:
        is_alive, _ = self._find_entities(world, matches, rows := matches.rows)
        return rows if is_alive is None else rows[is_alive]

    def _drop_ended(self, world: World, matches: WaitingMatches) -> None:
        if (is_alive := self._find_entities(world, matches, rows := matches.rows)[0]) is not None:
            matches.end(rows[~is_alive])

    def file(self, turn: Turn) -> None:
        """Put the matches that have come to a wait in this turn among those that wait."""
        world, batches = turn.world, turn.take_suspended()
        matches = world.internal.waiting.get(self.name) or world.internal.waiting.setdefault(
            self.name, WaitingMatches()
        )
        by_node: dict[flow.Suspend, list[tuple[int, Change]]] = {}
        for number, batch in enumerate(batches):
            for change in batch:
                by_node.setdefault(cast(flow.Suspend, change.node), []).append((number, change))
        filed = {node: _joined(node, [change for _, change in changes]) for node, changes in by_node.items()}
        for node in [node for node in filed if node.wait is None]:
            rows = matches.rows
            matches.end(rows[np.isin(self._keys_at(matches, rows), _key(list(filed.pop(node).values()), 1))])
            del by_node[node]
        if filed and _ROW not in next(iter(filed)).names:
            self._add_rows(world, matches, by_node, filed)
        for node, values in filed.items():
            self._write(world, matches, node, values)
        matches.compact()

    def _add_rows(
        self,
        world: World,
        matches: WaitingMatches,
        by_node: dict[flow.Suspend, list[tuple[int, Change]]],
        filed: dict[flow.Suspend, dict[str, Value]],
    ) -> None:
        changes = [each for listed in by_node.values() for each in listed]
        ranks = join([(change.size, change.ranks) for _, change in changes], np.int64)
        order = np.lexsort((ranks, join([(change.size, number) for number, change in changes], np.intp)))
        run, limit = world.internal.run, self._game.limits.waiting
        if matches.used + len(order) > min(len(matches.due), limit):
            self._drop_ended(world, matches)
            run.memory.claim(matches.size + 64 * len(order), "waiting matches")
        total = len(order) + sum(each.count for scene in run.scenes for each in scene.internal.waiting.values())
        try:
            self._game.limits.check("waiting", total, "waiting matches")
        except Fault as fault:
            raise fault.at(changes[0][1].node.span.place) from None
        rows, start = np.empty(len(order), np.intp), 0
        rows[order] = matches.new_rows(len(order))
        for values in filed.values():
            values[_ROW] = rows[start : (start := start + len(cast(Array, values[_TICKS])))]

    def _write(self, world: World, matches: WaitingMatches, node: flow.Suspend, values: dict[str, Value]) -> None:
        rows = cast(Rows, values[_ROW])
        matches.sleep(rows, np.maximum(cast(Array, values[_TICKS]), 1.0).astype(np.int64) + world.ticks)
        matches.column(WAIT, np.intp)[rows] = node.wait
        for name, given in zip(node.names, node.values, strict=True):
            parts = value if isinstance(value := values[name], tuple) else [value]
            for column, part in (
                zip(columns_of(matches, name, given.type), parts, strict=True) if name not in (_ROW, _TICKS) else ()
            ):
                column[rows] = part
        if matches.busy is not None:
            self._mark(world, matches, self._find_entities(world, matches, rows)[1], busy=True)

    # `while_waiting`

    def all_are_waiting(self, world: World) -> bool:
        """Whether any new match would be skipped, as far as that is quickly told."""
        if self.policy != "skip" or not (matches := world.internal.waiting.get(self.name)):
            return False
        if self._only_each and matches.busy is not None:
            return matches.members is world.internal.storage.members(self._only_each.family) and matches.count == len(
                matches.members
            )
        return not self.entities and matches.count > 0

    def admitted(self, frame: Frame, tracer: Tracer | None, *, are_distinct: bool) -> Iterator[Frame]:
        """The new matches, in runs in which no two have the same entities. Each must be filed before the next."""
        if self.policy == "also":
            yield frame
            return
        for part in [frame] if are_distinct else self._distinct_runs(by_rank(frame)):
            matches = frame.world.internal.waiting.get(self.name)
            if self.policy == "skip" and matches and matches.count:
                if not (self.entities or tracer):
                    return
                are_waiting = self._are_waiting(part, matches)
                if tracer:
                    skipped = by_rank(part.subset(are_waiting.nonzero()[0]))
                    for lane in range(skipped.size):
                        tracer({variable: item(value, lane) for variable, value in skipped.values.items()}, SKIPPED)
                part = part.subset((~are_waiting).nonzero()[0])
            if part.size:
                yield part

    def are_first(self, matches: WaitingMatches, rows: Rows) -> Mask:
        """Which of some matches may wait beside the others."""
        is_first = np.full(len(rows), self.policy == "also")
        is_first[np.unique(self._keys_at(matches, rows), return_index=True)[1]] = True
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
        if self._only_each is None:
            return np.isin(self._keys_of(frame), self._keys_at(matches, matches.rows))
        world, (variable, family, _, _) = frame.world, self._only_each
        if matches.busy is None or matches.members is not world.internal.storage.members(family):
            self._drop_ended(world, matches)
            matches.members, matches.busy = (
                world.internal.storage.members(family),
                np.zeros(len(world.internal.storage.ids), bool),
            )
            self._mark(world, matches, self._find_entities(world, matches, matches.rows)[1], busy=True)
        return matches.busy[frame.rows(variable)]

    def _mark(self, world: World, matches: WaitingMatches, bound: dict[ir.Variable, Rows], *, busy: bool) -> None:
        if (
            self._only_each
            and matches.busy is not None
            and matches.members is world.internal.storage.members(self._only_each.family)
        ):
            matches.busy[bound[self._only_each.variable]] = busy

    def _keys_of(self, frame: Frame) -> Array:
        ids = frame.world.internal.storage.ids
        return _key(
            [ids[spread_lanes(frame.rows(each.variable), frame.size, np.intp)] for each in self.entities], frame.size
        )

    def _keys_at(self, matches: WaitingMatches, rows: Rows) -> Array:
        return _key([entity_column(matches, number)[rows] for number in range(len(self.entities))], len(rows))


def _joined(node: flow.Suspend, changes: list[Change]) -> dict[str, Value]:
    named = enumerate(zip(node.names, node.values, strict=True))
    return {
        name: join([(it.size, it.values[index]) for it in changes], given.type.dtype) for index, (name, given) in named
    }


def _key(ids: list[Value], count: int) -> Array:
    """One number for each match's entities. Two of several ids are the same with a chance of 1 in 2**64."""
    key, *others = cast(list[Array], ids) or [np.zeros(count, np.int64)]
    for other in others:
        key = randomness.mix(key.astype(np.uint64), other.astype(np.uint64))
    return key
