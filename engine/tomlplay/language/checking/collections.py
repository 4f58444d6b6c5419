"""Reading from lists and tables: those of a game's `data`, and those of a plugin's components."""

from tomlplay.base.faults import Fault, suggest
from tomlplay.language.checking.conversions import apply, coerce, retrieved, stored
from tomlplay.language.checking.scope import Checked, Scope, constant
from tomlplay.language.library import collections, data
from tomlplay.language.library.collections import CollectionType
from tomlplay.language.library.data import DataList, DataTable
from tomlplay.language.library.operations import Operation
from tomlplay.language.library.text import TEXT_LENGTH
from tomlplay.language.syntax.source import Span
from tomlplay.schema import types
from tomlplay.schema.types import BOOL, NUMBER, TEXT, ValueType


def has_keys(value: Checked) -> bool:
    return isinstance(value.type, DataTable) or (isinstance(value.type, CollectionType) and value.type.keyed)


def _list_type(value: Checked, span: Span) -> DataList:
    found = value.type.as_list if isinstance(value.type, DataTable) else value.type
    if not isinstance(found, DataList):
        mixed = " whose values differ in type" if found is None else ""
        raise Fault(f"a list or table from `data` is needed here, but this is {value.type.plain}{mixed}", span.place)
    return found


def _item_type(collection: CollectionType, span: Span) -> ValueType:
    if collection.item is None:
        raise Fault(f"expressions cannot reach the items of this {collection.name}", span.place)
    return collection.item


def length(value: Checked, span: Span) -> Checked:
    return apply(NUMBER, TEXT_LENGTH, [value], span) if value.type is TEXT else item_count(value, span)


def item_count(value: Checked, span: Span) -> Checked:
    match value.type:
        case CollectionType():
            return apply(NUMBER, collections.LENGTH, [value], span)
        case DataTable(columns=columns):
            return constant(NUMBER, float(len(columns)), span)
        case found if found.paired:
            return constant(NUMBER, 2.0, span)
    return apply(NUMBER, data.length(_list_type(value, span)), [value], span)


def subscript(scope: Scope, value: Checked, key: Checked, span: Span) -> Checked:
    whole = value.type
    if has_keys(value):
        key = coerce(scope, key, TEXT, span, "a table's key")
    elif whole.paired or isinstance(whole, CollectionType) or _list_type(value, span):
        key = coerce(scope, key, NUMBER, span, "an index")
    if whole.paired:
        return apply(NUMBER, data.VECTOR_ITEM, [value, key], span)
    if isinstance(whole, CollectionType):
        item_type = _item_type(whole, span)
        return retrieved(apply(item_type, collections.item(whole, item_type), [value, key], span).node)
    if isinstance(whole, DataTable) and key.is_constant:
        if (name := str(key.value)) not in whole.columns:
            raise Fault(f"this table has no key {name!r:.60}", span.place, suggest(name, whole.columns))
        return apply(whole.columns[name][0], data.table_field(whole, name), [value], span)
    if isinstance(whole, DataTable):
        key = apply(NUMBER, data.key_number(whole), [key], span)
    lists = _list_type(value, span)
    return apply(lists.item_type, data.list_item(lists), [value, key], span)


def contains(scope: Scope, whole: Checked, part: Checked, span: Span) -> Checked:
    """Whether a list has an item, a table a key, or a text a piece."""
    match whole.type:
        case DataList(item_type=wanted) as lists if not isinstance(wanted, data.DataType):
            operation: Operation = data.list_contains(lists)
        case DataTable() as table:
            wanted, operation = TEXT, data.table_contains(table)
        case CollectionType() as held if held.keyed or not isinstance(held.item, CollectionType):
            wanted, operation = TEXT if held.keyed else _item_type(held, span), collections.CONTAINS
        case found if found.paired or found is TEXT:
            wanted, operation = NUMBER if found.paired else TEXT, data.CONTAINS
        case found:
            hint = "to ask for an entity's prefab, write is_a(...)" if found == types.PREFAB else ""
            message = f"'in' needs a list of values, a table or a text after it, but this is {found}"
            raise Fault(message, span.place, hint)
    sought = Checked(stored(coerce(scope, part, wanted, span, "what comes before 'in'")))
    return apply(BOOL, operation, [whole, sought], span)


def weighted(value: Checked, fraction: Checked, span: Span) -> Checked:
    """A key of a table, or an index of a list, picked in proportion to its value."""
    if value.type.paired:  # a list of two numbers reads as a vector
        return apply(NUMBER, data.ONE_OF_TWO, [fraction, value], span)
    keys = value.type.columns if isinstance(value.type, DataTable) else None
    try:
        return apply(
            NUMBER if keys is None else TEXT, data.weighted(_list_type(value, span), keys), [fraction, value], span
        )
    except Fault as fault:
        raise fault.at(span.place) from None
