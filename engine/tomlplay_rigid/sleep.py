"""Puts piles that have come to rest to sleep, by taking their weight off. Each renewal would otherwise jog them.

pymunk's own sleeping will not do, since its batch calls wake every body.
"""

import numpy as np

from tomlplay.arrays import Floats, Indices, Ints
from tomlplay_rigid.records import LOOSE, PACE, Wanted, lookup
from tomlplay_rigid.simulation import Simulation

_MOST_STRAY = 2.0  # pixels, since the last renewal
_MOST_SPEED = 8.0  # pixels per second
_MOST_KICK = 0.5  # likewise; `drag` gives less than this


class Sleep:
    def __init__(self) -> None:
        self.wake_all()

    def wake_all(self) -> None:
        self.sleepers: Ints = np.zeros((2, 0), np.int64)
        self.supports: Ints = np.zeros((2, 0), np.int64)
        """Ids, over the numbers of their piles. A support is what a pile touches and cannot move, or 0 for the map."""
        self.loads: Floats = np.zeros((0, 3))
        """What each sleeper's was."""

    def find_piles(self, simulation: Simulation) -> None:
        """Those that rest on something, have no joints, and have hardly moved."""
        bodies, ids = simulation.bodies, np.append(simulation.bodies["id"], 0)
        loose, pairs = np.append(bodies["kind"] == LOOSE, False), simulation.contacts()[0]
        reach = np.ones((len(bodies), 3))
        reach[:, 0] = np.maximum(bodies["width"], bodies["height"]) / 2
        calm = (simulation.strayed * reach < _MOST_STRAY).all(axis=1)
        calm &= (abs(simulation.motion[:, PACE]) * reach[:, ::-1] < _MOST_SPEED).all(axis=1)
        calm &= loose[:-1] | ~simulation.motion[:, PACE].any(axis=1)
        calm &= ~np.isin(ids[:-1], (simulation.joints["a"], simulation.joints["b"]))
        piles = _components(len(ids), pairs[:, loose[pairs].all(axis=0)])
        both_ways = np.hstack((pairs, pairs[::-1]))
        member, support = both_ways[:, loose[both_ways[0]] & ~loose[both_ways[1]]]
        restless = np.append(piles[:-1][~calm], piles[member[~np.append(calm, True)[support]]])
        asleep = np.isin(piles, piles[member]) & ~np.isin(piles, restless)
        loads = simulation.loads.copy()
        rows, there = lookup(ids[:-1], self.sleepers[0])
        loads[rows[there]] = self.loads[there]
        self.sleepers, self.loads = np.array((ids[asleep], piles[asleep])), loads[asleep[:-1]]
        self.supports = np.unique(np.array((ids[support], piles[member]))[:, asleep[member]], axis=1)

    def impose(self, simulation: Simulation, wanted: Wanted, *, is_new: bool) -> None:
        """Wake the piles that are disturbed, and still the others."""
        if not self.sleepers.size:
            return
        ids, changes = wanted.bodies["id"], simulation.changes_to(wanted)
        rows, there = lookup(ids, self.sleepers[0])
        stirring = ~there | (wanted.loads[rows] != self.loads).any(axis=1)
        stirring |= (abs(wanted.kicks[rows]) > _MOST_KICK * is_new).any(axis=1)
        if not is_new:
            stirring |= wanted.motion[rows, PACE].any(axis=1)
        edited = [wanted.joints["a"], wanted.joints["b"][wanted.joints["b"] > 0]]
        edited += [changes["bodies"][0]] if "bodies" in changes else []
        edited += [ids[changes["motion"][0]]] if "motion" in changes else []
        edited += [np.zeros(1, np.int64)] if any(map(simulation.has_patch, changes.get("tiles", ()))) else []
        touched = np.hstack((self.sleepers, self.supports))
        woken = np.append(self.sleepers[1, stirring], touched[1, np.isin(touched[0], np.concatenate(edited))])
        if len(woken):
            asleep = ~np.isin(self.sleepers[1], woken)
            self.sleepers, self.loads, rows = self.sleepers[:, asleep], self.loads[asleep], rows[asleep]
            self.supports = self.supports[:, ~np.isin(self.supports[1], woken)]
        wanted.loads[rows] = wanted.kicks[rows] = wanted.motion[rows, PACE] = 0


def _components(count: int, pairs: Indices) -> Indices:
    """For each row, the lowest that a chain of pairs joins it to."""
    lowest = np.arange(count)
    while (ends := lowest[pairs]).size and (ends[0] != ends[1]).any():
        np.minimum.at(lowest, ends.max(axis=0), ends.min(axis=0))
        while (lowest != (further := lowest[lowest])).any():
            lowest = further
    return lowest
