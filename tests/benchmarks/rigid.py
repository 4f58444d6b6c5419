"""Times a tick of rigid bodies beside pymunk's steps alone: python tests/benchmarks/rigid.py [BODIES]"""

import math
import sys
import time

import pymunk

from tomlplay.testing import play
from tomlplay_rigid import Physics
from tomlplay_rigid.parts import SLOP

GOAL = 1.5
SIDE, GRAVITY, TICK_RATE = 16, 900, 60
SETTLING, TICKS = 60, 240  # the second is a whole number of the engine's renewals, so that those count
SUBSTEPS = math.ceil(Physics.default_of("steps") / TICK_RATE)
GAME = f"""
game.plugins = ["rigid"]
vars.blows = 0
prefabs.wall = {{ solid = true, collider.size = 1 }}
prefabs.box = {{ rigid = {{}}, acceleration = [0, {GRAVITY}], collider.size = {SIDE}, sprite = {{}} }}
prefabs.ball = {{ extends = "box", collider.shape = "circle" }}
scenes.play = {{}}
"""
IMPACTS = 'scenes.play.rules.count = { on = "impact(box)", do = "blows += 1" }'


def heap(count):
    """Balls and boxes, in staggered rows that fall into a bin and settle."""
    across = round(math.sqrt(5 * count))
    cells = (divmod(number, across) for number in range(count))
    return [
        ("ball" if column % 2 else "box", (column + 0.7 + row % 2 * 0.4) * 22, -20 - row * 22) for row, column in cells
    ]


def towers(count):
    return [("box", (number // 10 + 1) * 22, -(number % 10 + 0.5) * SIDE) for number in range(count)]


def falling(count):
    """They never touch, which leaves pymunk the least to do."""
    return [(shape, 2 * x, 2 * y - 20_000) for shape, x, y in heap(count)]


def walls_round(bodies):
    """The centre and size of each."""
    right = max(x for _, x, _ in bodies) + SIDE
    return [((right / 2, 50), (right + 200, 100)), ((-50, -500), (100, 1000)), ((right + 50, -500), (100, 1000))]


def engine_tick(bodies, mods):
    game = play(GAME, mods=mods)
    for center, size in walls_round(bodies):
        game.do(f"spawn(wall, position={list(center)}, collider={{size: {list(size)}}})")
    for prefab, x, y in bodies:
        game.world.spawn(prefab, position=(x, y))
    return game.step


def pymunk_tick(bodies):
    space = pymunk.Space()
    space.gravity, space.iterations, space.collision_slop = (0, GRAVITY), Physics.default_of("iterations"), SLOP
    for center, size in walls_round(bodies):
        body = pymunk.Body(body_type=pymunk.Body.STATIC)
        body.position, shape = center, pymunk.Poly.create_box(body, size)
        shape.friction = 1
        space.add(body, shape)
    for prefab, x, y in bodies:
        body = pymunk.Body()
        shape = pymunk.Circle(body, SIDE / 2) if prefab == "ball" else pymunk.Poly.create_box(body, (SIDE, SIDE))
        body.position, shape.mass, shape.friction = (x, y), 1, 0.7
        space.add(body, shape)

    def tick():
        for _ in range(SUBSTEPS):
            space.step(1 / TICK_RATE / SUBSTEPS)

    return tick


def compare(name, bodies, mods=()):
    """The sides take turns, tick by tick. Each figure is of CPU time."""
    sides = {engine_tick(bodies, mods): [], pymunk_tick(bodies): []}
    for _ in range(SETTLING + TICKS):
        for tick, taken in sides.items():
            start = time.process_time()
            tick()
            taken.append((time.process_time() - start) * 1000)
    ours, theirs = (taken[SETTLING:] for taken in sides.values())
    ratio = sum(ours) / sum(theirs)
    figures = "".join(f"{figure:8.1f} ms" for figure in (sum(theirs) / TICKS, sum(ours) / TICKS, max(ours)))
    print(f"{name:14}{figures}{ratio:8.2f}x{GOAL:6}x  {'met' if ratio <= GOAL else 'MISSED'}", flush=True)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 2000
    print(f"{f'{count:,} bodies':14}{'pymunk':>11}{'tomlplay':>11}{'slowest':>11}{'cost':>9}{'goal':>7}")
    for layout in heap, towers, falling:
        compare(layout.__name__, layout(count))
    compare("heap, impacts", heap(count), [IMPACTS])
