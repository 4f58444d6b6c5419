"""Short ways to make nodes."""

from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import operators
from tomlplay.language.library.intrinsics import Intrinsic
from tomlplay.language.library.operations import Operation
from tomlplay.language.syntax.source import Span
from tomlplay.schema.types import BOOL, NUMBER, ValueType

END = 0
"""The label of the region that is a whole match."""


def local(name: str, value_type: ValueType) -> ir.Variable:
    return ir.Variable(f"({name})", value_type, ir.Role.LOCAL)


def load(variable: ir.Variable, span: Span) -> ir.Load:
    return ir.Load(span, variable.type, variable)


def number(value: float, span: Span) -> ir.Constant:
    return ir.Constant(span, NUMBER, float(value))


def applied(result: ValueType, operation: Operation, *arguments: ir.Expression) -> ir.Apply:
    return ir.Apply(arguments[0].span, result, operation, arguments)


def used(result: ValueType, intrinsic: Intrinsic, *arguments: ir.Expression) -> flow.Use:
    return flow.Use(arguments[0].span, result, intrinsic, arguments)


def negated(test: ir.Expression) -> ir.Expression:
    if isinstance(test, ir.Apply) and test.operation is operators.NOT:
        return test.arguments[0]
    return applied(BOOL, operators.NOT, test)


def equals(variable: ir.Variable, value: float, span: Span) -> ir.Apply:
    return applied(BOOL, operators.EQUAL, load(variable, span), number(value, span))


def when(test: ir.Expression, *body: ir.Statement, otherwise: ir.Block = ()) -> ir.If:
    return ir.If(test.span, (ir.Arm(test.span, test, body),), otherwise)


def forever(span: Span, *body: ir.Statement, turn: ir.Variable | None = None) -> flow.While:
    return flow.While(span, ir.Constant(span, BOOL, True), body, turn)


def is_forever(node: ir.Node) -> bool:
    return isinstance(node, flow.While) and isinstance(node.test, ir.Constant) and bool(node.test.value)
