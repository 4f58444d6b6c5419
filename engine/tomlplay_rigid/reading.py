"""Reads from a scene what its simulation should hold at the start of a tick."""

import math

import numpy as np

from tomlplay import Group, Position, Velocity, World
from tomlplay.arrays import Array, Floats, Indices, Ints, Mask
from tomlplay.components import Acceleration, Collider, Edges, Spin, tile_shapes
from tomlplay.spatial import Shapes
from tomlplay_rigid import limits
from tomlplay_rigid.colliders import angles_of, key_of, one_way_among, plain_solids, roster_of, sizes_of
from tomlplay_rigid.components import Physics, Rigid
from tomlplay_rigid.forms import BOX
from tomlplay_rigid.joints import anchors_of, read_joints
from tomlplay_rigid.records import (
    ANCHOR,
    ANGLE,
    AS_PACE,
    AS_POSE,
    BODY,
    FIXED,
    LOOSE,
    ONE_WAY,
    OPEN,
    PACE,
    POSE,
    SOLID,
    SPEED_X,
    SPEED_Y,
    SPIN,
    SPRUNG,
    WALLED,
    Setup,
    Wanted,
    X,
    Y,
    by_id,
    carried,
)
from tomlplay_rigid.simulation import Simulation

IN_DEGREES = np.array([180 / math.pi, 1, 1, 1, 1, 180 / math.pi])
"""Turns a motion into the game's units."""
_LONGEST_STEP = 32  # pixels: as for solids, a longer one than this and the entity's size is a jump
_LONGEST_TURN = math.pi / 4
_ROUNDING = 1e-7
_TILE_MARGIN = 64  # pixels, for a body that is struck in the middle of a tick


def setup_of(world: World) -> Setup:
    given = world.settings(Physics)
    steps, iterations = (
        getattr(given, name) if given else Physics.default_of(name) for name in ("steps", "iterations")
    )
    for name, value, bounds in ("steps", steps, limits.STEPS), ("iterations", iterations, limits.ITERATIONS):
        if given and not bounds.low <= value <= bounds.high:
            raise given.fault(limits.out_of_bounds(f"physics.{name}", value, bounds), name)
    width, height = (min(side, limits.POSITION.high) for side in (world.width, world.height))
    return Setup(world.dt, math.ceil(steps / world.game.tick_rate), round(iterations), width, height)


@np.errstate(over="ignore", invalid="ignore")  # whatever overflows is clipped, or refused by the simulation
def read_scene(world: World, rigid: Group, simulation: Simulation) -> tuple[Wanted, Indices]:
    """With the row of each rigid entity among the bodies."""
    own, solids = _rigid_records(world, rigid), _solid_records(world)
    bodies = by_id(own, solids)
    bodies = by_id(bodies, _plain_records(anchors_of(world, bodies["id"]), ANCHOR))
    ids, loose = bodies["id"], bodies["kind"] == LOOSE
    rows = ids.searchsorted(own["id"]) if len(own) < len(ids) else np.arange(len(ids))

    last = carried(simulation.motion, simulation.bodies["id"], ids)
    last_kind = carried(simulation.bodies["kind"] + 1, simulation.bodies["id"], ids) - 1
    shown, now = last * IN_DEGREES, _motion_now(world, rigid, ids, rows)
    edited = now != shown
    motion = np.where(edited, now / IN_DEGREES, last)
    motion[:, PACE] = motion[:, PACE].clip(-limits.TOP_PACE, limits.TOP_PACE)
    loads = np.zeros((len(ids), 3))
    loads[rows] = _loads(rigid)
    if not loose.all():
        _drive(world, bodies, motion, last, last_kind == bodies["kind"], rows)
        loads[~loose] = 0

    kicks = np.zeros_like(loads)
    if np.count_nonzero(changed := (motion[:, PACE] != last[:, PACE]) & loose[:, None]):
        kicked = changed.any(axis=1) & (last_kind == LOOSE) & ~edited[:, POSE].any(axis=1)
        kicked = (kicked & (bodies["turns"] | ~changed[:, 2]).astype(bool)).nonzero()[0]
        kicks[kicked], motion[kicked, PACE] = motion[kicked, PACE] - last[kicked, PACE], last[kicked, PACE]
    joints, tiles = read_joints(world, bodies), _tiles(world, bodies[loose], motion[loose])
    return Wanted(bodies, roster_of(world).forms, motion, kicks, loads, joints, tiles), rows


