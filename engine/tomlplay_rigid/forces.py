"""Actions that push bodies."""

import numpy as np

from tomlplay import Fault, Group, Point, Position, Velocity, World, exact
from tomlplay.arrays import Floats
from tomlplay_rigid import limits
from tomlplay_rigid.colliders import angles_of, by_form, sizes_of
from tomlplay_rigid.components import Rigid
from tomlplay_rigid.forms import build_of


def apply_impulse(world: World, entity: Group, impulse: Point[Floats], at: Point[Floats] | None = None) -> None:
    """Strikes a body: its velocity gains the impulse over its mass. Off centre, `at` a point, it spins."""
    bodies, (x, y, spin) = _response(world, entity, impulse, 0, at)
    velocity, given = bodies.view(Velocity), bodies.view(Rigid)
    velocity.value, given.spin = (velocity.x + x, velocity.y + y), given.spin + np.degrees(spin)


def apply_force(world: World, entity: Group, force: Point[Floats], at: Point[Floats] | None = None) -> None:
    """Pushes a body for this tick, at its centre or `at` a point of the field. A force is mass times acceleration."""
    _load(*_response(world, entity, force, 0, at))


def apply_torque(world: World, entity: Group, torque: Floats) -> None:
    """Turns a rigid body clockwise for this tick. A torque is a force times its distance from the centre, in pixels."""
    _load(*_response(world, entity, Point(torque * 0, torque * 0), torque, None))


def _load(bodies: Group, gains: Floats) -> None:
    given = bodies.view(Rigid)
    given.push, given.twist = (given.push.x + gains[0], given.push.y + gains[1]), given.twist + gains[2]


@np.errstate(over="ignore", invalid="ignore")
def _response(
    world: World, entity: Group, push: Point[Floats], torque: Floats | float, at: Point[Floats] | None
) -> tuple[Group, Floats]:
    """The loose ones among the entities, and each one's gain of speed across and down, and of spin in radians."""
    if not (rigid := entity.has(Rigid)).all():
        raise Fault(f"a {entity.prefabs[int(rigid.argmin())]} is no rigid body", hint="give its prefab `rigid = {}`")
    loose = entity.alive & ~entity.view(Rigid).fixed
    bodies, gains = entity[loose], np.array(np.broadcast_arrays(*push, torque))[:, loose]
    given = bodies.view(Rigid)
    if at is not None or gains[2].any():
        center_x, center_y, gyration = _balance(world, bodies)
        if at is not None:
            gains[2] = (at.x[loose] - center_x) * gains[1] - (at.y[loose] - center_y) * gains[0]
        gains[2] *= given.turns / gyration
    gains /= given.mass.clip(limits.MASS.low)
    return bodies, np.nan_to_num(gains).clip(-limits.TOP_ACCELERATION, limits.TOP_ACCELERATION)


def _balance(world: World, bodies: Group) -> Floats:
    """Each one's centre of mass in the field, and its moment of inertia for a mass of 1."""
    local, sizes = np.zeros((len(bodies), 3)), np.array(sizes_of(bodies)).T.clip(limits.SIZE.low, limits.SIZE.high)
    for form, rows in by_form(world, bodies):
        builds = (build_of(form, *size) for size in sizes[rows].tolist())
        local[rows] = [(*build.center, build.gyration) for build in builds]
    (x, y, gyration), (sine, cosine), position = local.T, exact.sincos(angles_of(bodies)), bodies.view(Position)
    return np.array((position.x + x * cosine - y * sine, position.y + x * sine + y * cosine, gyration))
