"""Reads a game's `data` into columns."""

import numpy as np

from tomlplay.base.faults import Fault, closest, did_you_mean
from tomlplay.language.checking.conversions import coerce, common_type
from tomlplay.language.checking.scope import Scope
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.data import DataList, DataTable
from tomlplay.language.library.values import Value, gather, item, take
from tomlplay.language.syntax.source import Span
from tomlplay.loading.checking.reader import describe, is_number, kept_entries, read_value
from tomlplay.loading.files.tree import Node
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.types import ValueType


def read_data(scope: Scope, name: str, node: Node) -> ir.Data:
    (value_type, values), inside = _column(scope, [node]), list(node.walk())[::-1]
    places = {key: entry.key_place for table in inside for key, entry in table.entries().items()}
    places |= {text.value: text.place for text in inside if isinstance(text.value, str)}
    return ir.Data(Span.at(node.place), value_type, item(values, 0), name=name, places=places)


def _is_vector(node: Node) -> bool:
    return isinstance(node.value, list) and len(node.value) == 2 and all(map(is_number, node.value))


def _column(scope: Scope, nodes: list[Node]) -> tuple[ValueType, Value]:
    """The one type of values that stand side by side, and the values."""
    if not nodes:
        return types.NUMBER, np.empty(0)
    shapes = [(isinstance(node.value, dict), isinstance(node.value, list)) for node in nodes]
    for node, shape in zip(nodes, shapes, strict=True):
        if shape != shapes[0]:
            raise Fault(f"this is {describe(node)}, but the first beside it is {describe(nodes[0])}", node.place)
    if isinstance(nodes[0].value, dict):
        return _tables(scope, nodes), np.arange(len(nodes))
    if isinstance(nodes[0].value, list) and not all(map(_is_vector, nodes)):
        return _lists(scope, [node.value for node in nodes]), np.arange(len(nodes))
    values = [read_value(scope, node, None, "a value in data") for node in nodes]
    common = values[0].type
    for node, value in zip(nodes, values, strict=True):
        if isinstance(value.type, CollectionType):
            hint = "write it out as TOML, or put it under vars"
            raise Fault("a list or table in data cannot be made by code", node.place, hint)
        if not value.is_constant or isinstance(value.type, types.EntityType):
            raise Fault("a value in data cannot depend on the game's state", node.place, "use a formula for that")
        if value.type != common:
            common = common_type(scope, [common, value.type], Span.at(node.place))
    span = Span.at(nodes[0].place)
    return common, gather(common, [coerce(scope, value, common, span).value for value in values])


def _lists(scope: Scope, lists: list[list[Node]]) -> DataList:
    item_type, values = _column(scope, [node for nodes in lists for node in nodes])
    return DataList(item_type=item_type, values=values, lengths=np.array([len(nodes) for nodes in lists], np.intp))


def _tables(scope: Scope, nodes: list[Node]) -> DataTable:
    tables = list(map(kept_entries, nodes))
    for node, table in zip(nodes, tables, strict=True):
        if odd := sorted(table.keys() ^ tables[0].keys()):
            near = closest(odd[0], tables[0]) if odd[0] in table else ""
            hint = did_you_mean(near) or "if they are meant to differ, hold them by name in a table, not in a list"
            raise Fault(f"tables side by side need the same keys, but only some have {odd[0]!r:.60}", node.place, hint)
    try:
        uniform = _lists(scope, [[table[key] for key in tables[0]] for table in tables])
    except Fault as misfit:
        columns = {key: _column(scope, [table[key] for table in tables]) for key in tables[0]}
        return DataTable(columns=columns, misfit=misfit)
    columns = {
        key: (uniform.item_type, take(uniform.values, uniform.starts + number)) for number, key in enumerate(tables[0])
    }
    return DataTable(columns=columns, as_list=uniform)
