"""Finds the pairs that rules ask about, and gives the `touch`, `overlap` and `separate` triggers."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from tomlplay import App, Family, Fault, Find, Group, Matches, Phase, TriggerCall, World, sets, spatial
from tomlplay.systems.collider import Collider, bodies
from tomlplay.systems.edges import Edges

_ID_BITS = 31  # a pair is one number: the first id, then the second, then a spare bit
_LAST_ID = (1 << _ID_BITS) - 1
_NONE = np.empty(0, np.int64)
# These are arrays because numpy would convert a plain number at every call.
_ONE, _ID_MASK, _FIRST_SHIFT = np.array(1), np.array(_LAST_ID), np.array(_ID_BITS + 1)


class _Side:
    """Gives the shapes of one prefab's entities, and their ids."""

    def __init__(self, family: Family) -> None:
        self.family = family

    def __call__(self, world: World) -> tuple[spatial.Bodies, Any, bool]:
        """Also says whether there are mirror images among them."""
        if (kept := world.cached(self.columns, self.family)) is not None:
            return kept
        group = world.group(self.family, Collider)
        found, ids = _with_mirrors(world, group)
        return found, ids, len(ids) > len(group)

    def columns(self, world: World) -> tuple[spatial.Bodies, Any, bool] | None:
        """Where the bodies are the columns themselves, they stay up to date."""
        group = world.group(self.family, Collider)
        if (group.is_table or not len(group)) and _seamless(group) is None:
            return bodies(group), group.ids, False
        return None


class _Watch:
    """Two prefabs that rules ask about."""

    def __init__(self, first: Family, second: Family, call: TriggerCall) -> None:
        self.first, self.second, self.call = _Side(first), _Side(second), call
        self.either = Family(first.label, first.names | second.names)

    def __call__(self, world: World) -> spatial.Glance | None:
        """A quick way to rule contacts out, where there are few entities and their bodies stay up to date."""
        first, second = self.first.family, self.second.family
        if first is second or not 0 < world.count(first) * world.count(second) <= spatial.Glance.MOST_PAIRS:
            return None
        a, b = world.cached(self.first.columns, first), world.cached(self.second.columns, second)
        return spatial.Glance(a[0], b[0]) if a and b and len(a[1]) and len(b[1]) else None


class Contacts:
    def __init__(self) -> None:
        self.pairs: dict[str, Any] = {}
        """For each two prefabs that rules ask about, the pairs that overlap, sorted."""
        self._before: dict[str, Any] = {}
        self._times: dict[str, Any] = {}
        """When along its path each pair met, where any was swept."""


def _seamless(group: Group) -> Any:
    """A mask of those whose edges are seamless, or None if there are none."""
    seamless: Any = group.view(Edges).value == "seamless"
    return seamless & group.has(Edges) if np.count_nonzero(seamless) else None


def _with_mirrors(world: World, group: Group) -> tuple[spatial.Bodies, Any]:
    """The group's bodies and ids, with a copy of each that straddles a seamless edge on the far side."""
    found, ids = bodies(group), group.ids
    if (seamless := _seamless(group)) is None:
        return found, ids
    for axis, extent, length in (("x", "width", world.width), ("y", "height", world.height)):
        place, half = getattr(found, axis), getattr(found, extent) / 2
        rows = (seamless & ((place < half) | (place > length - half))).nonzero()[0]
        if len(rows):
            every = np.concatenate((np.arange(len(ids)), rows))
            parts = {field.name: getattr(found, field.name) for field in fields(found) if field.init}
            parts = {name: part[every] for name, part in parts.items() if isinstance(part, np.ndarray)}
            parts[axis][len(ids) :] += np.where(place[rows] < length / 2, length, -length)
            found, ids, seamless = replace(found, **parts), ids[every], seamless[every]
    return found, ids


