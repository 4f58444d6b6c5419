"""What a name, or a chain of names with dots, stands for."""

from __future__ import annotations

import ast
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.faults import Fault, Place, Reported, closest, did_you_mean, suggest
from tomlplay.language import calls, data, expressions, narrowing
from tomlplay.language.coercion import blamed, choose, coerce, common_kind, plain, with_names
from tomlplay.language.effects import BORN, Access
from tomlplay.language.flow import Stored
from tomlplay.language.frames import Frame, ids_at, look_up, refuse
from tomlplay.language.scope import Expr, Formula, Local, Scope, constant, is_switch
from tomlplay.language.targets import ColumnTarget, LocalTarget, Target, VarTarget, from_id
from tomlplay.schema import types
from tomlplay.schema.declarations import Field, bare_field, visible_fields
from tomlplay.schema.types import NUMBER, VECTOR, EntityType, Family, ValueType

_ENGINE_NAMES = {
    "true": constant(types.BOOL, True),
    "false": constant(types.BOOL, False),
    "width": Expr(NUMBER, lambda frame: frame.world.width),
    "height": Expr(NUMBER, lambda frame: frame.world.height),
    "dt": Expr(NUMBER, lambda frame: frame.world.dt),
    "time": Expr(NUMBER, lambda frame: frame.world.time),
    "pointer": Expr(VECTOR, lambda frame: tuple(frame.world.pointer)),
}
Expand = Callable[[Formula, Expr], Expr]
"""Compiles a prefab's formula for an entity."""
_UNSET_HINT = "give it one before the `if`"
_MISPLACED = {
    "index": "index is known only in the values of something being spawned",
    "self": "self is known only in a prefab's own values and formulas",
    "none": "to test for no entity, write: not alive(x); to empty a var: none(PREFAB)",
}


class UnsentField(Fault):
    """No `emit` that has been compiled gives the event this field."""

    def __init__(self, event: str, field: str, place: Place, hint: str) -> None:
        super().__init__(f"the event '{event}' has no field '{field}'", place, hint)
        self.event = event


@dataclass(eq=False, frozen=True)
class _ComponentOf:
    """`a.collider`, on the way to one of its fields."""

    owner: Expr
    family: Family | None
    component: type
    certain: bool


def resolve(scope: Scope, node: ast.expr, want: ValueType | None = None) -> Expr | Target:
    found = _resolve(scope, node, want)
    if isinstance(found, _ComponentOf):
        fields = ", ".join(visible_fields(found.component))
        raise scope.fault(
            node, f"{scope.source(node)} is a component, not a value", f"name one of its fields: {fields}"
        )
    return found


def _resolve(scope: Scope, node: ast.expr, want: ValueType | None = None) -> Expr | Target | _ComponentOf:
    if isinstance(node, ast.Name):
        return _name(expressions.deeper(scope, node), node, want)
    if isinstance(node, ast.Attribute):
        return _attribute(expressions.deeper(scope, node), node)
    return expressions.compile_node(scope, node)


def _name(scope: Scope, node: ast.Name, want: ValueType | None) -> Expr | Target:
    name, level = node.id, scope.level
    if name in scope.game.prefabs and (want == types.PREFAB or name not in scope.names):
        scope.mention("prefab", name)
        return constant(types.PREFAB, symbols.code_of(name), frozenset([name]))
    bound = scope.names.get(name)
    if isinstance(bound, Local):
        return LocalTarget(bound, scope.place(node))
    if bound is not None:
        scope.unit.slots_read += bound.inputs
        return bound
    if found := level.var(name):
        if found[0].type is types.TEXT:
            level.usage.text_reads[scope.place(node)] = name
        return VarTarget(*found, scope.place(node))
    if formula := level.formula(name):
        return expressions.expand_formula(scope, formula, {}, node, want)
    if value := level.data(name) or _ENGINE_NAMES.get(name):
        return value
    if name in scope.events:
        fields = ", ".join(f"{name}.{field}" for field in scope.events[name].fields) or "it has none"
        raise scope.fault(node, f"'{name}' is an event, not a value", f"read its fields: {fields}")
    if name in scope.unset:
        raise Reported() if scope.unset[name] else scope.fault(node, f"'{name}' may have no value here", _UNSET_HINT)
    hint = spelling_hint(scope, name) or f"if it is text, put it in quotes: '{name:.60}'"
    if want and want.base is types.TEXT:
        with suppress(Fault):
            word = coerce(scope, constant(types.TEXT, name), want, scope.place(node))
            if want.name in ("scene", "action"):
                return word
            hint = f"put it in quotes: '{name}'"
    raise scope.fault(node, f"there is nothing called '{name:.60}' here", hint)


