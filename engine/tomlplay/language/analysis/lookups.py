"""The collections that are looked up after a wait, so that `log.append(ask())` changes the var itself."""

from collections.abc import Sequence
from typing import TypeVar, cast

from tomlplay.language.analysis.calls import Reach
from tomlplay.language.analysis.ownership import ownership
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import children, copied, free_variables, holds_object, walk, with_children
from tomlplay.language.library import intrinsics
from tomlplay.language.library.data import DataType

N = TypeVar("N", bound=ir.Node)

_REPEATABLE = ir.Constant | ir.Load | ir.ReadVar | ir.ReadField | ir.FieldOf | ir.Present | ir.Apply | ir.Axis


def is_looked_up(node: ir.Node) -> bool:
    """Whether it only names a collection, as `log` or `board[y]` do."""
    return isinstance(node, ir.ReadVar | ir.ReadField | ir.Apply | flow.Use) and (
        isinstance(node.type, DataType) or ownership(node) is flow.Ownership.BORROWED
    )


def starts_at_var(node: ir.Node) -> bool:
    """Whether it names a var's collection, and not through a local."""
    return is_looked_up(node) and all(map(starts_at_var, filter(holds_object, children(node))))


def with_late_lookups(nodes: Sequence[N]) -> Sequence[N]:
    """Where the checker has held a var's collection for a part that waits, that part names the var instead.

    So `stock[key] += ask()` and `hand.remove(ask())` work. `nodes` are a block, or the parts of a `Let`.
    """
    for index, node in enumerate(nodes):
        if isinstance(node, ir.Assign) and node.variable.role is ir.Role.TEMPORARY and _is_steady(node.value):
            readers = [each for each in nodes[index + 1 :] if node.variable in free_variables(each)]
            if len(readers) == 1 and Reach(*readers).waits:
                nodes = [cast(N, _replaced(each, node)) if each is readers[0] else each for each in nodes]
    return nodes


def _is_steady(path: ir.Expression) -> bool:
    """Whether it leads into a var, by keys and entities that a wait cannot change."""
    if not (holds_object(path) and starts_at_var(path)):
        return False
    return all(
        holds_object(part) == isinstance(part, ir.ReadVar | ir.ReadField)
        if isinstance(part, _REPEATABLE)
        else isinstance(part, flow.Use) and part.intrinsic is intrinsics.ITEM
        for part in walk(path)
    )


def _replaced(node: ir.Node, held: ir.Assign) -> ir.Node:
    if isinstance(node, ir.Load) and node.variable is held.variable:
        return copied(held.value)
    return with_children(node, lambda part: _replaced(part, held))
