"""pymunk's step over a spatial hash. Only the step is timed: it wraps nothing and calls no Python for a touch."""

import itertools
import math

import pymunk
from timing import serve, time_ticks
from workloads import BOX, DT, field_side, random_point, random_velocity

WRAP_TICKS = 30  # wrapping this often keeps the density, and leaves the caches warm for most steps


def collide(count):
    side = field_side(count)
    space = pymunk.Space()
    space.use_spatial_hash(4 * BOX, 3 * count)  # the quickest of the cell sizes and counts tried
    bodies = [pymunk.Body(mass=1, moment=math.inf) for _ in range(count)]
    for body in bodies:
        body.position, body.velocity = random_point(side), random_velocity()
        box = pymunk.Poly.create_box(body, (BOX, BOX))
        box.sensor = True  # found, but not pushed apart
        space.add(body, box)
    ticks = itertools.count(1)

    def wrap():
        if next(ticks) % WRAP_TICKS == 0:
            for body in bodies:
                x, y = body.position
                body.position = x % side, y % side

    return time_ticks(lambda: space.step(DT), prepare=wrap)


if __name__ == "__main__":
    serve(collide)
