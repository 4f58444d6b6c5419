"""What a frame shows, as plain draw lists. Painter systems fill a canvas; the frontend turns it into pixels."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple, TypeAlias

import numpy as np

from tomlplay.base.arrays import Array, Indices
from tomlplay.graphics import fonts
from tomlplay.graphics.colors import packed, parse_color
from tomlplay.graphics.text.font_set import FontSet, current_fonts

PerItem: TypeAlias = float | Array
"""One number, bool or colour for everything in a call, or an array with one for each thing."""
OneColor: TypeAlias = int | str
"""A colour that is packed as 0xRRGGBBAA, or a text such as "khaki" or "#f80"."""
Colors: TypeAlias = OneColor | PerItem
"""One colour for everything in a call, or an array with one for each thing."""
Pixels: TypeAlias = Annotated[Array, "pixels"]
"""Rows of packed colours, from the top; or uint8 with a third axis of red, green, blue and perhaps alpha."""

WHITE = 0xFFFFFFFF
"""Colours are packed as 0xRRGGBBAA; an array of them is uint32."""
BLACK = 0x000000FF
"""Opaque black."""
NATURAL = -1.0
"""As a sprite's width or height: that of one frame of its image."""


def simplified(value: PerItem | np.generic) -> PerItem:
    """An array's one value, if it holds no other. Anything else is given back as a plain number or as it is."""
    if isinstance(value, np.ndarray) and value.ndim:
        first = value.item(0)
        alike = first == value.item(-1) and (not value.strides[0] or not np.count_nonzero(value != value[0, ...]))
        return first if alike else value
    return value.item() if isinstance(value, np.generic | np.ndarray) else value


def frame_numbers(frame: PerItem, count: int) -> Indices:
    """Which of `count` frames each `frame` shows: it is rounded down, and wraps around."""
    whole = np.floor(frame)
    if np.min(whole) < 0 or np.max(whole) >= count:
        whole = whole % count
    return np.asarray(whole, np.intp)


class Cells(NamedTuple):
    """Where the frames of a sheet lie, in pixels, if they do not fill it."""

    width: int
    """Of one frame."""
    height: int
    """Of one frame."""
    left: int = 0
    """Of the first frame."""
    top: int = 0
    """Of the first frame."""
    spacing: int = 0
    """The gap between frames."""
    clear: tuple[int, ...] = ()
    """The red, green and blue of a colour that stands for transparent."""
    whitened: bool = False
    """Whether half-clear pixels take the colour that they would have over white, as when Tiled tints them."""


class Cut(NamedTuple):
    """An image, with where its frames lie. With neither `cells` nor `atlas`, they are those of an animated file."""

    image: str
    """An asset's name. Beside an `atlas` it may be empty, for the picture that the atlas names."""
    cells: Cells | None = None
    """For a grid of the sprite's `columns` and `rows`."""
    atlas: str = ""
    """The name of an atlas file."""
    data: bytes = b""
    """With `cells`: the content of an image's file that is no asset. Then `image` is only its name in messages."""


@dataclass(eq=False, slots=True)
class Bitmap:
    """The image of one call of `Canvas.pixels`."""

    pixels: Pixels


class Rect(NamedTuple):
    """An upright rectangle."""

    left: float
    """In pixels."""
    top: float
    """In pixels; y points down."""
    width: float
    """In pixels."""
    height: float
    """In pixels."""

    def covers(self, point: tuple[float, float]) -> bool:
        """Whether a point is inside. Its right and bottom edges are not."""
        return self.left <= point[0] < self.left + self.width and self.top <= point[1] < self.top + self.height

    def within(self, other: "Rect | None") -> "Rect":
        """The part that lies inside `other`."""
        if other is None:
            return self
        left, top = max(self.left, other.left), max(self.top, other.top)
        right = min(self.left + self.width, other.left + other.width)
        bottom = min(self.top + self.height, other.top + other.height)
        return Rect(left, top, max(right - left, 0), max(bottom - top, 0))


