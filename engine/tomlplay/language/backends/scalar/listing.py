"""A flat list of instructions, and how it becomes a Python syntax tree."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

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


def assemble(block: list[Instruction]) -> list[ast.stmt]:
    """A pure result that is read once goes into the expression that reads it, unless a change lies between."""
    statements: list[ast.stmt] = []
    waiting: dict[Register, tuple[ast.expr, int]] = {}

    def add(node: ast.expr | ast.stmt, line: int, result: Register | None) -> None:
        if isinstance(node, ast.expr):
            node = ast.Assign([store(result)], node) if result and result.reads else ast.Expr(node)
        node.lineno = node.end_lineno = line
        statements.append(node)

    def write_out() -> None:
        for register, (value, _) in waiting.items():
            add(value, 1, register)
        waiting.clear()

    for instruction in block:
        operands = [waiting.pop(each) if each in waiting else (load(each), 0) for each in instruction.operands]
        depth = 1 + max((depth for _, depth in operands), default=0)
        node = instruction.build(*[value for value, _ in operands], *map(assemble, instruction.blocks))
        result = instruction.result
        if not instruction.pure:
            write_out()
        elif result is None or not result.reads:
            continue
        elif result.reads == 1 and depth < _DEEPEST_EXPRESSION and isinstance(node, ast.expr):
            waiting[result] = node, depth
            continue
        add(node, instruction.line, result)
    write_out()
    return statements


def load(register: Register) -> ast.expr:
    return ast.Name(register.name, ast.Load()) if register.name else ast.Constant(register.constant)


def store(register: Register) -> ast.expr:
    return ast.Name(register.name, ast.Store())
