"""Indexes, keys, slices, `in` and `len`, for collections, for `data` and for text."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import cast

from tomlplay.base.faults import Fault, closest, did_you_mean, suggest
from tomlplay.language.checking.conversions import apply, coerce, hold, holding, plain, stored
from tomlplay.language.checking.items import from_item, to_put, to_seek
from tomlplay.language.checking.ownership import as_collection, owned, referable, use
from tomlplay.language.checking.scope import Checked, Scope, constant
from tomlplay.language.checking.targets import Target
from tomlplay.language.checking.text import as_text
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import data, intrinsics, lists, tables
from tomlplay.language.library.data import DataList, DataTable, DataType
from tomlplay.language.library.text import TEXT_LENGTH
from tomlplay.language.syntax.source import Span
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, ListType, RecordType, TableType, TupleType, Unknown, are_numbers
from tomlplay.schema.types import BOOL, NOTHING, NUMBER, TEXT, VECTOR, ValueType

VECTOR_HINT = "two numbers in brackets make a vector; for a list of two, write list([a, b]) where it is made"


@dataclass
class ItemTarget(Target):
    """An item of a list, a table or a record."""

    holder: Checked
    key: Checked
    part: object
    """Which of the parts of the holder's type it is."""

    @property
    def _key_span(self) -> Span:
        """A formula's code is somewhere else."""
        return self.key.node.span if self.key.node.span.code is self.span.code else self.span

    def _key(self, scope: Scope) -> Checked:
        if not isinstance(self.holder.type, TableType):
            return self.key
        return to_seek(scope, self.key, self.holder, "a key of this table", self._key_span)

    def read(self, scope: Scope) -> Checked:
        return from_item(use(self.type, intrinsics.ITEM, [self.holder, self._key(scope)], self.span))

    def assign(self, scope: Scope, value: Checked) -> ir.Statement:
        whole, key = cast(CollectionType, self.holder.type), self.key
        key = (
            to_put(scope, key, whole, "key", "a key of this table", self._key_span)
            if isinstance(whole, TableType)
            else key
        )
        item = owned(to_put(scope, value, whole, self.part, f"a value for {self.span.excerpt}"))
        return ir.Evaluate(self.span, use(NOTHING, intrinsics.SET_ITEM, [item, self.holder, key], self.span).node)

    def delete(self, scope: Scope) -> ir.Statement:
        if isinstance(self.holder.type, RecordType):
            raise Fault(f"this is {self.holder.type}, whose keys are fixed", self.span.place)
        pop = tables.POP if isinstance(self.holder.type, TableType) else lists.POP
        return ir.Evaluate(self.span, use(NOTHING, pop, [self.holder, self._key(scope)], self.span).node)

    def pinned(self) -> tuple[Target, tuple[ir.Assign, ...]]:
        (holder, key), assignments = hold([self.holder, self.key])
        return replace(self, holder=holder, key=key), assignments


@dataclass
class VectorPart(Target):
    """`v[i]`, which is how a list of two numbers is changed."""

    whole: Target
    index: Checked

    def read(self, scope: Scope) -> Checked:
        return apply(NUMBER, data.VECTOR_ITEM, [self.whole.read(scope), self.index], self.span)

    def assign(self, scope: Scope, value: Checked) -> ir.Statement:
        return self.whole.assign(
            scope, apply(VECTOR, data.WITH_ITEM, [value, self.whole.peek(scope), self.index], self.span)
        )

    def pinned(self) -> tuple[Target, tuple[ir.Assign, ...]]:
        (whole, first), ([index], second) = self.whole.pinned(), hold([self.index])
        return replace(self, whole=whole, index=index), first + second


def has_keys(value: Checked) -> bool:
    return value.type.name == "table"


def _list_type(value: Checked, span: Span) -> DataList:
    found = value.type.as_list if isinstance(value.type, DataTable) else value.type
    if not isinstance(found, DataList):
        mixed = " whose values differ in type" if found is None else ""
        fault = Fault(f"a list or table is needed here, but this is {value.type.plain}{mixed}", span.place)
        if isinstance(value.type, DataTable) and (misfit := value.type.misfit):
            fault.notes.append(f"at {misfit.place}: {misfit.message}")
        raise fault
    return found


