"""The languages that a game has, from its own files and those of its mods."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from tomlplay.base.faults import Fault, GiveUp, Report
from tomlplay.base.limits import Limits
from tomlplay.ecs.plan import GamePlan
from tomlplay.graphics.text.font_set import FontSet
from tomlplay.language.analysis.uses import Usage
from tomlplay.language.syntax.source import Code
from tomlplay.loading.files.languages import code_of_file, language_code, shipped_files
from tomlplay.loading.merging.mods import Merged
from tomlplay.translation.codes import ENGINES_LANGUAGE, best_match, lineage, name_of_language
from tomlplay.translation.entries import Entry, canonical
from tomlplay.translation.files import LanguageFile
from tomlplay.translation.flows import TextFlows
from tomlplay.translation.translator import SavedTranslator, Translator


def layers_of(code: str, paths: Iterable[Path]) -> list[Path]:
    """The files that make up a language. Later ones win: a region's over the language's, a mod's over the game's."""
    paths = list(paths)
    return [path for tag in lineage(code) for path in paths if code_of_file(path) == tag]


def shipped_entries(code: str) -> dict[str, Entry]:
    return entries_in(layers_of(code, shipped_files()), Limits(), Report())


def entries_in(paths: Iterable[Path], limits: Limits, report: Report) -> dict[str, Entry]:
    """A file that is not TOML raises its fault. An entry with a fault is reported and left out."""
    entries: dict[str, Entry] = {}
    for path in paths:
        with suppress(GiveUp):
            entries.update(LanguageFile(path, limits).entries(report))
    return entries


class Languages:
    def __init__(self, merged: Merged, plan: GamePlan, usage: Usage) -> None:
        self.own = merged.language
        """The one that the game is written in."""
        self.files = merged.language_files
        self._plan, self._usage, self._font_files = plan, usage, merged.root.entries("game", "fallback_fonts")

    @cached_property
    def flows(self) -> TextFlows:
        return TextFlows(self._plan, self._usage)

    @cached_property
    def names(self) -> dict[str, str]:
        """What each calls itself, by its code, with the game's own first."""
        names = {code: name_of_language(code) for code in (self.own, *sorted(map(code_of_file, self.files)))}
        for path in self.files:
            with suppress(Fault):
                names[code_of_file(path)] = LanguageFile(path, self._plan.limits).name or names[code_of_file(path)]
        return names

    def match(self, wanted: Iterable[str]) -> str:
        """The code of the one that best serves a player who wants these, in this order. Empty if none does."""
        return best_match(wanted, self.names)

    def translator(self, code: str, report: Report) -> Translator:
        """With no code, for the game's own language. If that is not English, the shared screens come translated."""
        code = code or self.own
        own = shipped_entries(code) if lineage(code)[0] == lineage(self.own)[0] != ENGINES_LANGUAGE else {}
        entries = own | entries_in(layers_of(code, self.files), self._plan.limits, report)
        return Translator(code, self.names, entries, self._fonts(code), lambda: self.flows)

    def untranslated(self) -> Translator:
        return Translator(self.own, self.names, {}, self._plan.fonts, None)

    def restored(self, saved: SavedTranslator) -> Translator:
        """It needs no language file, so a replay outlasts their edits."""
        code, texts = str(saved["code"]), saved["texts"].items()
        entries = {canonical(key): Entry(Code.alone(key, code), Code.alone(text, code)) for key, text in texts}
        choices = {str(each): str(name) for each, name in saved["choices"].items()}
        if code not in choices:
            raise ValueError(code)
        translator = Translator(code, choices, entries, self._fonts(code), lambda: self.flows)
        translator.typed.update(saved["typed"])
        return translator

    def _fonts(self, code: str) -> FontSet:
        """A fallback font that has a language's code as its name comes first in that language."""
        own = [node.value for name, node in self._font_files.items() if language_code(name) in lineage(code)]
        return self._plan.fonts.preferring([self._plan.resolve("font", file) for file in own], code)
