"""Warns of letters that would be drawn only on a machine that happens to have a font for them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from tomlplay.base.faults import Fault, Place, Report
from tomlplay.ecs.plan import GamePlan
from tomlplay.graphics.fonts import FONTS, letters
from tomlplay.graphics.text.characters import is_blank
from tomlplay.graphics.text.shaping import first_with

_MOST_PER_FILE = 5  # warnings; one font would mend a whole translation
_MOST_SHOWN = 6  # letters in one warning
_HINT = 'put a TTF or OTF file that has them in the folder, and write game.fallback_fonts.extra = "FILE.ttf"'


def warn_of_missing_letters(game: GamePlan, texts: Iterable[tuple[str, Place]], report: Report) -> None:
    """`texts` are those that a player can see. Each letter is reported once for each file, where it first occurs."""

    @cache
    def is_missing(letter: str) -> bool:
        names = [*FONTS, *(name for category, name in game.assets if category == "font")]
        return not all(map(is_blank, letter)) and not first_with(letter, map(game.fonts.typeface, names))

    found = defaultdict[str, list[tuple[list[str], Place]]](list)
    met = defaultdict[str, set[str]](set)
    for text, place in sorted((each for each in texts if not each[0].isascii()), key=lambda each: each[1].line):
        file = place.source.name
        if new := [letter for letter in dict.fromkeys(letters(text)) if letter not in met[file] and is_missing(letter)]:
            met[file].update(new)
            found[file].append((new, place))
    for places in found.values():
        faults = [Fault(_message(new), place, _HINT, severity="warning") for new, place in places[:_MOST_PER_FILE]]
        if more := sum(len(new) for new, _ in places[_MOST_PER_FILE:]):
            faults[-1].notes.append(f"later texts in this file have {more:,} more such letter{'s' * (more > 1)}")
        for fault in faults:
            report.add(fault)


def _message(missing: list[str]) -> str:
    shown = ", ".join(f"'{letter[:16]}'" for letter in missing[:_MOST_SHOWN])
    more = f" and {len(missing) - _MOST_SHOWN:,} more" if len(missing) > _MOST_SHOWN else ""
    return f"no font that the game ships has {shown}{more}, so some players will see boxes"
