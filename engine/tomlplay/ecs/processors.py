"""esper's side of a scene. Its state is module globals, so the engine keeps its tables and processors here."""

from __future__ import annotations

import itertools
from types import MethodType
from typing import TYPE_CHECKING, Any

import esper

from tomlplay.ecs.schedule import System
from tomlplay.ecs.tables import Table
from tomlplay.ecs.views import Columns
from tomlplay.schema.declarations import Component

if TYPE_CHECKING:
    from tomlplay.ecs.world import World

_serials = itertools.count(1)


class _TableColumns(Columns):
    """The columns behind esper's own components. They follow their table, so they never go stale."""

    __slots__ = ("table",)

    def __init__(self, world: World, table: Table) -> None:
        self.world = world
        self.table = table

    where = property(lambda self: self.table.span)
    epoch = property(lambda self: self.world.epoch)


class _Step(esper.Processor):
    def __init__(self, system: System) -> None:
        self.process = MethodType(run_system, system)  # type: ignore[method-assign]


class _Idle(esper.Processor):
    """Systems in a row whose components the scene has lacked so far. One test passes over them all."""

    def __init__(self, systems: list[System]) -> None:
        self.systems = systems
        self.components = {system.component for system in systems}

    def process(self, world: World) -> None:
        if not self.components.isdisjoint(world.storage.components):
            for system in self.systems:
                if system.component in world.storage.components:
                    run_system(system, world)


def run_system(system: System, world: World) -> None:
    run = world.run
    run.system = system
    if run.observer is None:
        system.run(world)
    else:
        run.observer.system(system, world)
    world.epoch += 1
    if world.storage.unsettled:
        world.settle()


class EsperWorld:
    """One esper world: an esper entity for each table, and a processor for each system."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._name = f"tomlplay-{next(_serials)}"
        self._table_version = -1
        self._systems: list[System] = []
        self._installed = False
        self._queries: dict[tuple[type[Component], ...], list[Table]] = {}

    def activate(self) -> None:
        if esper.current_world != self._name:
            esper.switch_world(self._name)
        if self._table_version != self._world.storage.table_version:
            self._mirror_tables()

    def set_processors(self, systems: list[System]) -> None:
        """Choose the systems to run from the next `process` on."""
        self._systems, self._installed = systems, False

    def process(self) -> None:
        if not self._installed:  # esper cannot remove processors that share a class, so it starts afresh
            self.close()
            self.activate()
            present = {None, *self._world.storage.components}
            for busy, systems in itertools.groupby(self._systems, lambda system: system.component in present):
                for processor in map(_Step, systems) if busy else [_Idle(list(systems))]:
                    esper.add_processor(processor)
            self._installed = True
        self.activate()
        esper.process(self._world)

    def tables(self, components: tuple[type[Component], ...]) -> list[Table]:
        """The tables that have all the components, in storage order, the empty ones included."""
        if self._table_version != self._world.storage.table_version or components not in self._queries:
            self.activate()
            found: list[Any] = esper.get_components(Table, *components)  # type: ignore[call-overload, unused-ignore]
            self._queries[components] = sorted((parts[0] for _, parts in found), key=lambda table: table.start)
        return self._queries[components]

    def close(self) -> None:
        """Remove the esper world. Using this object again makes a new one."""
        self._table_version, self._installed = -1, False
        if esper.current_world == self._name:
            esper.switch_world("default")
        if self._name in esper.list_worlds():
            esper.delete_world(self._name)

    def _mirror_tables(self) -> None:
        self._table_version = self._world.storage.table_version
        self._queries.clear()
        esper.clear_database()
        # Tables count down from -1, so that a game id handed to esper by mistake is never taken for a table.
        esper._entity_count = itertools.count(-1, -1)
        for table in self._world.storage.tables:
            if not table.layout.destroyed:
                columns = _TableColumns(self._world, table)
                esper.create_entity(table, *(component(columns) for component in table.layout.components))
