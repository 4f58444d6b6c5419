"""Seeded random worlds, in which nothing may enter or cross a solid, riders keep their place, and bounces lose height.

A new kind of surface joins by adding itself to a world in `FIXTURES`, and its shape to `obstacles`.
"""

import random

import numpy as np
import pytest

from support.solids import SEEDS
from tomlplay import Position, Velocity
from tomlplay.systems.collider import Collider
from tomlplay.systems.forces import Acceleration
from tomlplay.systems.solids import Body, OneWay, Solid
from tomlplay.systems.tilemap.model import ONE_WAY, cells_by_value
from tomlplay.systems.tilemap.shapes import WHOLE
from tomlplay.systems.tilemap.state import grid_of
from tomlplay.testing import load, play

TOLERANCE = 1e-5  # pixels
WAYS = ["left", "right", "up", "down"]
COLUMNS, ROWS, CELL = 14, 11, 32
ROOM = "\n".join(["#" * COLUMNS, *["#" + "." * (COLUMNS - 2) + "#"] * (ROWS - 2), "#" * COLUMNS])
GAME = """
[prefabs]
wall = { solid = true, collider.size = 20 }
lift = { extends = "wall", one_way = true }
driven = { extends = "lift", velocity = [0, 0] }
placed = { extends = "lift", vars = { home = "{self.position}", swing = [0, 0] } }
stepper = { extends = "lift", grid = { speed = 9 } }
hook = { vars.serial = 0 }
hung = { extends = "lift", attach = {} }
mover = { body = {}, collider.size = 20, acceleration = [0, 0] }
towed = { body = {}, solid = true, collider.size = 20, acceleration = [0, 300] }
pawn = { extends = "mover", grid = { speed = 9 } }
crate = { extends = "mover", solid = true }
[scenes.play.rules.swing]
on = "tick"
each = "placed"
do = "placed.position = placed.home + placed.swing * sin(200 * (time - dt))"
[scenes.play.rules.turn_back]
on = "every(0.5)"
each = "driven"
do = "driven.velocity = -driven.velocity"
[scenes.play.tilemap]
legend."#" = { solid = true, name = "rock" }
legend."-" = { one_way = true, name = "ledge" }
"""
SHAPES = {
    "u": "slope = [0, 1]",
    "d": "slope = [1, 0]",
    "a": "slope = [0, 0.5]",
    "b": "slope = [0.5, 1]",
    "c": "slope = [0.9, 0.2]",
    "s": "slope = [0, 1], one_way = true",
    "z": "slope = [0.7, 0], one_way = true",
    "r": "polygon = [[0, 0], [1, 0], [1, 1]]",
    "l": "polygon = [[0, 0], [1, 0], [0, 0.5]]",
    "o": "polygon = [[0.5, 0], [1, 0.5], [0.5, 1], [0, 0.5]]",
    "v": "polygon = [[0, 0], [0.5, 0.9], [1, 0], [1, 1], [0, 1]]",
    "h": "boxes = [[0, 0.5, 1, 0.5]]",
    "p": "boxes = [[0, 0, 0.25, 1], [0.6, 0.3, 0.3, 0.1]]",
}
HILLS = ["ud", "du", "ab", "abd", "u#d", "uud", "hb", "ud" * 3]
LIFTS = {
    "velocity": "spawn(driven, {box}, velocity={swing} * 2)",
    "rule": "spawn(placed, {box}, swing={swing})",
    "tween": "tween(spawn(lift, {box}), position={at} + {swing}, duration=0.4, ease='in-out', end='yoyo')",
    "attach": "h = spawn(hook, position={at})\nspawn(hung, {box}, attach={{to: h}})\n"
    "tween(h, position={at} + {swing}, duration=0.4, end='yoyo')",
    "grid": "turn(spawn(stepper, {box}), '{way}')",
}


@pytest.fixture(scope="module")
def plain_room():
    return load(f"{GAME}rows = '''\n{ROOM}'''")


