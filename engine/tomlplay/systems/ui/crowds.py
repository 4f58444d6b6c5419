"""Draws a widget for every entity that its `each` matches. Bars, images and plain boxes are array work."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat
from types import SimpleNamespace
from typing import Any, Literal, TypeAlias

import numpy as np

from tomlplay import Canvas, Fault, Names, Point, Position, World
from tomlplay.arrays import Array, Floats, Indices, Mask
from tomlplay.playing import TextSource
from tomlplay.systems.ui.content import BoxLook
from tomlplay.systems.ui.controls import share_of
from tomlplay.systems.ui.declarations import LARGEST_FONT, Widget
from tomlplay.systems.ui.following import Anchors, Snapped, anchors_of
from tomlplay.systems.ui.layout import MOST_COPIES, anchor_shares, measure, picture_size
from tomlplay.systems.ui.painting import Painter
from tomlplay.systems.ui.pen import Pen
from tomlplay.systems.ui.tree import Box, Node, Placement, Tree, side_of

_Listed: TypeAlias = list[Any]
"""One key's value for each label in view. Its type is that of the key in `BoxLook`."""

_DEFAULTS = {"anchor": "center", "layer": 100}
_BAR = 32.0, 4.0
_NOT_FOR_LABELS = ("position", "offset", "value", "min", "max", "fill")
_VERTICAL: dict[float, Literal["top", "center", "bottom"]] = {0: "top", 0.5: "center", 1: "bottom"}
_REACH = 100  # pixels past the view's edge within which a label is still laid out
_LINE_BYTES = 512  # that a drawn line takes, apart from its characters


def paint_crowds(tree: Tree, canvas: Canvas) -> None:
    snapped: Snapped = {}
    for node in tree.crowds:
        view = node.table.for_each()
        if view.match_count and node.conditional:
            view = view.where(np.asarray(view.when))
        for alike in _by_style(view) if view.match_count else ():
            _paint_alike(tree, node, alike, snapped, canvas)


def _by_style(view: Widget) -> Iterator[Widget]:
    """Views of the matches that name the same styles."""
    for names in view.style or ():
        if isinstance(names, np.ndarray) and len(distinct := dict.fromkeys(names.tolist())) > 1:
            for name in distinct:
                yield from _by_style(view.where(names == name))
            return
    yield view


def _paint_alike(tree: Tree, node: Node, view: Widget, snapped: Snapped, canvas: Canvas) -> None:
    style = node.style(view.where(0))
    words = view if style.live.get("text") is node.table else None  # costly, so worked out only for those in view
    live = {
        key: "" if words and key == "text" else getattr(view if table is node.table else table, key)
        for key, table in style.live.items()
    }
    look = SimpleNamespace(**vars(tree.look(_DEFAULTS | style.fixed | live)))  # any key may hold an array
    anchors = anchors_of(tree.world, view, look.position, snapped)
    (x, y), moved = look.position or view.bound[0].view(Position).value, (anchors.moved_x, anchors.moved_y)
    x, y = (np.broadcast_to(part, view.match_count) for part in (x + look.offset[0], y + look.offset[1]))
    if node.kind != "label":
        with _blaming(node):
            tree.world.count_combinations(view.match_count * int(np.max(_copies(look))))
    with canvas.following(*anchors):
        if node.kind == "image":
            _paint_images(tree, look, Point(x, y), moved, canvas)
            return
        if node.kind == "bar":
            _paint_bars(look, Point(x, y), moved, canvas)
        elif node.kind != "label":
            _paint_boxes(look, Point(x, y), moved, canvas)
    if node.kind == "label" or node.table.has("text"):
        behind = 1 - canvas.blend
        _paint_labels(tree, node, look, words, Point(x - moved[0] * behind, y - moved[1] * behind), anchors, canvas)


def _distinct(name: Names | str) -> list[tuple[str, slice | Mask]]:
    return name.distinct() if isinstance(name, Names) else [(name, slice(None))]


def _centers(look: SimpleNamespace, at: Point[Floats], width: Floats | float, height: Floats | float) -> Point[Floats]:
    across, down = np.empty(len(at.x)), np.empty(len(at.x))
    for anchor, chosen in _distinct(look.anchor):
        across[chosen], down[chosen] = anchor_shares(anchor)
    return Point(at.x + (0.5 - across) * width, at.y + (0.5 - down) * height)


def _paint_bars(look: SimpleNamespace, at: Point[Floats], moved: tuple[Floats, Floats], canvas: Canvas) -> None:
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
        canvas.sprites(x, y, width, height, color=_rim_color(look), outline=look.border, radius=radius, **shared)


def _paint_boxes(look: SimpleNamespace, at: Point[Floats], moved: tuple[Floats, Floats], canvas: Canvas) -> None:
    width, height = look.width * look.scale, look.height * look.scale
    box = *_centers(look, at, width, height), width, height
    radius = np.minimum(look.radius * look.scale, np.minimum(width, height) / 2)
    shared = {"opacity": look.opacity, "layer": look.layer, "moved_x": moved[0], "moved_y": moved[1], "radius": radius}
    if np.any(look.background):
        canvas.sprites(*box, color=look.background, **shared)
    if np.any(look.border):
        canvas.sprites(*box, color=_rim_color(look), outline=look.border * look.scale, **shared)


def _rim_color(look: SimpleNamespace) -> Array:
    return np.where(look.border > 0, look.border_color, np.uint32(0))  # an outline of 0 would fill the box


def _copies(look: SimpleNamespace) -> Array:
    return np.asarray(np.clip(np.floor(look.count), 0, MOST_COPIES))


