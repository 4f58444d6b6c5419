"""After an edit, a var may hold an entity that is not of the prefabs that the code reads it as. It lets go of that."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.arrays import Array
from tomlplay.ecs.ids import Ids
from tomlplay.ecs.plan import GamePlan
from tomlplay.schema.collections import CollectionType, Item, RecordType, holds_entities
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import EntityType, Family, Stored, ValueType


class Strays:
    def __init__(self, saved: Sequence[tuple[str, Ids]]) -> None:
        """`saved` has the snapshot's entities with their prefabs."""
        self._saved, self._outside = saved, dict[Family, set[int]]()

    def _outside_of(self, family: Family) -> set[int]:
        if family not in self._outside:
            others = [ids.tolist() for prefab, ids in self._saved if prefab not in family.names]
            self._outside[family] = set().union(*others)
        return self._outside[family]

    def cleared(self, value_type: ValueType, value: Item) -> Item:
        """A collection is changed in place."""
        if isinstance(value_type, EntityType) and value_type.family:
            return 0 if value and value in self._outside_of(value_type.family) else value
        if isinstance(value_type, CollectionType) and holds_entities(value_type):
            parts, is_record = value_type.parts, isinstance(value_type, RecordType)
            for key in value if isinstance(value, dict) else range(len(value)):
                value[key] = self.cleared(parts[key if is_record else "item"], value[key])
        return value

    def cleared_field(self, game: GamePlan, field: Field, prefabs: Array, values: Stored) -> Array:
        """For a var of entities. Prefabs share the field, but each has a type of its own for it."""
        codes = prefabs.tolist()
        wanted = {code: game.prefabs[symbols.NAMES[code]].var_types[field.name] for code in set(codes)}
        held = np.broadcast_to(cast(Array, values), len(codes)).tolist()
        return np.fromiter(map(self.cleared, map(wanted.__getitem__, codes), held), field.type.dtype, len(codes))
