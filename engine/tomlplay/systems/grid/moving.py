"""Movement from cell to cell, with queued turns."""

from typing import Annotated, Literal

import numpy as np

from tomlplay import (
    Component,
    Fault,
    Find,
    Flag,
    Group,
    Matches,
    Names,
    Number,
    Position,
    PrefabName,
    TriggerCall,
    World,
)
from tomlplay.arrays import Floats, Indices, Mask
from tomlplay.fields import HIDDEN, Between, Choice
from tomlplay.systems.grid import trails
from tomlplay.systems.grid.trails import Trail
from tomlplay.systems.solids.steps import refused_steps
from tomlplay.systems.sprites import Facing

Direction = Literal["none", "right", "down", "left", "up"]
_NAMES = np.array(["none", "right", "down", "left", "up"])
_ACROSS, _DOWN = np.array([0, 1, 0, -1, 0]), np.array([0, 0, 1, 0, -1])
_OPPOSITE = np.array([-1, 3, 4, 1, 2])
_BASE = 6  # the queue is one number: each digit is a direction's index plus 1, and the lowest is taken first
_LONGEST_QUEUE = 8
_TOLERANCE = 1e-9  # of a cell, so that six cells a second is a step on every tenth tick exactly


class Grid(Component):
    """Moves an entity from the centre of one square cell to the next. The cells start at the field's top left."""

    cell: Annotated[Number, Between(1)] = 32
    """A cell's side, in pixels."""
    speed: Annotated[Number, Between(0)] = 4
    """Cells per second. It takes at most one step a tick, so rules see it in every cell."""
    direction: Choice[Direction] = "none"
    """The way it is heading. Change it with `turn`."""
    wrap: Flag = False
    """Whether it comes back in at the far side of the field. Otherwise the field's edge blocks it."""
    walls: PrefabName = ""
    """A prefab whose entities each block the cell that they are in. With a `body`, solids and solid tiles block too."""
    queue: Annotated[Number, Between(1, _LONGEST_QUEUE)] = 3
    """How many turns can wait. Any more are ignored."""
    turns: Annotated[Number, HIDDEN] = 0
    last_step: Annotated[Number, HIDDEN] = 0
    """The index of the direction that led here."""
    progress: Annotated[Number, HIDDEN] = 0
    """The share of the wait for the next step that has passed."""
    stepped: Annotated[Flag, HIDDEN] = False
    blocked: Annotated[Flag, HIDDEN] = False


def _indices(directions: Names) -> Indices:
    return np.asarray(sum(index * (directions == name) for index, name in enumerate(_NAMES.tolist())))


def _needing(entities: Group, component: type[Component], name: str) -> None:
    if not entities.all_have(component):
        raise Fault(f"this entity has no {name}", hint=f"give its prefab one: {name} = {{ ... }}")


def turn(world: World, entity: Group, direction: Annotated[Names, Direction]) -> None:
    """Queues a turn for an entity with a `grid`; each step takes one. A turn back into its own trail is ignored."""
    movers, wanted = entity[entity.alive], _indices(direction)[entity.alive]
    if not len(movers):
        return
    _needing(movers, Grid, "grid")
    grid = movers.view(Grid)
    latest, waiting, turns = _indices(grid.direction), np.zeros(len(movers), int), grid.turns.astype(int)
    while np.count_nonzero(turns):
        latest, waiting, turns = np.where(turns, turns % _BASE - 1, latest), waiting + (turns > 0), turns // _BASE
    reverses = (wanted == _OPPOSITE[latest]) & (trails.lengths(world, movers) > 0)
    taken = (wanted != latest) & ~reverses & (waiting < np.minimum(grid.queue, _LONGEST_QUEUE))
    grid.turns += taken * (wanted + 1) * _BASE**waiting


def grow(world: World, entity: Group, count: Floats | float = 1) -> None:
    """Lengthens an entity's `trail`, or shortens it if `count` is negative. The first new part appears at once."""
    leaders, counts = entity[alive := entity.alive], np.broadcast_to(count, len(entity))[alive]
    have_trails = leaders.all_have(Trail)
    if len(leaders) > 1 and have_trails and trails.grow_together(world, leaders, counts):
        return
    for number, more in zip(leaders.ids.tolist(), counts.tolist(), strict=True):
        if not have_trails:
            _needing(world.find(number)[0], Trail, "trail")
        if world.alive(number):
            trails.grow_one(world, number, more)


