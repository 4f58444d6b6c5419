"""From a snapshot back to a running game: exactly, or as far as an edited game allows."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from tomlplay.base.faults import Fault
from tomlplay.ecs.plan import Var
from tomlplay.ecs.world import World
from tomlplay.graphics.canvas import Rect, View
from tomlplay.input.state import InputEvent, InputType
from tomlplay.loading.checking.checker import empty_world
from tomlplay.persistence.snapshots.format import (
    SavedEvents,
    SavedInput,
    SavedResources,
    SavedScene,
    SavedVar,
    Snapshot,
)
from tomlplay.persistence.snapshots.resources import unpack_resource
from tomlplay.persistence.snapshots.rows import Gap, Unpacker, fill_fields, restore_rows, whole
from tomlplay.persistence.snapshots.taking import event_queues, take
from tomlplay.persistence.snapshots.upgrading import upgraded
from tomlplay.persistence.snapshots.waiting import restore_waiting
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import Loaded
from tomlplay.schema import types
from tomlplay.schema.types import Stored


class IncompatibleSnapshot(Fault):
    """A snapshot of a game whose scenes, prefabs or vars are not this one's."""

    def __init__(self, differences: list[str]) -> None:
        super().__init__("it does not fit this game")
        self.notes = differences[:8]


class Damaged(Fault):
    def __init__(self) -> None:
        super().__init__("it is damaged")


def restore(game: Game, snapshot: Snapshot) -> None:
    """Put the game in the snapshot's state. On an `IncompatibleSnapshot` or `Damaged` it is left as it was."""
    with _Restoration(game, snapshot).built() as restoration:
        if restoration.differences:
            raise IncompatibleSnapshot(restoration.differences)
    restoration.install(keep_input=False)
    game.rebuild_resources()


def carry_over(game: Game, snapshot: Snapshot, *, keep_input: bool = False, rebuild: bool = True) -> list[str]:
    """Restore what still matches by name and type, and give the rest its starting values. Says what did not match.

    With `keep_input`, what the player holds down and their choice of keys stay as they are.
    A caller that has more to change passes `rebuild=False`, and then calls `Game.rebuild_resources`.
    """
    with _Restoration(game, snapshot).built() as restoration:
        pass
    restoration.install(keep_input)
    game.guarded(restoration.fill_gaps)
    if rebuild:
        game.rebuild_resources()
    return restoration.differences


def dry_run(loaded: Loaded, snapshot: Snapshot) -> None:
    """Raise `Damaged` unless a game can play on from a snapshot. Only a system knows what its resource may hold."""
    with Game(loaded, enter=False) as replica:
        carry_over(replica, snapshot)
        with reading_untrusted(), suppress(Fault):  # the game's own faults are for the real run to show
            replica.paint()
            replica.step()
            take(replica)