def spelling_hint(scope: Scope, name: str) -> str:
    """What was probably meant by a name that stands for nothing."""
    if hint := _MISPLACED.get(name) or scope.level.elsewhere(name):
        return hint
    for owner, bound in scope.names.items():
        if isinstance(bound.kind, EntityType) and bound.kind.family and name in _field_names(scope, bound.kind.family):
            return f"did you mean '{owner}.{name}'?"
    for event, binding in scope.events.items():
        if name in binding.fields:
            return f"did you mean '{event}.{name}'?"
    if name in scope.game.bindings:
        return f"for the action, write held({name})"
    if owner := next((prefab for prefab in scope.game.prefabs if name in scope.level.members(prefab)), ""):
        return f"each {owner} has its own: bind one, and write {owner}.{name}"
    near = closest(name, [*scope.names, *scope.events, *scope.level.names(), *scope.game.prefabs, *_ENGINE_NAMES])
    if name in calls.callable_names(scope) and not near:
        return f"a function or action needs brackets: {name}() or {name}(...)"
    return did_you_mean(near)


def _attribute(scope: Scope, node: ast.Attribute) -> Expr | Target | _ComponentOf:
    name, place = node.attr, scope.parsed.name_place(node)
    if isinstance(node.value, ast.Name):
        base = node.value.id
        event = scope.events.get(base)
        if event and name in event.fields:
            scope.level.usage.event_reads.setdefault((event.name, name), place)
            scope.unit.slots_read += event.fields[name].inputs
            return from_id(scope, event.fields[name].kind, event.fields[name].run, Stored((event.name, name)))
        if event and base not in scope.names and base not in scope.level.names():
            hint = suggest(name, event.fields) or f"send it with emit({event.name}, {name}=...)"
            raise UnsentField(event.name, name, place, hint)
    owner = _resolve(scope, _bound_owner(scope, node))
    if isinstance(owner, _ComponentOf):
        fields = visible_fields(owner.component)
        if name not in fields:
            raise Fault(f"{scope.source(node.value)} has no field '{name}'", place, suggest(name, fields))
        return _column(scope, owner.owner, owner.family, fields[name], owner.certain, node)
    if owner.kind.paired and name in ("x", "y"):
        if isinstance(owner, Target):
            return owner.axis("xy".index(name))
        vector, axis = plain(scope, owner, place).run, "xy".index(name)
        return constant(NUMBER, owner.value[axis]) if owner.constant else Expr(NUMBER, lambda f: vector(f)[axis])
    value = owner.read(scope) if isinstance(owner, Target) else owner
    if isinstance(value.kind, EntityType):
        return _entity_field(scope, value, node)
    if isinstance(value.kind, data.Record):
        return data.field_of(value, value.kind, name, place)
    hint = "a vector has .x and .y" if value.kind.paired else ""
    raise Fault(f"{scope.source(node.value)} is {value.kind.plain}, which has no field '{name}'", place, hint)


def _field_names(scope: Scope, family: Family | None) -> list[str]:
    prefabs = sorted(family.names) if family else list(scope.game.prefabs)
    found = (
        name for prefab in prefabs for name in (*scope.level.members(prefab), *scope.game.prefabs[prefab].components)
    )
    return [*dict.fromkeys(found), "id"]


def _holders(scope: Scope, prefabs: list[str], field: str) -> list[str]:
    """The components of these prefabs that have a field of this name."""
    components = (found for prefab in prefabs for found in scope.game.prefabs[prefab].components.items())
    return [name for name, component in components if field in visible_fields(component)]


def _column(
    scope: Scope, owner: Expr, family: Family | None, field: Field, certain: bool, node: ast.Attribute
) -> Target:
    if isinstance(field.type, types.Fixed):
        raise scope.fault(node, f"{scope.source(node)} is a table or list, which expressions cannot reach")
    return ColumnTarget(owner, family, field, None, field.type, scope.place(node), scope.source(node), certain)


