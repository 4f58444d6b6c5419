"""The two components that most systems share."""

from typing import Annotated, ClassVar

from tomlplay.base.arrays import Floats
from tomlplay.ecs.annotations import Vector
from tomlplay.ecs.values import Numeric
from tomlplay.schema.declarations import HIDDEN, Component


class _Axes(Component):
    """Lets `position.x` stand for `position.value.x`."""

    value: Vector = (0, 0)

    @property
    def x(self) -> Floats:
        """The column of `value.x`, which can be assigned."""
        return self.value.x

    @x.setter
    def x(self, value: Numeric) -> None:
        self.value.x = value

    @property
    def y(self) -> Floats:
        """The column of `value.y`, which can be assigned."""
        return self.value.y

    @y.setter
    def y(self, value: Numeric) -> None:
        self.value.y = value


class Position(_Axes):
    """Where an entity is. Every entity has one."""

    value: Vector = (0, 0)
    """Its centre, in pixels from the field's top left."""
    moved: Annotated[Vector, HIDDEN] = (0, 0)
    """The path that led here in the last tick, in pixels; zero after a jump. Set it after setting the position."""

    resets: ClassVar[dict[str, str]] = {"value": "moved"}
    """Assigning a position is a jump."""


class Velocity(_Axes):
    """Moves an entity each tick."""

    value: Vector = (0, 0)
    """Pixels per second."""
