"""The triggers and functions about time, keys, events, and entities coming and going."""

import math
from dataclasses import dataclass, field

import numpy as np

from tomlplay import ActionName, App, Fault, Find, Matches, TriggerCall, Uses, World
from tomlplay.checks import ONCE

_TOLERANCE = 1e-9  # a count this near a whole number has reached it


@dataclass
class RuleProgress:
    counts: dict[str, float] = field(default_factory=dict)
    """For each `every` rule, how far it is towards its next match."""
    next_ids: dict[str, int] = field(default_factory=dict)
    """For each `spawned` rule, the first id that it has not seen."""


def _always(world: World) -> Matches:
    return ONCE


def start(call: TriggerCall) -> Find:
    """`start`: once, on entering the scene."""
    call.expect()
    return _always


def tick(call: TriggerCall) -> Find:
    """`tick`: once every tick."""
    return start(call)


def every(call: TriggerCall) -> Find:
    """`every(seconds)`: again and again, that far apart. The time can be an expression."""
    call.expect("seconds")
    period, key = call.value(0, float), call.key
    not_positive = call.fault("every(...) needs a time above zero", argument=0)

    def find(world: World) -> Matches | None:
        counts, seconds = world.resource(RuleProgress).counts, period(world)
        if seconds <= 0:
            raise Fault(not_positive.message, not_positive.place)
        count = counts.get(key, 0.0) + world.dt / seconds
        if count + _TOLERANCE < 1:
            counts[key] = count
            return None
        whole = math.floor(min(count + _TOLERANCE, 1e300))
        world.game.limits.check("every_matches", whole, "matches of one rule in a tick", not_positive.place)
        counts[key] = count - whole
        return ONCE if whole == 1 else Matches(whole)

    return find


def _key_trigger(call: TriggerCall, kind: str) -> Find:
    call.expect("action")
    action = call.name(0, "action")

    def find(world: World) -> Matches | None:
        return Matches(world.input.count(kind, action)) if world.input.events or world.input.repeated else None

    return find


def press(call: TriggerCall) -> Find:
    """`press(action)`: each time one of the action's keys goes down, or repeats."""
    return _key_trigger(call, "press")


def release(call: TriggerCall) -> Find:
    """`release(action)`: each time one of the action's keys comes up."""
    return _key_trigger(call, "release")


def spawned(call: TriggerCall) -> Find:
    """`spawned(prefab)`: once for each new entity, at the rule's next turn."""
    call.expect("prefab")
    family, key = call.entity(0), call.key

    def find(world: World) -> Matches | None:
        next_ids = world.resource(RuleProgress).next_ids
        first = next_ids.get(key, 1)
        if first == world.next_id:
            return None
        next_ids[key] = world.next_id
        new = world.oldest_first(since=first)
        new = new[new.is_a(family)]
        if len(world.arrivals):  # kept entities were spawned in another scene
            new = new[~np.isin(new.ids, world.arrivals)]
        return Matches(len(new), [new])

    return find


def destroyed(call: TriggerCall) -> Find:
    """`destroyed(prefab)`: once for each destroyed entity, at the rule's next turn. Its fields can still be read."""
    call.expect("prefab")
    return call.destroyed(0)


def event(call: TriggerCall) -> Find:
    """`event(name)`: once for each `emit(name, ...)`, at the rule's next turn. Read its fields as `name.field`."""
    call.expect("name")
    return call.event(0)


def held(world: World, action: ActionName) -> bool:
    """Whether one of the action's keys is down."""
    return world.input.held(action)


def strength(world: World, action: ActionName) -> float:
    """How far the action is pushed, from 0 to 1. A key gives 0 or 1; a stick or trigger, anything between."""
    return world.input.strength(action)


def plugin(app: App) -> None:
    app.add_resource(RuleProgress, name="rule_progress")
    for trigger in (start, tick, every, press, release, spawned, destroyed, event):
        app.add_trigger(trigger.__name__, trigger)
    app.add_function("held", held, uses=Uses())
    app.add_function("strength", strength, uses=Uses())
