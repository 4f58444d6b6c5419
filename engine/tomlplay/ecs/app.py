"""How plugins, the built-in ones included, add to the engine."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar

import esper

from tomlplay.base.arrays import Ints
from tomlplay.base.faults import Fault, Report, suggest
from tomlplay.ecs.changed_settings import ChangedSettings
from tomlplay.ecs.hooks import Hook
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.registry import Function, Lifetime, Registry, Section, Trigger, Uses
from tomlplay.ecs.resources import Resource, unshare_defaults
from tomlplay.ecs.schedule import PAINT, PhaseEntry, System
from tomlplay.ecs.world import World
from tomlplay.graphics.canvas import Canvas
from tomlplay.schema.declarations import Component, fields_of, part_name, parts_of, value_type_of
from tomlplay.schema.settings import Settings
from tomlplay.schema.validation import check_declaration, is_object_component

P = ParamSpec("P")
T = TypeVar("T")
Systems = str | Callable[..., object] | Sequence[str | Callable[..., object]]
"""One system or several, each by its name or as its function."""
Needs = type | str | Sequence[type | str] | None
"""What a scene must have: one class or name, or all of several."""
_WRITTEN_IN_CODE = ("component", "function", "trigger", "event")
_GIVING_WAY = {
    "function": (
        *("restart_text", "reveal_text", "text_revealed"),
        *("cell_at", "cells", "cells_in_sight", "noise", "path", "sees", "tint_tile"),
        *("dragged", "forget", "hovered"),
        *("can_continue", "continue_run", "end_run", "in_run", "leave_run", "run_saved", "run_time"),
        *("start_run", "save_date", "save_note", "run_table", "score_tables", "table_title"),
        *("keys_for", "popup_key", "using_gamepad"),
    ),
    "trigger": ("crush", "drop", "enter"),
    "component": ("draggable", "keep"),
    "scene key": (
        "draw_order",
        "run",
    ),
    "game key": (
        "draw_order",
        "run",
    ),
}
"""Built-in names that version 0.1 did not have. A plugin that adds one takes it over."""


class App:
    """What a plugin's `plugin(app)` function registers with. That is called each time that a game is loaded."""

    def __init__(self, registry: Registry, plugin: str) -> None:
        self._registry, self._plugin = registry, plugin

    def require(self, *plugins: str) -> None:
        """Say that this plugin needs others."""
        self._registry.plugins[self._plugin] += plugins

    def add_component(self, name: str, component: type) -> None:
        """Let prefabs have `name`. A `Component` is held in columns, and any other class as objects in esper."""
        self._claim("component", name)
        if not is_object_component(component):
            check_declaration(component, Component)
        if component in self._registry.components.values():
            raise Fault(f"the class {component.__name__} is a component already", hint="make a subclass of it")
        self._check_fields(component)
        if replaced := self._registry.components.get(name):  # the plugin's saves keep the name that they have
            del self._registry.owners["stored name", self._registry.stored_names[replaced]]
        self._store_as(component, name)
        if replaced:
            self._store_as(replaced, name)
        self._registry.components[name] = component
        for part in parts_of(component):
            self._store_as(part, "")
            self._registry.components[self._free_name("component", part_name(name, part))] = part

    def add_settings(
        self, name: str, settings: type[Settings], *, scope: Lifetime = "scene", named: bool = False
    ) -> None:
        """Let scenes, or the file's top level, have the key `name`: one table, or if `named` a table of them."""
        check_declaration(settings, Settings)
        self._check_fields(settings)
        self._claim(f"{scope} key", name)
        self._registry.sections[scope, name] = Section(name, self._plugin, settings, scope, named)
        if self._plugin in self._registry.modules:
            changes = type(f"{settings.__name__}_changes", (ChangedSettings,), {"__module__": settings.__module__})
            self._registry.changed_settings[scope, settings] = changes
            is_second = ("resource", f"{name}_changes") in self._registry.owners  # the same key, in both scopes
            stored = f"{name}_{scope}_changes" if is_second else f"{name}_changes"
            self.add_resource(changes, name=stored, scope=scope, before_save=ChangedSettings.collect)

    def add_resource(
        self,
        resource: type[T],
        *,
        name: str = "",
        scope: Lifetime = "scene",
        cosmetic: bool = False,
        before_save: Callable[[T], object] | None = None,
        on_destroy: Callable[[T, int | Ints], object] | None = None,
        on_revive: Callable[[T, T, Ints], object] | None = None,
        on_restore: Callable[[T, World], object] | None = None,
        on_close: Callable[[T], object] | None = None,
    ) -> None:
        """Keep one `resource()` for each scene, or for the whole run.

        Saves and hashes know it by `name`, or by the name of the class if it has none.
        Its attributes are saved in snapshots, so they must be plain data or numpy arrays. Those that start with an
        underscore are caches and are left out. A `cosmetic` resource is left out of the state's hash.

        `before_save(instance)` is called before each snapshot. `on_destroy(instance, ids)` gets the id, or array of
        ids, of whatever is destroyed or dropped with its prefab. When live reload brings dropped entities back,
        `on_revive(instance, earlier, ids)` gets their ids, and the resource as it was before they went,
        less what has been destroyed since.

        `on_restore(instance, world)` is called for an instance that has been made from a snapshot, once the whole state
        is in place. `on_close(instance)` is called when an instance goes out of use, for whatever reason.
        """
        if not _callable_with(resource, 0) or not inspect.isclass(resource):
            raise Fault("add_resource takes a class that needs no arguments", hint="the engine makes the instances")
        if scope == "game" and (on_destroy or on_revive):
            raise Fault("entities belong to a scene, so only a scene's resource can have on_destroy or on_revive")
        unshare_defaults(resource)
        name = self._store_as(resource, self._claim("resource", name) if name else "")
        self._registry.resources[resource] = Resource(
            name, self._plugin, resource, scope, cosmetic, before_save, on_destroy, on_revive, on_restore, on_close
        )

    def add_phase(self, name: str, *, before: str | None = None, after: str | None = None) -> None:
        """Add a phase of the tick, next to another."""
        self._claim("phase", name)
        entry = PhaseEntry(name, (before,) if before else (), (after,) if after else ())
        names = [phase.name for phase in self._registry.phases]
        at = names.index(after) + 1 if after in names else names.index(before) if before in names else len(names)
        self._registry.phases.insert(at, entry)

    def add_system(
        self,
        phase: str,
        system: Callable[[World], None] | esper.Processor,
        *,
        name: str = "",
        before: Systems = (),
        after: Systems = (),
        needs: Needs = None,
    ) -> None:
        """Run `system(world)` each tick. `before` and `after` name systems of the same phase.

        It is skipped in scenes that lack what it `needs`: a component, a settings class, a class given to
        `ScenePlan.enable`, or the name of a function or action that the game calls; or a list of those.
        """
        if not isinstance(phase, str):
            raise Fault("add_system takes the phase first", hint="write app.add_system(Phase.LATE, my_system)")
        if inspect.isclass(system):
            raise Fault(f"{_name_of(system)} is a class, and no system", hint=f"pass an instance: {_name_of(system)}()")
        run = _as_system(system) if isinstance(system, esper.Processor) else system
        if not _callable_with(run, 1):
            hint = "write def my_system(world), or def process(self, world); a tick lasts world.dt seconds"
            raise Fault(f"the system '{_name_of(system)}' must take one argument, the world", hint=hint)
        name = self._claim("system", name) if name else self._free_name("system", _name_of(system))
        self._registry.processors += [system] if isinstance(system, esper.Processor) else []
        self._registry.systems.append(self._entry(phase, run, name, before, after, needs))

    def exempt(self, component: type, *systems: str) -> None:
        """Leave entities that have a component out of `world.query` and `world.tables` in these systems.

        A plugin that moves its entities itself exempts them from "move".
        """
        for system in systems:
            if ("system", system) not in self._registry.owners:
                known = [each.name for each in self._registry.systems]
                raise Fault(f"there is no system called {system!r:.80}", hint=suggest(system, known))
            self._registry.exemptions.setdefault(system, set()).add(component)

    def add_painter(
        self,
        painter: Callable[[World, Canvas], None],
        *,
        before: Systems = (),
        after: Systems = (),
        needs: Needs = None,
    ) -> None:
        """Call `painter(world, canvas)` for each open scene of each frame. It must not change the game's state."""
        if not _callable_with(painter, 2):
            raise Fault(f"the painter '{_name_of(painter)}' must take two arguments, the world and the canvas")
        name = self._free_name("painter", _name_of(painter))
        self._registry.painters.append(self._entry(PAINT, painter, name, before, after, needs))

    def add_function(
        self, name: str, function: Callable[..., object], *, vectorized: bool = False, uses: Uses | None = None
    ) -> None:
        """Let expressions call `name`. The function's annotations give the types; a first `World` is passed for it.

        A `vectorized` function gets an array, or a Group, for each argument and returns an array.
        """
        self._claim("function", name)
        self._registry.functions[name] = Function(name, self._plugin, function, False, vectorized, uses)

    def add_action(
        self,
        name: str,
        action: Callable[..., object],
        *,
        vectorized: bool = False,
        uses: Uses | None = None,
        ordered: bool = False,
    ) -> None:
        """Like `add_function`, for use in `do` only.

        An `ordered` action changes nothing that expressions can read, except `uses.changes_var`. Its calls may be
        deferred to the end of the rule's turn, and are made in the order of the matches.
        """
        self._claim("function", name)
        self._registry.functions[name] = Function(name, self._plugin, action, True, vectorized, uses, ordered)

    def add_trigger(self, name: str, build: Callable[[Any], Callable[[World], object]]) -> None:
        """Let a rule's `on` be `name(...)`. `build(call)` gets a TriggerCall and returns `find(world) -> Matches`."""
        self._claim("trigger", name)
        self._registry.triggers[name] = Trigger(name, self._plugin, build)

    def add_event(self, name: str, **fields: object) -> None:
        """Declare an event that this plugin sends with `world.emit`, and the types of its fields."""
        self._claim("event", name)
        for annotation in fields.values():
            value_type_of(annotation)  # so that a wrong type is reported at the plugin's own line
        self._registry.events[name] = fields

    def add_check(self, check: Callable[[GamePlan, Report], None]) -> None:
        """Call `check(game, report)` once a game has loaded, to report faults that span several tables."""
        self._registry.checks.append(check)

    def add_report(self, key: str, reporter: Callable[[World], list[Any]]) -> None:
        """Add a list to what `run --json` prints. The lists of the open scenes are joined."""
        self._claim("report", key)
        self._registry.reporters[key] = reporter

    def add_hook(self, hook: Hook[P, T], function: Callable[Concatenate[World, P], T]) -> None:
        """Have `function` called in place of a hook, such as `hooks.window_title`. It takes the same arguments."""
        self._registry.hooks[self._claim("hook", hook.name)] = function

    def _check_fields(self, declaration: type) -> None:
        if (
            self._plugin in self._registry.modules
        ):  # a built-in one waits until a game uses it, which shortens the start
            fields_of(declaration)

    def _store_as(self, added: type, name: str) -> str:
        """`top_speed` is stored as `TopSpeed`."""
        stored = "".join(word[:1].upper() + word[1:] for word in name.split("_")) or added.__name__
        self._registry.stored_names[added] = self._free_name("stored name", stored, "_")
        return self._registry.stored_names[added]

    def _entry(
        self,
        phase: str,
        run: Callable[..., object],
        name: str,
        before: Systems,
        after: Systems,
        needs: Needs,
    ) -> System:
        return System(
            name,
            self._plugin,
            phase,
            run,
            _names(before),
            _names(after),
            _needs(needs),
            self._plugin not in self._registry.modules,
        )

    def _free_name(self, category: str, name: str, joint: str = ".") -> str:
        """Games never write the names of Python's functions and classes, so those give way when they are taken."""
        qualified = f"{self._plugin}{joint}{name}"
        names = itertools.chain([name, qualified], (f"{qualified}{number}" for number in itertools.count(2)))
        free = next(each for each in names if (category, each) not in self._registry.owners)
        self._registry.owners[category, free] = self._plugin
        return free

    def _claim(self, category: str, name: str) -> str:
        if category in _WRITTEN_IN_CODE and not (isinstance(name, str) and name.isidentifier()):
            hint = "the first argument is a name of letters, digits and _"
            raise Fault(f"a game could not write {name!r:.80} as the name of a {category}", hint=hint)
        owner = self._registry.owners.get((category, name))
        if owner == self._plugin:
            raise Fault(f"the plugin '{owner}' adds the {category} '{name}' twice")
        if name in _GIVING_WAY.get(category, ()) and (owner == "core" or owner in self._registry.built_in):
            owner = None
        if owner == "core":
            message = f"the plugin '{self._plugin}' adds the {category} '{name}', which the engine has already"
            raise Fault(message, hint="choose another name")
        if owner is not None:
            drop = f'game.without = ["{owner}"]' if owner in self._registry.built_in else "game.plugins"
            message = f"the plugins '{owner}' and '{self._plugin}' both add the {category} '{name}'"
            raise Fault(message, hint=f"rename one, or leave one plugin out with {drop}")
        self._registry.owners[category, name] = self._plugin
        return name


