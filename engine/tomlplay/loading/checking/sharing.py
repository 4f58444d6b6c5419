"""What is inherited is checked once, for all the scenes in which the names that it uses mean the same."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from tomlplay.language.ir.units import Bundle, Unit
from tomlplay.loading.files.tree import Node

T = TypeVar("T")

_MOST_VERSIONS = 8  # of one thing that are kept for comparing, since each scene could give it a meaning of its own


class Names(Protocol):
    def meanings(self, names: Set[str]) -> Mapping[str, Hashable]: ...
    def adopt(self, code: Unit | Bundle) -> None: ...


@dataclass(eq=False)
class Version(Generic[T]):
    """Something as it was checked, with no fault, in one scene."""

    level: Names
    code: Bundle
    result: T

    @cached_property
    def meanings(self) -> Mapping[str, Hashable]:
        return self.level.meanings(self.code.consulted)


class Versions(Generic[T]):
    def __init__(self) -> None:
        self._kept: dict[Hashable, list[Version[T]]] = {}

    def find(self, key: Hashable, level: Names) -> Version[T] | None:
        """One that is right for the level."""
        return next((it for it in self._kept.get(key, ()) if level.meanings(it.code.consulted) == it.meanings), None)

    def add(self, key: Hashable, version: Version[T]) -> None:
        self._kept[key] = [version, *self._kept.get(key, ())][:_MOST_VERSIONS]


Outcome = tuple[tuple[T, ...], Bundle | None]
"""What some entries come to, and their code if other scenes can share them."""


class SharedTables(Generic[T]):
    """Checks tables such as `rules`, so that a scene costs what it changes and not what it inherits.

    A table that no earlier scene had is cut in two at a power of two, and so on down to single entries. An heir leaves
    entries in their places and adds its own at the end, so most pieces are the very ones that its parent had.
    """

    def __init__(self) -> None:
        self._versions = Versions[tuple[T, ...]]()

    def check(
        self, level: Names, table: dict[str, Node], check_one: Callable[[str, Node], Outcome[T]]
    ) -> tuple[T, ...]:
        names, nodes = tuple(table), tuple(table.values())

        def piece(start: int, end: int) -> Outcome[T]:
            if known := self._versions.find(key := nodes[start:end], level):
                level.adopt(known.code)
                return known.result, known.code
            if len(key) == 1:
                results, code = check_one(names[start], nodes[start])
            else:
                middle = start + (1 << (len(key) - 1).bit_length() - 1)
                (early, first), (late, second) = piece(start, middle), piece(middle, end)
                results, code = early + late, first and second and Bundle((first, second))
            if code:
                self._versions.add(key, Version(level, code, results))
            return results, code

        return piece(0, len(nodes))[0] if nodes else ()
