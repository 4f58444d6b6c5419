"""Number fields that also take a name, as `sprite.frame` does. The name goes into a field of its own, in a part."""

from dataclasses import replace

from tomlplay.language.checking.conversions import coerce
from tomlplay.language.checking.scope import Checked, Scope, constant
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Member
from tomlplay.language.syntax.source import Span
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import TEXT, Family, ValueType


def split(scope: Scope, field: Field, value: Checked, span: Span, what: str) -> dict[Field, Checked]:
    """What each field gets when `value` is given to one."""
    if value.type.plain is not TEXT or not (naming := field.naming) or naming.is_fixed:
        return {field: coerce(scope, value, field.type, span, what)}
    name = coerce(scope, value, naming.field.type, span, what)
    return {naming.field: name, field: constant(field.type, naming.stand_in, span)}


def may_lack(scope: Scope, name_field: Field, holders: Family | None, span: Span) -> bool:
    """Whether some of the prefabs lack the field's part. Asking gives it to those that can have it."""
    part, prefabs = name_field.component, holders.names if holders else frozenset(scope.game.prefabs)
    scope.refer(span, Member(next(name for name, each in scope.game.app.components.items() if each is part), prefabs))
    return any(part not in scope.game.prefabs[prefab].components.values() for prefab in prefabs)


def comparable_name(scope: Scope, value: Checked, other: ValueType) -> Checked:
    """Such a field's name, if it is compared with a value whose type is text; any other value as it is."""
    node = value.node
    if not (isinstance(node, ir.ReadField) and other.plain is TEXT):
        return value
    if not (naming := node.source.field.naming) or naming.is_fixed:
        return value
    lacking = may_lack(scope, naming.field, node.source.holders, node.span)
    source = replace(node.source, field=naming.field, may_lack=node.source.may_lack or lacking)
    return Checked(ir.ReadField(node.span, naming.field.type, source))
