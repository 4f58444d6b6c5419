"""Built-in calls about chance, data and single entities."""

import ast
from typing import Any

import numpy as np
from numpy import ndarray

from tomlplay.base import randomness
from tomlplay.language import data, expressions
from tomlplay.language.coercion import apply, choose
from tomlplay.language.effects import ALIVE, Access
from tomlplay.language.forms import arguments, family_named, form
from tomlplay.language.frames import Frame
from tomlplay.language.scope import Expr, Scope, constant
from tomlplay.schema import types
from tomlplay.schema.types import BOOL, ENTITY, NUMBER, EntityType, ValueType


def fraction(scope: Scope) -> Expr:
    """A fresh draw from 0 up to 1."""
    key = scope.draw()
    return Expr(NUMBER, lambda frame: randomness.fraction(key(frame)))


def whole_below(drawn: Any, count: Any) -> Any:
    scaled = drawn * count
    return scaled.astype(np.intp) if type(scaled) is ndarray else int(scaled)


@form("choice(a, b, ...)")
def _choice(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """One of the values, at even odds. Only the chosen one is worked out."""
    if not call.args or call.keywords:
        raise scope.fault(call, "choice(a, b, ...) needs the values to choose from")
    drawn, count = fraction(scope).run, len(call.args)
    branches = [expressions.compile_branch(scope, option, want) for option in call.args]
    if count == 1 and isinstance(branches[0].kind, data.Rows):
        raise scope.fault(call, "choice(a, b, ...) needs the values to choose from", "for a list, write pick(...)")
    return choose(scope, lambda frame: whole_below(drawn(frame), count), branches, call)


@form("random_point()")
def _random_point(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """A point anywhere in the field."""
    arguments(scope, call, ())
    x, y = fraction(scope).run, fraction(scope).run
    return Expr(types.VECTOR, lambda frame: (x(frame) * frame.world.width, y(frame) * frame.world.height))


@form("weighted(weights)")
def _weighted(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """A key of a table in `data`, or an index of a list, drawn in proportion to its number."""
    weights = expressions.compile_value(scope, arguments(scope, call, ["weights"])["weights"])
    return data.weighted(weights, fraction(scope), scope.place(call))


@form("len(x)")
def _len(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """How many items a list or table in `data` has, or how many characters a text has."""
    value = expressions.compile_value(scope, arguments(scope, call, ["x"])["x"])
    if value.kind in (types.PREFAB, ENTITY):
        raise scope.fault(call, "len(...) is for lists and text", "for entities, write count(...)")
    if value.kind is types.TEXT:
        return apply(NUMBER, lambda text: types.map_distinct(len, text, np.float64) * 1.0, [value], scope.place(call))
    return data.length(value, scope.place(call))


@form("none(prefab)")
def _none(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """No entity: the first value for a var that will hold one of this prefab."""
    return constant(EntityType(family=family_named(scope, arguments(scope, call, ["prefab"])["prefab"])), -1)


@form("alive(entity)")
def _alive(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """Whether it is an entity that has not been destroyed."""
    entity = expressions.compile_as(scope, arguments(scope, call, ["entity"])["entity"], ENTITY, "what alive() tests")
    scope.unit.accesses.append(Access(ALIVE, "read", entity.subject, entity.family))

    def run(frame: Frame) -> Any:
        slots, alive = entity.run(frame), frame.world.storage.alive
        if type(slots) is int:
            return slots >= 0 and alive.item(slots)
        return (slots >= 0) & alive[slots] if len(alive) else slots >= 0

    return Expr(BOOL, run)


@form("is_a(entity, prefab)")
def _is_a(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """Whether the entity is of this prefab or of one that extends it."""
    given = arguments(scope, call, ["entity", "prefab"])
    entity = expressions.compile_as(scope, given["entity"], ENTITY, "what is_a() tests")
    mask = family_named(scope, given["prefab"]).mask

    def run(frame: Frame) -> Any:
        slots, prefabs = entity.run(frame), frame.world.storage.prefabs
        if type(slots) is int:
            return slots >= 0 and mask.item(prefabs.item(slots))
        return (slots >= 0) & mask[prefabs[slots]] if len(prefabs) else slots >= 0

    return Expr(BOOL, run)
