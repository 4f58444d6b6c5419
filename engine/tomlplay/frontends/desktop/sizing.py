"""How large the window is. It keeps the player's size from stage to stage, and from one start to the next."""

from typing import NamedTuple, TypeAlias

from tomlplay.frontends.presenter import letterbox
from tomlplay.userdata import WindowSize

Size: TypeAlias = tuple[int, int]
Shape: TypeAlias = tuple[float, float]
"""A stage's size, in its own units."""

_SCREEN_SHARE = 0.9  # the most of the monitor that the window takes by itself
_LEAST = (720, 460)  # the launcher can still be read


class Box(NamedTuple):
    """Where a window or a monitor lies."""

    x: float
    y: float
    width: float
    height: float


def overlap(one: Box, other: Box) -> float:
    """The area that they share."""
    across = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    down = min(one.y + one.height, other.y + other.height) - max(one.y, other.y)
    return max(across, 0) * max(down, 0)


class Sizing:
    """Sizes are in the units in which the system sizes windows. `density` of those make one of a stage's."""

    def __init__(self, shape: Shape, monitor: Size, density: float, stored: WindowSize) -> None:
        self._monitor, self._stored = monitor, stored
        natural = self._fitted(shape, density)
        self.least: Size = min(round(_LEAST[0] * density), natural[0]), min(round(_LEAST[1] * density), natural[1])
        """A smaller game that is started by itself can have its own size."""
        width, height = stored.get() or natural
        self.size = self._chosen = _larger(self.least, (min(width, monitor[0]), min(height, monitor[1])))
        self._shape = self._first_shape = shape
        self._refused: Size | None = None

    def take_up(self, shape: Shape) -> None:
        """Another stage is shown."""
        self._first_shape, self._shape = shape, (0, 0)

    def follow(self, shape: Shape, size: Size) -> Size:
        """Given the stage's and the window's size now, the size that the window should have."""
        if size != self.size and min(size) > 0:  # a minimised window has no size on some systems
            self._resized(size)
        elif shape != self._shape:
            # A stage that grows, as for the inspector, keeps its scale, and takes the black bars first.
            scale = letterbox(self._first_shape, self._chosen).width / self._first_shape[0]
            self._shape, self.size = shape, _larger(self._chosen, self._fitted(shape, scale))
            self.size = self._chosen if shape == self._first_shape else self.size
        return self.size if min(size) > 0 else size

    def _resized(self, size: Size) -> None:
        self.size = self._chosen = _larger(size, self.least)
        if size == self._refused:  # a tiling window manager has the last word
            self.size = size
        self._refused = size if self.size != size else None
        self._stored.set(self._chosen)

    def _fitted(self, shape: Shape, scale: float) -> Size:
        scale = min(scale, *(_SCREEN_SHARE * room / side for room, side in zip(self._monitor, shape, strict=True)))
        return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def _larger(one: Size, other: Size) -> Size:
    return max(one[0], other[0]), max(one[1], other[1])
