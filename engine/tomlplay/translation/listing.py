"""Every text that a player of a game can see, and what `check` says of their translations."""

from dataclasses import dataclass, field

from tomlplay.base.faults import Place, Report, closest, is_shared
from tomlplay.ecs.plan import GamePlan
from tomlplay.language.library.numbers import FORMAT
from tomlplay.loading.checking.letters import warn_of_missing_letters
from tomlplay.loading.files.archives import shown_path
from tomlplay.loading.files.languages import code_of_file, files_in_languages
from tomlplay.loading.files.sandbox import real_path
from tomlplay.loading.merging.mods import Merged
from tomlplay.translation.entries import Entry, Placeholder, canonical
from tomlplay.translation.files import LanguageFile
from tomlplay.translation.flows import TextFlows
from tomlplay.translation.messages import IN_GAME
from tomlplay.translation.phrases import Phrase, reachable_phrases

_MOST_SUGGESTIONS = 50  # for one file, since each goes through all the texts


@dataclass
class ShownText:
    key: str
    """As it is written."""
    place: Place | None
    """None for the engine's own."""
    phrases: list[Phrase] = field(default_factory=list)

    @property
    def has_words(self) -> bool:
        return any(phrase.has_words for phrase in self.phrases)

    @property
    def is_shared(self) -> bool:
        """Whether it is the engine's, or in a screen that comes with it."""
        return is_shared(self.place)


def shown_texts(flows: TextFlows) -> dict[str, ShownText]:
    """By canonical key, in the order of the files. The game has been audited."""
    cells = [flows.cell_of(source) for source in (*flows.game.texts.shown, IN_GAME)]

    def order(phrase: Phrase) -> tuple[bool, bool, str, int]:
        place = phrase.place
        return is_shared(place), place is None, place.source.name if place else "", place.offset if place else 0

    texts: dict[str, ShownText] = {}
    for phrase in sorted(reachable_phrases(cells), key=order):
        texts.setdefault(canonical(phrase.key), ShownText(phrase.key, phrase.place)).phrases.append(phrase)
    return texts


def check_translations(merged: Merged, texts: dict[str, ShownText], game: GamePlan, report: Report) -> None:
    """Also warns of letters that no font has, in any language."""
    visible = [(it.fixed_text, it.place) for text in texts.values() for it in text.phrases if it.place]
    for path in (path for folder in merged.own_folders for path in files_in_languages(folder)):
        if not code_of_file(path) and real_path(path) not in merged.files:
            hint = "name it by its language's code, such as es.toml or pt-BR.toml"
            report.warn(f"the file '{shown_path(path)}' is not read as a translation", None, hint)
    for path in merged.language_files:
        with report.catching():
            file = LanguageFile(path, game.limits)
            entries = dict(file.entries(report))
            for key, entry in entries.items():
                with report.catching():
                    for phrase in texts[key].phrases if key in texts else ():
                        _check_entry(entry, phrase, report)
            _check_keys(file, entries, texts, report)
            visible += ((entry.translation.text, entry.translation.locate(0)) for entry in entries.values())
    warn_of_missing_letters(game, visible, report)


def _check_entry(entry: Entry, phrase: Phrase, report: Report) -> None:
    holes = [hole for hole in phrase.holes if not hole.is_marker]
    if phrase.place and len(holes) == len(entry.placeholders):
        entry.check_types([hole.is_number for hole in holes])
    for marker in {hole.written for hole in phrase.holes if hole.is_marker}:
        if not any(marker in piece for piece in entry.pieces if isinstance(piece, str)):
            message = f"this translation leaves out {marker!r}, which the game replaces with a value"
            report.error(message, entry.translation.locate(0))
    most = {it.name: _decimals(it.spec) for it in sorted(entry.placeholders, key=lambda it: _decimals(it.spec))}
    for piece in (piece for piece in entry.pieces if isinstance(piece, Placeholder) and "." in piece.spec):
        if _decimals(piece.spec) > most.get(piece.name, 99):
            hint = "a translation gets the number as the original shows it, so the further digits would be zeros"
            report.warn(f"{piece.written} shows more decimals than the original", piece.code.locate(0), hint)


def _decimals(spec: str) -> int:
    parts = FORMAT.fullmatch(spec)
    if not parts or not (parts["precision"] or parts["type"] == "d"):
        return 99
    return int(parts["precision"][:3] if parts["precision"] else 0) + 2 * (parts["type"] == "%")


def _check_keys(file: LanguageFile, entries: dict[str, Entry], texts: dict[str, ShownText], report: Report) -> None:
    """A key that the game lacks may be a mod's or a plugin's, so only what looks like a slip is reported."""
    untranslated = [text.key for key, text in texts.items() if key not in entries and not text.is_shared]
    strays = [it for key, it in entries.items() if key not in texts and not file.is_marked_gone(it.key.locate(0))]
    for entry in strays[:_MOST_SUGGESTIONS]:
        if near := closest(entry.key.text, untranslated, 0.85, is_prose=True):
            hint = f"did you mean {near!r:.200}? `tomlplay translate` brings the file up to date"
            report.warn("the game shows no such text", entry.key.locate(0), hint)
