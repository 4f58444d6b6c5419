"""A unit of checked code, with what each of its names refers to."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from tomlplay.base.faults import Fault
from tomlplay.language.ir.nodes import Node, Template
from tomlplay.language.syntax.source import Span
from tomlplay.schema.types import ValueType

Starts = Literal["", "game", "scene", "entity"]


class Global(NamedTuple):
    """A name of the game, of the scene that the code runs in, or of the engine."""

    name: str
    sort: Literal["var", "formula", "action", "data", "engine"]
    in_scene: bool = False
    type: ValueType | None = None
    """Of a var."""


class Member(NamedTuple):
    """A var, timer, formula, action or component of an entity, or a field of such a component."""

    name: str
    prefabs: frozenset[str]
    """Those that the entity can be, whether or not they have it."""
    own: bool = False
    """The entity is `self`."""
    field: str = ""
    type: ValueType | None = None


class Named(NamedTuple):
    """A prefab, scene, action, event or file. The name is "" where it is worked out while running."""

    category: str
    name: str


class EventField(NamedTuple):
    event: str
    name: str


Referent = Global | Member | Named | EventField


class Reference(NamedTuple):
    span: Span
    referent: Referent


class Part(NamedTuple):
    node: Node
    guarded: bool
    """It runs only if a condition elsewhere holds."""


@dataclass(eq=False)
class Unit:
    """A rule, an action, a prefab's values, a var's start or a table of settings, as far as it has been checked."""

    path: str
    """Its keys, without those of its scene."""
    in_scene: bool
    starts: Starts = ""
    """What it gives first values to."""
    is_read: bool = True
    """False for a formula that is checked although nothing reads it."""
    parts: list[Part] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    included: list[Unit] = field(default_factory=list)
    """Those of the prefabs that it spawns, and of the actions that it calls."""
    latent: list[Fault] = field(default_factory=list)
    """Faults that show only once their code runs, and so do not keep the game from loading."""
    consulted: set[str] = field(default_factory=set)
    """The names that were looked for in its scene. It suits any scene in which they mean the same."""

    def absorb(self, other: Unit) -> None:
        self.parts += other.parts
        self.references += other.references
        self.included += other.included
        self.latent += other.latent
        self.consulted |= other.consulted


@dataclass(eq=False)
class Bundle:
    """Units that scenes take on together, once their checking is over."""

    parts: tuple[Unit | Bundle, ...]

    def units(self) -> list[Unit]:
        """With those that they include."""
        found, waiting = dict[Unit, None](), list(self.parts)
        while waiting:
            if isinstance(part := waiting.pop(), Bundle):
                waiting += part.parts
            elif part not in found:
                found[part] = None
                waiting += part.included
        return list(found)

    @cached_property
    def consulted(self) -> set[str]:
        is_nested = all(isinstance(part, Bundle) for part in self.parts)
        return set[str]().union(*(each.consulted for each in (self.parts if is_nested else self.units())))


class TemplateUnit(NamedTuple):
    template: Template
    unit: Unit