def length(value: Checked, span: Span) -> Checked:
    return apply(NUMBER, TEXT_LENGTH, [value], span) if value.type is TEXT else item_count(value, span)


def item_count(value: Checked, span: Span) -> Checked:
    match value.type:
        case CollectionType() | Unknown():
            return use(NUMBER, intrinsics.LENGTH, [value], span)
        case DataTable(columns=columns):
            return constant(NUMBER, float(len(columns)), span)
        case found if found.paired:
            return constant(NUMBER, 2.0, span)
    return apply(NUMBER, data.length(_list_type(value, span)), [value], span)


def subscript(scope: Scope, value: Checked, key: Checked, span: Span) -> Checked | Target:
    match whole := value.type:
        case RecordType():
            part = _record_key(whole, key, span)
            name = constant(NUMBER, float(part), span) if isinstance(part, int) else key
            return ItemTarget(span, whole.parts[part], value, name, part)
        case TableType():
            return ItemTarget(span, whole.item, value, key, "item")
        case ListType():
            return ItemTarget(span, whole.item, value, as_index(scope, key, span), "item")
    if whole is TEXT:
        return use(TEXT, intrinsics.ITEM, [value, as_index(scope, key, span)], span)
    if (
        whole is types.VECTOR
        and key.type is NUMBER
        and key.is_constant
        and key.value in (0, 1)
        and not value.is_constant
    ):
        return Checked(ir.Axis(span, NUMBER, value.node, int(cast(float, key.value))))
    if whole.paired:
        return apply(NUMBER, data.VECTOR_ITEM, [value, as_index(scope, key, span)], span)
    return data_item(scope, value, key, span)


def as_index(scope: Scope, key: Checked, span: Span) -> Checked:
    try:
        return coerce(scope, key, NUMBER, span, "an index")
    except Fault as fault:
        hints = {VECTOR: "for a row and a column, write [y][x]", TEXT: "to find an item, write .index(item)"}
        fault.hint = hints.get(key.type.plain, fault.hint)
        raise


def odd_one_out(table: ValueType) -> str:
    """A hint for a table of records that would all be alike, but for a key of one."""
    records = table.parts if isinstance(table, RecordType) else {}
    keys = {name: frozenset(map(str, it.parts)) for name, it in records.items() if isinstance(it, RecordType)}
    if len(keys) < len(records) or len(counts := Counter(keys.values())) < 2:
        return ""
    usual = counts.most_common(1)[0][0]
    like, odd = (next(name for name in keys if (keys[name] == usual) == is_usual) for is_usual in (True, False))
    parts = ("has", keys[odd] - usual), ("lacks", usual - keys[odd])
    difference = " and ".join(f"{verb} {', '.join(map(repr, sorted(names)))}" for verb, names in parts if names)
    return f"give them all the same keys: unlike '{like}', '{odd}' {difference}"


def _record_key(record: RecordType, key: Checked, span: Span) -> str | int:
    names = [str(name) for name in record.parts]
    if not key.is_constant:
        message = f"the values of {record} differ in type, so its key must be written out"
        raise Fault(message, span.place, odd_one_out(record) or suggest("", names))
    if isinstance(record, TupleType) and key.value in range(-len(names), len(names)):
        return int(cast(float, key.value)) % len(names)
    if key.value not in names or isinstance(record, TupleType):
        hint = did_you_mean(closest(str(key.value), names)) or "its keys are fixed: add this one where it is made"
        raise Fault(f"this has no {lists.item_text(key.value)}: it is {record}", span.place, hint)
    return str(key.value)


def data_item(scope: Scope, value: Checked, key: Checked, span: Span) -> Checked:
    if not isinstance(whole := value.type, DataTable):
        found = _list_type(value, span)
        return apply(found.item_type, data.list_item(found), [value, as_index(scope, key, span)], span)
    written, key = key, coerce(scope, _as_written(scope, whole, key, span), TEXT, span, "a table's key")
    if key.is_constant:
        if (name := str(key.value)) not in whole.columns:
            raise Fault(f"this table has no key {name!r:.60}", span.place, suggest(name, whole.columns))
        return apply(whole.columns[name][0], data.table_field(whole, name), [value], span)
    if whole.as_list is None and isinstance((held := as_collection(value)).type, TableType):
        return ItemTarget(span, held.type.item, held, written, "item").read(scope)
    found = _list_type(value, span)
    return apply(
        found.item_type, data.list_item(found), [value, apply(NUMBER, data.key_number(whole), [key], span)], span
    )


