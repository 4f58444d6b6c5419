"""The rows of ordinary.py in plain Python, with a grid or a dict. Each gives a function that runs a tick."""

import math
import random
from collections import Counter, defaultdict

DT = 1 / 60
AROUND = [(across, down) for across in (-1, 0, 1) for down in (-1, 0, 1)]


class Thing:
    __slots__ = ("count", "hp", "kind", "other", "vx", "vy", "x", "y")

    def __init__(self, chance, side, speed=30):
        angle = chance.uniform(0, math.tau)
        self.x, self.y = chance.uniform(0, side), chance.uniform(0, side)
        self.vx, self.vy, self.hp, self.count = speed * math.cos(angle), speed * math.sin(angle), 1000, 0


def things(count, side, speed=30):
    chance = random.Random(count)
    return [Thing(chance, side, speed) for _ in range(count)]


def move(moving, side):
    for each in moving:
        each.x, each.y = (each.x + each.vx * DT) % side, (each.y + each.vy * DT) % side


def grid_of(placed, cell):
    grid = defaultdict(list)
    for each in placed:
        grid[int(each.x // cell), int(each.y // cell)].append(each)
    return grid


def nearest(grid, cell, me, most=math.inf):
    """Goes through wider and wider squares of cells, until the best so far is sure."""
    x, y, best, least, ring = me.x, me.y, None, most * most, 1
    column, row, offsets = int(x // cell), int(y // cell), AROUND
    while True:
        for across, down in offsets:
            for other in grid.get((column + across, row + down), ()):
                dx, dy = other.x - x, other.y - y
                if (square := dx * dx + dy * dy) < least and other is not me and other.hp > 0:
                    best, least = other, square
        if least <= (ring * cell) ** 2:
            return best
        ring += 1
        steps = range(-ring, ring + 1)
        offsets = [(a, b) for a in steps for b in (steps if abs(a) == ring else (-ring, ring))]


def neighbours(side):
    walkers = things(4000, side)

    def tick():
        grid = grid_of(walkers, 50)
        for me in walkers:
            x, y, count = me.x, me.y, 0
            column, row = int(x // 50), int(y // 50)
            for across, down in AROUND:
                for other in grid.get((column + across, row + down), ()):
                    dx, dy = other.x - x, other.y - y
                    if dx * dx + dy * dy < 2500:
                        count += 1
            me.hp = count
        move(walkers, side)

    return tick


def towers_in_range(side):
    walkers, towers = things(8000, side), things(2000, side)

    def tick():
        grid = grid_of(walkers, 100)
        for tower in towers:
            tower.other = nearest(grid, 100, tower, 100)
        move(walkers, side)

    return tick


def towers_that_kill(side):
    walkers, towers = things(8000, side), things(2000, side)

    def tick():
        grid = grid_of(walkers, 50)
        for tower in towers:
            nearest(grid, 50, tower).hp -= 100
        walkers[:] = [each for each in walkers if each.hp > 0]
        move(walkers, side)

    return tick


def owners(side):
    lords, vassals, chance = things(2000, side), things(8000, side), random.Random(1)
    for vassal in vassals:
        vassal.other = chance.choice(lords)

    def tick():
        counts = Counter([vassal.other for vassal in vassals])
        for lord in lords:
            lord.count = counts.get(lord, 0)

    return tick


def flee_own_kind(side):
    loners = things(10_000, side)

    def tick():
        grid = grid_of(loners, 50)
        for me in loners:
            other = nearest(grid, 50, me)
            dx, dy = me.x - other.x, me.y - other.y
            scale = 50 / (math.hypot(dx, dy) or 1)
            me.vx, me.vy = dx * scale, dy * scale
        move(loners, side)

    return tick


def many_prefabs(side, kinds=500):
    """Two rules for each kind: one for touching another kind, and one for each of its entities in each tick."""
    crowd, touching = things(4 * kinds, side, 60), set()
    for number, each in enumerate(crowd):
        each.kind = number // 4
    by_kind = [crowd[4 * kind : 4 * kind + 4] for kind in range(kinds)]

    def tick():
        grid, before = grid_of(crowd, 12), touching.copy()
        touching.clear()
        for me in crowd:
            column, row, sought = int(me.x // 12), int(me.y // 12), (me.kind * 7 + 1) % kinds
            for across, down in AROUND:
                for other in grid.get((column + across, row + down), ()):
                    if other.kind == sought and abs(other.x - me.x) < 12 and abs(other.y - me.y) < 12:
                        touching.add((me, other))
                        me.hp -= (me, other) not in before
        for members in by_kind:
            for each in members:
                if each.hp < 5:
                    each.count += 1
        move(crowd, side)

    return tick