def _as_system(processor: esper.Processor) -> Callable[..., object]:
    """`process` gets the world, unless it takes nothing, or takes `dt`."""
    match list(inspect.signature(processor.process).parameters):
        case []:
            return _named_after(processor, lambda world: processor.process())
        case ["dt"]:
            return _named_after(processor, lambda world: processor.process(world.dt))
    return processor.process


def _named_after(processor: esper.Processor, run: Callable[[World], None]) -> Callable[[World], None]:
    run.__module__ = processor.process.__module__
    return run


def _callable_with(function: Callable[..., object], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # some of Python's own callables have no signature
        pass
    return True


def _names(systems: Systems) -> tuple[str, ...]:
    listed = systems if isinstance(systems, Sequence) and not isinstance(systems, str) else [systems]
    return tuple(each if isinstance(each, str) else _name_of(each) for each in listed)


def _needs(needs: Needs) -> tuple[type | str, ...]:
    listed = tuple(needs) if isinstance(needs, Sequence) and not isinstance(needs, str) else (needs,) if needs else ()
    for each in listed:
        if not isinstance(each, type | str):
            raise Fault(f"`needs` takes classes, or names of functions and actions, but was given {each!r:.80}")
    return listed


def _name_of(system: object) -> str:
    return str(getattr(system, "__name__", type(system).__name__))
