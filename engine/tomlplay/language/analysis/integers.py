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

_EXACT = 2.0**52  # half of what is exact, since a counter can pass its bound by as much again
_LONGEST = 1e10  # more items than fit in memory, and more turns than a loop has time for
_SMALL_STEP = 100
_COUNTED = _SMALL_STEP * _LONGEST
"""The furthest that small steps can lead."""
_WIDENED_FROM, _MOST_ROUNDS = 6, 18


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
        while grown := self._grown():
            rounds += 1
            least = 0.0 if rounds < _WIDENED_FROM else _COUNTED if rounds < _MOST_ROUNDS else math.inf
            self._bounds |= {variable: max(bound, least) for variable, bound in grown.items()}

    def _grown(self) -> dict[ir.Variable, float]:
        """One that keeps growing is widened to `_COUNTED`. If it then grows only by small steps, it is a counter."""
        return {
            variable: new
            for variable, old in self._bounds.items()
            if (new := self._bound_of(variable)) > old + _SMALL_STEP * (old >= _COUNTED)
        }

    def holds(self, variable: ir.Variable) -> bool:
        return self._bounds.get(variable, math.inf) < _EXACT

    def gives(self, node: ir.Expression) -> bool:
        return self._bound(node) < _EXACT

    def _bound_of(self, variable: ir.Variable) -> float:
        bound = 0.0
        for value in self._values[variable]:
            match value:
                case None:
                    bound = max(bound, _LONGEST)
                case flow.Range():
                    start, stop, step = map(self._bound, (value.start, value.stop, value.step))
                    bound = max(bound, min(max(start, stop), start + max(step, 1) * _LONGEST, FARTHEST))
                case flow.Use() if variable.type is NUMBER and (items := written_items(value)) is not None:
                    bound = max([bound, *map(_whole_size, items)])
                case _:
                    bound = max(bound, self._bound(value))
        return bound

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
            case ir.Apply(operation=operators.FLOOR_DIVIDE, arguments=[left, ir.Constant(value=float(size))]) if (
                0 < _whole_size(size) < _EXACT
            ):
                bound = self._bound(left) / abs(size) + 1
            case ir.Apply(operation=operators.REMAINDER, arguments=[left, right]) if self._bound(left) < _EXACT:
                bound = self._bound(right)
            case ir.Apply(operation=operators.FLOOR_DIVIDE, arguments=[left, right]):
                bound = max(self._bound(left), self._bound(right))
        return bound if bound < _EXACT else math.inf
