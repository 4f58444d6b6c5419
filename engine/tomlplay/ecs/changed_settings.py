"""What a plugin changes in the lists and dicts of its settings. The changes are state, kept in a resource."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any, cast

from tomlplay.base.arrays import Indices, Mask
from tomlplay.schema import types
from tomlplay.schema.containers import read_only
from tomlplay.schema.declarations import Field
from tomlplay.schema.settings import Settings, SettingsSource


class ChangedSettings:
    """Values go by their path and by what the file says, so an edit of the file takes the place of a change."""

    def __init__(self) -> None:
        self.changed: dict[str, object] = {}
        self._given: dict[str, object] = {}
        self._written: dict[str, object] = {}

    def get(self, path: str, written: object) -> object:
        key = f"{path} = {written!r}"
        if key not in self._given:
            self._given[key], self._written[key] = copy.deepcopy(self.changed.get(key, written)), written
        return self._given[key]

    def set(self, path: str, written: object, value: object) -> None:
        if value is not self.get(path, written):
            self._given[f"{path} = {written!r}"] = copy.deepcopy(value)

    def collect(self) -> None:
        """Bring `changed` up to date. A value that is as written is no part of the state."""
        values = self.changed | self._given
        self.changed = {key: value for key, value in values.items() if value != self._written.get(key, ...)}

    def applied(self, read: object, path: str = "") -> object:
        """A table of settings, or a list or dict of them, that reads and writes these changes."""
        if isinstance(read, Settings):
            return type(read)(cast(SettingsSource, _Source(read._source, self, path)))
        if isinstance(read, dict):
            return {key: self.applied(item, f"{path}.{key}") for key, item in read.items()}
        if isinstance(read, list):
            return [self.applied(item, f"{path}.{index}") for index, item in enumerate(read)]
        return read


class _Source:
    """Wraps the source of a table as it is written."""

    def __init__(self, written: SettingsSource, changes: ChangedSettings, path: str) -> None:
        self._written, self._changes, self._path = written, changes, path

    def get(self, field: Field) -> object:
        value, path = self._written.get(field), f"{self._path}.{field.name}"
        if self._is_changeable(field):
            return self._changes.get(path, value)
        return read_only(self._changes.applied(value, path))

    def set(self, field: Field, value: object) -> None:
        if self._is_changeable(field):
            self._changes.set(f"{self._path}.{field.name}", self._written.get(field), value)
        else:
            self._written.set(field, value)

    def _is_changeable(self, field: Field) -> bool:
        """Whether it is a list or dict of plain values. One that holds code is worked out whenever it is read."""
        value_type = field.type
        while isinstance(value_type, types.ListOf | types.MapOf):
            value_type = value_type.item
        return (
            value_type is not field.type
            and not isinstance(value_type, types.TableOf)
            and not self._written.varies(field.name)
        )

    @property
    def constants(self) -> Mapping[str, object]:
        """None, so that every read comes through `get`."""
        return {}

    def bind(self, values: Mapping[str, object]) -> _Source:
        return _Source(self._written.bind(values), self._changes, self._path)

    def for_each(self) -> _Source:
        return _Source(self._written.for_each(), self._changes, self._path)

    def for_each_item(self) -> list[_Source]:
        return [_Source(each, self._changes, self._path) for each in self._written.for_each_item()]

    def where(self, chosen: int | Indices | Mask) -> _Source:
        return _Source(self._written.where(chosen), self._changes, self._path)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._written, name)
