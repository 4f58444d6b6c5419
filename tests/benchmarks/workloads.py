"""What the workloads have in common on every side. The TOML games in games/ hold the same numbers."""

import math
import random

DT = 1 / 60  # seconds
MINUTE = 3600  # ticks
BOX = 8  # pixels
AREA_EACH = 512  # square pixels of field for each entity
SPEED = 120  # the most pixels a second on each axis
WINDOW = (1024, 1024)

SHOT, SHOT_SPEED = 4, 200
ENEMY_HEALTH, KILL_SCORE = 3, 10
CHURN_TICKS = 100  # how long an entity lives, so that a hundredth of them are replaced each tick


def field_side(entities):
    return round(math.sqrt(entities * AREA_EACH))


def random_point(side):
    return random.uniform(0, side), random.uniform(0, side)


def random_velocity(speed=SPEED):
    return random.uniform(-speed, speed), random.uniform(-speed, speed)
