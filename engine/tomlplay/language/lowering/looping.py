"""Rewrites a search as a loop over its group, which suits a group of a few members."""

from dataclasses import replace

from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import load
from tomlplay.language.lowering.shortlisting import through_shortlist
from tomlplay.schema.collections import ListType
from tomlplay.schema.types import Family


def looped_family(node: ir.Reduce) -> Family | None:
    """What the loop would go through, or None where it would save nothing."""
    source = node.query.source
    is_direct = node.query.whole_family or node.reduction == "nearest" or node.reduction == "least"
    return source if isinstance(source, Family) and not is_direct else None


def as_loop(node: ir.Reduce) -> ir.Expression:
    """It still holds the search, for the fault of an empty group."""
    span, query = node.span, node.query
    anyone = replace(query.member)
    everyone = ir.Reduce(
        span, ListType(item=anyone.type), "rows", ir.Query(span, (), query.source, anyone, (), load(anyone, span))
    )
    bare = replace(node, query=replace(query, assignments=()))
    return ir.Let(span, node.type, query.assignments, through_shortlist(bare, everyone))
