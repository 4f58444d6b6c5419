"""Finds the pairs that rules ask about, and gives the `touch`, `overlap` and `separate` triggers."""

from functools import cached_property

import numpy as np

from tomlplay import App, Fault, Find, Matches, Phase, TriggerCall, World, hooks
from tomlplay.arrays import Floats, Ints
from tomlplay.checks import Family
from tomlplay.systems.collider import Collider
from tomlplay.systems.collision.reshaped import search_reshaped
from tomlplay.systems.collision.screening import Screen
from tomlplay.systems.collision.searching import LAST_ID, NO_PAIRS, Found, PairQuery, Pool, search, unpacked


class Searches:
    """What a scene's rules ask about."""

    def __init__(self) -> None:
        self.queries: dict[str, PairQuery] = {}
        self.pools: dict[Family, Pool] = {}

    @cached_property
    def screen(self) -> Screen:
        return Screen(self.queries.values())


class Contacts:
    def __init__(self) -> None:
        self.pairs: dict[str, Ints] = {}
        """For each two prefabs that rules ask about, the pairs that overlap, sorted."""
        self._before: dict[str, Ints] = {}
        self._times: dict[str, Floats | None] = {}
        """When along its path each pair met, where any was swept."""


def find_contacts(world: World) -> None:
    if world.next_id > LAST_ID:
        raise Fault(f"this run has spawned the limit of {LAST_ID:,} entities in all")
    contacts = world.resource(Contacts)
    contacts._before, contacts.pairs = contacts.pairs, {}
    found: dict[PairQuery, Found] = {}
    searches = world.scene.data(Searches)
    reshaped = hooks.collider_shapes(world, None)
    promising = None if len(reshaped.entity) else searches.screen.promising(world)
    for name, query in searches.queries.items():
        if promising is not None and query not in promising:
            contacts.pairs[name] = NO_PAIRS
            continue
        try:
            if len(reshaped.entity) and (exact := search_reshaped(world, query, reshaped)):
                found[query] = exact
            elif query not in found:
                found |= search(world, query)
        except Fault as fault:
            raise fault.at(query.call.fault("").place) from None
        contacts.pairs[name], contacts._times[name] = found[query]


def _absent(pairs: Ints, others: Ints) -> Ints:
    """The pairs that are not among the others, sorted. Sorting both together beats searching for each."""
    merged = np.concatenate((others, pairs + 1))
    merged.sort()
    new = (merged & 1).astype(bool)
    new[1:] &= merged[1:] - merged[:-1] != 1
    return merged.take(new.nonzero()[0]) - 1


def _contact_trigger(call: TriggerCall, kind: str) -> Find:
    call.expect("a", "b")
    first, second = call.entity(0, needs=Collider), call.entity(1, needs=Collider)
    name, parting = f"{first.label}, {second.label}", kind == "separate"
    searches = call.scene.data(Searches)
    if name not in (queries := searches.queries):
        queries[name] = PairQuery(first, second, call)
        for shared, other in ((first, second), (second, first)) if first is not second else ():
            searches.pools.setdefault(shared, Pool(shared)).add(queries[name], other)

    def find(world: World) -> Matches | None:
        contacts = world.resource(Contacts)
        if not len(pairs := (contacts._before if parting else contacts.pairs).get(name, NO_PAIRS)):
            return None
        times = None if parting else contacts._times[name]
        others = (contacts.pairs if parting else contacts._before).get(name, NO_PAIRS)
        if kind != "overlap" and len(others):
            if not len(new := _absent(pairs, others)):
                return None
            pairs, times = new, None if times is None else times[pairs.searchsorted(new)]
        if times is not None:
            pairs = pairs[times.argsort(kind="stable")]
        count, ids = len(pairs), np.concatenate(unpacked(pairs))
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
    app.add_resource(Contacts, name="contacts")
    app.add_system(Phase.COLLISION, find_contacts, needs=Searches)
    for trigger in (touch, overlap, separate):
        app.add_trigger(trigger.__name__, trigger)
