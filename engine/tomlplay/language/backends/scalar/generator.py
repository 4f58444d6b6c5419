"""Writes the Python for each node."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Protocol, TypeVar, cast

from tomlplay.base import randomness
from tomlplay.ecs.budget import ITEMS_PER_STEP
from tomlplay.ecs.census import LOCAL
from tomlplay.ecs.values import shown
from tomlplay.language.analysis import costs
from tomlplay.language.analysis.effects import Effects, accesses_of, subject_of
from tomlplay.language.analysis.integers import Integers
from tomlplay.language.analysis.invariants import running_totals
from tomlplay.language.analysis.magnitudes import Magnitudes
from tomlplay.language.analysis.ownership import Aliases
from tomlplay.language.analysis.planning import is_shared
from tomlplay.language.backends import plugins
from tomlplay.language.backends.scalar import collections, loops, texts
from tomlplay.language.backends.scalar.emitter import Emitter, Term, Terms, parts_of
from tomlplay.language.backends.scalar.fields import Addressing, LongLoop
from tomlplay.language.backends.scalar.meter import Meter
from tomlplay.language.backends.scalar.numbering import Numbering
from tomlplay.language.backends.scalar.values import Writer, unpacked
from tomlplay.language.backends.spawning import Maker
from tomlplay.language.backends.turns import ANYONE, channel_of, site_key
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import defined_variables, free_variables, has_loop, walk
from tomlplay.language.library import data, operators
from tomlplay.language.library.data import ListItem
from tomlplay.language.library.operations import Operation
from tomlplay.language.library.strings import CHARACTERS_PER_STEP
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.types import EntityType

T = TypeVar("T")

_DEEPEST_ELIF = 24  # CPython nests an `elif` in the `else` before it, and its compiler recurses on that
_DEEPEST_TRY = 3  # loops; CPython nests only 20 loops and `try` blocks
_MAY_SEARCH = ir.Query, ir.Spawn, ir.Make, flow.Invoke, flow.Resume
_SIMPLE = ir.Assign, ir.Evaluate, ir.SetVar, ir.SetField
_ON_INTEGERS: dict[Operation, Callable[[Term, Term], Term]] = {
    operators.ADD: operator.add,
    operators.SUBTRACT: operator.sub,
    operators.MULTIPLY: operator.mul,
    operators.FLOOR_DIVIDE: operator.floordiv,
    operators.REMAINDER: operator.mod,
}


class Helpers(Protocol):
    """The functions that generated code calls for what it does not do itself. They take the turn, and variables."""

    effects: Effects

    def reduction(self, node: ir.Reduce) -> object: ...
    def spawn(self, node: ir.Spawn) -> object: ...
    def make(self, node: ir.Make) -> object: ...
    def call(self, writer: Writer, node: flow.Invoke | flow.Resume) -> Term:
        """Writes a call of an action."""


class Generator:
    def __init__(
        self,
        addressing: Addressing,
        helpers: Helpers,
        nodes: list[ir.Node],
        given: Callable[[ir.Variable], Terms],
        deferred: Container[ir.Node] = (),
    ) -> None:
        """`given` reads a variable that none of the `nodes` assigns. `deferred` statements go to the turn's log."""
        analysed = nodes if has_loop(nodes) else []
        self.meter, self.integers, self._magnitudes = Meter(addressing), Integers(analysed), Magnitudes(analysed)
        self.aliases = Aliases(analysed)
        self.emitter: Emitter = addressing.emitter
        self.outputs: Callable[[ir.Variable, Terms], None] | None = None
        self.addressing, self._helpers, self._given, self._deferred = addressing, helpers, given, deferred
        self._turn = self.emitter.parameters["turn"]
        self._temporaries: dict[ir.Variable, Terms] = {}
        self._locals: dict[ir.Variable, Terms] = {}
        self._numbering, self._totals = Numbering(), set[ir.Assign]()
        self._depth = 0
        self.is_watched = self.meter.calls is not None or any(isinstance(node, _MAY_SEARCH) for node in nodes)
        """Whether an index may have to be told of its changes."""

    # Expressions

    def single(self, node: ir.Expression) -> Term:
        return cast(Term, self.value(node))

    def value(self, node: ir.Expression) -> Terms:
        return self.once("value", node, lambda: self._placed_value(node))

    def once(self, purpose: str, node: ir.Expression, write: Callable[[], T]) -> T:
        is_reusable = self.meter.nesting and (purpose == "index" or isinstance(node, ir.Apply))
        key = self._numbering.key(node) if is_reusable else None
        return self.emitter.remember((purpose, key), write) if key else write()

    def _placed_value(self, node: ir.Expression) -> Terms:
        outer, self.emitter.span = self.emitter.span, node.span
        if self.meter.is_repeated and (steps := costs.steps_of(node)):
            self.meter.charge(steps)
        value = self.integer(node) * 1.0 if self._is_computed_integer(node) else self._value(node)
        for part in parts_of(value):
            part.is_finite = True  # as every value of the language is
            part.is_harmless |= isinstance(node, ir.Load | ir.Apply) and self._magnitudes.is_harmless(node)
        self.emitter.span = outer
        return value

    def _is_computed_integer(self, node: ir.Expression) -> bool:
        return isinstance(node, ir.Load | ir.Apply | flow.Use) and self.integers.gives(node)

    def integer(self, node: ir.Expression) -> Term:
        return self.once("integer", node, lambda: self._integer(node))

    def _integer(self, node: ir.Expression) -> Term:
        outer, self.emitter.span = self.emitter.span, node.span
        match node:
            case ir.Constant(value=float(number)):
                term = self.emitter.term(int(number))
            case ir.Load():
                term = self.emitter.read(cast(Term, self.local(node.variable)))
            case flow.Use():
                term = collections.use(self, node)
            case _:
                assert isinstance(node, ir.Apply)
                left, right = map(self.integer, node.arguments)
                if node.operation in (operators.FLOOR_DIVIDE, operators.REMAINDER):
                    self.emitter.refuse(right == 0, "division by zero")
                term = _ON_INTEGERS[node.operation](left, right)
        term.is_finite = term.is_harmless = True
        self.emitter.span = outer
        return term

    def _operands(self, node: ir.Apply) -> list[Terms]:
        """An int need not be made a float to be compared, or to meet one."""
        whole = [self.integers.gives(each) for each in node.arguments]
        if not (node.operation in operators.COMPARISONS or (node.operation in _ON_INTEGERS and not all(whole))):
            return [self.value(each) for each in node.arguments]
        keeps = [
            it and (all(whole) or not isinstance(each, ir.Constant))
            for each, it in zip(node.arguments, whole, strict=True)
        ]
        return [self.integer(each) if it else self.value(each) for each, it in zip(node.arguments, keeps, strict=True)]

    def _value(self, node: ir.Expression) -> Terms:
        emitter, addressing = self.emitter, self.addressing
        match node:
            case ir.Constant(value=tuple((x, y))):
                return emitter.term(x), emitter.term(y)
            case ir.Constant():
                return emitter.term(node.value)
            case ir.Load():
                return self.load(node.variable)
            case ir.Apply(operation=ListItem() as operation, arguments=[ir.Constant(value=int(number)), index]):
                return unpacked(collections.data_item(self, operation.lists.items_of(number), index), node.type)
            case ir.Apply(operation=data.CONTAINS, arguments=[ir.Expression(type=types.TEXT) as text, piece]):
                searched = self.meter.weighed(self.single(text), CHARACTERS_PER_STEP)
                return searched.contains(self.single(piece))
            case ir.Apply():
                return cast(Terms, node.operation.define(emitter, *self._operands(node)))
            case flow.Use():
                return unpacked(collections.use(self, node), node.type)
            case flow.Do():
                self.block(node.body)
                return self.value(node.result)
            case flow.Invoke() | flow.Resume():
                result = self._helpers.call(self, node)
                addressing.after_growth()
                return unpacked(result, node.type)
            case ir.WorldValue(name="pointer"):
                return unpacked(addressing.world.dot("pointer"), node.type)
            case ir.WorldValue(name=name):
                return addressing.constant_in_turn(name, lambda: addressing.world.dot(name))
            case ir.ReadVar():
                return addressing.read_var(node.var, node.type)
            case ir.ReadField(source=place):
                row = self._owner(place)
                first = addressing.read(place, row, place.axis or 0)
                return (first, addressing.read(place, row, 1)) if node.type.paired else first
            case ir.Axis():
                return parts_of(self.value(node.vector))[node.axis]
            case ir.Show() | ir.Join():
                return texts.write_text(self, node)
            case ir.RandomKey():
                return self._random_key(node)
            case ir.FindEntity():
                return addressing.find(self.single(node.id))
            case ir.EntityId() | ir.PrefabOf() | ir.Alive() | ir.IsA() | ir.Present() | ir.Narrow() | ir.Destroy():
                return self._of_entity(node, self.single(node.entity), _is_present(node.entity))
            case ir.Let():
                self.block(node.assignments)
                return self.value(node.body)
            case ir.Logical():
                return self._logical(node)
            case ir.Conditional():
                return self._choice(node, self.single(node.test), [node.otherwise, node.then])
            case ir.Switch():
                return self._choice(node, self.single(node.selector), node.branches)
            case ir.Reduce(reduction="count") if family := node.query.whole_family:
                return addressing.count(family)
            case ir.Reduce(reduction="rows") if family := node.query.whole_family:
                return self.meter.weighed(addressing.rows(family), ITEMS_PER_STEP)
            case ir.Reduce(query=ir.Query(source=types.Family(), assignments=[_, *_]) as query) if not is_shared(query):
                self.block(query.assignments)
                return self._value(replace(node, query=replace(query, assignments=())))
            case ir.Reduce():
                return unpacked(self._helped(node, self._helpers.reduction(node), self._variables(node)), node.type)
            case ir.Call() if not node.function.ordered:
                return self._call(node)
            case ir.Call() | ir.Emit():
                return self._in_order(node, *[self.value(each.value) for each in node.arguments])
            case ir.Spawn():
                return self._spawn(node)
            case ir.Make():
                return self._helped(node, self._helpers.make(node), self._variables(node))
        raise AssertionError(f"no scalar code for {node.__class__.__name__}")

    def _helped(self, node: ir.Node, helper: object, *given: object) -> Term:
        """The actions that a helper calls count as inside the one that is running."""
        emitter, turn = self.emitter, self._turn
        if self.meter.calls is None or not any(isinstance(each, flow.Invoke) for each in walk(node)):
            return emitter.call(helper, turn, *given)
        emitter.assign(outer := emitter.variable("t"), turn.dot("calls"))
        emitter.set_attribute(turn, "calls", self.meter.calls)
        result = emitter.call(helper, turn, *given)
        emitter.set_attribute(turn, "calls", outer)
        return result

    def local(self, variable: ir.Variable) -> Terms:
        if variable not in self._locals:
            self._locals[variable] = self.emitter.variables(LOCAL, variable.type.paired)
        return self._locals[variable]

    def load(self, variable: ir.Variable) -> Terms:
        if self.integers.holds(variable):
            return cast(Term, self.local(variable)) * 1.0
        if variable in self._locals:
            x, *y = map(self.emitter.read, parts_of(self._locals[variable]))
            return (x, y[0]) if y else x
        if variable in self._temporaries:
            return self._temporaries[variable]
        return self.emitter.remember(variable, lambda: self._given(variable))

    def _variables(self, node: ir.Node, *but: ir.Variable) -> Term:
        """A dict of those that a node reads."""
        read = [variable for variable in free_variables(node) if variable not in but]
        given = [part for variable in read for part in (variable, self.load(variable))]
        return self.emitter.compute(lambda *each: ast.Dict(list(each[::2]), list(each[1::2])), *given)

    def _owner(self, place: ir.FieldOf) -> Term:
        self.addressing.require(place, row := self.single(place.owner))
        return row

    def _adder(self, amount: ir.Expression) -> Callable[[Term], Term]:
        """Works the amount out now, and gives what adds it."""
        if isinstance(amount, ir.Apply) and amount.operation is operators.NEGATIVE:
            less = self.single(amount.arguments[0])
            return lambda old: self.emitter.finite(old - less)
        more = self.single(amount)
        return lambda old: self.emitter.finite(old + more)

    def _random_key(self, node: ir.RandomKey) -> Term:
        emitter, addressing = self.emitter, self.addressing
        key = addressing.constant_in_turn(node.site, lambda: emitter.pure_call(site_key, addressing.world, node.site))
        for salt in (
            self.single(node.key),
            *(addressing.identity("births", self.single(each)) for each in node.entities),
        ):
            key = emitter.pure_call(randomness.mix, key, salt)
        for turn in node.turns:
            count = self.integer(turn) if self.integers.gives(turn) else emitter.pure_call(int, self.single(turn))
            key = emitter.pure_call(randomness.mix, key, count)
        return key

    def _of_entity(self, node: ir.Expression, row: Term, present: bool) -> Term:
        emitter, addressing = self.emitter, self.addressing

        def holds(test: Callable[[], Term]) -> Term:
            return test() if present else emitter.both(row >= 0, test)

        def is_a(family: types.Family) -> Term:
            return emitter.look_up(family.mask, addressing.identity("prefabs", row))

        match node:
            case ir.EntityId():
                stored = (
                    addressing.identity("ids", row)
                    if present
                    else emitter.pure_call(addressing.storage.dot("id_of"), row)
                )
                return stored * 1.0 if node.type is types.NUMBER else stored
            case ir.PrefabOf():
                return addressing.identity("prefabs", row)
            case ir.Alive():
                return holds(lambda: addressing.identity("alive", row))
            case ir.IsA(family=family):
                return holds(lambda: is_a(family))
            case ir.Present():
                emitter.refuse(row < 0, node.refusal, node.hint)
            case ir.Narrow(family=family):
                emitter.refuse(holds(lambda: emitter.negate(is_a(family))), node.refusal)
            case _:
                emitter.span = emitter.outermost  # a limit that it passes is the whole rule's doing
                emitter.call(addressing.world.dot("internal").dot("destroy_row"), row)
                addressing.after_loss()
        return row

    def _logical(self, node: ir.Logical) -> Term:
        """One `if` after another, since nesting them would not do for thousands of parts."""
        emitter = self.emitter
        if not node.parts:
            return emitter.term(not node.stop_at)
        emitter.assign(result := emitter.variable("t"), self.value(node.parts[0]))
        for part in node.parts[1:]:
            with emitter.branch(emitter.negate(result) if node.stop_at else result):
                emitter.assign(result, self.value(part))
        return emitter.copy(result)

    def conjuncts(self, test: ir.Expression, most: int) -> Iterator[Term]:
        """The parts of an `and`, each written only once it is asked for, so that the caller can branch between them."""
        if isinstance(test, ir.Let):
            self.block(test.assignments)
            yield from self.conjuncts(test.body, most)
        elif isinstance(test, ir.Logical) and not test.stop_at and 0 < len(test.parts) <= most:
            for part in test.parts:
                yield from self.conjuncts(part, most // len(test.parts))
        else:
            yield self.single(test)

    def _choice(self, node: ir.Expression, selector: Term, branches: Sequence[ir.Expression]) -> Terms:
        """Finds the branch by halving. A bool selects as 0 or 1."""
        emitter, result = self.emitter, self.emitter.variables("t", node.type.paired)

        def among(low: int, high: int) -> None:
            if high - low == 1:
                value = self.value(branches[low])
                if node.type is not types.NOTHING:
                    emitter.assign(result, value)
                return
            middle = (low + high) // 2
            with emitter.branch(selector if len(branches) == 2 else selector >= middle) as rest:
                among(middle, high)
            with emitter.otherwise(rest):
                among(low, middle)

        among(0, len(branches))
        return emitter.term(None) if node.type is types.NOTHING else emitter.copies(result)

    def _call(self, node: ir.Call) -> Terms:
        emitter, world, call = self.emitter, self.addressing.world, plugins.plugin_call(node)
        given = [self.value(each.value) for each in node.arguments]
        if node.function.vectorized:
            result = emitter.call(call.for_one_lane, world, *given)
        else:
            keywords = {
                each.name: self._argument(each.value, value) for each, value in zip(node.arguments, given, strict=True)
            }
            emitter.set_attribute(world, "place", call.place)
            result = emitter.call(node.function.run, *[world] * call.signature.takes_world, **keywords)
            if call.signature.result is types.BOOL:
                result = emitter.call(bool, result)
            elif call.signature.result is not types.NOTHING:
                result = emitter.call(call.result, world, result)
        self._after_call(node)
        return unpacked(result, node.type)

    def _after_call(self, node: ir.Call) -> None:
        self.addressing.after_growth()
        accesses = accesses_of(node, self._helpers.effects.game) if self.is_watched else ()
        self._tell(dict.fromkeys(each.resource for each in accesses if each.mode != "read"), ANYONE)

    def _tell(self, resources: Collection[str], row: Term | int) -> None:
        if self.is_watched and resources:
            with self.emitter.branch(self._turn.dot("watchers")):
                for resource in resources:
                    self.emitter.call_method(self._turn, "tell", resource, row)

    def _write(self, place: ir.FieldOf, row: Term, value: Terms) -> None:
        self.addressing.write(place, row, value)
        self._tell([place.field.key], row)

    def _argument(self, node: ir.Expression, value: Terms) -> object:
        if node.type.paired or isinstance(node.type, EntityType | types.Symbol | CollectionType):
            if isinstance(node, ir.Constant) and not isinstance(node.type, EntityType):
                return shown(node.type, node.value)
            return self.emitter.call(plugins.argument, self.addressing.world, node.type, value)
        return value

    def _in_order(self, node: ir.Node, *values: Terms) -> Term:
        turn = self._turn
        result = self.emitter.call(turn.dot("change"), channel_of(node), node, 1, turn.dot("rank"), *values)
        if isinstance(node, ir.Call):
            self._after_call(node)
        return result

    def _spawn(self, node: ir.Spawn) -> Term:
        count, key = self.value(node.count) if node.count else 1.0, self.value(node.key)
        variables = self._variables(node.make, node.birth, node.index)
        last = self._helped(node, self._helpers.spawn(node), variables, count, key)
        self.addressing.after_growth()
        return last

    def make(self, node: ir.Make, maker: Maker) -> Term:
        """The code of the function that `Helpers.make` gives."""
        emitter, template = self.emitter, node.template
        given, birth = [self.value(each.value) for each in node.given], self.value(node.birth)
        self._temporaries |= {template.birth: birth, template.index: self.value(node.index)}
        early = [self.value(each.value) for each in maker.early]
        row = self._temporaries[template.itself] = emitter.call(
            maker.add, self.addressing.world, 1, birth, *given, *early
        )
        self.addressing.after_growth()
        for each in maker.late:
            emitter.call(self.addressing.storage.dot("write"), each.field, row, self.value(each.value), initial=True)
            self._tell([each.field.key], row)
        return row

    # Statements

    def block(self, statements: Sequence[ir.Statement]) -> None:
        for node in statements:
            outer, self.emitter.span = self.emitter.span, node.span
            self._statement(node)
            if isinstance(node, _SIMPLE) and not self.meter.is_repeated and costs.grows(node):
                self.meter.charge(1)
            self.emitter.span = outer

    def _statement(self, node: ir.Statement) -> None:
        addressing = self.addressing
        match node:
            case ir.Assign() if self.integers.holds(node.variable):
                self.assign(node.variable, self.integer(node.value), as_local=True)
            case ir.Assign(value=ir.Apply(operation=operation, arguments=[old, amount])) if node in self._totals:
                self.assign(node.variable, _ON_INTEGERS[operation](self.single(old), self.single(amount)))
            case ir.Assign():
                self.assign(node.variable, self.value(node.value))
            case flow.For() | flow.While():
                self._loop(node)
            case flow.Break() | flow.Continue():
                self.emitter.do(ast.Break if isinstance(node, flow.Break) else ast.Continue)
            case flow.Return():
                self.emitter.do(ast.Return, self.value(node.value) if node.value else None)
            case flow.Suspend():
                given = [self.value(each) for each in node.values]
                self.emitter.call(self._turn.dot("suspend_one"), node, *given)
            case ir.Evaluate():
                self.value(node.action)
            case ir.SetVar(value=value) | ir.AddToVar(amount=value) if node in self._deferred:
                self._in_order(node, self.value(value))
            case ir.SetVar():
                addressing.set_var(node.var, node.value.type, self.value(node.value))
            case ir.AddToVar():
                add = self._adder(node.amount)
                addressing.set_var(node.var, types.NUMBER, add(cast(Term, addressing.read_var(node.var, types.NUMBER))))
            case ir.SetField(target=place):
                new = self.value(node.value)
                self._write(place, self._owner(place), new)
            case ir.AddToField(target=place) if node in self._deferred:
                self._in_order(node, self._owner(place), self.single(node.amount))
            case ir.AddToField(target=place):
                row, add = self._owner(place), self._adder(node.amount)
                self._write(place, row, add(addressing.read(place, row, place.axis or 0)))
            case ir.Doom():
                cast(LongLoop, addressing).doom(self.single(node.entity))
            case ir.Tally():
                cast(LongLoop, addressing).tally(node.prefab, node.amount)
            case ir.If():
                self._if(node)

    def assign(self, variable: ir.Variable, value: Terms, *, as_local: bool = False) -> None:
        self._numbering.assigned([variable])
        if as_local or variable.role is ir.Role.LOCAL or variable in self._locals:
            self.emitter.assign(self.local(variable), value)
        elif variable.role is ir.Role.OUTPUT and self.outputs:
            self.outputs(variable, value)
        else:
            self._temporaries[variable] = value

    def _loop(self, node: flow.Loop) -> None:
        """A running total is tested for overflow once, however the loop ends."""
        emitter, nodes = self.emitter, walk(node)
        found = running_totals(nodes) if self.meter.nesting < _DEEPEST_TRY else []
        totals = [each for each in found if each not in self._totals and not self.integers.holds(each.variable)]
        self._totals.update(totals)
        self._numbering.assigned(changing := defined_variables(nodes))
        with self.addressing.around_loop(nodes), ExitStack() as guarded:
            ending = guarded.enter_context(emitter.attempt()) if totals else []
            loops.write_loop(self, node)
        self._numbering.assigned(changing)
        self._totals.difference_update(totals)
        with emitter.finish_with(ending):
            for each in totals:
                total, emitter.span = cast(Term, self.load(each.variable)), each.value.span
                total.is_finite = False
                emitter.finite(total)

    def _if(self, node: ir.If) -> None:
        emitter, outer = self.emitter, self._depth
        self._depth += len(node.arms)
        if len(node.arms) == 1 and not node.otherwise:
            with ExitStack() as nested:
                for holds in self.conjuncts(node.arms[0].test, _DEEPEST_ELIF - self._depth):
                    nested.enter_context(emitter.branch(holds))
                    self._depth += 1
                self.block(node.arms[0].body)
        elif len(node.arms) == 1 or self._depth < _DEEPEST_ELIF:
            with ExitStack() as nested:
                for arm in node.arms:
                    with emitter.branch(self.single(arm.test)) as rest:
                        self.block(arm.body)
                    nested.enter_context(emitter.otherwise(rest))
                self.block(node.otherwise)
        else:
            emitter.assign(undecided := emitter.variable("undecided"), True)
            for arm in node.arms:
                with emitter.branch(undecided), emitter.branch(self.single(arm.test)):
                    emitter.assign(undecided, False)
                    self.block(arm.body)
            with emitter.branch(undecided):
                self.block(node.otherwise)
        self._depth = outer


def _is_present(entity: ir.Expression) -> bool:
    return subject_of(entity) is not None or isinstance(entity, ir.Present)
