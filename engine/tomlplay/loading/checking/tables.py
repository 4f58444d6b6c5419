"""Reads a game's `data` into columns."""

import numpy as np

from tomlplay.base.faults import Fault, suggest
from tomlplay.language import data
from tomlplay.language.coercion import coerce, common_kind
from tomlplay.language.frames import gather, item
from tomlplay.language.scope import Expr, Scope, constant
from tomlplay.loading.checking.reader import describe, read_value
from tomlplay.loading.files.tree import Node
from tomlplay.schema import types
from tomlplay.schema.types import ValueType


def read_data(scope: Scope, node: Node) -> Expr:
    kind, values = _column(scope, [node])
    return constant(kind, item(values, 0))


def _is_vector(node: Node) -> bool:
    return isinstance(node.value, list) and [type(part.value) in (int, float) for part in node.value] == [True, True]


def _column(scope: Scope, nodes: list[Node]) -> tuple[ValueType, object]:
    """The one type of values that stand side by side, and the values."""
    if not nodes:
        return types.NUMBER, np.empty(0)
    shapes = [type(node.value) if isinstance(node.value, dict | list) else None for node in nodes]
    for node, shape in zip(nodes, shapes, strict=True):
        if shape is not shapes[0]:
            raise Fault(f"this is {describe(node)}, but the first beside it is {describe(nodes[0])}", node.place)
    if shapes[0] is dict:
        return _records(scope, nodes), np.arange(len(nodes))
    if shapes[0] is list and not all(map(_is_vector, nodes)):
        return _sequences(scope, [node.value for node in nodes]), np.arange(len(nodes))
    values = [read_value(scope, node, None, "a value in data") for node in nodes]
    kind = values[0].kind
    for node, value in zip(nodes, values, strict=True):
        if not value.constant or isinstance(value.kind, types.EntityType):
            raise Fault("a value in data cannot depend on the game's state", node.place, "use a formula for that")
        if value.kind != kind:
            kind = common_kind(scope, [constant(kind, kind.zero), value], node.place)
    return kind, gather(kind, [coerce(scope, value, kind, nodes[0].place).value for value in values])


def _sequences(scope: Scope, lists: list[list[Node]]) -> data.Sequence:
    kind, values = _column(scope, [node for nodes in lists for node in nodes])
    lengths = np.array([len(nodes) for nodes in lists])
    return data.Sequence(item_kind=kind, values=values, starts=lengths.cumsum() - lengths, lengths=lengths)


def _records(scope: Scope, nodes: list[Node]) -> data.Record:
    tables = [{key: entry for key, entry in node.value.items() if not is_removed(entry)} for node in nodes]
    for node, table in zip(nodes, tables, strict=True):
        if odd := sorted(table.keys() ^ tables[0].keys()):
            hint = suggest(odd[0], tables[0]) if odd[0] in table else ""
            raise Fault(f"tables side by side need the same keys, but only some have {odd[0]!r:.60}", node.place, hint)
    try:
        uniform = _sequences(scope, [[table[key] for key in tables[0]] for table in tables])
    except Fault:
        fields = {key: _column(scope, [table[key] for table in tables]) for key in tables[0]}
        return data.Record(fields=fields)
    width = len(tables[0])
    columns = uniform.values if uniform.item_kind.paired else (uniform.values,)
    fields = {}
    for number, key in enumerate(tables[0]):
        parts = tuple(column[number::width] for column in columns)
        fields[key] = uniform.item_kind, parts if uniform.item_kind.paired else parts[0]
    return data.Record(fields=fields, as_sequence=uniform)


def is_removed(node: Node) -> bool:
    """Where any type may be written, `false` removes only what was plainly not a bool."""
    earlier = node.earlier.value if node.value is False and node.earlier else False
    return not isinstance(earlier, bool) and not (isinstance(earlier, str) and earlier.startswith("{"))
