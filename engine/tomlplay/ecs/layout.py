"""What an entity is made of."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from tomlplay.schema import types
from tomlplay.schema.declarations import Component, Field, Home, fields_of
from tomlplay.schema.types import ValueType

ID = Field("id", ValueType("id", np.int64, 0))
BIRTH = Field("birth", ValueType("birth", np.uint64, 0))
"""The random key that an entity was spawned with."""
PREFAB = Field("prefab", types.PREFAB)
"""Code 0 for an entity that esper made."""
GIVEN = Field("given", types.Fixed("fields"))
"""Names the fields that an entity's spawn set in place of its prefab. No hash covers it."""
ALIVE = Field("alive", types.BOOL)
LAYOUT = Field("layout", ValueType("layout", np.int32, 0))
"""An index into the scene's list of layouts."""

OWN_COLUMNS = (ID, BIRTH, PREFAB, GIVEN, ALIVE, LAYOUT)
"""What every entity has apart from its components."""


@cache
def pointer_to(value_type: ValueType) -> Field:
    """The column that says where in their heap an entity's vars of this type are."""
    return Field(f"({value_type.name} vars)", ValueType("pointer", np.intp, 0))


@dataclass(frozen=True)
class Layout:
    """The components and vars that an entity has."""

    components: frozenset[type]
    vars: frozenset[Field]
    destroyed: bool = False
    """The entity is destroyed, and kept for a rule that has yet to see it."""

    @cached_property
    def fields(self) -> dict[Field, None]:
        """An ordered set."""
        found = [*self.vars, *(field for component in self.components for field in fields_of(component).values())]
        return dict.fromkeys(sorted(found, key=lambda field: field.key))

    @cached_property
    def columns(self) -> frozenset[Field]:
        own = (field for field in self.fields if field.home is Home.COLUMN)
        return frozenset([*OWN_COLUMNS, *own, *(pointer_to(var.type) for var in self.vars)])

    @cached_property
    def row_bytes(self) -> int:
        return sum(field.type.size for field in (*self.columns, *self.vars))

    @cached_property
    def var_types(self) -> list[ValueType]:
        return sorted({var.type for var in self.vars}, key=lambda value_type: value_type.name)

    @cached_property
    def object_fields(self) -> list[Field]:
        return [field for field in self.fields if field.home is Home.OBJECT]

    @cached_property
    def object_components(self) -> list[type]:
        """The components whose instances are ordinary Python objects."""
        owners = dict.fromkeys(field.component for field in self.object_fields)
        return [owner for owner in owners if owner and not issubclass(owner, Component)]
