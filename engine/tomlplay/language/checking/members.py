"""What follows the dot after an entity: a var, timer, formula, action or component, which may differ by prefab."""

import ast
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace

from tomlplay.base.faults import Fault, closest, did_you_mean, suggest
from tomlplay.language.checking import formulas, narrowing
from tomlplay.language.checking.conversions import admit, apply, coerce, common_type, holding, present, switch
from tomlplay.language.checking.ownership import use
from tomlplay.language.checking.scope import Action, Checked, Formula, Scope
from tomlplay.language.checking.targets import FieldTarget, Target
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Member
from tomlplay.language.library import collections
from tomlplay.language.library.data import INDEX, branch_for_prefab
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, from_declared
from tomlplay.schema.declarations import Field, bare_field, keys_of, part_name
from tomlplay.schema.types import NUMBER, EntityType, Family, ValueType

Expand = Callable[[Formula | Action, Checked], Checked]
"""Checks a prefab's formula, or the call of its action, for an entity."""
Meaning = Field | Formula | Action | type


@dataclass
class ComponentOf:
    """`a.collider`, on the way to one of its fields."""

    owner: Checked
    component: type
    may_lack: bool
    reference: Member

    def field(self, scope: Scope, node: ast.Attribute) -> Checked | Target:
        name, span, fields = node.attr, scope.source.name_span(node), keys_of(self.component)
        if name not in fields:
            raise Fault(f"{scope.excerpt(node.value)} has no field '{name}'", span.place, suggest(name, fields))
        scope.refer(span, self.reference._replace(field=name))
        may_lack = self.may_lack
        if (part := fields[name].component) and part is not self.component:  # this gives the prefabs that part
            scope.refer(span, self.reference._replace(name=part_name(self.reference.name, part)))
            prefabs = (scope.game.prefabs[prefab] for prefab in self.reference.prefabs)
            may_lack |= any(part not in prefab.components.values() for prefab in prefabs)
        return _field(scope, self.owner, fields[name], fields[name].type, may_lack, node)


@dataclass
class _Meanings:
    """What a name is in the prefabs that an entity can be."""

    having: dict[Meaning, list[str]]
    lacking: list[str]

    @property
    def has_code(self) -> bool:
        return any(isinstance(meaning, Formula | Action) for meaning in self.having)


def _meanings(scope: Scope, owner: Checked, node: ast.Attribute) -> _Meanings:
    found, name = _Meanings({}, []), node.attr
    inherited: dict[Hashable, Formula] = {}
    prefabs = owner.family.names if owner.family else frozenset(scope.game.prefabs)
    for prefab in sorted(prefabs):
        meaning = scope.level.member(prefab, name) or scope.game.prefabs[prefab].components.get(name)
        if isinstance(meaning, Formula):  # one is checked once for all the descendants that leave it as it is
            meaning = inherited.setdefault((meaning.code.locate(0), meaning.takes, meaning.factor), meaning)
        (found.having.setdefault(meaning, []) if meaning else found.lacking).append(prefab)
    if found.has_code:
        scope.refer(scope.source.name_span(node), Member(name, prefabs, _is_own(node)))
    return found


def _is_own(node: ast.Attribute) -> bool:
    return isinstance(node.value, ast.Name) and node.value.id == "self"


def member_names(scope: Scope, family: Family | None) -> list[str]:
    prefabs = sorted(family.names) if family else list(scope.game.prefabs)
    found = (
        name for prefab in prefabs for name in (*scope.level.members(prefab), *scope.game.prefabs[prefab].components)
    )
    return [*dict.fromkeys(found), "id"]


def bound_owner(scope: Scope, node: ast.Attribute) -> ast.expr:
    if isinstance(node.value, ast.Name) and (base := node.value.id) in scope.game.prefabs and base not in scope.names:
        hint = f'add each = "{base}" to the rule, or take one with first({base})'
        for name, bound in scope.names.items():
            if isinstance(bound.type, EntityType) and bound.type.family and bound.type.family.label == base:
                hint = f"write {name}.{node.attr}"
        raise scope.fault(node, f"'{base}' is a prefab, and no entity of it is bound here", hint)
    return node.value


def member(scope: Scope, owner: Checked, node: ast.Attribute) -> Checked | Target | ComponentOf:
    name, span, meanings = node.attr, scope.source.name_span(node), _meanings(scope, owner, node)
    only = next(iter(meanings.having)) if len(meanings.having) == 1 else None
    field = bare_field(only) if isinstance(only, type) else only if isinstance(only, Field) else None
    possible = narrowing.possible_prefabs(scope, node.value, owner)
    reference = Member(name, possible, _is_own(node), type=field.type if field else None)
    scope.refer(span, reference)
    if not meanings.having:
        if name == "id":
            return Checked(ir.EntityId(scope.span(node), NUMBER, present(owner, scope.span(node)).node))
        hint = _hint_for_missing(scope, owner.family, name, meanings.lacking)
        raise Fault(f"{types.with_article(owner.family or 'entity')} has no '{name}'", span.place, hint)
    if meanings.lacking and owner.family:
        narrowing.refuse_lacking(scope, node, owner, meanings.lacking)
    owner, may_lack = narrowing.narrowed(scope, node.value, owner), bool(meanings.lacking)
    if isinstance(only, Field):  # a var can hold whatever entities any of these prefabs' can
        held = [scope.game.prefabs[prefab].var_types[name] for prefab in meanings.having[only]]
        common = common_type(scope, held, span)
        for own in held if isinstance(common, CollectionType) else ():
            admit(scope, common, own, span)
        return _field(scope, owner, only, common, may_lack, node)
    if field:
        return _field(scope, owner, field, field.type, may_lack, node)
    if isinstance(only, type):
        return ComponentOf(owner, only, may_lack, reference)

    def expand(code: Formula | Action, itself: Checked) -> Checked:
        if isinstance(code, Action):
            raise scope.fault(node, f"'{name}' is an action", f"it needs brackets: {scope.excerpt(node)}(...)")
        return formulas.expand(scope, code, {"self": itself}, node, None)

    return _by_prefab(scope, owner, meanings, node, expand)


