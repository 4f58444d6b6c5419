"""Calls of the functions and actions that plugins add, typed by their annotations."""

from __future__ import annotations

import ast
import inspect
import typing
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np

from tomlplay.base.faults import Fault, Place
from tomlplay.ecs.events import join
from tomlplay.ecs.registry import Function, Uses
from tomlplay.ecs.views import Group, shown, storable
from tomlplay.ecs.world import World
from tomlplay.language import expressions
from tomlplay.language.coercion import blamed, coerce, plain
from tomlplay.language.effects import ALIVE, ANYTHING, BORN, Access, var_resource
from tomlplay.language.flow import Call, Unknown
from tomlplay.language.forms import arguments, name_of, written_name
from tomlplay.language.frames import (
    Frame,
    Part,
    Run,
    finite,
    gather,
    item,
    lane_count,
    rank_order,
    refuse,
    rows_of,
    rows_with,
    spread,
    take,
)
from tomlplay.language.scope import Expr, Scope, constant
from tomlplay.schema import types
from tomlplay.schema.declarations import Entity, fields_of, value_type_of
from tomlplay.schema.types import EntityType, Family, ValueType

_DRAW = ValueType("key of chance", np.uint64, 0)
Draw = Annotated[Any, _DRAW]
"""A parameter that callers do not write. It gets a fresh key for `chance.mix` and `chance.fraction` for each call."""


class Members(NamedTuple):
    """What a vectorized function returns to give a group for each of its calls."""

    owners: Any
    """For each member, the index of the call that it belongs to."""
    entities: Group


class Parameter(NamedTuple):
    name: str
    kind: ValueType
    default: Any


class Signature(NamedTuple):
    takes_world: bool
    parameters: list[Parameter]
    result: ValueType | None
    """None for Members."""
    draws: list[str]
    """The names of the Draw parameters, which are not among `parameters`."""


def _kind(annotation: Any) -> ValueType:
    return types.ENTITY if annotation is Group else value_type_of(annotation)


@cache
def signature_of(function: Callable[..., Any]) -> Signature:
    hints = typing.get_type_hints(function, include_extras=True)
    declared = list(inspect.signature(function).parameters.values())
    for name in (*(parameter.name for parameter in declared), "return"):
        if name not in hints:
            raise TypeError(f"{function.__name__} needs a type annotation for '{name}', so that calls can be checked")
    takes_world = bool(declared) and hints[declared[0].name] is World
    parameters = [Parameter(each.name, _kind(hints[each.name]), each.default) for each in declared[takes_world:]]
    result = None if hints["return"] is Members else _kind(hints["return"])
    draws = [each.name for each in parameters if each.kind is _DRAW]
    return Signature(takes_world, [each for each in parameters if each.kind is not _DRAW], result, draws)


def compile_argument(scope: Scope, node: ast.expr, kind: ValueType, what: str) -> Expr:
    """An action, scene or the like can be written bare. Those are named apart from vars, so they come first."""
    place = scope.place(node)
    if isinstance(node, ast.Name) and isinstance(kind, types.Symbol) and kind != types.PREFAB:
        try:
            return coerce(scope, constant(types.TEXT, node.id), kind, place, what)
        except Fault:
            if node.id not in scope.names and node.id not in scope.level.names():
                raise
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub) and isinstance(kind, types.Symbol):
        written_name(scope, node, str(kind))  # gives the fault about a name with a dash
    if kind is types.ANY:
        return plain(scope, expressions.compile_value(scope, node), place)
    return expressions.compile_as(scope, node, kind, what)


def _record_uses(scope: Scope, function: Function, signature: Signature, entities: list[Expr]) -> None:
    accesses, label = scope.unit.accesses, f"{function.name}(...)"
    if function.uses is None and not function.ordered and (signature.takes_world or entities or function.action):
        accesses.append(Access(ANYTHING, "write" if function.action else "read", label=label))
    uses = function.uses or Uses()
    kin = function.name if uses.commutes else ""
    if uses.changes_var:  # its calls keep their order, so only other uses of the var keep matches apart
        var = uses.changes_var(scope.game)
        own_change = Access(var_resource(var), "write", kin=function.name)
        accesses.append(own_change if var else Access(ANYTHING, "write", label=label))
    whole: list[tuple[int | None, Family | None]] = [(None, None)]
    own = [(entity.subject, entity.family) for entity in entities]

    def record(mode: Literal["read", "write"], touched: Sequence[type], subjects: list[Any]) -> None:
        for thing in touched:
            resources = [ALIVE, BORN] if thing is Entity else [thing.__name__]
            if thing in scope.game.app.components.values():
                resources = [field.key for field in fields_of(thing).values()]
            described = "" if thing is Entity else f"{thing.__name__}, through {label}"
            accesses.extend(
                Access(name, mode, subject, family, described, kin)
                for name in resources
                for subject, family in subjects
                # That others are born means nothing to an entity that is passed in.
                if name != BORN or mode == "write" or subjects is whole
            )

    record("read", uses.reads, whole)
    record("write", uses.writes, whole)
    record("read", uses.own_reads, own)
    record("write", uses.own_writes, own)


