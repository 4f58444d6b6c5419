"""The systems. `move_bodies` makes each body's move again, minding what is in the way, and others review later ones."""

import numpy as np

from tomlplay import Group, Position, Velocity, World
from tomlplay.arrays import Floats, Indices, Mask
from tomlplay.systems.attach import place_children
from tomlplay.systems.edges import Edges
from tomlplay.systems.forces import Acceleration
from tomlplay.systems.solids.boxes import SLACK, Boxes, Paths, Roster, assign, nonzero, overlapping, vectors
from tomlplay.systems.solids.components import Body, Solid
from tomlplay.systems.solids.history import LastBoxes, carriers_steps, is_short, last_boxes, solid_paths, steady_gain
from tomlplay.systems.solids.hits import clear_hits, record_contacts
from tomlplay.systems.solids.response import Response, Springs
from tomlplay.systems.solids.solver import Move


def _solid_columns(world: World) -> list[tuple[Mask, Floats, Floats]]:
    tables = world.query(Position, Solid)
    return [(solid.seen, *axis) for at, solid in tables for axis in zip(solid.seen_at, at.value, strict=True)]


def note_solids(world: World) -> None:
    for seen, seen_at, position in world.cached(_solid_columns, Solid):
        seen[:], seen_at[:] = True, position


def note_boxes(world: World) -> None:
    last_boxes(Boxes(world))


def _body_columns(world: World) -> list[tuple[Floats, Floats]]:
    return [axis for at, body in world.query(Position, Body) for axis in zip(body.start, at.value, strict=True)]


def mark_starts(world: World) -> None:
    for start, position in world.cached(_body_columns, Body):
        start[:] = position


def move_bodies(world: World) -> None:
    clear_hits(world)
    if not (count := world.cached(Roster).bodies):
        return
    boxes = Boxes(world)
    last, body = last_boxes(boxes), boxes.body_group.view(Body)
    paths, velocity = solid_paths(boxes, last), vectors(boxes.body_group.view(Velocity).value)
    note_solids(world)
    start, last.pressed[:, :count] = vectors(body.start), vectors(body.pressing)
    boxes.center = paths.end - paths.shift
    boxes.center[:, :count], step = start, velocity / world.game.tick_rate
    if len(boxes.crates):
        boxes.group[boxes.crates].view(Solid).seen = False
        placed = carriers_steps(boxes, last)
        np.copyto(boxes.center[:, :count], last.center[:, :count], where=placed != 0)
        step += placed

    springs = _springs(boxes, last, velocity) if np.count_nonzero(body.bounce) else None
    move = Move(boxes, paths, step, boxes.ground, world.dt)
    response = move.solve(last, Response(boxes, velocity, np.zeros(count, np.int64), springs))
    end, position = boxes.center[:, :count], boxes.body_group.view(Position)
    assign(position.value, end)
    assign(position.moved, end - start)
    if springs:
        last.velocity[:, :count] = response.velocity
    _finish(move, last, response, np.zeros(start.shape), np.zeros(start.shape))


def _springs(boxes: Boxes, last: LastBoxes, velocity: Floats) -> Springs:
    bodies = boxes.body_group
    gravity = vectors(bodies.view(Acceleration).value) * (bodies.has(Acceleration) * boxes.world.dt)
    return Springs(bodies.view(Body).bounce, np.where(gravity, gravity, steady_gain(boxes, last, velocity)))


def _finish(move: Move, last: LastBoxes, response: Response, blocked: Floats, pressing: Floats) -> None:
    """Write what a move has done, apart from the bodies' positions."""
    boxes, count = move.boxes, len(move.boxes.bodies)
    assign(boxes.body_group.view(Velocity).value, response.velocity)
    record_contacts(response, last.pressed, blocked, pressing)
    lag = (move.paths.end - boxes.center)[:, count:]
    np.copyto(last.lag[:, count:], lag, where=(move.paths.end != last.center)[:, count:])
    if np.count_nonzero(lag):
        rows = nonzero(lag).nonzero()[0] + count
        # What has no path would keep one for ever, since nothing sets it afresh.
        path = (move.paths.shift[:, rows] - lag[:, rows - count]) * nonzero(boxes.moved[:, rows])
        position = boxes.group[rows].view(Position)
        position.value, position.moved = tuple(boxes.center[:, rows]), tuple(path)
    last.center, last.half = boxes.center, boxes.half


def review_tweens(world: World) -> None:
    if boxes := _displaced(world):
        travels = nonzero(boxes.moved) | is_short(boxes.center - last_boxes(boxes).center, boxes)
        _review(boxes, travels, replacing=True)


