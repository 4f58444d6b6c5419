"""Everything that plugins, the built-in ones included, have added to the engine."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import esper

from tomlplay.base.faults import Fault, suggest
from tomlplay.ecs.changed_settings import ChangedSettings
from tomlplay.ecs.resources import Resource
from tomlplay.ecs.schedule import Phase, PhaseEntry, System, in_order
from tomlplay.schema.declarations import Component, Field
from tomlplay.schema.settings import Settings

Lifetime = Literal["scene", "game"]


@dataclass(frozen=True)
class Uses:
    """What a function or action touches, so that rules which call it can still run as arrays.

    Each entry is a component or resource class, or `Entity` for which entities exist. The `own_` lists say that only
    the part belonging to the entities passed as arguments is touched.
    """

    reads: Sequence[type] = ()
    """What it reads, of any entity."""
    writes: Sequence[type] = ()
    """What it changes, of any entity."""
    own_reads: Sequence[type] = ()
    """What it reads of its arguments alone."""
    own_writes: Sequence[type] = ()
    """What it changes of its arguments alone."""
    commutes: bool = False
    """Calls of the action give the same result in any order, so they do not keep each other's matches apart."""
    changes_var: Callable[[Any], str] | None = None
    """For an `ordered` action that changes one var: given the game's plan, the var's name, or "" if it cannot tell."""
    adds: Callable[..., object] | None = None
    """A vectorized function with that action's parameters, which gives the numbers that the calls would add to the var.

    It raises if they would do more. With it, a rule that also reads the var need not make a call for each match.
    """
    partners: Callable[..., object] | None = None
    """For a test of two entities whose order does not matter: a vectorized function of its first parameter, which gives
    as `Members` all those that it can be true for. With it, a filter that makes the test need not try every pair.
    """
    removes: bool = False
    """The action never makes such a test true, so a rule that calls it can still use `partners`."""
    sequential: bool = False
    """The vectorized action does just what a call for each entity in turn would, and nothing for one that is destroyed.

    It may read anything. A rule that does nothing else can then make one call for all its matches.
    """


@dataclass(eq=False, frozen=True)
class Function:
    name: str
    plugin: str
    run: Callable[..., object]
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


class Registry:
    """`App` fills it in."""

    def __init__(self) -> None:
        self.plugins: dict[str, list[str]] = {}
        """Each plugin, in the order installed, with those that it needs."""
        self.built_in: frozenset[str] = frozenset()
        """The plugins that come with the engine."""
        self.modules: dict[str, str] = {}
        """The module of each plugin that does not."""
        self.components: dict[str, type] = {}
        self.sections: dict[tuple[Lifetime, str], Section] = {}
        self.changed_settings: dict[tuple[Lifetime, type], type[ChangedSettings]] = {}
        """The resource that keeps what a plugin changes in each class of its settings."""
        self.resources: dict[type, Resource] = {}
        self.functions: dict[str, Function] = {}
        self.triggers: dict[str, Trigger] = {}
        self.events: dict[str, dict[str, object]] = {}
        self.systems: list[System] = []
        self.exemptions: dict[str, set[type]] = {}
        """For the name of a system, the components whose entities it passes over."""
        self.painters: list[System] = []
        self.checks: list[Callable[..., None]] = []
        self.reporters: dict[str, Callable[..., list[Any]]] = {}
        self.hooks: dict[str, Callable[..., Any]] = {}
        """What replaces the default of each hook, by its name."""
        self.stored_names: dict[type, str] = {}
        """What saves and hashes call each component and resource, in the order added."""
        self.processors: list[esper.Processor] = []
        self.esper_handlers: list[tuple[str, Callable[..., None]]] = []
        """What plugins gave to `esper.set_handler` as they registered. Each scene's esper world gets them."""
        self.esper_in_code = False
        """Whether a game's code may call a plugin that calls esper, which then has to show the scene at all times."""
        self.owners: dict[tuple[str, str], str] = {}
        """The plugin behind each (category, name)."""
        self.phases = [PhaseEntry(Phase.ENTER)]
        self.phases += [PhaseEntry(later, after=(earlier,)) for earlier, later in itertools.pairwise(Phase)]

    def reserve(self, category: str, names: Iterable[str]) -> None:
        """Keep plugins from taking names that the core uses."""
        self.owners = {(category, name): "core" for name in names} | self.owners

    def stored_key(self, field: Field) -> str:
        """What saves and hashes call a field."""
        return f"{self.stored_names[field.component]}.{field.name}" if field.component else field.key

    def check_added(self, component: object) -> None:
        if isinstance(component, Component):
            hint = "write world.add_component(id, Type, field=value), or give the instance to esper.add_component"
            raise Fault("a component is given as its class, but this is an instance", hint=hint)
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
        phases = [phase.name for phase in in_order(self.phases, "phase")]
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
