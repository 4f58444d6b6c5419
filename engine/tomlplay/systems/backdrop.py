"""What lies behind a scene's entities: a colour, a picture, and layers that tile and drift."""

import math
from typing import Annotated, Literal

from tomlplay import App, Canvas, Color, Image, Number, Settings, Size, Vector, World
from tomlplay.fields import Between

_BEHIND = -math.inf
_SHARES = {"top": 0.0, "center": 0.5, "bottom": 1.0}


class BackgroundLayer(Settings):
    """A picture that can tile, and move more slowly than the field so that it seems far away."""

    image: Image
    """The picture, drawn at its own size."""
    parallax: Size = (1, 1)
    """How much it moves with the field, from 0 (fixed to the view) to 1: one number, or [x, y]."""
    tile: Literal["none", "x", "y", "both"] = "none"
    """The directions in which it repeats without end."""
    align: Literal["top", "center", "bottom"] | None = None
    """Holds it at this height of the view, however the camera moves up and down."""
    offset: Vector = (0, 0)
    """Moves its top left corner, in pixels."""
    scroll: Vector = (0, 0)
    """Makes it drift, in pixels per second."""
    scale: Annotated[Number, Between(0.01)] = 1
    """Multiplies its size."""
    color: Color = "white"
    """A tint."""
    opacity: Annotated[Number, Between(0, 1)] = 1
    """From 0, unseen, to 1."""
    layer: Number | None = None
    """Draws it among the sprites, on this layer. Otherwise it is behind them all, over the layers written before it."""


class Background(Settings):
    """What lies behind the entities. At the top level it serves every scene that has none and is not pushed."""

    color: Color | None = None
    """Fills the view. With some transparency, it dims the scenes below."""
    image: Image | None = None
    """A picture that is stretched over the view and stays fixed to it."""
    layers: dict[str, BackgroundLayer] | None = None
    """Further pictures, the farthest first."""


def paint_background(world: World, canvas: Canvas) -> None:
    pushed = any(world is scene for scene in world.scenes[1:])
    background = world.settings(Background)
    if background is None or (pushed and not world.scene.has(Background)):
        return
    view, smooth = canvas.view, not world.game.pixelated
    seen = view.visible
    whole = seen.left + seen.width / 2, seen.top + seen.height / 2, seen.width, seen.height
    if (color := background.color) is not None:
        if not pushed and color & 0xFF == 0xFF:
            canvas.background = color
        else:
            canvas.sprites(*whole, color=color, layer=_BEHIND, with_view=(True, True))
    if background.image:
        canvas.sprites(*whole, image=background.image, smooth=smooth, layer=_BEHIND, with_view=(True, True))
    time = world.time - (1 - canvas.blend) * world.dt
    for layer in (background.layers or {}).values():
        scale, parallax, offset, scroll = max(layer.scale, 0.01), layer.parallax, layer.offset, layer.scroll
        width, height = (side * scale for side in world.game.image_size(layer.image))
        left = seen.left * (1 - parallax.x) + offset.x + scroll.x * time
        top = seen.top + (seen.height - height) * _SHARES[layer.align] if layer.align else seen.top * (1 - parallax.y)
        top += offset.y + scroll.y * time
        if layer.tile in ("x", "both"):
            left, width = covering(left, width, seen.left, seen.width)
        if layer.tile in ("y", "both"):
            top, height = covering(top, height, seen.top, seen.height)
        canvas.sprites(
            left + width / 2,
            top + height / 2,
            width / scale,
            height / scale,
            image=layer.image,
            scale=scale,
            repeat=layer.tile != "none",
            color=layer.color,
            opacity=layer.opacity,
            smooth=smooth,
            with_view=(parallax.x != 1 or scroll.x != 0, parallax.y != 1 or scroll.y != 0 or bool(layer.align)),
            layer=_BEHIND if layer.layer is None else layer.layer,
        )


def covering(start: float, tile: float, seen_start: float, seen_length: float) -> tuple[float, float]:
    """The start and length of a run of tiles that covers what is seen."""
    before = (seen_start - start) % tile
    return seen_start - before, before + seen_length + 1


def plugin(app: App) -> None:
    app.add_settings("background", Background, scope="game")
    app.add_settings("background", Background)
    app.add_painter(paint_background, after=["paint_camera"], needs=Background)
