"""One move of every body and solid, after which none overlaps another.

Bodies are swept among solids that keep to their paths, solid bodies first. That fails where a body cannot get out of a
solid's way, or where solid bodies depend on one another's moves. The solids concerned are then *deferred*: they stand
still while the sweep is made again, and afterwards shove their way, which can push rows and carry stacks.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tomlplay.arrays import Floats, Indices, Ints, Mask
from tomlplay.systems.solids.boxes import SLACK, Boxes, Paths, nonzero, overlapping
from tomlplay.systems.solids.climbing import shove_across
from tomlplay.systems.solids.history import LastBoxes
from tomlplay.systems.solids.response import Response
from tomlplay.systems.solids.separation import separate
from tomlplay.systems.solids.shoving import shove
from tomlplay.systems.solids.slope_sweep import SlopeSweep
from tomlplay.systems.solids.sweep import Sweep

_ATTEMPTS = 4  # after so many, every solid is deferred, which cannot fail


@dataclass
class Move:
    """`boxes.center` holds where everything starts, and after `solve` where it ends."""

    boxes: Boxes
    paths: Paths
    """Those of the solids that are no bodies."""
    step: Floats
    """How far each body would go by itself."""
    ground: Ints
    """The id of what carries each body, or 0."""
    seconds: float
    """How long bodies travel by their velocity in this move."""

    def solve(self, last: LastBoxes, before: Response) -> Response:
        boxes, separated = self.boxes, False
        if np.count_nonzero(boxes.half > last.half):  # the sweep would not notice growth into a one-way solid
            separate(boxes, last)
            separated = True
        deferred, attempts = np.zeros(len(boxes.ids), bool), 0
        while True:
            attempt = _Attempt(self, deferred, before.restarted())
            if attempt.embedded and not separated:
                separate(boxes, last)
                separated = True
            elif np.count_nonzero(attempt.conflicts):
                attempts += 1
                deferred = deferred | (attempt.conflicts if attempts < _ATTEMPTS else boxes.solid)
            else:
                break
        boxes.center = attempt.center
        if attempts:
            self._shove(deferred, attempt.response)
        return attempt.response

    def _shove(self, deferred: Mask, response: Response) -> None:
        """The solid bodies make their own moves, and then the other solids make theirs."""
        boxes, count = self.boxes, len(self.boxes.bodies)
        step = np.zeros(boxes.center.shape)
        step[:, :count] = self.step * deferred[:count]
        # They were not swept, so they have yet to find their footing. Until then they follow the ground that they had.
        leaning = step[1, :count] > 0
        response.ground[leaning] = self.ground[leaning]
        shove(boxes, 1, boxes.center[1] + step[1], self.bounds, response)
        for met in response.log:
            leaning[met.contacts.body[(met.contacts.axis == 1) & (met.contacts.side > 0) & ~met.bounced]] = False
        response.ground[leaning] = 0
        shove_across(boxes, boxes.center[0] + step[0], self.bounds, response)
        deferred[:count] = False
        shove(boxes, 1, np.where(deferred, self.paths.end[1], boxes.center[1]), self.bounds, response)
        shove_across(boxes, np.where(deferred, self.paths.end[0], boxes.center[0]), self.bounds, response)

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The least and the most that a solid may push each body's centre to: the field, where `edges` keeps it in."""
        boxes, world = self.boxes, self.boxes.world
        inset = np.where(boxes.roster.fenced, boxes.half, -np.inf)[:, boxes.bodies]
        return inset, np.array([[world.width], [world.height]]) - inset


