"""Lets a plugin's code use esper in the ordinary way.

Before it runs, each entity gets a view of each of its column components in esper, beside its objects. Afterwards, what
it has made, deleted, added and removed there is done to the scene. Only esper's public functions are used.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain

import esper

from tomlplay.base.faults import Fault
from tomlplay.ecs.components import Position
from tomlplay.ecs.object_fields import Collections
from tomlplay.ecs.views import EntityFields
from tomlplay.ecs.world import World
from tomlplay.schema.declarations import Component, attach, values_of

_FEW_IDS = 4096


@contextmanager
def sharing_with_esper(world: World) -> Iterator[None]:
    objects = world.internal.storage.objects
    if objects.view_of:
        yield
        return
    _show(world)
    objects.view_of = partial(_view, world)
    objects.watch()
    try:
        yield
        may_have_created = objects.has_changed()
        esper.clear_dead_entities()
        changed = objects.has_changed()
        if may_have_created:
            world.internal.adopt_from_esper()
        objects.view_of = None
        if changed:
            _collect(world)
    except BaseException:  # a game that has stopped at a fault is still shown, so esper is put in step with it
        objects.view_of, objects.shown = None, dict.fromkeys(objects.shown)
        world.internal.storage.open_esper()
        raise
    if may_have_created:
        _take_back_id(world)


def _view(world: World, component: type, entity: int) -> object:
    assert issubclass(component, Component)
    return component.view_of(EntityFields(world, entity))


def _show(world: World) -> None:
    storage, objects = world.internal.storage, world.internal.storage.objects
    if not objects.is_open:
        storage.open_esper()
    objects.create(world.internal.run.next_id, 0)
    if not objects.shown:
        objects.remember_all()
        for processor in world.game.app.processors:
            esper.add_processor(processor, processor.priority)
        for event, handler in world.game.app.esper_handlers:
            esper.set_handler(event, handler)
    for component in (Position, *storage.components, *objects.shown):
        selection = storage.select(None, component)
        if objects.shown.get(component) is not selection:
            objects.shown[component] = selection
            _line_up(world, component, sorted(storage.ids[selection].tolist()))


def _line_up(world: World, component: type, entities: list[int]) -> None:
    """The order of esper's queries depends on all that was ever added and removed, which a save does not hold.

    So a component is taken from all entities and given to them again, oldest first.
    """
    known = world.internal.storage.objects.known.setdefault(component, {})
    held = dict[int, object](esper.get_component(component))
    for entity in held:
        esper.remove_component(entity, component)
    if issubclass(component, Component):
        known.clear()
    for entity in entities:
        known[entity] = instance = held[entity] if entity in held else _view(world, component, entity)
        esper.add_component(entity, instance, component)


def _collect(world: World) -> None:
    storage, objects = world.internal.storage, world.internal.storage.objects
    living, existing = set(storage.ids[storage.members(None)].tolist()), set(esper.get_entities())
    world.destroy(sorted(living - existing))
    living &= existing
    _refuse_strangers(world, existing)
    for component in world.game.app.components.values():
        held, known = dict[int, object](esper.get_component(component)), objects.known.setdefault(component, {})
        if removed := sorted((known.keys() - held.keys()) & living):
            world.remove_component(removed, component)
        for entity in sorted(entity for entity in held.keys() & living if known.get(entity) is not held[entity]):
            _accept(world, entity, component, held[entity])
    objects.shown = dict.fromkeys(objects.shown)


def _accept(world: World, entity: int, component: type, instance: object) -> None:
    """Give an entity the component that a plugin has given it in esper."""
    if isinstance(instance, Component):
        world.add_component(entity, component, **values_of(instance))
        if not attach(instance, EntityFields(world, entity)):
            world.internal.storage.objects.put(entity, component, _view(world, component, entity))
        return
    if instance.__class__ is not component:
        name = instance.__class__.__name__
        raise Fault(f"a {name} cannot be saved as a {component.__name__}", hint="add it as a component of its own")
    world.internal.storage.objects.known[component][entity] = instance
    world.internal.storage.reshape(world.find(entity)[0].rows, component, True, {})


def _refuse_strangers(world: World, entities: set[int]) -> None:
    """A component that no plugin has added would be missing from saves."""
    app = world.game.app
    added = {Collections, *app.components.values()}
    parts: Iterator[object] = chain.from_iterable(map(esper.components_for_entity, entities))
    for held_as in sorted(set(map(type, parts)) - added, key=str):
        app.check_added(held_as)


def _take_back_id(world: World) -> None:
    """Reading esper's counter has used an id up. The counter starts again where that is quick, and else it is skipped.

    Either way the next id follows from the state alone, and so is the same after a load.
    """
    objects, run = world.internal.storage.objects, world.internal.run
    esper.delete_entity(run.next_id, immediate=True)
    if run.next_id < _FEW_IDS + 2 * world.internal.storage.living:
        objects.open(sorted(esper.get_entities()))
    else:
        run.next_id += 1
