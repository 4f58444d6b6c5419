"""What a name, or a chain of names with dots, stands for."""

import ast
from contextlib import suppress
from typing import Literal

from tomlplay.base import symbols
from tomlplay.base.faults import Fault, Place, Reported, closest, did_you_mean, suggest
from tomlplay.language.checking import collections, formulas, members, methods
from tomlplay.language.checking.conversions import coerce, plain, retrieved
from tomlplay.language.checking.members import ComponentOf
from tomlplay.language.checking.mentions import Bound, Typed
from tomlplay.language.checking.scope import Checked, Local, Scope, constant, loaded
from tomlplay.language.checking.targets import LocalTarget, Target, VarTarget
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import EventField, Global, Named
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, Unknown
from tomlplay.schema.declarations import visible_fields
from tomlplay.schema.types import NUMBER, VECTOR, EntityType, ValueType

_BOOLS = {"true": True, "false": False}
_WORLD_VALUES: dict[Literal["width", "height", "dt", "time", "pointer"], ValueType] = {
    "width": NUMBER,
    "height": NUMBER,
    "dt": NUMBER,
    "time": NUMBER,
    "pointer": VECTOR,
}
_UNSET_HINT = "give it one before the `if` or the loop"
_MISPLACED = {
    "index": "index is known only in the values of something being spawned",
    "self": "self is known only in a prefab's own values, formulas and actions",
    "null": "to test for no entity, write: not alive(x); to empty a var: none(PREFAB)",
    "none": "to test for no entity, write: not alive(x); to empty a var: none(PREFAB)",
}


class UnsentField(Fault):
    """No `emit` that has been checked gives the event this field."""

    def __init__(self, event: str, field: str, place: Place, hint: str) -> None:
        super().__init__(f"the event '{event}' has no field '{field}'", place, hint)
        self.event = event


def resolve(scope: Scope, node: ast.expr, want: ValueType | None = None) -> Checked | Target:
    found = resolve_owner(scope, node, want)
    if isinstance(found, ComponentOf):
        hint = f"name one of its fields: {', '.join(visible_fields(found.component))}"
        raise scope.fault(node, f"{scope.excerpt(node)} is a component, not a value", hint)
    return found


def is_path(node: ast.expr) -> bool:
    """Whether it is written as something that could be assigned."""
    return isinstance(node, ast.Name | ast.Attribute) or (
        isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice)
    )


def resolve_owner(scope: Scope, node: ast.expr, want: ValueType | None = None) -> Checked | Target | ComponentOf:
    """What may stand before a dot."""
    found: Checked | Target | ComponentOf
    scope.reach(node, want)
    if isinstance(node, ast.Name):
        found = _name(scope.deeper(node), node, want)
    elif isinstance(node, ast.Attribute):
        found = _attribute(scope.deeper(node), node)
    elif isinstance(node, ast.Subscript) and is_path(node):
        found = _subscript(scope.deeper(node), node)
    else:
        return scope.builder.visitor.expression(scope, node, None)
    if isinstance(found, Target):
        found.type = scope.inference.resolved(found.type)
    if scope.builder.observer and not isinstance(found, ComponentOf) and not isinstance(node, ast.Subscript):
        scope.mention(node, Typed(node.id if isinstance(node, ast.Name) else node.attr, found.type))
    return found


def _subscript(scope: Scope, node: ast.Subscript) -> Checked | Target:
    span, is_changed = scope.span(node), not isinstance(node.ctx, ast.Load)
    whole = resolve(scope, node.value) if is_changed else scope.value(node.value)
    if isinstance(whole, Target) and whole.type is VECTOR:
        return collections.VectorPart(span, NUMBER, whole, collections.as_index(scope, scope.value(node.slice), span))
    value = whole.read(scope) if isinstance(whole, Target) else whole
    return collections.subscript(
        scope, collections.changeable(value, span) if is_changed else value, scope.value(node.slice), span
    )


def _name(scope: Scope, node: ast.Name, want: ValueType | None) -> Checked | Target:
    name, span, bound = node.id, scope.span(node), scope.names.get(node.id)
    is_hidden = bound is not None and (want != types.PREFAB or bound.type.plain is types.TEXT)
    if name in scope.game.prefabs and not is_hidden:
        scope.refer(span, Named("prefab", name))
        return Checked(ir.Constant(span, types.PREFAB, symbols.code_of(name)), options=frozenset([name]))
    if bound is not None:
        scope.mention(span, Bound(name))
    if isinstance(bound, Local):
        return LocalTarget(span, bound.type, bound)
    if bound is not None:
        return bound.as_node(ir.Load(span, bound.type, bound.variable)) if bound.variable else bound
    if scope.is_declared(name):
        return _declared(scope, node, want)
    if name in _BOOLS:
        return constant(types.BOOL, _BOOLS[name], span)
    for own, value_type in _WORLD_VALUES.items():
        if own == name:
            scope.refer(span, Global(name, "engine"))
            return Checked(ir.WorldValue(span, value_type, own))
    return _unknown(scope, node, want)


