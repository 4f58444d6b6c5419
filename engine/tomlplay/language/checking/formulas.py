"""A formula is checked, and written out in the IR, wherever it is read."""

import ast
from collections.abc import Mapping

from tomlplay.base.faults import Fault
from tomlplay.language.checking.forms import GROUP_HINT
from tomlplay.language.checking.literals import ANY_LIST
from tomlplay.language.checking.operators import scaled
from tomlplay.language.checking.scope import Checked, Formula, Scope
from tomlplay.language.ir.units import Global
from tomlplay.schema import types
from tomlplay.schema.types import ValueType


def refer_to(scope: Scope, formula: Formula, node: ast.expr) -> None:
    """For a formula of the game or of the scene."""
    scope.refer(scope.span(node), Global(formula.name, "formula", scope.level.declares(formula.name)))


def enter(scope: Scope, formula: Formula, given: Mapping[str, Checked], node: ast.expr) -> Scope:
    """The scope of a formula's code. It sees the game's names and those given, but none of its reader's."""
    if formula in scope.formulas:
        chain = [*scope.formulas[scope.formulas.index(formula) :], formula]
        raise scope.fault(node, f"these formulas form a cycle: {' -> '.join(step.name for step in chain)}")
    origin = scope.origin or scope.span(node)
    scope.game.limits.check("chain_depth", len(scope.formulas) + 1, "formulas inside one another", origin.place)
    if missing := [name for name in formula.takes if name not in given]:
        hint = f"write {formula.name}({', '.join(formula.takes)})"
        raise scope.fault(node, f"the formula '{formula.name}' needs a value for '{missing[0]}'", hint)
    inner = scope.but(names=given, events={}, unset={}, actions=False, shown=None)
    return inner.but(source=formula.parsed.source, formulas=(*scope.formulas, formula), origin=origin).announced()


def expand(
    scope: Scope, formula: Formula, given: Mapping[str, Checked], node: ast.expr, want: ValueType | None
) -> Checked:
    inner, start, body = enter(scope, formula, given, node), scope.builder.size, formula.parsed.body
    if isinstance(body, ast.GeneratorExp) and want is not ANY_LIST and scope.builder.visitor.is_group(inner, body):
        raise scope.fault(node, f"the formula '{formula.name}' is a group, which cannot stand alone", GROUP_HINT)
    # A formula that is too large is expanded once, and not again for each of its readers.
    least_sizes = scope.level.least_sizes
    if formula in least_sizes:
        inner.check_size(start + least_sizes[formula], node)
    try:
        value = inner.value(body, want if formula.factor == 1 and want is not types.NOTHING else None)
    except Fault as fault:
        if formula.takes and not scope.formulas:
            fault.notes.append(f"the formula '{formula.name}' is given its values at {scope.span(node).place}")
        least_sizes[formula] = max(least_sizes.get(formula, 0), scope.builder.size - start)
        raise
    return scaled(scope, value, formula.factor, formula.code.span)
