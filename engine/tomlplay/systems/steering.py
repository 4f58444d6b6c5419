"""Heading for a target, or away from it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np

from tomlplay import (
    App,
    Component,
    Fault,
    Flag,
    Group,
    Names,
    Number,
    Phase,
    Position,
    PrefabName,
    Vector,
    Velocity,
    World,
    exact,
    spatial,
)
from tomlplay.arrays import Floats, Indices, Ints, Mask, Selector
from tomlplay.fields import SPARSE, Between, Reference
from tomlplay.systems.collider import extents
from tomlplay.systems.solids.components import Body
from tomlplay.systems.tilemap import Tilemap, guiding
from tomlplay.systems.tilemap.grid import TileGrid
from tomlplay.systems.tilemap.state import needed_grid

_CROWD = 200  # seekers; for fewer, measuring every distance is quicker
_TINY = 1e-12  # stands in for a length of zero, so that there is no dividing by it
_CROWD_SIDE = 256  # squares across the grid that counts a crowd; places further apart than that share squares
_CROWD_PUSH = 0.6  # of its speed, for each entity more on one side of it than on the other


class Steer(Component):
    """Sets an entity's velocity so that it chases something or flees from it.

    While there is no target in range, the velocity is left alone.
    """

    requires = (Velocity,)

    toward: PrefabName = ""
    """Chases the nearest entity of this prefab."""
    away: PrefabName = ""
    """Flees from the nearest entity of this prefab."""
    target: Reference = None
    """One entity to chase, or with `away` to flee from, for as long as it lives."""
    point: Vector = (0, 0)
    """The place to head for when `toward`, `away` and `target` name nothing."""
    speed: Annotated[Number, Between(0)] = 100
    """Pixels per second."""
    acceleration: Annotated[Number, Between(0)] = 0
    """The most that the velocity changes in a second. At 0 it changes at once."""
    turn_rate: Annotated[Number, Between(0)] = 0
    """The most that the heading changes in a second, in degrees. At 0 there is no limit."""
    range: Annotated[Number, Between(0)] = 0
    """Ignores a target further away than this, in pixels. At 0 there is no limit."""
    stop: Annotated[Number, Between(0)] = 0
    """Comes to rest this far from what it chases, in pixels."""
    spacing: Annotated[Number, Between(0)] = 0
    """Makes a crowd spread out: each one leans away from the side where more are within about this many pixels."""
    around_walls: Annotated[Flag, SPARSE] = False
    """Chases by a shortest way round the map's solid tiles, and waits while there is none. Fleeing is not changed."""
    enabled: Flag = True
    """Whether it steers at all."""

    @classmethod
    def check(cls, given: Mapping[str, object]) -> None:
        if given.get("toward") and given.get("away"):
            raise Fault("`steer` takes `toward` or `away`, not both", hint="a rule can switch from one to the other")


class _Table(NamedTuple):
    """One table's columns. From `point` on, they are Steer's."""

    ids: Ints
    position: tuple[Floats, ...]
    velocity: tuple[Floats, ...]
    point: tuple[Floats, ...]
    toward: Names
    away: Names
    target: Ints
    speed: Floats
    acceleration: Floats
    turn_rate: Floats
    range: Floats
    stop: Floats
    spacing: Floats
    around_walls: Mask
    enabled: Mask


def steer(world: World) -> None:
    tables = world.cached(_tables, Steer)
    crowds = _Crowds(world, tables)
    for table in tables:
        _steer_table(world, table, crowds)


def _tables(world: World) -> list[_Table]:
    return [
        _Table(
            Group.of(settings).ids,
            tuple(position.value),
            tuple(velocity.value),
            tuple(settings.point),
            *(getattr(settings, name) for name in _Table._fields[4:]),
        )
        for settings, position, velocity in world.query(Steer, Position, Velocity)
    ]


def _steer_table(world: World, table: _Table, crowds: "_Crowds") -> None:
    if not np.count_nonzero(table.enabled):
        return
    now_x, now_y = table.velocity
    across, down, steering = _to_targets(world, table)
    distance = _length(across, down)
    if _any(table.range):
        steering &= (table.range <= 0) | (distance <= table.range)

    speed = np.minimum(np.maximum((distance - table.stop) / world.dt, 0.0), table.speed)  # never past the target
    snug = None
    if np.count_nonzero(table.around_walls) and world.settings(Tilemap):
        rows, leg, beyond, snug = _detours(world, table, across, down, steering)
        across[rows], down[rows] = leg
        distance[rows] = length = _length(*leg)
        ahead = np.minimum(length + beyond - table.stop[rows], length)  # never past a turning
        speed[rows] = np.minimum(np.maximum(ahead / world.dt, 0.0), table.speed[rows])
    if np.count_nonzero(table.away.codes):
        fleeing = table.away != ""
        speed = np.where(fleeing, -table.speed, speed)
        across[fleeing & (distance <= _TINY)] = -_TINY  # on the very spot, any way out will do
    speed /= distance
    across *= speed
    down *= speed
    wanted = None if snug is None else (across[snug], down[snug])
    if _any(table.spacing):
        lean_x, lean_y = crowds.lean(table)
        across += lean_x * table.speed
        down += lean_y * table.speed
        _shorten(across, down, table.speed)
    if len(rows := (table.turn_rate > 0.0).nonzero()[0]):
        limit = table.turn_rate[rows] * world.dt
        across[rows], down[rows] = _turned(now_x[rows], now_y[rows], across[rows], down[rows], limit)
    if np.count_nonzero(gradual := table.acceleration > 0.0):
        change_x, change_y = across - now_x, down - now_y
        _shorten(change_x, change_y, table.acceleration * world.dt)
        np.putmask(across, gradual, now_x + change_x)
        np.putmask(down, gradual, now_y + change_y)
    if wanted:
        across[snug], down[snug] = wanted
    np.putmask(now_x, steering, across)
    np.putmask(now_y, steering, down)