def _as_written(scope: Scope, table: DataTable, key: Checked, span: Span) -> Checked:
    """The keys of `data` are text, also where they spell numbers."""
    return as_text(scope, key, "", span) if key.type is NUMBER and are_numbers(table.columns) else key


def changeable(value: Checked, span: Span) -> Checked:
    """A collection that is about to be changed. What a local refers to is checked by `analysis.aliasing`."""
    if isinstance(value.type, DataType):
        hint = "to have one that can, put it under vars, or take a copy with .copy()"
        raise Fault(f"this is {value.type} in `data`, which never changes", span.place, hint)
    return referable(value)


def contains(scope: Scope, whole: Checked, part: Checked, span: Span) -> Checked:
    """Whether a list has an item, a table a key, or a text a piece."""
    match whole.type:
        case DataList(item_type=wanted) as found if not isinstance(wanted, DataType):
            operation = data.list_contains(found)
        case DataTable() as table:
            wanted, operation, part = TEXT, data.table_contains(table), _as_written(scope, table, part, span)
        case DataList() | ListType() | TableType():
            return _holds(scope, as_collection(whole), part, span)
        case RecordType(name="table"):
            return use(BOOL, intrinsics.CONTAINS, [coerce(scope, part, TEXT, span, "a key"), whole], span)
        case found if found.paired or found is TEXT:
            sought = coerce(scope, part, NUMBER if found.paired else TEXT, span, "what comes before 'in'")
            return apply(BOOL, data.CONTAINS, [whole, sought], span)
        case found:
            hint = "to ask for an entity's prefab, write is_a(...)" if found == types.PREFAB else ""
            message = f"'in' needs a list of values, a table or a text after it, but this is {found}"
            raise Fault(message, span.place, hint)
    sought = Checked(stored(coerce(scope, part, wanted, span, "what comes before 'in'")))
    return apply(BOOL, operation, [whole, sought], span)


def _holds(scope: Scope, whole: Checked, part: Checked, span: Span) -> Checked:
    def test(held: list[Checked]) -> Checked:
        sought = to_seek(scope, held[0], held[1], "what comes before 'in'", span)
        return use(
            BOOL, intrinsics.CONTAINS, [sought, weighed(held[1]) if _is_nested_list(whole.type) else held[1]], span
        )

    return holding([part, whole], span, test)


def _is_nested_list(value_type: ValueType) -> bool:
    return isinstance(value_type, ListType) and value_type.is_nested


def weighed(value: Checked) -> Checked:
    """A collection that is about to be gone through in full."""
    return use(value.type, lists.weighing(value.type), [value], value.node.span)


def weighted(scope: Scope, value: Checked, fraction: Checked, span: Span) -> Checked:
    """A key of a table, or an index of a list, picked in proportion to its value."""
    if value.type.paired:  # a list of two numbers reads as a vector
        return apply(NUMBER, data.ONE_OF_TWO, [fraction, plain(scope, value, span)], span)
    if isinstance(value.type, ListType | TableType):
        coerce(scope, Checked(replace(value.node, type=value.type.item)), NUMBER, span, "each weight")
        return holding([value], span, lambda held: _weighted(held[0], fraction, span))
    keys = value.type.columns if isinstance(value.type, DataTable) else None
    try:
        return apply(
            NUMBER if keys is None else TEXT, data.weighted(_list_type(value, span), keys), [fraction, value], span
        )
    except Fault as fault:
        raise fault.at(span.place) from None


def _weighted(weights: Checked, fraction: Checked, span: Span) -> Checked:
    if not isinstance(table := weights.type, TableType):
        return use(NUMBER, lists.WEIGHTED, [weights, fraction], span)
    index = use(NUMBER, lists.WEIGHTED, [use(ListType(item=NUMBER), tables.VALUES, [weights], span), fraction], span)
    return use(table.key, intrinsics.ITEM, [use(ListType(item=table.key), lists.LISTED, [weights], span), index], span)