def review_edges(world: World) -> None:
    """A body that has wrapped round into a solid stays at the edge that it left. This reviews plugins' moves too."""
    if not (boxes := _displaced(world)):
        return
    last, field = last_boxes(boxes), np.array([[world.width], [world.height]])
    travels = is_short(boxes.center - last.center, boxes)
    wrapped = nonzero((last.center < 0) | (last.center >= field)) & ~nonzero(boxes.moved) & ~travels
    if len(refused := boxes.inside(wrapped[boxes.bodies].nonzero()[0]).body):
        boxes.center[:, refused], travels[refused] = last.center[:, refused].clip(0, field - SLACK), True
        boxes.group[refused].view(Position).value = tuple(boxes.center[:, refused])
    _review(boxes, travels | nonzero(boxes.moved) & boxes.group.has(Edges), replacing=False)


def review_attached(world: World) -> None:
    """A child travels when its parent does, however far behind it has been held, and jumps when its parent jumps."""
    if not (boxes := _displaced(world)):
        return
    last = last_boxes(boxes)
    step = boxes.center - last.center
    step[:, boxes.bodies] = boxes.center[:, boxes.bodies] - vectors(boxes.body_group.view(Body).start)
    goal = boxes.center.copy()
    _review(boxes, is_short(step, boxes) | is_short(step - last.lag - boxes.moved, boxes), replacing=True)
    last.lag[:, boxes.bodies] = (goal - boxes.center)[:, boxes.bodies]
    if np.count_nonzero(goal != boxes.center):
        place_children(world, apart_from=boxes.ids)


def _displaced(world: World) -> Boxes | None:
    """The boxes, if any has been moved since the last move."""
    roster, last = world.cached(Roster), world.resource(LastBoxes)
    if not roster.bodies:
        return None
    center = vectors(Group(world, roster.rows).view(Position).value)
    return None if last.ids is roster.ids and not np.count_nonzero(center != last.center) else Boxes(world)


def _take_back(boxes: Boxes, rows: Indices, origin: Floats) -> None:
    """Return these bodies to where they began the tick, if nothing has come in between."""
    center, half = boxes.center, boxes.half
    if not len(rows := rows[nonzero(origin[:, rows] - center[:, rows])]):
        return
    middle, extent = center.copy(), half.copy()
    middle[:, rows] = (center[:, rows] + origin[:, rows]) / 2
    extent[:, rows] += abs(center[:, rows] - origin[:, rows]) / 2
    boxes.center, boxes.half = middle, extent
    near = boxes.around(boxes.bodies)
    near = near.only(overlapping(*boxes.apart(near)))
    boxes.center, boxes.half = center, half
    entity = near.row >= 0
    near.center[:, entity], near.half[:, entity] = center[:, near.row[entity]], half[:, near.row[entity]]
    between = near.only(~near.one_way | boxes.beneath(near))
    rows = rows[~np.isin(rows, np.concatenate((between.body, between.row)))]
    center[:, rows] = origin[:, rows]


def _review(boxes: Boxes, travels: Mask, *, replacing: bool) -> None:
    """Make again the moves since the last. Those that are not among the `travels` are jumps.

    A `replacing` move takes the place of the one that a body made by its velocity, and does not follow on from it.
    """
    last, count, body = last_boxes(boxes), len(boxes.bodies), boxes.body_group.view(Body)
    goal, origin = boxes.center, vectors(body.start)
    displaced = nonzero(goal - last.center)
    boxes.center = np.where(travels, last.center, goal)
    if replacing:
        _take_back(boxes, (displaced & travels)[:count].nonzero()[0], origin)
    step, shift = (goal - boxes.center)[:, :count], (goal - boxes.center) * boxes.solid
    shift[:, :count] = 0

    move = Move(boxes, Paths(goal, shift), step, np.where(displaced[:count], 0, boxes.ground), 0.0)
    response = move.solve(last, Response(boxes, vectors(boxes.body_group.view(Velocity).value), boxes.ground, None))
    diverted = nonzero(abs(boxes.center - goal) > SLACK / 1000)
    boxes.center = np.where(diverted, boxes.center, goal)
    if len(rows := diverted[:count].nonzero()[0]):
        end, position = boxes.center[:, rows], boxes.group[rows].view(Position)
        position.value, position.moved = tuple(end), tuple((end - origin[:, rows]) * travels[rows])
    _finish(move, last, response, vectors(body.blocked), vectors(body.pressing))
