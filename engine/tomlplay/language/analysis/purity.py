"""Which expressions are sure to agree, and which are sure not to fault."""

from collections.abc import Hashable

from tomlplay.language.analysis.effects import subject_of
from tomlplay.language.analysis.magnitudes import HARMLESS
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import holds_object, walk
from tomlplay.language.library import maths, operators

_SAFE = ir.Constant, ir.Load, ir.ReadVar, ir.WorldValue, ir.ReadField, ir.Axis, ir.Logical, ir.Conditional, ir.Let
_SAFE_WITH_ENTITIES = ir.Alive, ir.IsA, ir.FindEntity, ir.EntityId, ir.PrefabOf
_SAFE_OPERATIONS = {
    *operators.COMPARISONS,
    operators.NOT,
    operators.NEGATIVE,
    maths.FRACTION,
    maths.FUNCTIONS["chance"].operation,
}


def meaning(node: ir.Expression) -> Hashable:
    """Equal for expressions that are sure to have one value, if nothing changes between them."""
    match node:
        case ir.Constant(value=float()):
            return repr(node.value)  # which tells 0.0 from -0.0
        case ir.Load():
            return node.variable
        case ir.ReadVar():
            return node.var
        case ir.ReadField(source=place):
            return place.field, place.axis, meaning(place.owner)
        case ir.WorldValue():
            return node.name
        case ir.Axis():
            return node.axis, meaning(node.vector)
        case ir.Apply():
            return node.operation, *map(meaning, node.arguments)
    return node


def cannot_fault(root: ir.Node, member: ir.Variable) -> bool:
    """Provided that every entity has all that its prefab has. `member` is sure to hold an entity."""
    return all(_is_safe(node, member) and not holds_object(node) for node in walk(root))


def _is_safe(node: ir.Node, member: ir.Variable) -> bool:
    match node:
        case ir.FieldOf():
            return not node.may_lack and (subject_of(node.owner) is not None or meaning(node.owner) is member)
        case ir.Apply(operation=operators.ADD | operators.SUBTRACT, arguments=[_, ir.Constant(value=float(step))]):
            return abs(step) < HARMLESS
        case ir.Apply():
            return node.operation in _SAFE_OPERATIONS
    return isinstance(node, (*_SAFE, *_SAFE_WITH_ENTITIES, ir.Assign, ir.RandomKey))
