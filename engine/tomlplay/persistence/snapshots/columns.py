"""Packs the columns of entities, events and waiting matches for a snapshot. `rows.Unpacker` reads them."""

from functools import partial

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.arrays import Array
from tomlplay.ecs.tables import distinct_codes
from tomlplay.persistence.snapshots.data import shrunk
from tomlplay.persistence.snapshots.format import PackedField
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.conforming import to_text
from tomlplay.schema.types import ValueType


def packed_columns(value_type: ValueType, columns: list[Array]) -> PackedField:
    """A field of many rows. Texts and names become indexes into a sorted list of them, as does a list's JSON."""
    if isinstance(value_type, CollectionType):
        columns = [np.fromiter(map(partial(to_text, value_type), columns[0]), object, len(columns[0]))]
    if value_type.dtype is object:
        names = sorted(set(columns[0].tolist()))
        indexes = types.map_distinct(dict(zip(names, range(len(names)), strict=True)).__getitem__, columns[0], np.int32)
        return {"kind": value_type.name, "names": names, "values": [shrunk(indexes)]}
    values = [shrunk(column) for column in columns]
    if not isinstance(value_type, types.Symbol):
        return {"kind": value_type.name, "values": values}
    if not isinstance(values[0], np.ndarray):
        return {"kind": value_type.name, "names": [symbols.NAMES[int(values[0])]], "values": [0]}
    codes = sorted(distinct_codes(values[0]), key=symbols.NAMES.__getitem__)
    index_of = np.zeros(max(codes) + 1, np.int32)
    index_of[codes] = np.arange(len(codes))
    return {"kind": value_type.name, "names": [symbols.NAMES[code] for code in codes], "values": [index_of[values[0]]]}