def _meanings(scope: Scope, owner: Expr, name: str) -> dict[Any, list[str]]:
    """The Fields, Formulas and components that a name can be in an entity (or None), each with its prefabs."""
    meanings: dict[Any, list[str]] = {}
    inherited: dict[Any, Formula] = {}
    for prefab in sorted(owner.family.names if owner.family else scope.game.prefabs):
        meaning = scope.level.member(prefab, name) or scope.game.prefabs[prefab].components.get(name)
        if isinstance(meaning, Formula):  # one is compiled once for all the heirs that leave it as it is
            scope.level.usage.read.add(meaning)
            meaning = inherited.setdefault((meaning.code.locate(0), meaning.takes, meaning.factor), meaning)
        meanings.setdefault(meaning, []).append(prefab)
    return meanings


def _own_formulas(scope: Scope, node: ast.Attribute) -> tuple[Expr, dict[Any, list[str]], list[str]] | None:
    """If `a.name` is a formula: the entity, what the name means in each prefab, and the prefabs that lack it."""
    owner = expressions.compile_value(scope, _bound_owner(scope, node))
    meanings = _meanings(scope, owner, node.attr) if isinstance(owner.kind, EntityType) else {}
    if not any(isinstance(meaning, Formula) for meaning in meanings):
        return None
    if (lacking := meanings.pop(None, [])) and owner.family:
        narrowing.refuse_lacking(scope, node, owner, lacking)
    return owner, meanings, lacking


def call_own_formula(scope: Scope, node: ast.Attribute, call: Expand) -> Expr | None:
    """`a.formula(...)`, or None if it is no formula."""
    if (found := _own_formulas(scope, node)) is None:
        return None
    owner, meanings, lacking = found
    if not all(isinstance(meaning, Formula) and meaning.takes for meaning in meanings):
        raise scope.fault(node, f"{scope.source(node)} takes no values", "write it without the brackets")
    if len(meanings) == 1 and not lacking:
        itself = replace(_slots(scope, owner, node), reference=narrowing.reference(scope, node.value))
        return call(next(iter(meanings)), itself)
    return with_names(scope, [owner], lambda owners: _by_prefab(scope, owners[0], meanings, lacking, node, call))


def own_group(scope: Scope, node: ast.Attribute) -> tuple[Expr, Formula] | None:
    """The entity and formula of `a.formula`, where that is used as a group."""
    if (found := _own_formulas(scope, node)) is None:
        return None
    owner, meanings, lacking = found
    possible = narrowing.possible_prefabs(scope, node.value, owner)
    (formula, having), *others = [each for each in meanings.items() if possible & {*each[1]}] or meanings.items()
    if others or not isinstance(formula, Formula):
        message = f"to be used as a group, '{node.attr}' must be the same for every {owner.family or 'prefab'}"
        raise scope.fault(node, message, "test first with is_a(...)")
    itself = _slots(scope, owner, node)
    if lacking or len(meanings) > 1:
        holder = EntityType(family=scope.game.family_of(frozenset(having), " or ".join(having[:3])))
        itself = coerce(scope, itself, holder, scope.place(node), f"what has '{node.attr}'")
    return replace(itself, reference=narrowing.reference(scope, node.value)), formula


def _bound_owner(scope: Scope, node: ast.Attribute) -> ast.expr:
    if isinstance(node.value, ast.Name) and (base := node.value.id) in scope.game.prefabs and base not in scope.names:
        hint = f'add each = "{base}" to the rule, or take one with first({base})'
        raise scope.fault(node, f"'{base}' is a prefab, and no entity of it is bound here", hint)
    return node.value