def _search(world: World, watch: _Watch) -> tuple[Any, Any]:
    """The sorted pairs, and their times of contact or None."""
    first, second = watch.first.family, watch.second.family
    a, a_ids, a_mirrored = watch.first(world)
    if not len(a_ids):
        return _NONE, None
    b, b_ids, b_mirrored = (None, a_ids, False) if first is second else watch.second(world)
    if not len(b_ids):
        return _NONE, None
    i, j, times = spatial.contacts(a, b, world.run.count_pairs)
    if not len(i):
        return _NONE, None
    left, right = a_ids.take(i), b_ids.take(j)
    mirrored = a_mirrored or b_mirrored
    if first is second:
        left, right = np.minimum(left, right), np.maximum(left, right)
    if mirrored or (first is not second and not first.codes.isdisjoint(second.codes)):
        # Where each could be on either side, the pair is found twice, and counts with the older first.
        either = world.find(left)[0].is_a(second) & world.find(right)[0].is_a(first)
        kept = (left < right) | ~either
        left, right, times = left[kept], right[kept], None if times is None else times[kept]
    pairs = left << _FIRST_SHIFT | right << _ONE
    if times is None:
        pairs.sort()
        return sets.distinct(pairs) if mirrored else pairs, None
    order = np.lexsort((times, pairs)) if mirrored else pairs.argsort()
    pairs, times = pairs[order], times[order]
    distinct = np.concatenate(([True], pairs[1:] != pairs[:-1]))[: len(pairs)]
    return pairs[distinct], times[distinct]


def find_contacts(world: World) -> None:
    if world.run.next_id > _LAST_ID:
        raise Fault(f"this run has spawned the limit of {_LAST_ID:,} entities in all")
    contacts = world.resource(Contacts)
    contacts._before, contacts.pairs = contacts.pairs, {}
    for name, watch in world.scene.notes[Contacts].items():
        if (glance := world.cached(watch, watch.either)) and not glance.may_touch():
            contacts.pairs[name] = _NONE
            continue
        try:
            contacts.pairs[name], contacts._times[name] = _search(world, watch)
        except Fault as fault:
            raise fault.at(watch.call.fault("").place) from None


def _absent(pairs: Any, others: Any) -> Any:
    """The pairs that are not among the others, sorted. Sorting both together beats searching for each."""
    merged = np.concatenate((others, pairs + _ONE))
    merged.sort()
    new = (merged & _ONE).astype(bool)
    new[1:] &= merged[1:] - merged[:-1] != _ONE
    return merged.take(new.nonzero()[0]) - _ONE


def _contact_trigger(call: TriggerCall, kind: str) -> Find:
    call.expect("a", "b")
    first, second = call.entity(0, needs=Collider), call.entity(1, needs=Collider)
    name, parting = f"{first.label}, {second.label}", kind == "separate"
    call.scene.notes.setdefault(Contacts, {}).setdefault(name, _Watch(first, second, call))

    def find(world: World) -> Matches | None:
        contacts = world.resource(Contacts)
        if not len(pairs := (contacts._before if parting else contacts.pairs).get(name, _NONE)):
            return None
        times = None if parting else contacts._times[name]
        others = (contacts.pairs if parting else contacts._before).get(name, _NONE)
        if kind != "overlap" and len(others):
            if not len(new := _absent(pairs, others)):
                return None
            pairs, times = new, None if times is None else times[pairs.searchsorted(new)]
        if times is not None:
            pairs = pairs[times.argsort(kind="stable")]
        count, ids = len(pairs), np.concatenate((pairs >> _FIRST_SHIFT, pairs >> _ONE & _ID_MASK))
        both, alive = world.find(ids)
        if len(both) < len(ids):
            both = world.find(ids[np.tile(alive[:count] & alive[count:], 2)])[0]
            count = len(both) // 2
        return Matches(count, [both[:count], both[count:]])

    return find


def touch(call: TriggerCall) -> Find:
    """`touch(a, b)`: each pair of these prefabs, when it begins to overlap."""
    return _contact_trigger(call, "touch")


def overlap(call: TriggerCall) -> Find:
    """`overlap(a, b)`: each pair, in every tick in which it overlaps."""
    return _contact_trigger(call, "overlap")


def separate(call: TriggerCall) -> Find:
    """`separate(a, b)`: each pair, when it stops overlapping with both still alive."""
    return _contact_trigger(call, "separate")


def plugin(app: App) -> None:
    app.require("collider")
    app.add_resource(Contacts)
    app.add_system(Phase.COLLISION, find_contacts, needs=Contacts)
    for trigger in (touch, overlap, separate):
        app.add_trigger(trigger.__name__, trigger)
