"""Where and how sprites show, as columns. Drawing and picking both read it from here."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import TypeVar, cast

import numpy as np

from tomlplay import Component, Group, Point, Position, Velocity, World
from tomlplay.arrays import Array, Floats, Mask, Selector
from tomlplay.drawing import Cells, Cut, Frames, frame_numbers, simplified
from tomlplay.systems.collider import Collider
from tomlplay.systems.edges import Edges, has_mode
from tomlplay.systems.sprites.animation import Animation
from tomlplay.systems.sprites.columns import PerSprite, SpriteColumns
from tomlplay.systems.sprites.memo import Memo, steady
from tomlplay.systems.sprites.naming import chosen_frames
from tomlplay.systems.sprites.playback import Playback, frame_by_the_clock, frames_shown, playback_of
from tomlplay.systems.sprites.sheets import Sheet, sheets_of
from tomlplay.systems.sprites.sprite import BY_NAME, PLAIN_SIDE, Facing, NamedFrame, Sprite, pair_column

_Column = TypeVar("_Column", bound=PerSprite)


class Appearance:
    """Some entities, at least one. `alike` says that they share a table, and so their components."""

    def __init__(self, world: World, entities: Group, memo: Memo | None = None, *, alike: bool = False) -> None:
        self.world = world
        self.entities = entities
        self.memo: Memo = {} if memo is None else memo
        self.alike = alike

    @steady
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
        x, y = self.entities.view(component).value
        return (x, y) if isinstance(rows, slice) else (np.where(rows, x, otherwise[0]), np.where(rows, y, otherwise[1]))

    @cached_property
    def _velocity(self) -> tuple[Floats, Floats]:
        x, y = self.entities.view(Position).moved
        return self._pair(Velocity, (x, y))

    @steady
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

    @steady
    def sheets(self) -> list[Sheet]:
        return sheets_of(self.world, self.entities)

    @steady
    def _grid(self) -> tuple[Floats | float, Floats | float]:
        return pair_column(self.entities.view(Sprite).sheet, 1)

    @steady
    def _memo_of_animated(self) -> Memo:
        return {}

    @steady
    def playback(self) -> Playback:
        return playback_of(self.entities, self._grid()[0])

    @cached_property
    def chosen_frame(self) -> PerSprite:
        frame = simplified(self.entities.view(Sprite).frame)
        if self.sheets() and np.any(frame == BY_NAME) and (rows := self.having(NamedFrame)) is not None:
            return self.changed(frame, rows, chosen_frames(self.world, self.entities[rows]))
        return frame

    @cached_property
    def _frame(self) -> PerSprite:
        if isinstance(animated := self.having(Animation), slice):
            return frames_shown(self.world, self.entities, self.playback(), self.sheets(), self)
        frame = self.chosen_frame
        for rows, cut, frames in self.sheets():
            if frames and not (cut.atlas or frames.tags):  # it plays by itself, unless the game chooses its frames
                some = self.entities[rows]
                is_free = ~self.world.game.prefabs_that_set(Sprite, "frame").mask.take(some.prefabs.codes)
                own = some.view(Sprite).frame
                now = np.where(is_free & (own == 0), frame_by_the_clock(self.world, frames), own)
                frame = simplified(self.changed(frame, rows, now))
        if animated is not None:
            playing = Appearance(self.world, self.entities[animated], self._memo_of_animated())
            frame = self.changed(frame, animated, playing._frame)
        return frame

    def plain_size(self) -> tuple[Floats, Floats]:
        """Before `scale`, with sizes left at 0 worked out."""
        width, height = sizes = np.array(tuple(self.entities.view(Sprite).size))
        unsized = (width == 0) & (height == 0)
        for rows, cut, frames in self.sheets():
            if np.any(chosen := unsized[rows]):
                for side, natural in zip(sizes, self._frame_size(rows, cut, frames), strict=True):
                    side[rows] = np.where(chosen, natural, side[rows])
                unsized[rows] = False
        plain = unsized.nonzero()[0]
        for name, with_image in self.entities[plain].view(Sprite).image.distinct():
            some = self.entities[rows := plain[with_image]]
            if name:
                across, down = self.world.game.image_size(name)
                columns, lines = pair_column(some.view(Sprite).sheet, 1)
                width[rows], height[rows] = across // columns, down // lines
            else:
                width[rows] = height[rows] = PLAIN_SIDE
                if (solid := some.has(Collider)).any():
                    width[rows[solid]], height[rows[solid]] = some[solid].view(Collider).size
        return width, height

    def _frame_size(self, rows: Selector, cut: Cut, frames: Frames | None) -> Iterable[PerSprite]:
        if frames is None:
            return cast(Cells, cut.cells)[:2]
        if not np.ndim((sides := _sides(frames))[0]) + np.ndim(sides[1]):
            return sides
        numbers = frame_numbers(
            self._frame[rows] if isinstance(self._frame, np.ndarray) else self._frame, len(frames.sizes)
        )
        return (side.take(numbers) if isinstance(side, np.ndarray) else side for side in sides)

    def _size(self) -> tuple[PerSprite, PerSprite]:
        width, height = map(simplified, self.entities.view(Sprite).size)
        if np.count_nonzero((width == 0) & (height == 0)):
            width, height = map(simplified, self.plain_size())
        return width, height

    @steady
    def _steady_size(self) -> tuple[PerSprite, PerSprite] | None:
        """None if it depends on the frame."""
        varies = any(np.ndim(side) for _, _, frames in self.sheets() if frames for side in _sides(frames))
        return None if varies else self._size()

    @steady
    def _seamless(self) -> PerSprite:
        if has_mode(self.world, "seamless") and (rows := self.having(Edges)) is not None:
            return simplified(self.changed(False, rows, self.entities[rows].view(Edges).value == "seamless"))
        return False

    @steady
    def _shape(self) -> tuple[PerSprite, ...]:
        sprite = self.entities.view(Sprite)
        circles = dict(sprite.shape.distinct()).get("circle", False)
        return simplified(sprite.layer), simplified(sprite.radius), True if isinstance(circles, slice) else circles

    @steady
    def _offset(self) -> list[PerSprite | None]:
        return [part if np.count_nonzero(part) else None for part in pair_column(self.entities.view(Sprite).offset, 0)]

    @steady
    def _finish(self) -> tuple[PerSprite, ...]:
        it = self.entities.view(Sprite)
        return tuple(map(simplified, (it.image.codes, it.color, it.glow, it.outline, it.flip_x, it.flip_y, it.visible)))

    def location(self) -> SpriteColumns:
        """Where the entities are. This alone needs no sprite."""
        position = self.entities.view(Position)
        (x, y), (moved_x, moved_y) = position.value, position.moved
        return SpriteColumns(self.entities.ids, x, y, moved_x, moved_y, self._seamless())

    def geometry(self, atan2: Callable[[Floats, Floats], Floats]) -> SpriteColumns:
        """The part of the field that each sprite covers. `atan2` gives degrees."""
        sprite, shown = self.entities.view(Sprite), self.location()
        shown.angle, shown.scale = simplified(sprite.angle), simplified(sprite.scale)
        shown.layer, shown.radius, shown.circle = self._shape()
        shown.width, shown.height = self._steady_size() or self._size()
        across, down = self._offset()
        if across is not None:
            shown.x = shown.x + across
        if down is not None:
            shown.y = shown.y + down
        if (rows := self._turning().get("rotate")) is not None:
            x, y = self.heading()
            shown.angle = shown.angle + self.changed(0, rows, atan2(y[rows], x[rows]))
        return shown

    @cached_property
    def drawn(self) -> SpriteColumns:
        """All that drawing needs."""
        shown = self.geometry(_quick_atan2)
        shown.image, shown.color, shown.additive, shown.outline, shown.flip_x, shown.flip_y, visible = self._finish()
        shown.frame, (shown.columns, shown.rows) = self._frame, self._grid()
        shown.opacity = simplified(self.entities.view(Sprite).opacity) * visible
        if (flipping := self._turning().get("flip")) is not None:
            shown.flip_x = shown.flip_x != self.changed(False, flipping, self.leftward()[flipping])
        return shown


@lru_cache(maxsize=256)
def _sides(frames: Frames) -> list[PerSprite]:
    return [simplified(side) for side in np.array(frames.sizes, float).T.copy()]


def plain_size(world: World, entities: Group) -> tuple[Floats, Floats]:
    """The width and height of entities that have sprites, before `scale`, with sizes left at 0 worked out."""
    return Appearance(world, entities).plain_size()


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