def _entity_field(scope: Scope, owner: Expr, node: ast.Attribute) -> Expr | Target | _ComponentOf:
    name, game, family, place = node.attr, scope.game, owner.family, scope.parsed.name_place(node)
    if is_switch(game.app.components.get(name)):
        scope.level.usage.components.update(
            (each, name) for each in narrowing.possible_prefabs(scope, node.value, owner)
        )
    meanings = _meanings(scope, owner, name)
    lacking = meanings.pop(None, [])
    if not meanings and name == "id":
        return _id_of(scope, owner, family, node)
    if not meanings:
        if name in game.app.components:
            hint = f"give the prefab one: {name} = ..."
        elif name in ("x", "y"):
            hint = f"did you mean 'position.{name}'?"
        elif holders := _holders(scope, lacking, name):
            hint = f"did you mean '{holders[0]}.{name}'?"
        else:
            hint = did_you_mean(closest(name, _field_names(scope, family)))
            hint = hint or f"to give it a var, write vars.{name:.60} = ... in the prefab"
        raise Fault(f"{types.with_article(family or 'entity')} has no '{name}'", place, hint)
    if lacking and family:
        narrowing.refuse_lacking(scope, node, owner, lacking)
    owner = narrowing.narrowed(scope, node.value, owner)
    meaning, having = next(iter(meanings.items()))
    if len(meanings) > 1 or isinstance(meaning, Formula):

        def expand(formula: Formula, itself: Expr) -> Expr:
            return expressions.expand_formula(scope, formula, {"self": itself}, node, None)

        return with_names(scope, [owner], lambda owners: _by_prefab(scope, owners[0], meanings, lacking, node, expand))
    field = meaning if isinstance(meaning, Field) else bare_field(meaning)
    if field is None:
        return _ComponentOf(owner, family, meaning, not lacking)
    target = _column(scope, owner, family, field, not lacking, node)
    if field.type is types.TEXT:
        scope.level.usage.text_reads[place] = name
    if field is meaning:  # a var, which can hold whatever entities any of these prefabs' can
        held = [Expr(game.prefabs[prefab].var_types[name], owner.run) for prefab in having]
        target.kind = common_kind(scope, held, place)
    return target


def _slots(scope: Scope, owner: Expr, node: ast.AST) -> Expr:
    if owner.present:
        return owner
    message = f"{scope.source(node)} cannot be reached: its entity is none, or is gone"

    def run(frame: Frame) -> Any:
        slots = owner.run(frame)
        refuse(slots < 0, message, "test it first with alive(...)")
        return slots

    return Expr(owner.kind, blamed(run, scope.place(node)), present=True)


def _id_of(scope: Scope, owner: Expr, family: Family | None, node: ast.AST) -> Expr:
    if owner.subject is None or owner is scope.names.get("self"):
        scope.unit.accesses.append(Access(BORN, "read", None, family, "the ids of new entities"))
    slots = _slots(scope, owner, node).run
    return Expr(NUMBER, lambda frame: ids_at(frame.world, slots(frame)) * 1.0)


def _by_prefab(
    scope: Scope, owner: Expr, meanings: dict[Any, list[str]], lacking: list[str], node: ast.Attribute, expand: Expand
) -> Expr:
    """A formula, or a name that means different things in different prefabs."""
    branch_of = np.full(len(symbols.NAMES), -1)
    branches: list[Expr] = []
    for meaning, prefabs in meanings.items():
        branch_of[[symbols.code_of(prefab) for prefab in prefabs]] = len(branches)
        family = scope.game.family_of(frozenset(prefabs), " or ".join(prefabs[:3]))
        itself = narrowing.reference(scope, node.value)
        narrowed = replace(owner, kind=EntityType(family=family), present=True, reference=itself)
        if isinstance(meaning, Formula):
            branches.append(expand(meaning, narrowed))
        elif isinstance(meaning, Field):
            found = _entity_field(scope, narrowed, node)
            assert isinstance(found, Target)
            branches.append(coerce(scope, found.read(scope), found.kind.plain, scope.place(node)))
        else:
            raise scope.fault(node, f"'{node.attr}' is a component of {prefabs[0]} but a var or formula of others")
    if len(branches) == 1 and not lacking and owner.present:
        return branches[0]
    slots, label = _slots(scope, owner, node).run, scope.source(node)

    def chosen(frame: Frame) -> Any:
        numbers = look_up(branch_of, look_up(frame.world.storage.prefabs, slots(frame)))
        refuse(numbers < 0, f"{label} cannot be reached: this entity's prefab does not have it")
        return numbers

    return choose(scope, blamed(chosen, scope.place(node)), branches, node)