@dataclass(eq=False, frozen=True)
class _Call:
    function: Function
    signature: Signature
    given: dict[str, Expr]
    place: Place

    def evaluate(self, frame: Frame) -> list[Any]:
        values = [argument.run(frame) for argument in self.given.values()]
        for (name, argument), value in zip(self.given.items(), values, strict=True):
            if isinstance(argument.kind, EntityType) and not argument.present:
                message = f"the '{name}' of {self.function.name}(...) is none, or is gone"
                refuse(value < 0, message, "test it first with alive(...)")
        return values

    def invoke(self, world: World, values: list[Any], count: int | None) -> Any:
        """Call the plugin with single values, or with arrays of `count`."""
        keywords = {}
        for (name, argument), value in zip(self.given.items(), values, strict=True):
            kind = argument.kind
            value = value if count is None else spread(value, count, kind.dtype)
            if isinstance(kind, EntityType):
                keywords[name] = Entity(world.storage.id_of(value)) if count is None else Group(world, value)
            else:
                keywords[name] = shown(kind, value)
        world.place = self.place
        return self.function.run(world, **keywords) if self.signature.takes_world else self.function.run(**keywords)

    def result(self, world: World, returned: Any) -> Any:
        kind = self.signature.result
        if kind is types.NOTHING or kind is None:
            return None
        if isinstance(kind, EntityType):
            return returned.rows if isinstance(returned, Group) else rows_with(world, storable(kind, returned, world))
        stored = storable(kind, returned, world)
        return finite(stored) if kind.dtype is np.float64 else stored

    def run(self, frame: Frame) -> Any:
        world, values, count = frame.world, self.evaluate(frame), frame.size
        if self.function.ordered:
            frame.put_off(_commit_calls, (self, values))
            return None
        if self.function.vectorized:
            result = self.result(world, self.invoke(world, values, count or 1))
            return item(result, 0) if count is None else result
        if count is None or not (self.function.action or lane_count(*values)):
            return self.result(world, self.invoke(world, values, None))
        results = [self.result(world, self.invoke(world, list(row), None)) for row in rows_of(values, count)]
        kind = self.signature.result
        return None if kind is types.NOTHING or kind is None else gather(kind, results)


def _commit_calls(world: World, parts: list[Part]) -> None:
    count, _, (call, values) = parts[0]
    if count > 1 and call.function.vectorized and all(other is call for _, _, (other, _) in parts):
        order, kinds_given = rank_order(parts), [argument.kind for argument in call.given.values()]
        values = [
            take(join([(count, values[number]) for count, _, (_, values) in parts], kind.dtype), order)
            for number, kind in enumerate(kinds_given)
        ]
        calls = [(call, values, len(order))]
    else:
        calls = [(call, list(row), 1) for count, _, (call, values) in parts for row in rows_of(values, count)]
        calls = [calls[index] for index in rank_order(parts).tolist()] if len(calls) > 1 else calls
    for call, values, count in calls:
        try:
            call.invoke(world, values, count if call.function.vectorized else None)
        except Fault as fault:
            raise fault.at(call.place) from None


def _prepare(scope: Scope, call: ast.Call, function: Function) -> _Call:
    signature = signature_of(function.run)
    scope.game.called.add(function.name)
    declared = {parameter.name: parameter for parameter in signature.parameters}
    optional = [name for name, parameter in declared.items() if parameter.default is not inspect.Parameter.empty]
    given = {
        name: compile_argument(scope, node, declared[name].kind, f"the '{name}' of {function.name}(...)")
        for name, node in arguments(scope, call, list(declared), optional).items()
    }
    noted = Call(scope.site(call), {name: value.flow for name, value in given.items()})
    scope.flows.calls.setdefault(function.name, []).append(noted)
    given |= {name: Expr(_DRAW, scope.draw()) for name in signature.draws}
    _record_uses(scope, function, signature, [value for value in given.values() if isinstance(value.kind, EntityType)])
    return _Call(function, signature, given, scope.place(call))


def _with_constants(call: _Call) -> Run:
    """A quicker way to the number or bool of a call such as `held(left)`, which small games make many times a tick."""
    function, takes_world, place = call.function.run, call.signature.takes_world, call.place
    keywords = {name: shown(value.kind, value.value) for name, value in call.given.items()}
    is_bool = call.signature.result is types.BOOL

    def run(frame: Frame) -> Any:
        frame.world.place = place
        try:
            result = function(frame.world, **keywords) if takes_world else function(**keywords)
            return bool(result) if is_bool else finite(float(result))
        except Fault as fault:
            raise frame.blame(fault, place) from None

    return run


def compile_function(scope: Scope, call: ast.Call, function: Function) -> Expr:
    prepared = _prepare(scope, call, function)
    if prepared.signature.result is None:
        raise scope.fault(call, f"{function.name}(...) is a group: use it in count(...), sum(...) or the like")
    simple = not (function.ordered or function.vectorized or function.action) and prepared.signature.result in (
        types.NUMBER,
        types.BOOL,
    )
    if simple and all(value.constant and value.kind != types.ENTITY for value in prepared.given.values()):
        return Expr(prepared.signature.result, _with_constants(prepared))
    return Expr(prepared.signature.result, blamed(prepared.run, prepared.place), origin=Unknown(function.name))


def compile_members(scope: Scope, call: ast.Call) -> Callable[[Frame], tuple[Any, Any]]:
    """A call that gives a group. The result has each member's outer lane and slot, sorted by lane and then id."""
    function = scope.game.app.functions.get(name_of(call))
    if function is None or signature_of(function.run).result is not None:
        raise scope.fault(
            call, f"{scope.source(call)} is not a group", "a group is a prefab, or: s for s in PREFAB if ..."
        )
    prepared = _prepare(scope, call, function)

    def find(frame: Frame) -> tuple[Any, Any]:
        owners, entities = prepared.invoke(frame.world, prepared.evaluate(frame), frame.size or 1)
        frame.world.run.count_combinations(len(owners))
        order = (owners * frame.world.run.next_id + entities.ids).argsort()
        return owners[order], entities.rows[order]

    return blamed(find, prepared.place)