def _take_turns(world: World, movers: Group) -> Indices:
    """Give each one's direction for this step, as an index."""
    grid = movers.view(Grid)
    heading = _indices(grid.direction)
    if grid.turns.any():
        grid.turns, digit = np.divmod(grid.turns, _BASE)
        wanted = digit.astype(np.intp) - 1
        # It may have grown, or stopped, since the turn was queued.
        reverses = (wanted == _OPPOSITE[grid.last_step.astype(np.intp)]) & (trails.lengths(world, movers) > 0)
        heading = np.where((wanted < 0) | reverses, heading, wanted)
        grid.direction = _NAMES[heading]
    return heading


def _walled(world: World, grid: Grid, column: Floats, row: Floats) -> Mask:
    walled = np.zeros(len(column), bool)
    for prefab, rows in grid.walls.distinct():
        if prefab:
            walls = world.group(prefab).view(Position)
            for size in np.unique(grid.cell[rows]).tolist():
                cells = np.floor(walls.x / size) + 1j * np.floor(walls.y / size)
                walled |= (grid.walls == prefab) & (grid.cell == size) & np.isin(column + 1j * row, cells)
    return walled


def _step(world: World, movers: Group) -> None:
    heading = _take_turns(world, movers)
    grid, position = movers.view(Grid), movers.view(Position)
    size = grid.cell.clip(1)
    column, row = np.floor(position.x / size) + _ACROSS[heading], np.floor(position.y / size) + _DOWN[heading]
    columns, rows = np.floor(world.width / size).clip(1), np.floor(world.height / size).clip(1)
    leaves = np.where(_ACROSS[heading], (column < 0) | (column >= columns), (row < 0) | (row >= rows))
    column, row = np.where(grid.wrap, column % columns, column), np.where(grid.wrap, row % rows, row)
    x, y = (column + 0.5) * size, (row + 0.5) * size
    stepped = (heading > 0) & ~(leaves & ~grid.wrap) & ~_walled(world, grid, column, row)
    rows = stepped.nonzero()[0]
    stepped[rows] = ~refused_steps(world, movers[rows], np.array((x[rows], y[rows])), leaves[rows])
    grid.stepped, grid.blocked = stepped, (heading > 0) & ~stepped
    if (leading := stepped & movers.has(Trail)).any():
        trails.follow(world, movers[leading], x[leading], y[leading])
    movers[stepped].view(Position).value = x[stepped], y[stepped]
    movers[stepped].view(Grid).last_step = heading[stepped]
    if (faces := (heading > 0) & movers.has(Facing)).any():
        movers[faces].view(Facing).value = _ACROSS[heading[faces]], _DOWN[heading[faces]]


def _columns(world: World) -> list[tuple[Indices, Floats, Floats, Mask, Mask]]:
    return [
        (Group.of(grid).rows, grid.speed, grid.progress, grid.stepped, grid.blocked) for (grid,) in world.query(Grid)
    ]


def move_on_grid(world: World) -> None:
    for rows, speed, progress, *flags in world.cached(_columns, Grid):
        for flag in flags:
            flag.fill(False)
        progress += np.minimum(np.maximum(speed * world.dt, 0), 1)
        if np.count_nonzero(due := progress >= 1 - _TOLERANCE):
            progress -= due
            _step(world, Group(world, rows[due]))


def _trigger(call: TriggerCall, flag: str) -> Find:
    call.expect("prefab")
    family = call.entity(0, needs=Grid)

    def find(world: World) -> Matches | None:
        movers = world.group(family, Grid)
        if not len(movers) or not (flagged := getattr(movers.view(Grid), flag)).any():
            return None
        return Matches(int(np.count_nonzero(flagged)), [movers[flagged].by_id()])

    return find


def step(call: TriggerCall) -> Find:
    """step(prefab): an entity with a `grid` has just entered a new cell."""
    return _trigger(call, "stepped")


def blocked(call: TriggerCall) -> Find:
    """blocked(prefab): an entity with a `grid` could not take its step, for a wall, a solid or the field's edge."""
    return _trigger(call, "blocked")
