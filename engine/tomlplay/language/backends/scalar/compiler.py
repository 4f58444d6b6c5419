"""Makes the functions: one for an expression or a block, and one for a rule, with its match loop inside."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple, cast

from tomlplay.base import randomness
from tomlplay.ecs.plan import GamePlan
from tomlplay.language.analysis import costs
from tomlplay.language.analysis.break_even import search_arrays_from
from tomlplay.language.analysis.effects import Effects
from tomlplay.language.analysis.strategy import must_spawn_apart
from tomlplay.language.backends.array.compiler import ArrayCompiler
from tomlplay.language.backends.array.frames import Frame
from tomlplay.language.backends.array.spawning import repeater
from tomlplay.language.backends.live.searching import live_search
from tomlplay.language.backends.scalar.emitter import Emitter, Generated, Term, Terms, parts_of
from tomlplay.language.backends.scalar.fields import Addressing, ByViews, LongLoop
from tomlplay.language.backends.scalar.generator import Generator
from tomlplay.language.backends.scalar.routines import RoutineCode, write_call
from tomlplay.language.backends.scalar.values import Writer, unpacked
from tomlplay.language.backends.spawning import Maker, check_room
from tomlplay.language.backends.turns import Turn, channel_of
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import negated, when
from tomlplay.language.ir.traversal import deep_recursion, free_variables, has_loop, walk
from tomlplay.language.library.data import INDEX
from tomlplay.language.library.values import Single, Value, item
from tomlplay.language.lowering.looping import as_loop, looped_family
from tomlplay.language.lowering.shortlisting import without_wanted
from tomlplay.language.syntax.source import Span
from tomlplay.schema.types import Family

SPAWN_ARRAYS_FROM = 4
"""Fewer entities than this are quicker made one by one."""
RANK = ir.Variable("rank", INDEX, ir.Role.INPUT)

Variables = Mapping[ir.Variable, Value]
Function = Callable[[Turn, Variables], Single]
Column = Sequence[object] | tuple[Sequence[object], Sequence[object]]
"""A variable's value in each match."""
Trace = Callable[[int, int | None], None]
"""Told the number of each match, and that of the condition which turns it away, or None if it is about to run."""
Loop = Callable[[Turn, Mapping[ir.Variable, Column], int, Trace | None], int]
"""Runs so many matches, and gives how many of them passed their conditions."""


class LoopOptions(NamedTuple):
    tested: int = 0
    """How many of the first conditions are known to hold."""
    long: bool = False
    """There are many matches, and their entities are alive at the start."""
    deferring: bool = False
    """The turn has a log, since other matches have run as arrays."""
    tracing: bool = False
    counting: bool = True
    """Without this, the loop gives 0."""
    watched: bool = False
    """An index follows its changes, though it has no search itself."""
    harmless: frozenset[ir.Variable] = frozenset()
    """The given numbers that are too small for adding them to overflow."""


