"""Leads chasers round solid tiles. Vectors are arrays of two rows, x and y, measured in cells from the map's corner."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tomlplay.arrays import Floats, Indices, Mask
from tomlplay.systems.tilemap.model import cells_by_value
from tomlplay.systems.tilemap.search import FAR, STRAIGHT
from tomlplay.systems.tilemap.walls import CALL_COST, Footprint, Walls

_SLACK = 1e-9  # cells by which a box may overlap a wall, from rounding
_SNUG = 0.125  # cells of room on each side
_NEIGHBOURS = np.array([[1, 0, -1, 0, 1, -1, -1, 1], [0, 1, 0, -1, 1, 1, -1, -1]])
_GROUP_COST = 5 * CALL_COST


class Leg(NamedTuple):
    """The next stretch of each chaser's way."""

    end: Floats
    """Where to head. For one that has no way, where it is."""
    beyond: Floats
    """How far it is from there to the target, in cells."""


def has_free_run(walls: Walls, place: Floats, half: Floats, end: Floats) -> Mask:
    """Whether there is no wall in the box that holds a chaser both where it is and where it is going."""
    low = np.floor(np.minimum(place, end) - half + _SLACK)
    high = np.ceil(np.maximum(place, end) + half - _SLACK)
    free: Mask = walls.within(*low, *np.maximum(high, low + 1)) == 0
    return free


def is_snug(walls: Walls, place: Floats, half: Floats) -> Mask:
    """Whether a chaser is beside a wall, and so nearly fills the gaps that it takes that any drift would snag it."""
    filling = (np.ceil(2 * half - _SLACK) / 2 - half < _SNUG).any(axis=0)
    snug: Mask = filling & (half > 0).all(axis=0) & ~has_free_run(walls, place, half + _SNUG, place)
    return snug


def legs_to_nearest(walls: Walls, place: Floats, half: Floats, targets: Floats) -> Leg:
    """For chasers that all make for whichever of some targets is nearest by the way. One search serves each size."""
    leg, targets = Leg(place.copy(), np.zeros(place.shape[1])), _within_reach(walls, targets)
    for rows, footprint in _by_footprint(walls, half):
        leg.end[:, rows], leg.beyond[rows] = _legs(walls, place[:, rows], half[:, rows], footprint, targets)
    return leg


def legs_to_own(walls: Walls, place: Floats, half: Floats, targets: Floats) -> Leg:
    """For chasers that each have a target. Those whose targets are in one cell share a search."""
    targets = _within_reach(walls, targets)
    leg, (column, row) = Leg(place.copy(), np.zeros(place.shape[1])), _cells(walls, targets)
    cells = row * walls.solid.shape[1] + column
    for sized, footprint in _by_footprint(walls, half):
        for rows in map(sized.take, cells_by_value(cells[sized]).values()):
            own = targets[:, rows]
            leg.end[:, rows], leg.beyond[rows] = _legs(walls, place[:, rows], half[:, rows], footprint, own[:, :1], own)
    return leg


def _within_reach(walls: Walls, targets: Floats) -> Floats:
    """A target in the open part of a wall's cell is sought at the nearest point of an open cell beside that."""
    if not walls.parts:
        return targets
    cells, targets = np.floor(targets), targets.copy()
    rows = (walls.at(*cells) & ~walls.parts.whole.at(*cells)).nonzero()[0]
    beside = cells[:, rows, None] + _NEIGHBOURS[:, None]
    points = targets[:, rows, None].clip(beside + _SNUG, beside + 1 - _SNUG)
    distances = np.where(walls.at(*beside), np.inf, np.square(points - targets[:, rows, None]).sum(axis=0))
    targets[:, rows] = points[:, np.arange(len(rows)), distances.argmin(axis=1)]
    return targets


def _by_footprint(walls: Walls, half: Floats) -> Iterator[tuple[Indices, Footprint]]:
    across, down = np.ceil(2 * half - _SLACK).clip(1, _extent(walls)).astype(np.intp)
    for rows in cells_by_value(across * (walls.solid.shape[0] + 1) + down).values():
        yield rows, (across.item(rows[0]), down.item(rows[0]))


def _legs(
    walls: Walls, place: Floats, half: Floats, footprint: Footprint, targets: Floats, aims: Floats | None = None
) -> Leg:
    """`aims` has each chaser's own point in the cell of the one target."""
    columns, middle = walls.solid.shape[1], np.array(footprint)[:, None] / 2
    walls.count(_GROUP_COST + place.shape[1] + targets.shape[1] * footprint[0] * footprint[1])
    graph = walls.graph(footprint, diagonal=True)
    goals, owners = _goals(walls, graph.is_open, targets, footprint)
    own = _cells(walls, place - middle + 0.5)
    cells = own[1] * columns + own[0]
    onward, left = walls.search(graph, tuple(goals.tolist())).onward(cells, walls.count)
    ahead = np.array(np.divmod(onward, columns)[::-1])
    end = ahead + middle

    # One that would catch on a corner first lines up with its own cell, which nothing can be in the way of.
    catching = ~has_free_run(walls, place, half, end) & graph.is_open[cells]
    lined_up = np.where((ahead == own) | (ahead != own).all(axis=0), own + middle, place)
    catching &= (abs(lined_up - place) > _SLACK).any(axis=0)
    end = np.where(catching, lined_up, end)
    beyond = left / STRAIGHT + catching + 0.5  # the target is somewhere in its cell
    if len(arrived := ((onward == cells) & (left == 0)).nonzero()[0]):
        aim = targets[:, owners[goals.searchsorted(cells[arrived])]] if aims is None else aims[:, arrived]
        center, room = own[:, arrived] + middle, np.maximum(middle - half[:, arrived], 0)
        end[:, arrived], beyond[arrived] = aim.clip(center - room, center + room), 0  # as near as its cells allow
    return Leg(np.where(left == FAR, place, end), np.where(left == FAR, 0, beyond))


def _goals(walls: Walls, is_open: Mask, targets: Floats, footprint: Footprint) -> tuple[Indices, Indices]:
    """The open places at which a footprint covers a target, in order, and the first such target of each."""
    column, row = _cells(walls, targets)[:, :, None, None]
    column, row = np.maximum(column - np.arange(footprint[0]), 0), np.maximum(row - np.arange(footprint[1])[:, None], 0)
    goals, firsts = np.unique(row * walls.solid.shape[1] + column, return_index=True)
    return goals[is_open[goals]], firsts[is_open[goals]] // (footprint[0] * footprint[1])


def _extent(walls: Walls) -> Indices:
    return np.array(walls.solid.shape[::-1])[:, None]


def _cells(walls: Walls, points: Floats) -> Indices:
    """The column and row of each point, or of the nearest cell if it is off the map."""
    cells: Indices = points.clip(0, _extent(walls) - 1).astype(np.intp)
    return cells
