"""The registry: everything that plugins, the built-in ones included, add to the engine."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import esper

from tomlplay.core.components import Position
from tomlplay.core.declarations import Component, Settings, fields_of
from tomlplay.core.faults import Fault, suggest
from tomlplay.core.schedule import Phase, PhaseEntry, System, in_order

if TYPE_CHECKING:
    from tomlplay.core.canvas import Canvas
    from tomlplay.core.world import World

T = TypeVar("T")
Scope = Literal["scene", "game"]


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


@dataclass(frozen=True)
class Function:
    name: str
    plugin: str
    run: Callable[..., Any]
    action: bool
    vectorized: bool
    uses: Uses | None
    ordered: bool = False


@dataclass(frozen=True)
class Trigger:
    name: str
    plugin: str
    build: Callable[[Any], Any]


@dataclass(frozen=True)
class Section:
    """A key of a scene, or a top-level table, that a plugin reads."""

    name: str
    plugin: str
    declaration: type[Settings]
    scope: Scope
    named: bool


@dataclass(frozen=True)
class Resource:
    name: str
    plugin: str
    make: type
    scope: Scope
    cosmetic: bool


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
        self.sections: dict[tuple[Scope, str], Section] = {}
        self.resources: dict[type, Resource] = {}
        self.functions: dict[str, Function] = {}
        self.triggers: dict[str, Trigger] = {}
        self.events: dict[str, dict[str, Any]] = {}
        self.systems: list[System] = []
        self.painters: list[System] = []
        self.checks: list[Callable[..., None]] = []
        self.reporters: dict[str, Callable[[World], list[Any]]] = {}
        self.owners: dict[tuple[str, str], str] = {}
        """The plugin behind each (category, name)."""
        self._phases = [PhaseEntry(Phase.ENTER)]
        self._phases += [PhaseEntry(later, after=(earlier,)) for earlier, later in itertools.pairwise(Phase)]
        self.add_component("position", Position)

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

    def require(self, *plugins: str) -> None:
        """Say that this plugin needs others."""
        self.plugins[self.plugin] += plugins

    def add_component(self, name: str, component: type[Component]) -> None:
        """Let prefabs have `name`."""
        fields_of(component)
        self._claim("component", name)
        self._claim("class", component.__name__)
        self.components[name] = component

    def add_settings(self, name: str, settings: type[Settings], *, scope: Scope = "scene", named: bool = False) -> None:
        """Let scenes, or the file's top level, have the key `name`: one table, or if `named` a table of them."""
        fields_of(settings)
        self._claim(f"{scope} key", name)
        self.sections[scope, name] = Section(name, self.plugin, settings, scope, named)

    def add_resource(self, resource: type, *, scope: Scope = "scene", cosmetic: bool = False) -> None:
        """Keep one `resource()` for each scene, or for the whole run.

        Its attributes are saved in snapshots, so they must be plain data or numpy arrays. Those that start with an
        underscore are caches and are left out. A `cosmetic` resource is left out of the state's hash.
        If a scene's resource has a method `forget(ids)`, it gets the id, or array of ids, of whatever is destroyed.
        """
        self._claim("class", resource.__name__)
        self.resources[resource] = Resource(resource.__name__, self.plugin, resource, scope, cosmetic)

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
        before: Sequence[str] = (),
        after: Sequence[str] = (),
        needs: type | str | None = None,
    ) -> None:
        """Run `system(world)` each tick. `before` and `after` name systems of the same phase.

        It is skipped in scenes that lack what it `needs`: a component, a settings class, a key of the scene's `notes`,
        or the name of a function or action that the game calls.
        """
        run = system.process if isinstance(system, esper.Processor) else system
        self.systems.append(self._entry("system", phase, run, name or _name_of(system), before, after, needs))

    def add_painter(
        self,
        painter: Callable[[World, Canvas], None],
        *,
        before: Sequence[str] = (),
        after: Sequence[str] = (),
        needs: type | str | None = None,
    ) -> None:
        """Call `painter(world, canvas)` for each open scene of each frame. It must not change the game's state."""
        self.painters.append(self._entry("painter", "paint", painter, _name_of(painter), before, after, needs))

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

        An `ordered` action changes nothing that expressions can read. Its calls may be put off to the end of the
        rule's turn, and are made in the order of the matches.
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
        self.events[name] = fields

    def add_check(self, check: Callable[..., None]) -> None:
        """Call `check(game, report)` once a game has loaded, to report faults that span several tables."""
        self.checks.append(check)

    def add_report(self, key: str, reporter: Callable[[World], list[Any]]) -> None:
        """Add a list to what `run --json` prints. The lists of the open scenes are joined."""
        self._claim("report", key)
        self.reporters[key] = reporter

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
        names = ["rules", *(system.name for system in systems), *self.optional_names(systems)]
        return [
            system
            for phase in phases
            for system in in_order([system for system in systems if system.phase == phase], "system", names)
        ]

    def _entry(
        self,
        category: str,
        phase: str,
        run: Callable[..., Any],
        name: str,
        before: Sequence[str],
        after: Sequence[str],
        needs: type | str | None,
    ) -> System:
        self._claim(category, name)
        before, after = ((names,) if isinstance(names, str) else tuple(names) for names in (before, after))
        return System(name, self.plugin, phase, run, before, after, needs, self.plugin not in self.modules)

    def _claim(self, category: str, name: str) -> None:
        if (owner := self.owners.get((category, name))) is not None:
            raise Fault(
                f"the plugins '{owner}' and '{self.plugin}' both add the {category} '{name}'",
                hint=f'rename one, or switch one plugin off with game.without = ["{owner}"]',
            )
        self.owners[category, name] = self.plugin


def _name_of(system: Any) -> str:
    return str(getattr(system, "__name__", type(system).__name__))
