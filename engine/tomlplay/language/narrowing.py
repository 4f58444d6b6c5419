"""What a condition that tests with `is_a` tells of its entities, in the code that depends on it."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Sequence
from dataclasses import replace

from tomlplay.base.faults import Fault, Reported
from tomlplay.language.forms import arguments, family_named
from tomlplay.language.scope import Expr, Facts, Local, Scope
from tomlplay.schema.types import EntityType


def reference(scope: Scope, node: ast.expr) -> Hashable:
    """Equal for expressions that name the same entity, also across a formula's parameters."""
    if isinstance(node, ast.Attribute):
        return reference(scope, node.value), node.attr
    if not isinstance(node, ast.Name):
        return ast.dump(node)
    bound = scope.names.get(node.id)
    if isinstance(bound, Local):
        return bound
    return (bound and (bound.reference or bound.slot)) or node.id


def possible_prefabs(scope: Scope, node: ast.expr, entity: Expr) -> frozenset[str]:
    found = entity.family.names if entity.family else frozenset(scope.game.prefabs)
    for limit in entity.among, scope.facts.get(reference(scope, node)) if scope.facts else None:
        found = found if limit is None else found & limit
    return found


def narrowed(scope: Scope, node: ast.expr, value: Expr) -> Expr:
    """A value that takes along what is known of it here, to where that would not be known."""
    known = scope.facts and isinstance(value.kind, EntityType)
    return replace(value, among=possible_prefabs(scope, node, value)) if known else value


def tested(scope: Scope, call: ast.Call, test: Expr) -> Expr:
    """A compiled call of `is_a`, with what it tells."""
    given = arguments(scope, call, ["entity", "prefab"])
    entity, names = reference(scope, given["entity"]), family_named(scope, given["prefab"]).names
    scope.unit.tested.add(entity)
    return replace(test, facts=({entity: frozenset(scope.game.prefabs) - names}, {entity: names}))


def assuming(scope: Scope, condition: Expr, outcome: bool) -> Scope:
    """The scope of code that runs only if the condition has this outcome."""
    return scope.but(guarded=True, facts=_both(scope.facts, condition.facts[outcome]))


def chained(parts: Sequence[Expr], stop_at: bool) -> tuple[Facts, Facts]:
    """What an `and` (which stops at false) or an `or` tells."""
    if not any(any(part.facts) for part in parts):
        return {}, {}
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


def refuse_lacking(scope: Scope, node: ast.Attribute, owner: Expr, lacking: list[str]) -> None:
    """Refuse a field that the entity may lack.

    Code that uses `is_a` may know more than can be seen here. It loads, and the field is tested as it runs.
    """
    possible, prefabs = possible_prefabs(scope, node.value, owner), scope.game.prefabs
    # A parent that serves only as a tag need not have what all its children have.
    childless = [prefab for prefab in lacking if prefab in possible and not prefabs[prefab].descendants]
    if not childless:
        return
    message = f"not every {owner.family} has '{node.attr}': {childless[0]} does not"
    fault = Fault(message, scope.parsed.name_place(node), f"give {childless[0]} one, or test first with is_a(...)")
    if not scope.unit.tested:
        raise Reported() if scope.unit.failed_test else fault
    untested = owner.subject is not None and reference(scope, node.value) not in scope.unit.tested
    fault.severity = "error" if untested or possible <= set(lacking) else "warning"
    scope.level.usage.latent.append((scope.site(node), fault))
