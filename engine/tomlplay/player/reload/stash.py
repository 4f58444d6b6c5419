"""What live reloads have taken out of a run, kept until a later reload brings its definition back.

A file that is half written, or has had a part cut out, looks like any other edit. So no reload throws anything away.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from tomlplay.base.arrays import Ints
from tomlplay.persistence.snapshots.format import (
    PackedField,
    SavedScene,
    SavedTable,
    SavedVar,
    Snapshot,
)
from tomlplay.player.reload.definitions import Definitions, ValueDefinition


class VersionedState(NamedTuple):
    """A state, the files under which it arose, and what had been taken out of it."""

    snapshot: Snapshot
    files: Definitions
    stash: Stash


class DroppedScene(NamedTuple):
    saved: SavedScene
    files: Definitions
    beside: frozenset[int]
    """The serials of the scenes that stayed open. Once the player has left them all, this one is over too."""


class DroppedEntities(NamedTuple):
    """What one reload took from one scene, with the prefabs."""

    tables: dict[str, list[SavedTable]]
    scene: SavedScene
    """Without its tables."""
    files: Definitions
    living: Ints
    """The ids of all the scene's entities then."""


class StashedComponent(NamedTuple):
    """Whether some entities of a prefab had a component, before it was taken from the prefab or from the game."""

    prefab: str
    component: str
    declared: bool
    """Whether the prefab had it."""
    present: bool
    ids: Ints


class StashedVar(NamedTuple):
    """A var as it was before a reload dropped it or set it anew."""

    definition: ValueDefinition
    saved: SavedVar
    tick_rate: float


class StashedField(NamedTuple):
    """The same for a field of some entities."""

    definition: ValueDefinition | None
    """None for values given to `spawn`, which hold under any."""
    packed: PackedField
    tick_rate: float
    ids: Ints


@dataclass(eq=False)
class SceneStash:
    entities: list[DroppedEntities] = field(default_factory=list)
    memberships: list[StashedComponent] = field(default_factory=list)
    vars: dict[str, list[StashedVar]] = field(default_factory=dict)
    """By name. The oldest comes first."""
    fields: dict[tuple[str, str], list[StashedField]] = field(default_factory=dict)
    """By prefab and field key, likewise."""
    entries: dict[str, dict[str, object]] = field(default_factory=dict)
    """Resources, event queues, waiting matches and key bindings that the game lacks, under their snapshot's keys."""

    def copy(self) -> SceneStash:
        variables = {name: [*kept] for name, kept in self.vars.items()}
        fields = {key: [*kept] for key, kept in self.fields.items()}
        return SceneStash([*self.entities], [*self.memberships], variables, fields, dict(self.entries))

    def is_empty(self) -> bool:
        return not any((self.entities, self.memberships, self.vars, self.fields, *self.entries.values()))


@dataclass(eq=False)
class Stash:
    parts: dict[int, SceneStash] = field(default_factory=dict)
    """By the scene's serial. The game's own vars and resources are under 0."""
    scenes: list[DroppedScene] = field(default_factory=list)
    interrupted: list[VersionedState] = field(default_factory=list)
    """Whole states whose scenes were all dropped, oldest first. The game then began again, as a stand-in."""

    def is_empty(self) -> bool:
        return not (self.scenes or self.interrupted) and all(part.is_empty() for part in self.parts.values())
