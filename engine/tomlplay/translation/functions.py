"""Code that depends on one text and on constants alone, as a Python function of that text."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import data, intrinsics, lists, operators, strings
from tomlplay.schema.types import TEXT

_METHODS: dict[object, Callable[..., Any]] = {
    strings.UPPER: str.upper,
    strings.LOWER: str.lower,
    strings.STRIP: str.strip,
    strings.REPLACE: str.replace,
    strings.STARTS_WITH: str.startswith,
    strings.ENDS_WITH: str.endswith,
    intrinsics.ITEM: lambda text, index: text[int(index) :][:1],
    lists.TEXT_SLICE: lambda text, *ends: text[slice_of(*ends)],
    data.CONTAINS: operator.contains,
    operators.EQUAL: operator.eq,
    operators.UNEQUAL: operator.ne,
}


class OfText(NamedTuple):
    source: ir.Expression
    function: Callable[[str], Any]


def slice_of(*ends: Any) -> slice:
    start, stop, step = (None if end is None else int(end) for end in ends)
    return slice(start, stop, step or None)


def constants(nodes: tuple[ir.Expression, ...]) -> list[Any] | None:
    """Their values, if all are constant."""
    values = [node.value for node in nodes if isinstance(node, ir.Constant)]
    return values if len(values) == len(nodes) else None


def last_step(node: ir.Expression) -> OfText | None:
    match node:
        case flow.Use(intrinsic=step, arguments=[text, *rest]) | ir.Apply(operation=step, arguments=[text, *rest]):
            if step in _METHODS and text.type is TEXT and (given := constants(tuple(rest))) is not None:
                return OfText(text, lambda text: _METHODS[step](text, *given))
    return None


def all_steps(node: ir.Expression) -> OfText | None:
    """Back to the first text that is not itself such a function."""
    if isinstance(node, ir.Apply) and node.operation is operators.NOT and (test := all_steps(node.arguments[0])):
        return OfText(test.source, lambda text: not test.function(text))
    if (outer := last_step(node)) and (inner := all_steps(outer.source)):
        return OfText(inner.source, lambda text: outer.function(inner.function(text)))
    return outer
