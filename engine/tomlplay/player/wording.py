"""The engine's own words in the player's language."""

from collections.abc import Callable, Iterable
from functools import cache, partial

from tomlplay.base.faults import Report
from tomlplay.base.limits import Limits
from tomlplay.graphics.text.font_set import FontSet
from tomlplay.loading.files.languages import code_of_file, shipped_files
from tomlplay.loading.merging.mods import Merged
from tomlplay.translation.codes import ENGINES_LANGUAGE, best_match
from tomlplay.translation.messages import OUTSIDE_GAMES

Wording = Callable[[str], str]


@cache
def shipped_wording(*wanted: str) -> Wording:
    """For the first of these languages that the engine has."""
    code = best_match(wanted, [ENGINES_LANGUAGE, *map(code_of_file, shipped_files())])
    if code in ("", ENGINES_LANGUAGE):
        return str
    from tomlplay.translation.languages import shipped_entries
    from tomlplay.translation.translator import Translator

    return partial(Translator(code, {}, shipped_entries(code), FontSet(), None).text, None, source=OUTSIDE_GAMES)


def translated_description(merged: Merged, description: str, wanted: Iterable[str], limits: Limits) -> str:
    """For a game that has not been loaded."""
    from tomlplay.translation.entries import canonical
    from tomlplay.translation.languages import entries_in, layers_of

    code, report = best_match(wanted, [merged.language, *map(code_of_file, merged.language_files)]), Report()
    with report.catching():
        if entry := entries_in(layers_of(code, merged.language_files), limits, report).get(canonical(description)):
            return entry.translation.text
    return description
