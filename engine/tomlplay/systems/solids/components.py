"""What is stopped, and what stops it."""

from typing import Annotated

from tomlplay import Component, Flag, Number, PrefabName, Vector, Velocity
from tomlplay.fields import HIDDEN, SPARSE, Between, Reference
from tomlplay.systems.collider import Collider


class Body(Component):
    """Keeps an entity out of solid entities and solid tiles, at any speed. Its collider counts as a box."""

    requires = (Velocity, Collider)

    bounce: Annotated[Number, Between(0)] = 0
    """The share of its speed into a surface with which it comes back. At 0 it slides along the surface."""
    against: PrefabName = ""
    """Only solids of this prefab stop it. Solid tiles always do."""
    drops: Flag = False
    """Whether it falls through one-way platforms."""
    slides: Annotated[Flag, SPARSE] = False
    """Whether it slips along slopes, like a ball, in place of walking and standing on them."""
    grounded: Flag = False
    """For rules to read: whether something held it up in the last tick."""
    blocked: Vector = (0, 0)
    """For rules to read: the sides on which it was stopped in the last tick. x is -1 for left, 1 for right, else 0."""
    slope: Annotated[Number, SPARSE] = 0
    """For rules to read: the tilt of what it stands on, in degrees clockwise. It is 0 on the level and in the air."""
    ground: Reference = None
    """For rules to read: the solid entity that it stands on and that carries it, or none."""
    start: Annotated[Vector, HIDDEN] = (0, 0)
    """Where this tick's move began."""
    pressing: Annotated[Vector, HIDDEN] = (0, 0)
    """On each axis, a signed mark of what it leant on in the last tick."""


class Solid(Component):
    """Stops bodies. One that moves pushes them and carries those that stand on it. Its collider counts as a box.

    It is held back by a body that has nowhere to go.
    """

    requires = (Collider,)

    value: Flag = True
    """A rule can set it to false to let bodies through."""
    seen: Annotated[Flag, HIDDEN] = False
    seen_at: Annotated[Vector, HIDDEN] = (0, 0)
    """Where it was when bodies last moved."""


class OneWay(Component):
    """Makes a solid that only stops bodies which come down on its top."""

    requires = (Solid,)

    value: Flag = True
    """At false it is solid on all sides."""
