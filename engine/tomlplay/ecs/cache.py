"""Values worked out from some of a scene's entities, each kept until one of those comes, goes or moves."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

from tomlplay.schema.types import Family

Subject = type | Family | None
"""The entities that a value depends on: those with a component, those of a family, or all."""

V = TypeVar("V")


class Cache(Generic[V]):
    def __init__(self) -> None:
        self.values: dict[Hashable, V] = {}
        self._keys: dict[Subject, set[Hashable]] = {}
        self._families: set[Family] = set()
        self._families_of: dict[int, list[Family]] = {}

    def put(self, key: Hashable, value: V, subject: Subject) -> V:
        if isinstance(subject, Family) and subject not in self._families:
            self._families.add(subject)
            for prefab in subject.codes:
                self._families_of.setdefault(prefab, []).append(subject)
        self._keys.setdefault(subject, set()).add(key)
        self.values[key] = value
        return value

    def invalidate(self, components: Iterable[type], prefabs: Iterable[int]) -> None:
        """Entities with these components, and of these prefabs, have come, gone or moved."""
        if not self._keys:
            return
        subjects: list[Subject] = [None, *components]
        for prefab in prefabs:
            subjects += self._families_of.get(prefab, ())
        for subject in filter(self._keys.__contains__, subjects):
            for key in self._keys.pop(subject):
                self.values.pop(key, None)

    def clear(self) -> None:
        self.values.clear()
        self._keys.clear()
