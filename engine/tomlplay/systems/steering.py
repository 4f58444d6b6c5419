"""Heading for a target, or away from it."""

from typing import Annotated, Any

import numpy as np

from tomlplay import (
    App,
    Between,
    Component,
    Entity,
    Fault,
    Flag,
    Group,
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
    target: Entity | None = None
    """One entity to chase, or with `away` to flee from, for as long as it lives."""
    point: Vector = (0, 0)
    """The place to head for when `toward`, `away` and `target` name nothing."""
    speed: Annotated[Number, Between(0)] = 100
    """Pixels per second."""
    acceleration: Annotated[Number, Between(0)] = 0
    """The most that the velocity changes in a second. At 0 it changes at once."""
    turn: Annotated[Number, Between(0)] = 0
    """The most that the heading changes in a second, in degrees. At 0 there is no limit."""
    range: Annotated[Number, Between(0)] = 0
    """Ignores a target further away than this, in pixels. At 0 there is no limit."""
    stop: Annotated[Number, Between(0)] = 0
    """Comes to rest this far from what it chases, in pixels."""
    spacing: Annotated[Number, Between(0)] = 0
    """Makes a crowd spread out: each one leans away from the side where more are within about this many pixels."""
    active: Flag = True
    """Whether it steers at all."""

    @classmethod
    def check(cls, given: dict[str, Any]) -> None:
        if given.get("toward") and given.get("away"):
            raise Fault("`steer` takes `toward` or `away`, not both", hint="a rule can switch from one to the other")


def steer(world: World) -> None:
    tables = world.tables(Steer, Velocity)
    crowds = _Crowds(world, tables)
    for table in tables:
        _steer_table(world, table, crowds)


def _steer_table(world: World, table: Group, crowds: "_Crowds") -> None:
    settings, (x, y), (now_x, now_y) = table.view(Steer), table.view(Position).value, table.view(Velocity).value
    across, down, steering = _to_targets(world, table)
    distance = _length(across, down)
    if (reach := settings.range).any():
        steering &= (reach <= 0) | (distance <= reach)

    speed = np.clip((distance - settings.stop) / world.dt, 0, settings.speed)  # never past the target
    if (fleeing := settings.away != "").any():
        speed = np.where(fleeing, -settings.speed, speed)
        across[fleeing & (distance <= _TINY)] = -_TINY  # on the very spot, any way out will do
    speed /= distance
    across *= speed
    down *= speed
    if settings.spacing.any():
        lean_x, lean_y = crowds.lean(x, y, settings.spacing)
        across += lean_x * settings.speed
        down += lean_y * settings.speed
        _shorten(across, down, settings.speed)
    if len(rows := (settings.turn > 0).nonzero()[0]):
        limit = settings.turn[rows] * world.dt
        across[rows], down[rows] = _turned(now_x[rows], now_y[rows], across[rows], down[rows], limit)
    if (gradual := settings.acceleration > 0).any():
        change_x, change_y = across - now_x, down - now_y
        _shorten(change_x, change_y, settings.acceleration * world.dt)
        np.add(now_x, change_x, out=across, where=gradual)
        np.add(now_y, change_y, out=down, where=gradual)
    np.copyto(now_x, across, where=steering)
    np.copyto(now_y, down, where=steering)


def _to_targets(world: World, table: Group) -> tuple[Any, Any, Any]:
    """The way from each entity to its target, and a mask of those that have one."""
    settings: Any = table.view(Steer)
    x, y = table.view(Position).value
    goal_x, goal_y, found = settings.point.x.copy(), settings.point.y.copy(), settings.target == 0
    for names in settings.toward, settings.away:
        for prefab, rows in names.distinct():
            if prefab:
                goal_x[rows], goal_y[rows], found[rows] = _nearest(world, table[rows], prefab)
    if len(rows := settings.target.nonzero()[0]):
        targets, alive = world.find(settings.target[rows])
        rows = rows[alive]
        goal_x[rows], goal_y[rows] = targets.view(Position).value
        found[rows] = True
    goal_x -= x
    goal_y -= y
    return goal_x, goal_y, found & settings.active


def _nearest(world: World, seekers: Group, prefab: str) -> tuple[Any, Any, Any]:
    """For each seeker, where the nearest other entity of a prefab is, and whether there is one."""
    targets = world.group(prefab).by_id()
    if not len(targets):
        return 0.0, 0.0, False
    x, y = targets.view(Position).value
    if len(targets) == 1:
        return x.item(), y.item(), seekers.ids != targets.ids.item()
    own_x, own_y = seekers.view(Position).value
    rows = spatial.nearest(x, y, own_x, own_y, world.run.count_pairs)
    if len(selves := (targets.ids[rows] == seekers.ids).nonzero()[0]):
        rows[selves] = _nearest_other(world, x, y, rows[selves])
    return x[rows], y[rows], True


def _nearest_other(world: World, x: Any, y: Any, rows: Any) -> Any:
    """The nearest other point to some of the points.

    Any other row differs from a row in some binary digit, so for each digit the two halves search one another.
    """
    best, least, every = rows.copy(), np.full(len(rows), np.inf), np.arange(len(x))
    for digit in range((len(x) - 1).bit_length()):
        for side in 0, 1:
            asking, others = (rows >> digit & 1 == side).nonzero()[0], every[every >> digit & 1 != side]
            own_x, own_y = x[rows[asking]], y[rows[asking]]
            found = others[spatial.nearest(x[others], y[others], own_x, own_y, world.run.count_pairs)]
            distance = _length(x[found] - own_x, y[found] - own_y)
            nearer = distance < least[asking]
            best[asking[nearer]], least[asking[nearer]] = found[nearer], distance[nearer]
    return best


class _Crowds:
    """How many of the entities that keep their distance are in each square of a grid, for each spacing."""

    def __init__(self, world: World, tables: list[Group]) -> None:
        self._world = world
        self._tables = tables
        self._counts: dict[float, Any] = {}

    def lean(self, x: Any, y: Any, spacing: Any) -> tuple[Any, Any]:
        """A push away from the more crowded side."""
        lean_x, lean_y, last = np.zeros(len(x)), np.zeros(len(x)), _CROWD_SIDE**2 - 1
        for side, rows in _by_square_size(spacing):
            counts, squares = self._count(side), self._squares(x[rows], y[rows], side)
            for lean, step in (lean_x, 1), (lean_y, _CROWD_SIDE):
                lean[rows] = (counts.take(squares - step & last) - counts.take(squares + step & last)) * _CROWD_PUSH
        return lean_x, lean_y

    def _count(self, side: float) -> Any:
        if side not in self._counts:
            parts = []
            for table in self._tables:
                if (spaced := table.view(Steer).spacing > 0).any():
                    x, y = table[slice(None) if spaced.all() else spaced].view(Position).value
                    parts.append(self._squares(x, y, side))
            self._counts[side] = np.bincount(np.concatenate(parts), minlength=_CROWD_SIDE**2)
        return self._counts[side]

    def _squares(self, x: Any, y: Any, side: float) -> Any:
        shift_x, shift_y = self._world.random("crowd", 2)  # a grid that stood still would show in the crowd's shape
        column, row = np.floor(x / side + shift_x).astype(np.int64), np.floor(y / side + shift_y).astype(np.int64)
        return row * _CROWD_SIDE + column & _CROWD_SIDE**2 - 1


def _by_square_size(spacing: Any) -> list[tuple[float, Any]]:
    """The rows for each size of square. Spacings are rounded to four sizes an octave, so that there are few grids."""
    alike = not (spacing != spacing[0]).any()
    fraction, octave = np.frexp(np.clip(spacing[:1] if alike else spacing, 1, 4096))
    sides = np.ldexp(np.rint(fraction * 8) / 8, octave)
    if alike:
        return [(sides.item(), slice(None))] if spacing[0] > 0 else []
    sides[spacing <= 0] = 0
    return [(side, (sides == side).nonzero()[0]) for side in np.unique(sides).tolist() if side]


def _turned(now_x: Any, now_y: Any, x: Any, y: Any, limit: Any) -> tuple[Any, Any]:
    """Vectors as long as (x, y), and as near its direction as turning by `limit` degrees from `now` allows."""
    sine, cosine = exact.sincos(np.minimum(limit, 180))
    now, wanted = _length(now_x, now_y), _length(x, y)
    too_far = (now_x * x + now_y * y < cosine * now * wanted) & (now > _TINY) & (wanted > _TINY)
    sine = np.where(now_x * y < now_y * x, -sine, sine)
    scale = wanted / now
    turned_x, turned_y = (now_x * cosine - now_y * sine) * scale, (now_x * sine + now_y * cosine) * scale
    return np.where(too_far, turned_x, x), np.where(too_far, turned_y, y)


def _length(x: Any, y: Any) -> Any:
    squared = x * x
    squared += y * y
    return np.maximum(np.sqrt(squared, out=squared), _TINY, out=squared)


def _shorten(x: Any, y: Any, limit: Any) -> None:
    share = np.minimum(limit / _length(x, y), 1)
    x *= share
    y *= share


def plugin(app: App) -> None:
    app.add_component("steer", Steer)
    app.add_system(Phase.FORCES, steer, needs=Steer)
