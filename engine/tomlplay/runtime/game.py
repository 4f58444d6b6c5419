"""A running game: its stack of scenes, and the tick."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from datetime import datetime
from functools import cache, partial
from typing import TYPE_CHECKING, Self, TypeVar, cast

import numpy as np

from tomlplay.base.allocator import reuse_freed_memory, without_collecting
from tomlplay.base.faults import Fault
from tomlplay.base.limits import out_of_memory
from tomlplay.ecs.guests import hosting
from tomlplay.ecs.hooks import after_quick_save
from tomlplay.ecs.plan import ScenePlan
from tomlplay.ecs.processors import sharing_with_esper
from tomlplay.ecs.run import SceneRequest
from tomlplay.ecs.schedule import BETWEEN_TICKS, Phase, System, in_order
from tomlplay.ecs.world import Run, World
from tomlplay.graphics.canvas import Canvas
from tomlplay.input.state import Input, InputEvent
from tomlplay.language.rules import Rule, resume_others
from tomlplay.loading.checking.checker import start_vars
from tomlplay.runtime import rooms
from tomlplay.runtime.load import Loaded
from tomlplay.runtime.plugins.esper_use import with_esper
from tomlplay.runtime.plugins.guards import plugin_fault
from tomlplay.userdata import Store

if TYPE_CHECKING:
    from tomlplay.translation.translator import Translator

T = TypeVar("T")


def _rule_system(name: str, chosen: Callable[[Rule], bool], *, is_tick: bool = False) -> System:
    """Gives a turn to each rule that is `chosen`. In a tick, the buttons that wait then go on."""

    @cache
    def rules_of(scene: ScenePlan) -> list[Rule]:
        return list(filter(chosen, cast(list[Rule], scene.rules)))

    def run_rules(world: World) -> None:
        observer = world.internal.run.observer
        for rule in rules_of(world.scene):
            if observer is None:
                rule.run(world)
            else:
                observer.rule(rule, world)
        if is_tick and world.internal.waiting:
            resume_others(world)
        if world.scene.destroyed_listeners:
            world.internal.storage.release_destroyed(world.internal.awaited_ids())

    @without_collecting()
    def run_first(world: World) -> None:
        """This generates the code of the rules, which makes many objects."""
        begun.add(world.scene)
        run_rules(world)

    begun = set[ScenePlan]()
    return System(name, "core", Phase.RULES, lambda world: (run_rules if world.scene in begun else run_first)(world))


def _start_vars(world: World) -> None:
    for name, var in world.scene.vars.items():
        if name not in world.vars:
            world.vars[name] = var.start(world)


def _spawn(world: World) -> None:
    for spawn in world.scene.spawns:
        spawn(world)


_STARTING_VARS = System("vars", "core", Phase.ENTER, _start_vars)
_SPAWNING = System("spawn", "core", Phase.ENTER, _spawn)
_ON_ENTRY = ("start", "enter")


class Game:
    """With `enter=False` no var is set and no scene is open, ready for a snapshot to be restored."""

    def __init__(
        self,
        loaded: Loaded,
        seed: int = 0,
        *,
        open_store: Callable[[], Store] | None = None,
        bindings: Mapping[str, Sequence[str]] | None = None,
        started: str | None = None,
        enter: bool = True,
    ) -> None:
        reuse_freed_memory()
        self.loaded, self.plan = loaded, loaded.plan
        rebound = {action: tuple(keys) for action, keys in (bindings or {}).items() if action in self.plan.bindings}
        started = started or datetime.now().astimezone().replace(tzinfo=None).isoformat(timespec="seconds")
        self.run = Run(self.plan, seed, Input(self.plan.bindings | rebound), cache(open_store or Store), started)
        self.before_scene_change: Callable[[Game], None] | None = None
        """Lets whoever runs the game save it as it stands, between a tick and the change that the tick asked for."""
        self._closed = False
        self._after_timers: Callable[[], None] | None = None
        self._start_rules = _rule_system("start rules", lambda rule: rule.trigger == "start")
        self._enter_rules = _rule_system("enter rules", lambda rule: rule.trigger == "enter")
        self._last_rules = _rule_system("last turn", lambda rule: rule.trigger in ("event", "destroyed"))
        app = self.plan.app
        own = [
            _rule_system("rules", lambda rule: rule.trigger not in _ON_ENTRY or bool(rule.program.waits), is_tick=True)
        ]
        self._systems = app.schedule(own, last=[System("script", "core", Phase.TIMERS, self._run_script)])
        self._components = set(app.components.values())
        self._chosen: dict[tuple[ScenePlan, Phase | None, int], list[tuple[System, set[type]]]] = {}
        self._painters = in_order(app.painters, "painter", app.optional_names(app.painters))
        if enter:
            self.enter(self.plan.start)

    def enter(self, scene: str) -> None:
        """Set the game's vars, unless they are set already, and start a scene."""

        def work() -> None:
            if not self.run.vars:
                start_vars(self.run)
            self.run.request = SceneRequest("goto", scene)
            self._change_scenes(changes=-1)

        self.guarded(work)

    @property
    def world(self) -> World:
        """The scene on top. After the game has quit, its scenes stay as they were."""
        return self.run.scenes[-1]

    def show_in(self, translator: "Translator | None", *, for_input: bool) -> None:
        """Change the language on the screen. With `for_input`, clicks and keys go by its layout too."""
        if translator and (old := cast("Translator | None", self.run.translation)):
            translator.typed |= old.typed
        self.run.translation = translator
        if for_input:
            self.run.input_translation = translator

    def send(self, event: InputEvent) -> None:
        if event.kind == "started":
            self.run.started = event.key
        elif event.kind == "saved":
            self.guarded(lambda: after_quick_save(self.world, event.key))
        else:
            self.run.input.send(event)

    def step(self, after_timers: Callable[[], None] | None = None) -> None:
        """Run one tick, unless the game has quit. `after_timers` is a script's `do`."""
        if not self.run.finished:
            self._after_timers = after_timers
            self.guarded(self._tick)

    def _tick(self) -> None:
        run = self.run
        world = run.scenes[-1]
        run.tick += 1
        run.outputs = []
        run.pairs = run.combinations = 0
        run.input.deliver()
        world.ticks += 1
        world.internal.reseed()
        if len(run.scenes) == 1:
            self._run_phase(None, world)
        else:
            with hosting(world):
                self._run_phase(None, world)
        self._run_phase(Phase.COMMIT, world)
        if run.request is not None:
            self._change_scenes()
        if run.remembered:
            self._drop_forgotten()

    def _run_script(self, world: World) -> None:
        if self._after_timers is not None:
            self._after_timers()

    def guarded(self, work: Callable[[], T]) -> T:
        """Run code of the game or its plugins. Whatever goes wrong there comes out as a Fault that names the tick."""
        if self.run.system is None:
            self.run.budget.begin()
        fonts = (self.run.input_translation or self.plan).fonts
        try:
            with np.errstate(all="ignore"), fonts.in_use():  # the language checks its own results
                return work()
        except (Fault, MemoryError) as error:
            fault = error if isinstance(error, Fault) else out_of_memory()
            note = f"at tick {self.run.tick}"
            if not any(line.startswith("at tick") for line in fault.notes):
                fault.notes.append(note + (f", in the scene '{self.world.scene.name}'" if self.run.scenes else ""))
            raise fault.at(self.world.scene.place if self.run.scenes else None) from None
        except Exception as error:
            doing = f"running tick {self.run.tick}"
            raise plugin_fault(error, self.plan.app, doing, system=self.run.system) or error from None
        finally:
            self.run.system = None

    def open_world(self, scene: ScenePlan, serial: int) -> World:
        """Put an empty world for the scene on top of the stack."""
        world = World(self.run, scene, serial)
        self.run.scenes.append(world)
        return world

    def _systems_of(self, scene: ScenePlan, phase: Phase | None = None) -> list[tuple[System, set[type]]]:
        """Those of a phase, or of a tick, that a scene may need, each with the components that it waits for.

        A script can call for more than the game does.
        """
        key = scene, phase, len(self.plan.called)
        if key not in self._chosen:
            systems = (it for it in self._systems if (it.phase == phase if phase else it.phase not in BETWEEN_TICKS))
            self._chosen[key] = [
                (it, self._components.intersection(it.needs))
                for it in systems
                if all(each in self._components or self._offers(scene, each) for each in it.needs)
            ]
        return self._chosen[key]

    def _offers(self, scene: ScenePlan, needs: type | str) -> bool:
        if isinstance(needs, str):
            return needs in self.plan.called
        return scene.has(needs) or self.plan.has(needs)

    def _run_system(self, system: System, world: World) -> None:
        self.run.system = system
        if self.plan.app.esper_in_code:
            system = with_esper(system)
        if self.run.observer is None:
            system.run(world)
        else:
            self.run.observer.system(system, world)
        world.internal.settle()

    def in_scene(self, world: World) -> AbstractContextManager[None]:
        """Around the game's code where no system runs it."""
        return sharing_with_esper(world) if self.plan.app.esper_in_code else nullcontext()

    def _change_scenes(self, changes: int = 0) -> None:
        run, limits = self.run, self.plan.limits
        while (request := run.request) is not None:
            changes += 1
            limits.check("scene_changes", changes, "changes of scene in one tick", request.place)
            if self.before_scene_change:
                self.before_scene_change(self)
            left = {"push": [], "pop": run.scenes[-1:]}.get(request.change, run.scenes[:])
            for world in reversed(left):
                world.internal.reseed(turn=changes + 1)
                with hosting(world):
                    self._run_system(self._last_rules, world)
                self._run_phase(Phase.COMMIT, world)
            run.request = None
            if request.change == "quit" or (request.change == "pop" and len(run.scenes) == 1):
                run.finished = True
                return
            opened = None
            if request.change != "pop":
                limits.check("scenes", len(run.scenes) - len(left) + 1, "open scenes", request.place)
                run.entries += 1
                opened = World(run, self.plan.scenes[request.scene], run.entries)
                for world in left:
                    rooms.move_kept(world, opened)
            for _ in left:
                self._leave(run.scenes.pop())
            if opened:
                self._enter(opened, request)
            self._drop_forgotten()

    def restart(self, depth: int) -> None:
        """Begin the scene `depth` below the top again, with the values and entities that it was entered with.

        Those above it close, and those below stay. Pass it to `act`.
        """
        run, old = self.run, self.run.scenes[-1 - depth]
        request = SceneRequest("goto", old.scene.name, values=rooms.given_values(old))
        run.entries += 1
        opened, old.internal.room = World(run, old.scene, run.entries), None
        rooms.move_arrivals(old, opened)
        for _ in range(depth + 1):
            self._leave(run.scenes.pop())
        self._enter(opened, request)

    def _leave(self, world: World) -> None:
        if (dropped := rooms.remember(world)) is not None:
            self.release([dropped], {})

    def _drop_forgotten(self) -> None:
        for key in [key for key, world in self.run.remembered.items() if world.internal.room is None]:
            self.release([self.run.remembered.pop(key)], {})

    def _enter(self, world: World, request: SceneRequest) -> None:
        self.run.scenes.append(world)
        rooms.give_values(world, request)
        with hosting(world):
            self._run_system(_STARTING_VARS, world)
            earlier = rooms.find_room(world)
        if earlier:
            rooms.come_back(world, earlier)
            self.release([world], {})
            rooms.give_values(world := earlier, request)
        world.is_entering = True
        with hosting(world):
            if not earlier:
                self._run_system(_SPAWNING, world)
                self._run_phase(Phase.ENTER, world)
                self._run_system(self._start_rules, world)
            if "enter" in world.scene.triggers:
                self._run_system(self._enter_rules, world)
            self._run_phase(Phase.STARTED, world)
        world.is_entering = False
        self._run_phase(Phase.COMMIT, world)

    def _run_phase(self, phase: Phase | None, world: World) -> None:
        """None stands for all the phases of a tick. A component can arrive at any time, so that is tested last."""
        present = world.internal.storage.components
        for system, needed in self._systems_of(world.scene, phase):
            if needed <= present:
                self._run_system(system, world)

    def paint(self, blend: float = 1) -> Canvas:
        """What is on screen. `blend` is how far the frame lies from the last tick but one (0) to the last (1)."""
        canvas = Canvas(self.plan.size)

        def work() -> None:
            with (self.run.translation or self.plan).fonts.in_use():
                self._paint(canvas, blend)

        self.guarded(work)
        return canvas

    def _paint(self, canvas: Canvas, blend: float) -> None:
        self.run.pairs = self.run.combinations = 0
        for world in self.run.scenes:
            canvas.blend = blend if world is self.world else 1
            canvas.begin_scene(world.view)
            world.internal.reseed(turn=1)  # so that a picture is the same however the state was reached
            with hosting(world):
                for painter in self._painters:
                    self._run_painter(painter, world, canvas)

    def _run_painter(self, painter: System, world: World, canvas: Canvas) -> None:
        for needed in painter.needs:
            if needed not in world.internal.storage.components and not self._offers(world.scene, needed):
                return
        self.run.system = painter
        with self.in_scene(world):
            if self.run.observer is None:
                painter.run(world, canvas)
            else:
                self.run.observer.painter(painter, world, canvas)

    def act(self, actions: Callable[[], None]) -> None:
        """Run compiled actions between ticks, and make any change of scene that they ask for."""

        def work() -> None:
            actions()
            self.commit()
            self._change_scenes()
            self._drop_forgotten()

        self.guarded(work)

    def commit(self) -> None:
        """Have the systems keep what must outlast the run."""
        self.guarded(lambda: self._run_phase(Phase.COMMIT, self.world))

    def resume(self) -> None:
        """Tell the systems that a load, a rewind or a live reload has replaced the state."""
        self.guarded(lambda: self._run_phase(Phase.RESTORE, self.world))

    def exit(self) -> None:
        """End the game from outside, as when its window is closed. It ends as if a rule had called `quit()`."""
        if not self.run.finished:
            self.run.outputs, self.run.request = [], SceneRequest("quit")
            self.act(lambda: self._run_phase(Phase.EXIT, self.world))

    def close(self) -> None:
        """Release what the game holds outside its state. The state can still be read."""
        if not self._closed:
            self._closed = True
            self.release(self.run.worlds, self.run.resources)

    def release(self, worlds: Sequence[World], resources: Mapping[type, object]) -> None:
        """Close scenes, from the top down, and then some resources of the run. A fault stops none of the others."""
        with ExitStack() as closing:
            for held in (resources, *(world.internal.resources for world in worlds)):
                for made, instance in held.items():
                    if on_close := self.plan.app.resources[made].on_close:
                        closing.callback(self.guarded, partial(on_close, instance))
            for world in worlds:
                world.internal.close()

    def rebuild_resources(self) -> None:
        """Tell the resources that they have been made from a snapshot."""
        for world, held in (
            (self.world, self.run.resources),
            *((world, world.internal.resources) for world in self.run.worlds),
        ):
            for made, instance in list(held.items()):
                if on_restore := self.plan.app.resources[made].on_restore:
                    self.guarded(partial(on_restore, instance, world))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
