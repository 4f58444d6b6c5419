"""One font file, as HarfBuzz reads it."""

from __future__ import annotations

import struct
from functools import cache, cached_property, lru_cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault

if TYPE_CHECKING:
    import uharfbuzz as hb

EM = 64_000
"""Lengths are whole numbers of this many to an em, so that they add up alike on every machine."""
REGULAR, BOLD = 400, 700
"""Weights."""
BUILT_IN = {
    "regular": ("font_source_sans_pro", "SourceSansPro-Regular.ttf"),
    "bold": ("font_source_sans_pro", "SourceSansPro-Bold.ttf"),
    "display": ("font_fredoka_one", "FredokaOne-Regular.ttf"),
}
SUFFIXES = (".ttf", ".otf", ".ttc")

_SIGNATURES = (b"\0\1\0\0", b"OTTO", b"true")
_NEEDED_TABLES = ("cmap", "head", "hhea", "hmtx", "maxp")
_AFRESH = "copy or download it again"
_SAMPLED = 40  # glyphs, to tell a pixel font
_FINEST_PIXEL = EM // 64


class Typeface:
    def __init__(self, face: hb.Face, weight: int = REGULAR, *, is_built_in: bool = False) -> None:
        """A variable font is set to `weight`, since its own default is often its thinnest."""
        import uharfbuzz as hb

        self.is_built_in = is_built_in
        self.font = hb.Font(face)
        self.font.scale = EM, EM
        self._is_variable = any(axis.tag == "wght" for axis in face.axis_infos)
        if self._is_variable:
            self.font.set_variations({"wght": weight})
        self.weight: float = self.font.get_style_value(hb.StyleTag.WEIGHT)
        self._weights = {weight: self}

    def weighted(self, weight: int) -> Typeface:
        """As near to a weight as it can be."""
        if self._is_variable and weight not in self._weights:
            self._weights[weight] = Typeface(self.font.face, weight)
        return self._weights.get(weight, self)

    def glyph_of(self, character: str) -> int:
        """0 if it has none."""
        return self.font.get_nominal_glyph(ord(character)) or 0

    def heights_of(self, character: str) -> tuple[float, float]:
        """Ems from the baseline up to a letter's bottom and top. Both are 0 if it has no such letter."""
        extents = (glyph := self.glyph_of(character)) and self.font.get_glyph_extents(glyph)
        return ((extents.y_bearing + extents.height) / EM, extents.y_bearing / EM) if extents else (0, 0)

    def sample(self) -> list[int]:
        """Some glyphs, from all over its characters."""
        codes = list(self.font.face.unicodes)
        return [self.glyph_of(chr(code)) for code in codes[:: len(codes) // _SAMPLED + 1]]

    @cached_property
    def is_emoji(self) -> bool:
        """Whether it has colours and no alphabet. Its digits are only for keycaps, and its space is an emoji wide."""
        face = self.font.face
        return (face.has_color_png or face.has_color_layers or face.has_color_paint) and not self.glyph_of("A")

    @cached_property
    def pixel(self) -> int:
        """For a font whose letters are made of squares, the side of one. Otherwise 0."""
        if self.is_built_in:
            return 0
        steps, square, other = list[int](), 0, 0
        for glyph in self.sample():
            self.font.draw_glyph_with_pen(glyph, pen := _SquarePen())
            other += not pen.is_square
            if pen.is_square and pen.points:
                square += 1
                steps += (high - low for axis in zip(*pen.points, strict=True) for low, high in pairwise(sorted(axis)))
        # A few glyphs of many a pixel font are left over from its editor, and its squares may overlap a little.
        steps = sorted(step for step in steps if step >= _FINEST_PIXEL)
        return steps[len(steps) // 4] if steps and square > 9 * other else 0


class _SquarePen:
    """Notes whether an outline has only level and upright edges. Its methods are those that HarfBuzz calls."""

    def __init__(self) -> None:
        self.points: list[tuple[int, int]] = []
        self.is_square = True

    def moveTo(self, point: tuple[float, float]) -> None:  # noqa: N802
        self.points.append((round(point[0]), round(point[1])))

    def lineTo(self, *points: tuple[float, float]) -> None:  # noqa: N802
        for point in points:
            self.moveTo(point)
            (x, y), (next_x, next_y) = self.points[-2:]
            self.is_square &= len(points) == 1 and (x == next_x or y == next_y)

    curveTo = qCurveTo = lineTo  # noqa: N815

    def closePath(self) -> None:  # noqa: N802
        pass


@cache
def built_in(name: str) -> Typeface:
    import uharfbuzz as hb

    package, file = BUILT_IN[name]
    return Typeface(hb.Face(Path(import_module(package).font_directory, file).read_bytes()), is_built_in=True)


def read_typeface(path: Path) -> Typeface:
    """Raises a fault unless the file is a whole font. It is read again only once it has changed."""
    try:
        status = path.stat()
        return _read(path, status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise Fault(f"cannot read the font '{path.name}': {error.strerror}") from None
    except UnicodeDecodeError:  # from a tag
        raise Fault(f"the font '{path.name}' is damaged", hint=_AFRESH) from None


@lru_cache(maxsize=16)
def _read(path: Path, *version: int) -> Typeface:
    import uharfbuzz as hb

    data = path.read_bytes()  # not mapped, since a live edit would pull the pages from under us
    if data.startswith((b"wOFF", b"wOF2")):
        raise Fault(f"'{path.name}' is a compressed web font", hint="use the font's TTF or OTF file")
    if not data.startswith((*_SIGNATURES, b"ttcf")):
        raise Fault(f"'{path.name}' is not a font, or is damaged", hint="use a TTF or OTF file")
    damage = _damage(data)
    if not damage:
        typeface = Typeface(hb.Face(data))
        extents = map(typeface.font.get_glyph_extents, typeface.sample())
        if any(each and each.width for each in extents):
            return typeface
        if len(typeface.font.face.reference_table("EBDT")):
            raise Fault(f"the font '{path.name}' has only bitmaps", hint="use a version of it that has outlines")
    reason = damage or "none of its letters can be read"
    raise Fault(f"the font '{path.name}' is damaged: {reason}", hint=_AFRESH)


def _damage(data: bytes) -> str:
    """What is wrong with the directory of tables. HarfBuzz would take a broken table for an empty one."""
    try:
        start = struct.unpack_from(">I", data, 12)[0] if data.startswith(b"ttcf") else 0
        (count,) = struct.unpack_from(">H", data, start + 4)
        tables = [struct.unpack_from(">4s4xII", data, start + 12 + 16 * number) for number in range(count)]
    except struct.error:
        return "it is cut short"
    if any(offset + length > len(data) for tag, offset, length in tables if tag != b"DSIG"):
        return "it is cut short"
    tags = {tag.decode("latin-1") for tag, _, length in tables if length}
    return next((f"it has no '{tag}' table" for tag in _NEEDED_TABLES if tag not in tags), "")
