"""Times ways, chasers and fields of view on maps of 200 by 200 cells: python tests/benchmarks/cells.py"""

import random
import statistics
import time

from tomlplay.testing import play

SIDE, CELL, CHASERS = 201, 16, 5_000
FAR_CORNER = (SIDE - 1.5) * CELL
GAME = f"""
vars = {{ job = "", found = 0 }}
prefabs.hero = {{ position = [24, 24], collider.size = 8 }}
prefabs.orc = {{ collider.size = 12, body = {{}}, steer = {{ toward = "hero", speed = 80, around_walls = true }} }}
[scenes.play]
size = {SIDE * CELL}
spawn.hero = 1
tilemap = {{ cell = {CELL}, file = "map.txt", legend."#" = {{ solid = true, color = "gray" }} }}
[scenes.play.rules.work]
on = "tick"
do = '''
if job == 'path' or job == 'diagonal':
    set_tile([8, 8], '')  # so that no search is kept
    set_tile([8, 8], '#')
    found = len(path([24, 24], [{FAR_CORNER}, {FAR_CORNER}], diagonal=job == 'diagonal'))
elif job == 'sight':
    found = len(cells_in_sight([{101.5 * CELL}, {101.5 * CELL}], {20 * CELL}))
'''
"""


def maze(chance):
    cells, trail = [["#"] * SIDE for _ in range(SIDE)], [(1, 1)]
    while trail:
        x, y = trail[-1]
        cells[y][x] = "."
        ahead = [(x + a, y + b) for a, b in ((2, 0), (0, 2), (-2, 0), (0, -2))]
        if ahead := [(a, b) for a, b in ahead if 0 < a < SIDE and 0 < b < SIDE and cells[b][a] == "#"]:
            trail.append(to := chance.choice(ahead))
            cells[(y + to[1]) // 2][(x + to[0]) // 2] = "."
        else:
            trail.pop()
    return cells


def pillars(chance):
    return [["#" if x % 2 + y % 2 == 0 and chance.random() < 0.2 else "." for x in range(SIDE)] for y in range(SIDE)]


def tick_time(game, prepare=lambda tick: None):
    """The median of the processor's time, in milliseconds."""
    taken = []
    for tick in range(21):
        prepare(tick)
        start = time.process_time()
        game.step()
        taken.append(time.process_time() - start)
    return f"{statistics.median(taken) * 1000:5.1f} ms"


def time_map(make):
    chance = random.Random(1)
    cells = make(chance)
    game = play(GAME, files={"map.txt": "\n".join(map("".join, cells))})
    for job in "path", "diagonal", "sight":
        game.world.set("job", job)
        print(f"{make.__name__:8}{job:28}{tick_time(game)}  {game['found']:,.0f} cells")
    game.world.set("job", "")
    free = [(x, y) for y in range(SIDE) for x in range(SIDE) if cells[y][x] == "."]
    for x, y in chance.choices(free, k=CHASERS):
        game.world.spawn("orc", position=((x + 0.5) * CELL, (y + 0.5) * CELL))
    print(f"{make.__name__:8}{'chasers':28}{tick_time(game)}")

    def move_hero(tick):
        game.do(f"first(hero).position = [24, {24 + (tick + 1) * 2 * CELL}]")

    print(f"{make.__name__:8}{'chasers, with a new search':28}{tick_time(game, move_hero)}")


if __name__ == "__main__":
    time_map(maze)
    time_map(pillars)
