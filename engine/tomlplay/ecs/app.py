"""The registry: everything that plugins, the built-in ones included, add to the engine."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, TypeVar

import esper

from tomlplay.base.faults import Fault, suggest
from tomlplay.ecs.changed_settings import ChangedSettings
from tomlplay.ecs.components import Position
from tomlplay.ecs.resources import Resource, ShelfName, unshare_defaults
from tomlplay.ecs.schedule import Phase, PhaseEntry, System, in_order
from tomlplay.schema.declarations import Component, Settings, check_declaration, fields_of, value_type_of

if TYPE_CHECKING:
    from tomlplay.ecs.hooks import Hook
    from tomlplay.ecs.world import World
    from tomlplay.graphics.canvas import Canvas

P = ParamSpec("P")
T = TypeVar("T")
Lifetime = Literal["scene", "game"]
Systems = str | Callable[..., Any] | Sequence[str | Callable[..., Any]]
"""One system or several, each by its name or as its function."""
_WRITTEN_IN_CODE = ("component", "function", "trigger", "event")


@dataclass(frozen=True)
class Uses:
    """What a function or action touches, so that rules which call it can still run as arrays.

    Each entry is a component or resource class, or `Entity` for which entities exist. The `own_` lists say that only
    the part belonging to the entities passed as arguments is touched.
    """

    reads: Sequence[type] = ()
    writes: Sequence[type] = ()
    own_reads: Sequence[type] = ()
    own_writes: Sequence[type] = ()
    commutes: bool = False
    """Calls of the action give the same result in any order, so they do not keep each other's matches apart."""
    changes_var: Callable[[Any], str] | None = None
    """For an `ordered` action that changes one var: given the game's plan, the var's name, or "" if it cannot tell."""


@dataclass(eq=False, frozen=True)
class Function:
    name: str
    plugin: str
    run: Callable[..., Any]
    action: bool
    vectorized: bool
    uses: Uses | None
    ordered: bool = False


@dataclass(eq=False, frozen=True)
class Trigger:
    name: str
    plugin: str
    build: Callable[[Any], Any]


@dataclass(eq=False, frozen=True)
class Section:
    """A key of a scene, or a top-level table, that a plugin reads."""

    name: str
    plugin: str
    declaration: type[Settings]
    scope: Lifetime
    named: bool


