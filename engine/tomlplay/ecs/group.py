"""Some entities of a scene, and the searches among them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np

from tomlplay.base.arrays import Array, Mask, Selector
from tomlplay.base.faults import Fault, suggest
from tomlplay.ecs.components import Position
from tomlplay.ecs.layout import ALIVE, PREFAB
from tomlplay.ecs.tables import Rows, as_rows, row_count
from tomlplay.ecs.values import Names, Numeric, shown
from tomlplay.ecs.views import Columns, EntityFields, SelectedEntities
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.declarations import Component, Entity, Field, fields_of
from tomlplay.schema.types import Family
from tomlplay.spatial import nearest, within

C = TypeVar("C", bound=Component)


@cache
def _fixed_width(component: type, names: tuple[str, ...]) -> list[Field]:
    fields = [fields_of(component)[name] for name in names]
    for field in fields:
        if field.type.dtype is object:  # its bytes are addresses
            raise TypeError(f"{field.key} holds texts or collections, which have no fingerprint")
    return fields


class Group(SelectedEntities):
    """Some entities of a scene, in a fixed order. It is good until the system that got it returns.

    Where it is a whole table, its components' fields are the columns themselves. Otherwise reading a field gives a
    copy. What a plugin's system or action changes in that is written back once it lets go of the copy, or returns.
    """

    __slots__ = ()

    @staticmethod
    def of(view: Component) -> Group:
        """The entities behind a view from `world.query`."""
        source = cast(Columns | EntityFields, view._source)
        return Group(source.world, np.array([source.row]) if isinstance(source, EntityFields) else source.where)

    @property
    def rows(self) -> Rows:
        """Row numbers, unique in the scene, for use as indices during this system."""
        return as_rows(self._columns.where)

    slots = rows
    """The name of `rows` in version 0.1."""

    @property
    def is_table(self) -> bool:
        """Whether its fields are the columns themselves, rather than copies."""
        return isinstance(self._columns.selection, slice)

    @property
    def alive(self) -> Mask:
        """A mask of those that have not been destroyed since the group was made."""
        return self._columns.read(ALIVE)

    @property
    def prefabs(self) -> Names:
        """The name of each one's prefab."""
        return Names(self._columns.read(PREFAB), types.PREFAB)

    def view(self, component: type[C]) -> C:
        """A component of these entities, which must all have it."""
        if not issubclass(component, Component):
            hint = f"take one entity at a time with world.entities({component.__name__})"
            raise Fault(f"{component.__name__} is held as objects, and has no columns", hint=hint)
        return component.view_of(self._columns)

    def has(self, component: type) -> Mask:
        """A mask of those that have the component."""
        return self._columns.world.internal.storage.has(component, self._columns.where)

    def all_have(self, component: type) -> bool:
        """Whether every one has the component."""
        where = self._columns.where
        if isinstance(where, slice) and len(self):
            return component in self._columns.world.internal.storage.layout_of(where.start).components
        return bool(np.count_nonzero(self.has(component)) == len(self))

    def is_a(self, prefab: str | Family) -> Mask:
        """A mask of those that are the prefab or extend it."""
        return self._columns.world.game.family(prefab).mask.take(self._columns.read(PREFAB))

    def var(self, name: str) -> Any:
        """A per-entity var, or a timer in ticks. For a list or table, it is an array of copies."""
        if not len(self):
            return np.empty(0)
        values = self._columns.get(var := self._var(name))
        return shown(var.type, values) if isinstance(var.type, CollectionType) else values

    def set_var(self, name: str, value: object) -> None:
        """Assign a per-entity var: one value for all, or an array."""
        if len(self):
            self._columns.set(self._var(name), value)

    def fingerprint(self, component: type[Component], *names: str) -> bytes:
        """The bytes of some fields, to tell quickly whether they have changed. None may be a text or a collection."""
        return self._columns.world.internal.storage.contents(_fixed_width(cast(type, component), names), self.rows)

    def by_id(self) -> Group:
        """The same entities, oldest first."""
        return Group(self._columns.world, self._columns.world.internal.storage.by_id(self.rows))

    def within(self, point: Iterable[float], radius: float) -> Group:
        """Those whose centre is less than `radius` from a point, oldest first."""
        x, y = (np.array([part], np.float64) for part in point)
        return self[within(*self._centres(), x, y, radius, self._columns.world.internal.run.count_pairs)[1]].by_id()

    def nearest(self, x: Numeric, y: Numeric) -> Group:
        """For each point, the member whose centre is nearest; the oldest, in a tie. The group must not be empty."""
        if not len(self):
            raise ValueError("an empty group has no nearest member: test it first with len(...)")
        ordered, points = self.by_id(), (np.array(part, np.float64, copy=None, ndmin=1) for part in (x, y))
        return ordered[
            nearest(*ordered._centres(), next(points), next(points), self._columns.world.internal.run.count_pairs)
        ]

    def pairs(self, radius: float, other: Group | None = None) -> tuple[Rows, Rows]:
        """Indices into this group and the other of the pairs less than `radius` apart. Alone, each pair comes once."""
        count = self._columns.world.internal.run.count_pairs
        if other is None:
            return within(*self._centres(), None, None, radius, count)
        return within(*other._centres(), *self._centres(), radius, count)

    def _centres(self) -> tuple[Array, Array]:
        position = self.view(Position)
        return position.x, position.y

    def _var(self, name: str) -> Field:
        held = [layout.vars for layout in self._columns.world.internal.storage.layouts_among(self._columns.where)]
        shared = {field.name: field for field in frozenset.intersection(*held)}
        if name not in shared:
            raise Fault(f"not all of these entities have a var '{name}'", hint=suggest(name, sorted(shared)))
        return shared[name]

    def __repr__(self) -> str:
        return f"<Group of {len(self)}: {np.array2string(self.ids, threshold=8)}>"

    def __len__(self) -> int:
        """How many there are."""
        return row_count(self._columns.selection)

    def __getitem__(self, chosen: int | np.integer | Sequence[int] | Selector) -> Group:
        """Those picked by a mask, a slice or an array of indices."""
        world, where = self._columns.world, self._columns.where
        if isinstance(chosen, slice):
            return self if chosen == slice(None) else Group(world, self.rows[chosen])
        # This short cut checks no bounds and takes no negative index, so it is not for a plugin's system.
        if isinstance(where, slice) and isinstance(chosen, np.ndarray) and world.internal.tracker is None:
            return Group(world, (chosen.nonzero()[0] if chosen.dtype == bool else chosen) + where.start)
        return Group(world, self.rows[np.array([chosen]) if isinstance(chosen, int | np.integer) else chosen])

    def __iter__(self) -> Iterator[Entity]:
        """Their ids."""
        return map(Entity, self.ids.tolist())
