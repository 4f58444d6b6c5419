"""Measures boxes and puts them in their places."""

import math
from typing import TypeVar

from tomlplay import fonts
from tomlplay.arrays import Floats
from tomlplay.drawing import Rect
from tomlplay.systems.ui import rebinding, rebinding_format_1, tables
from tomlplay.systems.ui.content import Picture
from tomlplay.systems.ui.tree import Box, Placement, Reading, Tree, side_of

SHARES = {"left": 0.0, "center": 0.5, "right": 1.0}
"""How much of the spare room lies before a thing."""
SMALL = 0.8
"""The size of a field's label and of a slider's number, as a share of the text's."""
SWITCH = 2.2, 1.2
"""A toggle's switch, in ems."""
MOST_COPIES = 100
"""Of an image, in a row."""

_HOLDERS = ("row", "column", "grid", "panel")
_MOST_COLUMNS = 1000
_TRACK, _READING, _FIELD = 8.0, 3.0, 12.0  # ems
_LEAST_LIST = 2.5  # ems that a list keeps, however little room there is
_DIALOG_SHARE = 0.96  # of the screen
_BAR = 160.0, 14.0


def lay_out(tree: Tree, *, to_paint: bool = False) -> list[Box]:
    """The widgets that show on the screen, lowest first. `to_paint` reuses the last frame's where it can."""
    readings = list(map(tree.read, tree.shown(tree.roots)))
    roots = [(_reused if to_paint and it.node.is_self_contained else _laid_out)(tree, it) for it in readings]
    return sorted(roots, key=lambda root: root.look.layer)


def _laid_out(tree: Tree, reading: Reading) -> Box:
    measure(tree, root := tree.show(reading))
    for axis in (0, 1) if reading.node.holds_list else ():
        _fit(root, axis, _screen_room(root, axis, tree.world.game.size[axis]))
    _place(root, _placement(root, tree.world.game.size), 0, 0)
    return root


def _reused(tree: Tree, reading: Reading) -> Box:
    last = tree.last_painted.get(reading.node)
    if last is None or last[0] != reading or last[1] is not tree.translation:
        last = tree.last_painted[reading.node] = reading, tree.translation, _laid_out(tree, reading)
    return last[2]


def anchor_shares(anchor: str) -> tuple[float, float]:
    return SHARES[side_of(anchor)], 0.0 if anchor.startswith("top") else 1.0 if anchor.startswith("bottom") else 0.5


def _screen_room(root: Box, axis: int, screen: float) -> float:
    """How long a top-level widget can be without leaving the screen, in its own units."""
    look, share = root.look, anchor_shares(root.look.anchor)[axis]
    spot = look.position[axis] if look.position else look.margin + share * (screen - 2 * look.margin)
    spot += look.offset[axis]
    sides = (spot - look.margin, share), (screen - look.margin - spot, 1 - share)
    room = min(length / part for length, part in sides if part)
    if room <= 0:  # it is off the screen, as when it slides in
        room = screen
    return min(room, _DIALOG_SHARE * screen if root.kind == "dialog" else room) / max(look.scale, 0.01)


def _length(box: Box, axis: int) -> float:
    return box.height if axis else box.width


