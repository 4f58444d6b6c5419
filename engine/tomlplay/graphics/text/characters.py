"""Properties of single characters, and grapheme clusters (UAX #29): what a reader takes for one letter."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

UNPRINTED = {"Cc", "Cf", "Cs", "Zl", "Zp"}
"""Unicode's categories."""

_SELECTOR = re.compile("[\u034f\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")  # marks that leave no ink
_FIRST_MARK = "\u0300"
_BREAK_CLASSES = {
    "CR": "r", "LF": "n", "CONTROL": "c", "EXTEND": "x", "ZWJ": "z", "REGIONAL_INDICATOR": "f", "PREPEND": "p",
    "L": "L", "V": "V", "T": "T", "LV": "W", "LVT": "U", "OTHER": "o",
}  # fmt: skip
# The annex's own expression. Besides those classes: s is a spacing mark and e an emoji; in Indic conjuncts, K is a
# consonant, k a linker and y an extender.
_CLUSTER = "rn|[rnc]|p*(?:L*(?:V+|WV*|U)T*|L+|T+|ff|e(?:[xyk]*ze)*|K(?:[yz]*k[ykz]*+K)+|[^rnc])[xykzs]*"


class Classes(dict[int, str]):
    """For `str.translate`: a letter for the class of each character, so that rules can be regular expressions."""

    def __init__(self, classify: Callable[[str], str]) -> None:
        self._classify = classify

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._classify(chr(code)))


@cache
def is_invisible(character: str) -> bool:
    """Whether a character needs no glyph: a control, a joiner or a variation selector."""
    return unicodedata.category(character) in UNPRINTED or bool(_SELECTOR.match(character))


def is_blank(character: str) -> bool:
    return character.isspace() or is_invisible(character)


def is_mark(character: str) -> bool:
    """Whether a character sits on the one before it, and takes no room."""
    return unicodedata.category(character) in ("Mn", "Me")


def is_wide(character: str) -> bool:
    """As ideographs, kana and emoji are."""
    return unicodedata.east_asian_width(character) in ("W", "F")


def _break_class(character: str) -> str:
    from uniseg.derived import indic_conjunct_break
    from uniseg.emoji import extended_pictographic
    from uniseg.graphemecluster import grapheme_cluster_break

    found = _BREAK_CLASSES.get(grapheme_cluster_break(character).name, "s")
    if found == "o" and extended_pictographic(character):
        return "e"
    in_conjunct = {"CONSONANT": "K", "LINKER": "k", "EXTEND": "y"}.get(indic_conjunct_break(character).name)
    return in_conjunct if in_conjunct and found != "z" else found


_break_classes = Classes(_break_class)


def cluster_bounds(text: str) -> Sequence[int]:
    """The index at which each grapheme cluster starts, and then the text's length."""
    if max(text, default="") < _FIRST_MARK and "\r\n" not in text:
        return range(len(text) + 1)
    return [0, *(found.end() for found in re.finditer(_CLUSTER, text.translate(_break_classes)))]
