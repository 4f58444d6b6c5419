"""Finds the numbers and vectors that are too small to make a sum overflow, so that generated code need not test it."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from tomlplay.language.analysis.ownership import written_items
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import operators
from tomlplay.schema.types import NUMBER, VECTOR

HARMLESS = 1e290
"""Adding less than this to a finite number cannot overflow."""


class Magnitudes:
    def __init__(self, nodes: Iterable[ir.Node]) -> None:
        values = defaultdict[ir.Variable, list[ir.Node]](list)
        for node in nodes:
            if isinstance(node, ir.Assign):
                values[node.variable].append(node.value)
            elif isinstance(node, flow.For):
                for variable, source in zip(node.variables, node.sources, strict=True):
                    values[variable].append(source)
        self._harmless = {variable for variable in values if variable.type in (NUMBER, VECTOR)}
        while others := {each for each in self._harmless if not all(map(self.is_harmless, values[each]))}:
            self._harmless -= others

    def is_harmless(self, node: ir.Node) -> bool:
        """For what a loop goes through, whether each of its items is."""
        match node:
            case ir.Load():
                return node.variable in self._harmless
            case ir.Axis():
                return self.is_harmless(node.vector)
            case ir.Apply(operation=operators.REMAINDER, arguments=[_, size]):
                return self.is_harmless(size)
            case ir.Constant():
                return node.type in (NUMBER, VECTOR) and bool(np.abs(np.array(node.value)).max() < HARMLESS)
            case flow.Use() if items := written_items(node):
                return bool(np.abs(items).max() < HARMLESS)
        return isinstance(node, flow.Range)