class View(NamedTuple):
    """Which part of a scene's field shows, and where."""

    area: Rect
    """The part of the screen that the field fills. Nothing in the field is drawn outside it."""
    corner: tuple[float, float] = (0, 0)
    """The field's point at the area's top left."""
    zoom: float = 1
    """Screen pixels for each pixel of the field."""

    @property
    def visible(self) -> Rect:
        """The part of the field that shows."""
        return Rect(*self.corner, self.area.width / self.zoom, self.area.height / self.zoom)

    def to_screen(self, x: float, y: float) -> tuple[float, float]:
        """Where a point of the field shows."""
        return self.area.left + (x - self.corner[0]) * self.zoom, self.area.top + (y - self.corner[1]) * self.zoom

    def to_field(self, x: float, y: float) -> tuple[float, float]:
        """The point of the field that shows at a point of the screen."""
        return self.corner[0] + (x - self.area.left) / self.zoom, self.corner[1] + (y - self.area.top) / self.zoom


class Pan(NamedTuple):
    """How a view moved in the last tick, from which the renderer works out how to keep the picture from wobbling."""

    moved: tuple[float, float] = (0, 0)
    """In pixels of the field."""
    followed: tuple[Sequence[int], Sequence[int]] = ((), ())
    """For each axis, the ids of the entities to hold steady on the screen rather than against the field."""
    zooming: bool = False
    """Whether its zoom changed."""


class Anchor(NamedTuple):
    """One call of `Canvas.following`. `place` is for this frame."""

    entity: PerItem
    place: tuple[PerItem, PerItem]
    moved: tuple[PerItem, PerItem]


class Words(NamedTuple):
    """Text on one sprite, drawn straight after it. It takes the sprite's angle, scale and opacity."""

    row: int
    """The sprite's index in its call."""
    text: str
    """As it is written."""
    lines: Sequence[str]
    """As it is wrapped. Each line is centred."""
    x: float
    """From the sprite's centre to the text's, before turning and scaling."""
    y: float
    """The same, downward."""
    font: str
    """One of `fonts.FONTS`, or a TTF or OTF file of the game."""
    size: float
    """Pixels for an em."""
    color: OneColor
    """Of the letters."""
    outline: float
    """The thickness of a black rim around each letter."""


@dataclass(eq=False, slots=True)
class Sprites:
    """One call of `Canvas.sprites`."""

    values: dict[str, PerItem]
    """The arguments that may be arrays, by name."""
    names: Sequence[str | Cut | Bitmap]
    order: Indices | None
    blend: float
    offset: tuple[float, float]
    cells: Cells | None
    keep: Hashable
    with_view: tuple[bool, bool]
    clip: Rect | None
    anchor: Anchor | None
    words: Sequence[Words] = ()

    @property
    def count(self) -> int:
        return next((len(each) for each in self.values.values() if isinstance(each, np.ndarray) and each.ndim), 1)


@dataclass(eq=False, slots=True)
class Text:
    """One call of `Canvas.text`. `top` is that of the first line."""

    lines: list[str]
    x: float
    top: float
    font: str
    size: float
    color: int
    align: float
    """The share of each line's width that lies left of `x`."""
    opacity: float
    shadow: int
    outline: float
    outline_color: int
    layer: float
    clip: Rect | None
    anchor: Anchor | None


@dataclass(eq=False, slots=True)
class Drawing:
    """All that one scene shows, in call order."""

    view: View
    pan: Pan = field(default_factory=Pan)
    in_field: list[Sprites | Text] = field(default_factory=list)
    on_screen: list[Sprites | Text] = field(default_factory=list)
    fonts: FontSet = field(default_factory=current_fonts.get)
    """What the names of its fonts mean."""


@dataclass(eq=False, slots=True)
class Recording:
    """What `Canvas.record` gives, for `Canvas.replay`."""

    _internal = ("in_field", "on_screen", "text_lines")

    in_field: list[Sprites | Text]
    on_screen: list[Sprites | Text]
    text_lines: list[str]


