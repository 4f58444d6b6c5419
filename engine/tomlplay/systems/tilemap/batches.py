"""Tiles as the columns that draw them."""

import itertools
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from tomlplay.arrays import Array, Floats, Indices, Mask, concat_ranges
from tomlplay.drawing import Cut
from tomlplay.systems.tilemap.model import Colors, Look, Map, Stamps, Style, tinted, turned
from tomlplay.systems.tilemap.ordering import gathered
from tomlplay.systems.tilemap.shapes import Shape, patches

_keys = itertools.count()
_UNSEEN = Look((0, 0))


class Palette:
    """The looks of a map's tiles, in arrays with a row for each, and after those for each patch of a shape."""

    def __init__(self, source: Map) -> None:
        looks = [tile.look or _UNSEEN for tile in source.tiles]
        self.seen: Mask = np.array([look is not _UNSEEN for look in looks])
        self._cell = source.cell
        self._firsts, self._counts = np.arange(len(looks)), np.ones(len(looks), np.intp)
        for number, tile in enumerate(source.tiles):
            if tile.shapes and tile.look and not tile.look.image:
                self._firsts[number] = len(looks)
                looks += _patched(tile.look, tile.shapes)
                self._counts[number] = len(looks) - self._firsts[number]
        self.colors = np.array([look.color for look in looks], np.uint32)
        self.flags = np.array([(look.flip_x, look.flip_y, look.wedge) for look in looks])
        self.layers = np.array([np.nan if look.layer is None else look.layer for look in looks])
        self.boxes = np.array([(*look.offset, *look.size, look.angle) for look in looks], float)
        """As in `Stamps`, from the bottom left corner of a cell."""
        self.boxes[:, :2] += self.boxes[:, 2:4] * (0.5, -0.5)
        self._sheets: dict[str | Cut, int] = {}
        self.pictures = np.array([self._picture(look) for look in looks], np.int32)
        """The image, its columns and rows, and the frame."""
        self._animations = {
            number: (
                list(itertools.accumulate(seconds for _, seconds in look.animation)),
                [(*self._picture(frame), *_change(look, frame)) for frame, _ in look.animation],
            )
            for number, look in enumerate(looks)
            if look.animation
        }
        self.animated: Mask = np.array([bool(look.animation) for look in looks])
        self.names = list(self._sheets)
        self.overhangs = self._overhangs(source)
        """How far each reaches out of its cell, in pixels."""
        self.overhang = float(self.overhangs.max())

    def pieces(self, tiles: Array) -> tuple[Indices, Indices]:
        """The rows that draw some tiles, and the index of the tile that each is for."""
        counts = self._counts[tiles]
        return concat_ranges(self._firsts[tiles], counts), np.arange(len(tiles)).repeat(counts)

    def batched(self, tiles: Array, boxes: Floats, *, overlapping: bool = True) -> list[Indices]:
        """The indexes of tiles that are listed lowest first, batch by batch. Animated ones have their own."""
        groups = self.animated[tiles] * len(self.names) + self.pictures[tiles, 0]
        order = gathered(groups, boxes, self._cell) if overlapping else groups.argsort(kind="stable")
        return np.split(order, np.diff(self.animated[tiles[order]]).nonzero()[0] + 1) if len(order) else []

    def frame_at(self, tile: int, time: float) -> tuple[float, ...]:
        """Its picture, and then how it changes the tile's box."""
        ends, frames = self._animations[tile]
        return frames[bisect_right(ends, time % ends[-1])]

    def _picture(self, look: Look) -> tuple[int, ...]:
        return self._sheets.setdefault(look.picture, len(self._sheets)), *look.sheet, look.frame

    def _overhangs(self, source: Map) -> Floats:
        half_cell = np.divide(source.cell, 2)
        sizes = np.where(self.boxes[:, 4:] == 0, self.boxes[:, 2:4], self.boxes[:, 3:1:-1])
        beyond = np.abs(self.boxes[:, :2] - half_cell * (1, -1)) + sizes / 2 - half_cell
        found: Floats = beyond.max(axis=1).round(6).clip(0)
        for number, (_, frames) in self._animations.items():
            found[number] += max(sum(map(abs, frame[4:])) for frame in frames)
        for scenery in source.background, *source.scenery:
            if scenery and isinstance(scenery.content, Stamps):
                found[scenery.content.tiles] = 0  # these never lie in a cell
        return found


def _change(look: Look, frame: Look) -> tuple[float, ...]:
    """How far a frame's centre is from the tile's, along the tile's own sides, and how much larger it is."""
    wider, taller = frame.size[0] - look.size[0], frame.size[1] - look.size[1]
    x, y = frame.offset[0] - look.offset[0] + wider / 2, frame.offset[1] - look.offset[1] - taller / 2
    return *turned(x, y, -look.angle), wider, taller


def _patched(look: Look, shapes: tuple[Shape, ...]) -> Iterator[Look]:
    """A plain colour fills only the tile's shapes."""
    width, height = look.size
    for left, top, across, down, wedge, flip_x, flip_y in patches(shapes):
        size, offset = (across * width, down * height), (left * width, (top + down - 1) * height)
        yield replace(look, size=size, offset=offset, wedge=wedge, flip_x=flip_x, flip_y=flip_y)


class TileBatch:
    """Tiles that are drawn in one call. The renderer keeps them until an animation moves on."""

    def __init__(self, palette: Palette, tiles: Array, boxes: Floats, style: Style, tints: Colors | None) -> None:
        colors = tinted(palette.colors[tiles], np.full(len(tiles), style.tint, np.uint32))
        layers = palette.layers[tiles]
        self.columns: dict[str, Any] = {
            **dict(zip(("flip_x", "flip_y", "wedge"), palette.flags[tiles].T, strict=True)),
            "color": colors if tints is None else tinted(colors, tints),
            "layer": np.where(np.isnan(layers), style.layer, layers),
            "opacity": style.opacity,
            "additive": style.additive,
            "names": palette.names,
        }
        """By the names of the arguments of `Canvas.sprites`."""
        self._palette, self._pictures, self._boxes = palette, palette.pictures[tiles], boxes
        self._moving = palette.animated[tiles].nonzero()[0]
        animated, self._which = np.unique(tiles[self._moving], return_inverse=True)
        self._animated: list[int] = animated.tolist()
        self._shown: list[tuple[float, ...]] | None = None

    def at(self, time: float) -> dict[str, Any]:
        """The columns, with the frames of this moment."""
        if (shown := [self._palette.frame_at(tile, time) for tile in self._animated]) != self._shown:
            self._shown, pictures, boxes = shown, self._pictures.copy(), self._boxes
            if shown:
                frames = np.array(shown)[self._which]
                pictures[self._moving] = frames[:, :4]
                if frames[:, 4:].any():
                    x, y = turned(frames[:, 4], frames[:, 5], boxes[self._moving, 4])
                    (boxes := boxes.copy())[self._moving, :4] += np.column_stack([x, y, frames[:, 6:]])
            self.columns |= zip(("x", "y", "width", "height", "angle"), boxes.T, strict=True)
            self.columns |= zip(("image", "columns", "rows", "frame"), pictures.T, strict=True)
            self.columns["keep"] = "tiles", next(_keys)
        return self.columns