class _Attempt:
    """The sweeps, with some solids deferred. It stops at the first `conflicts`: more solids that must be."""

    def __init__(self, move: Move, deferred: Mask, response: Response) -> None:
        self.move, self.boxes, self.deferred, self.response = move, move.boxes, deferred, response
        boxes, count = self.boxes, len(move.boxes.bodies)
        self.center = np.where(deferred, boxes.center, move.paths.end)
        self.center[:, :count] = boxes.center[:, :count]
        self.shift = move.paths.shift * ~deferred
        self.carrier = boxes.rows_of(move.ground) if np.count_nonzero(move.ground) else None
        self.conflicts, self.embedded = np.zeros(len(deferred), bool), False
        others = boxes.bodies
        if len(boxes.crates):
            others = others[~boxes.solid[:count]]
            self._sweep_crates(boxes.crates[~deferred[boxes.crates]])
        if len(others) and not np.count_nonzero(self.conflicts):
            self._defer_threats(self._sweep(others, Paths(self.center, self.shift)))

    def _sweep(self, rows: Indices, paths: Paths) -> Indices:
        """Gives the bodies that a moving solid may have run into."""
        move, carrier = self.move, self.carrier
        step = move.step + (0.0 if carrier is None else self.shift.take(carrier, 1) * (carrier >= 0))
        given = self.boxes, paths, rows, step, move.seconds
        sweep = SlopeSweep(*given, pulled=move.step[1] > 0) if self.boxes.steepest else Sweep(*given)
        sweep.run(self.response)
        self.embedded |= sweep.embedded
        self.center[:, rows] = sweep.center.take(rows, 1)
        if paths.loose is not None:
            self.conflicts[sweep.pinched] = True  # it can climb only by lifting its load
        if np.count_nonzero(sweep.shoved):
            low, high = move.bounds
            outside = np.where(sweep.shoved > 0, sweep.center < low - SLACK, sweep.center > high + SLACK)
            sweep.stalled |= nonzero(sweep.shoved * outside)
        return sweep.stalled.nonzero()[0]

    def _sweep_crates(self, crates: Indices) -> None:
        boxes, conflicts = self.boxes, self.conflicts
        loose, heading = np.zeros(len(conflicts), bool), self.shift.copy()
        loose[crates], heading[:, crates] = True, self.move.step[:, crates]
        stalled = self._sweep(crates, Paths(self.center.copy(), heading, loose))
        shift = self.center - boxes.center
        if np.count_nonzero(moved := loose & nonzero(abs(shift) > SLACK)):
            self._defer_dependent(moved, shift)
        elif np.count_nonzero(conflicts):
            self.center[:, conflicts] = boxes.center[:, conflicts]
        # The deferred stand still, so they are in the way of whatever moves, and of what carries them.
        self._defer_threats(np.concatenate((stalled, ((conflicts | self.deferred)[: len(boxes.bodies)]).nonzero()[0])))
        self.shift[:, crates] = shift[:, crates]

    def _defer_dependent(self, moved: Mask, shift: Floats) -> None:
        """Solid bodies took one another to stand still. Defer those for which that was wrong."""
        boxes, conflicts = self.boxes, self.conflicts
        for met in self.response.log:
            body, axis, side, row, _, counted_on, elapsed, _, _ = met.contacts
            riding = (axis == 1) & (side > 0) & (elapsed < SLACK)
            phantom = (row >= 0) & moved[row] & ~riding & (counted_on == 0) & (shift[axis, row] * side > SLACK)
            conflicts[row[phantom]] = conflicts[body[phantom]] = True
        ground = np.where(self.deferred[: len(boxes.bodies)], self.move.ground, self.response.ground)
        under = boxes.rows_of(ground[boxes.crates])
        conflicts[under[moved[under] & (under >= 0)]] = True
        center, half = self.center.take(boxes.crates, 1), boxes.half.take(boxes.crates, 1)
        near = boxes.near(boxes.crates, center - half, center + half, Paths(self.center, np.zeros(shift.shape)))
        near = near.only((near.row >= 0) & (near.row < len(boxes.bodies)))
        before = near._replace(center=boxes.center[:, near.row])
        gap, reach = boxes.apart(before)
        stops = np.where(near.one_way, boxes.beneath(before), ~overlapping(gap, reach))
        entered = stops & overlapping(near.center - self.center[:, near.body], reach)
        conflicts[near.row[entered]] = conflicts[near.body[entered]] = True
        conflicts &= ~self.deferred
        self.center[:, conflicts] = boxes.center[:, conflicts]

    def _defer_threats(self, bodies: Indices) -> None:
        """Defer the moving solids whose paths touch these bodies, which will not get out of the way."""
        if len(bodies) and np.count_nonzero(self.shift):
            center, half = self.center.take(bodies, 1), self.boxes.half.take(bodies, 1)
            near = self.boxes.near(bodies, center - half, center + half, Paths(self.center, self.shift), riding=True)
            rows = near.row[near.row >= 0]
            self.conflicts[rows[nonzero(self.shift[:, rows])]] = True
