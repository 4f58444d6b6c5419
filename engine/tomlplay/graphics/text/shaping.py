"""Turns one line into placed glyphs, from left to right. Lengths are in `typefaces.EM`."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby, pairwise, tee
from typing import NamedTuple

from tomlplay.graphics.text.bidi import Levels, line_levels, visual_order
from tomlplay.graphics.text.characters import Classes, cluster_bounds, is_blank, is_invisible, is_mark, is_wide
from tomlplay.graphics.text.typefaces import EM, Typeface, built_in

SOFT_HYPHEN = "\xad"

_AS_EMOJI = "\ufe0f"  # follows a sign that also has a plain form
_CONTEXT = 5  # characters at each side of a run, which is all that HarfBuzz looks at
_TAB = 4  # spaces
_NARROW = 666 * EM // 1000  # the room for a letter that no font has, unless it is a wide one
_COMMON_SCRIPT = "Latn"
# Released replays click on layouts that were measured as sums of advances.
_BUILT_IN_FEATURES = dict.fromkeys(("kern", "liga", "clig", "calt"), False)
_WORD = "w+(?:'w+)*|W+|."


class Glyph(NamedTuple):
    face: Typeface | None
    """None where there is no ink."""
    id: int
    start: int
    """The index of the first character that it stands for."""
    advance: int
    x: int = 0
    """From the pen."""
    y: int = 0
    """Up from the baseline."""
    scale: float = 1


class _Run(NamedTuple):
    face: Typeface | None
    script: str
    level: int
    start: int
    end: int


def _word_class(character: str) -> str:
    if character in "'’·":
        return "'"
    category = unicodedata.category(character)
    if category[0] in "LMN":
        return "W" if is_wide(character) else "w"
    return " " if category == "Zs" else "c" if category in ("Cc", "Cs", "Zl", "Zp") else "o"


_word_classes = Classes(_word_class)


@cache
def _script_of(character: str) -> str | None:
    """None for what scripts share, such as digits and accents."""
    import uharfbuzz as hb

    buffer = hb.Buffer()
    buffer.add_codepoints([ord(character)])
    buffer.guess_segment_properties()
    script: str | None = buffer.script
    return script


def first_with(text: str, faces: Iterable[Typeface]) -> Typeface | None:
    """The first that can draw all of a text. Letters made with their accents look better than those put together."""
    if text.isascii():
        faces = (face for face in faces if not face.is_emoji)
    forms = unicodedata.normalize("NFC", text), text, unicodedata.normalize("NFD", text)
    for form, candidates in zip(dict.fromkeys(forms), tee(faces, len(forms)), strict=False):
        needed = [character for character in set(form) if not is_invisible(character)]
        if found := next((face for face in candidates if all(map(face.glyph_of, needed))), None):
            return found
    return None


class Shaper:
    """Gives each word to the first of some typefaces that has all of it."""

    def __init__(self, faces: Sequence[Typeface], language: str) -> None:
        self.main = faces[0]
        self._language = language
        emoji_first = sorted(faces, key=lambda face: not face.is_emoji)
        self._face_for = lru_cache(4096)(lambda text: first_with(text, emoji_first if _AS_EMOJI in text else faces))

    def shape(
        self, line: str, levels: Levels | None, last_resort: Callable[[str], Typeface | None] | None = None
    ) -> list[Glyph]:
        """`last_resort` finds a typeface for what these lack. Those letters shrink if they would widen the line."""
        if line.endswith(SOFT_HYPHEN):
            line = line[:-1] + "-"
        if line.isascii() and line.isprintable() and not levels and first_with(line, [self.main]):
            return self._shaped(line, _Run(self.main, _COMMON_SCRIPT, 0, 0, len(line)))
        faces = self._faces(line, self._face_for)
        glyphs = self._in_order(line, faces, levels)
        if not last_resort or all(faces):
            return glyphs
        lent = self._faces(line, last_resort)
        drawn = self._in_order(line, [own or other for own, other in zip(faces, lent, strict=True)], levels)
        room, width = (sum(each.advance for each in some if not faces[each.start]) for some in (glyphs, drawn))
        return [each if faces[each.start] or not 0 < room < width else _scaled(each, room / width) for each in drawn]

    def _in_order(self, line: str, faces: list[Typeface | None], levels: Levels | None) -> list[Glyph]:
        runs = _runs(line, faces, line_levels(line, levels) if levels else bytes(len(line)))
        order = visual_order([run.level for run in runs])
        return [glyph for index in order for glyph in self._shaped(line, runs[index])]

    def _faces(self, line: str, face_for: Callable[[str], Typeface | None]) -> list[Typeface | None]:
        """For each character."""
        bounds, classes = cluster_bounds(line), line.translate(_word_classes)
        faces: list[Typeface | None] = []
        word_face = None
        for word in re.finditer(_WORD, "".join(classes[start] for start in bounds[:-1])):
            kind, text = word[0][0], line[bounds[word.start()] : bounds[word.end()]]
            if kind == " " and word_face and not word_face.is_built_in and first_with(text, [word_face]):
                face: Typeface | None = word_face
            else:
                face = None if kind == "c" else face_for(text)
                face = face or (self.main if kind == " " and len(text) == 1 else None)  # HarfBuzz makes up odd spaces
            word_face = face if kind in "wW" else None
            if face or len(word[0]) == 1:
                faces += [face] * len(text)
            else:
                for start, end in pairwise(bounds[word.start() : word.end() + 1]):
                    faces += [face_for(line[start:end])] * (end - start)
        return faces

    def _shaped(self, line: str, run: _Run) -> list[Glyph]:
        import uharfbuzz as hb

        if run.start == run.end:
            return []
        if run.face is None:
            indices = range(run.start, run.end)[:: -1 if run.level % 2 else 1]
            return [self._stand_in(line[index], index) for index in indices]
        buffer, first = hb.Buffer(), max(run.start - _CONTEXT, 0)
        buffer.add_codepoints([*map(ord, line[first : run.end + _CONTEXT])], run.start - first, run.end - run.start)
        # Left to itself, HarfBuzz would take the language from the machine's locale.
        buffer.direction, buffer.script, buffer.language = ("ltr", "rtl")[run.level % 2], run.script, self._language
        buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
        hb.shape(run.face.font, buffer, _BUILT_IN_FEATURES if run.face.is_built_in else None)
        return [
            Glyph(run.face, glyph.codepoint, first + glyph.cluster, place.x_advance, place.x_offset, place.y_offset)
            for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True)
            if glyph.codepoint
        ]

    def _stand_in(self, character: str, index: int) -> Glyph:
        """For a character that no font has: room that is the same on every machine, and a box."""
        if character == "\t":
            return Glyph(None, 0, index, _TAB * sum(glyph.advance for glyph in self.shape(" ", None)))
        if is_invisible(character) or is_mark(character):
            return Glyph(None, 0, index, 0)
        return Glyph(
            None if is_blank(character) else built_in("regular"), 0, index, EM if is_wide(character) else _NARROW
        )


def _scaled(glyph: Glyph, scale: float) -> Glyph:
    return glyph._replace(
        advance=int(glyph.advance * scale), x=int(glyph.x * scale), y=int(glyph.y * scale), scale=scale
    )


def _runs(line: str, faces: list[Typeface | None], levels: bytes) -> list[_Run]:
    runs, start = [], 0
    for (face, script, level), alike in groupby(zip(faces, _scripts(line), levels, strict=True)):
        runs.append(_Run(face, script, level, start, start := start + len(list(alike))))
    return runs


def _scripts(line: str) -> Iterator[str]:
    """For each character. What scripts share goes with the text before it."""
    script = next(filter(None, map(_script_of, line)), _COMMON_SCRIPT)
    for character in line:
        yield (script := _script_of(character) or script)
