"""Putting values in collections, and taking them out."""

from collections.abc import Hashable

from tomlplay.base import symbols
from tomlplay.base.faults import Fault
from tomlplay.language.checking.conversions import admit, apply, coerce, mismatch, plain, retrieved, stored
from tomlplay.language.checking.ownership import as_collection, use
from tomlplay.language.checking.scope import Checked, Scope
from tomlplay.language.library import lists
from tomlplay.language.library.operations import calling
from tomlplay.language.syntax.source import Span
from tomlplay.schema import types
from tomlplay.schema.collections import KEY_TYPES, CollectionType, ListType, TableType, Unknown
from tomlplay.schema.types import BOOL, NUMBER, TEXT, EntityType, ValueType

_PREFAB_NAMED = calling("prefab_named", lambda name: types.map_distinct(symbols.code_of, name, types.PREFAB.dtype))


def from_item(item: Checked) -> Checked:
    """`item` is in the form in which a collection holds it."""
    if item.type == types.PREFAB:
        return apply(types.PREFAB, _PREFAB_NAMED, [item], item.node.span)
    return retrieved(item.node)


def as_item(scope: Scope, value: Checked) -> Checked:
    """The inverse. A collection is not copied."""
    if value.type == types.PREFAB:
        return plain(scope, value, value.node.span)
    return Checked(stored(value)) if isinstance(value.type, EntityType) else value


def _fitted(scope: Scope, value: Checked, want: ValueType, what: str, span: Span) -> Checked:
    if isinstance(want, EntityType) and isinstance(value.type, EntityType):
        return as_item(scope, value)
    if value.type is BOOL and want is NUMBER:
        raise mismatch(NUMBER, BOOL, span, what)
    return as_item(scope, coerce(scope, value, want, span, what))


def to_put(
    scope: Scope, value: Checked, holder: CollectionType, part: Hashable, what: str, span: Span | None = None
) -> Checked:
    """A value that goes in a collection, which may tell its type. `span` is needed where it may be a formula's."""
    span = span or value.node.span
    value = _as_key(scope, value) if isinstance(holder, TableType) and part == "key" else as_collection(value)
    admit(scope, value.type, holder.parts[part], span, (holder.origin, part))
    return _fitted(scope, value, scope.inference.resolved(holder.parts[part]), what, span)


def to_seek(scope: Scope, value: Checked, holder: Checked, what: str, span: Span) -> Checked:
    """A value that is looked for among a list's items or a table's keys."""
    assert isinstance(holder.type, ListType | TableType)
    is_key = isinstance(holder.type, TableType)
    value = _as_key(scope, value) if is_key else as_collection(value)
    want = holder.type.parts["key" if is_key else "item"]
    if isinstance(want, Unknown):
        scope.inference.guess(want, value.type.plain)
        return value
    item = _fitted(scope, value, want, what, span)
    if isinstance(want, EntityType) and not value.present:
        return use(want, lists.STANDING_FOR, [holder, item], value.node.span)
    return item


def _as_key(scope: Scope, value: Checked) -> Checked:
    value = plain(scope, value, value.node.span)
    if value.type not in (*KEY_TYPES, Unknown()):
        hint = "use its .id" if isinstance(value.type, EntityType) else ""
        message = f"a table's key must be {TEXT}, a number or a vector, but this is {value.type}"
        raise Fault(message, value.node.span.place, hint)
    return value
