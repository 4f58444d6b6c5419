"""Counts timers down, and gives the `timeout` trigger."""

import numpy as np

from tomlplay import App, Find, Matches, Phase, TriggerCall, World
from tomlplay.arrays import Ints
from tomlplay.checks import ONCE


class Timeouts:
    def __init__(self) -> None:
        self._ended: dict[str, Ints] = {}
        """For each timer that ran out in this tick, the ids of the entities whose it is."""


def count_down(world: World) -> None:
    ended: dict[str, Ints] = {}
    for name in world.scene.timers:
        if left := world.vars[name]:
            world.vars[name] = left - 1
            if left == 1:
                ended[name] = np.empty(0, np.int64)
    ended |= world.count_down_timers()
    if world.scene.has(Timeouts):
        world.resource(Timeouts)._ended = ended


def timeout(call: TriggerCall) -> Find:
    """`timeout(timer)` or `timeout(prefab.timer)`: when that timer runs out."""
    call.expect("timer")
    family, key = call.timer(0)
    call.scene.enable(Timeouts)

    def find(world: World) -> Matches | None:
        ended = world.resource(Timeouts)._ended.get(key)
        if ended is None or family is None:
            return None if ended is None else ONCE
        group = world.find(np.sort(ended))[0]
        group = group[group.is_a(family)]
        return Matches(len(group), [group])

    return find


def plugin(app: App) -> None:
    app.add_resource(Timeouts, name="timeouts")
    app.add_system(Phase.TIMERS, count_down)
    app.add_trigger("timeout", timeout)