def _any(numbers: Floats) -> bool:
    return bool(np.count_nonzero(numbers != 0.0))


def _to_targets(world: World, table: _Table) -> tuple[Floats, Floats, Mask]:
    """The way from each entity to its target, and a mask of those that have one."""
    x, y = table.position
    goal_x, goal_y, found = table.point[0].copy(), table.point[1].copy(), np.logical_not(table.target)
    for names in table.toward, table.away:
        for prefab, rows in names.distinct():
            if prefab:
                goal_x[rows], goal_y[rows], found[rows] = _nearest(world, x[rows], y[rows], table.ids[rows], prefab)
    if np.count_nonzero(table.target):
        aiming = table.target.nonzero()[0]
        targets, alive = world.find(table.target[aiming])
        aiming = aiming[alive]
        goal_x[aiming], goal_y[aiming] = targets.view(Position).value
        found[aiming] = True
    goal_x -= x
    goal_y -= y
    return goal_x, goal_y, found & table.enabled


class _Detours(NamedTuple):
    rows: Indices
    """Those that have a wall in their way."""
    leg: Floats
    """The next stretch of the way of each, as a row for x and a row for y."""
    beyond: Floats
    """The pixels that are left after it."""
    snug: Indices
    """The rows of bodies that have no room to swing wide or to lean."""


def _detours(world: World, table: _Table, across: Floats, down: Floats, steering: Mask) -> _Detours:
    grid, rows = needed_grid(world), (steering & table.around_walls & (table.away == "")).nonzero()[0]
    walls, (x, y) = grid.walls(world.count_combinations), (axis[rows] for axis in table.position)
    place, target = grid.in_cells(x, y), grid.in_cells(x + across[rows], y + down[rows])
    chasers = world.find(table.ids[rows])[0]
    half = _half_sizes(chasers, grid)
    snug = rows[guiding.is_snug(walls, place, half) & chasers.has(Body)]
    hindered = ~guiding.has_free_run(walls, place, half, target)
    rows, place, half, target = rows[hindered], place[:, hindered], half[:, hindered], target[:, hindered]
    end, beyond, alone = place.copy(), np.zeros(len(rows)), np.ones(len(rows), bool)
    for prefab, _ in table.toward.distinct() if len(rows) else ():
        if prefab and len(targets := world.group(prefab).by_id()):
            ids = table.ids[rows]  # one that is of the prefab itself would be its own nearest
            sharing = (table.toward == prefab)[rows] & (table.target[rows] == 0) & ~np.isin(ids, targets.ids)
            if sharing.any():
                places = grid.in_cells(*targets.view(Position).value)
                leg = guiding.legs_to_nearest(walls, place[:, sharing], half[:, sharing], places)
                end[:, sharing], beyond[sharing], alone[sharing] = *leg, False
    if alone.any():
        end[:, alone], beyond[alone] = guiding.legs_to_own(walls, place[:, alone], half[:, alone], target[:, alone])
    return _Detours(rows, (end - place) * grid.cell, beyond * grid.cell.mean(), snug)


def _half_sizes(chasers: Group, grid: TileGrid) -> Floats:
    """In cells. What is no body fits through any gap."""
    half = np.zeros((2, len(chasers)))
    if len(chasers):
        half[0], half[1] = extents(chasers)
        half /= 2 * grid.cell
        np.minimum(half, 0.5, out=half, where=~chasers.has(Body))
    return half


def _nearest(
    world: World, own_x: Floats, own_y: Floats, own_ids: Ints, prefab: str
) -> tuple[Floats | float, Floats | float, Mask | bool]:
    """For each seeker, where the nearest other entity of a prefab is, and whether there is one."""
    targets = world.group(prefab)
    if not len(targets):
        return 0.0, 0.0, False
    if len(targets) == 1:
        return *targets.view(Position).value, own_ids != targets.ids
    targets = targets.by_id()
    x, y = targets.view(Position).value
    ids, rows = targets.ids, np.full(len(own_ids), -1)
    if len(own_ids) > _CROWD and ids[ids[:-1].searchsorted(own_ids[0])] == own_ids[0]:  # they seek their own kind
        rows = spatial.nearest_close_by((x, y), (own_x, own_y), lambda i, j: own_ids.take(i) != ids.take(j), ties=False)
    if len(left := (rows < 0).nonzero()[0]):
        rows[left] = spatial.nearest(x, y, own_x[left], own_y[left], world.count_pairs)
    if len(selves := (ids[rows] == own_ids).nonzero()[0]):
        rows[selves] = _nearest_other(world, x, y, rows[selves])
    return x[rows], y[rows], True


