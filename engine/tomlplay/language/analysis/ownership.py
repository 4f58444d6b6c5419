"""Whether the collection that an expression gives is new, is known now, or may be another's."""

from typing import cast

from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.flow import Ownership
from tomlplay.language.library.intrinsics import Gives, Intrinsic
from tomlplay.schema.collections import CollectionType, Item, ListType


def ownership(node: ir.Expression) -> Ownership:
    if not isinstance(node.type, CollectionType) or isinstance(node, ir.Call | ir.Reduce):
        return Ownership.OWNED
    match node:
        case flow.Use(intrinsic=Intrinsic(gives=Gives.ITEM)):
            return Ownership.BORROWED
        case flow.Use(intrinsic=Intrinsic(gives=gives)):
            is_alone = gives is Gives.SOME and all(ownership(each) is Ownership.OWNED for each in node.arguments)
            return Ownership.OWNED if gives is Gives.NEW or is_alone or not node.type.is_nested else Ownership.SHARING
        case flow.Do():
            return node.ownership
        case ir.Let():
            return ownership(node.body)
    return Ownership.BORROWED


class Aliases:
    """Tells apart the collections of one function."""

    def __init__(self, nodes: list[ir.Node]) -> None:
        assignments = [node for node in nodes if isinstance(node, ir.Assign)]
        shared = {each.variable for each in assignments if ownership(each.value) is not Ownership.OWNED}
        shared.update(variable for node in nodes if isinstance(node, flow.For) for variable in node.variables)
        self._unshared = {each.variable for each in assignments} - shared

    def may_be_same(self, first: ir.Expression, second: ir.Expression) -> bool:
        """A local that only ever holds new collections has none of a var's, and none of another such local's."""
        variables = {each.variable for each in (first, second) if isinstance(each, ir.Load)} & self._unshared
        others = sum(isinstance(each, ir.ReadVar) for each in (first, second))
        return first.type == second.type and not (variables and len(variables) + others == 2)


def written_items(node: ir.Node) -> list[Item] | None:
    """Of a list that is written out or is in `data`, and holds no others. Never change them."""
    if not (isinstance(node, flow.Use) and isinstance(node.type, ListType)) or node.type.is_nested:
        return None
    match node.intrinsic.name, node.arguments:
        case "copy", [ir.Constant(value=list(items))]:
            return items
        case "from_data", [ir.Constant(value=number)] if node.intrinsic.function:
            return cast(list[Item], node.intrinsic.function(number))
    return None
