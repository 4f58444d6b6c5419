"""Has the matches of a rule or a button go on when they are due.

Going on is a rule like any other: its matches are those that are due, oldest first, and its body is a branch for each
wait. So it runs as arrays where it can.
"""

from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby

import numpy as np

from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.waiting import WaitingMatches
from tomlplay.ecs.world import World
from tomlplay.language.backends.array.frames import Frame
from tomlplay.language.backends.turns import Turn
from tomlplay.language.dispatch import RuleCode
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import END, equals, load
from tomlplay.language.library.data import INDEX
from tomlplay.language.library.values import Value
from tomlplay.language.lowering.jumps import with_merges
from tomlplay.language.lowering.steps import Steps, restoring
from tomlplay.language.syntax.source import Span
from tomlplay.language.waiting.admission import Admission, WhileWaiting
from tomlplay.language.waiting.filing import file_matches
from tomlplay.language.waiting.roster import ROW, TICKS, WAIT, Bound, Roster, columns_of, entity_name

_ROW_GIVEN, _WAIT_GIVEN = ir.Variable("row", INDEX, ir.Role.INPUT), ir.Variable("wait", INDEX, ir.Role.INPUT)
_WOKEN_KEY = 1 << 32  # sets the random numbers of matches that go on apart from those of new ones
_MOST_JOINED = 8  # waits that are compiled as one rule


class Waits(Roster):
    def __init__(self, game: GamePlan, name: str, inputs: ir.Inputs, steps: Steps, policy: WhileWaiting) -> None:
        super().__init__(name, inputs, steps.waits[0].span)
        self._game, self.steps, self.admission = game, steps, Admission(self, policy)
        self._are_told_apart = policy != "also" and {each.guarded for each in self.entities} == {True}
        """Whether no two matches have the same entities, all of which are there."""
        self.going_on = cache(self._compile)

    def entry(self) -> ir.Block:
        """What a new match does."""
        span = self.steps.waits[0].span
        first = [flow.Suspend(span, None, *self._identity(span))] if self.admission.policy == "restart" else []
        return *first, *self.steps.entry(partial(self._pause, True))

    def _identity(self, span: Span) -> tuple[tuple[str, ...], tuple[ir.Expression, ...]]:
        ids = (ir.EntityId(span, each.variable.type, load(each.variable, span)) for each in self.entities)
        return tuple(map(entity_name, range(len(self.entities)))), tuple(ids)

    def _pause(self, is_new: bool, wait: int, ticks: ir.Expression, kept: dict[str, ir.Expression]) -> ir.Block:
        span = self.steps.waits[wait].span
        names, values = self._identity(span) if is_new else ((ROW,), (load(_ROW_GIVEN, span),))
        suspend = flow.Suspend(span, wait, (TICKS, *names, *kept), (ticks, *values, *kept.values()))
        return suspend, flow.Leave(span, END)

    def _compile(self, waits: range) -> RuleCode:
        given, arms = dict[str, ir.Variable](), []
        for wait in waits:
            span, variables, _ = self.steps.waits[wait]
            body: list[ir.Statement] = []
            for name, each in variables.items():
                stored = given.setdefault(f"{name}:{each.type.name}", ir.Variable(name, each.type, ir.Role.INPUT))
                body.append(restoring(each, ir.Load(span, each.type, stored)))
            body += self.steps.after(wait, partial(self._pause, False))
            arms.append(ir.Arm(span, equals(_WAIT_GIVEN, wait, span), tuple(body)))
        *others, last = arms
        whole = with_merges((ir.If(last.span, tuple(others), last.body),) if others else last.body)
        inputs = ir.Inputs([each for each in self.entities if each.guarded], values=given)
        return RuleCode(self._game, ir.MatchLoop(last.span, inputs, (), whole))

    def file(self, turn: Turn) -> None:
        file_matches(self, turn)

    def resume(self, world: World) -> None:
        matches = world.internal.waiting.get(self.name)
        if matches is None or not len(rows := matches.due_at(world.ticks)):
            return
        is_alive, bound = self.find_entities(world, matches, rows)
        if is_alive is not None:
            matches.end(rows[~is_alive])
            rows, bound = rows[is_alive], {variable: found[is_alive] for variable, found in bound.items()}
        turn, ran = Turn(world), 0
        parts = list(self._parts(turn, matches, rows, bound))
        matches.end(rows)
        self.mark(world, matches, bound, busy=False)
        is_exclusive = self._are_told_apart and len(self.entities) == len(bound) == len(parts) == 1
        for code, frame in parts:
            turn.memo.clear()  # each part knows only what it changes itself
            ran += code.run_frame(frame, is_exclusive)
        matches.woken = world.ticks, ran
        self.file(turn)

    def _parts(self, turn: Turn, matches: WaitingMatches, rows: Rows, bound: Bound) -> Iterator[tuple[RuleCode, Frame]]:
        """The matches in some rows with their variables, in runs that each have one code."""
        waits, ranks = matches.column(WAIT, np.intp)[rows], np.arange(len(rows))
        keys = _WOKEN_KEY if self._are_told_apart else ranks.astype(np.uint64) + _WOKEN_KEY
        given: dict[ir.Variable, Value] = {ir.MATCH_KEY: keys, _ROW_GIVEN: rows, _WAIT_GIVEN: waits, **bound}
        for code, frame in self._by_code(Frame(turn, given, len(rows), ranks), waits):
            for stored in code.inputs.values.values():
                x, *y = (column[frame.rows(_ROW_GIVEN)] for column in columns_of(matches, stored.name, stored.type))
                frame.values[stored] = (x, y[0]) if y else x
            yield code, frame

    def _by_code(self, frame: Frame, waits: Rows) -> Iterator[tuple[RuleCode, Frame]]:
        if frame.size and (count := len(self.steps.waits)) <= _MOST_JOINED:
            yield self.going_on(range(count)), frame
            return
        start = 0
        for wait, run in groupby(waits.tolist()):
            lanes = np.arange(start, start := start + len(list(run)))
            yield self.going_on(range(wait, wait + 1)), frame.subset(lanes)
