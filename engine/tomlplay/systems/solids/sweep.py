"""Moves bodies along their paths, from one contact to the next."""

import numpy as np

from tomlplay.arrays import Floats, Indices, Mask
from tomlplay.systems.solids.boxes import SLACK, Boxes, Near, Paths, first_of_each, flush
from tomlplay.systems.solids.response import Impacts, Response

_BOUNCES = 12  # after this many contacts in one move, a body slides along what it meets until the next
_CONTACTS = 16  # and after this many it waits
_STRIDE = 4  # cells that a body crosses between looks at the grid
_STRIDE_COST = 2_000  # the pairs that a round of strides counts as, so that endless rounds meet the limit


class Sweep:
    """One move of some bodies, among solids that keep to their paths."""

    def __init__(self, boxes: Boxes, paths: Paths, rows: Indices, step: Floats, seconds: float) -> None:
        """`step` is how far each body would go. One that bounces flies on for what is left of `seconds`."""
        count = len(boxes.bodies)
        self.boxes, self.paths, self.step, self.seconds = boxes, paths, step, seconds
        self.center, self.half = boxes.center[:, :count].copy(), boxes.half[:, :count]
        self.left = np.zeros(count)
        """The share of the move that each has yet to make."""
        self.left[rows] = 1
        self.embedded = False
        """Whether some body was found inside a solid."""
        self.shoved = np.zeros((2, count))
        """On each axis, the side from which a solid is driving the body along."""
        self.stalled = np.zeros(count, bool)
        """Those that could not finish, so that a solid may run into them."""
        self._met = np.zeros(count, np.intp)

    def run(self, response: Response) -> None:
        center, step, going = self.center, self.step, self.left > 0
        near, low, high = None, center, center
        while np.count_nonzero(going):
            span = self._horizon()
            end = center + step * span
            if near is None or np.count_nonzero((end < low) | (end > high)):  # a slide stays within the last search
                low, high, rows = np.minimum(center, end), np.maximum(center, end), going.nonzero()[0]
                bounds = (low - self.half).take(rows, 1), (high + self.half).take(rows, 1)
                near = self.boxes.near(rows, *bounds, self.paths, riding=self.seconds > 0)
                low, high = low - SLACK, high + SLACK
            else:
                near = near.only(going.take(near.body))
            if not (len(near.body) and self._meet(near, span, response)):
                center[:] = end
                self.left -= span
            going = self.left > 0

    def _horizon(self) -> Floats:
        """How much of what is left each body may cover, if the grid's cells are to be few."""
        grid, step, left = self.boxes.grid, self.step, self.left
        if grid is None or not np.count_nonzero(abs(step) > _STRIDE * grid.cell):
            return left.copy()
        self.boxes.world.count_pairs(_STRIDE_COST)
        one_side = (grid.corner - self.half - self.center) / step
        other_side = (grid.corner + grid.cell * grid.extent + self.half - self.center) / step
        arrives = np.maximum(np.fmin(one_side, other_side).max(axis=0), 0)
        leaves = np.fmax(one_side, other_side).min(axis=0)
        stride = (_STRIDE * grid.cell / abs(step)).min(axis=0)
        # From very far off, rounding could swallow the stride, so the body first stops short of the grid.
        reach = np.where(arrives > 1024 * stride, arrives * (1 - 1 / 1024), arrives + stride)
        return np.where(arrives < leaves, np.minimum(left, reach), left)

    def _meet(self, near: Near, span: Floats, response: Response) -> bool:
        """If any body meets something within its span, take each to its first contact or else to its span's end."""
        step, shift, to_go = self.step.take(near.body, 1), near.shift, self.left.take(near.body)
        loose = None if self.paths.loose is None else self.paths.loose[near.row] & (near.row >= 0)
        if loose is not None:
            # Another body may yet be stopped short, so count on its move only where the two are closing head on.
            shift, to_go = np.where(loose & (shift * step >= 0), 0, shift), to_go - loose
        place, reach = near.center - shift * to_go, near.half + self.half.take(near.body, 1)
        if not (first := self._first_contacts(near, place - self.center.take(near.body, 1), reach, step - shift, span)):
            return False
        pair, axis, side, time = first
        body, shift = near.body[pair], shift[axis, pair]
        span[body] = time
        self.center += self.step * span
        self.center[axis, body] = flush(place[axis, pair] + shift * time, reach[axis, pair], side)
        self.left -= span
        self._met[body] = met = self._met[body] + 1
        left, lively = self.left[body], met < _BOUNCES
        outward, free = response.deflect(
            Impacts(body, axis, side, near.row[pair], near.solid[pair], shift, 1 - left, left * lively)
        )

        # A solid shoves a body along for as long as it moves, but gives it no speed to keep.
        outward, shove = outward * (self.seconds * lively), -shift * side
        away = np.maximum(np.where(free & lively, outward, -np.inf), shove)
        if loose is not None:
            away, shove = np.where(loose[pair], outward, away), shove * ~loose[pair]
        self.step[axis, body] = -side * away
        stalled = (met >= _CONTACTS) | (self.shoved[axis, body] == -side)
        self.shoved[axis, body] = side * (shove > outward)
        if np.count_nonzero(stalled):
            self.stalled[body[stalled]], self.left[body[stalled]] = True, 0
        return True

    def _first_contacts(
        self, near: Near, gap: Floats, reach: Floats, closing: Floats, span: Floats
    ) -> tuple[Indices, Indices, Floats, Floats] | None:
        """For each body that meets something within its span: the pair, the axis, the side and the time."""
        side = np.copysign(1.0, np.where(closing, closing, gap))
        ahead, speed = gap * side, abs(closing)
        clear = ahead - reach
        enters = np.where(clear < -SLACK, -np.inf, np.maximum(clear, 1e-300) / speed)
        leaves = (ahead + reach - SLACK) / speed
        time, over = np.maximum(enters[0], enters[1]), np.minimum(leaves[0], leaves[1])
        pair = ((time <= span.take(near.body)) & (np.maximum(time, 0) < over)).nonzero()[0]
        if not len(pair):
            return None
        time, body, one_way = time.take(pair), near.body.take(pair), near.one_way.take(pair)

        # How far they overlap on each axis.
        shared = reach.take(pair, 1) - abs(gap.take(pair, 1) - closing.take(pair, 1) * time)
        width = np.maximum(shared[0], shared[1])
        corner = width <= 2 * SLACK
        axis = ((enters[1] >= enters[0]).take(pair) | corner).astype(np.intp)
        facing = side[axis, pair]
        passed: Mask = time < 0
        if np.count_nonzero(passed):
            self.embedded |= bool(np.count_nonzero(passed & ~one_way))
        if np.count_nonzero(corner):  # one that grazes a corner may be on its way out
            passed |= corner & ((gap[1].take(pair) - closing[1].take(pair) * time) * facing < 0)
        if np.count_nonzero(one_way):
            passed |= one_way & (self.boxes.drops[body] | (axis == 0) | (facing < 0))
        # A box that is met only at its corner loses to one that is met on a side at much the same time. That is what
        # lets a body cross a seam, or bounce off it once.
        rank = time + corner * (8 * SLACK) / np.maximum(speed[0], speed[1]).take(pair)
        order = np.lexsort((near.solid.take(pair), -width, rank, body))
        if not len(first := first_of_each(order[~passed.take(order)], body)):
            return None
        time = time.take(first)
        return pair.take(first), axis.take(first), facing.take(first), np.where(time < 1e-200, 0, time)
