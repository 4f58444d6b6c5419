"""What rules learn of contacts: the `hit` and `crush` triggers, and a body's own fields."""

import numpy as np

from tomlplay import Find, Matches, TriggerCall, Vector, World, exact
from tomlplay.arrays import Array, Floats, Indices
from tomlplay.checks import Family
from tomlplay.systems.solids.boxes import assign
from tomlplay.systems.solids.components import Body, Solid
from tomlplay.systems.solids.response import Response


class Hits:
    """What bodies ran into during the last move, in order of time and then of id."""

    def __init__(self) -> None:
        self.columns: dict[str, Array] = {}
        """Arrays: body and solid (ids; 0 for a tile), normal_x, normal_y, impact and tile (its name)."""


class Crushes:
    """The bodies that held a solid back during the last move."""

    def __init__(self) -> None:
        self.pressed_by: dict[int, int] = {}
        """For the id of each, that of the entity which presses on it."""


def clear_hits(world: World) -> None:
    world.resource(Hits).columns = {}
    world.resource(Crushes).pressed_by = {}


def record_contacts(response: Response, pressed: Floats, blocked: Floats, pressing: Floats) -> None:
    """Add a move's contacts to `blocked` and `pressing`, and write those. One that is not among `pressed` is a hit."""
    boxes, found = response.boxes, []
    world, grid, settings = boxes.world, boxes.grid, boxes.body_group.view(Body)
    slope = settings.slope * (blocked[1] > 0) if boxes.steepest or np.count_nonzero(settings.slope) else None
    for (body, axis, side, _, solid, shift, _, left, normal), inward, bounced, pinned in response.log:
        tile = solid < 0
        names = grid.blocker_names.take(-1 - solid, mode="clip") * tile if grid else np.zeros(len(body), np.intp)
        mark = side * np.where(tile, names + 0.5, solid)
        new = (mark != pressed[axis, body]) & (mark != pressing[axis, body])
        leans = blocked[axis, body] == 0 if pinned else slice(None)
        where = axis[leans], body[leans]
        blocked[where], pressing[where] = side[leans], np.where(bounced, 0, mark)[leans]
        if slope is not None and np.count_nonzero(on_floor := (axis == 1) & (side > 0)):
            slope[body[on_floor]] = 0 if normal is None else exact.atan2(-normal[0], normal[1])[on_floor]
        if world.scene.has(Hits) and np.count_nonzero(new):
            columns = {
                "body": boxes.ids[body],
                "solid": np.maximum(solid, 0),
                "normal_x": np.where(axis == 0, -side, 0) if normal is None else -normal[0],
                "normal_y": np.where(axis == 1, -side, 0) if normal is None else -normal[1],
                "impact": np.maximum(inward - shift * side / world.dt, 0),
                "tile": grid.names[names] if grid else np.full(len(body), "", object),
                "left": left,
            }
            found.append({name: column[new] for name, column in columns.items()})
    if slope is not None:
        settings.slope = slope * (blocked[1] > 0) + 0.0
    assign(settings.pressing, pressing)
    assign(settings.blocked, blocked)
    settings.grounded, settings.ground = blocked[1] > 0, response.ground
    if found:
        _append(world.resource(Hits), {name: np.concatenate([part[name] for part in found]) for name in found[0]})
    if world.scene.has(Crushes):
        ids = boxes.ids.item
        world.resource(Crushes).pressed_by |= {ids(body): ids(row) for body, row in response.crushed.items()}


def _append(hits: Hits, columns: dict[str, Array]) -> None:
    order = np.lexsort((columns["body"], -columns.pop("left")))
    earlier = hits.columns or {name: column[:0] for name, column in columns.items()}
    hits.columns = {name: np.concatenate((earlier[name], column[order])) for name, column in columns.items()}


def _sides(call: TriggerCall) -> dict[str, Family]:
    if len(call) != 1:
        call.expect("body", "solid")
    sides = {"body": call.entity(0, needs=Body)}
    if len(call) == 2:
        sides["solid"] = call.entity(1, needs=Solid)
    return sides


def _matching(world: World, sides: dict[str, Family], columns: dict[str, Array]) -> Indices:
    """The rows whose entities are alive and of the right prefabs."""
    rows = np.arange(len(columns["body"]))
    for side, family in sides.items():
        entities, alive = world.find(columns[side][rows])
        rows = rows[alive][entities.is_a(family)]
    return rows


def hit(call: TriggerCall) -> Find:
    """`hit(body, solid)`: a body has just run into a solid. `hit(body)`: into any solid or solid tile.

    It does not match again while the body keeps pressing on the same thing, and where two surfaces meet only one is
    hit. The rule can read `normal` (a vector of length 1, out of the surface), `impact` (how fast they met, in pixels
    per second) and `tile` (the tile's name, else ""). The body has already slid or bounced.
    """
    sides = _sides(call)
    for name, annotation in ("normal", Vector), ("impact", float), ("tile", str):
        call.provide(name, annotation)
    call.scene.enable(Hits)

    def find(world: World) -> Matches | None:
        if not (hits := world.resource(Hits).columns) or not len(rows := _matching(world, sides, hits)):
            return None
        normal = hits["normal_x"][rows], hits["normal_y"][rows]
        entities = [world.find(hits[side][rows])[0] for side in sides]
        return Matches(
            len(rows), entities, {"impact": hits["impact"][rows], "tile": hits["tile"][rows], "normal": normal}
        )

    return find


def crush(call: TriggerCall) -> Find:
    """`crush(body, solid)`: a moving solid is held back by a body that has nowhere to go. `crush(body)`: any solid is.

    It matches in every tick for which that lasts. In a row of bodies, the solid is the one just behind each.
    """
    sides = _sides(call)
    call.scene.enable(Crushes)

    def find(world: World) -> Matches | None:
        if not (pressed_by := world.resource(Crushes).pressed_by):
            return None
        pairs = dict(zip(("body", "solid"), np.array(sorted(pressed_by.items())).T, strict=True))
        rows = _matching(world, sides, pairs)
        return Matches(len(rows), [world.find(pairs[side][rows])[0] for side in sides]) if len(rows) else None

    return find
