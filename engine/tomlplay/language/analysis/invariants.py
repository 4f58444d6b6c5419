"""Finds the work that can be moved out of a loop."""

from collections import Counter

from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import walk
from tomlplay.language.library import operators
from tomlplay.schema.types import NUMBER

LEAVING = ir.Call, ir.Spawn, ir.Destroy, flow.Invoke, flow.Resume
"""The nodes that run code other than the function's own. A plugin can reach any var, also from a hook on destroying."""


def steady_vars(nodes: list[ir.Node]) -> list[ir.ReadVar]:
    """A read of each var that this code is sure to leave as it is. A list in it may still change."""
    if any(isinstance(node, LEAVING) for node in nodes):
        return []
    written = {node.var for node in nodes if isinstance(node, ir.SetVar | ir.AddToVar)}
    return list({node.var: node for node in nodes if isinstance(node, ir.ReadVar) and node.var not in written}.values())


def running_totals(nodes: list[ir.Node]) -> list[ir.Assign]:
    """Each `total += amount` of a local that the code uses nowhere else. An overflow stays in it until the end."""
    if any(isinstance(node, LEAVING) for node in nodes):
        return []
    uses = Counter(node.variable for node in nodes if isinstance(node, ir.Load | ir.Assign))
    uses.update(variable for node in nodes if isinstance(node, flow.For) for variable in node.variables)
    in_groups = set(walk(*(node for node in nodes if isinstance(node, ir.Reduce))))
    return [
        node
        for node in nodes
        if isinstance(node, ir.Assign) and _accumulates(node) and uses[node.variable] == 2 and node not in in_groups
    ]


def _accumulates(node: ir.Assign) -> bool:
    match node.value:
        case ir.Apply(operation=operators.ADD | operators.SUBTRACT, arguments=[ir.Load(variable=old), _]):
            return old is node.variable and old.role is ir.Role.LOCAL and old.type is NUMBER
    return False
