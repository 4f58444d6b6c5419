"""One open scene, as systems see it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar, cast, overload

import numpy as np

from tomlplay.base import randomness
from tomlplay.base.arrays import Floats, Mask
from tomlplay.base.faults import Fault, Place
from tomlplay.ecs.components import Position, Velocity
from tomlplay.ecs.events import join
from tomlplay.ecs.generic_plan import GamePlanOf, ScenePlanOf, VarOf, known
from tomlplay.ecs.group import Group
from tomlplay.ecs.ids import NO_IDS, Ids
from tomlplay.ecs.registry import Lifetime
from tomlplay.ecs.run import Output, RunOf, SceneRequest
from tomlplay.ecs.scene_state import SceneState
from tomlplay.ecs.texts import TextSource, Translation
from tomlplay.ecs.values import Point, shown
from tomlplay.ecs.views import EntityFields, storable
from tomlplay.graphics.canvas import Rect, View
from tomlplay.schema import types
from tomlplay.schema.declarations import Component, Entity, Field, requirements
from tomlplay.schema.settings import Settings
from tomlplay.userdata import Store

A = TypeVar("A", bound=Component)
B = TypeVar("B", bound=Component)
C = TypeVar("C", bound=Component)
D = TypeVar("D", bound=Component)
S = TypeVar("S", bound=Settings)
U = TypeVar("U")
R = TypeVar("R")
T = TypeVar("T")

Entities = int | np.integer | Sequence[int] | Ids | Group


class World:
    """One open scene, which every system is given: its entities, vars, settings and resources, and the input.

    Lengths are in pixels of the field, whose top left is (0, 0), and y points down.
    """

    _internal = ("internal",)

    def __init__(self, run: Run, scene: ScenePlanOf[World], serial: int) -> None:
        self.internal: SceneState[World] = SceneState(run, scene, serial)
        self.game: GamePlanOf[World] = run.game
        """The game as it was loaded."""
        self.scene = scene
        """This scene as it was loaded."""
        self.input = run.input
        """The keys, buttons and text of this tick."""
        self.width = scene.size[0]
        """Of the field, in pixels."""
        self.height = scene.size[1]
        """Of the field, in pixels."""
        self.dt = 1 / run.game.tick_rate
        """The length of a tick, in seconds."""
        self.ticks = 0
        """How many ticks this scene has run, the present one included."""
        self.entered = 0
        """What `ticks` was when the scene was last entered. It is above 0 only in one that has been remembered."""
        self.is_entering = False
        """Whether the scene is being entered at this moment, for the first time or again."""
        self.arrivals: Ids = NO_IDS
        """The ids of the kept entities that came with that entry."""
        self.view = View(Rect(*scene.area))
        """How the field maps to the screen. A system may replace it; it is saved in snapshots."""
        self.vars: dict[str, Any] = {}
        """The scene's vars as they are stored, with timers in ticks. Unlike `set`, assigning here checks nothing."""
        self.place: Place | None = None
        """Where the game's code calls the function or action that is running."""

    @property
    def serial(self) -> int:
        """1 for the run's first entry into a scene, 2 for the next, and so on."""
        return self.internal.serial

    @property
    def game_vars(self) -> dict[str, Any]:
        """Like `vars`, for those of the whole game."""
        return self.internal.run.vars

    @property
    def scenes(self) -> Sequence[World]:
        """The open scenes, from the bottom up. Only the last one runs ticks."""
        return self.internal.run.scenes

    @property
    def next_id(self) -> int:
        """The id that the next new entity will get, in any scene."""
        return self.internal.run.next_id

    @property
    def started(self) -> str:
        """The local date and time at which the run began, in ISO form. A replay gives that of its recording."""
        return self.internal.run.started

    @property
    def seed(self) -> int:
        """The run's seed, for random numbers that must not depend on the tick."""
        return self.internal.run.seed

    @property
    def outputs(self) -> list[Output]:
        """What `output` has been given in this tick. A system may change the list."""
        return self.internal.run.outputs

    @property
    def translation(self) -> Translation | None:
        """The language on the screen, if the game has more than English. Only painters may go by it."""
        return self.internal.run.translation

    @property
    def input_translation(self) -> Translation | None:
        """The one whose layout clicks and keys are meant for: the player's, a recording's, or for a script None."""
        return self.internal.run.input_translation

    def lay_out_as_shown(self) -> None:
        """From now on, input is meant for the language on the screen."""
        self.internal.run.input_translation = self.internal.run.translation

    def translated(self, text: str, source: TextSource) -> str:
        """For a painter: a text in the language on the screen."""
        translation = self.internal.run.translation
        return translation.text(self, text, source) if translation else text

    @property
    def time(self) -> float:
        """Seconds that this scene has run."""
        return self.ticks / self.game.tick_rate

    @property
    def tick(self) -> int:
        """The tick of the whole run; the first is 1."""
        return self.internal.run.tick

    @property
    def pointer(self) -> Point:
        """Where the pointer is, in the field."""
        event = self.input.pointer
        x, y = event.point or (0.0, 0.0)
        return Point(*self.view.to_field(x, y)) if event.on_screen else Point(x, y)

    @property
    def screen_pointer(self) -> Point:
        """Where the pointer is on the screen, whose size is `game.size`."""
        event = self.input.pointer
        x, y = event.point or (0.0, 0.0)
        return Point(x, y) if event.on_screen else Point(*self.view.to_screen(x, y))

    @property
    def store(self) -> Store:
        """The game's stored scores and values."""
        return self.internal.run.open_store()

    @overload
    def query(self, first: type[A], /) -> list[tuple[A]]: ...
    @overload
    def query(self, first: type[A], second: type[B], /) -> list[tuple[A, B]]: ...
    @overload
    def query(self, first: type[A], second: type[B], third: type[C], /) -> list[tuple[A, B, C]]: ...
    @overload
    def query(self, first: type[A], second: type[B], third: type[C], fourth: type[D], /) -> list[tuple[A, B, C, D]]: ...
    @overload
    def query(self, *components: type[Component]) -> list[tuple[Any, ...]]: ...
    def query(self, *components: type[Component]) -> list[Any]:
        """For each table that has the components, a view of each. A view's fields are whole columns."""
        return [tuple(map(group.view, components)) for group in self.tables(*components)]

    def tables(self, *components: type) -> list[Group]:
        """The tables that have the components. What this system destroys stays in them until it returns."""
        tables = (table for table in self.internal.storage.tables if table.count and not table.destroyed)
        if (exemptions := self.game.app.exemptions) and (system := self.internal.run.system):
            tables = (table for table in tables if table.components.isdisjoint(exemptions.get(system.name, ())))
        return self._tracked(
            [Group(self, it.span) for it in tables if it.components.issuperset(components)], components
        )

    @overload
    def entities(self, first: type[T], /) -> Iterator[tuple[Entity, tuple[T]]]: ...
    @overload
    def entities(self, first: type[T], second: type[R], /) -> Iterator[tuple[Entity, tuple[T, R]]]: ...
    @overload
    def entities(
        self, first: type[T], second: type[R], third: type[U], /
    ) -> Iterator[tuple[Entity, tuple[T, R, U]]]: ...
    @overload
    def entities(self, *components: type) -> Iterator[tuple[Entity, tuple[Any, ...]]]: ...
    def entities(self, *components: type) -> Iterator[tuple[Entity, Any]]:
        """Each living entity that has the components, oldest first: its objects, and views of single values."""
        group = self.group(None, *components).by_id()
        for row, entity in zip(group.rows.tolist(), group, strict=True):
            if self.internal.storage.alive.item(row):
                fields = EntityFields(self, entity, row)
                yield entity, tuple([self._instance(component, fields) for component in components])

    def group(self, prefab: str | types.Family | type | None = None, *components: type) -> Group:
        """The living entities of a prefab and its descendants that have the components. The prefab is optional."""
        if isinstance(prefab, type):
            return self.group(None, prefab, *components)
        family = None if prefab is None else self.game.family(prefab)
        group = Group(self, self.internal.storage.select(family, components[0] if components else None))
        for component in components[1:]:
            if not group.all_have(component):
                group = group[group.has(component)]
        return self._tracked([group], components)[0]

    def cached(self, build: Callable[[World], R], of: type | types.Family | None = None) -> R:
        """`build(world)`, kept until an entity comes, goes or moves, or a `Literal` field is assigned.

        This saves a small game from fetching columns each tick. Keep whole tables' arrays and rows, never views.
        `of` promises that only entities with that component, or of that family, matter, so it is kept for longer.
        """
        cache = self.internal.storage.derived
        if build not in cache.values:
            state = self.internal
            watching, state.tracker, state.copies = (state.tracker, state.copies), None, None
            cache.put(build, build(self), of)
            state.tracker, state.copies = watching
        found: R = cache.values[build]
        return found

    def oldest_first(self, since: int = 1) -> Group:
        """Every living entity whose id is `since` or later, in order of id. No sorting is needed for this."""
        storage, guests = self.internal.storage, self.internal.guests
        rows = (every := storage.index.rows_from(since))[storage.alive[every]]
        return Group(self, rows[~np.isin(storage.ids[rows], guests)] if len(guests) else rows)

    def find(self, ids: int | np.integer | Sequence[int] | Ids, *, destroyed: bool = False) -> tuple[Group, Mask]:
        """The living entities among one id or many, and a mask of the ids that were found.

        With `destroyed`, also those that are destroyed but can still be read, as in the rule that destroyed them.
        """
        rows = (self.internal.storage.index if destroyed else self.internal.storage).find(
            np.array(ids, np.int64, copy=None, ndmin=1)
        )
        found = rows >= 0
        return Group(self, rows if np.count_nonzero(found) == len(found) else rows[found]), found

    def component(self, entity: int, component: type[T]) -> T:
        """One entity's component: a view of it, or the object."""
        row = self.internal.storage.find_one(int(entity))
        if row < 0 or component not in self.internal.storage.layout_of(row).components:
            raise LookupError(self._lack(entity, row, component))
        return cast(T, self._instance(component, EntityFields(self, int(entity), row)))

    def alive(self, entity: int) -> bool:
        """Whether this scene has the entity. It is False from the moment that the entity is destroyed."""
        return self.internal.storage.find_one(int(entity)) >= 0

    def holds(self, entity: Group, conditions: Sequence[str]) -> bool:
        """Whether all of a built-in component's `Shared[list[Condition]]` is true, with one entity as `self`."""
        ((prefab, _),) = entity.prefabs.distinct()
        return not conditions or self.scene.holds(self, prefab, entity.rows.item(), tuple(conditions))

    def count(self, prefab: str | types.Family) -> int:
        """How many living entities are the prefab or extend it."""
        return self.internal.storage.count(self.game.family(prefab))

    def spawn(self, prefab: str, count: int = 1, **values: object) -> Group:
        """Make entities. Each keyword names a component, var or timer, and gives one value for all or an array.

        A component with several fields takes a dict, as in `collider={"size": 8}`.
        """
        return Group(
            self, self.scene.spawn(self, known(prefab, self.game.prefabs, "prefab"), int(count), values, False)
        )

    def spawn_singly(self, prefab: str, count: int, **values: object) -> Group:
        """Make at once what so many calls of `spawn` would, each for one entity.

        It makes none if the prefab's values read other entities, since each would have to see those before it.
        """
        return Group(self, self.scene.spawn(self, known(prefab, self.game.prefabs, "prefab"), int(count), values, True))

    def destroy(self, entities: Entities) -> None:
        """Destroy a Group, an id or an array of ids. Those already gone are passed over."""
        if isinstance(entities, int):
            self.internal.destroy_row(self.internal.storage.find_one(int(entities)))
        else:
            self.internal.destroy_rows(self._as_group(entities).rows)

    def add_component(self, entities: Entities, component: type, **values: object) -> None:
        """Give entities a component, or new values for one that they have, when this system returns."""
        self.game.app.check_added(component)
        group = self._as_group(entities)
        for required in requirements(component):
            if (lacking := ~group.has(required)).any():
                self.add_component(group[lacking], required)
        self.internal.storage.reshape(group.rows, component, True, self.scene.defaults(self, component, values))

    def remove_component(self, entities: Entities, component: type) -> None:
        """Take a component from entities when this system returns."""
        if component is Position:
            raise ValueError("every entity has a Position, so it cannot be removed")
        group = self._as_group(entities)
        if component is Velocity:
            group.view(Position).moved = (0, 0)
        self.internal.storage.reshape(group.rows, component, False, {})

    def count_down_timers(self) -> dict[str, Ids]:
        """Take a tick off the entities' timers. Gives the ids for each that ends, by its `TriggerCall.timer` name."""
        ended: dict[Field, list[Ids]] = {}
        for timer, ids in self.internal.storage.count_down_timers():
            ended.setdefault(timer, []).append(ids)
        return {timer.key: np.concatenate(parts) for timer, parts in ended.items()}

    def get(self, name: str) -> Any:
        """A var of the scene or the game, or a timer in seconds."""
        var, values = self._var(name)
        return var.type.decode(values[name], self.game) if var.type is types.TIMER else shown(var.type, values[name])

    def set(self, name: str, value: object) -> None:
        """Assign a var of the scene or the game, or a timer in seconds. Rules see it at once."""
        var, values = self._var(name)
        stored = storable(var.type, value, self)
        if var.type.dtype is np.float64 and not np.isfinite(np.asarray(stored)).all():
            raise Fault(f"'{name}' cannot be set to {value}")
        values[name] = var.type.encode(stored, self.game) if var.type is types.TIMER else stored

    def resource(self, resource: type[R]) -> R:
        """The instance of a class given to `app.add_resource`."""
        found = self.internal.resources.get(resource) or self.internal.run.resources.get(resource)
        if found is None:
            if resource not in self.game.app.resources:
                raise LookupError(f"{resource.__name__} is not a resource: call app.add_resource({resource.__name__})")
            holder = self.internal if self.game.app.resources[resource].scope == "scene" else self.internal.run
            found = holder.resources.setdefault(resource, resource())
        return cast(R, found)

    def has_resource(self, resource: type) -> bool:
        """Whether a resource has been made yet, which the first call of `resource` does."""
        return resource in self.internal.resources or resource in self.internal.run.resources

    def settings(self, settings: type[S], scope: Lifetime | None = None) -> S | None:
        """The table given to `app.add_settings`: the scene's, else the game's, else None. `scope` picks one."""
        table: S | None = self._settings(settings, scope or "scene")
        return self._settings(settings, "game") if table is None and scope is None else table

    def needed_settings(self, settings: type[S]) -> S:
        """`settings`, for code that cannot do without the table, such as a system that `needs` it."""
        if (table := self.settings(settings)) is None:
            keys = (key for (_, key), section in self.game.app.sections.items() if section.declaration is settings)
            if (key := next(keys, None)) is None:
                raise LookupError(f"no plugin has added the settings {settings.__name__}")
            raise Fault(
                f"this needs the table '{key}', which the game lacks", hint=f"for its defaults, write {key} = {{}}"
            )
        return table

    def named_settings(self, settings: type[S]) -> dict[str, S]:
        """The tables given to `app.add_settings` with `named=True`: the game's, then the scene's."""
        return {**(self._settings(settings, "game") or {}), **(self._settings(settings, "scene") or {})}

    def _settings(self, settings: type[Settings], scope: Lifetime) -> Any:
        make = (self.scene if scope == "scene" else self.game).settings.get(settings)
        if make is None:
            return None
        changes = self.game.app.changed_settings.get((scope, settings))
        return self.resource(changes).applied(make(self)) if changes else make(self)

    def emit(self, event: str, count: int = 1, **fields: object) -> None:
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
            self.internal.post(
                event, count, {name: join([(count, stored[name])], declared[name].dtype) for name in stored}
            )

    @overload
    def random(self, purpose: str, entities: None = None) -> float: ...
    @overload
    def random(self, purpose: str, entities: Group | int) -> Floats: ...
    def random(self, purpose: str, entities: Group | int | None = None) -> float | Floats:
        """Seeded numbers from 0 up to 1: one, an array of a given length, or one for each entity of a Group.

        They depend on the tick and on `purpose`, and on no earlier call.
        """
        key = randomness.mix(self.internal.key, randomness.key_of(purpose))
        if isinstance(entities, Group):
            return randomness.fraction(randomness.mix(key, self.internal.storage.births[entities.rows]))
        return randomness.fraction(
            key if entities is None else randomness.mix(key, np.arange(entities, dtype=np.uint64))
        )

    def count_pairs(self, amount: int) -> None:
        """Count pairs that a search is about to test. It is a fault once a tick's total passes the limit `pairs`."""
        self.internal.run.count_pairs(amount)

    def count_combinations(self, amount: int) -> None:
        """The same for other work that grows faster than the number of entities, which has a total of its own."""
        self.internal.run.count_combinations(amount)

    def request(self, request: SceneRequest) -> None:
        """Ask for a change of scene at the end of the tick. The first request wins."""
        self.internal.run.request = self.internal.run.request or request

    @property
    def requested(self) -> SceneRequest | None:
        """The change of scene that has been asked for and is yet to be made."""
        return self.internal.run.request

    def forget(self, scene: str | None = None) -> None:
        """Drop what is remembered of a scene, or of all. Those that are open are not remembered this time either."""
        run = self.internal.run
        for world in run.worlds:
            if scene in (None, world.scene.name):
                world.internal.room = None

    def remove(self, entities: Entities) -> None:
        """Like `destroy`, but no `destroyed` rule hears of it."""
        self.internal.remove(np.setdiff1d((group := self._as_group(entities)).ids[group.alive], self.internal.guests))

    def output(self, kind: str, value: object) -> None:
        """Hand something to whoever runs the game, such as ("print", text)."""
        self.internal.run.memory.claim_output(value)
        self.internal.run.outputs.append(Output(kind, value))

    def _tracked(self, groups: list[Group], components: Iterable[type]) -> list[Group]:
        """A plugin's system is held to more checks than a built-in one."""
        if self.internal.tracker:
            for component in components:
                self.game.app.check_added(component)
            for group in groups:
                group._columns.tracker = self.internal.tracker
        return groups

    def _lack(self, entity: int, row: int, component: type) -> str:
        if row < 0:
            return f"entity {entity} is gone" if entity else "the id 0 stands for no entity"
        prefab = Group(self, slice(row, row + 1)).prefabs[0]
        return f"entity {entity} has no {component.__name__}" + f" (its prefab is '{prefab}')" * bool(prefab)

    def _instance(self, component: type, fields: EntityFields) -> object:
        if issubclass(component, Component):
            return component.view_of(fields)
        return self.internal.storage.objects.get(fields.entity, component)

    def _as_group(self, entities: Entities) -> Group:
        return entities if isinstance(entities, Group) else self.find(entities)[0]

    def _var(self, name: str) -> tuple[VarOf[World], dict[str, Any]]:
        if name in self.scene.vars:
            return self.scene.vars[name], self.vars
        if name not in self.game.vars:
            known(name, [*self.scene.vars, *self.game.vars], "var")
        return self.game.vars[name], self.internal.run.vars


Run = RunOf[World]
"""What the scenes of one running game share."""