def _plain_records(ids: Ints, kind: int) -> Array:
    records = np.zeros(len(ids), BODY)
    records["id"], records["kind"], records["form"] = ids, kind, key_of(BOX)
    for name in "width", "height", "mass", "friction", "bounce":
        records[name] = 1
    return records


def _rigid_records(world: World, rigid: Group) -> Array:
    records, given = np.zeros(len(rigid), BODY), rigid.view(Rigid)
    records["id"], records["form"], fixed = rigid.ids, roster_of(world).keys, given.fixed
    records["kind"], records["turns"] = np.where(fixed, FIXED, LOOSE), given.turns
    records["kind"][fixed & one_way_among(rigid)] = ONE_WAY
    records["width"], records["height"] = sizes_of(rigid)
    records["mass"], records["friction"], records["bounce"] = given.mass, given.friction, given.bounce
    if (bounded := rigid.has(Edges)).any():
        mode = rigid[bounded].view(Edges).value
        records["edges"][bounded] = np.where(mode == "clamp", WALLED, np.where(mode == "bounce", SPRUNG, OPEN))
    return records


def _solid_records(world: World) -> Array:
    if not len(solids := plain_solids(world).by_id()):
        return np.zeros(0, BODY)
    records = _plain_records(solids.ids, SOLID)
    for side, size in zip(("width", "height"), solids.view(Collider).size, strict=True):
        records[side] = size.clip(limits.SIZE.low, limits.SIZE.high)
    records["kind"][one_way_among(solids)] = ONE_WAY
    return records


def _motion_now(world: World, rigid: Group, ids: Ints, rows: Indices) -> Floats:
    """In the game's units. What is not rigid has moved already, so it gets the velocity that brought it here."""
    now, position = np.zeros((len(ids), 6)), world.find(ids)[0].view(Position)
    now[:, X], now[:, Y] = position.value
    now[:, SPEED_X], now[:, SPEED_Y] = (moved / world.dt for moved in position.moved)
    now[rows, SPEED_X], now[rows, SPEED_Y] = rigid.view(Velocity).value
    now[rows, ANGLE], now[rows, SPIN] = angles_of(rigid), spins_of(rigid)
    return now


def spins_of(rigid: Group) -> Floats:
    """In degrees per second. The component `spin` keeps one turning steadily."""
    spins = np.array(rigid.view(Rigid).spin)
    if (spun := rigid.has(Spin)).any():
        spins[spun] = rigid[spun].view(Spin).value
    return spins


def _loads(rigid: Group) -> Floats:
    loads, given = np.zeros((len(rigid), 3)), rigid.view(Rigid)
    if (pulled := rigid.has(Acceleration)).any():
        loads[pulled, 0], loads[pulled, 1] = (rigid if pulled.all() else rigid[pulled]).view(Acceleration).value
    for axis, gain in enumerate((*given.push, given.twist)):
        loads[:, axis] += gain
    return loads.clip(-limits.TOP_ACCELERATION, limits.TOP_ACCELERATION)


def _drive(world: World, bodies: Array, motion: Floats, last: Floats, known: Mask, rigid_rows: Indices) -> None:
    """Have what the game moves travel from where it was to where it is to be, so that it pushes and carries."""
    own_step = motion[:, PACE][:, AS_POSE] * world.dt
    goal = motion[:, POSE].copy()
    goal[rigid_rows] += own_step[rigid_rows]
    rows = (bodies["kind"] != LOOSE).nonzero()[0]
    goal, start, was = goal[rows], (goal - own_step)[rows], last[rows, POSE]
    longest = np.maximum(np.maximum(bodies["width"], bodies["height"])[rows], _LONGEST_STEP)
    gap = abs(start - was)
    travels = known[rows] & (gap[:, ANGLE] <= _LONGEST_TURN) & (np.maximum(gap[:, X], gap[:, Y]) <= longest)
    start[travels] = was[travels]
    way = np.where(abs(goal - start) > _ROUNDING, goal - start, 0)
    motion[rows, POSE], motion[rows, PACE] = start, (way[:, AS_PACE] / world.dt).clip(-limits.TOP_PACE, limits.TOP_PACE)


def _tiles(world: World, bodies: Array, motion: Floats) -> dict[int, Floats]:
    speed = abs(motion[:, SPEED_X]) + abs(motion[:, SPEED_Y])
    side = bodies["width"] + bodies["height"] + 2 * (speed * world.dt + _TILE_MARGIN)
    patches = tile_shapes(world, Shapes(motion[:, X], motion[:, Y], side, side))
    return {key: np.vstack((it.convex.x, it.convex.y, it.one_way)) for key, it in patches.items()}
