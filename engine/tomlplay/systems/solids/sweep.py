"""Moves bodies along their paths, from one contact to the next."""

from typing import NamedTuple

import numpy as np

from tomlplay.arrays import Floats, Indices, Ints, Mask
from tomlplay.systems.solids.boxes import SLACK, Boxes, Near, Paths, first_of_each, flush
from tomlplay.systems.solids.response import Impacts, Response
from tomlplay.systems.solids.slants import Crossings
from tomlplay.systems.tilemap.forms import fitted

BOUNCES = 12  # after this many contacts in one move, a body slides along what it meets until the next
CONTACTS = 16  # and after this many it waits
_STRIDE = 4  # cells that a body crosses between looks at the grid
_STRIDE_COST = 2_000  # the pairs that a round of strides counts as, so that endless rounds meet the limit


class Touch(NamedTuple):
    """A round's contacts."""

    contacts: Impacts
    loose: Mask | None
    """Which are with solid bodies that have yet to move."""
    near: Near
    pair: Indices
    gradient: Floats | None
    """Of the face that each meets, if any is slanted."""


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
        self.pinched: list[int] = []
        """Those of them that a slope was pressing against a moving solid."""
        self._met = np.zeros(count, np.intp)

    def run(self, response: Response) -> None:
        center, step, going = self.center, self.step, self.left > 0
        near, low, high = None, center, center
        while np.count_nonzero(going):
            span = self._horizon()
            end = center + step * span
            first, last = self._bounds(end)
            if near is None or np.count_nonzero((first < low) | (last > high)):  # a slide stays within the last search
                low, high, rows = np.minimum(center, first), np.maximum(center, last), going.nonzero()[0]
                bounds = (low - self.half).take(rows, 1), (high + self.half).take(rows, 1)
                near = self.boxes.near(rows, *bounds, self.paths, riding=self.seconds > 0)
                low, high = low - SLACK, high + SLACK
            else:
                near = near.only(going.take(near.body))
            way = self._way(near, span, response)
            if way is not None and not (len(near.body) and self._meet(near, way, span, response)):
                center[:] = end if way is step else center + way * span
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

    def _meet(self, near: Near, way: Floats, span: Floats, response: Response) -> bool:
        """If any body meets something within its span, take each to its first contact or else to its span's end."""
        step, shift, to_go = way.take(near.body, 1), near.shift, self.left.take(near.body)
        loose = None if self.paths.loose is None else self.paths.loose[near.row] & (near.row >= 0)
        if loose is not None:
            # Another body may yet be stopped short, so count on its move only where the two are closing head on.
            shift, to_go = np.where(loose & (shift * step >= 0), 0, shift), to_go - loose
        place, reach = near.center - shift * to_go, near.half + self.half.take(near.body, 1)
        if not (first := self._first_contacts(near, place - self.center.take(near.body, 1), reach, step - shift, span)):
            return False
        pair, axis, side, time, gradient = first
        body, shift = near.body[pair], shift[axis, pair]
        span[body] = time
        self.center += way * span
        if near.slant is not None:
            place, half = fitted(place, near.half, near.slant, self.center[0].take(near.body), self.half[0, near.body])
            reach = half + self.half.take(near.body, 1)
        self.center[axis, body] = flush(place[axis, pair] + shift * time, reach[axis, pair], side)
        self.left -= span
        contacts = self._impacts(body, axis, side, near.row[pair], near.solid[pair], shift)
        self._respond(Touch(contacts, None if loose is None else loose[pair], near, pair, gradient), response)
        return True

    def _bounds(self, end: Floats) -> tuple[Floats, Floats]:
        """The corners of a box that, with where they are, holds the bodies' centres on their way to `end`."""
        return end, end

    def _way(self, near: Near, span: Floats, response: Response) -> Floats | None:
        """The steps as surfaces bend them, which may shorten `span`. It is None if the round must begin again."""
        return self.step

    def _respond(self, touch: Touch, response: Response) -> None:
        self._deflect(touch.contacts, touch.loose, response)

    def _impacts(self, body: Indices, axis: Indices, side: Floats, row: Indices, solid: Ints, shift: Floats) -> Impacts:
        self._met[body] = met = self._met[body] + 1
        left = self.left[body]
        return Impacts(body, axis, side, row, solid, shift, 1 - left, left * (met < BOUNCES))

    def _deflect(self, contacts: Impacts, loose: Mask | None, response: Response) -> None:
        body, axis, side = contacts[:3]
        met = self._met[body]
        lively = met < BOUNCES
        outward, free = response.deflect(contacts)

        # A solid shoves a body along for as long as it moves, but gives it no speed to keep.
        outward, shove = outward * (self.seconds * lively), -contacts.shift * side
        away = np.maximum(np.where(free & lively, outward, -np.inf), shove)
        if loose is not None:
            away, shove = np.where(loose, outward, away), shove * ~loose
        self.step[axis, body] = -side * away
        stalled = (met >= CONTACTS) | (self.shoved[axis, body] == -side)
        self.shoved[axis, body] = side * (shove > outward)
        if np.count_nonzero(stalled):
            self._stall(body[stalled])

    def _stall(self, body: Indices) -> None:
        self.stalled[body], self.left[body] = True, 0

    def _first_contacts(
        self, near: Near, gap: Floats, reach: Floats, closing: Floats, span: Floats
    ) -> tuple[Indices, Indices, Floats, Floats, Floats | None] | None:
        """For each body that meets something within its span: the pair, axis, side, time and any gradient."""
        side = np.copysign(1.0, np.where(closing, closing, gap))
        ahead, speed = gap * side, abs(closing)
        clear = ahead - reach
        enters = np.where(clear < -SLACK, -np.inf, np.maximum(clear, 1e-300) / speed)
        leaves = (ahead + reach - SLACK) / speed
        time, over = np.maximum(enters[0], enters[1]), np.minimum(leaves[0], leaves[1])
        if crossings := None if near.slant is None else Crossings(near, near.slant, gap, reach, closing):
            time, over = np.maximum(time, crossings.enters), np.minimum(over, crossings.leaves)
        pair = ((time <= span.take(near.body)) & (np.maximum(time, 0) < over)).nonzero()[0]
        if not len(pair):
            return None
        time, body, one_way = time.take(pair), near.body.take(pair), near.one_way.take(pair)

        # How far they overlap on each axis.
        shared = reach.take(pair, 1) - abs(gap.take(pair, 1) - closing.take(pair, 1) * time)
        width = np.maximum(shared[0], shared[1])
        corner = width <= 2 * SLACK
        axis = ((enters[1] >= enters[0]).take(pair) | corner).astype(np.intp)
        facing, gradient = side[axis, pair], None
        if crossings:
            face, gradient = crossings.faces(pair, time)
            slanted = gradient != 0
            axis, facing, corner = axis | slanted, np.where(slanted, face, facing), corner & ~slanted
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
        if crossings:  # of what a body touches already, a floor comes first, and the same one however times round
            touching = rank * np.maximum(speed[0], speed[1]).take(pair) < SLACK / 16
            rank = np.where(touching, -(1.0 + slanted) * ((axis == 1) & (facing > 0)), rank)
        order = np.lexsort((near.solid.take(pair), -width, rank, body))
        if not len(first := first_of_each(order[~passed.take(order)], body)):
            return None
        time, gradient = time.take(first), None if gradient is None else gradient.take(first)
        return pair.take(first), axis.take(first), facing.take(first), np.where(time < 1e-200, 0, time), gradient