class ScalarCompiler:
    def __init__(self, effects: Effects, *, loops_searches: bool = True) -> None:
        """`effects` are those of all the code that runs in one turn."""
        self.effects, self._loops_searches = effects, loops_searches
        self._arrays = self.arrays()

    def arrays(self, deferred: Container[ir.Node] = ()) -> ArrayCompiler:
        """The array back end for the same code. It leaves to this one what it cannot do."""
        return ArrayCompiler(self.effects, self.expression, deferred)

    def _addressing(self, emitter: Emitter, nodes: list[ir.Node]) -> Addressing:
        """While a game loads, where its vars lie is not yet known."""
        is_long = has_loop(nodes) and self.effects.game.nodes is None
        return LongLoop(emitter, nodes, keeps_vars=False) if is_long else Addressing(emitter)

    @deep_recursion()
    def function(self, span: Span, roots: Sequence[ir.Node], write: Callable[[Generator], object]) -> Generated:
        """A `Function` that gives what `write` does, which is the code of `roots`."""
        emitter = Emitter(span, ["turn", "variables"])

        def given(variable: ir.Variable) -> Terms:
            return unpacked(emitter.parameters["variables"][variable], variable.type)

        return emitter.finish(
            "evaluate", write(Generator(self._addressing(emitter, nodes := walk(*roots)), self, nodes, given))
        )

    def expression(self, node: ir.Expression) -> Function:
        return cast(Function, self.function(node.span, [node], lambda generator: generator.value(node)).function)

    @deep_recursion()
    def routine(self, node: flow.Routine) -> Generated:
        names = [f"given_{number}" for number in range(len(node.parameters))]
        emitter, inputs = (
            Emitter(node.span, ["turn", "calls", *names]),
            [ir.Variable("", it.type, ir.Role.INPUT) for it in node.parameters],
        )
        given = {each: emitter.parameters[name] for each, name in zip(inputs, names, strict=True)}
        read = {each.variable for each in walk(*node.body) if isinstance(each, ir.Load)}
        first = (
            ir.Assign(node.span, it, ir.Load(node.span, it.type, each))
            for it, each in zip(node.parameters, inputs, strict=True)
            if it in read
        )
        nodes = walk(*(body := (*first, *node.body)))
        generator = Generator(
            self._addressing(emitter, nodes), self, nodes, lambda each: unpacked(given[each], each.type)
        )
        generator.meter.charge(costs.steps_of_turn(node.body))
        generator.block(body)
        return emitter.finish("run_action", None)

    def call(self, writer: Writer, node: flow.Invoke | flow.Resume) -> Term:
        return write_call(writer, node, routine_code(self.effects.game, node.routine), self.effects.game)

    @deep_recursion()
    def loop(self, rule: ir.MatchLoop, options: LoopOptions, deferred: Container[ir.Node] = ()) -> Generated:
        """A `Loop`. The `deferred` statements go to the turn's log."""
        emitter, nodes = Emitter(rule.span, ["turn", "columns", "count", "trace"]), walk(rule)
        match, ran = emitter.variable("match"), emitter.variable("ran")
        addressing = LongLoop(emitter, nodes, keeps_vars=True) if options.long or has_loop(nodes) else ByViews(emitter)

        def columns(variable: ir.Variable) -> tuple[Term, ...]:
            def fetch() -> tuple[Term, ...]:
                found = unpacked(emitter.parameters["columns"][variable], variable.type)
                return tuple(emitter.copy(each, "column") for each in parts_of(found))

            return emitter.at_start(variable, fetch)

        def given(variable: ir.Variable) -> Terms:
            first, *second = (column[match] for column in columns(variable))
            first.is_harmless = variable in options.harmless
            return (first, second[0]) if second else first

        def output(variable: ir.Variable, value: Terms) -> None:
            for column, part in zip(columns(variable), parts_of(value), strict=True):
                column[match] = part

        def skip_unless(holds: Term, condition: int | None = None) -> None:
            with emitter.branch(emitter.negate(holds)):
                if options.tracing and condition is not None:
                    emitter.call(emitter.parameters["trace"], match, condition)
                emitter.do(ast.Continue)

        generator = Generator(addressing, self, nodes, given, deferred)
        generator.outputs = output
        generator.is_watched |= options.watched
        emitter.assign(ran, 0)
        with emitter.loop(match, emitter.parameters["count"]) as ending:
            for binding in rule.inputs.entities if not options.long or any(map(_may_destroy, nodes)) else ():
                if binding.guarded:
                    skip_unless(addressing.identity("alive", cast(Term, generator.load(binding.variable))))
            if options.deferring:
                emitter.set_attribute(emitter.parameters["turn"], "rank", generator.load(RANK))
            for number, condition in list(enumerate(rule.conditions))[options.tested :]:
                for part in _conjuncts(condition.value):
                    skip_unless(generator.single(part), number)
            if options.tracing:
                emitter.call(emitter.parameters["trace"], match, None)
            generator.block(rule.body)
            if options.counting:
                emitter.assign(ran, ran + 1)
        with emitter.finish_with(ending):
            addressing.write_back()
        return emitter.finish("run_matches", ran)

    def reader(self, span: Span, steps: Sequence[ir.Assign | ir.Expression], *groups: Sequence[ir.Variable]) -> object:
        body = [it if isinstance(it, ir.Assign) else when(negated(it), flow.Return(span)) for it in steps]

        def write(generator: Generator) -> object:
            generator.block(body)
            values = ([generator.load(variable) for variable in group] for group in groups)
            flat = (tuple(part for it in each for part in parts_of(it)) for each in values)
            return generator.emitter.term(tuple(map(generator.emitter.term, flat)))

        return self.function(span, body, write).function

    def reduction(self, node: ir.Reduce) -> Function:
        if not (self._loops_searches and isinstance(node.query.source, Family)) or node.query.assignments:
            return self._whole_search(node)
        inner = ScalarCompiler(self.effects, loops_searches=False)
        if not node.query.wanted:
            return live_search(inner, node, self._whole_search(node))
        listing = cache(lambda: self.expression(without_wanted(node)))

        def list_all(turn: Turn, variables: Variables) -> Single:
            return listing()(turn, variables)

        return live_search(inner, node, list_all)

    def _whole_search(self, node: ir.Reduce) -> Function:
        """A group is gone through as arrays, also for one match, unless it is small."""
        kernel = cache(lambda: self._arrays.kernel(node))

        def reduce_arrays(turn: Turn, variables: Variables) -> Single:
            return item(kernel()(Frame(turn, dict(variables), 1, turn.rank)), 0)

        if not self._loops_searches or not (family := looped_family(node)):
            return reduce_arrays
        arrays_from, loop = search_arrays_from(node), cache(lambda: self._search_loop(node))

        def reduce_group(turn: Turn, variables: Variables) -> Single:
            is_small = turn.world.internal.storage.count(family) < arrays_from
            return (loop() if is_small else reduce_arrays)(turn, variables)

        return reduce_group

    @deep_recursion()
    def _search_loop(self, node: ir.Reduce) -> Function:
        loop = ScalarCompiler(self.effects, loops_searches=False).expression(as_loop(node))
        if node.reduction == "rows" or free_variables(node) or not self.effects.leave_alone(node):
            return loop

        def once_in_turn(turn: Turn, variables: Variables) -> Single:
            if loop not in turn.memo:
                turn.memo[loop] = loop(turn, variables)
            return cast(Single, turn.memo[loop])

        return once_in_turn

    def make(self, node: ir.Make) -> Function:
        """It is compiled on first use, since a spawn can hold one for every prefab."""

        @cache
        def function() -> Function:
            maker = Maker(self.effects.game, node.template, [each.field for each in node.given])
            roots = [node, *maker.early, *maker.late]
            return cast(
                Function, self.function(node.span, roots, lambda generator: generator.make(node, maker)).function
            )

        def make_entity(turn: Turn, variables: Variables) -> Single:
            return function()(turn, variables)

        return make_entity

    def spawn(self, node: ir.Spawn) -> object:
        return _Spawner(node, self, self._arrays).spawn


