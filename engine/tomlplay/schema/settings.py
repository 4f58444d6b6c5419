"""The class that declares a table of the game or of a scene."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, ClassVar, Protocol, Self

from tomlplay.base.arrays import Indices, Mask
from tomlplay.base.faults import Fault, Place
from tomlplay.schema.containers import read_only
from tomlplay.schema.declarations import Declaration, FieldSource


class SettingsSource(FieldSource, Protocol):
    """What stands behind a `Settings`, whose methods say what these do."""

    def has(self, name: str) -> bool: ...
    def varies(self, name: str) -> bool: ...
    def place_of(self, name: str) -> Place: ...
    def type_of(self, name: str) -> str: ...
    def bind(self, given: Mapping[str, object]) -> SettingsSource: ...
    def for_each(self) -> SettingsSource: ...
    def for_each_item(self) -> Sequence[SettingsSource]: ...
    def where(self, chosen: int | Indices | Mask) -> SettingsSource: ...
    @property
    def record(self) -> Hashable: ...
    @property
    def constants(self) -> Mapping[str, object]: ...
    @property
    def has_list(self) -> bool: ...
    @property
    def item_key(self) -> str: ...
    @property
    def game(self) -> object: ...
    @property
    def match_count(self) -> int: ...
    @property
    def bound(self) -> list[Any]: ...


class Settings(Declaration):
    """A table of the game or of a scene. Its `{...}` values are worked out each time they are read."""

    _source: SettingsSource

    provides: ClassVar[Mapping[str, object]] = {}
    """Names, with their types, that its expressions can read and that the system passes to `bind`."""
    each_takes_lists: ClassVar[bool] = False
    """Whether its `each` can be `name in list`. Inside another table, a prefab then counts as a list of entities."""
    also_numbers: ClassVar[tuple[str, ...]] = ()
    """The keys that are declared as a `dict`, and take a number as well."""

    def __init__(self, source: SettingsSource) -> None:
        vars(self).update(source.constants, _source=source)

    def __repr__(self) -> str:
        shown = (f"{name}={'{...}' if self.varies(name) else repr(getattr(self, name))}" for name in self._defaults)
        return f"{type(self).__name__}({', '.join(shown)})"

    @classmethod
    def default_of(cls, name: str) -> Any:
        """A key's default, as it is declared."""
        return read_only(cls._defaults[name])

    def has(self, name: str) -> bool:
        """Whether the key is written, rather than left to its default."""
        return self._source.has(name)

    def varies(self, name: str) -> bool:
        """Whether the key holds an expression whose value can change."""
        return self._source.varies(name)

    def place_of(self, name: str = "") -> Place:
        """Where a key, or the table itself, is written."""
        return self._source.place_of(name)

    def bind(self, **values: object) -> Self:
        """A view with values for the names in `provides`: single values, or arrays and Groups of one length."""
        return type(self)(self._source.bind(values))

    def for_each(self) -> Self:
        """A view over every match of the table's `each`. Its values are arrays, or single where all matches agree."""
        return type(self)(self._source.for_each())

    def for_each_item(self) -> list[Self]:
        """A view for each item of the list that `each` goes through. Use them before the game goes on."""
        return list(map(type(self), self._source.for_each_item()))

    @property
    def has_list(self) -> bool:
        """Whether its `each` goes through a list."""
        return self._source.has_list

    @property
    def item_key(self) -> str:
        """For a view from `for_each_item`, a text that is the same for equal items, wherever they stand."""
        return self._source.item_key

    def where(self, chosen: int | Indices | Mask) -> Self:
        """A view over some of the matches: a mask or an array of indices, or one index for single values."""
        return type(self)(self._source.where(chosen))

    @property
    def game(self) -> Any:
        """The `GamePlan` that the table belongs to."""
        return self._source.game

    @property
    def match_count(self) -> int:
        """How many matches the view has: 1, unless it comes from `bind`, `for_each` or `where`."""
        return self._source.match_count

    @property
    def bound(self) -> list[Any]:
        """What `each` has bound: a Group, or one Entity, for each of its names."""
        return self._source.bound

    def type_of(self, name: str) -> str:
        """The type of the var that a Variable names: "number", "bool", "text" or "vector"."""
        return self._source.type_of(name)

    def require_fixed(self, *names: str) -> None:
        """Raise a fault if one of these keys varies."""
        for name in filter(self.varies, names):
            raise self.fault(f"{name} cannot depend on the game's state: write the value itself", name)

    def validate(self) -> None:
        """Called once on loading; raise a Fault if keys do not fit together. Only keys that do not vary can be read."""

    def fault(self, message: str, name: str = "", hint: str = "") -> Fault:
        """A fault that points at a key."""
        return Fault(message, self.place_of(name), hint)
