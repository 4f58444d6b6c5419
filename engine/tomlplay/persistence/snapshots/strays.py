"""After an edit, a var may hold an entity that is not of the prefabs that the code reads it as. It lets go of that."""

from collections.abc import Sequence

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.ecs.ids import NO_IDS, Ids
from tomlplay.schema.collections import CollectionType, Item, RecordType, all_parts
from tomlplay.schema.types import EntityType, Family, ValueType


class Strays:
    def __init__(self, saved: Sequence[tuple[str, Ids]]) -> None:
        """`saved` has the snapshot's entities with their prefabs."""
        self._saved, self._outside = saved, dict[Family, Ids]()
        self._sets: dict[Family, set[int]] = {}

    def _outside_of(self, family: Family) -> Ids:
        if family not in self._outside:
            self._outside[family] = np.concatenate(
                [NO_IDS, *(ids for it, ids in self._saved if it not in family.names)]
            )
        return self._outside[family]

    def cleared_column(self, family: Family, ids: Array) -> Array:
        is_stray = np.isin(ids, self._outside_of(family))
        return np.where(is_stray, 0, ids)[()] if is_stray.any() else ids

    def cleared(self, value_type: ValueType, value: Item) -> Item:
        """A collection is changed in place."""
        if isinstance(value_type, EntityType) and (family := value_type.family):
            if family not in self._sets:
                self._sets[family] = set(self._outside_of(family).tolist())
            return 0 if value in self._sets[family] else value
        if isinstance(value_type, CollectionType) and any(isinstance(it, EntityType) for it in all_parts(value_type)):
            parts, is_record = value_type.parts, isinstance(value_type, RecordType)
            for key in value if isinstance(value, dict) else range(len(value)):
                value[key] = self.cleared(parts[key if is_record else "item"], value[key])
        return value