def _declared(scope: Scope, node: ast.Name, want: ValueType | None) -> Checked | Target:
    name, span, level = node.id, scope.span(node), scope.level
    if var := level.var(name):
        scope.refer(span, Global(name, "var", level.declares(name), var.type))
        return VarTarget(span, var.type, ir.VarName(name, level.declares(name)))
    if formula := level.formula(name):
        formulas.refer_to(scope, formula, node)
        return formulas.expand(scope, formula, {}, node, want)
    if level.action(name):
        raise scope.fault(node, f"'{name}' is an action", f"it needs brackets: {name}() or {name}(...)")
    data = level.data(name)
    assert data is not None
    scope.refer(span, Global(name, "data"))
    return Checked(data)


def _unknown(scope: Scope, node: ast.Name, want: ValueType | None) -> Checked:
    """Only the name of a scene or an action can be written bare."""
    name, span = node.id, scope.span(node)
    if name in scope.events:
        fields = ", ".join(f"{name}.{field}" for field in scope.events[name].fields) or "it has none"
        raise scope.fault(node, f"'{name}' is an event, not a value", f"read its fields: {fields}")
    if name in scope.unset:
        raise Reported() if scope.unset[name] else scope.fault(node, f"'{name}' may have no value here", _UNSET_HINT)
    hint = ""
    if want and want.base is types.TEXT:
        with suppress(Fault):
            word = coerce(scope, constant(types.TEXT, name, span), want, span)
            if want.name in ("scene", "action"):
                return word
            hint = f"put it in quotes: '{name}'"
    hint = hint or spelling_hint(scope, name)
    if name in scope.builder.callers_names:
        hint = f'an action does not see its caller\'s names: give it one, with takes = ["{name:.60}"]'
    hint = hint or f"if it is text, put it in quotes: '{name:.60}'"
    raise scope.fault(node, f"there is nothing called '{name:.60}' here", hint)


def spelling_hint(scope: Scope, name: str) -> str:
    """What was probably meant by a name that stands for nothing."""
    if hint := _MISPLACED.get(name) or scope.level.elsewhere(name):
        return hint
    for owner, bound in scope.names.items():
        family = bound.type.family if isinstance(bound.type, EntityType) else None
        if family and name in members.member_names(scope, family):
            return f"did you mean '{owner}.{name}'?"
    for event, binding in scope.events.items():
        if name in binding.fields:
            return f"did you mean '{event}.{name}'?"
    if name in scope.game.bindings:
        return f"for the action, write held({name})"
    if owner := next((prefab for prefab in scope.game.prefabs if name in scope.level.members(prefab)), ""):
        return f"each {owner} has its own: bind one, and write {owner}.{name}"
    known = [*scope.names, *scope.events, *scope.level.names(), *scope.game.prefabs, *_BOOLS, *_WORLD_VALUES]
    near = closest(name, known)
    if not near and scope.builder.visitor.is_callable(scope, name):
        return f"a function or action needs brackets: {name}() or {name}(...)"
    return did_you_mean(near)


def _attribute(scope: Scope, node: ast.Attribute) -> Checked | Target | ComponentOf:
    name, span = node.attr, scope.source.name_span(node)
    if isinstance(node.value, ast.Name) and (event := scope.events.get(base := node.value.id)):
        if name in event.fields:
            scope.mention(node.value, Bound(base))
            scope.refer(span, EventField(event.name, name))
            return retrieved(loaded(event.fields[name], scope.span(node)).node)
        if base not in scope.names and not scope.is_declared(base):
            hint = suggest(name, event.fields) or f"send it with emit({event.name}, {name}=...)"
            raise UnsentField(event.name, name, span.place, hint)
    owner = resolve_owner(scope, members.bound_owner(scope, node))
    if isinstance(owner, ComponentOf):
        return owner.field(scope, node)
    if owner.type.paired and name in ("x", "y"):
        axis = "xy".index(name)
        return owner.axis(axis) if isinstance(owner, Target) else _axis(scope, owner, axis, node)
    value = owner.read(scope) if isinstance(owner, Target) else owner
    if isinstance(value.type, EntityType):
        return members.member(scope, value, node)
    if isinstance(value.type, Unknown):  # the code that fills its list may need this very value
        having = frozenset(prefab for prefab in scope.game.prefabs if name in scope.level.members(prefab))
        if name in ("x", "y"):
            scope.inference.guess(value.type, VECTOR)
        elif having:
            scope.inference.guess(
                value.type, EntityType(family=scope.game.family_of(having, " or ".join(sorted(having))))
            )
    if collections.has_keys(value):
        value = value if isinstance(getattr(node, "ctx", ast.Load()), ast.Load) else collections.changeable(value, span)
        return collections.subscript(
            scope,
            value,
            constant(types.TEXT, name, span),
            scope.span(node) if isinstance(value.type, CollectionType) else span,
        )
    hint = (
        "a vector has .x and .y" if value.type.paired else methods.hint_for(name, value.type, scope.excerpt(node.value))
    )
    raise Fault(f"{scope.excerpt(node.value)} is {value.type.plain}, which has no field '{name}'", span.place, hint)


def _axis(scope: Scope, vector: Checked, axis: int, node: ast.Attribute) -> Checked:
    vector = plain(scope, vector, scope.span(node))
    part = ir.Axis(scope.span(node), NUMBER, vector.node, axis)
    if vector.is_constant and isinstance(pair := vector.value, tuple):
        return Checked(ir.Constant(part.span, NUMBER, pair[axis], part))
    return Checked(part)