_SHARES = {"left": 0.0, "top": 0.0, "center": 0.5, "right": 1.0, "bottom": 1.0}


class Canvas:
    """One frame.

    Positions are in the field of the current scene, or with `screen=True` on the screen, whose size is the game's.
    In both, y points down. Scenes are drawn in turn; within one, the field and then the screen; within those, lower
    layers first, and then in call order. Arrays are not copied, so leave them as they are until the frame is drawn.
    """

    _internal = ("drawings", "begin_scene")

    def __init__(self, size: tuple[float, float], blend: float = 1) -> None:
        self.size = size
        """The screen's width and height, in pixels."""
        self.blend = blend
        """How far this frame lies from the last tick but one (0) to the last (1). Set it to 1 to draw things frozen."""
        self.background = BLACK
        """The colour behind everything."""
        self.text_lines: list[str] = []
        """Every line of text that is not blank, in call order."""
        self.drawings: list[Drawing] = []
        self._clip: Rect | None = None
        self._anchor: Anchor | None = None
        self.begin_scene()

    def begin_scene(self, view: View | None = None) -> None:
        """Draw what follows over all that came before. With no view, the field is the whole screen."""
        self.drawings.append(Drawing(view or View(Rect(0, 0, *self.size))))

    @property
    def view(self) -> View:
        """The current scene's view. Setting it also moves what the scene has drawn so far."""
        return self.drawings[-1].view

    @view.setter
    def view(self, view: View) -> None:
        self.drawings[-1].view = view

    def move_view(self, view: View, pan: Pan) -> None:
        """Set the view of a camera that may be moving."""
        self.drawings[-1].view, self.drawings[-1].pan = view, pan

    @contextmanager
    def following(
        self, entity: PerItem, x: PerItem, y: PerItem, moved_x: PerItem = 0, moved_y: PerItem = 0
    ) -> Iterator[None]:
        """Round what the block draws in the field to pixels as one with a point of an entity, given with its id.

        Arrays, with a value for each sprite of every call, serve for `sprites` and `lines` alone.
        """
        outer, self._anchor = self._anchor, self._anchor_at(entity, x, y, moved_x, moved_y)
        try:
            yield
        finally:
            self._anchor = outer

    def following_each(self, entity: Array, x: Array, y: Array, moved_x: Array, moved_y: Array) -> Iterator[None]:
        """`following` for each row of its five arguments in turn, which costs far less than a block for each."""
        outer, (_, place, moved) = self._anchor, self._anchor_at(entity, x, y, moved_x, moved_y)
        places, moves = (zip(np.asarray(a).tolist(), np.asarray(b).tolist(), strict=True) for a, b in (place, moved))
        try:
            for self._anchor in map(Anchor, np.asarray(entity).tolist(), places, moves):
                yield
        finally:
            self._anchor = outer

    def _anchor_at(self, entity: PerItem, x: PerItem, y: PerItem, moved_x: PerItem, moved_y: PerItem) -> Anchor:
        back = 1 - self.blend
        return Anchor(entity, (x - moved_x * back, y - moved_y * back), (moved_x, moved_y))

    @contextmanager
    def clip(self, left: float, top: float, width: float, height: float) -> Iterator[None]:
        """Keep what the block draws inside a rectangle of the screen."""
        outer, self._clip = self._clip, Rect(left, top, width, height).within(self._clip)
        try:
            yield
        finally:
            self._clip = outer

    def sprites(
        self,
        x: PerItem,
        y: PerItem,
        width: PerItem = NATURAL,
        height: PerItem = NATURAL,
        *,
        image: str | Cut | Bitmap | Array = "",
        names: Sequence[str | Cut] = (),
        columns: PerItem = 1,
        rows: PerItem = 1,
        frame: PerItem = 0,
        circle: PerItem = False,
        wedge: PerItem = False,
        outline: PerItem = 0,
        radius: PerItem = 0,
        color: Colors = WHITE,
        opacity: PerItem = 1,
        angle: PerItem = 0,
        scale: PerItem = 1,
        flip_x: PerItem = False,
        flip_y: PerItem = False,
        repeat: PerItem = False,
        smooth: PerItem = True,
        layer: PerItem = 0,
        moved_x: PerItem = 0,
        moved_y: PerItem = 0,
        entity: PerItem = 0,
        with_view: tuple[bool, bool] = (False, False),
        order: Indices | None = None,
        offset: tuple[float, float] = (0, 0),
        additive: PerItem = False,
        cells: Cells | None = None,
        keep: Hashable = None,
        screen: bool = False,
    ) -> None:
        """Draw any number of images and shapes, centred at `x`, `y`.

        Args:
            image: An asset's name, a `Cut`, or an array of indexes into `names`. The empty name draws a plain shape.
            columns, rows, frame: The image is a sheet. Frames count from 0, row by row, and wrap around.
            circle: An ellipse that fills the size, in place of a box. It crops an image too, as `radius` does.
            wedge: Only the bottom right half of the box, before any flip. It does not go with the other shapes.
            outline: Draw only a rim this thick, inside the shape's edge.
            radius: Rounds the corners of a box.
            color: A shape's colour, or an image's tint.
            angle: Degrees, clockwise.
            scale: Multiplies the width and height.
            repeat: Tile the image at its own size (times `scale`), from the top left, in place of stretching it.
            smooth: False keeps an enlarged image's pixels square.
            moved_x, moved_y: The last tick's displacement. A sprite shows at `position - moved * (1 - blend)`.
            entity: The id of the entity that it shows, so that one which the camera follows is held steady.
            with_view: For each axis, whether the position is worked out from the view's, as for parallax.
            order: The indexes to draw, bottom first. By default all, as they come.
            offset: Added to every position.
            additive: Add light to what lies beneath, in place of covering it.
            cells: For a sheet with gaps, or with a colour that stands for transparent.
            keep: A key for content that stands still, such as a tilemap. While each frame gives an equal key, the
                arrays are not read again; only `offset` and the view may change.
        """
        images, indexes = ((image,), 0) if isinstance(image, str | Cut | Bitmap) else (names, image)
        color = parse_color(color) if isinstance(color, str) else color
        values = {
            "x": x, "y": y, "width": width, "height": height, "image": indexes,
            "columns": columns, "rows": rows, "frame": frame, "circle": circle, "outline": outline, "radius": radius,
            "color": color, "opacity": opacity, "angle": angle, "scale": scale, "flip_x": flip_x, "flip_y": flip_y,
            "repeat": repeat, "smooth": smooth, "layer": layer, "moved_x": moved_x, "moved_y": moved_y,
            "additive": additive, "entity": entity, "wedge": wedge,
        }  # fmt: skip
        self._add(
            Sprites(values, images, order, self.blend, offset, cells, keep, with_view, self._clip, self._anchor), screen
        )

    def words(self, words: Sequence[Words]) -> None:
        """Put text on the sprites of the call just before, which must be in the field and have no `keep`."""
        drawn = self.drawings[-1].in_field
        if not drawn or not isinstance(sprites := drawn[-1], Sprites) or sprites.keep is not None:
            raise ValueError("words go on sprites that have just been drawn, with no `keep`")
        sprites.words = words
        for font in {each.font for each in words}:
            self.drawings[-1].fonts.load(font)
        ids = np.broadcast_to(sprites.values["entity"], sprites.count)
        texts = {(ids.item(each.row) or -1 - each.row, each.text): None for each in words}  # copies count once
        self.text_lines += (line for _, text in texts for line in fonts.split_lines(text) if line.strip())

    def lines(
        self,
        x1: PerItem,
        y1: PerItem,
        x2: PerItem,
        y2: PerItem,
        *,
        color: Colors = WHITE,
        width: PerItem = 1,
        opacity: PerItem = 1,
        layer: PerItem = 0,
        additive: bool = False,
        screen: bool = False,
    ) -> None:
        """Draw any number of straight lines."""
        across, down = np.subtract(x2, x1, dtype=np.float32), np.subtract(y2, y1, dtype=np.float32)
        self.sprites(
            (x1 + x2) / 2,
            (y1 + y2) / 2,
            np.sqrt(across * across + down * down),
            width,
            angle=np.degrees(np.arctan2(down, across)),
            color=color,
            opacity=opacity,
            layer=layer,
            additive=additive,
            screen=screen,
        )

    def panel(
        self,
        left: float,
        top: float,
        width: float,
        height: float,
        *,
        color: OneColor = 0x000000A0,
        radius: float = 0,
        border: float = 0,
        border_color: OneColor = WHITE,
        opacity: float = 1,
        layer: float = 0,
        screen: bool = False,
    ) -> None:
        """Draw a box from its top left corner, with a border inside its edge."""
        box = left + width / 2, top + height / 2, width, height
        if packed(color) & 0xFF:
            self.sprites(*box, color=color, radius=radius, opacity=opacity, layer=layer, screen=screen)
        if border > 0:
            self.sprites(
                *box, color=border_color, outline=border, radius=radius, opacity=opacity, layer=layer, screen=screen
            )

    def pixels(
        self,
        pixels: Pixels,
        left: float,
        top: float,
        width: float,
        height: float,
        *,
        smooth: bool = False,
        opacity: float = 1,
        layer: float = 0,
        screen: bool = False,
    ) -> None:
        """Draw an array as a picture, stretched over a box. With `smooth`, its pixels blend into each other."""
        if pixels.size and width > 0 and height > 0:
            box = left + width / 2, top + height / 2, width, height
            self.sprites(*box, image=Bitmap(pixels), smooth=smooth, opacity=opacity, layer=layer, screen=screen)

    def text(
        self,
        text: str | Sequence[str],
        x: float,
        y: float,
        *,
        font: str = "regular",
        size: float = 20,
        color: OneColor = WHITE,
        align: Literal["left", "center", "right"] = "left",
        valign: Literal["top", "center", "bottom"] = "top",
        opacity: float = 1,
        shadow: OneColor = 0,
        outline: float = 0,
        outline_color: OneColor = BLACK,
        layer: float = 0,
        screen: bool = False,
    ) -> None:
        """Draw a text, which may hold line breaks, or a list of lines. `fonts` measures and wraps it.

        Args:
            font: One of `fonts.FONTS`, or a TTF or OTF file of the game.
            align, valign: Which side of each line is at `x`, and which side of the whole is at `y`.
            shadow: The colour of a drop shadow.
            outline: The thickness of a rim around each letter.
        """
        if font not in fonts.FONTS:
            self.drawings[-1].fonts.load(font)
        lines = fonts.split_lines(text) if isinstance(text, str) else list(text)
        self.text_lines += filter(str.strip, lines)
        top = y - _SHARES[valign] * len(lines) * fonts.line_height(size)
        looks = font, size, packed(color), _SHARES[align], opacity, packed(shadow), outline, packed(outline_color)
        self._add(Text(lines, x, top, *looks, layer, self._clip, self._anchor), screen)

    def record(self, draw: Callable[[], object]) -> Recording:
        """Call `draw`, and give what it drew. Its arrays are not copied."""
        drawing = self.drawings[-1]
        in_field, on_screen, lines = len(drawing.in_field), len(drawing.on_screen), len(self.text_lines)
        draw()
        return Recording(drawing.in_field[in_field:], drawing.on_screen[on_screen:], self.text_lines[lines:])

    def replay(self, recording: Recording) -> None:
        """Draw again what was recorded, in this frame or an earlier one, with the clip and `blend` that it had."""
        self.drawings[-1].in_field += recording.in_field
        self.drawings[-1].on_screen += recording.on_screen
        self.text_lines += recording.text_lines

    def _add(self, item: Sprites | Text, screen: bool) -> None:
        drawing = self.drawings[-1]
        (drawing.on_screen if screen else drawing.in_field).append(item)
