"""Reads parts of a snapshot's tables without restoring them."""

from collections.abc import Iterator

import numpy as np

from tomlplay.base.arrays import Array, Indices, Ints
from tomlplay.persistence.snapshots.format import (
    PackedColumn,
    PackedField,
    SavedScene,
    SavedTable,
)


def _column(packed: PackedField, count: int) -> Array:
    """A packed field of one column, with a value for each row."""
    return np.broadcast_to(packed["values"][0], count)


def ids_in(table: SavedTable) -> Ints:
    return _column(table["fields"]["id"], table["count"]).astype(np.int64, copy=False)


def living_tables(scene: SavedScene) -> list[SavedTable]:
    return [table for table in scene["tables"] if table["count"] and not table["buried"]]


def rows_of(packed: PackedField, chosen: Indices) -> PackedField:
    """A packed field with only some of its rows, and only the names that those use."""
    values = [part[chosen] if isinstance(part, np.ndarray) else part for part in packed["values"]]
    if "tagged" in packed:
        packed = packed | {"tagged": rows_of(packed["tagged"], chosen)}
    if "names" not in packed:
        return packed | {"values": values}
    used, indexes = np.unique(values[0], return_inverse=True)
    names: list[str] = [packed["names"][index] for index in used]
    column: PackedColumn = indexes.astype(np.int32) if len(used) > 1 else 0
    return packed | {"names": names, "values": [column]}


def by_prefab(table: SavedTable) -> Iterator[tuple[str, Indices]]:
    """Each prefab in a table, with the indexes of its rows."""
    prefabs = table["fields"]["prefab"]
    indexes = _column(prefabs, table["count"])
    groups = np.split(indexes.argsort(kind="stable"), np.bincount(indexes).cumsum()[:-1])
    return zip(prefabs["names"], groups, strict=True)


def part_of(table: SavedTable, rows: Indices) -> SavedTable:
    fields = {key: rows_of(packed, rows) for key, packed in table["fields"].items()}
    places = np.broadcast_to(table["places"], table["count"])[rows].astype(np.int64, copy=False)
    given = rows_of(table["given"], rows) if table["given"] else None
    return table | {"count": len(rows), "fields": fields, "places": places, "given": given}