def _nearest_other(world: World, x: Floats, y: Floats, rows: Indices) -> Indices:
    """The nearest other point to some of the points.

    Any other row differs from a row in some binary digit, so for each digit the two halves search one another.
    """
    best, least, every = rows.copy(), np.full(len(rows), np.inf), np.arange(len(x))
    for digit in range((len(x) - 1).bit_length()):
        for side in 0, 1:
            asking, others = (rows >> digit & 1 == side).nonzero()[0], every[every >> digit & 1 != side]
            own_x, own_y = x[rows[asking]], y[rows[asking]]
            found = others[spatial.nearest(x[others], y[others], own_x, own_y, world.count_pairs)]
            distance = _length(x[found] - own_x, y[found] - own_y)
            nearer = distance < least[asking]
            best[asking[nearer]], least[asking[nearer]] = found[nearer], distance[nearer]
    return best


class _Crowds:
    """How many of the entities that keep their distance are in each square of a grid, for each spacing."""

    def __init__(self, world: World, tables: list[_Table]) -> None:
        self._world = world
        self._tables = tables
        self._grids: dict[float, tuple[Indices, dict[int, Ints]]] = {}

    @cached_property
    def _shift(self) -> Floats:
        shift: Floats = self._world.random("crowd", 2)  # a grid that stood still would show in the crowd's shape
        return shift

    def lean(self, table: _Table) -> Floats:
        """A push away from the more crowded side, as a row for x and a row for y."""
        leans = np.zeros((2, len(table.ids)))
        for side, rows in _by_square_size(table.spacing):
            counts, squares = self._grid(side)
            own = squares[id(table)][rows]
            for axis, step in enumerate((1, _CROWD_SIDE)):
                more = counts.take(own - step, mode="wrap") - counts.take(own + step, mode="wrap")
                leans[axis][rows] = more * _CROWD_PUSH
        return leans

    def _grid(self, side: float) -> tuple[Indices, dict[int, Ints]]:
        """The count in each square, and the squares of each table's entities."""
        if side not in self._grids:
            squares, counted = {}, []
            for table in self._tables:
                if count := np.count_nonzero(spaced := table.spacing > 0.0):
                    x, y = table.position
                    column = np.floor(x / side + self._shift[0]).astype(np.int64)
                    row = np.floor(y / side + self._shift[1]).astype(np.int64)
                    own = squares[id(table)] = row * _CROWD_SIDE + column & _CROWD_SIDE**2 - 1
                    counted.append(own if count == len(own) else own[spaced])
            self._grids[side] = np.bincount(np.concatenate(counted), minlength=_CROWD_SIDE**2), squares
        return self._grids[side]


def _by_square_size(spacing: Floats) -> list[tuple[float, Selector]]:
    """The rows for each size of square. Spacings are rounded to four sizes an octave, so that there are few grids."""
    alike = not np.count_nonzero(spacing != spacing[0])
    bits = np.minimum(np.maximum(spacing[:1] if alike else spacing, 1.0), 4096.0).view(np.int64)
    sides = ((bits + (bits >> 50 & 1) + (1 << 49) - 1) >> 50 << 50).view(np.float64)  # keeps two bits of the fraction
    if alike:
        return [(sides.item(), slice(None))] if spacing[0] > 0 else []
    sides *= spacing > 0.0
    return [(side, (sides == side).nonzero()[0]) for side in np.unique(sides).tolist() if side]


def _turned(now_x: Floats, now_y: Floats, x: Floats, y: Floats, limit: Floats) -> tuple[Floats, Floats]:
    """Vectors as long as (x, y), and as near its direction as turning by `limit` degrees from `now` allows."""
    sine, cosine = exact.sincos(np.minimum(limit, 180))
    now, wanted = _length(now_x, now_y), _length(x, y)
    too_far = (now_x * x + now_y * y < cosine * now * wanted) & (now > _TINY) & (wanted > _TINY)
    sine = np.where(now_x * y < now_y * x, -sine, sine)
    scale = wanted / now
    turned_x, turned_y = (now_x * cosine - now_y * sine) * scale, (now_x * sine + now_y * cosine) * scale
    return np.where(too_far, turned_x, x), np.where(too_far, turned_y, y)


def _length(x: Floats, y: Floats) -> Floats:
    squared = x * x
    squared += y * y
    return np.maximum(np.sqrt(squared, out=squared), _TINY, out=squared)


def _shorten(x: Floats, y: Floats, limit: Floats) -> None:
    share = np.minimum(limit / _length(x, y), 1)
    x *= share
    y *= share


def plugin(app: App) -> None:
    app.add_component("steer", Steer)
    app.add_system(Phase.FORCES, steer, needs=Steer)