def _paint_images(
    tree: Tree, look: SimpleNamespace, at: Point[Floats], moved: tuple[Floats, Floats], canvas: Canvas
) -> None:
    copies, gap = _copies(look), look.gap * look.scale
    for image, chosen in _distinct(look.image):
        if not image:
            continue
        width, height = (side * look.scale for side in picture_size(tree, image, look.width, look.height))
        x, y = _centers(look, at, width + (copies - 1) * (width + gap), height)
        rows = np.arange(len(x))[chosen]
        for copy in range(int(np.max(copies))):
            canvas.sprites(
                x + (copy - (copies - 1) / 2) * (width + gap),
                y,
                width,
                height,
                image=image,
                order=rows[copies[rows] > copy] if np.ndim(copies) else rows,
                color=look.color,
                opacity=look.opacity,
                layer=look.layer,
                moved_x=moved[0],
                moved_y=moved[1],
                smooth=not tree.world.game.pixelated,
            )


def _paint_labels(
    tree: Tree,
    node: Node,
    look: SimpleNamespace,
    words: Widget | None,
    at: Point[Floats],
    anchors: Anchors,
    canvas: Canvas,
) -> None:
    painter, shared = Painter(tree), vars(look)
    if node.kind == "bar":
        shared |= {"background": 0, "border": 0}
    seen = _in_view(tree.world, at)
    columns = {key: _listed(value, seen) for key, value in shared.items() if _differs(value)}
    if words:
        columns["text"] = _listed(words.where(seen).text, np.arange(len(seen)))
    if tree.world.translation:
        source = TextSource.key(node.table, "text")
        columns["text"] = [tree.world.translated(it, source) for it in columns.get("text") or [look.text] * len(seen)]
    _check_room(tree.world, node, columns.get("text") or [look.text] * len(seen), canvas)
    if "align" not in columns and "anchor" not in columns and look.align == "center":
        look.align = side_of(look.anchor)
    following = canvas.following_each(*(column[seen] for column in anchors))
    if _is_plain(look, columns):
        _paint_words(look, columns, at.x[seen].tolist(), at.y[seen].tolist(), following, canvas)
        return
    for number, (_, index) in enumerate(zip(following, seen.tolist(), strict=True)):
        box = Box("label", "", BoxLook(**shared | {key: column[number] for key, column in columns.items()}))
        if "align" not in columns and box.look.align == "center":
            box.look.align = side_of(box.look.anchor)
        measure(tree, box)
        (across, down), scale = anchor_shares(box.look.anchor), box.look.scale
        placement = Placement(
            at.x.item(index) - across * box.width * scale, at.y.item(index) - down * box.height * scale, scale
        )
        painter.paint(Pen(canvas, placement, box.look.layer, smooth=True, screen=False), box)


def _check_room(world: World, node: Node, texts: list[str], canvas: Canvas) -> None:
    """Every label counts, even where they share a text, since each is laid out and drawn."""
    shown, limits = canvas.text_lines, world.game.limits
    size = sum(map(len, texts)) + sum(map(len, shown)) + _LINE_BYTES * (len(texts) + len(shown))
    if size <= limits.total_text:  # or there is no need to read them all
        size += _LINE_BYTES * sum(map(str.count, texts, repeat("\n")))
    with _blaming(node):
        limits.check("total_text", size, "bytes of labels on the screen")


@contextmanager
def _blaming(node: Node) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise node.table.fault(fault.message, "each", fault.hint) from None


def _is_plain(look: SimpleNamespace, columns: dict[str, _Listed]) -> bool:
    """Whether the labels are bare words that can be placed without being measured."""
    if not columns.keys() <= {"text", "color", "opacity", *_NOT_FOR_LABELS}:
        return False
    boxed = look.background & 0xFF or look.border or look.width or look.height or any(look.padding or ())
    return not boxed and look.align == side_of(look.anchor)


def _paint_words(
    look: SimpleNamespace,
    columns: dict[str, _Listed],
    xs: list[float],
    ys: list[float],
    following: Iterator[None],
    canvas: Canvas,
) -> None:
    size, outline = min(max(look.font_size * look.scale, 1), LARGEST_FONT), look.outline * look.scale
    valign = _VERTICAL[anchor_shares(look.anchor)[1]]
    texts, colors = (columns.get(key) or repeat(getattr(look, key)) for key in ("text", "color"))
    opacities = np.broadcast_to(np.clip(columns.get("opacity", look.opacity), 0, 1), len(xs)).tolist()
    for _, x, y, text, color, opacity in zip(following, xs, ys, texts, colors, opacities, strict=False):
        canvas.text(
            text,
            x,
            y,
            font=look.font,
            size=size,
            color=color,
            align=look.align,
            valign=valign,
            opacity=opacity,
            shadow=look.shadow,
            outline=outline,
            outline_color=look.outline_color,
            layer=look.layer,
        )


def _in_view(world: World, at: Point[Floats]) -> Indices:
    """The indices of the matches that can be seen."""
    area, (left, top), zoom = world.view
    near_x = (at.x > left - _REACH) & (at.x < left + area.width / zoom + _REACH)
    near_y = (at.y > top - _REACH) & (at.y < top + area.height / zoom + _REACH)
    return np.flatnonzero(near_x & near_y)


def _differs(value: object) -> bool:
    return any(map(_differs, value)) if isinstance(value, Point) else isinstance(value, np.ndarray | Names)


def _listed(value: object, indices: Indices) -> _Listed:
    if isinstance(value, Point):
        return list(map(Point, _listed(value.x, indices), _listed(value.y, indices)))
    if isinstance(value, Names):
        return [value.table[code] for code in value.codes[indices].tolist()]
    return list(value[indices].tolist()) if isinstance(value, np.ndarray) else [value] * len(indices)
