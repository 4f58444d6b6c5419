"""The sweep for a map that has slopes."""

import numpy as np

from tomlplay.arrays import Floats, Indices, Mask
from tomlplay.systems.solids.boxes import Boxes, Near, Paths, nonzero
from tomlplay.systems.solids.footing import Footing
from tomlplay.systems.solids.response import Impacts, Response
from tomlplay.systems.solids.slants import inward_normals
from tomlplay.systems.solids.sweep import BOUNCES, CONTACTS, Sweep, Touch


class SlopeSweep(Sweep):
    def __init__(self, boxes: Boxes, paths: Paths, rows: Indices, step: Floats, seconds: float, pulled: Mask) -> None:
        """Those that are `pulled` head down by themselves, whatever carries them."""
        super().__init__(boxes, paths, rows, step, seconds)
        self._footing = Footing(boxes, pulled, step.copy())

    def _bounds(self, end: Floats) -> tuple[Floats, Floats]:
        low, high = np.minimum(self.center, end), np.maximum(self.center, end)
        stray = (high[0] - low[0]) * self.boxes.steepest + self._footing.lip * (high[0] > low[0])
        low[1], high[1] = np.minimum(low[1], self.center[1] - stray), high[1] + stray
        return low, high

    def _way(self, near: Near, span: Floats, response: Response) -> Floats | None:
        way, ceilings = self._footing.follow(near, self.center, self.step, span)
        if ceilings is None:
            return way
        # A ceiling that leaves a body no room to go on is a wall to it.
        body, across = ceilings.body, np.zeros(len(ceilings.body), np.intp)
        side = np.sign(self.step[0, body])
        self._deflect(self._impacts(body, across, side, ceilings.row, ceilings.solid, 0 * side), None, response)
        return None

    def _respond(self, touch: Touch, response: Response) -> None:
        footing, contacts, (body, axis, side) = self._footing, touch.contacts, touch.contacts[:3]
        moving, upright = nonzero(touch.near.shift.take(touch.pair, 1)), axis == 1
        gradient = np.zeros(len(body)) if touch.gradient is None else touch.gradient
        normal = np.where(upright, inward_normals(gradient, side), (side, 0 * side))
        jammed, lying = footing.jammed(contacts, normal, self.step[:, body])
        pinched = upright & moving & (footing.forced[body] == side)
        # A walker that comes to a ceiling stays on its floor, and the next round finds it wedged.
        met = ~(lying | pinched | (upright & (side < 0) & ~moving & footing.standing[body]))
        resting, bounced = np.zeros((2, len(body)), bool)
        if np.count_nonzero(square := met & (gradient == 0)):
            self._deflect(contacts.only(square), None if touch.loose is None else touch.loose[square], response)
            resting[square], bounced[square] = self.step[1, body[square]] == 0, response.log[-1].bounced
        if np.count_nonzero(slanted := met & (gradient != 0)):
            bounced[slanted] = self._glance(contacts.only(slanted), normal[:, slanted], response)
            resting[slanted] = ~bounced[slanted]
        footing.note(contacts, resting, moving)
        if np.count_nonzero(stalled := (jammed & ~bounced) | pinched | (self._met[body] >= CONTACTS)):
            response.velocity[:, body[jammed & ~bounced]] = 0
            self._stall(body[stalled])
            self.pinched += body[pinched].tolist()

    def _glance(self, contacts: Impacts, normal: Floats, response: Response) -> Mask:
        """Turn steps aside at slanted faces. Gives the bodies that bounce."""
        body, side, step = contacts.body, contacts.side, self.step[:, contacts.body]
        slides = self._footing.slides[body]
        rebound, bounced = response.glance(contacts, normal, slides, self._footing.walking()[body])
        away = rebound * (self.seconds * (self._met[body] < BOUNCES))
        step -= normal * (((step * normal).sum(axis=0) + away) * (bounced | slides))
        step[1, ~bounced & ~slides & (step[1] * side > 0)] = 0
        self.step[:, body] = step
        return bounced
