"""Finds the pairs that rules ask about, and gives the `touch`, `overlap` and `separate` triggers."""

from dataclasses import fields, replace
from typing import Any, NamedTuple

import numpy as np

from tomlplay import App, Family, Fault, Find, Group, Matches, Phase, TriggerCall, World, spatial
from tomlplay.systems.collider import Collider, bodies
from tomlplay.systems.edges import Edges

__all__ = ["Collider", "bodies", "plugin"]

_ID_BITS = 32  # a pair is one number: the first id, then the second
_NONE = np.empty(0, np.uint64)


class _Watch(NamedTuple):
    first: Family
    second: Family
    call: TriggerCall


class Contacts:
    def __init__(self) -> None:
        self.pairs: dict[str, Any] = {}
        """For each two prefabs that rules ask about, the pairs that overlap, sorted."""
        self._before: dict[str, Any] = {}
        self._times: dict[str, Any] = {}
        """When along its path each pair met, where any was swept."""


def _with_mirrors(world: World, group: Group) -> tuple[spatial.Bodies, Any]:
    """The group's bodies and ids, with a copy of each that straddles a seamless edge on the far side."""
    found, ids = bodies(group), group.ids
    if Edges not in world.rows.components:
        return found, ids
    seamless: Any = group.view(Edges).value == "seamless"
    if not np.count_nonzero(seamless):
        return found, ids
    seamless &= group.has(Edges)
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


def _search(world: World, first: Family, second: Family) -> tuple[Any, Any]:
    """The sorted pairs, and their times of contact or None."""
    firsts = world.group(first, Collider)
    seconds = firsts if first is second else world.group(second, Collider)
    if not len(firsts) or not len(seconds):
        return _NONE, None
    a, a_ids = _with_mirrors(world, firsts)
    b, b_ids = (None, a_ids) if first is second else _with_mirrors(world, seconds)
    i, j, times = spatial.contacts(a, b, world.run.count_pairs)
    if not len(i):
        return _NONE, None
    left, right = a_ids.take(i), b_ids.take(j)
    mirrored = len(a_ids) > len(firsts) or len(b_ids) > len(seconds)
    if first is second:
        left, right = np.minimum(left, right), np.maximum(left, right)
    if mirrored or (first is not second and not first.codes.isdisjoint(second.codes)):
        # Where each could be on either side, the pair is found twice, and counts with the older first.
        either = world.find(left)[0].is_a(second) & world.find(right)[0].is_a(first)
        kept = (left < right) | ~either
        left, right, times = left[kept], right[kept], None if times is None else times[kept]
    pairs = (left << _ID_BITS | right).view(np.uint64)
    if times is None:
        return np.unique(pairs) if mirrored else np.sort(pairs), None
    order = np.lexsort((times, pairs)) if mirrored else pairs.argsort()
    pairs, times = pairs[order], times[order]
    distinct = np.concatenate(([True], pairs[1:] != pairs[:-1]))[: len(pairs)]
    return pairs[distinct], times[distinct]


def find_contacts(world: World) -> None:
    contacts = world.resource(Contacts)
    contacts._before, contacts.pairs = contacts.pairs, {}
    for name, watch in world.scene.notes[Contacts].items():
        try:
            contacts.pairs[name], contacts._times[name] = _search(world, watch.first, watch.second)
        except Fault as fault:
            raise fault.at(watch.call.fault("").place) from None


def _absent(pairs: Any, others: Any) -> Any:
    """A mask of the pairs that are not among the others. Both are sorted."""
    return others.take(others.searchsorted(pairs), mode="clip") != pairs


def _contact_trigger(call: TriggerCall, kind: str) -> Find:
    call.expect("a", "b")
    first, second = call.entity(0, needs=Collider), call.entity(1, needs=Collider)
    name = f"{first.label}, {second.label}"
    call.scene.notes.setdefault(Contacts, {}).setdefault(name, _Watch(first, second, call))

    def find(world: World) -> Matches | None:
        contacts = world.resource(Contacts)
        pairs, times, others = contacts.pairs[name], contacts._times[name], contacts._before.get(name, _NONE)
        if kind == "separate":
            pairs, times, others = others, None, pairs
        if not len(pairs):
            return None
        if kind != "overlap" and len(others):
            new = _absent(pairs, others).nonzero()[0]
            if not len(new):
                return None
            pairs, times = pairs[new], None if times is None else times[new]
        if times is not None:
            pairs = pairs[times.argsort(kind="stable")]
        (a, a_alive), (b, b_alive) = world.find(pairs >> _ID_BITS), world.find(pairs & (1 << _ID_BITS) - 1)
        if len(a) < len(pairs) or len(b) < len(pairs):
            a, b = a[b_alive[a_alive]], b[a_alive[b_alive]]
        return Matches(len(a), [a, b])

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
