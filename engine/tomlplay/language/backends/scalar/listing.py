"""A flat list of instructions, and how it becomes a Python syntax tree."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

N = TypeVar("N", bound=ast.AST)

_UNPLACED = ast.Load, ast.Store
_DEEPEST_EXPRESSION = 24  # CPython's compiler recurses on the tree


@dataclass(eq=False, slots=True)
class Register:
    """A name or constant of the generated code."""

    name: str = ""
    """Made up by the back end, and empty for a constant."""
    constant: float | str | None = None
    reads: int = 0


@dataclass(eq=False, slots=True)
class Instruction:
    build: Callable[..., ast.expr | ast.stmt]
    """Takes an expression for each operand, and then a list of statements for each block."""
    operands: Sequence[Register]
    line: int
    """Leads from a fault back to the game's code."""
    result: Register | None = None
    """Is assigned the expression, here and nowhere else."""
    pure: bool = False
    """It changes nothing and cannot fault."""
    blocks: Sequence[list[Instruction]] = field(default=())
    assigns: Sequence[Register] = ()
    """Variables, as far as aliases of them are made."""
    is_alias: bool = False
    """It only copies a variable."""
    may_fail: bool = False
    """It is pure, except that it can fault. So it runs even if nothing reads it, and in its turn among its like."""
    is_lazy: bool = False
    """It may leave an operand aside."""


def without_copies(block: list[Instruction]) -> list[Instruction]:
    """Has each reader of an alias read the variable itself, unless that may have been assigned meanwhile."""
    current: dict[Register, Register] = {}

    def forget(assigned: Collection[Register]) -> None:
        for alias in [alias for alias, variable in current.items() if variable in assigned or not alias.reads]:
            del current[alias]

    def visit(instructions: list[Instruction]) -> None:
        for each in instructions:
            for operand in filter(current.__contains__, each.operands):
                operand.reads -= 1
            each.operands = [current.get(operand, operand) for operand in each.operands]
            if each.is_alias and each.result:
                current[each.result] = each.operands[0]
            if current and (each.assigns or each.blocks):
                forget(set(_assigned([each])))
            for inner in each.blocks:
                visit(inner)

    visit(block)
    return block


def _assigned(block: list[Instruction]) -> Iterator[Register]:
    for instruction in block:
        yield from instruction.assigns
        for inner in instruction.blocks:
            yield from _assigned(inner)


def assemble(block: list[Instruction]) -> list[ast.stmt]:
    """A pure result that is read once goes into the expression that reads it, unless a change lies between."""
    statements: list[ast.stmt] = []
    waiting: dict[Register, tuple[ast.expr, int]] = {}
    failing: list[Register] = []
    """Those that are waiting and may fail, in their order."""

    def add(node: ast.expr | ast.stmt, line: int, result: Register | None) -> None:
        if isinstance(node, ast.expr):
            node = ast.Assign([store(result)], node) if result and result.reads else ast.Expr(node)
        node.lineno = node.end_lineno = line
        statements.append(node)

    def write_out() -> None:
        for register, (value, _) in waiting.items():
            add(value, 1, register)
        waiting.clear()
        failing.clear()

    for instruction in block:
        taken = [each for each in instruction.operands if each in failing]
        may_fail = instruction.may_fail or bool(taken)
        is_last = taken == failing[len(failing) - len(taken) :] and (instruction.pure or taken == failing)
        if taken and (
            instruction.is_lazy or not is_last or (not instruction.pure and instruction.operands[-1] in taken[1:])
        ):
            write_out()
        del failing[len(failing) - len(taken) :]
        operands = [waiting.pop(each) if each in waiting else (load(each), 0) for each in instruction.operands]
        depth = 1 + max((depth for _, depth in operands), default=0)
        node = instruction.build(*[value for value, _ in operands], *map(assemble, instruction.blocks))
        result = instruction.result
        if not instruction.pure:
            write_out()
        elif result is None or not (result.reads or may_fail):
            continue
        elif result.reads == 1 and depth < _DEEPEST_EXPRESSION and isinstance(node, ast.expr):
            waiting[result] = node, depth
            failing += [result] * may_fail
            continue
        elif may_fail:
            write_out()
        add(node, instruction.line, result)
    write_out()
    return statements


def load(register: Register) -> ast.expr:
    return ast.Name(register.name, ast.Load()) if register.name else ast.Constant(register.constant)


def store(register: Register) -> ast.expr:
    return ast.Name(register.name, ast.Store())


def located(node: N, line: int = 1) -> N:
    """Gives each node that has no line that of the one around it, in a third of the time that `ast` takes for it."""
    parts = node.__dict__
    line = parts.get("lineno", line)
    for part in parts.values():
        for child in part if part.__class__ is list else (part,):
            if isinstance(child, ast.AST) and child.__class__ not in _UNPLACED:
                located(child, line)
    parts["lineno"] = parts["end_lineno"] = line
    parts["col_offset"] = parts["end_col_offset"] = 0
    return node
