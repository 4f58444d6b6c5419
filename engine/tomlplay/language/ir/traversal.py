"""Going through the IR, whatever its nodes."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import TypeVar

from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.schema.collections import CollectionType

N = TypeVar("N", bound=ir.Node)

_EXTRA_DEPTH = 4_000  # calls


@contextmanager
def deep_recursion() -> Iterator[None]:
    """A pass recurses on the tree, and takes more calls for a level than the checker that bounded its depth."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + _EXTRA_DEPTH)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


_CHILD_FIELDS: dict[type, tuple[str, ...]] = {}


def _child_fields(node: ir.Node) -> tuple[str, ...]:
    if node.__class__ not in _CHILD_FIELDS:
        names = (each.name for each in fields(node) if each.name not in ("span", "type") and not each.metadata)
        _CHILD_FIELDS[node.__class__] = tuple(names)
    return _CHILD_FIELDS[node.__class__]


def children(node: ir.Node) -> list[ir.Node]:
    found: list[ir.Node] = []
    for name in _child_fields(node):
        value = getattr(node, name)
        if isinstance(value, ir.Node):
            found.append(value)
        elif isinstance(value, tuple) and value and isinstance(value[0], ir.Node):
            found += value
    return found


def walk(*roots: ir.Node) -> list[ir.Node]:
    """Every node, after its children: the order in which they finish."""
    found, waiting = [], list(roots)
    while waiting:
        found.append(node := waiting.pop())
        waiting += children(node)
    return found[::-1]


def with_children(node: N, change: Callable[[ir.Node], ir.Node]) -> N:
    """A copy in which each child is replaced by `change(child)`."""
    changes: dict[str, object] = {}
    for name in _child_fields(node):
        value = getattr(node, name)
        if isinstance(value, ir.Node):
            changes[name] = change(value)
        elif isinstance(value, tuple) and value and isinstance(value[0], ir.Node):
            changes[name] = tuple(map(change, value))
    return replace(node, **changes) if changes else node  # type: ignore[arg-type]


def copied(node: N) -> N:
    """For code that is to stand in a second place, since analyses tell nodes apart by identity."""
    copy: Callable[[ir.Node], ir.Node] = copied
    return with_children(node, copy)


def holds_object(node: ir.Node) -> bool:
    """Whether it gives a collection, or the progress of a call."""
    return isinstance(node, ir.Expression) and (isinstance(node.type, CollectionType) or node.type is flow.PROGRESS)


def is_scalar_only(node: ir.Node) -> bool:
    """Whether it is an expression that arrays cannot work out, though they may its parts."""
    if isinstance(node, flow.Use | flow.Do | flow.Invoke):
        return True
    if not isinstance(node, ir.Expression) or isinstance(node, ir.Reduce | ir.Shortlist):
        return False
    parts = (child.value if isinstance(child, ir.Argument) else child for child in children(node))
    return holds_object(node) or any(map(holds_object, parts))


def acts(node: ir.Node) -> bool:
    """Whether it is an expression that has a value, and changes the world too."""
    return isinstance(node, ir.Spawn) or (isinstance(node, ir.Call) and node.function.action)


def has_loop(nodes: Iterable[ir.Node]) -> bool:
    return any(isinstance(node, flow.For | flow.While) for node in nodes)


def defined_variables(nodes: Iterable[ir.Node]) -> set[ir.Variable]:
    found = set()
    for node in nodes:
        match node:
            case ir.Assign(variable=variable) | ir.Query(member=variable) | ir.Shortlist(member=variable):
                found.add(variable)
            case ir.Spawn():
                found |= {node.birth, node.index}
            case flow.For() | flow.While():
                found.update(getattr(node, "variables", ()), [node.turn] if node.turn else ())
    return found


def free_variables(*roots: ir.Node) -> list[ir.Variable]:
    """Those that are read, and get their values outside."""
    nodes = walk(*roots)
    defined = defined_variables(nodes)
    read = dict.fromkeys(node.variable for node in nodes if isinstance(node, ir.Load))
    return [variable for variable in read if variable not in defined]
