"""Groups. However one is nested or hidden in formulas, it becomes one flat `Query`."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from tomlplay.language.checking import formulas, functions, members, narrowing
from tomlplay.language.checking.conversions import check_as, hold
from tomlplay.language.checking.forms import arguments, family_named, mention_parameters, name_of
from tomlplay.language.checking.scope import Checked, Formula, Scope, loaded
from tomlplay.language.ir import nodes as ir
from tomlplay.language.syntax.source import Span
from tomlplay.schema.types import BOOL, EntityType, Family


class CheckedQuery(NamedTuple):
    query: ir.Query
    element: Checked

    def giving(self, element: Checked) -> ir.Query:
        return replace(self.query, element=element.node)


def check_query(scope: Scope, node: ast.expr) -> CheckedQuery:
    scope = scope.deeper(node).but(shown=None, actions=False)
    scope.reach(node)
    if isinstance(node, ast.GeneratorExp):
        return _filtered(scope, node)
    if isinstance(node, ast.Name) and node.id not in scope.names and (formula := scope.formula(node.id)):
        formulas.refer_to(scope, formula, node)
        return formula_query(scope, formula, {}, node)
    if isinstance(node, ast.Attribute) and (own := members.own_group(scope, node)):
        return formula_query(scope, own[1], {"self": own[0]}, node)
    if isinstance(node, ast.Call) and (formula := scope.callable_formula(name_of(node))):
        formulas.refer_to(scope, formula, node.func)
        return formula_query(scope, formula, formula_arguments(scope, node, formula), node)
    if isinstance(node, ast.Call):
        return _members(scope.span(node), *functions.check_group_function(scope, node))
    if not _names_prefab(scope, node):
        hint = "write a prefab's name, or: VALUE for s in PREFAB if CONDITION"
        raise scope.fault(node, f"a group is needed here, and {scope.excerpt(node)} is not one", hint)
    return _members(scope.span(node), (), family_named(scope, node))


def formula_arguments(scope: Scope, call: ast.Call, formula: Formula) -> dict[str, Checked]:
    nodes = arguments(scope, call, formula.takes)
    if call.keywords:
        mention_parameters(scope, call, formula.code.locate(0))
    return {name: narrowing.identified(scope, node, scope.value(node)) for name, node in nodes.items()}


def formula_query(scope: Scope, formula: Formula, given: Mapping[str, Checked], node: ast.expr) -> CheckedQuery:
    stand_ins, assignments = hold(list(given.values()))
    inner = formulas.enter(scope, formula, dict(zip(given, stand_ins, strict=True)), node)
    query, element = check_query(inner, formula.parsed.body)
    return CheckedQuery(replace(query, assignments=assignments + query.assignments), element)


def _names_prefab(scope: Scope, node: ast.expr) -> bool:
    """Whether it is a prefab's name, or could be a misspelt one."""
    if isinstance(node, ast.Name):
        return node.id in scope.game.prefabs or not scope.knows(node.id)
    return isinstance(node, ast.Constant)


def _members(span: Span, assignments: tuple[ir.Assign, ...], source: Family | ir.Call) -> CheckedQuery:
    member_type = EntityType(family=source if isinstance(source, Family) else None)
    member = ir.Variable("member", member_type, ir.Role.TEMPORARY)
    element = loaded(member, span, present=True)
    return CheckedQuery(ir.Query(span, assignments, source, member, (), element.node), element)


def _filtered(scope: Scope, node: ast.GeneratorExp) -> CheckedQuery:
    clause = node.generators[0]
    if len(node.generators) > 1 or clause.is_async or not isinstance(clause.target, ast.Name):
        raise scope.fault(node, "write a group as: VALUE for NAME in GROUP if CONDITION")
    (source, member), name = check_query(scope, clause.iter), clause.target.id
    if member.variable is None or not isinstance(member.type, EntityType):
        raise scope.fault(clause.iter, "what follows 'in' must be a group of entities")
    scope.check_new_name(name, scope.span(clause.target), hides=name)
    inner, filters = scope.with_name(name, member).but(about=(*scope.about, member.variable)), list(source.filters)
    for test in clause.ifs:
        condition = check_as(inner, test, BOOL, "a condition")
        filters.append(condition.node)
        inner = narrowing.assuming(inner, condition, True)
    element = narrowing.narrowed(inner, node.elt, inner.value(node.elt))
    return CheckedQuery(replace(source, span=scope.span(node), filters=tuple(filters), element=element.node), element)
