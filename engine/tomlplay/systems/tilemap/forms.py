"""The shapes of a map's cells in pixels, as boxes whose tops and bottoms may be cut aslant."""

from typing import NamedTuple

import numpy as np

from tomlplay.arrays import Array, Floats, Indices, Mask
from tomlplay.systems.tilemap.model import ONE_WAY, OPEN, SOLID, Tile
from tomlplay.systems.tilemap.shapes import WHOLE, Shape

_ROUNDING = 1e-7  # pixels
_Form = tuple[tuple[Shape, int], ...]
"""Shapes, each with how it blocks."""


class Pieces(NamedTuple):
    """Vectors have two rows, x and y."""

    center: Floats
    half: Floats
    """Of the box around each."""
    slant: Floats
    """How far its top (row 0) and its bottom (row 1) draw back from that box's, for each pixel to the right."""
    one_way: Mask

    def corners(self) -> tuple[Floats, Floats]:
        """The x and the y of each one's four corners, clockwise from the top left."""
        (left, top), (right, bottom) = self.center - self.half, self.center + self.half
        at_left, at_right = np.maximum(-2 * self.slant * self.half[0], 0), np.maximum(2 * self.slant * self.half[0], 0)
        y = top + at_left[0], top + at_right[0], bottom - at_right[1], bottom - at_left[1]
        return np.array((left, right, right, left)), np.array(y)

    def overlap(self, center: Floats, half: Floats) -> Mask:
        """Whether each overlaps a box. Lying against it is not enough."""
        own_center, own_half = fitted(self.center, self.half, self.slant, center[0], half[0])
        overlaps: Mask = (own_half + half - abs(own_center - center)).min(axis=0) > _ROUNDING
        return overlaps

    def holds(self, point: Floats) -> Mask:
        """Whether each has a point within it, or on its top or its left side, as a cell does."""
        center, half = fitted(self.center, self.half, self.slant, point[0], 0.0)
        within = (point >= center - half - _ROUNDING) & (point < center + half - _ROUNDING)
        holds: Mask = within[0] & within[1]
        return holds

    def cut(self, start: Floats, end: Floats) -> Mask:
        """Whether a line passes through each, from outside it to outside it."""
        (x, y), (across, down), (width, height) = start - self.center, end - start, self.half
        top, bottom = self.slant * x + abs(self.slant) * width
        # How far inside each side the start lies, and how much further inside the end does.
        depth = np.array((x + width, width - x, y + height - top, y + height, height - y - bottom, height - y))
        gain = np.array((across, -across, down - self.slant[0] * across, down, -down - self.slant[1] * across, -down))
        along = np.array([-1, 1, -1, -1, 1, 1])[:, None] * _ROUNDING  # of two that meet, one stops a line on their seam
        share = (np.where(gain == 0, along, _ROUNDING) - depth) / (gain + 0.0)
        enters, leaves = np.where(gain >= 0, share, -np.inf).max(axis=0), np.where(gain < 0, share, np.inf).min(axis=0)
        apart = (depth < -_ROUNDING).any(axis=0) & (depth + gain < -_ROUNDING).any(axis=0)
        cut: Mask = apart & (np.maximum(enters, 0) < np.minimum(leaves, 1))
        return cut


def fitted(center: Floats, half: Floats, slant: Floats, x: Floats, visitor: Floats | float) -> tuple[Floats, Floats]:
    """The centre and half size of the box that each piece amounts to, for a visitor of this half width at `x`."""
    reach = half[0] + visitor
    top, bottom = np.maximum(slant * (x - center[0]).clip(-reach, reach) + abs(slant) * (half[0] - visitor), 0)
    return np.array((center[0], center[1] + (top - bottom) / 2)), np.array((half[0], half[1] - (top + bottom) / 2))


class Forms:
    """Numbers each set of shapes that a cell can have. `OPEN`, `ONE_WAY` and `SOLID` are the numbers of whole cells."""

    def __init__(self, tiles: list[Tile], cell: Floats) -> None:
        self._cell = cell
        self._forms: list[_Form] = [(), ((WHOLE, ONE_WAY),), ((WHOLE, SOLID),)]
        self._numbers = {form: number for number, form in enumerate(self._forms)}
        self.blocking = np.array([self._of(tile, tile.blocks) if tile.blocks else OPEN for tile in tiles], np.int32)
        self.covering = np.array([self._of(tile, SOLID) for tile in tiles], np.int32)
        """For each tile, the form that stops bodies, and the one that can be touched."""
        self._tabulate()
        self.in_use = len(self._forms) > SOLID + 1
        """Whether any tile has a shape other than its cell's."""
        self.steepest = float(abs(self._pieces.slant).max())

    def stacked(self, layers: list[Array]) -> Array:
        """The form of each cell, given the tiles of each layer."""
        forms = self.blocking[layers[0]]
        for cells in layers[1:]:
            own = self.blocking[cells]
            both = (forms > 0) & (own > 0)
            pairs, which = np.unique((forms[both], own[both]), axis=1, return_inverse=True)
            forms = np.maximum(forms, own)
            forms[both] = np.array([self._joined(*pair) for pair in pairs.T.tolist()], np.int32)[which.ravel()]
        self._tabulate()
        return forms

    def pieces(self, forms: Array, centers: Floats) -> tuple[Indices, Pieces]:
        """The pieces of cells that have these forms and centres, and for each the index of its cell."""
        counts = self._counts.take(forms)
        owner = np.arange(len(forms)).repeat(counts)
        rows = np.arange(len(owner)) + (self._ends.take(forms) - counts.cumsum()).take(owner)
        offset, half, slant, one_way = (part.take(rows, -1) for part in self._pieces)
        return owner, Pieces(centers.take(owner, 1) + offset, half, slant, one_way)

    def _of(self, tile: Tile, blocks: int) -> int:
        return self._number(tuple((shape, blocks) for shape in tile.shapes or (WHOLE,)))

    def _joined(self, one: int, other: int) -> int:
        if SOLID in (one, other):
            return SOLID
        return self._number(tuple(sorted({*self._forms[one], *self._forms[other]})))

    def _number(self, form: _Form) -> int:
        if form not in self._numbers:
            self._numbers[form] = len(self._forms)
            self._forms.append(form)
        return self._numbers[form]

    def _tabulate(self) -> None:
        self._counts = np.array([len(form) for form in self._forms])
        self._ends = self._counts.cumsum()
        rows = [(s.left, s.right, *s.top, *s.bottom, blocks) for form in self._forms for s, blocks in form]
        left, right, top_left, top_right, bottom_left, bottom_right, blocks = np.array(rows).T
        low = np.array((left, np.minimum(top_left, top_right))) * self._cell
        high = np.array((right, np.maximum(bottom_left, bottom_right))) * self._cell
        slant = np.array((top_right - top_left, bottom_left - bottom_right)) * self._cell[1] / (high - low)[0]
        self._pieces = Pieces((low + high - self._cell) / 2, (high - low) / 2, slant, blocks == ONE_WAY)
