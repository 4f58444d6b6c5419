"""Tells a group of entities from a list, by how it is written."""

import ast
from contextlib import suppress
from typing import Literal

from tomlplay.base.faults import Fault, closest
from tomlplay.language.checking import members
from tomlplay.language.checking.forms import name_of
from tomlplay.language.checking.scope import Formula, Scope, constant
from tomlplay.language.library.signatures import signature_of
from tomlplay.schema.types import NUMBER, EntityType

GroupForm = Literal["members", "values"] | None
"""A group of entities, a value for each of its members, or neither."""


def group_form(scope: Scope, node: ast.expr) -> GroupForm:
    match node:
        case ast.Name(name) if name in scope.names:
            return "members" if name in scope.game.prefabs and isinstance(scope.names[name].type, EntityType) else None
        case ast.Name(name) if formula := scope.formula(name):
            return _of_formula(scope, formula)
        case ast.Name(name) if not scope.knows(name) and name not in scope.unset:  # a misspelling, of either sort
            meant = closest(name, [*scope.game.prefabs, *scope.names, *scope.level.names()])
            return "members" if meant in scope.game.prefabs else None
        case ast.Name(name) | ast.Constant(str(name)):
            return "members" if name in scope.game.prefabs else None
        case ast.Attribute():
            with suppress(Fault):  # checking it as a value will tell
                return _of_formula(scope, own[1]) if (own := members.own_group(scope.aside(), node)) else None
        case ast.Call() if formula := scope.callable_formula(name_of(node)):
            return _of_formula(scope, formula)
        case ast.Call() if function := scope.game.app.functions.get(name_of(node)):
            return "members" if signature_of(function.run).result is None else None
        case ast.GeneratorExp(element, [ast.comprehension(ast.Name(name), source)]):
            if group_form(scope, source) == "members":
                return "members" if isinstance(element, ast.Name) and element.id == name else "values"
    return None


def _of_formula(scope: Scope, formula: Formula) -> GroupForm:
    if formula in scope.formulas or len(scope.formulas) > scope.game.limits.chain_depth:
        return None
    given = dict.fromkeys(formula.takes, constant(NUMBER, 0.0, formula.code.span))  # no parameter is a group
    return group_form(scope.but(names=given, formulas=(*scope.formulas, formula)), formula.parsed.body)
