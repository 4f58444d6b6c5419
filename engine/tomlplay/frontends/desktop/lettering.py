"""Turns text into quads. Letters are drawn at the size that they have on the monitor, and spaced as `fonts` says."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from operator import attrgetter

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tomlplay.base.arrays import Floats
from tomlplay.frontends.desktop.atlas import Atlas, plain_block
from tomlplay.frontends.desktop.quads import Quads, joined
from tomlplay.frontends.desktop.shaders import FILTER, PICTURE
from tomlplay.frontends.desktop.snapping import HALF, PixelGrid
from tomlplay.graphics import fonts
from tomlplay.graphics.canvas import BLACK, NATURAL, PerItem, Rect, Text, Words, simplified

_LARGEST = 256  # pixels for an em; larger letters are stretched from these
_SMALL = 40  # pixels for an em, under which letters are placed to a fraction of a pixel
_FRACTIONS = 3
_SHADOW = 0.06  # ems down and to the right
_CROWDED = 1 << 23  # texels of letters, as text that keeps changing size leaves behind
_LINES_KEPT = 4096
_SYSTEM_FONTS = (
    "DejaVuSans.ttf", "NotoSansCJK-Regular.ttc", "DroidSansFallbackFull.ttf", "segoeui.ttf", "seguisym.ttf",
    "msyh.ttc", "malgun.ttf", "Nirmala.ttf", "Arial Unicode.ttf",
)  # fmt: skip
_UNCHANGING = {"width": NATURAL, "height": NATURAL, "angle": 0, "frame": 0, "outline": 0, "radius": 0, "flags": 0}
_INHERITED = ("x", "y", "angle", "scale", "opacity", "layer")  # by letters, from their sprite
style_of = attrgetter("font", "size", "shadow", "outline", "outline_color", "layer", "clip")
"""Texts that agree on this can become quads together."""


class Lettering:
    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self.forget()

    def forget(self) -> None:
        """Forget where letters lie in the atlas."""
        self._glyph = cache(self._draw_glyph)
        self._line = lru_cache(_LINES_KEPT)(self._set_line)
        self._texels = 0

    @property
    def crowded(self) -> bool:
        """Whether the atlas should be cleared."""
        return self._texels > _CROWDED

    def to_quads(self, texts: list[Text], grid: PixelGrid, visible: Rect) -> Quads | None:
        """For texts of one style, counted from the surface's corner. `visible` is in the texts' own space."""
        style, pixels = texts[0], grid.pixels
        em = style.size * pixels
        if not 1 <= em < 1e6:
            return None
        stretch = max(em / _LARGEST, 1)
        size = round(em * 4) / 4 if em < _SMALL else round(em / stretch)
        rim = round(min(style.outline * pixels / stretch, size / 2) * 4) / 4 if style.outline > 0 else 0
        coats: list[tuple[int | None, float, int]] = []
        coats += [(style.shadow, rim, max(1, round(em * _SHADOW)))] if style.shadow else []
        coats += [(style.outline_color, rim, 0)] if rim else []
        coats += [(None, 0, 0)]

        lines, looks = [], list[float]()
        for text in texts:
            if not (shown := _lines_in_view(text, visible)):
                continue
            origin = [float(grid.origin_at(text.anchor, axis)) for axis in (0, 1)]
            for color, stroke, drop in coats:
                for line, left, baseline in shown:
                    lines.append(self._line(line, style.font, size, em / stretch, stroke))
                    looks += left * pixels + origin[0], baseline * pixels + origin[1]
                    looks += drop, text.color if color is None else color, text.opacity
        if not (count := sum(lengths := list(map(len, lines)))):
            return None
        x, y, picture, page = np.concatenate(lines).T
        lefts, baselines, drops, colors, opacities = (
            np.array(looks, np.float64).reshape(-1, 5).T.repeat(lengths, axis=1)
        )
        scale = stretch / pixels
        columns: dict[str, PerItem] = {
            **_UNCHANGING,
            "x": x * scale + (np.floor(lefts + HALF) + drops) / pixels,
            "y": y * scale + (np.floor(baselines + HALF) + drops) / pixels,
            "color": colors.astype(np.uint32),
            "opacity": opacities,
            "picture": picture.astype(np.int32),
            "page": simplified(page),
            "scale": scale,
            "layer": style.layer,
        }
        return Quads(count, columns, style.clip, PICTURE if stretch == 1 else PICTURE | FILTER)

    def with_words(self, sprites: Quads, words: Sequence[Words], pixels: float) -> Quads:
        """The sprites, each followed by its letters, so that one batch keeps them in order."""
        rows = np.atleast_1d(sprites.columns.pop("row")).tolist()
        places = dict(zip(rows, range(sprites.count), strict=True))
        columns = {name: np.broadcast_to(sprites.columns[name], sprites.count) for name in _INHERITED}
        lines, looks = [], list[float]()
        for each in words:
            if (place := places.get(each.row)) is not None:
                for letters, look in self._set_words(each, abs(columns["scale"].item(place)) * pixels, pixels):
                    lines.append(letters)
                    looks += place, *look
        if not (count := sum(lengths := list(map(len, lines)))):
            return sprites
        x, y, picture, page = np.concatenate(lines).T
        owners, lefts, baselines, scale, colors = np.array(looks).reshape(-1, 5).T.repeat(lengths, axis=1)
        owner = {name: column[owners.astype(np.intp)] for name, column in columns.items()}
        across, down, turn = (x + lefts) * scale, (y + baselines) * scale, np.radians(owner["angle"])
        # Upright letters lie on whole pixels, and all round alike only if their sprite's centre does.
        centre_x, centre_y = (
            np.where(turn, owner[axis], np.floor(owner[axis] * pixels + HALF) / pixels) for axis in "xy"
        )
        own: dict[str, PerItem] = {
            **_UNCHANGING,
            **owner,
            "x": centre_x + across * np.cos(turn) - down * np.sin(turn),
            "y": centre_y + across * np.sin(turn) + down * np.cos(turn),
            "color": colors.astype(np.uint32),
            "picture": picture.astype(np.int32),
            "page": page,
            "scale": scale,
        }
        order = np.concatenate((np.arange(sprites.count), owners)).argsort(kind="stable")
        return joined([sprites, Quads(count, own, sprites.clip)]).take(order)

    def _set_words(self, words: Words, zoom: float, pixels: float) -> Iterator[tuple[Floats, tuple[float, ...]]]:
        """Each line's letters, with its start in texels from the sprite's centre, units for a texel, and colour."""
        if not 1 <= words.size * zoom < 1e6:
            return
        # A sprite's scale may change each frame, so letters are drawn only at doublings of their plain size.
        em = min(words.size * pixels * 2 ** math.ceil(math.log2(zoom / pixels)), _LARGEST)
        size, texels = round(em * 4) / 4, em / words.size
        rim, height = round(words.outline * texels * 4) / 4, fonts.line_height(words.size)
        top = words.y - len(words.lines) * height / 2 + fonts.BASELINE * words.size
        for color, stroke in [(BLACK, rim)] * bool(rim) + [(words.color, 0)]:
            for index, line in enumerate(words.lines):
                left = words.x - fonts.text_width(line, words.font, words.size) / 2
                start = np.rint(left * texels), np.rint((top + index * height) * texels)
                yield self._line(line, words.font, size, em, stroke), (*start, zoom / pixels / texels, color)

    def _set_line(self, line: str, font: str, size: float, em: float, stroke: float) -> Floats:
        """For each letter: the x and y of its centre in texels from the baseline's start, its picture and its page."""
        letters, pen, fractions = [], 0.0, _FRACTIONS if size < _SMALL else 1
        for character in fonts.composed(line):
            whole, part = divmod(round(pen * fractions), fractions)
            if glyph := self._glyph(character, font, size, stroke, part / fractions):
                letters.append((whole + glyph[0], *glyph[1:]))
            pen += fonts.advance(character, font) * em
        return np.array(letters, np.float64).reshape(-1, 4)

    def _draw_glyph(
        self, character: str, font: str, size: float, stroke: float, shift: float
    ) -> tuple[float, float, int, float] | None:
        """A letter's centre from the pen, its picture and its page, or None if it leaves no ink."""
        if fonts.is_blank(character):
            return None
        face = _face_for(character, font, size)
        left, top, right, bottom = face.getbbox(character, anchor="ls", stroke_width=stroke)
        left, top = math.floor(left) - 2, math.floor(top) - 2
        ink = Image.new("L", (math.ceil(right) + 3 - left, math.ceil(bottom) + 2 - top))
        ImageDraw.Draw(ink).text((shift - left, -top), character, 255, face, "ls", stroke_width=stroke)
        self._texels += (ink.width + 6) * (ink.height + 6)
        picture = self._atlas.add(plain_block(ink))
        return left + ink.width / 2, top + ink.height / 2, picture, float(self._atlas.table[picture, 3])


