"""The engine's own side of an open scene. Plugins see `World`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Generic

import numpy as np
from numpy.typing import NDArray

from tomlplay.base import randomness, symbols
from tomlplay.ecs.components import Position
from tomlplay.ecs.copies import Copies
from tomlplay.ecs.events import Batch, EventQueues, batch_bytes, join
from tomlplay.ecs.generic_plan import ScenePlanOf
from tomlplay.ecs.ids import NO_IDS, Ids
from tomlplay.ecs.layout import Layout
from tomlplay.ecs.run import RunOf, W
from tomlplay.ecs.storage import Origin, Storage
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.tracking import ColumnTracker
from tomlplay.ecs.waiting import WaitingMatches
from tomlplay.schema.declarations import Field, fields_of
from tomlplay.schema.settings import Settings
from tomlplay.schema.types import Stored

_BARE = Layout(frozenset([Position]), frozenset())


class SceneState(Generic[W]):
    """`W` is the World that holds it."""

    def __init__(self, run: RunOf[W], plan: ScenePlanOf[W], serial: int) -> None:
        plan.build_rules()
        self.run, self.plan, self.serial = run, plan, serial
        self.storage: Storage = Storage(lambda: run.game.var_offsets, self._claim)
        self.events = EventQueues()
        self.waiting: dict[str, WaitingMatches] = {}
        """By the name of their rule or button."""
        self.resources: dict[type, object] = {}
        self.settings_views: dict[object, Settings] = {}
        """By the checked table that each shows."""
        self.room: str | None = None
        """What the scene is remembered under, beside its name, once it is left. None if it is not to be."""
        self.guests: Ids = NO_IDS
        """While its code runs, the entities of the scenes below that it holds copies of."""
        self.epoch = 0
        """Counts the systems run, to catch views that are kept too long."""
        self.tracker: ColumnTracker | None = None
        """While a system that is not built in runs, the whole columns that it has been given."""
        self.copies: Copies | None = None
        """While such a system or action runs, the copies of fields that it has been given."""
        self.random_calls = 0
        """Counts this tick's spawns by systems and runs of settings' actions, to vary their random numbers."""
        self._key: int | None = None
        self._turn = 0

    @property
    def key(self) -> int:
        """The random key of this tick."""
        if self._key is None:
            root = randomness.mix(randomness.key_of(str(self.run.seed)), self.run.tick)
            self._key = randomness.mix(randomness.mix(root, self.serial), self._turn)
        return self._key

    def add_entities(
        self,
        prefab: str,
        layout: Layout,
        count: int,
        births: int | NDArray[np.uint64],
        values: Mapping[Field, Stored],
        given: int = 0,
    ) -> int:
        """What stands behind every spawn. Gives the first of the new rows, which are consecutive."""
        if self.storage.objects.view_of and self.storage.objects.has_changed():
            self.adopt_from_esper()
        declared = self.run.game.prefabs[prefab]
        if len(layout.vars) < len(declared.vars) or not layout.components.issuperset(declared.components.values()):
            self.storage.stripped = True
        return self._add(layout, Origin(symbols.code_of(prefab), self.run.next_id, births, given), count, values)

    def adopt_from_esper(self) -> None:
        """Give rows to the entities that a plugin made in esper. An empty one, with the next id, is left there."""
        ids = np.arange(self.run.next_id, self.storage.objects.take_id(), dtype=np.uint64)
        if len(ids):
            self.run.game.limits.check("entities", self.run.living + len(ids), "entities")
            self.storage.stripped = True
            at_zero: dict[Field, Stored] = dict.fromkeys(fields_of(Position).values(), (0.0, 0.0))
            self._add(_BARE, Origin(0, self.run.next_id, randomness.mix(self.key, ids), 0), len(ids), at_zero)

    def destroy_row(self, row: int) -> None:
        if len(self.guests):
            self.destroy_rows(np.array([row] * (row >= 0), np.intp))
        elif row >= 0 and self.storage.alive.item(row):
            entity, prefab = self.storage.id_of(row), self.storage.prefabs.item(row)
            self.storage.destroy_one(row)
            self.tell_resources_of_destroyed(entity)
            for queue, family in self.plan.destroyed_listeners.items():
                if prefab in family.codes:
                    self._post_destroyed(queue, 1, entity)

    def destroy_rows(self, rows: Rows) -> None:
        storage = self.storage
        if len(self.guests):  # they are destroyed in their own scenes, afterwards
            storage.alive[rows[np.isin(storage.ids[rows], self.guests)]] = False
        if not len(rows := np.unique(rows[storage.alive[rows]], return_counts=True)[0]):
            return
        ids, prefabs = storage.ids[rows], storage.prefabs[rows]
        storage.destroy(rows)
        self.tell_resources_of_destroyed(ids)
        for queue, family in self.plan.destroyed_listeners.items():
            if len(heard := ids[family.mask[prefabs]]):
                self._post_destroyed(queue, len(heard), heard)

    def remove(self, ids: Ids) -> None:
        """Take living entities out with no word to the rules, as when they go to another scene."""
        if len(ids):
            self.storage.destroy(np.sort(self.storage.find(ids)))
            self.tell_resources_of_destroyed(ids)

    def tell_resources_of_destroyed(self, ids: int | Ids) -> None:
        declared = self.run.game.app.resources
        for made, instance in self.resources.items():
            if on_destroy := declared[made].on_destroy:
                on_destroy(instance, ids)

    def post(self, event: str, count: int, stored: Mapping[str, Stored]) -> None:
        """Deliver events, in stored form, to the rules of every open scene."""
        self.run.memory.claim(batch_bytes((count, stored)), "waiting events")
        for world in self.run.scenes:
            world.internal.receive(event, (count, stored))

    def receive(self, event: str, batch: Batch) -> None:
        for queue in self.plan.listeners.get(event, ()):
            self.run.game.limits.check("events", self.events.counts.get(queue, 0) + batch[0], "waiting events")
            self.events.post(queue, batch)

    def reseed(self, turn: int = 0) -> None:
        """Start a tick's random numbers. `turn` tells apart further rounds of rules within one tick."""
        self._key, self._turn, self.random_calls = None, turn, 0

    def settle(self) -> None:
        """End a system: views go stale, and rows may move."""
        self.epoch += 1
        if self.storage.unsettled:
            self.storage.settle(self.awaited_ids())

    def awaited_ids(self) -> Ids | None:
        """The ids of destroyed entities that a rule has yet to see, or None."""
        queues = self.plan.destroyed_listeners
        parts = [(count, fields["id"]) for queue in queues for count, fields in self.events.queues.get(queue, ())]
        return join(parts, np.int64) if parts else None

    def close(self) -> None:
        """Let go of the scene's esper world, which esper would hold on to."""
        self.storage.objects.close()

    def _claim(self, size: int) -> None:
        self.run.memory.claim_storage(self.storage, size)

    def _add(self, layout: Layout, origin: Origin, count: int, values: Mapping[Field, Stored]) -> int:
        first = self.storage.add(layout, origin, count, values)
        self.run.next_id += count
        return first

    def _post_destroyed(self, queue: str, count: int, ids: int | Ids) -> None:
        batch = count, {"id": ids}
        self.run.memory.claim(batch_bytes(batch), "the destroyed entities that rules wait for")
        self.events.post(queue, batch)