@contextmanager
def reading_untrusted() -> Iterator[None]:
    """Data of the wrong shape shows as one of Python's own errors, which the block turns into `Damaged`."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError, SyntaxError) as error:
        raise Damaged from error


class _Restoration:
    """Builds everything aside first, so that a snapshot which is refused changes nothing."""

    def __init__(self, game: Game, snapshot: Snapshot) -> None:
        self.game, self.plan, self.snapshot = game, game.plan, snapshot
        self.worlds: list[World] = []
        self.closed: list[World] = []
        """Those of the `worlds` that are remembered."""
        self.gaps: list[Gap] = []

    @contextmanager
    def built(self) -> Iterator[_Restoration]:
        try:
            with reading_untrusted():
                self._build(upgraded(self.snapshot, self.plan.app))
            yield self
        except Fault:
            for world in self.worlds:
                world.internal.close()
            raise

    @property
    def differences(self) -> list[str]:
        return list(self.unpacker.differences)

    def install(self, keep_input: bool) -> None:
        run = self.game.run
        replaced = run.worlds, run.resources
        for name, value in self.counters.items():
            setattr(run, name, value)
        run.scenes[:] = [world for world in self.worlds if world not in self.closed]
        run.remembered = {(world.scene.name, str(world.internal.room)): world for world in self.closed}
        run.vars, run.resources = self.vars, self.resources
        run.request, run.outputs = None, []
        if not keep_input:
            vars(run.input).update(self.input)
        for world in self.worlds:
            world.internal.reseed()
        self.game.release(*replaced)

    def fill_gaps(self) -> None:
        game, run = self.game, self.game.run
        holders = [(empty_world(run), self.plan.vars, run.vars)]
        holders += [(world, world.scene.vars, world.vars) for world in self.worlds]
        for world, declared, values in holders:
            for name, var in declared.items():
                if name not in values:
                    values[name] = var.start(world)
        for gap in self.gaps:
            fill_fields(game.loaded, *gap)
        if not run.scenes:
            game.enter(self.plan.start)

    def _build(self, snapshot: Snapshot) -> None:
        self.unpacker = Unpacker(
            self.plan, float(snapshot["tick_rate"]), whole(snapshot["next_id"], 1), snapshot["scenes"]
        )
        self.counters = {
            "tick": whole(snapshot["tick"]),
            "next_id": whole(snapshot["next_id"]),
            "entries": whole(snapshot["entries"]),
            "seed": whole(snapshot["seed"], 0, 1 << 64),
            "finished": bool(snapshot["finished"]),
        }
        self.vars = self._vars(snapshot["vars"], self.plan.vars)
        self.resources = self._resources(snapshot, "game")
        self.input = self._input(snapshot["input"], snapshot["bindings"])
        self.plan.called |= self.plan.app.functions.keys() & snapshot["called"]
        scenes = snapshot["scenes"]
        if (closed := sum(bool(scene.get("closed")) for scene in scenes)) == len(scenes):
            raise ValueError("a game has an open scene")
        self.plan.limits.check("scenes", len(scenes) - closed, "open scenes")
        self.plan.limits.check("rooms", closed, "remembered scenes")
        total = sum(whole(table["count"]) for scene in scenes for table in scene["tables"] if not table["buried"])
        self.plan.limits.check("entities", total, "entities")
        for scene in scenes:
            if scene["name"] not in self.plan.scenes:
                self.unpacker.differ(f"there is no longer a scene '{scene['name']}'")
            elif scene.get("closed") and not self.plan.scenes[scene["name"]].room:
                self.unpacker.differ(f"the scene '{scene['name']}' is no longer remembered")
            else:
                self._scene(scene)

    def _scene(self, saved: SavedScene) -> None:
        world = self.game.open_world(self.plan.scenes[saved["name"]], whole(saved["serial"]))
        self.worlds.append(self.game.run.scenes.pop())
        world.ticks = round(whole(saved["ticks"]) * self.unpacker.pace)
        world.entered = round(whole(saved.get("entered", 0)) * self.unpacker.pace)
        world.arrivals = np.array(list(map(whole, saved.get("arrivals", ()))), np.int64)
        if world.scene.room and ("room" in saved or saved.get("closed")):
            world.internal.room = str(saved["room"])
            self.closed += [world] * saved["closed"]
        *area, left, top, zoom = _numbers(saved["view"], 7)
        if zoom <= 0:
            raise ValueError("a view has a zoom")
        if tuple(saved["area"]) == world.scene.area:
            world.view = View(Rect(*area), (left, top), zoom)
        world.vars.update(self._vars(saved["vars"], world.scene.vars))
        world.internal.resources.update(self._resources(saved, "scene"))
        self.gaps += restore_rows(world, saved, self.unpacker)
        declared = event_queues(world)
        for queue, waiting in saved["mail"].items():
            if queue in declared:
                self._events(world, queue, declared[queue], waiting)
        for name, matches in saved.get("waiting", {}).items():
            restore_waiting(world, name, matches, saved["outlines"][name], self.unpacker)
        world.internal.storage.release_destroyed(world.internal.awaited_ids())

    def _events(self, world: World, queue: str, declared: Mapping[str, types.ValueType], waiting: SavedEvents) -> None:
        count, fields = whole(waiting["count"], 1), dict[str, Stored]()
        self.plan.limits.check("events", count, "waiting events")
        for name, value_type in declared.items():
            if (columns := self.unpacker.unpack(waiting["fields"].get(name), value_type, count)) is not None:
                arrays = [np.full(count, column, value_type.dtype) for column in columns]
                fields[name] = (arrays[0], arrays[1]) if value_type.paired else arrays[0]
        if family := world.scene.destroyed_listeners.get(queue):
            ids = np.asarray(fields.get("id", ()), np.int64)
            rows = world.internal.storage.index.find(ids)
            ids = ids[rows >= 0][family.mask[world.internal.storage.prefabs[rows[rows >= 0]]]]
            count, fields = len(ids), {"id": ids}
        if count:
            world.internal.events.post(queue, (count, fields))

    def _vars(self, saved: Mapping[str, SavedVar], declared: Mapping[str, Var]) -> dict[str, Stored]:
        values = {}
        for name in saved.keys() - declared.keys():
            self.unpacker.differ(f"there is no longer a var '{name}'")
        for name, var in declared.items():
            if name not in saved:
                self.unpacker.differ(f"the var '{name}' is new")
                continue
            if (value := self.unpacker.unpack_var(saved[name], var)) is None:
                self.unpacker.differ(f"the var '{name}' holds something else now")
            else:
                values[name] = value
        return values

    def _resources(self, saved: SavedResources, scope: str) -> dict[type, object]:
        known = {resource.name: resource for resource in self.plan.app.resources.values() if resource.scope == scope}
        restored = {}
        for name, attributes in (saved["resources"] | saved["cosmetic"]).items():
            if name not in known:
                self.unpacker.differ(f"no plugin keeps the resource {name} any longer")
                continue
            resource = known[name]
            instance = restored[resource.make] = unpack_resource(resource, attributes)
            if resource.plugin in self.plan.app.built_in:  # others may turn a 0 into an array, say
                new = resource.make()
                if not all(_same_type(getattr(new, key, None), getattr(instance, key)) for key in attributes):
                    raise ValueError(f"{name} cannot hold this")
        return restored

    def _input(self, saved: SavedInput, rebound: Mapping[str, Sequence[str]]) -> dict[str, object]:
        def event(input_type: InputType, key: str, point: list[float] | None, on_screen: bool) -> InputEvent:
            x, y = _numbers(point or (0, 0), 2)
            return InputEvent(input_type, str(key), (x, y) if point else None, bool(on_screen))

        own = self.plan.bindings
        return {
            "bindings": {action: tuple(map(str, rebound.get(action, keys))) for action, keys in own.items()},
            "down": set(map(str, saved["down"])),
            "axes": {key: _numbers([amount], 1)[0] for key, amount in saved["axes"].items()},
            "pointer": event("point", "", *saved["pointer"]),
            "latest_pointer": event("point", "", *saved["latest_pointer"]),
            "waiting": deque(event(*fields) for fields in saved["waiting"]),
            "events": [],
            "muted": bool(saved["muted"]),
        }


def _numbers(values: Sequence[float], count: int) -> list[float]:
    numbers = np.asarray(values, np.float64).reshape(count)
    if not np.isfinite(numbers).all():
        raise ValueError("these are not all numbers")
    return numbers.tolist()


def _same_type(new: object, saved: object) -> bool:
    """Whether a saved value can stand where a new resource has `new`."""
    if new is None or saved is None:
        return True
    if isinstance(new, int | float | np.generic):
        return isinstance(saved, int | float)
    return isinstance(new, type(saved)) or isinstance(saved, type(new))
