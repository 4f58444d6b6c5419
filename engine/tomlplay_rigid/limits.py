"""The numbers that pymunk is given. Outside these it may abort the process, so all are tested before they reach it."""

import numpy as np

from tomlplay import Fault
from tomlplay.arrays import Floats, Ints
from tomlplay.fields import Between

MASS = Between(0.001, 1e6)
FRICTION = Between(0, 100)
BOUNCE = Between(0, 2)
SIZE = Between(0.1, 1e6)
POSITION = Between(-1e12, 1e12)
OFFSET = Between(-1e9, 1e9)
LENGTH = Between(0, 1e9)
STRENGTH = Between(0, 1e15)
SPIN = Between(-1e6, 1e6)
STEPS = Between(30, 2000)
ITERATIONS = Between(1, 200)

TOP_PACE = np.array([1e5, 1e5, np.radians(SPIN.high)])
"""Pixels per second on each axis, and radians. What falls for ever stays at this, and is no fault."""
TOP_ACCELERATION = 1e8
CROWDING = 50_000, 20
"""Bodies that are placed at once may overlap in so many pairs, and so many more for each."""


class EntityFault(Fault):
    """A fault in one entity's values. Whoever knows the world points it at the prefab."""

    def __init__(self, entity: int, message: str, hint: str = "") -> None:
        super().__init__(message, hint=hint)
        self.entity = entity


def out_of_bounds(name: str, value: float, bounds: Between) -> str:
    return f"{name} must be from {bounds.low:,.13g} to {bounds.high:,.13g}, but is {value:,.13g}"


def require(ids: Ints, name: str, values: Floats, bounds: Between) -> None:
    """`values` has one number, or one row of them, for each id."""
    if len(wrong := np.argwhere(~((values >= bounds.low) & (values <= bounds.high)))):
        raise EntityFault(int(ids[wrong[0, 0]]), out_of_bounds(name, values[tuple(wrong[0])], bounds))
