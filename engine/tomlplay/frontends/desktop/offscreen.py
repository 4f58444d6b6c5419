"""Draws frames into pictures, with no window and no display."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.frontends.desktop.opening import opengl_config, starting_pyglet
from tomlplay.graphics.canvas import Canvas, Rect
from tomlplay.media.images import AssetBudget

if TYPE_CHECKING:
    from PIL.Image import Image


class Offscreen:
    """Renders any number of canvases, of any size. Use it in a `with` block, or close it."""

    def __init__(self, find_asset: Callable[[str], Path], limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        with starting_pyglet(off_screen=True):
            import pyglet.window

            from tomlplay.frontends.desktop.batches import PygletDevice
            from tomlplay.frontends.desktop.textures import Target
            from tomlplay.frontends.rendering.renderer import Renderer

            self._window = pyglet.window.Window(1, 1, visible=False, config=opengl_config())
            self._target = Target()
            self.renderer = Renderer(PygletDevice())
            self.renderer.use(find_asset, AssetBudget(self._limits), _raise)

    def draw(self, canvas: Canvas, scale: float = 1) -> None:
        """Draw a frame, with `scale` pixels for each of the canvas's, and wait until it is done."""
        width, height = (max(1, round(side * scale)) for side in canvas.size)
        self._limits.check("image_side", max(width, height), "pixels along a side of the picture")
        self._window.switch_to()
        with self._target.bound(width, height):
            self.renderer.draw(canvas, (width, height), Rect(0, 0, width, height))

    def render(self, canvas: Canvas, scale: float = 1) -> "Image":
        """Draw a frame, and give it as an RGB image."""
        self.draw(canvas, scale)
        return self._target.picture()

    def close(self) -> None:
        self._window.switch_to()
        self.renderer.delete()
        self._target.delete()
        self._window.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _raise(fault: Fault) -> None:
    raise fault
