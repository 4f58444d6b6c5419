"""Which of the editing service's completions the console offers."""

import re
from typing import NamedTuple

from tomlplay.base import symbols
from tomlplay.player.inspector.values import find_entity
from tomlplay.runtime.game import Game
from tomlplay.runtime.interventions import depth_of, overlays

SELF = re.compile(r"\bself\b")
_INVITING = re.compile(r"""[\w./'"]""")  # the characters after which names appear unasked


class Suggestion(NamedTuple):
    label: str
    detail: str
    start: int
    """It replaces the text from here up to the caret."""
    text: str


def suggestions_for(game: Game, entity: int, line: str, caret: int, *, asked: bool) -> list[Suggestion]:
    """Those that begin with the word at the caret, and then those that hold it. `entity` is the one that is picked."""
    from tomlplay.devtools.editing.code_completion import complete_code

    if not (asked or _INVITING.match(line[:caret][-1:])):
        return []
    picked = find_entity(game, entity)
    depths = [depth_of(game, entity)] if picked and SELF.search(line) else dict.fromkeys([overlays(game), 0])
    prefab = symbols.NAMES[picked[0].internal.storage.prefabs.item(picked[1])] if picked else None
    found: dict[str, Suggestion] = {}
    for scene in (game.run.scenes[-1 - depth].scene.name for depth in depths):
        start, _, items = complete_code(game.loaded, scene, line, caret, prefab)
        for item in items:
            found.setdefault(item.label, Suggestion(item.label, item.detail, start, item.text))
    word = line[start:caret].casefold()
    fitting = [each for each in found.values() if word in each.label.casefold()]
    fitting.sort(key=lambda each: (each.label.casefold() != word, not each.label.casefold().startswith(word)))
    is_whole = bool(fitting) and fitting[0].label.casefold() == word
    return [] if is_whole and not asked else fitting
