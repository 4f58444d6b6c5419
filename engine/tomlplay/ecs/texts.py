"""What systems and the translator of a run know of each other."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from tomlplay.base.faults import Place
from tomlplay.graphics.text.font_set import FontSet
from tomlplay.schema.declarations import Component, Field, fields_of
from tomlplay.schema.settings import Settings
from tomlplay.schema.types import escape_braces


@dataclass(frozen=True, slots=True)
class TextSource:
    """Where a text on the screen comes from. That tells which of the game's texts it can be made of."""

    _internal = ("owner", "name", "item", "own_texts", "verbatim", "place")

    owner: Hashable
    name: str = ""
    item: int | None = None
    own_texts: tuple[str, ...] = ()
    verbatim: tuple[str, ...] = ()
    place: Place | None = None

    @staticmethod
    def key(settings: Settings, key: str, item: int | None = None) -> TextSource:
        """A key of a table of settings. Where it holds several texts, `item` counts them in the order written."""
        return TextSource(settings._source.record, key, item)

    @staticmethod
    def field(component: type[Component], name: str) -> TextSource:
        """A field of a component."""
        return TextSource(fields_of(component)[name])

    @staticmethod
    def argument(function: str, parameter: str) -> TextSource:
        """What the game's code gives a function or an action."""
        return TextSource(function, parameter)

    @staticmethod
    def own(*texts: str, verbatim: tuple[str, ...] = (), place: Place | None = None) -> TextSource:
        """Texts that the system makes itself. Each can be a template, such as "{count} left".

        What fills a `{...}` is translated too, unless its name is in `verbatim`.
        """
        return TextSource(None, own_texts=texts, verbatim=verbatim, place=place)

    @staticmethod
    def read(*texts: str, place: Place | None = None) -> TextSource:
        """Texts that the system has read from a file, in which a brace is only a brace."""
        return TextSource.own(*(escape_braces(text) for text in texts), place=place)


class SpawnedWith(NamedTuple):
    prefab: str
    var: Field
    value: object
    place: Place


class Assigned(NamedTuple):
    scene: str
    var: str
    value: object
    place: Place


@dataclass(eq=False)
class TextUses:
    """`game.texts`: what systems do with texts, so that these can be listed and translated."""

    _internal = ("shown", "results", "spawned", "assigned")

    shown: list[TextSource] = field(default_factory=list)
    results: list[tuple[str, TextSource]] = field(default_factory=list)
    spawned: list[SpawnedWith] = field(default_factory=list)
    assigned: list[Assigned] = field(default_factory=list)

    def shows(self, *sources: TextSource) -> None:
        """From a check or an audit: the system draws these, after `world.translated`."""
        self.shown += sources

    def gives(self, function: str, *sources: TextSource) -> None:
        """From a check: a function, or a name that a trigger provides, gives these to the game's code."""
        self.results += ((function, source) for source in sources)


class Translation(Protocol):
    """The language that a run is in."""

    code: str
    """Such as "es" or "pt-BR"."""
    choices: Mapping[str, str]
    """What each of the game's languages calls itself, by its code."""
    fonts: FontSet
    """The game's, with those of this language first."""

    def text(self, world: Any, text: str, source: TextSource) -> str:
        """A text in this language."""

    def note_typed(self, text: str) -> None:
        """Take in that the player has typed a text, which is then never mistaken for one of the game's."""
