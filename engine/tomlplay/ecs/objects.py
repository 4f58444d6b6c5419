"""The Python objects of a scene's entities, held in an esper world under the entities' own ids.

The esper world is opened when the scene first needs it, and from then on has every living entity. esper deals out ids
from a counter that can only be moved by making entities, so the ids of other scenes are made and deleted again.
"""

import functools
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Concatenate, ParamSpec, TypeVar, cast

import esper

from tomlplay.base.faults import Fault
from tomlplay.schema.declarations import Component

T = TypeVar("T")
P = ParamSpec("P")

MOST_IDS = 100_000_000
"""Counting up to this takes esper about a minute."""

_serials = itertools.count(1)


class _Nothing:
    """esper gives the same list for a query until its database changes, so a query for this shows changes."""


@contextmanager
def collecting_handlers(handlers: list[tuple[str, Callable[..., None]]]) -> Iterator[None]:
    """Take the event handlers that the block sets. esper would keep them in a world in which no scene runs."""
    outer, name = esper.current_world, f"tomlplay-{next(_serials)}"
    esper.switch_world(name)
    try:
        yield
        for event, references in esper.event_registry.items():
            handlers += [(event, reference()) for reference in references]
    finally:
        esper.switch_world(outer)
        esper.delete_world(name)


def _unwatched(method: Callable[Concatenate["ObjectStore", P], T]) -> Callable[Concatenate["ObjectStore", P], T]:
    """Marks the engine's own changes to esper's database, which `has_changed` passes over."""

    @functools.wraps(method)
    def run(store: "ObjectStore", /, *arguments: P.args, **keywords: P.kwargs) -> T:
        if store.view_of is None:
            return method(store, *arguments, **keywords)
        changed = store.has_changed()
        result = method(store, *arguments, **keywords)
        store.watch(changed=changed)
        return result

    return run


class ObjectStore:
    def __init__(self) -> None:
        self._name = f"tomlplay-{next(_serials)}"
        self.is_open = False
        self.next_id = 1
        """What esper's counter gives next."""
        self.known: dict[type, dict[int, object]] = {}
        """By class and id, what esper does not hold, or could lose: the objects of destroyed entities and of a closed
        store, and all that a plugin has been shown."""
        self.shown: dict[type, object] = {}
        """Empty until a plugin uses esper. For each class, the rows for which esper was last put in order."""
        self.view_of: Callable[[type, int], object] | None = None
        """While a plugin uses esper, makes the view of an entity's column component."""
        self._unchanged: object = None
        self._changed = False

    def activate(self) -> None:
        if esper.current_world != self._name:
            esper.switch_world(self._name)

    def open(self, living: Collection[int]) -> None:
        """Fill the esper world afresh. `living` has the scene's ids, in order."""
        self.remember_all()
        self.activate()
        esper.clear_database()
        self.is_open, self.next_id = True, 1
        for entity in living:
            self.create(entity, 1)
        for held_as, objects in self.known.items():
            for entity in filter(objects.__contains__, living):
                esper.add_component(entity, objects[entity] if self.shown else objects.pop(entity), held_as)

    def close(self) -> None:
        """Remove the esper world, which esper would hold on to. The objects can still be read."""
        if self.is_open:
            outer = esper.current_world  # a garbage collection can close one game while another's processor runs
            self.remember_all()
            self.is_open, self.shown = False, {}
            esper.switch_world("default" if outer == self._name else outer)
            esper.delete_world(self._name)

    @_unwatched
    def create(self, first: int, count: int) -> None:
        """Have entities with these ids, and none with the unused ids below."""
        if first > MOST_IDS:
            raise Fault(f"esper cannot hold the objects of a game that has made more than {MOST_IDS:,} entities")
        self.activate()
        for _ in range(self.next_id, first):
            esper.delete_entity(esper.create_entity(), immediate=True)
        for _ in range(max(self.next_id, first), first + count):
            esper.create_entity()
        self.next_id = max(self.next_id, first + count)

    @_unwatched
    def take_id(self) -> int:
        """Make an empty entity, whose id shows how far plugins have moved esper's counter."""
        self.activate()
        self.next_id = esper.create_entity() + 1
        return self.next_id - 1

    def get(self, entity: int, held_as: type[T]) -> T | None:
        if self.is_open:
            self.activate()
            if (found := esper.try_component(entity, held_as)) is not None:
                return found
        return cast(T | None, self.known.get(held_as, {}).get(entity))

    @_unwatched
    def put(self, entity: int, held_as: type, instance: object) -> None:
        known = self.known.setdefault(held_as, {})
        if exists := self._holds(entity):
            esper.add_component(entity, instance, held_as)
        if self.shown or not exists:
            known[entity] = instance

    def furnish(self, entities: list[int], made: Mapping[type, list[object]], columns: Iterable[type]) -> None:
        """Give new entities their objects, and views of their column components if a plugin is looking."""
        for held_as, objects in made.items():
            for entity, instance in zip(entities, objects, strict=True):
                self.put(entity, held_as, instance)
        if self.view_of:
            for component, entity in itertools.product(columns, entities):
                if esper.entity_exists(entity) and not esper.has_component(entity, component):
                    self.put(entity, component, self.view_of(component, entity))

    @_unwatched
    def pop(self, entity: int, held_as: type) -> object:
        found: object = self.get(entity, held_as)
        self.known.get(held_as, {}).pop(entity, None)
        if self._holds(entity):
            esper.try_remove_component(entity, held_as)
        return found

    @_unwatched
    def delete(self, entities: Iterable[int]) -> None:
        """Take destroyed entities out of esper. Their objects can be read until they are forgotten."""
        self.activate()
        for entity in filter(esper.entity_exists, entities):
            for held_as, objects in self.known.items():
                if (found := esper.try_component(entity, held_as)) is not None:
                    objects[entity] = found
            esper.delete_entity(entity, immediate=True)

    def share(self, other: "ObjectStore", entities: Collection[int]) -> bool:
        """Take the objects that another store has for some entities, but no views. Gives whether there were any."""
        held = [each for each in other.known if not issubclass(each, Component)]
        found = [(held_as, entity, other.get(entity, held_as)) for held_as in held for entity in entities]
        for held_as, entity, instance in (found := [each for each in found if each[2] is not None]):
            self.known.setdefault(held_as, {})[entity] = instance
        return bool(found)

    def forget(self, entities: Collection[int]) -> None:
        for objects in self.known.values():
            for entity in entities:
                objects.pop(entity, None)

    def swap(self, old_ids: list[int], new_ids: list[int]) -> None:
        """Hand each entity's objects over to its new id."""
        for held_as in [each for each in self.known if not issubclass(each, Component)]:  # a view goes by its id
            taken = [self.pop(entity, held_as) for entity in old_ids]
            for entity, instance in zip(new_ids, taken, strict=True):
                if instance is not None:
                    self.put(entity, held_as, instance)

    def watch(self, *, changed: bool = False) -> None:
        """Start looking out for changes to esper's entities and components."""
        self._unchanged, self._changed = esper.get_component(_Nothing), changed

    def has_changed(self) -> bool:
        self.activate()
        return self._changed or esper.get_component(_Nothing) is not self._unchanged

    def _holds(self, entity: int) -> bool:
        if self.is_open:
            self.activate()
        return self.is_open and esper.entity_exists(entity)

    def remember_all(self) -> None:
        """Bring `known` up to date with esper."""
        if self.is_open:
            self.activate()
            for held_as, objects in self.known.items():
                objects.update(esper.get_component(held_as))