class App:
    """What a plugin's `plugin(app)` function registers with."""

    def __init__(self) -> None:
        self.plugin = "core"
        """The plugin that is registering now."""
        self.plugins: dict[str, list[str]] = {}
        """Each plugin, in the order installed, with those that it needs."""
        self.built_in: frozenset[str] = frozenset()
        """The plugins that come with the engine."""
        self.modules: dict[str, str] = {}
        """The module of each plugin that does not."""
        self.components: dict[str, type[Component]] = {}
        self.sections: dict[tuple[Lifetime, str], Section] = {}
        self.changed_settings: dict[tuple[Lifetime, type], type[ChangedSettings]] = {}
        """The resource that keeps what a plugin changes in each class of its settings."""
        self.resources: dict[type, Resource] = {}
        self.functions: dict[str, Function] = {}
        self.triggers: dict[str, Trigger] = {}
        self.events: dict[str, dict[str, Any]] = {}
        self.systems: list[System] = []
        self.painters: list[System] = []
        self.checks: list[Callable[..., None]] = []
        self.reporters: dict[str, Callable[[World], list[Any]]] = {}
        self.hooks: dict[str, Callable[..., Any]] = {}
        """What replaces the default of each hook, by its name."""
        self.owners: dict[tuple[str, str], str] = {}
        """The plugin behind each (category, name)."""
        self._phases = [PhaseEntry(Phase.ENTER)]
        self._phases += [PhaseEntry(later, after=(earlier,)) for earlier, later in itertools.pairwise(Phase)]
        self.reserve("phase", Phase)
        self.reserve("system", ["rules", "script"])
        self.add_component("position", Position)
        self.add_resource(ShelfName, scope="game", cosmetic=True)

    def install(self, name: str, plugin: Callable[[App], None]) -> None:
        """Run a plugin's registration under its name."""
        outer, self.plugin = self.plugin, name
        self.plugins[name] = []
        if self.built_in:
            self.modules[name] = plugin.__module__
        try:
            plugin(self)
        finally:
            self.plugin = outer
        if name in self.modules:
            self.systems = [self._preferring_own(entry, "system") for entry in self.systems]
            self.painters = [self._preferring_own(entry, "painter") for entry in self.painters]

    def reserve(self, category: str, names: Iterable[str]) -> None:
        """Keep plugins from taking names that the core uses."""
        self.owners = {(category, name): "core" for name in names} | self.owners

    def require(self, *plugins: str) -> None:
        """Say that this plugin needs others."""
        self.plugins[self.plugin] += plugins

    def add_component(self, name: str, component: type[Component]) -> None:
        """Let prefabs have `name`."""
        self._claim("component", name)
        check_declaration(component, Component)
        if component in self.components.values():
            raise Fault(f"the class {component.__name__} is a component already", hint="make a subclass of it")
        component.__name__ = self._free_name("class", component.__name__, "_")  # it names the columns
        self._check_fields(component)
        self.components[name] = component

    def add_settings(
        self, name: str, settings: type[Settings], *, scope: Lifetime = "scene", named: bool = False
    ) -> None:
        """Let scenes, or the file's top level, have the key `name`: one table, or if `named` a table of them."""
        check_declaration(settings, Settings)
        self._check_fields(settings)
        self._claim(f"{scope} key", name)
        self.sections[scope, name] = Section(name, self.plugin, settings, scope, named)
        if self.plugin in self.modules:
            changes = type(f"{settings.__name__}_changes", (ChangedSettings,), {"__module__": settings.__module__})
            self.changed_settings[scope, settings] = changes
            self.add_resource(changes, scope=scope, before_save=ChangedSettings.collect)

    def add_resource(
        self,
        resource: type[T],
        *,
        scope: Lifetime = "scene",
        cosmetic: bool = False,
        before_save: Callable[[T], object] | None = None,
        on_destroy: Callable[[T, Any], object] | None = None,
        on_revive: Callable[[T, T, Any], object] | None = None,
    ) -> None:
        """Keep one `resource()` for each scene, or for the whole run.

        Its attributes are saved in snapshots, so they must be plain data or numpy arrays. Those that start with an
        underscore are caches and are left out. A `cosmetic` resource is left out of the state's hash.

        `before_save(instance)` is called before each snapshot. `on_destroy(instance, ids)` gets the id, or array of
        ids, of whatever is destroyed or dropped with its prefab. When live reload brings dropped entities back,
        `on_revive(instance, earlier, ids)` gets their ids, and the resource as it was before they went,
        less what has been destroyed since.
        """
        if not _callable_with(resource, 0) or not inspect.isclass(resource):
            raise Fault("add_resource takes a class that needs no arguments", hint="the engine makes the instances")
        if scope == "game" and (on_destroy or on_revive):
            raise Fault("entities belong to a scene, so only a scene's resource can have on_destroy or on_revive")
        unshare_defaults(resource)
        name = self._free_name("class", resource.__name__, "_")
        self.resources[resource] = Resource(
            name, self.plugin, resource, scope, cosmetic, before_save, on_destroy, on_revive
        )

    def add_phase(self, name: str, *, before: str | None = None, after: str | None = None) -> None:
        """Add a phase of the tick, next to another."""
        self._claim("phase", name)
        entry = PhaseEntry(name, (before,) if before else (), (after,) if after else ())
        names = [phase.name for phase in self._phases]
        at = names.index(after) + 1 if after in names else names.index(before) if before in names else len(names)
        self._phases.insert(at, entry)

    def add_system(
        self,
        phase: str,
        system: Callable[[World], None] | esper.Processor,
        *,
        name: str = "",
        before: Systems = (),
        after: Systems = (),
        needs: type | str | None = None,
    ) -> None:
        """Run `system(world)` each tick. `before` and `after` name systems of the same phase.

        It is skipped in scenes that lack what it `needs`: a component, a settings class, a key of the scene's `notes`,
        or the name of a function or action that the game calls.
        """
        if not isinstance(phase, str):
            raise Fault("add_system takes the phase first", hint="write app.add_system(Phase.LATE, my_system)")
        if inspect.isclass(system):
            raise Fault(f"{_name_of(system)} is a class, and no system", hint=f"pass an instance: {_name_of(system)}()")
        run = system.process if isinstance(system, esper.Processor) else system
        if not _callable_with(run, 1):
            hint = "write def my_system(world), or def process(self, world); a tick lasts world.dt seconds"
            raise Fault(f"the system '{_name_of(system)}' must take one argument, the world", hint=hint)
        name = self._claim("system", name) if name else self._free_name("system", _name_of(system))
        self.systems.append(self._entry(phase, run, name, before, after, needs))

    def add_painter(
        self,
        painter: Callable[[World, Canvas], None],
        *,
        before: Systems = (),
        after: Systems = (),
        needs: type | str | None = None,
    ) -> None:
        """Call `painter(world, canvas)` for each open scene of each frame. It must not change the game's state."""
        if not _callable_with(painter, 2):
            raise Fault(f"the painter '{_name_of(painter)}' must take two arguments, the world and the canvas")
        name = self._free_name("painter", _name_of(painter))
        self.painters.append(self._entry("paint", painter, name, before, after, needs))

    def add_function(
        self, name: str, function: Callable[..., Any], *, vectorized: bool = False, uses: Uses | None = None
    ) -> None:
        """Let expressions call `name`. The function's annotations give the types; a first `World` is passed for it.

        A `vectorized` function gets an array, or a Group, for each argument and returns an array.
        """
        self._claim("function", name)
        self.functions[name] = Function(name, self.plugin, function, False, vectorized, uses)

    def add_action(
        self,
        name: str,
        action: Callable[..., Any],
        *,
        vectorized: bool = False,
        uses: Uses | None = None,
        ordered: bool = False,
    ) -> None:
        """Like `add_function`, for use in `do` only.

        An `ordered` action changes nothing that expressions can read, except `uses.changes_var`. Its calls may be put
        off to the end of the rule's turn, and are made in the order of the matches.
        """
        self._claim("function", name)
        self.functions[name] = Function(name, self.plugin, action, True, vectorized, uses, ordered)

    def add_trigger(self, name: str, build: Callable[[Any], Any]) -> None:
        """Let a rule's `on` be `name(...)`. `build(call)` gets a TriggerCall and returns `find(world) -> Matches`."""
        self._claim("trigger", name)
        self.triggers[name] = Trigger(name, self.plugin, build)

    def add_event(self, name: str, **fields: Any) -> None:
        """Declare an event that this plugin sends with `world.emit`, and the types of its fields."""
        self._claim("event", name)
        for annotation in fields.values():
            value_type_of(annotation)  # so that a wrong type is reported at the plugin's own line
        self.events[name] = fields

    def add_check(self, check: Callable[..., None]) -> None:
        """Call `check(game, report)` once a game has loaded, to report faults that span several tables."""
        self.checks.append(check)

    def add_report(self, key: str, reporter: Callable[[World], list[Any]]) -> None:
        """Add a list to what `run --json` prints. The lists of the open scenes are joined."""
        self._claim("report", key)
        self.reporters[key] = reporter

    def add_hook(self, hook: Hook[P, T], function: Callable[Concatenate[World, P], T]) -> None:
        """Have `function` called in place of a hook, such as `hooks.window_title`. It takes the same arguments."""
        self.hooks[self._claim("hook", hook.name)] = function

    def check_added(self, component: Any) -> None:
        if not isinstance(component, type):
            raise Fault(f"a component is given as its class, but this is {component!r:.80}")
        if component not in self.components.values():
            name = component.__name__
            raise Fault(f"no plugin has added the component {name}", hint=f'call app.add_component("name", {name})')

    def optional_names(self, entries: Sequence[System]) -> list[str]:
        """What built-in entries order themselves by. It is no fault if those are switched off."""
        return [name for entry in entries if entry.plugin in self.built_in for name in (*entry.before, *entry.after)]

    def schedule(self, first: Sequence[System] = (), last: Sequence[System] = ()) -> list[System]:
        """Every system, in the order of running. The runtime adds its own, `first` or `last` in their phases."""
        systems = [*first, *self.systems, *last]
        phases = [phase.name for phase in in_order(self._phases, "phase")]
        for system in self.systems:
            if system.phase not in phases:
                message = f"the system '{system.name}' of the plugin '{system.plugin}' names an unknown phase"
                raise Fault(f"{message} '{system.phase}'", hint=suggest(system.phase, phases))
        _check_across_phases(systems, phases)
        names = ["rules", *(system.name for system in systems), *self.optional_names(systems)]
        return [
            system
            for phase in phases
            for system in in_order([system for system in systems if system.phase == phase], "system", names)
        ]

    def _check_fields(self, declaration: type[Component | Settings]) -> None:
        if self.plugin in self.modules:  # a built-in one waits until a game uses it, which shortens the start
            fields_of(declaration)

    def _entry(
        self, phase: str, run: Callable[..., Any], name: str, before: Systems, after: Systems, needs: type | str | None
    ) -> System:
        return System(
            name, self.plugin, phase, run, _names(before), _names(after), needs, self.plugin not in self.modules
        )

    def _preferring_own(self, entry: System, category: str) -> System:
        """Where a name in `before` or `after` is also that of one of the plugin's own, that one is meant."""

        def resolved(names: Sequence[str]) -> tuple[str, ...]:
            return tuple(own if (category, own := f"{entry.plugin}.{name}") in self.owners else name for name in names)

        return entry if entry.built_in else replace(entry, before=resolved(entry.before), after=resolved(entry.after))

    def _free_name(self, category: str, name: str, joint: str = ".") -> str:
        """Games never write the names of Python's functions and classes, so those give way when they are taken."""
        qualified = f"{self.plugin}{joint}{name}"
        names = itertools.chain([name, qualified], (f"{qualified}{number}" for number in itertools.count(2)))
        free = next(each for each in names if (category, each) not in self.owners)
        self.owners[category, free] = self.plugin
        return free

    def _claim(self, category: str, name: str) -> str:
        if category in _WRITTEN_IN_CODE and not (isinstance(name, str) and name.isidentifier()):
            hint = "the first argument is a name of letters, digits and _"
            raise Fault(f"a game could not write {name!r:.80} as the name of a {category}", hint=hint)
        owner = self.owners.get((category, name))
        if owner == self.plugin:
            raise Fault(f"the plugin '{owner}' adds the {category} '{name}' twice")
        if owner == "core":
            message = f"the plugin '{self.plugin}' adds the {category} '{name}', which the engine has already"
            raise Fault(message, hint="choose another name")
        if owner is not None:
            drop = f'game.without = ["{owner}"]' if owner in self.built_in else "game.plugins"
            message = f"the plugins '{owner}' and '{self.plugin}' both add the {category} '{name}'"
            raise Fault(message, hint=f"rename one, or leave one plugin out with {drop}")
        self.owners[category, name] = self.plugin
        return name


def _check_across_phases(systems: Sequence[System], phases: list[str]) -> None:
    """`before` and `after` cannot take a system out of its phase."""
    by_name = {system.name: system for system in systems}
    for system in (system for system in systems if not system.built_in):
        for word, names, sign in ("before", system.before, -1), ("after", system.after, 1):
            for other in (by_name[name] for name in names if name in by_name):
                if sign * (phases.index(other.phase) - phases.index(system.phase)) > 0:
                    raise Fault(
                        f"the system '{system.name}' of the plugin '{system.plugin}' is in the phase '{system.phase}', "
                        f"so it cannot run {word} '{other.name}'",
                        hint=f"put it in that system's phase, '{other.phase}'",
                    )


def _callable_with(function: Any, count: int) -> bool:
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


def _name_of(system: Any) -> str:
    return str(getattr(system, "__name__", type(system).__name__))
