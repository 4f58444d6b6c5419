"""Built-in calls about random numbers, data and single entities."""

import ast

from tomlplay.language.checking import collections, narrowing
from tomlplay.language.checking.conversions import (
    apply,
    check_as,
    check_branch,
    coerce,
    stored,
    stored_type,
    switch,
)
from tomlplay.language.checking.forms import Forms, arguments, family_named, keywords, named
from tomlplay.language.checking.scope import Checked, Scope, constant
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import EventField
from tomlplay.language.library import maths, operators
from tomlplay.language.library.data import INDEX, DataType
from tomlplay.language.syntax.source import Span
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.types import BOOL, ENTITY, NOTHING, NUMBER, EntityType, ValueType

FORMS = Forms()


def random_number(scope: Scope, span: Span) -> Checked:
    """From 0 up to 1."""
    return apply(NUMBER, maths.FRACTION, [Checked(scope.random_key(span))], span)


def _only(scope: Scope, call: ast.Call, name: str) -> ast.expr:
    return arguments(scope, call, [name])[name]


@FORMS.add("choice(a, b, ...)")
def _choice(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """One of the values, at even odds. Only the chosen one is worked out."""
    if not call.args or call.keywords:
        raise scope.fault(call, "choice(a, b, ...) needs the values to choose from")
    span = scope.span(call)
    count = constant(NUMBER, float(len(call.args)), span)
    selector = apply(INDEX, maths.INDEX_BELOW, [random_number(scope, span), count], span)
    branches = [check_branch(scope, option, want) for option in call.args]
    if len(branches) == 1 and isinstance(branches[0].type, DataType | CollectionType):
        raise scope.fault(call, "choice(a, b, ...) needs the values to choose from", "for a list, write pick(...)")
    return switch(scope, selector, branches, span)


@FORMS.add("random_point()")
def _random_point(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """A point anywhere in the field."""
    arguments(scope, call, ())
    span = scope.span(call)
    sides = ir.WorldValue(span, NUMBER, "width"), ir.WorldValue(span, NUMBER, "height")
    parts = [apply(NUMBER, maths.SHARE, [random_number(scope, span), Checked(side)], span) for side in sides]
    return apply(types.VECTOR, operators.VECTOR_OF, parts, span)


@FORMS.add("weighted(weights)")
def _weighted(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """A key of a table, or an index of a list, drawn in proportion to its number."""
    weights, span = scope.value(_only(scope, call, "weights")), scope.span(call)
    return collections.weighted(scope, weights, random_number(scope, span), span)


@FORMS.add("len(x)")
def _len(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """How many items a list or table has, or how many characters a text has."""
    value = scope.value(_only(scope, call, "x"))
    if value.type in (types.PREFAB, ENTITY):
        raise scope.fault(call, "len(...) is for lists, tables and text", "for entities, write count(...)")
    return collections.length(value, scope.span(call))


@FORMS.add("none(prefab)")
def _none(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """No entity: the first value for a var that will hold one of this prefab."""
    return constant(EntityType(family=family_named(scope, _only(scope, call, "prefab"))), -1, scope.span(call))


@FORMS.add("alive(entity)")
def _alive(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """Whether it is an entity that has not been destroyed."""
    entity = check_as(scope, _only(scope, call, "entity"), ENTITY, "what alive() tests")
    return Checked(ir.Alive(scope.span(call), BOOL, entity.node))


@FORMS.add("is_a(entity, prefab)")
def _is_a(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """Whether the entity is of this prefab or of one that extends it."""
    given = arguments(scope, call, ["entity", "prefab"])
    entity, family = check_as(scope, given["entity"], ENTITY, "what is_a() tests"), family_named(scope, given["prefab"])
    node = ir.IsA(scope.span(call), BOOL, entity.node, family)
    return Checked(node, facts=narrowing.tested(scope, given["entity"], family))


@FORMS.add("destroy(entity)", action=True)
def _destroy(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """Removes the entity. Does nothing if it is none or already gone."""
    entity = check_as(scope, _only(scope, call, "entity"), ENTITY, "what is destroyed")
    return Checked(ir.Destroy(scope.span(call), NOTHING, entity.node))


@FORMS.add("emit(event, field=value, ...)", action=True)
def _emit(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """Sends an event to the `event(...)` rules of every open scene."""
    if len(call.args) != 1:
        raise scope.fault(call, "emit(...) takes the event's name, and then only named values, as in amount=5")
    event = named(scope, call.args[0], "event")
    declared, given = scope.game.events.setdefault(event, {}), []
    for name, keyword in keywords(scope, call).items():
        scope.mention(keyword, EventField(event, name))
        span, value = scope.span(keyword.value), scope.value(keyword.value, declared.get(name))
        wanted = declared.setdefault(name, stored_type(value.type))
        if isinstance(wanted, EntityType) and isinstance(value.type, EntityType):
            wanted = declared[name] = EntityType(family=scope.game.union(wanted.family, value.family))
        value = coerce(scope, value, wanted, span, f"'{name}', as elsewhere in the event '{event}',")
        given.append(ir.Argument(span, name, stored(value)))
    return Checked(ir.Emit(scope.span(call), NOTHING, event, tuple(given)))
