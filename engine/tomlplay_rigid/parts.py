"""Makes pymunk's bodies, shapes and constraints from records, each of which is tested first."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pymunk

from tomlplay import Fault
from tomlplay.arrays import Array, Floats
from tomlplay_rigid import limits
from tomlplay_rigid.forms import Build, Piece, build_of
from tomlplay_rigid.limits import EntityFault, require
from tomlplay_rigid.polygons import area
from tomlplay_rigid.records import ANCHOR, JOINT_KINDS, LOOSE, ONE_WAY, OPEN, SOLID, SPRUNG, WALLED

DULL_TYPE, BOUNCY_TYPE, SOLID_TYPE, ONE_WAY_TYPE, SPRUNG_TYPE = range(5)
_LOOSE, _SOLID, _WALL, _SPRUNG_WALL = 1, 2, 4, 8
_LOOSE_FILTERS = {
    edges: pymunk.ShapeFilter(0, _LOOSE, _LOOSE | _SOLID | wall)
    for edges, wall in ((OPEN, 0), (WALLED, _WALL), (SPRUNG, _SPRUNG_WALL))
}
_SOLID_FILTER = pymunk.ShapeFilter(0, _SOLID, _LOOSE)
SLOP = 0.05
"""Pixels by which shapes may overlap and not be pushed apart."""
_SKIN = 0.4 * SLOP  # so that shapes which are placed side by side are in contact from the start
_BEVEL = 0.5  # pixels; a square corner would catch on the seam between two boxes
_WALL_DEPTH = 10_000
_LEAST_TILE_AREA = 1e-3


class Part(NamedTuple):
    body: pymunk.Body
    shapes: list[pymunk.Shape]
    filter: pymunk.ShapeFilter
    build: Build | None


def check_bodies(bodies: Array) -> None:
    ids = bodies["id"]
    for name, bounds in ("mass", limits.MASS), ("friction", limits.FRICTION), ("bounce", limits.BOUNCE):
        require(ids, f"rigid.{name}", bodies[name], bounds)
    for side in "width", "height":
        require(ids, "collider.size", bodies[side], limits.SIZE)


def make_body(record: tuple[Any, ...], forms: dict[int, str]) -> Part:
    entity, kind, form, edges, turns, width, height, mass, friction, bounce = record
    if kind == ANCHOR:
        return Part(pymunk.Body(body_type=pymunk.Body.KINEMATIC), [], _SOLID_FILTER, None)
    try:
        build = build_of(forms[form], width, height)
    except Fault as fault:
        raise EntityFault(entity, fault.message, fault.hint) from None
    if kind == LOOSE:
        body, chosen = pymunk.Body(mass, mass * build.gyration if turns else math.inf), _LOOSE_FILTERS[edges]
        body.center_of_gravity = build.center
    else:
        body, chosen = pymunk.Body(body_type=pymunk.Body.KINEMATIC), _SOLID_FILTER
    kind = {ONE_WAY: ONE_WAY_TYPE, SOLID: SOLID_TYPE}.get(kind, BOUNCY_TYPE if bounce else DULL_TYPE)
    return Part(body, [_shape(body, piece, friction, bounce, kind, chosen) for piece in build.pieces], chosen, build)


def _shape(
    body: pymunk.Body, piece: Piece, friction: float, bounce: float, kind: int, chosen: pymunk.ShapeFilter
) -> pymunk.Shape:
    xs, ys = (sorted(set(axis)) for axis in zip(*piece.corners, strict=True))
    shape: pymunk.Shape
    if piece.radius:
        shape = pymunk.Circle(body, piece.radius + _SKIN, piece.corners[0])
    elif len(set(piece.corners)) == 4 and len(xs) == len(ys) == 2:
        bevel = min(_BEVEL, (xs[1] - xs[0]) / 4, (ys[1] - ys[0]) / 4)
        core = pymunk.BB(xs[0] + bevel, ys[0] + bevel, xs[1] - bevel, ys[1] - bevel)
        shape = pymunk.Poly.create_box_bb(body, core, bevel + _SKIN)
    else:
        shape = pymunk.Poly(body, piece.corners, radius=_SKIN)
    shape.friction, shape.elasticity, shape.collision_type, shape.filter = friction, bounce, kind, chosen
    return shape


def make_tiles(ground: pymunk.Body, tiles: Floats) -> Iterator[pymunk.Shape]:
    if not (np.abs(tiles) <= limits.POSITION.high).all():
        raise Fault(f"rigid bodies need a map that lies within {limits.POSITION.high:g} pixels")
    for *numbers, one_way in tiles.T.tolist():
        corners = tuple(zip(numbers[:4], numbers[4:], strict=True))
        if area([(x - corners[0][0], y - corners[0][1]) for x, y in corners]) > _LEAST_TILE_AREA:
            yield _shape(ground, Piece(corners), 1, 1, ONE_WAY_TYPE if one_way else SOLID_TYPE, _SOLID_FILTER)


def make_walls(ground: pymunk.Body, width: float, height: float) -> Iterator[pymunk.Shape]:
    """Round the field, for the bodies whose `edges` keep them in it."""
    far, right, bottom = _WALL_DEPTH, width + _WALL_DEPTH, height + _WALL_DEPTH
    boxes = (-far, -far, 0, bottom), (width, -far, right, bottom), (-far, -far, right, 0), (-far, height, right, bottom)
    for category, kind in (_WALL, SOLID_TYPE), (_SPRUNG_WALL, SPRUNG_TYPE):
        for x1, y1, x2, y2 in boxes:
            piece = Piece(((x1, y1), (x2, y1), (x2, y2), (x1, y2)))
            yield _shape(ground, piece, 1, 1, kind, pymunk.ShapeFilter(0, category, _LOOSE))


def check_joints(joints: Array) -> None:
    ids = joints["id"]
    for name in "stiffness", "damping", "torque", "breaks_at":
        require(ids, f"joint.{name}", joints[name], limits.STRENGTH)
    for end in "ab":
        require(ids, f"joint.at_{end}", np.column_stack((joints[f"{end}_x"], joints[f"{end}_y"])), limits.OFFSET)
    require(ids, "joint.length", joints["length"], limits.LENGTH)
    require(ids, "joint.speed", joints["speed"], limits.SPIN)


def make_joint(record: tuple[Any, ...], a: pymunk.Body, b: pymunk.Body, step: float) -> list[pymunk.Constraint]:
    entity, kind, _, _, collides, a_x, a_y, b_x, b_y, length, stiffness, damping, speed, torque, _ = record
    if a is b:
        raise EntityFault(entity, "a joint's two ends are the same entity", "without `a`, that end is the joint's own")
    ends = a, b, (a_x, a_y), (b_x, b_y)
    made: list[pymunk.Constraint]
    match JOINT_KINDS[kind]:
        case "pin":
            made = [pin := pymunk.PinJoint(*ends)]
            pin.distance = length
        case "rope":  # one that is drawn back to just its length goes slack for a step, so a shorter one only holds
            made = [pymunk.SlideJoint(*ends, 0, max(length - SLOP, 0)), pymunk.SlideJoint(*ends, 0, length)]
            made[0].max_bias = 0
        case "spring":
            made = [pymunk.DampedSpring(*ends, length, min(stiffness, _stiffest(*ends, step)), damping)]
        case name:
            made = [pymunk.PivotJoint(*ends)]
            if name == "motor" and min(a.moment, b.moment) < math.inf:  # pymunk would divide by zero
                made.append(pymunk.SimpleMotor(a, b, math.radians(speed)))
                made[1].max_force = torque
    for constraint in made:
        constraint.collide_bodies = bool(collides)
    return made


def _stiffest(a: pymunk.Body, b: pymunk.Body, at_a: Any, at_b: Any, step: float) -> float:
    """A stiffer spring would gain energy at each step. This leaves room for four on one body."""
    ease = sum(
        1 / it.mass + it.center_of_gravity.get_distance_squared(at) / it.moment for it, at in ((a, at_a), (b, at_b))
    )
    return 1 / (ease * step * step)


def add_handlers(space: pymunk.Space) -> None:
    """These run only as a contact begins. pymunk multiplies two bounces, so a solid's is 1."""
    space.on_collision(BOUNCY_TYPE, DULL_TYPE, begin=_take_higher_bounce)
    space.on_collision(BOUNCY_TYPE, BOUNCY_TYPE, begin=_take_higher_bounce)
    space.on_collision(SPRUNG_TYPE, None, begin=_bounce_fully)
    space.on_collision(ONE_WAY_TYPE, None, begin=_stop_from_above)


def _take_higher_bounce(arbiter: pymunk.Arbiter, space: pymunk.Space, data: None) -> None:
    arbiter.restitution = max(shape.elasticity for shape in arbiter.shapes)


def _bounce_fully(arbiter: pymunk.Arbiter, space: pymunk.Space, data: None) -> None:
    arbiter.restitution = 1


def _stop_from_above(arbiter: pymunk.Arbiter, space: pymunk.Space, data: None) -> None:
    body, contact = arbiter.bodies[1], arbiter.contact_point_set
    is_above = body.local_to_world(body.center_of_gravity).y < contact.points[0].point_a.y
    arbiter.process_collision = contact.normal.y < -0.3 and is_above
