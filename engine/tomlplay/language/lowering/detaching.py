"""The copies that a match takes at a wait, so that nothing it keeps is shared with a var or with another match."""

from collections.abc import Collection

from tomlplay.language.analysis.calls import Reach
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import load, local, number, used
from tomlplay.language.ir.traversal import holds_object
from tomlplay.language.library import progress
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import CollectionType, all_parts


def to_detach(
    kept: Collection[ir.Variable], callee: flow.Routine | None, shared: Collection[ir.Variable]
) -> list[ir.Variable]:
    """Those that may be shared, and those that may refer to the same collections as they do.

    `callee` is the action whose progress is kept, and `shared` are the fields of an event that other matches have too.
    """
    held = [each for each in kept if isinstance(each.type, CollectionType)]
    if callee and (any(map(holds_object, Reach(*callee.body).nodes)) or any(map(_collections_in, callee.parameters))):
        return held + [each for each in kept if each.type is flow.PROGRESS]
    chosen = [each for each in held if each.detaches or each in shared]
    for variable in chosen:  # which grows meanwhile
        types = _collections_in(variable)
        chosen += [each for each in held if each not in chosen and not types.isdisjoint(_collections_in(each))]
    return chosen


def _collections_in(variable: ir.Variable) -> set[CollectionType]:
    return {part for part in all_parts(variable.type) if isinstance(part, CollectionType)}


def detaching(variables: list[ir.Variable], span: Span) -> tuple[ir.Assign, dict[ir.Variable, ir.Expression]]:
    """What makes the copies, and what then gives each."""
    copies = local("copies", flow.PROGRESS)
    making = used(copies.type, progress.COPIED_TOGETHER, *(load(each, span) for each in variables))
    return ir.Assign(span, copies, making), {
        each: used(each.type, progress.PART, load(copies, span), number(index, span))
        for index, each in enumerate(variables)
    }