def _hint_for_missing(scope: Scope, family: Family | None, name: str, prefabs: list[str]) -> str:
    if name in scope.game.app.components:
        return f"give the prefab one: {name} = ..."
    if name in ("x", "y"):
        return f"did you mean 'position.{name}'?"
    for prefab in prefabs:
        for holder, component in scope.game.prefabs[prefab].components.items():
            if name in keys_of(component):
                return f"did you mean '{holder}.{name}'?"
    near = closest(name, member_names(scope, family))
    return did_you_mean(near) or f"to give it a var, write vars.{name:.60} = ... in the prefab"


def _field(
    scope: Scope, owner: Checked, field: Field, value_type: ValueType, may_lack: bool, node: ast.Attribute
) -> Checked | Target:
    target = FieldTarget(scope.span(node), value_type, owner, field, may_lack)
    if not isinstance(value_type, types.Fixed):
        return target
    with suppress(TypeError):  # its items are tables of settings
        if isinstance(value_type, types.Owned) and isinstance(
            seen_as := from_declared(value_type.shape), CollectionType
        ):
            return use(seen_as, collections.from_component(seen_as), [target.read(scope)], target.span)
    raise scope.fault(node, f"{scope.excerpt(node)} is a table or list, which expressions cannot reach")


def _by_prefab(scope: Scope, owner: Checked, meanings: _Meanings, node: ast.Attribute, expand: Expand) -> Checked:
    """A formula, or a name that means different things in different prefabs."""
    span = scope.span(node)

    def branch(entity: Checked, meaning: Meaning, prefabs: list[str]) -> Checked:
        family = scope.game.family_of(frozenset(prefabs), " or ".join(prefabs[:3]))
        retyped = replace(entity.node, type=EntityType(family=family))
        itself = replace(entity, node=retyped, present=True, identity=narrowing.identity(scope, node.value))
        if isinstance(meaning, Formula | Action):
            return expand(meaning, itself)
        found = member(scope, itself, node) if isinstance(meaning, Field) else None
        if not isinstance(found, Target):
            raise scope.fault(node, f"'{node.attr}' is a component of {prefabs[0]} but a var or formula of others")
        return coerce(scope, found.read(scope), found.type.plain, span)

    def chosen(held: list[Checked]) -> Checked:
        branches = [branch(held[0], meaning, prefabs) for meaning, prefabs in meanings.having.items()]
        if len(branches) == 1 and not meanings.lacking and owner.present:
            return branches[0]
        refusal = f"{span.excerpt} cannot be reached: this entity's prefab does not have it"
        prefab = Checked(ir.PrefabOf(span, types.PREFAB, present(held[0], span).node))
        selector = apply(INDEX, branch_for_prefab(meanings.having.values(), refusal), [prefab], span)
        return switch(scope, selector, branches, span)

    return holding([owner], span, chosen)


def _own_code(scope: Scope, owner: Checked, node: ast.Attribute) -> _Meanings | None:
    """What `a.name` means, if it is a formula or an action."""
    if not isinstance(owner.type, EntityType) or not (meanings := _meanings(scope, owner, node)).has_code:
        return None
    if meanings.lacking and owner.family:
        narrowing.refuse_lacking(scope, node, owner, meanings.lacking)
    return meanings


def call_own(scope: Scope, owner: Checked, node: ast.Attribute, call: Expand) -> Checked | None:
    """`a.formula(...)` or `a.action(...)`, or None if it is neither."""
    if (meanings := _own_code(scope, owner, node)) is None:
        return None
    callable_ones = [it for it in meanings.having if isinstance(it, Action) or (isinstance(it, Formula) and it.takes)]
    if len(callable_ones) < len(meanings.having):
        raise scope.fault(node, f"{scope.excerpt(node)} takes no values", "write it without the brackets")
    if len(callable_ones) == 1 and not meanings.lacking:
        return call(callable_ones[0], narrowing.identified(scope, node.value, present(owner, scope.span(node))))
    return _by_prefab(scope, owner, meanings, node, call)


def own_group(scope: Scope, node: ast.Attribute) -> tuple[Checked, Formula] | None:
    """The entity and formula of `a.formula`, where that is used as a group."""
    owner = scope.value(bound_owner(scope, node))
    if (meanings := _own_code(scope, owner, node)) is None:
        return None
    possible, span = narrowing.possible_prefabs(scope, node.value, owner), scope.span(node)
    fitting = [each for each in meanings.having.items() if not possible.isdisjoint(each[1])]
    (formula, having), *others = fitting or meanings.having.items()
    if others or not isinstance(formula, Formula):
        message = f"to be used as a group, '{node.attr}' must be the same for every {owner.family or 'prefab'}"
        raise scope.fault(node, message, "test first with is_a(...)")
    itself = present(owner, span)
    if meanings.lacking or len(meanings.having) > 1:
        holder = EntityType(family=scope.game.family_of(frozenset(having), " or ".join(having[:3])))
        itself = coerce(scope, itself, holder, span, f"what has '{node.attr}'")
    return narrowing.identified(scope, node.value, itself), formula
