"""Whether the collection that an expression gives is new, or is known now."""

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
