"""Lists, tables and records that are written out, in code or in TOML."""

from collections.abc import Hashable, Mapping, Sequence
from functools import reduce
from itertools import islice
from typing import TypeVar, cast

from tomlplay.base.faults import Fault, suggest
from tomlplay.language.checking.conversions import admit, apply, coerce, joined, stored_type
from tomlplay.language.checking.inference import MOST_PARTS
from tomlplay.language.checking.items import to_put
from tomlplay.language.checking.ownership import fixed, fixed_value, use
from tomlplay.language.checking.scope import Checked, Scope
from tomlplay.language.library import intrinsics
from tomlplay.language.library.operators import VECTOR_OF
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import (
    CollectionType,
    ListType,
    RecordType,
    TableType,
    TupleType,
    Unknown,
    all_parts,
    holds_entities,
)
from tomlplay.schema.types import BOOL, NUMBER, TEXT, VECTOR, ValueType

C = TypeVar("C", bound=CollectionType)

_DEEPEST = 32  # levels of one type
ANY_LIST = ListType(item=Unknown())
"""Wanted where only a list makes sense, whatever its items."""


def wanted_part(want: ValueType | None, key: Hashable = None) -> ValueType | None:
    """The hint for an item of a collection that is wanted, which is at `key` if it is a record."""
    if isinstance(want, ListType | TableType):
        return None if isinstance(want.item, Unknown) else want.item
    return want.parts.get(key) if isinstance(want, RecordType) else None


def _limited(scope: Scope, made: C, span: Span) -> C:
    """The type with all that has been learnt. Locals could otherwise double its size on every line."""
    if next(islice(all_parts(made), MOST_PARTS, None), None):
        raise Fault(f"the lists, tables and fields in this are past the limit of {MOST_PARTS:,}", span.place)
    if made.depth > _DEEPEST:
        raise Fault(f"lists and tables are nested here past the limit of {_DEEPEST} levels", span.place)
    return cast(C, scope.inference.resolved(made))


def new_list(scope: Scope, item: ValueType | None, span: Span) -> ListType:
    """The type of a list that is made here. With no `item`, it is empty."""
    origin = scope.slot(span)
    made = ListType(origin=origin, item=stored_type(item) if item else Unknown(slot=(origin, "item")))
    return _limited(scope, made, span)


def new_table(scope: Scope, key: ValueType | None, item: ValueType | None, span: Span) -> TableType:
    origin = scope.slot(span)
    key_type = key.plain if key else Unknown(slot=(origin, "key"))
    made = TableType(origin=origin, key=key_type, item=stored_type(item) if item else Unknown(slot=(origin, "item")))
    return _limited(scope, made, span)


def vector(scope: Scope, parts: Sequence[Checked], span: Span, what: str = "each part of a vector") -> Checked:
    return apply(VECTOR, VECTOR_OF, [coerce(scope, part, NUMBER, part.node.span, what) for part in parts], span)


def _is_vector(parts: Sequence[Checked], want: ValueType | None) -> bool:
    if len(parts) != 2 or isinstance(want, CollectionType):
        return False
    are_flags = all(part.type is BOOL and part.is_constant for part in parts)
    return bool(want and want.paired) or (not are_flags and all(part.type.plain in (NUMBER, BOOL) for part in parts))


def list_of(scope: Scope, parts: Sequence[Checked], span: Span, want: ValueType | None) -> Checked:
    """Two numbers make a vector, unless a list is wanted."""
    if _is_vector(parts, want):
        return vector(scope, parts, span)
    if isinstance(want, TupleType) and len(want.fields) == len(parts):
        return tuple_of(scope, parts, span, want)
    _await_types(scope, parts, want)
    if not isinstance(want, ListType) or want is ANY_LIST:
        want = new_list(scope, _shared_type(scope, parts) if parts else None, span)
    return _made(scope, want, [to_put(scope, part, want, "item", "each item of this list") for part in parts], span)


def _await_types(scope: Scope, parts: Sequence[Checked], want: ValueType | None) -> None:
    """Whether two values make a vector cannot be told while one has no type."""
    if len(parts) == 2 and not want and all(part.type.plain in (NUMBER, Unknown()) for part in parts):
        vector(scope, parts, parts[0].node.span)


