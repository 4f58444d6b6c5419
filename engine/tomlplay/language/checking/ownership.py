"""Where collections are copied. Storing one copies it, and a local refers to it."""

from collections.abc import Sequence

from tomlplay.language.analysis.ownership import ownership
from tomlplay.language.checking.scope import Checked
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.flow import Ownership
from tomlplay.language.library import collections, intrinsics, lists
from tomlplay.language.library.data import DataType
from tomlplay.language.library.intrinsics import Intrinsic
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import Collection, CollectionType, Item
from tomlplay.schema.types import NOTHING, ValueType


def use(result: ValueType, intrinsic: Intrinsic, arguments: Sequence[Checked | None], span: Span) -> Checked:
    """None stands for an argument that is left out."""
    nodes = (each.node if each else ir.Constant(span, NOTHING, None) for each in arguments)  # type: ignore[arg-type]
    return Checked(flow.Use(span, result, intrinsic, tuple(nodes)))


def _copy(value: Checked) -> Checked:
    assert isinstance(value.type, CollectionType)
    return use(value.type, lists.copying(value.type), [value], value.node.span)


def owned(value: Checked) -> Checked:
    """For a var, an event or another collection."""
    return value if ownership(value.node) is Ownership.OWNED else _copy(value)


def referable(value: Checked) -> Checked:
    """For a local, a parameter or a result."""
    return _copy(value) if ownership(value.node) is Ownership.SHARING else value


def fixed(value_type: CollectionType, value: Collection, span: Span) -> Checked:
    """A collection that is written out in full. Each use makes a new one."""
    return _copy(Checked(ir.Constant(span, value_type, value)))


def fixed_value(node: ir.Expression) -> ir.Constant | None:
    """What `fixed` was given, or any other constant."""
    match node:
        case flow.Use(intrinsic=Intrinsic(name="copy"), arguments=[ir.Constant() as written]):
            return written
    return node if isinstance(node, ir.Constant) else None


def known_value(node: ir.Expression) -> Item | None:
    """Of a constant, or of a collection that is written out, even with empty ones in it. Else None."""
    if written := fixed_value(node):
        return written.value
    if not (isinstance(node, flow.Use) and node.intrinsic in (intrinsics.MAKE_LIST, intrinsics.MAKE_TABLE)):
        return None
    if None in (parts := list(map(known_value, node.arguments))):
        return None
    return parts if node.intrinsic is intrinsics.MAKE_LIST else dict(zip(parts[::2], parts[1::2], strict=True))


def as_collection(value: Checked) -> Checked:
    """A list or table of `data` as an ordinary one. Any other value stays as it is."""
    if not isinstance(data := value.type, DataType):
        return value
    return use(collections.collection_type(data), collections.from_data(data), [value], value.node.span)
