"""What the renderer needs from a graphics card."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.arrays import Array
from tomlplay.base.faults import Fault

Words: TypeAlias = NDArray[np.uint32]
Scissor: TypeAlias = tuple[int, int, int, int]
"""Left, bottom, width and height in pixels, from the surface's bottom left corner."""

MESH_QUADS = 8192
"""The most that are drawn at once; their vertices can then be counted in 16 bits."""
CORNERS = (0, 1, 2, 2, 1, 3)
"""A quad's two triangles."""


class Texture(Protocol):
    """Four bytes a texel, or four float32. Its first row is a picture's top."""

    width: int
    height: int

    def resize(self, width: int, height: int) -> None:
        """Change the size, and lose the contents. Raises a fault if there is no room."""

    def grow(self, width: int, height: int) -> None:
        """The same, but the texels stay where they are. It is for four bytes a texel."""

    def write(self, left: int, top: int, texels: Array) -> None: ...

    def delete(self) -> None: ...


class SpriteBuffer(Protocol):
    """One draw call's sprites on the card."""

    def fill(self, count: int, words: Words, sources: Words) -> None:
        """Take the arrays of a `SpriteBatch`, which stay as they are until the frame has been drawn."""

    def delete(self) -> None: ...


class Placing(NamedTuple):
    """Where the point (0, 0) of a space lies in pixels, and how many pixels its unit has."""

    x: float
    y: float
    pixels: float


class DrawCall(NamedTuple):
    sprites: SpriteBuffer
    needs: int
    """Which variant of the shaders draws it."""
    page: Texture | None
    placing: Placing
    scissor: Scissor


class Frame(NamedTuple):
    surface: tuple[int, int]
    area: Scissor
    """The part that has the background's colour. The rest is black."""
    background: tuple[float, float, float]
    table: Texture
    calls: Sequence[DrawCall]


class Device(Protocol):
    largest_side: int
    """Of a texture, in texels."""

    def texture(self, width: int, height: int, *, floats: bool = False) -> Texture: ...

    def sprite_buffer(self) -> SpriteBuffer: ...

    def draw(self, frame: Frame) -> None:
        """Blend with premultiplied alpha, with the page on texture unit 0, the table on 1 and the sprites on 2."""

    def delete(self) -> None: ...


def check_side(width: int, height: int, largest: int) -> None:
    if max(width, height) > largest:
        raise Fault(f"this graphics card cannot hold a picture of {width:,} by {height:,} pixels")


def no_room(width: int, height: int) -> Fault:
    return Fault(f"there is not enough graphics memory for a picture of {width:,} by {height:,} pixels")
