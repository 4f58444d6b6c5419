"""The scenes, entities and components that a reload drops, and those that it brings back from the stash."""

from collections.abc import Container, Mapping
from typing import TypeVar, cast

import numpy as np

from tomlplay.base.arrays import Ints
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.world import World
from tomlplay.persistence.snapshots.format import (
    SavedScene,
    SavedTable,
    SavedVar,
    Snapshot,
)
from tomlplay.persistence.snapshots.resources import unpack_resource
from tomlplay.persistence.snapshots.rows import component_classes, fill_fields
from tomlplay.persistence.snapshots.slicing import by_prefab, ids_in, living_tables, part_of
from tomlplay.player.reload.definitions import Definitions
from tomlplay.player.reload.stash import (
    DroppedEntities,
    DroppedScene,
    SceneStash,
    Stash,
    StashedComponent,
    VersionedState,
)
from tomlplay.runtime.game import Game
from tomlplay.schema import types
from tomlplay.schema.declarations import fields_of

_Saved = TypeVar("_Saved", Snapshot, SavedScene)


class CarriedScene:
    """A scene that goes on: its snapshot, with what comes back added and what is dropped put in the stash."""

    def __init__(self, saved: SavedScene, files: Definitions, stash: SceneStash, plan: GamePlan, rate: float) -> None:
        """`rate` is the tick rate that the snapshot is to be in."""
        self.files, self.stash = files, stash
        self.tables = [(table, files) for table in living_tables(saved)]
        """Its living entities, each table with the files under which its values arose."""
        self._revived: list[tuple[DroppedEntities, Ints]] = []
        pace = rate / files.plan.tick_rate
        self.saved: SavedScene = saved | {
            "ticks": round(saved["ticks"] * pace),
            "vars": {name: _paced_var(var, pace) for name, var in saved["vars"].items()},
            "tables": [_paced(table, pace) for table in saved["tables"]],
        }
        self.vars = saved["vars"]
        self._revive_entities(plan, rate)
        self._drop_entities(saved, plan)

    def _revive_entities(self, plan: GamePlan, rate: float) -> None:
        waiting, self.stash.entities = self.stash.entities, []
        for dropped in waiting:
            back = [name for name in dropped.tables if name in plan.prefabs]
            if tables := [table for name in back for table in dropped.tables[name]]:
                self.tables += [(table, dropped.files) for table in tables]
                self.saved["tables"] += [_paced(table, rate / dropped.files.plan.tick_rate) for table in tables]
                for key in ("prefabs", "prefab_vars"):
                    self.saved[key] = self.saved[key] | {name: dropped.scene[key][name] for name in back}
                self._revived.append((dropped, np.sort(np.concatenate(list(map(ids_in, tables))))))
            if rest := {name: tables for name, tables in dropped.tables.items() if name not in plan.prefabs}:
                self.stash.entities.append(dropped._replace(tables=rest))

    def _drop_entities(self, saved: SavedScene, plan: GamePlan) -> None:
        dropped: dict[str, list[SavedTable]] = {}
        for table in living_tables(saved):
            for name, rows in by_prefab(table):
                if name and name not in plan.prefabs:
                    dropped.setdefault(name, []).append(part_of(table, rows))
        if dropped:
            living = np.concatenate([ids_in(table) for table, _ in self.tables])
            self.stash.entities.append(DroppedEntities(dropped, saved | {"tables": []}, self.files, living))

    def reconcile(self, game: Game, world: World) -> None:
        """Once the snapshot is restored, put right which entities have which components, and tell the resources."""
        self._revive_components(game, world)
        self._note_dropped_components(world)
        for dropped, ids in self._revived:
            saved = dropped.scene["resources"] | dropped.scene["cosmetic"]
            gone = dropped.living[~world.find(dropped.living)[1]]
            for resource in game.plan.app.resources.values():
                if resource.on_revive and resource.name in saved:
                    earlier = unpack_resource(resource, saved[resource.name])
                    if resource.on_destroy and len(gone):
                        resource.on_destroy(earlier, gone)
                    resource.on_revive(world.resource(resource.make), earlier, ids)

    def _revive_components(self, game: Game, world: World) -> None:
        classes, waiting, self.stash.memberships = component_classes(game.plan), self.stash.memberships, []
        for each in waiting:
            component, prefab = classes.get(each.component), game.plan.prefabs.get(each.prefab)
            if not (component and prefab) or (each.declared and component not in prefab.components.values()):
                self.stash.memberships.append(each)
                continue
            group = world.find(each.ids)[0]
            if len(group := group[group.has(component) != each.present]):
                ids = group.ids
                world.internal.storage.reshape(group.rows, component, each.present, {})
                world.internal.settle()
                if each.present:
                    fill_fields(game.loaded, world, each.prefab, ids, list(fields_of(component).values()))

    def _note_dropped_components(self, world: World) -> None:
        plan, known = world.game, component_classes(world.game)
        for table, _ in self.tables:
            for name, rows in by_prefab(table):
                if name in plan.prefabs:
                    then, had = set(self.saved["prefabs"][name]), set(table["components"])
                    now = {plan.app.stored_names[component] for component in plan.prefabs[name].components.values()}
                    self.stash.memberships += [
                        StashedComponent(name, component, component in then, component in had, ids_in(table)[rows])
                        for component in sorted((then - now) | (had - known.keys()))
                    ]


