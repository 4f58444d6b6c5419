"""Where and how sprites show, as columns. Drawing and picking both read it from here."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np

from tomlplay import Component, Group, Point, Position, Velocity, World
from tomlplay.arrays import Array, Floats, Mask, Selector
from tomlplay.drawing import simplified
from tomlplay.systems.edges import Edges, has_mode
from tomlplay.systems.sprites.animation import Animation
from tomlplay.systems.sprites.columns import PerSprite, SpriteColumns
from tomlplay.systems.sprites.playback import frames_shown
from tomlplay.systems.sprites.sprite import Facing, Sprite, pair_column, plain_size

_Column = TypeVar("_Column", bound=PerSprite)


class Appearance:
    """Some entities, at least one. `alike` says that they share a table, and so their components."""

    def __init__(self, world: World, entities: Group, *, alike: bool = False) -> None:
        self.world = world
        self.entities = entities
        self.alike = alike

    def having(self, component: type[Component]) -> Selector | None:
        """What selects those with a component, or None if there are none."""
        if self.alike:
            return slice(None) if self.entities.all_have(component) else None
        present = self.entities.has(component)
        count = np.count_nonzero(present)
        return slice(None) if count == len(present) else present if count else None

    def changed(self, values: PerSprite, rows: Selector, new: _Column) -> _Column | Array:
        """A copy of a column, or of one value for all, with new values in some rows."""
        if isinstance(rows, slice):
            return new
        column = np.full(len(self.entities), values, np.result_type(values, new))
        column[rows] = new
        return column

    def _pair(self, component: type[Velocity | Facing], otherwise: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        if (rows := self.having(component)) is None:
            return otherwise
        x, y = self.entities[rows].view(component).value
        return self.changed(otherwise[0], rows, x), self.changed(otherwise[1], rows, y)

    @cached_property
    def _velocity(self) -> tuple[Floats, Floats]:
        x, y = self.entities.view(Position).moved
        return self._pair(Velocity, (x, y))

    @cached_property
    def _turning(self) -> dict[str, slice | Mask]:
        """What selects the rows with each value of `turn`."""
        return dict(self.entities.view(Sprite).turn.distinct())

    def moving(self) -> Mask:
        return np.logical_or(*self._velocity)

    def heading(self) -> tuple[Floats, Floats]:
        return self._pair(Facing, self._velocity)

    def leftward(self) -> Mask:
        x, rows = self.heading()[0], self.having(Facing)
        if rows is not None:
            x = self.changed(x, rows, np.where(x[rows], x[rows], self.entities[rows].view(Facing).side))
        return x < 0

    def location(self) -> SpriteColumns:
        """Where the entities are. This alone needs no sprite."""
        position = self.entities.view(Position)
        (x, y), (moved_x, moved_y) = position.value, position.moved
        shown = SpriteColumns(self.entities.ids, x, y, moved_x, moved_y)
        if has_mode(self.world, "seamless") and (rows := self.having(Edges)) is not None:
            shown.seamless = self.changed(False, rows, self.entities[rows].view(Edges).value == "seamless")
        return shown

    def geometry(self, atan2: Callable[[Floats, Floats], Floats]) -> SpriteColumns:
        """The part of the field that each sprite covers. `atan2` gives degrees."""
        sprite, shown = self.entities.view(Sprite), self.location()
        shown.layer, shown.angle = simplified(sprite.layer), simplified(sprite.angle)
        shown.scale, shown.radius = simplified(sprite.scale), simplified(sprite.radius)
        shown.width, shown.height = map(simplified, sprite.size)
        if np.count_nonzero((shown.width == 0) & (shown.height == 0)):
            shown.width, shown.height = map(simplified, plain_size(self.world, self.entities))
        shown.circle = simplified(sprite.shape == "circle")
        across, down = pair_column(sprite.offset, 0)
        if np.count_nonzero(across):
            shown.x = shown.x + across
        if np.count_nonzero(down):
            shown.y = shown.y + down
        if (rows := self._turning.get("rotate")) is not None:
            x, y = self.heading()
            shown.angle = shown.angle + self.changed(0, rows, atan2(y[rows], x[rows]))
        return shown

    @cached_property
    def drawn(self) -> SpriteColumns:
        """All that drawing needs."""
        sprite, shown = self.entities.view(Sprite), self.geometry(_quick_atan2)
        shown.image, shown.frame = simplified(sprite.image.codes), simplified(sprite.frame)
        shown.columns, shown.rows = pair_column(sprite.sheet, 1)
        shown.color, shown.opacity = simplified(sprite.color), simplified(sprite.opacity) * simplified(sprite.visible)
        shown.additive, shown.outline = simplified(sprite.glow), simplified(sprite.outline)
        shown.flip_x, shown.flip_y = simplified(sprite.flip_x), simplified(sprite.flip_y)
        if (flipping := self._turning.get("flip")) is not None:
            shown.flip_x = shown.flip_x != self.changed(False, flipping, self.leftward()[flipping])
        if (rows := self.having(Animation)) is not None:
            animated = self if isinstance(rows, slice) else Appearance(self.world, self.entities[rows])
            columns = shown.columns[rows] if isinstance(shown.columns, np.ndarray) else shown.columns
            frames = frames_shown(self.world, animated.entities, columns, animated)
            shown.frame = shown.frame + self.changed(0, rows, frames)
        return shown


def _quick_atan2(y: Floats, x: Floats) -> Floats:
    """Its last bits differ between processors, so it is only for the eye."""
    return np.degrees(np.arctan2(y, x))


def snapping_points(world: World, entities: Group) -> Point[Floats]:
    """The point by which each entity is rounded to pixels: its sprite's corner, or with no sprite its position.

    A size that pulses would make that point tremble, so scales count in halves, and fractional sizes not at all.
    """
    points = Point(*np.array(tuple(entities.view(Position).value)))
    if (shown := entities.has(Sprite)).any():
        sprites = Appearance(world, entities[shown]).geometry(_quick_atan2)
        for point, centre, side in (points.x, sprites.x, sprites.width), (points.y, sprites.y, sprites.height):
            extent = side * np.rint(2 * np.abs(sprites.scale)) / 2
            point[shown] = centre - np.where(extent % 1, 0, extent / 2)
    return points