@pytest.fixture(scope="module")
def shaped_room():
    legend = "".join(f"legend.{letter} = {{ {shape} }}\n" for letter, shape in SHAPES.items())
    return load(f"{GAME}{legend}rows = '''\n{ROOM}'''")


@pytest.fixture
def room(seed, plain_room, shaped_room):
    return shaped_room if seed % 3 else plain_room


@pytest.fixture(scope="module")
def open_air():
    return load(f"{GAME}rows = '.'\n[scenes.play]\nsize = [4000, 4000]")


def boxes(group):
    """Ids, and the centres and half sizes as rows of x and y."""
    center, size = (np.array(tuple(field)).T for field in (group.view(Position).value, group.view(Collider).size))
    return group.ids, center, size / 2


def obstacles(world):
    """The solids and the tiles' shapes, as rows: id, one-way, left, right, and top and bottom at each of those.

    A tile's id is negative.
    """
    solids, grid = world.group(Solid).by_id(), grid_of(world)
    solids = solids[solids.view(Solid).value]
    ids, center, half = boxes(solids)
    (left, top), (right, bottom) = (center - half).T, (center + half).T
    rows = [np.array((ids, solids.has(OneWay) & solids.view(OneWay).value, left, right, top, top, bottom, bottom)).T]
    for number, cells in cells_by_value(grid.map.layers[0].cells).items():
        tile, (y, x) = grid.map.tiles[number], np.divmod(cells, grid.map.shape[1])
        for shape in (tile.shapes or [WHOLE]) if tile.blocks else ():
            edges = x + shape.left, x + shape.right, *(y + share for share in (*shape.top, *shape.bottom))
            rows.append(
                np.array((-1 - cells, np.full(len(cells), tile.blocks == ONE_WAY), *np.multiply(edges, CELL))).T
            )
    return np.concatenate(rows)


class Relations:
    """Every pair of a body and an obstacle. A slanted one counts as the box round its part above or below the body."""

    def __init__(self, game):
        ids, center, half = boxes(game.world.group(Body).by_id())
        others, one_way, left, right, *heights = obstacles(game.world).T
        shares = [((center + side * half)[:, :1].clip(left, right) - left) / (right - left) for side in (-1, 1)]
        top = np.minimum(*(heights[0] + (heights[1] - heights[0]) * share for share in shares))
        bottom = np.maximum(*(heights[2] + (heights[3] - heights[2]) * share for share in shares))
        places = np.stack(np.broadcast_arrays((left + right) / 2, (top + bottom) / 2), axis=-1)
        halves = np.stack(np.broadcast_arrays((right - left) / 2, (bottom - top) / 2), axis=-1)
        distinct = ids[:, None] != others
        self.ids = np.stack(np.broadcast_arrays(ids[:, None], others), axis=-1)[distinct]
        self.one_way = np.broadcast_to(one_way > 0, distinct.shape)[distinct]
        self.gap = (places - center[:, None])[distinct]
        self.depth = (halves + half[:, None])[distinct] - abs(self.gap)
        steps = abs(np.array(tuple(game.world.group(Body).by_id().view(Velocity).value))).T / 60
        self.step = np.broadcast_to(steps[:, None], (*distinct.shape, 2))[distinct]
        self.above = (self.gap[:, 1] > 0) & (self.depth[:, 1] <= TOLERANCE)

    def overlaps(self):
        return self.ids[(self.depth.min(axis=1) > TOLERANCE) & ~self.one_way].tolist()

    def crossings(self, before):
        """The pairs that were face to face throughout, and have changed sides."""
        level = np.minimum(before.depth, self.depth) > abs(self.gap - before.gap) + before.step + 1
        through = (level[:, ::-1] & (before.gap * self.gap < 0) & ~level).any(axis=1)
        sunk = level[:, 0] & before.above & ~self.above
        return self.ids[np.where(self.one_way, sunk, through)].tolist()