def _lines_in_view(text: Text, visible: Rect) -> list[tuple[str, float, float]]:
    """Each line that may be seen, with the start of its baseline."""
    (low_x, low_y, across, down), size, shown = visible, text.size, []
    for index, line in enumerate(text.lines if text.opacity > 0 else ()):
        width, margin = fonts.text_width(line, text.font, size), 2 * size
        left = text.x - text.align * width
        baseline = text.top + index * fonts.line_height(size) + fonts.BASELINE * size
        if -margin - width < left - low_x < across + margin and -margin < baseline - low_y < down + margin:
            shown.append((line, left, baseline))
    return shown


def _face_for(character: str, font: str, size: float) -> ImageFont.FreeTypeFont:
    if holder := fonts.font_with(character, font):
        return fonts.face(holder, size)
    for name in _SYSTEM_FONTS:
        if (face := _system_face(name)) and fonts.has_glyph(face, character):
            # Layout cannot depend on what a machine has installed, so a wide letter shrinks to the room that it got.
            room, width = fonts.advance(character, font) * face.size, face.getlength(character)
            return face.font_variant(size=max(1, size * room / width if 0 < room < width else size))
    return fonts.face("regular", size)


@cache
def _system_face(name: str) -> ImageFont.FreeTypeFont | None:
    try:
        return ImageFont.truetype(name, 48, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        return None