def tuple_of(scope: Scope, parts: Sequence[Checked], span: Span, want: ValueType | None = None) -> Checked:
    if (
        not parts
        or isinstance(want, ListType)
        or (_is_vector(parts, want) and BOOL not in [part.type for part in parts])
    ):
        return list_of(scope, parts, span, want)
    _await_types(scope, parts, want)
    if not (isinstance(want, TupleType) and len(want.fields) == len(parts)):
        fields = tuple(enumerate(stored_type(part.type) for part in parts))
        want = cast(TupleType, scope.inference.resolved(TupleType(origin=scope.slot(span), fields=fields)))
    return _made(scope, want, [to_put(scope, part, want, n, "this") for n, part in enumerate(parts)], span)


def table_of(scope: Scope, entries: Sequence[tuple[Checked, Checked]], span: Span, want: ValueType | None) -> Checked:
    """One whose keys are written out as text, and whose values differ in type, is a record."""
    named = {str(key.value): (key, value) for key, value in entries if key.is_constant and key.type is TEXT}
    if not isinstance(want, TableType) and len(named) == len(entries) > 0:
        if isinstance(want, RecordType) and want.name == "table":
            return _record(scope, named, span, want)
        if not _are_alike(scope, [stored_type(value.type) for _, value in entries]):
            fields = tuple((name, stored_type(value.type)) for name, (_, value) in named.items())
            made = scope.inference.resolved(RecordType(origin=scope.slot(span), fields=fields))
            return _record(scope, named, span, cast(RecordType, made))
    if not isinstance(want, TableType):
        keys, values = [key for key, _ in entries], [value for _, value in entries]
        key_type, item_type = (_shared_type(scope, side) if entries else None for side in (keys, values))
        want = new_table(scope, key_type, item_type, span)
    parts = [
        to_put(scope, part, want, name, f"each {'key' if name == 'key' else 'value'} of this table")
        for entry in entries
        for name, part in zip(want.parts, entry, strict=True)
    ]
    return _made(scope, want, parts, span)


def _record(scope: Scope, named: Mapping[str, tuple[Checked, Checked]], span: Span, want: RecordType) -> Checked:
    for name, (key, _) in named.items():
        if name not in want.parts:
            message = f"the others like this have no {name!r:.60}, and a record's keys are fixed"
            raise Fault(message, key.node.span.place, suggest(name, map(str, want.parts)))
    if lacking := [name for name in want.parts if name not in named]:
        raise Fault(f"this needs a value for {lacking[0]!r:.60}, as the others like it have", span.place)
    parts = [
        part
        for name in map(str, want.parts)
        for part in (named[name][0], to_put(scope, named[name][1], want, name, f"'{name}'"))
    ]
    return _made(scope, want, parts, span)


def _are_alike(scope: Scope, found: list[ValueType]) -> bool:
    """A vector beside an empty list is taken for a field of a record, not for a list of two."""
    if VECTOR in found and all(each in (VECTOR, ANY_LIST) for each in found):
        return ANY_LIST not in found
    return (
        reduce(lambda both, other: both and joined(scope, both, other), found, cast(ValueType | None, found[0]))
        is not None
    )


def _shared_type(scope: Scope, parts: Sequence[Checked]) -> ValueType:
    first = shared = stored_type(parts[0].type)
    for part in parts[1:]:
        if (both := joined(scope, shared, other := stored_type(part.type))) is None:
            are_tables = first.name == other.name == "table"
            hint = "give them the same keys, with values of the same types" if are_tables else ""
            message = f"these must all have one type, but this is {other} and the first is {first}"
            raise Fault(message, part.node.span.place, hint or "for values that differ in type, write a record")
        shared = both
    if isinstance(shared, CollectionType) and holds_entities(shared):
        for part in parts:  # a loop over them all can put in any of them what another holds
            admit(scope, shared, part.type, part.node.span)
    return shared


def _made(scope: Scope, made: CollectionType, parts: Sequence[Checked], span: Span) -> Checked:
    """For a table, keys and values take turns."""
    made = _limited(scope, made, span)
    if len(written := [each.value for part in parts if (each := fixed_value(part.node))]) == len(parts) > 0:
        return fixed(
            made, written if made.name == "list" else dict(zip(written[::2], written[1::2], strict=True)), span
        )
    return use(made, intrinsics.MAKE_LIST if made.name == "list" else intrinsics.MAKE_TABLE, parts, span)