def point(rng):
    """Round numbers are as likely as any, since they make things meet exactly."""
    place = [rng.uniform(CELL + 16, (count - 1) * CELL - 16) for count in (COLUMNS, ROWS)]
    return [round(part / 8) * 8 for part in place] if rng.random() < 0.5 else place


def amount(rng, most):
    return rng.choice([0, most // 2, -most // 2, rng.uniform(-most, most)])


def size(rng, most):
    return [rng.choice([8, 16, 32, rng.uniform(2, most)]) for _ in "xy"]


def a_lift(rng, kind=None, at=None, extent=None, most=100):
    at = at or point(rng)
    one_way = rng.choice(["true", "false", "false"])
    box = f"position={at}, collider={{size: {extent or size(rng, 100)}}}, one_way={one_way}"
    way, swing = rng.choice(WAYS), [amount(rng, most), amount(rng, most)]
    return LIFTS[kind or rng.choice(list(LIFTS))].format(at=at, box=box, swing=swing, way=way)


def a_body(rng):
    speed, bounce = rng.choice([0, 200, 200, 3000]), rng.choice([0, 0, 0, 0.7, 1])
    return (
        f"spawn({rng.choice(['mover', 'crate'])}, position={point(rng)}, collider={{size: {size(rng, 30)}}}, "
        f"velocity={[amount(rng, speed), amount(rng, speed)]}, "
        f"body={{bounce: {bounce}, slides: {rng.choice(['true', 'false', 'false', 'false'])}}}, "
        f"acceleration=[0, {rng.choice([0, 1500, 1500])}])"
    )


def a_row_of_crates(rng):
    step = rng.choice([[16, 0], [0, -16], [0, -18]])
    place = f"[clamp({point(rng)[0]} + {step[0]} * index, 48, 400), max({point(rng)[1]} + {step[1]} * index, 48)]"
    return f"spawn(crate, count=4, position={place}, collider={{size: 16}}, acceleration=[0, 1500])"


def a_body_on_a_hook(rng):
    hook = f"h = spawn(hook, position={point(rng)})\ntween(h, position={point(rng)}, duration=0.5, end='yoyo')"
    return f"{hook}\nattach(spawn(towed, solid={rng.choice(['true', 'false'])}, position=h.position), h)"


FIXTURES = [
    lambda rng: f"set_tile({point(rng)}, '{rng.choice(['rock', 'ledge'])}')",
    lambda rng: f"spawn(wall, position={point(rng)}, collider={{size: {size(rng, 120)}}})",
    a_lift,
    a_lift,
    a_body,
    a_body,
    a_row_of_crates,
    a_body_on_a_hook,
    lambda rng: f"turn(spawn(pawn, position={point(rng)}), '{rng.choice(WAYS)}')",
]


def a_change(rng):
    """Code that moves or resizes something, which must take no body through a solid."""
    body, wall = (f"nearest({prefab}, {point(rng)})" for prefab in ("mover", "wall"))
    return rng.choice(
        [
            f"{body}.collider.size = {size(rng, 50)}",
            f"{wall}.collider.size = {size(rng, 120)}",
            f"{body}.velocity = {[amount(rng, 900), amount(rng, 900)]}",
            f"tween({body}, position={point(rng)}, duration={rng.choice([0.1, 0.5])})",
        ]
    )


def landscaped(room, rng):
    """A game of the room, with hills on its floor and shapes in its air if its legend has them."""
    game = play(room)
    if grid_of(game.world).forms.in_use:
        floor = "".join(rng.choice([*HILLS, ".", ".."]) for _ in range(COLUMNS))[: COLUMNS - 2].replace(".", " ")
        laid = [([CELL * (1.5 + nth), CELL * (ROWS - 1.5)], letter.strip()) for nth, letter in enumerate(floor)]
        laid += [(point(rng), rng.choice(list(SHAPES))) for _ in range(rng.choice([4, 12, 24]))]
        game.do("\n".join(f"set_tile({place}, '{letter}')" for place, letter in laid))
    return game


def furnished(room, rng):
    game = landscaped(room, rng)
    for make in [*FIXTURES, *rng.choices(FIXTURES, k=14)]:
        game.do(make(rng))
    return game.step()


@pytest.mark.parametrize("seed", SEEDS)
def test_no_body_enters_or_crosses_a_solid(room, seed):
    rng = random.Random(seed)
    game = furnished(room, rng)
    for _ in range(70):
        before = Relations(game)
        if rng.random() < 0.3:
            game.do(a_change(rng))
        before.step, now = Relations(game).step, Relations(game.step())
        assert (now.overlaps(), now.crossings(before)) == ([], [])


@pytest.mark.parametrize("seed", SEEDS)
def test_no_body_is_left_inside_what_appears(room, seed):
    rng = random.Random(seed)
    game = furnished(room, rng)
    for _ in range(25):
        mover, wall = (f"nearest({prefab}, {point(rng)})" for prefab in ("mover", "wall"))
        upsets = [
            rng.choice(FIXTURES)(rng),
            a_change(rng),
            f"{mover}.position = {point(rng)}",
            f"{mover}.position += {[amount(rng, 30), amount(rng, 30)]}",
            f"{wall}.position = {mover}.position",
            f"{wall}.solid = not {wall}.solid",
            f"set_tile({mover}.position, '{rng.choice(list(grid_of(game.world).map.by_name))}')",
        ]
        assert not Relations(game.do("\n".join(rng.sample(upsets, 2))).step()).overlaps()


@pytest.mark.parametrize("kind", LIFTS)
@pytest.mark.parametrize("seed", SEEDS[::3])
def test_a_heap_keeps_its_place_on_a_lift(open_air, seed, kind):
    rng = random.Random(seed)
    game = play(open_air).do(a_lift(rng, kind, [2000, 2000], [200, 10], most=300))
    left = 1900
    for _ in range(rng.randint(1, 4)):
        width, bottom = rng.choice([20, rng.uniform(8, 40)]), 1995
        for prefab in [*["crate"] * rng.randint(0, 4), rng.choice(["crate", "mover"])]:
            height = rng.choice([20, rng.uniform(4, 30)])
            place = f"position={[left + width / 2, bottom - height / 2]}, collider={{size: {[width, height]}}}"
            game.do(f"spawn({prefab}, {place}, acceleration=[0, 1500], body={{ground: first(lift)}})")
            bottom -= height
        left += width + rng.choice([0, 0, 3])

    def places():
        return boxes(game.world.group(Body).by_id())[1] - game["first(lift).position"]

    before = places()
    for _ in range(40):
        game.step()
        assert places() == pytest.approx(before, abs=TOLERANCE)
        assert game["all(m.body.grounded for m in mover)"]


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_bounces_give_no_energy(room, seed):
    rng = random.Random(seed)
    game = landscaped(room, rng)
    for _ in range(6):
        game.do(FIXTURES[0](rng)).do(FIXTURES[1](rng))
    for _ in range(20):
        pull, velocity = [amount(rng, 400), rng.uniform(300, 3000)], [amount(rng, 600), amount(rng, 600)]
        body = f"{{bounce: {rng.choice([0.5, 0.9, 1, 1])}, slides: true}}"  # one that walks is driven up hills
        game.do(f"spawn(mover, position={point(rng)}, velocity={velocity}, acceleration={pull}, body={body})")
    pull = np.array(tuple(game.world.group(Body).by_id().view(Acceleration).value)).T

    def energies():
        bodies = game.world.group(Body).by_id()
        velocity = np.array(tuple(bodies.view(Velocity).value)).T + pull / 120  # it is stored half a tick behind
        return (velocity**2 / 2 - pull * boxes(bodies)[1]).sum(axis=1)

    game.step()
    least, resting = energies(), (pull**2).sum(axis=1) / 120**2 / 2
    for _ in range(120):
        game.step()
        assert (energies() <= least + resting + TOLERANCE).all()
        least = np.minimum(least, energies())
