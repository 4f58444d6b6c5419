"""What the last move left, which tells travel from a jump, and a box that grew from one that was put there."""

import numpy as np

from tomlplay.arrays import Floats, Ints, Mask
from tomlplay.systems.indexing import rows_among
from tomlplay.systems.solids.boxes import SLACK, Boxes, Paths, nonzero, vectors
from tomlplay.systems.solids.components import Solid

_SHORT_STEP = 32.0  # pixels; a change of position up to this, or up to the box's own size, is travel


class LastBoxes:
    """The boxes as they were left, in the roster's order. It repeats earlier state, so the hash leaves it out."""

    def __init__(self) -> None:
        self.ids: Ints = np.empty(0, np.int64)
        self.center: Floats = np.empty((2, 0))
        self.half: Floats = np.empty((2, 0))
        self.lag: Floats = np.empty((2, 0))
        """The way from each to where it has been sent, if it has yet to get there."""
        self.velocity: Floats = np.empty((2, 0))
        self.gain: Floats = np.empty((2, 0))
        """The velocity that each gained before the last move. These two are kept up only while some body bounces."""
        self.pressed: Floats = np.empty((2, 0))
        """`Body.pressing` as it was before this tick."""


def last_boxes(boxes: Boxes) -> LastBoxes:
    """The record, with a column for each of these boxes. A newcomer has been where it is."""
    last = boxes.world.resource(LastBoxes)
    if last.ids is boxes.ids or np.array_equal(last.ids, boxes.ids):
        last.ids = boxes.ids
        return last
    solid, zeros = boxes.group.view(Solid), np.zeros(boxes.center.shape)
    center = np.where(boxes.solid & solid.seen, vectors(solid.seen_at), boxes.center)
    present = {"center": center, "half": boxes.half} | dict.fromkeys(("lag", "velocity", "gain", "pressed"), zeros)
    rows = rows_among(last.ids, last.ids.argsort(), boxes.ids) if len(last.ids) else np.full(len(boxes.ids), -1)
    known = (rows >= 0).nonzero()[0]
    for name, values in present.items():
        values = values.copy()
        values[:, known] = getattr(last, name).take(rows[known], 1)
        setattr(last, name, values)
    last.ids = boxes.ids
    return last


def is_short(step: Floats, boxes: Boxes) -> Mask:
    """Whether each box's change of position is small enough to count as travel."""
    within = abs(step) <= np.maximum(2 * boxes.half, _SHORT_STEP)
    short: Mask = within[0] & within[1]
    return short


def solid_paths(boxes: Boxes, last: LastBoxes) -> Paths:
    """How the solids that are no bodies have travelled since the last move: by their velocity, or by a short step."""
    end, moved = boxes.center, boxes.moved
    travelled = end - last.center
    stepped = abs(travelled - moved) > SLACK
    stepped[:, : len(boxes.bodies)] = False
    if np.count_nonzero(stepped):
        steady = is_short(travelled - moved, boxes) | is_short(travelled - moved - last.lag, boxes)
        steady |= ~nonzero(travelled)  # then `moved` is a path that has been reviewed already
        moved = np.where(stepped & steady & boxes.group.view(Solid).seen, travelled, moved)
    shift = moved * boxes.solid
    shift[:, : len(boxes.bodies)] = 0
    return Paths(end, shift)


def carriers_steps(boxes: Boxes, last: LastBoxes) -> Floats:
    """The short step by which a rule or a grid has moved each solid body from under a rider, and 0 for other bodies."""
    step = boxes.center - last.center
    under = boxes.rows_of(boxes.ground[~nonzero(step)[boxes.bodies]])
    carries = np.zeros(len(boxes.ids), bool)
    carries[under[under >= 0]] = True
    return (step * (carries & (is_short(step, boxes) | is_short(step - last.lag, boxes))))[:, boxes.bodies]


def steady_gain(boxes: Boxes, last: LastBoxes, velocity: Floats) -> Floats:
    """The velocity that each body has gained alike in two ticks running, as from gravity that a rule gives."""
    bodies = slice(len(boxes.bodies))
    gain = velocity - last.velocity[:, bodies]
    steady = (abs(gain - last.gain[:, bodies]) <= SLACK) & (abs(gain) > 1000 * SLACK)
    last.gain[:, bodies] = gain
    return gain * steady
