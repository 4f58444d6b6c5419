"""The two components that most systems share."""

from typing import Annotated, Any, ClassVar

from tomlplay.schema.declarations import HIDDEN, Component, Vector


def _axis(name: str) -> Any:
    return property(lambda view: getattr(view.value, name), lambda view, value: setattr(view.value, name, value))


class Position(Component):
    """Where an entity is. Every entity has one."""

    value: Vector = (0, 0)
    """Its centre, in pixels from the field's top left."""
    moved: Annotated[Vector, HIDDEN] = (0, 0)
    """The path that led here in the last tick, in pixels; zero after a jump. Set it after setting the position."""

    resets: ClassVar[dict[str, str]] = {"value": "moved"}
    x = _axis("x")
    y = _axis("y")


class Velocity(Component):
    """Moves an entity each tick."""

    value: Vector = (0, 0)
    """Pixels per second."""

    x = _axis("x")
    y = _axis("y")
