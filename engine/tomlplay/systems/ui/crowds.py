"""Draws a widget for every entity that its `each` matches. Bars and images are array work."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from tomlplay import Canvas, Names, Point, Position, World
from tomlplay.systems.ui.controls import share_of
from tomlplay.systems.ui.layout import anchor_shares, measure, picture_size
from tomlplay.systems.ui.painting import Painter
from tomlplay.systems.ui.pen import Pen
from tomlplay.systems.ui.tree import Box, Frame, Node, Tree, side_of

_DEFAULTS = {"anchor": "center", "layer": 100}
_BAR = 32.0, 4.0
_REACH = 100  # pixels past the view's edge within which a label is still laid out


def paint_crowd(tree: Tree, node: Node, canvas: Canvas) -> None:
    view = node.table.for_each()
    if view.match_count and node.conditional:
        view = view.where(view.when)
    if not view.match_count:
        return
    style = node.style()
    live = {key: getattr(view if table is node.table else table, key) for key, table in style.live.items()}
    look = SimpleNamespace(**tree.values(_DEFAULTS | style.fixed | live))
    position = view.bound[0].view(Position)
    x, y = look.position or position.value
    moved = (0.0, 0.0) if look.position else tuple(position.moved)
    x, y = (np.broadcast_to(part, view.match_count) for part in (x + look.offset[0], y + look.offset[1]))
    if node.kind == "image":
        _paint_images(tree, look, Point(x, y), moved, canvas)
        return
    if node.kind == "bar":
        _paint_bars(look, Point(x, y), moved, canvas)
    if node.kind == "label" or node.table.has("text"):
        behind = 1 - canvas.blend
        _paint_labels(tree, node.kind, look, Point(x - moved[0] * behind, y - moved[1] * behind), canvas)


def _distinct(name: Any) -> list[tuple[str, Any]]:
    return name.distinct() if isinstance(name, Names) else [(name, slice(None))]


def _centers(look: Any, at: Point, width: Any, height: Any) -> Point:
    across, down = np.empty(len(at.x)), np.empty(len(at.x))
    for anchor, chosen in _distinct(look.anchor):
        across[chosen], down[chosen] = anchor_shares(anchor)
    return Point(at.x + (0.5 - across) * width, at.y + (0.5 - down) * height)


def _paint_bars(look: Any, at: Point, moved: tuple[Any, ...], canvas: Canvas) -> None:
    width, height = (
        (side + (side == 0) * usual) * look.scale for side, usual in zip((look.width, look.height), _BAR, strict=True)
    )
    x, y = _centers(look, at, width, height)
    filled = width * np.clip(share_of(look.value, look.min, look.max), 0, 1)
    shared = {"opacity": look.opacity, "layer": look.layer, "moved_x": moved[0], "moved_y": moved[1]}
    radius = np.minimum(look.radius, height / 2)
    canvas.sprites(x, y, width, height, color=look.background, radius=radius, **shared)
    canvas.sprites(
        x - (width - filled) / 2, y, filled, height, color=look.fill, radius=np.minimum(radius, filled / 2), **shared
    )
    if np.any(look.border):
        canvas.sprites(x, y, width, height, color=look.border_color, outline=look.border, radius=radius, **shared)


def _paint_images(tree: Tree, look: Any, at: Point, moved: tuple[Any, ...], canvas: Canvas) -> None:
    for image, chosen in _distinct(look.image):
        if image:
            width, height = (side * look.scale for side in picture_size(tree, image, look.width, look.height))
            canvas.sprites(
                *_centers(look, at, width, height),
                width,
                height,
                image=image,
                order=np.arange(len(at.x))[chosen],
                color=look.color,
                opacity=look.opacity,
                layer=look.layer,
                moved_x=moved[0],
                moved_y=moved[1],
                smooth=not tree.world.game.pixelated,
            )


def _paint_labels(tree: Tree, kind: str, look: Any, at: Point, canvas: Canvas) -> None:
    painter, shared = Painter(tree), vars(look)
    if kind == "bar":
        shared |= {"background": 0, "border": 0}
    for index, own in _in_view(tree.world, shared, at):
        box = Box("label", "", shared | own)
        if "align" not in own:
            box.look.align = side_of(box.look.anchor) if box.look.align == "center" else box.look.align
        measure(tree, box)
        (across, down), scale = anchor_shares(box.look.anchor), box.look.scale
        frame = Frame(
            at.x.item(index) - across * box.width * scale, at.y.item(index) - down * box.height * scale, scale
        )
        painter.paint(Pen(canvas, frame, box.look.layer, smooth=True, screen=False), box)


def _in_view(world: World, values: dict[str, Any], at: Point) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each match that can be seen, with those of its values that differ from the others'."""
    area, (left, top), zoom = world.view
    near_x = (at.x > left - _REACH) & (at.x < left + area.width / zoom + _REACH)
    near_y = (at.y > top - _REACH) & (at.y < top + area.height / zoom + _REACH)
    differing = {key: value for key, value in values.items() if _differs(value)}
    for index in (near_x & near_y).nonzero()[0].tolist():
        yield index, {key: _single(value, index) for key, value in differing.items()}


def _differs(value: Any) -> bool:
    return any(map(_differs, value)) if isinstance(value, Point) else isinstance(value, np.ndarray | Names)


def _single(value: Any, index: int) -> Any:
    if isinstance(value, Point):
        return Point(_single(value.x, index), _single(value.y, index))
    if isinstance(value, Names):
        return value.table[value.codes[index]]
    return value.item(index) if isinstance(value, np.ndarray) else value