def routine_code(game: GamePlan, routine: flow.Routine) -> RoutineCode:
    if routine not in game.routines:
        game.routines[routine] = RoutineCode(
            game, routine, lambda plan, node: ScalarCompiler(Effects(plan, node)).routine(node)
        )
    return cast(RoutineCode, game.routines[routine])


class _Spawner:
    def __init__(self, node: ir.Spawn, scalars: ScalarCompiler, arrays: ArrayCompiler) -> None:
        self._node, self._scalars, self._arrays = node, scalars, arrays

    @cached_property
    def _one(self) -> Function:
        make = self._node.make
        return self._scalars.make(make) if isinstance(make, ir.Make) else self._scalars.expression(make)

    @cached_property
    def _many(self) -> Callable[[Frame, float, int], object] | None:
        return None if must_spawn_apart(self._node, self._arrays.effects) else repeater(self._arrays, self._node)

    def spawn(self, turn: Turn, variables: dict[ir.Variable, Value], count: float, key: int) -> int:
        """Gives the last entity made."""
        node, total, last = self._node, max(math.floor(count), 0), -1
        check_room(turn.world, float(total))
        if total >= SPAWN_ARRAYS_FROM and self._many:
            return cast(int, item(cast(Value, self._many(Frame(turn, variables, 1, turn.rank), total, key)), -1))
        for index in range(total):
            variables[node.birth], variables[node.index] = randomness.mix(key, index), float(index)
            last = cast(int, self._one(turn, variables))
            if turn.log is not None:
                turn.change(channel_of(node), node, 1, turn.rank, last)
        return last


def _may_destroy(node: ir.Node) -> bool:
    return isinstance(node, ir.Destroy | ir.Doom | flow.Invoke | flow.Resume) or (
        isinstance(node, ir.Call) and node.function.action
    )


def _conjuncts(condition: ir.Expression) -> Sequence[ir.Expression]:
    return condition.parts if isinstance(condition, ir.Logical) and not condition.stop_at else [condition]
