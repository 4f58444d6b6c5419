"""What has changed a var."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.base.faults import Place
from tomlplay.devtools.observers.authors import Author, Log, described, times_text
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.world import World
from tomlplay.persistence.excerpts import LONGEST_VALUE, change_text, excerpt
from tomlplay.persistence.state import prefab_of
from tomlplay.schema.collections import CollectionType, Item, copier
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import ValueType

if TYPE_CHECKING:
    pass


@dataclass
class VarStory:
    name: str
    place: Place
    scene: str | None = None
    log: Log = field(default_factory=Log)
    seen: Any = None
    """A copy, since lists and tables are changed in place."""
    seen_type: ValueType | None = None
    serial: int = 0
    now: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        return "var", self.scene or "", self.name

    def go_back(self, tick: int) -> None:
        self.log.go_back(tick)
        self.seen = None

    def look(self, world: World, author: Author, tick: int) -> None:
        var = (world.scene if self.scene else world.game).vars.get(self.name)
        if var is None or self.scene not in (None, world.scene.name):
            return
        value = (world if self.scene else world.internal.run).vars.get(self.name)
        if self.scene and self.serial != world.serial:
            self.serial, self.seen = world.serial, None
        if value is not None and value != self.seen:
            before, self.now = self.now, excerpt(world.game, var.type, value, LONGEST_VALUE)
            if self.seen is not None and self.seen_type == var.type:
                self.log.add(author, tick, change=change_text(world.game, var.type, self.seen, value))
            elif self.seen is not None:
                self.log.add(author, tick, change=f"{before} -> {self.now}")
            self.seen, self.seen_type = copier(var.type)(value), var.type

    def report(self, plan: GamePlan, tick: int) -> list[str]:
        lines = [f"{self.place}: {self._headline(tick)}"]
        for author, (count, when, change) in reversed(self.log.tallies.items()):
            lines.append(
                f"  tick {when}: {change}, by {described(author, plan)}, which has changed it {times_text(count)}"
            )
        return lines if self.log.tallies else [*lines, "  nothing has changed it so far"]

    def _headline(self, tick: int) -> str:
        owner = f" of the scene '{self.scene}'" if self.scene else ""
        state = f"is {self.now} at tick {tick}" if self.now else f"has not been set by tick {tick}"
        return f"the var '{self.name}'{owner} {state}"


@dataclass(kw_only=True)
class EntityVarStory(VarStory):
    prefab: str
    var: Field

    @property
    def key(self) -> tuple[str, ...]:
        return "entity", self.prefab, self.var.key

    def look(self, world: World, author: Author, tick: int) -> None:
        if self.prefab not in world.game.prefabs:
            return
        rows = world.internal.storage.members(world.game.family(self.prefab), by_id=True)
        rows = rows[world.internal.storage.has(self.var, rows)] if len(rows) else rows
        if not len(rows):
            return
        ids, columns = (
            world.internal.storage.ids[rows],
            [world.internal.storage.read(self.var, rows, axis) for axis in self.var.type.axes],
        )
        if (seen := self.seen) and np.array_equal(seen[0], ids) and all(map(np.array_equal, seen[1], columns)):
            return
        if isinstance(self.var.type, CollectionType):
            columns = [np.fromiter(map(copier(self.var.type), columns[0]), object, len(ids))]
        self.seen = ids, columns
        if seen is None:
            return
        _, then, now = np.intersect1d(seen[0], ids, assume_unique=True, return_indices=True)
        differs = np.logical_or.reduce([old[then] != new[now] for old, new in zip(seen[1], columns, strict=True)])
        if count := np.count_nonzero(differs):
            then, now = then[differs][0], now[differs][0]
            who = f"{prefab_of(world, int(rows[now]))} {ids[now]}"
            old, new = self._value(seen[1], then), self._value(columns, now)
            change = f"{change_text(world.game, self.var.type, old, new)} for {who}"
            self.log.add(author, tick, change=change + (f" (and {count - 1:,} more)" if count > 1 else ""))

    def _value(self, columns: list[Array], index: int) -> Item:
        parts = tuple(column[index] for column in columns)
        return parts if self.var.type.paired else parts[0]

    def _headline(self, tick: int) -> str:
        return f"the var '{self.name}' of each {self.prefab}, up to tick {tick}"
