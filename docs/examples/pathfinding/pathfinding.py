"""Path-finding on a grid, as a new expression function. Shows `add_function`, `Uses`, and a cache in a resource."""

from collections import deque

from tomlplay import App, Component, Entity, Point, Position, Uses, Vector, World

Cell = tuple[int, int]


class Blocks(Component):
    """Paths go round the cell that this entity is in."""


class Routes:
    def __init__(self) -> None:
        # These start with an underscore, so saves leave them out: they can be worked out again.
        self._question: object = None
        self._next: dict[Cell, Cell] = {}


def search(goal: Cell, blocked: frozenset[Cell], columns: int, rows: int) -> dict[Cell, Cell]:
    """For every cell that can reach the goal, the next cell on a shortest way there."""
    towards, frontier = {goal: goal}, deque([goal])
    while frontier:
        x, y = here = frontier.popleft()
        for cell in (x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1):
            if 0 <= cell[0] < columns and 0 <= cell[1] < rows and cell not in blocked and cell not in towards:
                towards[cell] = here
                frontier.append(cell)
    return towards


def next_step(world: World, start: Vector, goal: Vector, size: float) -> Vector:
    """The centre of the next cell on a shortest way from start to goal, or of start's own cell if there is no way."""

    def cell_of(x: float, y: float) -> Cell:
        return int(x // size), int(y // size)

    walls = world.group(None, Blocks).view(Position)
    question = cell_of(*goal), frozenset(map(cell_of, walls.x.tolist(), walls.y.tolist())), size
    routes = world.resource(Routes)
    if routes._question != question:  # one search serves every walker that has the same goal
        routes._question, routes._next = question, search(*question[:2], *cell_of(world.width, world.height))
    x, y = routes._next.get(cell_of(*start), cell_of(*start))
    return Point((x + 0.5) * size, (y + 0.5) * size)


def plugin(app: App) -> None:
    app.add_component("blocks", Blocks)
    app.add_resource(Routes)
    app.add_function("next_step", next_step, uses=Uses(reads=[Entity, Position]))
