"""Draws frames with WebGL 2. A frame is one call to JavaScript, which reads the sprites where numpy holds them."""

import itertools
from array import array

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.frontends.rendering import shaders
from tomlplay.frontends.rendering.device import CORNERS, MESH_QUADS, Frame, Words, check_side, no_room
from tomlplay.frontends.web.page import Graphics

_NO_TEXTURE = 0
_numbers = itertools.count(1)


class _Texture:
    def __init__(self, graphics: Graphics, width: int, height: int, floats: bool) -> None:
        self.number, self._graphics, self._floats = next(_numbers), graphics, floats
        self.resize(width, height)

    def resize(self, width: int, height: int, *, keep: bool = False) -> None:
        check_side(width, height, self._graphics.largestSide)
        if not self._graphics.resizeTexture(self.number, width, height, self._floats, keep):
            raise no_room(width, height)
        self.width, self.height = width, height

    def grow(self, width: int, height: int) -> None:
        self.resize(width, height, keep=True)

    def write(self, left: int, top: int, texels: Array) -> None:
        height, width = texels.shape[:2]
        self._graphics.writeTexture(self.number, left, top, width, height, texels.ravel().view(np.uint8))

    def delete(self) -> None:
        self._graphics.deleteTexture(self.number)


class _Sprites:
    def __init__(self, graphics: Graphics) -> None:
        self._number, self._graphics = next(_numbers), graphics

    def fill(self, count: int, words: Words, sources: Words) -> None:
        self._arrays = words, sources  # so that their addresses hold
        self._described = self._number, count, _address(sources)
        self._unsent = _address(words), *words.shape

    def describe(self) -> tuple[int, ...]:
        """The words' address is 0 once they have been sent."""
        unsent, self._unsent = self._unsent, (0, 0, 0)
        return self._described + unsent

    def delete(self) -> None:
        self._graphics.deleteTexture(self._number)


def _address(words: Words) -> int:
    return int(words.__array_interface__["data"][0])


class WebDevice:
    """A `Device` for a context that has nothing in it yet."""

    def __init__(self, graphics: Graphics) -> None:
        self._graphics, self.largest_side = graphics, graphics.largestSide
        self._programs: set[int] = set()
        indices = np.add.outer(4 * np.arange(MESH_QUADS), CORNERS).astype(np.uint16).ravel()
        graphics.setMesh(indices, 2 * len(shaders.ATTRIBUTES))

    def texture(self, width: int, height: int, *, floats: bool = False) -> _Texture:
        return _Texture(self._graphics, width, height, floats)

    def sprite_buffer(self) -> _Sprites:
        return _Sprites(self._graphics)

    def draw(self, frame: Frame) -> None:
        """The numbers lie in the order in which `draw` in graphics.js takes them."""
        assert isinstance(frame.table, _Texture)
        numbers = [*frame.surface, *frame.area, *frame.background, frame.table.number]
        for sprites, needs, page, placing, scissor in frame.calls:
            assert isinstance(sprites, _Sprites)
            if needs not in self._programs:
                self._graphics.addProgram(needs, *shaders.variant(needs, "300 es"))
                self._programs.add(needs)
            numbers += needs, page.number if isinstance(page, _Texture) else _NO_TEXTURE, *placing, *scissor
            numbers += sprites.describe()
        self._graphics.draw(array("d", numbers))

    def delete(self) -> None:
        """All else goes with the page."""
