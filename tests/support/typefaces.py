"""Builds small fonts, whose letters are boxes or wedges."""

import io
from functools import cache

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen

EM = 1000
SQUARES = ((0, 0), (0, 750), (125, 750), (125, 125), (375, 125), (375, 0))
"""An L on a grid of eight to the em."""
WEDGE = ((0, 0), (200, 700), (400, 0))


def name_of(character):
    return f"u{ord(character):04X}"


@cache
def font(letters, advance=500, *, outline=WEDGE, marks="", forms=(), features="", weight=400, cff=False, color=None):
    """A font file's bytes. `forms` are the (name, advance) of glyphs that only `features` lead to."""
    characters = {ord(each): name_of(each) for each in " " + letters + marks}
    advances = {".notdef": advance} | {name: 0 if chr(code) in marks else advance for code, name in characters.items()}
    advances |= dict(forms)
    builder = FontBuilder(EM, isTTF=not cff)
    builder.setupGlyphOrder(list(advances))
    builder.setupCharacterMap(characters)
    pens = {name: T2CharStringPen(width, None) if cff else TTGlyphPen(None) for name, width in advances.items()}
    for pen in (pen for name, pen in pens.items() if name != name_of(" ")):
        pen.moveTo(outline[0])
        for point in outline[1:]:
            pen.lineTo(point)
        pen.closePath()
    if cff:
        builder.setupCFF("Test", {}, {name: pen.getCharString() for name, pen in pens.items()}, {})
    else:
        builder.setupGlyf({name: pen.glyph() for name, pen in pens.items()})
    builder.setupHorizontalMetrics({name: (width, 0) for name, width in advances.items()})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupOS2(usWeightClass=weight)
    if features:
        builder.addOpenTypeFeatures(features)
    if color:
        builder.setupCOLR({name_of(each): [(".notdef", 0)] for each in letters})
        builder.setupCPAL([[color]])
    builder.save(file := io.BytesIO())
    return file.getvalue()


def arabic():
    """Beh is 500 wide alone, and 100, 200 and 300 at the start, in the middle and at the end of a word."""
    forms = ("init", 100), ("medi", 200), ("fina", 300)
    rules = "".join(f"feature {form} {{ sub u0628 by {form}; }} {form};" for form, _ in forms)
    return font("بتال", marks="\u064e", forms=forms, features=f"languagesystem arab dflt; {rules}")


def hebrew():
    return font("אבגדהו", marks="\u05b8")
