"""What a condition that tests with `is_a` tells of its entities, in the code that depends on it."""

import ast
from collections.abc import Hashable, Sequence
from dataclasses import replace

from tomlplay.base.faults import Fault, Reported
from tomlplay.language.checking.scope import NO_FACTS, Checked, Facts, Local, Scope
from tomlplay.language.ir.nodes import Role
from tomlplay.schema.types import EntityType, Family


def identity(scope: Scope, node: ast.expr) -> Hashable:
    """Equal for expressions that name the same entity, also across a formula's parameters."""
    if isinstance(node, ast.Attribute):
        return identity(scope, node.value), node.attr
    if not isinstance(node, ast.Name):
        return ast.dump(node)
    bound = scope.names.get(node.id)
    if isinstance(bound, Local):
        return bound
    return (bound and (bound.identity or bound.variable)) or node.id


def identified(scope: Scope, node: ast.expr, value: Checked) -> Checked:
    """A value on its way into a formula, where an entity is still known as the one that `node` names."""
    return replace(value, identity=identity(scope, node)) if isinstance(value.type, EntityType) else value


def possible_prefabs(scope: Scope, node: ast.expr, entity: Checked) -> frozenset[str]:
    found = entity.family.names if entity.family else frozenset(scope.game.prefabs)
    for limit in entity.among, scope.facts.get(identity(scope, node)) if scope.facts else None:
        found = found if limit is None else found & limit
    return found


def narrowed(scope: Scope, node: ast.expr, value: Checked) -> Checked:
    """A value that takes along what is known of it here, to where that would not be known."""
    known = scope.facts and isinstance(value.type, EntityType)
    return replace(value, among=possible_prefabs(scope, node, value)) if known else value


def tested(scope: Scope, node: ast.expr, family: Family) -> tuple[Facts, Facts]:
    """What `is_a(node, family)` tells."""
    scope.builder.tested.add(entity := identity(scope, node))
    return {entity: frozenset(scope.game.prefabs) - family.names}, {entity: family.names}


def assuming(scope: Scope, condition: Checked, outcome: bool) -> Scope:
    """The scope of code that runs only if the condition has this outcome."""
    return scope.but(guarded=True, facts=_both(scope.facts, condition.facts[outcome]))


def chained(parts: Sequence[Checked], stop_at: bool) -> tuple[Facts, Facts]:
    """What an `and` (which stops at false) or an `or` tells."""
    if not any(any(part.facts) for part in parts):
        return NO_FACTS
    passed: Facts = {}
    stops = []
    for part in parts:
        stops.append(_both(passed, part.facts[stop_at]))
        passed = _both(passed, part.facts[not stop_at])
    return (passed, either(stops)) if stop_at else (either(stops), passed)


def either(cases: Sequence[Facts]) -> Facts:
    """What is known whichever of these holds."""
    shared = [entity for entity in cases[0] if all(entity in case for case in cases)]
    return {entity: frozenset().union(*(case[entity] for case in cases)) for entity in shared}


def _both(first: Facts, second: Facts) -> Facts:
    if not second:
        return first
    return {**first, **{entity: names & first.get(entity, names) for entity, names in second.items()}}


def refuse_lacking(scope: Scope, node: ast.Attribute, owner: Checked, lacking: list[str]) -> None:
    """Refuse a field that the entity may lack.

    Code that uses `is_a` may know more than can be seen here. It loads, and the field is tested as it runs.
    """
    possible, prefabs, builder = possible_prefabs(scope, node.value, owner), scope.game.prefabs, scope.builder
    # A parent that serves only as a tag need not have what all its children have.
    childless = [prefab for prefab in lacking if prefab in possible and not prefabs[prefab].descendants]
    if not childless:
        return
    message = f"not every {owner.family} has '{node.attr}': {childless[0]} does not"
    hint = f"give {childless[0]} one, or test first with is_a(...)"
    fault = Fault(message, scope.source.name_span(node).place, hint)
    if not builder.tested:
        raise Reported() if builder.failed_test else fault
    is_bound = owner.variable is not None and owner.variable.role in (Role.BINDING, Role.NEWBORN)
    untested = is_bound and identity(scope, node.value) not in builder.tested
    fault.severity = "error" if untested or possible <= set(lacking) else "warning"
    scope.unit.latent.append(fault)
