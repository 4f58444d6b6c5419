"""Finds the locals that only ever hold small whole numbers, so that generated code can keep them as ints.

A number is a float, which has to be checked and converted to be an index. Up to 2**53 an int gives the same.
"""

import math
from collections import defaultdict
from collections.abc import Iterable

from tomlplay.language.analysis.ownership import written_items
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import operators
from tomlplay.language.library.lists import FARTHEST
from tomlplay.schema.types import NUMBER

_EXACT = 2.0**53
_LONGEST = 1e12  # more items than fit in memory, and more turns than a loop has time for
_SMALL_STEP = 1e3
_MOST_ROUNDS = 12


def _whole_size(number: float) -> float:
    return abs(number) if number.is_integer() and str(number) != "-0.0" else math.inf


class Integers:
    def __init__(self, nodes: Iterable[ir.Node]) -> None:
        self._values = defaultdict[ir.Variable, list[ir.Expression | flow.Range | None]](list)
        for node in nodes:
            if isinstance(node, ir.Assign) and node.variable.type is NUMBER:
                self._values[node.variable].append(node.value)
            if isinstance(node, flow.For | flow.While) and node.turn:
                self._values[node.turn].append(None)
            for variable, source in (
                zip(node.variables, node.sources, strict=True) if isinstance(node, flow.For) else ()
            ):
                self._values[variable].append(source)
        self._bounds = dict.fromkeys(self._values, 0.0)
        rounds = 0
        while grown := {each: new for each, old in self._bounds.items() if (new := self._bound_of(each)) > old}:
            rounds += 1
            self._bounds |= grown if rounds < _MOST_ROUNDS else dict.fromkeys(grown, math.inf)

    def holds(self, variable: ir.Variable) -> bool:
        return self._bounds.get(variable, math.inf) < _EXACT

    def gives(self, node: ir.Expression) -> bool:
        return self._bound(node) < _EXACT

    def _bound_of(self, variable: ir.Variable) -> float:
        bound, counts = 0.0, False
        for value in self._values[variable]:
            match value:
                case None:
                    bound = max(bound, _LONGEST)
                case flow.Range():
                    furthest = max(self._bound(value.start), self._bound(value.stop))
                    bound = max(bound, furthest if furthest < _EXACT else FARTHEST)
                case flow.Use() if variable.type is NUMBER and (items := written_items(value)) is not None:
                    bound = max([bound, *map(_whole_size, items)])
                case ir.Apply(
                    operation=operators.ADD | operators.SUBTRACT, arguments=[ir.Load() as old, ir.Constant() as step]
                ) if old.variable is variable and self._bound(step) <= _SMALL_STEP:
                    counts = True
                case _:
                    bound = max(bound, self._bound(value))
        return bound + counts * _SMALL_STEP * _LONGEST

    def _bound(self, node: ir.Expression) -> float:
        """The furthest from 0 that it can be, or infinity unless it is whole and exact."""
        bound = math.inf
        match node:
            case ir.Constant(value=float(number)) if node.type is NUMBER:
                bound = _whole_size(number)
            case ir.Load():
                bound = self._bounds.get(node.variable, math.inf)
            case flow.Use() if node.intrinsic.whole:
                bound = _LONGEST
            case ir.Apply(operation=operators.ADD | operators.SUBTRACT, arguments=[left, right]):
                bound = self._bound(left) + self._bound(right)
            case ir.Apply(operation=operators.MULTIPLY, arguments=[left, right]):
                bound = max(self._bound(left), 1) * max(self._bound(right), 1)
            case ir.Apply(operation=operators.FLOOR_DIVIDE | operators.REMAINDER, arguments=[left, right]):
                bound = max(self._bound(left), self._bound(right))
        return bound if bound < _EXACT else math.inf
