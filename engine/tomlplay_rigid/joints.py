"""Reads a scene's joints for its simulation, and writes back what became of them."""

import numpy as np

from tomlplay import Group, Position, World, exact, randomness
from tomlplay.arrays import Array, Floats, Ints
from tomlplay_rigid.colliders import angles_of
from tomlplay_rigid.components import Joint, Rigid
from tomlplay_rigid.records import JOINT, JOINT_KINDS, LOOSE, lookup
from tomlplay_rigid.simulation import Simulation

Lag = tuple[float, float]
"""The share of its last move to take back: for a rigid entity, and for any other."""
_TICK_START = 0, 1  # all others have moved by the time that bodies do
_PIVOTS = JOINT_KINDS.index("hinge"), JOINT_KINDS.index("motor")


def ends_of(joints: Group) -> tuple[Ints, Ints]:
    given = joints.view(Joint)
    return np.where(given.a > 0, given.a, joints.ids), given.b


def holding(world: World) -> Group:
    """The joints that are whole and have both their ends, oldest first."""
    if not len(joints := world.group(Joint)):
        return joints
    a, b = ends_of(joints)
    return joints[~joints.view(Joint).broken & world.find(a)[1] & (world.find(b)[1] | (b <= 0))].by_id()


def anchors_of(world: World, bodies: Ints) -> Ints:
    """The ends of joints that are none of the bodies."""
    if not len(joints := holding(world)):
        return bodies[:0]
    ends = np.append(*ends_of(joints))
    return np.setdiff1d(ends[ends > 0], bodies)


def _poses(world: World, ids: Ints, lag: Lag) -> Floats:
    """Rows of x, y, sine and cosine, for living entities and for 0, the field."""
    poses, (found, there) = np.zeros((3, len(ids))), world.find(ids)
    position, rigid = found.view(Position), found.has(Rigid)
    poses[:2, there] = np.array(tuple(position.value)) - np.array(tuple(position.moved)) * np.where(rigid, *lag)
    if rigid.any():
        poses[2, there.nonzero()[0][rigid]] = angles_of(found[rigid])
    return np.vstack((poses[:2], *exact.sincos(poses[2])))


def _to_field(poses: Floats, x: Floats, y: Floats) -> Floats:
    return np.array((poses[0] + x * poses[3] - y * poses[2], poses[1] + x * poses[2] + y * poses[3]))


def _kinds(joints: Group) -> Ints:
    kind = joints.view(Joint).kind
    return np.select([kind == name for name in JOINT_KINDS], list(range(len(JOINT_KINDS))))


def points_of(world: World, joints: Group, lag: Lag = (0, 0)) -> tuple[Floats, Floats]:
    """Where joints are fastened to `a` and to `b`, in the field. A hinge has one point."""
    given, (a, b) = joints.view(Joint), ends_of(joints)
    on_a = _to_field(_poses(world, a, lag), *given.at_a)
    return on_a, np.where(np.isin(_kinds(joints), _PIVOTS), on_a, _to_field(_poses(world, b, lag), *given.at_b))


def _join(world: World, joints: Group, kinds: Ints) -> None:
    """Measure those that are new or mended, or whose ends have been changed."""
    given, digest = joints.view(Joint), kinds.astype(np.uint64)
    for column in (*ends_of(joints), *given.at_a, *given.at_b):
        digest = randomness.mix(digest, (column + 0.0).view(np.uint64))
    marks = randomness.fraction(digest) + 1
    if len(rows := (given.joined != marks).nonzero()[0]):
        new = joints[rows]
        (on_a, on_b), (x, y, sine, cosine) = (
            points_of(world, new, _TICK_START),
            _poses(world, ends_of(new)[1], _TICK_START),
        )
        given, (across, down) = new.view(Joint), on_a - (x, y)
        given.joined, given.span = marks[rows], np.nan_to_num(np.sqrt(((on_a - on_b) ** 2).sum(axis=0)))
        given.pivot = np.nan_to_num(across * cosine + down * sine), np.nan_to_num(down * cosine - across * sine)


def read_joints(world: World, bodies: Array) -> Array:
    """Those with a loose end, since the others can move nothing."""
    records = np.zeros(len(joints := holding(world)), JOINT)
    if not len(joints):
        return records
    records["id"], records["kind"], (records["a"], records["b"]) = joints.ids, _kinds(joints), ends_of(joints)
    _join(world, joints, records["kind"])
    given, pivots = joints.view(Joint), np.isin(records["kind"], _PIVOTS)
    records["a_x"], records["a_y"] = given.at_a
    records["b_x"], records["b_y"] = np.where(pivots, tuple(given.pivot), tuple(given.at_b))
    records["length"] = np.where(given.length != 0, given.length, given.span)
    for name in "collides", "stiffness", "damping", "speed", "torque", "breaks_at":
        records[name] = getattr(given, name)
    loose = bodies["id"][bodies["kind"] == LOOSE]
    return records[lookup(loose, records["a"])[1] | lookup(loose, records["b"])[1]]


def write_joints(world: World, simulation: Simulation | None) -> None:
    if not len(joints := world.group(Joint)):
        return
    (a, b), given = ends_of(joints), joints.view(Joint)
    apart = (a != joints.ids) & (b != joints.ids) & ~joints.has(Rigid)
    whole = world.find(a)[1] & (world.find(b)[1] | (b <= 0))
    if len(following := joints[apart & whole & ~given.broken]):
        position, point = following.view(Position), points_of(world, following)[0]
        moved = (point - tuple(position.value)) * (following.view(Joint).force > 0)
        position.value, position.moved = tuple(point), tuple(moved)
    given.broken = given.broken | np.isin(joints.ids, simulation.snapped if simulation else []) | ~whole
    given.joined, given.force = given.joined * ~given.broken, 0
    if simulation and (held := simulation.joints["id"].tolist()):
        world.find(held)[0].view(Joint).force = np.nan_to_num([simulation.force_on(joint) for joint in held])
    world.destroy(joints[apart & ~whole])
