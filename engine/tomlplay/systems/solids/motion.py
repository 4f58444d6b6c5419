"""Does each body's move again, this time minding what is in the way."""

from typing import Any

import numpy as np

from tomlplay import Group, Position, Velocity, World, sets
from tomlplay.systems.collider import Collider
from tomlplay.systems.forces import Acceleration
from tomlplay.systems.solids.components import Body, Solid
from tomlplay.systems.solids.hits import Hits
from tomlplay.systems.solids.obstacles import Obstacles, Solids, gather_solids
from tomlplay.systems.solids.sweep import Contacts, Movers, sweep
from tomlplay.systems.tilemap.grid import Grid
from tomlplay.systems.tilemap.state import grid_of, half_sizes


def note_solids(world: World) -> None:
    for position, solid in world.query(Position, Solid):
        solid.seen, solid.seen_at = True, position.value


def mark_starts(world: World) -> None:
    for position, body in world.query(Position, Body):
        body.start = position.value


def move_bodies(world: World) -> None:
    hits = world.resource(Hits)
    hits.columns = {}
    bodies = world.group(None, Body, Velocity, Collider)
    if not len(bodies):
        return
    solids, grid = gather_solids(world), grid_of(world)
    found: list[dict[str, Any]] = []
    if solids and np.count_nonzero(solids.loose):  # solid bodies go first, so that the others know where they end
        loose = solids.group[solids.loose]
        start = solids.end[:, solids.loose] = np.array(tuple(loose.view(Body).start))
        solids.shift[:, solids.loose] = np.array(tuple(loose.view(Velocity).value)) / world.game.tick_rate
        end = _Move(world, loose, solids, grid).run(found)
        solids.end[:, solids.loose], solids.shift[:, solids.loose] = end, end - start
        solids.loose[:] = False
        loose.view(Solid).seen = False
        bodies = bodies[~sets.among(bodies.ids, loose.ids)]
    if len(bodies):
        _Move(world, bodies, solids, grid).run(found)
    if found:
        columns = {name: np.concatenate([part[name] for part in found]) for name in found[0]}
        order = np.lexsort((columns["body"], -columns.pop("left")))
        hits.columns = {name: column[order] for name, column in columns.items()}


class _Move:
    """One tick's move of some bodies."""

    def __init__(self, world: World, bodies: Group, solids: Solids | None, grid: Grid | None) -> None:
        self.world, self.bodies, self.solids, self.grid = world, bodies, solids, grid
        settings: Any = bodies.view(Body)
        self.settings = settings
        self.velocity = np.array(tuple(bodies.view(Velocity).value))
        self.start = np.array(tuple(settings.start))
        self.pressed = np.array(tuple(settings.pressing))
        self.pressing, self.blocked = np.zeros(self.start.shape), np.zeros(self.start.shape)
        self.ground = np.zeros(len(bodies), np.int64)
        step = self.velocity / world.game.tick_rate + self._carried()
        self.movers = Movers(self.start.copy(), half_sizes(bodies), step, settings.drops, np.ones(len(bodies)))

    def run(self, hits: list[dict[str, Any]]) -> Any:
        """Move the bodies, add to `hits`, and give where they end."""
        bodies, settings, end = self.bodies, self.settings, self.movers.center
        obstacles = Obstacles(self.world, self.solids, self.grid, bodies)
        for contacts in sweep(self.movers, obstacles, np.arange(len(bodies))):
            self._respond(contacts, hits)
        position = bodies.view(Position)
        position.value, position.moved = tuple(end), tuple(end - self.start)
        bodies.view(Velocity).value = tuple(self.velocity)
        settings.pressing, settings.blocked = tuple(self.pressing), tuple(self.blocked)
        settings.grounded, settings.ground = self.blocked[1] > 0, self.ground
        return end

    def _carried(self) -> Any:
        """How far each body's ground takes it."""
        solids, ground = self.solids, self.settings.ground
        if solids is None or not np.count_nonzero(ground):
            return 0.0
        rows = np.minimum(solids.ids.searchsorted(ground), len(solids.ids) - 1)
        return solids.shift.take(rows, 1) * ((solids.ids[rows] == ground) & ~solids.loose[rows])

    def _respond(self, contacts: Contacts, hits: list[dict[str, Any]]) -> None:
        body, axis, side, solid, shift = contacts
        dt, inward = self.world.dt, self.velocity[axis, body] * side
        ids, names, loose = self._identify(solid)
        rebound = np.maximum(inward * self.settings.bounce[body], 0)
        if np.count_nonzero(rebound):
            rebound[rebound <= self._pull(body, axis) * 2 * dt] = 0  # too weak to lift it clear, so it comes to rest
        outward = np.where(inward > 0, rebound, -inward)
        self.velocity[axis, body] = 0.0 - outward * side
        # A solid shoves a body along for as long as it moves, but gives it no speed to keep.
        self.movers.step[axis, body] = -side * np.where(
            loose, outward * dt, np.maximum(np.where(outward > 0, outward * dt, -np.inf), -shift * side)
        )
        self.blocked[axis, body] = side
        standing = (axis == 1) & (side > 0) & (rebound == 0)
        self.ground[body[standing]] = ids[standing]

        mark = side * (ids + np.where(ids == 0, names + 0.5, 0))
        new = (mark != self.pressed[axis, body]) & (mark != self.pressing[axis, body])
        self.pressing[axis, body] = np.where(rebound > 0, 0, mark)
        if Hits in self.world.scene.notes and np.count_nonzero(new):
            columns = {
                "body": self.bodies.ids[body],
                "solid": ids,
                "normal_x": np.where(axis == 0, -side, 0),
                "normal_y": np.where(axis == 1, -side, 0),
                "impact": np.maximum(inward - shift * side / dt, 0),
                "tile": self.grid.names[names] if self.grid else np.full(len(body), "", object),
                "left": self.movers.left[body],
            }
            hits.append({name: column[new] for name, column in columns.items()})

    def _identify(self, solid: Any) -> tuple[Any, Any, Any]:
        """For each thing met: its id or 0, the number of its tile's name or 0, and whether it is a loose body."""
        ids, names, loose = np.zeros(len(solid), np.int64), np.zeros(len(solid), np.intp), np.zeros(len(solid), bool)
        entity = solid >= 0
        if self.solids:
            ids[entity], loose[entity] = self.solids.ids[solid[entity]], self.solids.loose[solid[entity]]
        if self.grid:
            names[~entity] = self.grid.blocker_names.take(-1 - solid[~entity])
        return ids, names, loose

    def _pull(self, body: Any, axis: Any) -> Any:
        """The strength of each body's acceleration along an axis."""
        pull, bodies = np.zeros(len(body)), self.bodies[body]
        if np.count_nonzero(pulled := bodies.has(Acceleration)):
            x, y = bodies[pulled].view(Acceleration).value
            pull[pulled] = abs(np.where(axis[pulled], y, x))
        return pull
