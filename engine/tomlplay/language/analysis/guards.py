"""Finds the tests that open a block: unless they all hold, running it does nothing."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import TypeVar, cast

from tomlplay.language.analysis.planning import Clause, clauses_of
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import negated
from tomlplay.language.ir.traversal import acts, walk, with_children
from tomlplay.schema.types import BOOL

N = TypeVar("N", bound=ir.Node)


def assigned_once(nodes: Iterable[ir.Node]) -> set[ir.Variable]:
    assigned = Counter(node.variable for node in nodes if isinstance(node, ir.Assign))
    return {each for each, times in assigned.items() if times == 1 and each.role is not ir.Role.OUTPUT}


def substituted(node: N, aliases: Mapping[ir.Variable, ir.Variable]) -> N:
    """It reads other variables, which are sure to hold an entity, in place of some."""
    match node:
        case ir.Load(variable=read) | ir.Present(entity=ir.Load(variable=read)) if read in aliases:
            return cast(N, ir.Load(node.span, aliases[read].type, aliases[read]))
    return with_children(node, lambda part: substituted(part, aliases))


def opening_of(
    body: Sequence[ir.Statement], private: Container[ir.Variable], aliases: Mapping[ir.Variable, ir.Variable]
) -> tuple[list[Clause], list[ir.Statement]]:
    """The tests, and what runs once they hold. Both are `substituted`.

    The `private` variables are those that nothing could read once the block has ended.
    """
    statements, found, aliases = list(body), list[Clause](), dict(aliases)
    tests, rest = 0, statements
    while statements:
        match statements[0]:
            case ir.Assign(variable=alias, value=ir.Load(variable=read)) if read in aliases and alias in private:
                aliases[alias], statements = aliases[read], statements[1:]
                continue
        if (opening := _opening(statements, private)) is None:
            break
        clause, statements = opening
        if any(acts(node) or isinstance(node, flow.Invoke) for node in walk(clause)):
            break
        found.append(substituted(clause, aliases))
        if not isinstance(clause, ir.Assign):
            tests, rest = len(found), statements
    return list(clauses_of(found[:tests])), [
        substituted(each, aliases) for each in rest if not _is_alias(each, aliases)
    ]


def _is_alias(node: ir.Statement, aliases: Container[ir.Variable]) -> bool:
    return isinstance(node, ir.Assign) and node.variable in aliases


def _opening(
    statements: list[ir.Statement], private: Container[ir.Variable]
) -> tuple[Clause, list[ir.Statement]] | None:
    """The first clause, and what runs once it holds."""
    match statements:
        case [ir.Assign() as assignment, *rest] if assignment.variable in private:
            return assignment, rest
        case [ir.If(arms=[ir.Arm(test=test, body=[flow.Continue()])], otherwise=[]), *rest]:
            return negated(test), rest
        case [ir.If(arms=[ir.Arm(test=test, body=[])], otherwise=otherwise)]:
            return negated(test), list(otherwise)
        case [ir.If(arms=[arm], otherwise=[])]:
            return arm.test, list(arm.body)
    branching = [each for each in statements if isinstance(each, ir.If) and not each.otherwise]
    if len(branching) < len(statements):
        return None
    return ir.Logical(branching[0].span, BOOL, True, tuple(arm.test for each in branching for arm in each.arms)), []
