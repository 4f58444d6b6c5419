"""One open scene, as systems see it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from tomlplay.base import randomness, symbols
from tomlplay.base.arrays import Mask
from tomlplay.base.faults import Fault, Place
from tomlplay.ecs.components import Position, Velocity
from tomlplay.ecs.events import EventQueues, batch_bytes, join
from tomlplay.ecs.generic_plan import DESTROYED, GamePlanOf, ScenePlanOf, VarOf, known
from tomlplay.ecs.ids import Ids
from tomlplay.ecs.layout import Layout
from tomlplay.ecs.loans import Loans
from tomlplay.ecs.registry import Lifetime
from tomlplay.ecs.run import Output, RunOf, SceneRequest
from tomlplay.ecs.storage import Origin, Storage
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.values import Point, shown
from tomlplay.ecs.views import EntityFields, Group, storable
from tomlplay.graphics.canvas import Rect, View
from tomlplay.schema import types
from tomlplay.schema.declarations import Component, Entity, Field, Settings, fields_of, requirements
from tomlplay.schema.types import Stored
from tomlplay.userdata import Store

A = TypeVar("A", bound=Component)
B = TypeVar("B", bound=Component)
C = TypeVar("C", bound=Component)
S = TypeVar("S", bound=Settings)
R = TypeVar("R")
T = TypeVar("T")

_BARE = Layout(frozenset([Position]), frozenset())


class World:
    def __init__(self, run: Run, scene: ScenePlanOf[World], serial: int) -> None:
        self.run: Run = run
        self.game: GamePlanOf[World] = run.game
        self.scene = scene
        self.serial = serial
        """1 for the run's first scene, 2 for the next one entered, and so on."""
        self.input = run.input
        self.width, self.height = scene.size
        self.dt = 1 / run.game.tick_rate
        """The length of a tick, in seconds."""
        self.ticks = 0
        """How many ticks this scene has run, the present one included."""
        self.view = View(Rect(*scene.area))
        """How the field maps to the screen. A system may replace it; it is saved in snapshots."""
        self.vars: dict[str, Any] = {}
        """The scene's vars and timers, in stored form. Systems use `get` and `set`."""
        self.storage: Storage = Storage(lambda: run.game.var_offsets, self._claim)
        self.events = EventQueues()
        self.resources: dict[type, Any] = {}
        self.epoch = 0
        """Counts the systems run, to catch views that are kept too long."""
        self.lent: Loans | None = None
        """While a system that is not built in runs, the whole columns that it has been given."""
        self.draws = 0
        """Counts this tick's spawns by systems and runs of settings' actions, to vary their random numbers."""
        self._key: int | None = None
        self._turn = 0
        self.place: Place | None = None
        """Where the game's code calls the function or action that is running."""

    @property
    def time(self) -> float:
        """Seconds that this scene has run."""
        return self.ticks / self.game.tick_rate

    @property
    def tick(self) -> int:
        """The tick of the whole run; the first is 1."""
        return self.run.tick

    @property
    def key(self) -> int:
        """The random key of this tick."""
        if self._key is None:
            root = randomness.mix(randomness.key_of(str(self.run.seed)), self.run.tick)
            self._key = randomness.mix(randomness.mix(root, self.serial), self._turn)
        return self._key

    @property
    def pointer(self) -> Point:
        """Where the pointer is, in the field."""
        event = self.input.pointer
        x, y = event.point or (0.0, 0.0)
        return Point(*self.view.to_field(x, y)) if event.on_screen else Point(x, y)

    @property
    def screen_pointer(self) -> Point:
        event = self.input.pointer
        x, y = event.point or (0.0, 0.0)
        return Point(x, y) if event.on_screen else Point(*self.view.to_screen(x, y))

    @property
    def store(self) -> Store:
        """The game's stored scores and values."""
        return self.run.open_store()

    @overload
    def query(self, first: type[A], /) -> list[tuple[A]]: ...
    @overload
    def query(self, first: type[A], second: type[B], /) -> list[tuple[A, B]]: ...
    @overload
    def query(self, first: type[A], second: type[B], third: type[C], /) -> list[tuple[A, B, C]]: ...
    @overload
    def query(self, *components: type[Component]) -> list[tuple[Any, ...]]: ...
    def query(self, *components: type[Component]) -> list[Any]:
        """For each table that has the components, a view of each. A view's fields are whole columns."""
        return [tuple(map(group.view, components)) for group in self.tables(*components)]

    def tables(self, *components: type) -> list[Group]:
        """The tables that have the components. What this system destroys stays in them until it returns."""
        tables = (table for table in self.storage.tables if table.count and not table.destroyed)
        return self._lend([Group(self, it.span) for it in tables if it.components.issuperset(components)], components)

    @overload
    def entities(self, first: type[T], /) -> Iterator[tuple[Entity, tuple[T]]]: ...
    @overload
    def entities(self, first: type[T], second: type[R], /) -> Iterator[tuple[Entity, tuple[T, R]]]: ...
    @overload
    def entities(self, *components: type) -> Iterator[tuple[Entity, tuple[Any, ...]]]: ...
    def entities(self, *components: type) -> Iterator[tuple[Entity, Any]]:
        """Each living entity that has the components, oldest first: its objects, and views of single values."""
        group = self.group(None, *components).by_id()
        for row, entity in zip(group.rows.tolist(), group, strict=True):
            if self.storage.alive.item(row):
                fields = EntityFields(self, entity, row)
                yield entity, tuple([self._instance(component, fields) for component in components])

    def group(self, prefab: str | types.Family | type | None = None, *components: type) -> Group:
        """The living entities of a prefab and its descendants that have the components. The prefab is optional."""
        if isinstance(prefab, type):
            return self.group(None, prefab, *components)
        family = None if prefab is None else self.game.family(prefab)
        group = Group(self, self.storage.select(family, components[0] if components else None))
        for component in components[1:]:
            if not group.all_have(component):
                group = group[group.has(component)]
        return self._lend([group], components)[0]

    def cached(self, build: Callable[[World], R], of: type | types.Family | None = None) -> R:
        """`build(world)`, kept until an entity comes, goes or moves, or a `Literal` field is assigned.

        This saves a small game from fetching columns each tick. Keep whole tables' arrays and rows, never views.
        `of` promises that only entities with that component, or of that family, matter, so it is kept for longer.
        """
        cache = self.storage.derived
        if build not in cache.values:
            lent, self.lent = self.lent, None
            cache.put(build, build(self), of)
            self.lent = lent
        found: R = cache.values[build]
        return found

    def oldest_first(self, since: int = 1) -> Group:
        """Every living entity whose id is `since` or later, in order of id. No sorting is needed for this."""
        rows = self.storage.index.rows_from(since)
        return Group(self, rows[self.storage.alive[rows]])

    def find(self, ids: Any, *, destroyed: bool = False) -> tuple[Group, Mask]:
        """The living entities among one id or many, and a mask of the ids that were found.

        With `destroyed`, also those that are destroyed but can still be read, as in the rule that destroyed them.
        """
        rows = (self.storage.index if destroyed else self.storage).find(np.array(ids, np.int64, copy=None, ndmin=1))
        found = rows >= 0
        return Group(self, rows if np.count_nonzero(found) == len(found) else rows[found]), found

    def component(self, entity: int, component: type[T]) -> T:
        """One entity's component: a view of it, or the object."""
        row = self.storage.find_one(int(entity))
        if row < 0 or component not in self.storage.layout_of(row).components:
            raise LookupError(f"entity {entity} {'is gone' if row < 0 else f'has no {component.__name__}'}")
        found: T = self._instance(component, EntityFields(self, int(entity), row))
        return found

    def alive(self, entity: int) -> bool:
        return self.storage.find_one(int(entity)) >= 0

    def count(self, prefab: str | types.Family) -> int:
        return self.storage.count(self.game.family(prefab))

    def spawn(self, prefab: str, count: int = 1, **values: Any) -> Group:
        """Make entities. Each keyword names a component, var or timer, and gives one value for all or an array.

        A component with several fields takes a dict, as in `collider={"size": 8}`.
        """
        return Group(self, self.scene.spawn(self, known(prefab, self.game.prefabs, "prefab"), int(count), values))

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
        declared = self.game.prefabs[prefab]
        if len(layout.vars) < len(declared.vars) or not layout.components.issuperset(declared.components.values()):
            self.storage.stripped = True
        return self._add(layout, Origin(symbols.code_of(prefab), self.run.next_id, births, given), count, values)

    def adopt_from_esper(self) -> None:
        """Give rows to the entities that a plugin made in esper. An empty one, with the next id, is left there."""
        ids = np.arange(self.run.next_id, self.storage.objects.take_id(), dtype=np.uint64)
        if len(ids):
            self.game.limits.check("entities", self.run.living + len(ids), "entities")
            self.storage.stripped = True
            at_zero: dict[Field, Stored] = dict.fromkeys(fields_of(Position).values(), (0.0, 0.0))
            self._add(_BARE, Origin(0, self.run.next_id, randomness.mix(self.key, ids), 0), len(ids), at_zero)

    def destroy(self, entities: int | Group | Any) -> None:
        """Destroy a Group, an id or an array of ids. Those already gone are passed over."""
        if isinstance(entities, int):
            self.destroy_row(self.storage.find_one(int(entities)))
        else:
            self.destroy_rows(self._as_group(entities).rows)

    def destroy_row(self, row: int) -> None:
        if row >= 0 and self.storage.alive.item(row):
            entity, prefab = self.storage.id_of(row), self.storage.prefabs.item(row)
            self.storage.destroy_one(row)
            self.tell_resources_of_destroyed(entity)
            for queue, family in self.scene.notes.get(DESTROYED, {}).items():
                if prefab in family.codes:
                    self._post_destroyed(queue, 1, entity)

    def destroy_rows(self, rows: Rows) -> None:
        storage = self.storage
        if not len(rows := np.unique(rows[storage.alive[rows]], return_counts=True)[0]):
            return
        ids, prefabs = storage.ids[rows], storage.prefabs[rows]
        storage.destroy(rows)
        self.tell_resources_of_destroyed(ids)
        for queue, family in self.scene.notes.get(DESTROYED, {}).items():
            if len(heard := ids[family.mask[prefabs]]):
                self._post_destroyed(queue, len(heard), heard)

    def tell_resources_of_destroyed(self, ids: int | Ids) -> None:
        declared = self.game.app.resources
        for made, instance in self.resources.items():
            if on_destroy := declared[made].on_destroy:
                on_destroy(instance, ids)

    def add_component(self, entities: int | Group | Any, component: type, **values: Any) -> None:
        """Give entities a component, or new values for one that they have, when this system returns."""
        self.game.app.check_added(component)
        group = self._as_group(entities)
        for required in requirements(component):
            if (lacking := ~group.has(required)).any():
                self.add_component(group[lacking], required)
        self.storage.reshape(group.rows, component, True, self.scene.defaults(self, component, values))

    def remove_component(self, entities: int | Group | Any, component: type) -> None:
        """Take a component from entities when this system returns."""
        if component is Position:
            raise ValueError("every entity has a Position, so it cannot be removed")
        group = self._as_group(entities)
        if component is Velocity:
            group.view(Position).moved = (0, 0)
        self.storage.reshape(group.rows, component, False, {})

    def count_down_timers(self) -> dict[Field, Ids]:
        """Take a tick off the entities' timers. Gives each that ends, with the ids of its entities in no order."""
        ended: dict[Field, list[Ids]] = {}
        for timer, ids in self.storage.count_down_timers():
            ended.setdefault(timer, []).append(ids)
        return {timer: np.concatenate(parts) for timer, parts in ended.items()}

    def get(self, name: str) -> Any:
        """A var of the scene or the game, or a timer in seconds."""
        var, values = self._var(name)
        return var.type.decode(values[name], self.game) if var.type is types.TIMER else shown(var.type, values[name])

    def set(self, name: str, value: Any) -> None:
        var, values = self._var(name)
        stored = storable(var.type, value, self)
        if var.type.dtype is np.float64 and not np.isfinite(stored).all():
            raise Fault(f"'{name}' cannot be set to {value}")
        values[name] = var.type.encode(stored, self.game) if var.type is types.TIMER else stored

    def resource(self, resource: type[R]) -> R:
        """The instance of a class given to `app.add_resource`."""
        found = self.resources.get(resource) or self.run.resources.get(resource)
        if found is None:
            if resource not in self.game.app.resources:
                raise LookupError(f"{resource.__name__} is not a resource: call app.add_resource({resource.__name__})")
            holder = self if self.game.app.resources[resource].scope == "scene" else self.run
            found = holder.resources.setdefault(resource, resource())
        return found  # type: ignore[no-any-return]

    def settings(self, settings: type[S]) -> S | None:
        """The table given to `app.add_settings`: the scene's, else the game's, else None."""
        tables = self._settings(settings, "scene")
        return self._settings(settings, "game") if tables is None else tables  # type: ignore[no-any-return]

    def named_settings(self, settings: type[S]) -> dict[str, S]:
        """The tables given to `app.add_settings` with `named=True`: the game's, then the scene's."""
        return {**(self._settings(settings, "game") or {}), **(self._settings(settings, "scene") or {})}

    def _settings(self, settings: type[Settings], scope: Lifetime) -> Any:
        make = (self.scene if scope == "scene" else self.game).settings.get(settings)
        if make is None:
            return None
        changes = self.game.app.changed_settings.get((scope, settings))
        return self.resource(changes).applied(make(self)) if changes else make(self)

    def emit(self, event: str, count: int = 1, **fields: Any) -> None:
        """Send events declared with `app.add_event`. Each field has one value for all, or an array."""
        if event not in self.game.events:
            hint = f"declare it, and its fields' types, with app.add_event({event!r}, ...)"
            raise Fault(f"there is no event called {event!r:.80}", hint=hint)
        declared = self.game.events[event]
        for name in (*fields, *self.game.app.events.get(event, ())):
            if known(name, declared, f"field of the event '{event}'") not in fields:
                raise Fault(f"the event '{event}' needs a value for '{name}'")
        stored = {name: storable(declared[name], value, self) for name, value in fields.items()}
        if count:
            self.post(event, count, {name: join([(count, stored[name])], declared[name].dtype) for name in stored})

    def post(self, event: str, count: int, stored: dict[str, Any]) -> None:
        """Deliver events, in stored form, to the rules of every open scene."""
        self.run.memory.claim(batch_bytes((count, stored)), "waiting events")
        for world in self.run.scenes:
            for queue in world.scene.listeners.get(event, ()):
                self.game.limits.check("events", world.events.counts.get(queue, 0) + count, "waiting events")
                world.events.post(queue, (count, stored))

    def random(self, purpose: str, entities: Group | int | None = None) -> Any:
        """Seeded numbers from 0 up to 1: one, an array of a given length, or one for each entity of a Group.

        They depend on the tick and on `purpose`, and on nothing that was drawn before.
        """
        key = randomness.mix(self.key, randomness.key_of(purpose))
        if isinstance(entities, Group):
            return randomness.fraction(randomness.mix(key, self.storage.births[entities.rows]))
        return randomness.fraction(
            key if entities is None else randomness.mix(key, np.arange(entities, dtype=np.uint64))
        )

    def request(self, request: SceneRequest) -> None:
        """Ask for a change of scene at the end of the tick. The first request wins."""
        self.run.request = self.run.request or request

    def output(self, kind: str, value: Any) -> None:
        """Hand something to whoever runs the game, such as ("print", text)."""
        self.run.memory.claim_output(value)
        self.run.outputs.append(Output(kind, value))

    def reseed(self, turn: int = 0) -> None:
        """Start a tick's random numbers. `turn` tells apart further rounds of rules within one tick."""
        self._key, self._turn, self.draws = None, turn, 0

    def settle(self) -> None:
        """End a system: views go stale, and rows may move."""
        self.epoch += 1
        if self.storage.unsettled:
            self.storage.settle(self.awaited_ids())

    def awaited_ids(self) -> Ids | None:
        """The ids of destroyed entities that a rule has yet to see, or None."""
        queues = self.scene.notes.get(DESTROYED, ())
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

    def _lend(self, groups: list[Group], components: Iterable[type]) -> list[Group]:
        """A plugin's system is held to more checks than a built-in one."""
        if self.lent:
            for component in components:
                self.game.app.check_added(component)
            for group in groups:
                group._columns.loans = self.lent
        return groups

    def _instance(self, component: type, fields: EntityFields) -> Any:
        if issubclass(component, Component):
            return component.view_of(fields)
        return self.storage.objects.get(fields.entity, component)

    def _as_group(self, entities: Any) -> Group:
        return entities if isinstance(entities, Group) else self.find(entities)[0]

    def _var(self, name: str) -> tuple[VarOf[World], dict[str, Any]]:
        if name in self.scene.vars:
            return self.scene.vars[name], self.vars
        if name not in self.game.vars:
            known(name, [*self.scene.vars, *self.game.vars], "var")
        return self.game.vars[name], self.run.vars


Run = RunOf[World]
"""What the scenes of one running game share."""
