"""What live reloads have taken out of a run, kept until a later reload brings its definition back.

A file that is half written, or has had a part cut out, looks like any other edit. So no reload throws anything away.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tomlplay.persistence.snapshots.taking import Snapshot
from tomlplay.player.session.definitions import Definition, Definitions


class Version(NamedTuple):
    """A state, the files under which it arose, and what had been taken out of it."""

    snapshot: Snapshot
    files: Definitions
    shelf: Shelf


class DroppedScene(NamedTuple):
    saved: Snapshot
    files: Definitions
    beside: frozenset[int]
    """The serials of the scenes that stayed open. Once the player has left them all, this one is over too."""


class DroppedEntities(NamedTuple):
    """What one reload took from one scene, with the prefabs."""

    tables: dict[str, list[Snapshot]]
    scene: Snapshot
    """Without its tables."""
    files: Definitions
    living: Any
    """The ids of all the scene's entities then."""


class Membership(NamedTuple):
    """Whether some entities of a prefab had a component, before it was taken from the prefab or from the game."""

    prefab: str
    component: str
    declared: bool
    """Whether the prefab had it."""
    present: bool
    ids: Any


class Values(NamedTuple):
    """A var, or a field of some entities, as it was before a reload dropped it or set it anew."""

    definition: Definition | None
    """None for values given to `spawn`, which hold under any."""
    packed: Snapshot
    tick_rate: float
    ids: Any = None


@dataclass(eq=False)
class SceneShelf:
    entities: list[DroppedEntities] = field(default_factory=list)
    memberships: list[Membership] = field(default_factory=list)
    values: dict[tuple[str, str], list[Values]] = field(default_factory=dict)
    """By prefab and field key, or by "" and var name. The oldest comes first."""
    entries: dict[str, Snapshot] = field(default_factory=dict)
    """Resources, mailboxes and key bindings that the game lacks, under their snapshot's keys."""

    def copy(self) -> SceneShelf:
        values = {key: [*kept] for key, kept in self.values.items()}
        return SceneShelf([*self.entities], [*self.memberships], values, dict(self.entries))

    def put(self, prefab: str, key: str, values: Values) -> None:
        self.values.setdefault((prefab, key), []).append(values)


@dataclass(eq=False)
class Shelf:
    parts: dict[int, SceneShelf] = field(default_factory=dict)
    """By the scene's serial. The game's own vars and resources are under 0."""
    scenes: list[DroppedScene] = field(default_factory=list)
    interrupted: list[Version] = field(default_factory=list)
    """Whole states whose scenes were all dropped, oldest first. The game then began again, as a stand-in."""

    def is_empty(self) -> bool:
        held = ((part.entities, part.memberships, part.values, *part.entries.values()) for part in self.parts.values())
        return not (self.scenes or self.interrupted or any(map(any, held)))


def column(packed: Snapshot, count: int) -> Any:
    """A packed field of one column, with a value for each row."""
    return np.broadcast_to(packed["values"][0], count)


def ids_in(table: Snapshot) -> Any:
    return column(table["fields"]["id"], table["count"])


def living_tables(scene: Snapshot) -> list[Snapshot]:
    return [table for table in scene["tables"] if table["count"] and not table["buried"]]


def rows_of(packed: Snapshot, chosen: Any) -> Snapshot:
    """A packed field with only some of its rows, and only the names that those use."""
    values = [part[chosen] if isinstance(part, np.ndarray) else part for part in packed["values"]]
    if "names" not in packed:
        return packed | {"values": values}
    used, indexes = np.unique(values[0], return_inverse=True)
    names = [packed["names"][index] for index in used]
    return packed | {"names": names, "values": [indexes.astype(np.int32) if len(used) > 1 else 0]}


def by_prefab(table: Snapshot) -> Iterator[tuple[str, Any]]:
    """Each prefab in a table, with the indexes of its rows."""
    prefabs = table["fields"]["prefab"]
    indexes = column(prefabs, table["count"])
    groups = np.split(indexes.argsort(kind="stable"), np.bincount(indexes).cumsum()[:-1])
    return zip(prefabs["names"], groups, strict=True)


def part_of(table: Snapshot, rows: Any) -> Snapshot:
    fields = {key: rows_of(packed, rows) for key, packed in table["fields"].items()}
    places = np.broadcast_to(table["places"], table["count"])[rows]
    return table | {"count": len(rows), "fields": fields, "places": places, "given": rows_of(table["given"], rows)}
