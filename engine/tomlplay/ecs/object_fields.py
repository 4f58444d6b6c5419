"""Fields that live in Python objects: the attributes of object components, and each entity's lists and dicts."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.faults import Fault
from tomlplay.ecs.census import CONTAINER_BYTES, ITEM_BYTES
from tomlplay.ecs.objects import ObjectStore
from tomlplay.schema import types
from tomlplay.schema.containers import CopyOnRead, attributes_of, fresh, peek, retyped
from tomlplay.schema.declarations import OTHER_ATTRIBUTES, Component, Entity, Field, visible_fields
from tomlplay.schema.types import Stored, as_number


class Collections(dict[Field, object]):
    """An entity's lists and dicts that are not attributes of an object component."""


def holder_of(field: Field) -> type:
    """The class of the object that holds a field."""
    return Collections if field.component is None or issubclass(field.component, Component) else field.component


def each_value(stored: Stored, count: int) -> Iterator[Any]:
    """A plain value for each of `count` rows."""
    if isinstance(stored, tuple):
        return zip(each_value(stored[0], count), each_value(stored[1], count), strict=True)
    return iter(stored.tolist() if isinstance(stored, np.ndarray) and stored.ndim else [stored] * count)


def make_objects(component: type, values: Mapping[Field, Stored], count: int) -> list[object]:
    """Instances of an object component. A field that has neither a value nor a default starts at zero."""
    fields = [field for field in visible_fields(component).values() if field in values or field.required]
    columns = {field: each_value(values.get(field, field.type.zero), count) for field in fields}
    return [
        component(**{field.name: _attribute(field, next(column)) for field, column in columns.items()})
        for _ in range(count)
    ]


def remove_fields(objects: ObjectStore, entity: int, fields: list[Field]) -> None:
    """Drop what an entity holds of one component."""
    if (held_as := holder_of(fields[0])) is not Collections:
        objects.pop(entity, held_as)
    elif collections := objects.get(entity, Collections):
        for field in fields:
            collections.pop(field, None)


def total_bytes(values: Sequence[object]) -> int:
    """Of a copy of each value. Many are often the same one."""
    sizes = {key: value_bytes(value) for key, value in {id(value): value for value in values}.items()}
    return sum(sizes[id(value)] for value in values)


def value_bytes(value: object) -> int:
    """Roughly what the lists, dicts and arrays in a value take, and the same on every machine."""
    total, waiting, seen = 0, [peek(value)], set()
    while waiting:
        if isinstance(part := waiting.pop(), np.ndarray):
            total += part.nbytes
        elif isinstance(part, list | tuple | set | dict) and id(part) not in seen:
            seen.add(id(part))
            total += CONTAINER_BYTES + ITEM_BYTES * len(part)
            waiting += part.values() if isinstance(part, dict) else part
    return total


class ObjectCells:
    """One field, indexed by row like a column, and in the same stored form.

    A `CopyOnRead` that is written stands for the very value that the object is to hold.
    """

    def __init__(self, objects: ObjectStore, id_of: Callable[[int], int], field: Field, axis: int | None) -> None:
        self._objects, self._id_of, self._field, self._axis = objects, id_of, field, axis
        self._holder = holder_of(field)

    def peek(self, row: int) -> Any:
        """The value as the object holds it, for reading only."""
        holder: object = self._objects.get(self._id_of(row), self._holder)
        if isinstance(holder, Collections):
            return peek(holder.get(self._field))
        if self._field.name == OTHER_ATTRIBUTES:
            declared = visible_fields(self._holder)
            return {
                name: value for name, value in sorted(attributes_of(holder).items()) if name not in declared
            } or None
        return getattr(holder, self._field.name, None)

    def __getitem__(self, row: int) -> Any:
        field, value = self._field, self.peek(row)
        if self._holder is Collections:
            holder = self._holder_at(row)
            if isinstance(holder.get(field), CopyOnRead):
                value = holder[field] = copy.deepcopy(value)
        try:
            stored = _stored(field, value)
        except (TypeError, ValueError, OverflowError):
            raise Fault(f"{field.key} must be {field.type}, but a plugin has made it {value!r:.60}") from None
        return stored if self._axis is None or not field.type.paired else stored[self._axis]

    def __setitem__(self, row: int, stored: Any) -> None:
        field, holder = self._field, self._holder_at(row)
        if self._holder is Collections:
            holder[field] = stored if isinstance(stored, CopyOnRead) else None
            return
        if field.type.paired and self._axis is not None:
            x, y = _stored(field, self.peek(row))
            stored = (x, stored) if self._axis else (stored, y)
        value = _attribute(field, stored)
        for name, item in (value or {}).items() if field.name == OTHER_ATTRIBUTES else [(field.name, value)]:
            object.__setattr__(holder, name, retyped(getattr(holder, name, None), item))

    def _holder_at(self, row: int) -> Any:
        entity = self._id_of(row)
        if (holder := self._objects.get(entity, self._holder)) is None:
            self._objects.put(entity, self._holder, holder := fresh(self._holder))
        return holder


def _stored(field: Field, value: Any) -> Any:
    """An attribute in the form that a column of its type would hold."""
    if isinstance(field.type, types.Owned):
        return value
    if isinstance(field.type, types.Symbol):
        return symbols.code_of(str(value or ""))
    if field.type.paired:
        x, y = value
        return _finite(x), _finite(y)
    if field.type is types.NUMBER:
        return _finite(value)
    if field.type is types.TEXT:
        return "" if value is None else str(value)
    return bool(value) if field.type is types.BOOL else int(value or 0)


def _finite(value: Any) -> float:
    if isinstance(value, str) or not math.isfinite(value):
        raise ValueError
    return float(value)


def _attribute(field: Field, stored: Any) -> Any:
    """The inverse of `_stored`."""
    if isinstance(stored, CopyOnRead):
        return copy.deepcopy(stored.value)
    if isinstance(field.type, types.Owned):
        return None
    if isinstance(field.type, types.EntityType):
        return Entity(stored) if stored > 0 else None if field.default is None else Entity(0)
    if field.type.plain is types.TEXT:
        text = symbols.NAMES[stored] if isinstance(field.type, types.Symbol) else stored
        return None if field.default is None and not text else text
    if field.type.paired:
        return float(stored[0]), float(stored[1])
    return bool(stored) if field.type is types.BOOL else as_number(float(stored), whole=field.whole)
