"""What rules learn of a tick: which bodies met, how hard, and which joints broke."""

import numpy as np

from tomlplay import Find, Matches, TriggerCall, Vector, World, exact
from tomlplay.arrays import Floats, Indices, Ints, Mask
from tomlplay.checks import Family
from tomlplay.components import Collider
from tomlplay_rigid.components import Joint, Rigid
from tomlplay_rigid.records import ANGLE, SPEED_X, SPEED_Y, SPIN, X, Y
from tomlplay_rigid.simulation import Simulation

_TOUCH_TRIGGERS = {"touch", "overlap", "separate"}
_GENTLEST = 20  # pixels per second; settling and rolling stay below this
_SPEED, _STRENGTH, _NORMAL, _POINT = 0, 1, slice(2, 4), slice(4, 6)


class Contacts:
    """Of the last tick."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.met: Ints = np.zeros((2, 0), np.int64)
        self.struck: Ints = np.zeros((2, 0), np.int64)
        """Pairs of ids, the lower first. 0 stands for a tile or an edge of the field."""
        self.impacts: Floats = np.zeros((6, 0))
        """For each pair that struck: the speed, the strength, the normal towards the second, and the point."""
        self.snapped: list[int] = []


class Listener:
    """Gathers a tick's contacts, and puts them in an order that is the same in every run."""

    def __init__(self, world: World) -> None:
        self._wants_impacts = "impact" in world.scene.triggers
        self._wants_pairs = not _TOUCH_TRIGGERS.isdisjoint(world.scene.triggers)
        self.is_needed = self._wants_impacts or self._wants_pairs
        self._met: list[Ints] = []
        self._struck: list[tuple[Ints, Floats]] = []

    def hear(self, simulation: Simulation, before: Floats) -> None:
        rows, details = simulation.contacts(detailed=self._wants_impacts)
        if self._wants_pairs:
            self._met.append(np.minimum(*rows) * len(before) + np.maximum(*rows))
        if details.size:
            self._measure(simulation, before, rows, details)

    def _measure(self, simulation: Simulation, before: Floats, rows: Indices, details: Floats) -> None:
        impulse, normal, first, second = details
        drift_x, drift_y, spin = (np.subtract(*field.take(rows)) for field in _velocity_fields(simulation, before))
        speeds = [(drift_x - spin * y) * normal[0] + (drift_y + spin * x) * normal[1] for x, y in (first, second)]
        if len(hard := (np.maximum(*speeds) > _GENTLEST).nonzero()[0]):
            ids = np.append(simulation.bodies["id"], 0)[rows[:, hard]]
            strength, sign = abs((impulse * normal)[:, hard].sum(axis=0)), np.sign(ids[1] - ids[0])
            found = np.maximum(*speeds)[hard], strength, normal[:, hard] * sign, (first + second)[:, hard] / 2
            self._struck.append((np.sort(ids, axis=0), np.vstack(found)))

    def report(self, contacts: Contacts, simulation: Simulation) -> None:
        contacts.snapped = sorted(simulation.snapped)
        if self._met:
            pairs, ids = np.sort(np.concatenate(self._met)), simulation.bodies["id"]
            pairs = pairs[(np.diff(pairs, prepend=-1) != 0) & (pairs >= 0)]
            contacts.met = ids[np.array(np.divmod(pairs, len(ids)))]
        if self._struck:
            pairs, impacts = (np.hstack(columns) for columns in zip(*self._struck, strict=True))
            order = np.lexsort((*impacts[:_SPEED:-1], -impacts[_SPEED], pairs[1], pairs[0]))
            pairs, impacts = pairs[:, order], impacts[:, order]
            fastest = np.diff(pairs, prepend=-1).any(axis=0)
            contacts.struck, contacts.impacts = pairs[:, fastest], impacts[:, fastest]
            contacts.impacts[_STRENGTH] = np.bincount(fastest.cumsum() - 1, impacts[_STRENGTH])


def _velocity_fields(simulation: Simulation, before: Floats) -> Floats:
    """For each body and then the ground: how fast the field's origin would move as part of it, and its spin."""
    x, y, (center_x, center_y) = simulation.motion[:, X], simulation.motion[:, Y], simulation.centers.T
    if center_x.any() or center_y.any():
        sine, cosine = exact.sincos(np.degrees(simulation.motion[:, ANGLE]))
        x, y = x + center_x * cosine - center_y * sine, y + center_x * sine + center_y * cosine
    fields, spin = np.zeros((3, len(x) + 1)), before[:, SPIN]
    fields[:, :-1] = before[:, SPEED_X] + spin * y, before[:, SPEED_Y] - spin * x, spin
    return fields


def pairs_that_met(world: World) -> tuple[Ints, Ints]:
    first, second = world.resource(Contacts).met
    return first, second


def _are(world: World, ids: Ints, family: Family) -> Mask:
    found, matching = world.find(ids)
    matching[matching] = found.is_a(family)
    return matching


def impact(call: TriggerCall) -> Find:
    """`impact(a, b)`: a rigid body and another, or a solid, have just struck. `impact(a)`: it has struck anything.

    The rule can read `strength` (the impulse: mass times the change of speed), `speed` (how fast they met, at least 20
    pixels per second), `point`, and `normal` (a vector of length 1, out of `b`).
    """
    if len(call) != 1:
        call.expect("a", "b")
    families = [call.entity(0, needs=Rigid), *([call.entity(1, needs=Collider)] if len(call) == 2 else [])]
    for name, annotation in ("strength", float), ("speed", float), ("normal", Vector), ("point", Vector):
        call.provide(name, annotation)

    def find(world: World) -> Matches | None:
        if not (contacts := world.resource(Contacts)).struck.size:
            return None
        ways = contacts.struck, contacts.struck[::-1]
        fits = np.array(
            [np.all([_are(world, *side) for side in zip(way, families, strict=False)], axis=0) for way in ways]
        )
        if len(families) == 2:
            fits[1] &= ~fits[0]
        rows, way = fits.T.nonzero()
        ids, found = np.array(ways)[way, :, rows].T, contacts.impacts[:, rows]
        normal, point = found[_NORMAL] * (2 * way - 1) + 0.0, found[_POINT]
        values = {"strength": found[_STRENGTH], "speed": found[_SPEED], "normal": tuple(normal), "point": tuple(point)}
        return Matches(len(rows), [world.find(side)[0] for side in ids[: len(families)]], values)

    return find


def snap(call: TriggerCall) -> Find:
    """`snap(prefab)`: its joint has just broken, under more than its `breaks_at`."""
    call.expect("prefab")
    family = call.entity(0, needs=Joint)

    def find(world: World) -> Matches | None:
        if not (snapped := world.resource(Contacts).snapped):
            return None
        joints = world.find(snapped)[0]
        return Matches(len(joints := joints[joints.is_a(family)]), [joints])

    return find
