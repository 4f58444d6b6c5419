"""Value numbering: tells when an expression is sure to give what an earlier one gave, so that it is worked out once."""

from collections import Counter
from collections.abc import Hashable, Iterable

from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import operators
from tomlplay.schema.types import NUMBER

_ARITHMETIC = operators.ADD, operators.SUBTRACT, operators.MULTIPLY, operators.FLOOR_DIVIDE, operators.REMAINDER


class Numbering:
    def __init__(self) -> None:
        self._versions = Counter[ir.Variable]()

    def assigned(self, variables: Iterable[ir.Variable]) -> None:
        """For a loop's variables, call it both before and after the loop."""
        self._versions.update(variables)

    def key(self, node: ir.Expression, depth: int = 2) -> Hashable:
        """Equal for equal values. It is None for all but short sums of variables and constants."""
        match node:
            case ir.Constant(value=float(number)) if node.type is NUMBER:
                return number.hex()
            case ir.Load():
                return node.variable, self._versions[node.variable]
            case ir.Apply(arguments=[left, right]) if depth and node.operation in _ARITHMETIC:
                keys = self.key(left, depth - 1), self.key(right, depth - 1)
                return (node.operation, *keys) if all(keys) else None
        return None
