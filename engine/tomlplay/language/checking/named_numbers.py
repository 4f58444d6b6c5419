"""Number fields that also take a name, as `sprite.frame` does. The name goes into a field of its own, in a part."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from tomlplay.language.checking.conversions import apply, coerce, holding
from tomlplay.language.checking.scope import Checked, Scope, constant
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Member
from tomlplay.language.library import names
from tomlplay.language.syntax.source import Span
from tomlplay.schema.declarations import Field, Naming, fields_of
from tomlplay.schema.types import BOOL, NUMBER, TEXT, Family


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
    return not all(_has_part(scope, prefab, name_field) for prefab in prefabs)


def is_in_use(scope: Scope, source: ir.FieldOf) -> bool:
    """Whether an entity can have been given a name for this field."""
    naming, prefabs = source.field.naming, source.holders.names if source.holders else scope.game.prefabs
    return bool(naming and not naming.is_fixed and any(_has_part(scope, each, naming.field) for each in prefabs))


def _has_part(scope: Scope, prefab: str, name_field: Field) -> bool:
    return name_field.component in scope.game.prefabs[prefab].components.values()


def number_in(scope: Scope, source: ir.FieldOf) -> Checked:
    """Reads such a field, and looks up a name that was given in this tick."""
    naming, span = cast(Naming, source.field.naming), source.span
    lacking = may_lack(scope, naming.field, source.holders, span)
    fields = fields_of(cast(type, source.field.component))

    def body(owner: list[Checked]) -> Checked:
        number = replace(source, owner=owner[0].node)
        name = replace(number, field=naming.field, may_lack=source.may_lack or lacking)
        places = number, name, *(replace(number, field=fields[key]) for key in naming.context)
        values = [Checked(ir.ReadField(span, place.field.type, place)) for place in places]
        return apply(NUMBER, names.numbering(naming, scope.game), values, span)

    return holding([Checked(source.owner)], span, body)


def takes_names(value: Checked) -> bool:
    """Whether a value is read straight from such a field."""
    if isinstance(node := value.node, ir.ReadField):
        return bool(node.source.field.naming and not node.source.field.naming.is_fixed)
    node = node.body if isinstance(node, ir.Let) else node
    return isinstance(node, ir.Apply) and isinstance(node.operation, names.Numbering)


def is_named(scope: Scope, value: Checked, texts: Sequence[Checked], span: Span) -> Checked:
    """Whether any of some texts is a name of a value that `takes_names`. A number can have several."""
    node = number_in(scope, value.node.source).node if isinstance(value.node, ir.ReadField) else value.node
    number = cast(ir.Apply, node.body if isinstance(node, ir.Let) else node)
    test = names.name_test(cast(names.Numbering, number.operation).naming, scope.game)
    given = [Checked(each) for each in (number, *number.arguments[2:])]
    tests = tuple(apply(BOOL, test, [coerce(scope, text, TEXT, span), *given], span).node for text in texts)
    either = ir.Logical(span, BOOL, True, tests) if len(tests) > 1 else tests[0]
    return Checked(ir.Let(span, BOOL, node.assignments, either) if isinstance(node, ir.Let) else either)
