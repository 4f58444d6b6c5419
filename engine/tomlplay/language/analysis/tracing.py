"""Follows values through the IR, to give each place the `Flow` that `constants.Solver` works out."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import cast

from tomlplay.base import symbols
from tomlplay.base.faults import Fault
from tomlplay.ecs.plan import GamePlan
from tomlplay.language.analysis import contents
from tomlplay.language.analysis.constants import (
    UNKNOWN,
    CallSite,
    Computed,
    Flow,
    Flows,
    Literal,
    Narrowest,
    OneOf,
    Site,
    Stored,
    Unknown,
    Use,
)
from tomlplay.language.analysis.effects import subject_of
from tomlplay.language.ir import flow as control
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import children, deep_recursion, defined_variables, walk
from tomlplay.language.ir.units import Unit
from tomlplay.language.library import intrinsics, operators
from tomlplay.language.library.data import ListItem, Membership, TableField
from tomlplay.language.library.maths import Sampling
from tomlplay.language.library.names import NameTest
from tomlplay.language.library.operators import Conversion, Lookup
from tomlplay.language.library.signatures import signature_of
from tomlplay.language.library.text import joined
from tomlplay.language.syntax.source import Span
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, ListType
from tomlplay.schema.declarations import Field, Home


@deep_recursion()
def trace_units(game: GamePlan, scenes_of: Mapping[Unit, Iterable[str | None]]) -> Flows:
    flows = Flows()
    for unit, scenes in scenes_of.items():
        for scene in scenes:
            tracer = _Tracer(game, flows, scene, unit.starts)
            for node, guarded in unit.parts:
                tracer.trace(node, guarded)
            flows.latent += [(scene, fault) for fault in unit.latent]
            if not (tracer.depends_on_scene or unit.latent):
                break
    return flows


@deep_recursion()
def flow_of(game: GamePlan, value: ir.Expression, scene: str | None) -> Flow:
    """Of an expression that reads no local."""
    return _Tracer(game, Flows(), scene).trace(value, False)


@deep_recursion()
def trace_spawn(
    game: GamePlan, flows: Flows, template: ir.Template, scene: str | None, given: Mapping[Field, Flow]
) -> None:
    """Note the first values of an entity."""
    for field, flow in _first_values(game, flows, template, scene).items():
        flows.write(field, given.get(field, flow), template.family, initial=True)


def _first_values(game: GamePlan, flows: Flows, template: ir.Template, scene: str | None) -> dict[Field, Flow]:
    if (template, scene) not in flows.first_values:
        tracer = _Tracer(game, Flows(shared=flows.shared), scene, "entity")
        flows.first_values[template, scene] = {
            each.field: tracer.trace(each.value, False)
            for each in (*template.constants, *template.early, *template.late)
            if each.field.home is Home.VAR or each.field.type is types.TEXT or isinstance(each.field.type, types.Symbol)
        }
    return flows.first_values[template, scene]


def _is_followed(node: ir.Expression) -> bool:
    """No name is made of a bool or a vector."""
    return node.type is not types.BOOL and not node.type.paired


class _Tracer:
    def __init__(self, game: GamePlan, flows: Flows, scene: str | None, starts: str = "") -> None:
        self.depends_on_scene = False
        self._game, self._flows, self._scene, self._starts = game, flows, scene, starts
        self._variables: dict[ir.Variable, Flow] = {}
        self._stands_for: dict[ir.Variable, ir.Expression] = {}
        """The collection that each temporary holds."""
        self._traced: dict[ir.Node, Flow] = {}

    def trace(self, node: ir.Node, guarded: bool) -> Flow:
        """`guarded` says that the node runs only if some condition holds."""
        if isinstance(node, ir.Load):
            variable = node.variable
            if variable.is_item or (isinstance(node.type, CollectionType) and not variable.event):
                return Stored(self._local(variable))
            if variable.event:
                return Stored(("event", variable.event, variable.name))
            return (
                Unknown(variable.name) if variable.role is ir.Role.PROVIDED else self._variables.get(variable, UNKNOWN)
            )
        if node not in self._traced:  # a value can be a part of its unit and also of a larger one
            is_value = isinstance(node, ir.Expression)
            self._traced[node] = self._expression(node, guarded) if is_value else self._other(node, guarded)
        return self._traced[node]

    def _site(self, span: Span, guarded: bool) -> Site:
        self.depends_on_scene = True
        return Site(span.place, self._scene, guarded)

    def _var(self, var: ir.VarName) -> Hashable:
        self.depends_on_scene |= var.in_scene
        return "var", self._scene if var.in_scene else None, var.name

    def _local(self, variable: ir.Variable) -> Hashable:
        """One that holds a collection, which is followed with no regard to order."""
        return variable, self._scene

    def _in_turn(self, nodes: Iterable[ir.Node], guarded: bool) -> bool:
        """Each is a condition of those after it. Gives whether what follows them all is guarded."""
        for node in nodes:
            self.trace(node, guarded)
            guarded = True
        return guarded

    def _expression(self, node: ir.Node, guarded: bool) -> Flow:
        match node:
            case ir.Data():
                return self._flows.shared.setdefault(node, Literal(node.value, node.span.place, node.places))
            case ir.Constant(type=CollectionType()):
                return contents.written(node.type, node.value)
            case control.Use():
                return self._used(node, [self.trace(each, guarded) for each in node.arguments])
            case ir.Constant(origin=None):
                return Literal(node.value, node.span.place if node.type is types.TEXT else None)
            case ir.Constant(origin=ir.Expression() as origin):
                flow = self.trace(origin, guarded)
                return Literal(node.value) if flow is UNKNOWN else flow
            case ir.ReadVar(var=var):
                return Stored(self._var(var), initial=self._starts == ("scene" if var.in_scene else "game"))
            case ir.ReadField(source=source):
                self.trace(source, guarded)
                # Systems change components, but leave vars to the rules.
                if source.field.home is not Home.VAR or source.field.type.paired:
                    return UNKNOWN
                owner = subject_of(source.owner)
                return Stored(source.field, source.holders, owner is not None and owner.role is ir.Role.NEWBORN)
            case ir.Apply():
                return self._applied(node, guarded)
            case ir.Show(formatter=formatter) if formatter:
                return Computed(formatter, (self.trace(node.value, guarded),))
            case ir.Join():
                pieces = tuple(self.trace(each, guarded) for each in node.pieces)
                return Computed(lambda *texts: joined(self._game.limits, texts), pieces)
            case ir.Let() | control.Do():
                return [self.trace(each, guarded) for each in children(node)][-1]
            case ir.Logical():
                self._in_turn(node.parts, guarded)
                return UNKNOWN
            case ir.Conditional():
                self.trace(node.test, guarded)
                return OneOf((self.trace(node.otherwise, True), self.trace(node.then, True)))
            case ir.Switch():
                self.trace(node.selector, guarded)
                return OneOf(tuple(self.trace(branch, guarded) for branch in node.branches))
            case ir.Call(function=function):
                arguments = {each.name: self.trace(each.value, guarded) for each in node.arguments}
                site, types_given = self._site(node.span, guarded), {it.name: it.value.type for it in node.arguments}
                as_given = {each.name: _with_prefab_names(arguments[each.name], each.value) for each in node.arguments}
                self._flows.calls.setdefault(function.name, []).append(
                    CallSite(site, as_given, types_given, function.plugin)
                )
                self._note_scene_vars(node, arguments)
                return Unknown(function.name)
            case ir.Emit():
                for each in node.arguments:
                    self._flows.write(("event", node.event, each.name), self.trace(each.value, guarded))
            case control.Invoke():
                for parameter, passed in zip(node.routine.parameters, node.arguments, strict=True):
                    key = self._local(parameter) if isinstance(parameter.type, CollectionType) else parameter
                    self._flows.write(key, self.trace(passed, guarded))
            case ir.Make():
                self.depends_on_scene = True
                given = {each.field: self.trace(each.value, guarded) for each in node.given}
                trace_spawn(self._game, self._flows, node.template, self._scene, given)
        return self._other(node, guarded)

    def _note_scene_vars(self, node: ir.Call, arguments: Mapping[str, Flow]) -> None:
        if signature_of(node.function.run).sets_scene_vars:
            scene, *given = node.arguments
            is_known = isinstance(scene.value, ir.Constant)
            for target in (
                [symbols.NAMES[cast(int, cast(ir.Constant, scene.value).value)]] if is_known else self._game.scenes
            ):
                for each in given:
                    self._flows.write(("var", target, each.name), arguments[each.name])

    def _used(self, node: control.Use, given: list[Flow]) -> Flow:
        if change := contents.change_by(node, given):
            self._gain(*change)
        return contents.result_of(node, given)

    def _gain(self, holder: ir.Expression, gained: Flow) -> None:
        match holder:
            case ir.ReadVar():
                self._flows.write(self._var(holder.var), gained)
            case ir.ReadField(source=source):
                self._flows.write(source.field, gained, source.holders)
            case ir.Load():
                self._flows.write(self._local(holder.variable), gained)
                if holder.variable in self._stands_for:
                    self._gain(self._stands_for[holder.variable], gained)
            case control.Use(intrinsic=intrinsics.ITEM, arguments=[outer, key]):
                self._gain(outer, contents.held(gained, contents.key_of(outer.type, key)))

    def _applied(self, node: ir.Apply, guarded: bool) -> Flow:
        operation, arguments = node.operation, node.arguments
        operands = tuple(self.trace(each, guarded) for each in arguments)
        match operation:
            case Lookup():
                self._flows.uses.append(
                    Use(self._site(node.span, guarded), operands[0], operation.run, operation.category)
                )
            case Membership():
                members = self._any_of(operation.members, operands[0])
                self._flows.compare(self._site(node.span, guarded), operands[1], members)
                if operation.table:
                    self._flows.sought.setdefault(operation.table, []).append(operands[1])
            case operators.EQUAL | operators.UNEQUAL:
                left, right = (self.trace(_unconverted(each), guarded) for each in arguments)
                self._flows.compare(self._site(_unconverted(arguments[1]).span, guarded), left, right)
            case NameTest():
                site = self._site(arguments[0].span, guarded)
                self._flows.compare(site, Unknown(operation.naming.field.key), operands[0])
            case Sampling():
                return Computed(operation.outcomes, operands[1:], many=True)
        constants = [each.value for each in arguments if isinstance(each, ir.Constant)]
        if len(constants) == len(arguments) and not guarded:
            try:
                operation.run(*constants)
            except Fault as fault:  # as in `1 / 0`
                self._flows.latent.append((self._site(node.span, guarded).scene, fault.at(node.span.place)))
        if not _is_followed(node):
            return UNKNOWN
        flow = Computed(operation.run, operands)
        if isinstance(operation, ListItem) and not isinstance(arguments[1], ir.Constant):
            # The items of a list are meant for one use, whichever the game has got to so far. A table's need not be.
            wide = self._any_of(operation.lists.items_of, operands[0])
            return wide if arguments[0].type is operation.lists else Narrowest(flow, wide)
        return replace(flow, conditional=True) if isinstance(operation, TableField) and operation.has_flag else flow

    def _any_of(self, members: Callable[[int], object], whole: Flow) -> Flow:
        return self._flows.shared.setdefault((members, whole), Computed(members, (whole,), many=True))

    def _other(self, node: ir.Node, guarded: bool) -> Flow:
        flows = self._flows
        match node:
            case ir.Assign() if node.variable.is_item or isinstance(node.variable.type, CollectionType):
                flows.write(self._local(node.variable), self.trace(node.value, guarded))
                if node.variable.role is ir.Role.TEMPORARY:
                    self._stands_for[node.variable] = node.value
            case ir.Assign():
                self._variables[node.variable] = self.trace(node.value, guarded)
            case ir.SetVar(value=value):
                is_timer = bool(self._starts) and value.type is types.TIMER  # it counts down by itself
                flow = self.trace(value, guarded)
                flows.write(self._var(node.var), UNKNOWN if is_timer else flow, initial=bool(self._starts))
            case ir.AddToVar():
                flows.write(self._var(node.var), UNKNOWN)
            case ir.SetField(target=target):
                flow, site = self.trace(node.value, guarded), self._site(node.span, guarded)
                flows.write(target.field, flow, target.holders, site=site)
            case ir.AddToField(target=target):
                flows.write(target.field, UNKNOWN, target.family)
            case ir.Template():
                _first_values(self._game, flows, node, self._scene)
            case ir.If():
                self._branches(node, guarded)
            case ir.Query():
                for each in children(node)[: -1 - len(node.filters)]:
                    self.trace(each, guarded)
                self.trace(node.element, self._in_turn(node.filters, guarded))
            case ir.MatchLoop():
                guarded = self._in_turn(node.conditions, guarded)
            case control.Routine():
                self._variables |= {parameter: Stored(parameter) for parameter in node.parameters}
            case control.For() | control.While():
                self._loop(node)
        for child in children(node):
            self.trace(child, guarded)
            guarded = guarded or (
                isinstance(child, ir.If) and any(isinstance(it, control.Return) for it in walk(child))
            )
        return UNKNOWN

    def _loop(self, node: control.For | control.While) -> None:
        """What it assigns can have the value of any earlier turn."""
        changing = dict.fromkeys(defined_variables(walk(node)), UNKNOWN)
        self._variables |= changing
        for variable, source in zip(node.variables, node.sources, strict=True) if isinstance(node, control.For) else ():
            if isinstance(source, ir.Expression) and isinstance(source.type, ListType):
                item = self._variables[variable] = contents.taken(self.trace(source, True))
                self._flows.write(self._local(variable), item)
        for child in children(node):
            self.trace(child, True)
        self._variables |= changing

    def _branches(self, node: ir.If, guarded: bool) -> None:
        before, ends = self._variables, []
        self._in_turn((arm.test for arm in node.arms), guarded)
        for body in (*(arm.body for arm in node.arms), node.otherwise):
            self._variables = dict(before)
            for statement in body:
                self.trace(statement, True)
            ends.append(self._variables)
        self._variables = before | {each: OneOf(tuple(end.get(each, UNKNOWN) for end in ends)) for each in node.merged}


def _unconverted(node: ir.Expression) -> ir.Expression:
    """A side of a comparison as it is written."""
    while isinstance(inner := node.origin if isinstance(node, ir.Constant) else node, ir.Apply):
        if not isinstance(inner.operation, Conversion):
            break
        node = inner.arguments[0]
    return node


def _with_prefab_names(flow: Flow, node: ir.Expression) -> Flow:
    """Prefabs flow as codes, but a function is given their names."""

    def name_of(value: int | str) -> str:
        return value if isinstance(value, str) else symbols.NAMES[value]

    if node.type != types.PREFAB:
        return flow
    return Literal(name_of(flow.value), node.span.place) if isinstance(flow, Literal) else Computed(name_of, (flow,))
