"""Where and how sprites show, as columns. Drawing and picking both read it from here."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from tomlplay import Component, Group, Point, Position, Velocity, World
from tomlplay.arrays import Floats, Indices, Mask, Selector
from tomlplay.drawing import simplified
from tomlplay.systems.edges import Edges
from tomlplay.systems.sprites.animation import Animation
from tomlplay.systems.sprites.playback import frames_shown
from tomlplay.systems.sprites.sprite import Facing, Sprite, pair_column, plain_size

SpriteArguments = dict[str, Any]
"""By the names of the arguments of `Canvas.sprites`. One value stands for a column in which all rows agree."""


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

    def changed(self, values: Any, rows: Selector, new: Any) -> Any:
        """A copy of a column, or of one value for all, with new values in some rows."""
        if isinstance(rows, slice):
            return new
        values = np.full(len(self.entities), values, np.result_type(values, new))
        values[rows] = new
        return values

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

    def location(self) -> SpriteArguments:
        """Where the entities are. This alone needs no sprite."""
        position, rows = self.entities.view(Position), self.having(Edges)
        (x, y), (moved_x, moved_y) = position.value, position.moved
        seamless = False
        if rows is not None and (own := simplified(self.entities[rows].view(Edges).value == "seamless")) is not False:
            seamless = self.changed(False, rows, own)
        return {
            "entity": self.entities.ids, "x": x, "y": y, "moved_x": moved_x, "moved_y": moved_y, "seamless": seamless
        }  # fmt: skip

    def geometry(self, atan2: Callable[[Floats, Floats], Floats]) -> SpriteArguments:
        """The part of the field that each sprite covers. `atan2` gives degrees."""
        sprite = self.entities.view(Sprite)
        values = self.location() | _stored(sprite, "layer", "angle", "scale", "radius")
        values["width"], values["height"] = width, height = tuple(map(simplified, sprite.size))
        if np.count_nonzero((width == 0) & (height == 0)):
            values["width"], values["height"] = map(simplified, plain_size(self.world, self.entities))
        values["circle"] = simplified(sprite.shape == "circle")
        for axis, offset in zip("xy", pair_column(sprite.offset, 0), strict=True):
            if np.count_nonzero(offset):
                values[axis] = values[axis] + offset
        if (rows := self._turning.get("rotate")) is not None:
            x, y = self.heading()
            values["angle"] = values["angle"] + self.changed(0, rows, atan2(y[rows], x[rows]))
        return values

    @cached_property
    def arguments(self) -> SpriteArguments:
        """All that drawing needs."""
        sprite = self.entities.view(Sprite)
        values = self.geometry(_quick_atan2)
        values |= _stored(sprite, "color", "opacity", "flip_x", "flip_y", "outline", "frame")
        values["columns"], values["rows"] = pair_column(sprite.sheet, 1)
        values["image"], values["additive"] = simplified(sprite.image.codes), simplified(sprite.glow)
        values["opacity"] = values["opacity"] * simplified(sprite.visible)
        if (flipping := self._turning.get("flip")) is not None:
            values["flip_x"] = values["flip_x"] ^ self.changed(False, flipping, self.leftward()[flipping])
        if (rows := self.having(Animation)) is not None:
            animated = self if isinstance(rows, slice) else Appearance(self.world, self.entities[rows])
            columns = values["columns"][rows] if np.ndim(values["columns"]) else values["columns"]
            frames = frames_shown(self.world, animated.entities, columns, animated)
            values["frame"] = values["frame"] + self.changed(0, rows, frames)
        return values


def _quick_atan2(y: Floats, x: Floats) -> Floats:
    """Its last bits differ between processors, so it is only for the eye."""
    return np.degrees(np.arctan2(y, x))


def snapping_points(world: World, entities: Group) -> Point[Floats]:
    """The point by which each entity is rounded to pixels: its sprite's corner, or with no sprite its position.

    A size that pulses would make that point tremble, so scales count in halves, and fractional sizes not at all.
    """
    points = Point(*np.array(tuple(entities.view(Position).value)))
    if (shown := entities.has(Sprite)).any():
        values = Appearance(world, entities[shown]).geometry(_quick_atan2)
        for point, axis, side in zip(points, "xy", ("width", "height"), strict=True):
            extent = values[side] * np.rint(2 * np.abs(values["scale"])) / 2
            point[shown] = values[axis] - np.where(extent % 1, 0, extent / 2)
    return points


def _stored(sprite: Sprite, *names: str) -> SpriteArguments:
    return {name: simplified(getattr(sprite, name)) for name in names}


def with_seamless_copies(world: World, values: SpriteArguments, order: Indices | None = None) -> SpriteArguments:
    """The rows in order, each seamless one followed by a copy across every edge that it may straddle."""
    rows = np.arange(len(values["x"])) if order is None else order
    shifts: dict[str, Floats] = {}
    width, height = values["width"], values["height"]
    reach = np.sqrt(width * width + height * height) * np.abs(values["scale"]) / 2
    for axis, side in (("x", world.width), ("y", world.height)):
        place = values[axis]
        near = values["seamless"] & (np.abs(place - side / 2) + np.abs(values[f"moved_{axis}"]) > side / 2 - reach)
        copied = near[rows].nonzero()[0]
        shifts = {earlier: np.insert(shift, copied + 1, shift[copied]) for earlier, shift in shifts.items()}
        shifts[axis] = np.insert(np.zeros(len(rows)), copied + 1, np.copysign(side, side / 2 - place[rows[copied]]))
        rows = np.insert(rows, copied + 1, rows[copied])
    values = {name: column[rows] if np.ndim(column) else column for name, column in values.items()}
    return values | {axis: values[axis] + shift for axis, shift in shifts.items()}
