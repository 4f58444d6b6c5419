"""Where a line may break (UAX #14).

uniseg takes 100 µs a character, and longer in long runs of digits or spaces. So it is asked only about one place at a
time, with a few stand-ins for the clusters around it, and its answers are kept.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property, lru_cache

from tomlplay.graphics.text.characters import Classes

SPACES = " \t\u3000"
"""They may hang past the end of a line, and are dropped there."""

_REACH = 3  # clusters at each side that a rule can look at, apart from spaces
_IDEOGRAPH = "中"
_SOUTH_EAST_ASIAN = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"
# Thai and Lao write some vowels before their consonant, and others after it as letters of their own.
_SYLLABLE_EDGE = f"(?![เแโใไເແໂໃໄ]){_SOUTH_EAST_ASIAN}(?![ะาำๅๆฯະາຳໆ]){_SOUTH_EAST_ASIAN}"

_stand_ins: dict[object, str] = {}


def _stand_in(character: str) -> str:
    """One character for all that the rules cannot tell apart."""
    if character in SPACES:
        return " "
    if character.isascii() and character.isalpha():
        return "a"
    from uniseg.linebreak import line_break

    kind = line_break(character).name
    if kind in ("ID", "RI", "EB", "EM"):  # a flag or an emoji is one cluster already
        return _IDEOGRAPH
    traits = kind, unicodedata.category(character), unicodedata.east_asian_width(character), character in "\u2010\u25cc"
    return _stand_ins.setdefault(traits, character)


_classes = Classes(_stand_in)


@lru_cache(maxsize=1 << 14)
def _breaks_between(before: str, after: str) -> bool:
    if before.rstrip(" ").endswith("a") and after.startswith("a"):
        return before.endswith(" ")
    from uniseg.linebreak import line_break_breakables

    return bool(list(line_break_breakables(before + after))[len(before)])


class Breaks:
    """For one paragraph. Places are indices into its `bounds`, above the first and below the last."""

    def __init__(self, paragraph: str, bounds: Sequence[int]) -> None:
        self._paragraph, self._bounds = paragraph, bounds

    @cached_property
    def _clusters(self) -> str:
        return "".join(self._paragraph[start] for start in self._bounds[:-1]).translate(_classes)

    def allows(self, place: int) -> bool:
        clusters, end = self._clusters, place
        if clusters[place] == " ":
            return False
        while end and clusters[end - 1] == " ":
            end -= 1
        return _breaks_between(
            clusters[max(end - _REACH, 0) : end] + " " * (end < place), clusters[place : place + _REACH]
        )

    def parts_syllables(self, place: int) -> bool:
        """In scripts with no spaces between words, where only a dictionary could find a better place."""
        pair = self._paragraph[self._bounds[place - 1]] + self._paragraph[self._bounds[place]]
        return not pair.isascii() and bool(re.match(_SYLLABLE_EDGE, pair))
