"""One language of one game, as a run uses it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import TypedDict

from tomlplay.ecs.texts import TextSource, Translation
from tomlplay.ecs.world import World
from tomlplay.graphics.text.font_set import FontSet
from tomlplay.translation.entries import Entry
from tomlplay.translation.flows import TextFlows, own_cell
from tomlplay.translation.parsing import translate
from tomlplay.translation.phrases import Cell

_MOST_REMEMBERED = 20_000  # texts
_own_cell = lru_cache(maxsize=256)(own_cell)


class SavedTranslator(TypedDict):
    """All that decides where widgets lie, for a replay."""

    code: str
    choices: dict[str, str]
    texts: dict[str, str]
    typed: list[str]


class Translator(Translation):
    """See `ecs.texts.Translation`."""

    def __init__(
        self,
        code: str,
        choices: Mapping[str, str],
        entries: Mapping[str, Entry],
        fonts: FontSet,
        flows: Callable[[], TextFlows] | None,
    ) -> None:
        """`entries` go by canonical key. With no `flows`, it serves only the engine's own texts."""
        self.code, self.choices, self.entries, self.fonts = code, choices, entries, fonts
        self.typed: set[str] = set()
        """What the player has typed in this run, casefolded."""
        self._flows = flows
        self._in_fields: set[str] = set()
        self._remembered: dict[tuple[Cell, str], str] = {}

    def text(self, world: World | None, text: str, source: TextSource) -> str:
        if not (text and self.entries):
            return text
        flows = self._flows() if self._flows and world else None
        if flows and world and (in_fields := set(_in_fields(world, flows))) != self._in_fields:
            self._in_fields = in_fields
            self._remembered.clear()
        cell = flows.cell_of(source) if flows and source.owner else _own_cell(source)
        if (cell, text) not in self._remembered:
            if len(self._remembered) == _MOST_REMEMBERED:
                self._remembered.clear()
            typed = self.typed | self._in_fields if source.owner else set()
            self._remembered[cell, text] = translate(cell, text, self.entries, typed)
        return self._remembered[cell, text]

    def note_typed(self, text: str) -> None:
        self.typed.add(text.casefold())
        self._remembered.clear()

    def saved(self) -> SavedTranslator:
        texts = {entry.key.text: entry.translation.text for entry in self.entries.values()}
        return {"code": self.code, "choices": dict(self.choices), "texts": texts, "typed": sorted(self.typed)}


def _in_fields(world: World, flows: TextFlows) -> Iterator[str]:
    """What the vars of text fields hold now, which may have been typed in an earlier run."""
    for var in flows.typed_vars:
        for held in [scene.vars for scene in world.scenes] if var.in_scene else [world.game_vars]:
            yield from _texts_in(held.get(var.name))


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value.casefold()
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts_in(item)