def _fit(box: Box, axis: int, limit: float) -> None:
    """Shorten the lists in a box until it is no longer than `limit`, as far as they allow."""
    excess, look = _length(box, axis) - limit, box.look
    if excess <= 0 or not (box.node and box.node.holds_list):
        return
    padding, content = 2 * look.padding[axis], _items_size(box)[axis]
    if box.node.is_list and box.axis == axis:
        length = max(limit, min(_length(box, axis), _LEAST_LIST * look.font_size + padding))
        box.overflow = max(content + padding - length, 0)
    elif box.kind == "grid":
        cell = max(_cell(box)[0] + look.gap, 1)
        box.columns = box.columns if look.columns else max(int((limit - padding + look.gap) // cell), 1)
        length, box.height = _items_size(box)[0] + padding, _items_size(box)[1] + 2 * look.padding[1]
        box.height, box.overflow = max(box.height, look.height), 0
        _fit(box, 1, look.height or math.inf)
    else:
        for item in sorted(box.items, key=lambda item: -_length(item, axis)):
            others = _items_size(box)[axis] - _length(item, axis) if box.axis == axis else 0
            _fit(item, axis, limit - padding - others)
        length = max(_items_size(box)[axis] + padding, min(limit, look.height if axis else look.width))
        if axis == 0 and not box.overflow:  # a grid in it may have more rows now
            box.height = max(box.height, _items_size(box)[1] + 2 * look.padding[1])
    box.width, box.height = (box.width, length) if axis else (length, box.height)


def _placement(root: Box, screen: tuple[float, float]) -> Placement:
    look, (across, down) = root.look, anchor_shares(root.look.anchor)
    scale, margin = max(look.scale, 0.01), look.margin
    if root.kind == "dialog":
        scale = min(
            scale,
            *(
                _DIALOG_SHARE * room / max(side, 1)
                for room, side in zip(screen, (root.width, root.height), strict=True)
            ),
        )
    # Something as wide or as high as the screen would otherwise be pushed off it by its margin.
    sides = (
        min(margin, max(screen[0] - root.width * scale, 0) / 2),
        min(margin, max(screen[1] - root.height * scale, 0) / 2),
    )
    x, y = look.position or (
        sides[0] + across * (screen[0] - 2 * sides[0]),
        sides[1] + down * (screen[1] - 2 * sides[1]),
    )
    return Placement(
        x - across * root.width * scale + look.offset[0], y - down * root.height * scale + look.offset[1], scale
    )


def measure(tree: Tree, box: Box, room: float = 0) -> None:
    """Give a box its size. Text wraps to `room`, if there is one."""
    look = box.look
    if look.padding is None:
        look.padding = _usual_padding(box, tree.palette.font_size)
    sides, ends = 2 * look.padding[0], 2 * look.padding[1]
    room = look.width or room
    width, height = _content_size(tree, box, max(room - sides, 1) if room else 0)
    box.width, box.height = max(look.width, width + sides), max(look.height, height + ends)
    if box.node and box.node.holds_list:
        _fit(box, 0, look.width or math.inf)
        _fit(box, 1, look.height or math.inf)


def _usual_padding(box: Box, em: float) -> tuple[float, float]:
    if box.kind == "button":
        return (0.8 * em, 0.8 * em) if box.items else (1.1 * em, 0.45 * em)
    if not (box.look.background & 0xFF or box.look.border):
        return 0, 0
    return (em, 0.8 * em) if box.items else (0, 0) if box.kind in _HOLDERS else (0.7 * em, 0.3 * em)


def _content_size(tree: Tree, box: Box, room: float) -> tuple[float, float]:
    look, em = box.look, box.look.font_size
    match box.kind:
        case "label":
            return _text_size(box, room)
        case "image":
            return _image_size(tree, box)
        case "bar":
            width, height = _text_size(box)
            return look.width or max(_BAR[0], width + em), look.height or max(_BAR[1], height)
        case "toggle":
            width, height = _text_size(box)
            return width + em * bool(look.text) + SWITCH[0] * em, max(height, fonts.line_height(em))
        case "slider":
            width, height = _text_size(box)
            return width + em * bool(look.text) + (_TRACK + _READING) * em, max(height, fonts.line_height(em))
        case "language":
            width, height = _text_size(box)
            return width + em * bool(look.text) + chooser_width(tree, box), max(height, fonts.line_height(em))
        case "field":
            width = max(0 if look.width else _FIELD * em, fonts.text_width(look.text, look.font, SMALL * em))
            return width, fonts.line_height(em) + _caption_height(box)
        case "table":
            return tables.measure(tree, box)
        case "keys":
            box.items = (rebinding_format_1 if tree.world.input.is_format_1 else rebinding).list_keys(tree, box)
        case "button" if look.text or look.image:
            box.items = _face(tree, box) + box.items
    for item in box.items:
        measure(tree, item, 0 if box.axis == 0 or box.kind == "grid" else room)
    if box.kind == "grid":
        box.columns = _column_count(box, room)
    return _items_size(box)


def _column_count(grid: Box, room: float) -> int:
    """As it is given, or as many as there is room for, or else enough for a square."""
    given, gap = grid.look.columns, grid.look.gap
    if isinstance(given, float):
        return int(min(max(given, 1), _MOST_COLUMNS))
    fitting = (room + gap + 1e-6) // max(_cell(grid)[0] + gap, 1) if room else math.ceil(math.sqrt(len(grid.items)))
    return max(int(fitting), 1)


def _cell(grid: Box) -> tuple[float, float]:
    return max((item.width for item in grid.items), default=0), max((item.height for item in grid.items), default=0)


def _items_size(box: Box) -> tuple[float, float]:
    gap = box.look.gap
    if box.kind == "grid":
        (width, height), rows = _cell(box), math.ceil(len(box.items) / box.columns)
        return max(box.columns * (width + gap) - gap, 0) * bool(rows), max(rows * (height + gap) - gap, 0)
    widths, heights = [item.width for item in box.items], [item.height for item in box.items]
    gaps = gap * max(len(box.items) - 1, 0)
    if box.axis == 0:
        return sum(widths) + gaps, max(heights, default=0)
    return max(widths, default=0), sum(heights) + gaps


def _face(tree: Tree, button: Box) -> list[Box]:
    """A button's icon and words, as items."""
    look, face = button.look, []
    if look.image:
        face.append(tree.part("image", "", image=look.image, height=fonts.line_height(look.font_size)))
    if look.text:
        keys = ("text", "font", "font_size", "color", "align", "shadow", "outline", "outline_color")
        face.append(tree.part("label", "", background=0, border=0, **{key: getattr(look, key) for key in keys}))
    return face


def _text_size(box: Box, room: float = 0) -> tuple[float, float]:
    look = box.look
    box.lines = fonts.wrap(look.text, room, look.font, look.font_size) if room else fonts.split_lines(look.text)
    width = max(fonts.text_width(line, look.font, look.font_size) for line in box.lines)
    return width, len(box.lines) * fonts.line_height(look.font_size)


N = TypeVar("N", float, Floats)


def picture_size(tree: Tree, image: str, width: N, height: N) -> tuple[N, N]:
    """A side that is 0 follows from the other, or from the image itself."""
    own_width, own_height = tree.world.game.image_size(image) if image else (1, 1)
    no_width, no_height = width == 0, height == 0
    width = width + no_width * (height * own_width / own_height + no_height * own_width)
    return width, height + no_height * width * own_height / own_width


def _image_size(tree: Tree, box: Box) -> tuple[float, float]:
    look = box.look
    width, height = picture_size(tree, look.image, look.width, look.height)
    copies = min(max(math.floor(look.count), 0), MOST_COPIES)
    box.picture = Picture(width, height, copies)
    return max(copies * (width + look.gap) - look.gap, 0), height


def _place(box: Box, placement: Placement, left: float, top: float) -> None:
    box.placement, box.left, box.top = placement, left, top
    if not box.items:
        return
    if box.overflow or box.scrollers:
        for item in box.items:
            item.scrollers = (*box.scrollers, box) if box.overflow else box.scrollers
    if box.kind == "grid":
        _place_cells(box)
        return
    look, share, in_row = box.look, SHARES[box.look.align], box.axis == 0
    x, y, width, height = inside(box)
    spare = (width if in_row else height) - look.gap * (len(box.items) - 1)
    spare -= sum(item.width if in_row else item.height for item in box.items)
    growing = sum(item.look.grow for item in box.items)
    if box.overflow or (box.node and box.node.is_list and not (in_row or growing)):
        spare = 0  # a list fills from its start
    # Cards that a row has stretched to one height line up by their tops.
    along = 0 if growing else spare * (share if in_row else 0 if box.kind == "button" and not look.height else 0.5)
    for item in box.items:
        extra = spare / growing if item.look.grow else 0
        if in_row:
            _stretch(item, 0, item.width + extra)
            if item.kind in ("button", "column", "grid", "panel") and not item.look.height:
                _stretch(item, 1, height)
            spot = x + along, y + (height - item.height) / 2
        else:
            _stretch(item, 1, item.height + extra)
            if not item.look.width and item.kind != "image":
                _stretch(item, 0, width)
            spot = x + (width - item.width) * share, y + along
        _place(item, placement, spot[0] + item.look.offset[0], spot[1] + item.look.offset[1])
        along += (item.width if in_row else item.height) + look.gap


def _stretch(box: Box, axis: int, length: float) -> None:
    if box.overflow and box.axis == axis:
        box.overflow = max(box.overflow - (length - _length(box, axis)), 0)
    box.width, box.height = (box.width, length) if axis else (length, box.height)


def _place_cells(grid: Box) -> None:
    area, (width, height), gap = inside(grid), _cell(grid), grid.look.gap
    left = area.left + (area.width - _items_size(grid)[0]) * SHARES[grid.look.align]
    for number, item in enumerate(grid.items):
        row, column = divmod(number, grid.columns)
        if item.kind != "image":
            _stretch(item, 0, item.width if item.look.width else width)
            _stretch(item, 1, item.height if item.look.height else height)
        x = left + column * (width + gap) + (width - item.width) / 2 + item.look.offset[0]
        y = area.top + row * (height + gap) + (height - item.height) / 2 + item.look.offset[1]
        _place(item, grid.placement, x, y)


def inside(box: Box) -> Rect:
    """The box without its padding."""
    sides, ends = box.look.padding
    return Rect(box.left + sides, box.top + ends, box.width - 2 * sides, box.height - 2 * ends)


def is_mirrored(control: Box) -> bool:
    """Whether its label reads from the right, and so stands there."""
    return fonts.is_right_to_left(control.look.text)


def far_end(control: Box, width: float, margin: float = 0) -> float:
    """The left edge of a part of a control that stands `margin` from the end where its label does not."""
    left, _, room, _ = inside(control)
    return left + margin if is_mirrored(control) else left + room - margin - width


def slider_track(box: Box) -> tuple[float, float]:
    """The left end of a slider's track, and its length. Tracks of sliders with labels line up in a column."""
    em = box.look.font_size
    length = _TRACK * em if box.look.text else inside(box).width - (_READING + 0.5) * em
    return far_end(box, length, _READING * em), length


def chooser_width(tree: Tree, box: Box) -> float:
    """Of the longest name of a language, with an arrow at each side. It lines up with a slider's track."""
    names, em = tree.translation.choices.values() if tree.translation else [], box.look.font_size
    return max((_TRACK + _READING) * em, *(fonts.text_width(name, box.look.font, em) + 3 * em for name in names))


def field_well(box: Box) -> Rect:
    """The part of a field that holds the typed text, below its label."""
    above = _caption_height(box)
    return Rect(box.left, box.top + above, box.width, box.height - above)


def _caption_height(field: Box) -> float:
    return 1.2 * fonts.line_height(SMALL * field.look.font_size) if field.look.text else 0