def choose_version(present: VersionedState, plan: GamePlan) -> VersionedState:
    """The state to go on from: one whose scenes were all dropped if any of them is back, and else the present."""
    for earlier in present.stash.interrupted:
        if _has_a_scene(earlier, plan):
            return earlier._replace(snapshot=earlier.snapshot | {"input": present.snapshot["input"]})
    return present


def complete(version: VersionedState, plan: GamePlan) -> tuple[Snapshot, dict[int, CarriedScene], Stash]:
    """The snapshot with all from the stash that the plan defines, its scenes by serial, and the new stash."""
    snapshot, old = version.snapshot, version.stash
    stash = Stash(interrupted=old.interrupted if _has_a_scene(version, plan) else [*old.interrupted, version])
    scenes = _scenes_of(version)
    staying = frozenset(saved["serial"] for saved, _ in scenes if _stays(saved, plan) and _has_a_scene(version, plan))
    for serial in (0, *(saved["serial"] for saved, _ in scenes if staying)):
        stash.parts[serial] = old.parts.get(serial, SceneStash()).copy()
    resources, going_on = {resource.name for resource in plan.app.resources.values()}, {}
    known: dict[str, Container[str]] = {"resources": resources, "cosmetic": resources}
    for saved, files in scenes:
        if (serial := saved["serial"]) in staying:
            (scene := plan.scenes[saved["name"]]).build_rules()
            queues = {queue for listening in scene.listeners.values() for queue in listening}
            waiters = {rule.name for rule in scene.rules} | {name for _, name in plan.waiters}
            own = {"mail": queues, "waiting": waiters, "outlines": waiters}
            joined = _with_entries(saved, stash.parts[serial], known | own)
            going_on[serial] = CarriedScene(joined, files, stash.parts[serial], plan, snapshot["tick_rate"])
        elif staying:
            stash.scenes.append(DroppedScene(saved, files, staying))
    completed = _with_entries(snapshot, stash.parts[0], known | {"bindings": plan.bindings})
    return completed | {"scenes": [scene.saved for scene in going_on.values()] or snapshot["scenes"]}, going_on, stash


def _scenes_of(version: VersionedState) -> list[tuple[SavedScene, Definitions]]:
    """The open scenes, with the dropped ones that would still be open, from the bottom up."""
    scenes = [(saved, version.files) for saved in version.snapshot["scenes"]]
    serials = {saved["serial"] for saved, _ in scenes}
    scenes += [
        (dropped.saved, dropped.files)
        for dropped in version.stash.scenes
        if dropped.beside & serials or dropped.saved.get("closed")
    ]
    return sorted(scenes, key=lambda scene: scene[0]["serial"])


def _stays(saved: SavedScene, plan: GamePlan) -> bool:
    return saved["name"] in plan.scenes and bool(plan.scenes[saved["name"]].room or not saved.get("closed"))


def _has_a_scene(version: VersionedState, plan: GamePlan) -> bool:
    return any(saved["name"] in plan.scenes and not saved.get("closed") for saved, _ in _scenes_of(version))


def _with_entries(saved: _Saved, stash: SceneStash, known: dict[str, Container[str]]) -> _Saved:
    """Join some tables of a snapshot with the stash's, and leave in the stash the entries whose names are unknown."""
    tables = cast(Mapping[str, dict[str, object]], saved)
    joined = {key: stash.entries.get(key, {}) | tables.get(key, {}) for key in known}
    for key, entries in joined.items():
        stash.entries[key] = {name: entry for name, entry in entries.items() if name not in known[key]}
    return cast(_Saved, {**saved, **joined})


def _paced(table: SavedTable, pace: float) -> SavedTable:
    """A table for another tick rate, which has `pace` ticks for each of its own."""
    timers = {key: packed for key, packed in table["fields"].items() if packed["kind"] == types.TIMER.name}
    paced = {key: packed | {"values": [np.ceil(packed["values"][0] * pace)]} for key, packed in timers.items()}
    return table | {"fields": table["fields"] | paced}


def _paced_var(var: SavedVar, pace: float) -> SavedVar:
    return var | {"value": np.ceil(cast(float, var["value"]) * pace)} if var["kind"] == types.TIMER.name else var
