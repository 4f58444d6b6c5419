"""What a text can be, and the graph through which such values spread. Each `Cell` is a nonterminal of a grammar."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeAlias

from tomlplay.base.faults import Place
from tomlplay.schema.types import escape_braces

Case: TypeAlias = Callable[[str], str]


class Wildcard(Enum):
    NUMBER = auto()
    TYPED = auto()
    """What the player has typed."""
    ANYTHING = auto()


@dataclass(frozen=True, slots=True)
class Hole:
    """A `{...}` of a template."""

    written: str
    """With its braces and format. For a marker, the text that `.replace` fills in."""
    cell: Cell
    spec: str = ""
    is_number: bool = False
    is_marker: bool = False


@dataclass(frozen=True, slots=True)
class Phrase:
    """A literal text, or a template."""

    parts: tuple[str | Hole, ...]
    """As they are shown. No two texts are neighbours, and none is empty."""
    key: str
    """As the game writes it."""
    case: Case = str
    """What leads from the key to the parts."""
    place: Place | None = field(default=None, compare=False)
    history: tuple[Hashable, ...] = field(default=(), compare=False)
    """If it is made from another: the key of the one that it goes back to, and then the operations since."""

    @staticmethod
    def of(parts: Iterable[str | Hole], place: Place | None, history: tuple[Hashable, ...] = ()) -> Phrase:
        joined = merged(parts)
        key = "".join(escape_braces(part) if isinstance(part, str) else part.written for part in joined)
        return Phrase(joined, key, str, place, history)

    def after(self, operation: Hashable) -> Phrase:
        return Phrase(self.parts, self.key, self.case, self.place, (*(self.history or (self.key,)), operation))

    @property
    def holes(self) -> list[Hole]:
        return [part for part in self.parts if isinstance(part, Hole)]

    @property
    def fixed_text(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))

    @property
    def has_words(self) -> bool:
        return any(map(str.isalpha, self.fixed_text))


@dataclass(frozen=True, slots=True)
class Series:
    """Any number of items, with a separator between them."""

    separator: Phrase
    items: Cell


class Holder:
    """The lists or tables that one place of the code makes. A copy counts as the same one."""

    __slots__ = ("every", "keys", "loose", "pieces", "slots")

    def __init__(self, pieces: tuple[Phrase, ...] | None = None) -> None:
        self.slots: dict[Hashable, Cell] = {}
        """The items whose key or index is known."""
        self.loose = Cell()
        """The others."""
        self.every = Cell()
        self.keys = Cell()
        self.pieces = pieces
        """For a text that has been split, exactly what the list starts with."""


Value: TypeAlias = Phrase | Series | Wildcard | Holder
Listener: TypeAlias = Callable[[Value], object]


class Cell:
    """The values that a var, a field or an expression can have."""

    __slots__ = ("is_players", "listeners", "values")

    def __init__(self, *values: Value) -> None:
        self.values: dict[Value, None] = dict.fromkeys(values)
        self.listeners: list[Listener] = []
        self.is_players = False
        """A text field shows and changes it, so whatever else it is given counts as typed too."""


class Graph:
    """Subset constraints between cells, solved with a worklist."""

    def __init__(self) -> None:
        self._pending: deque[tuple[Listener, Value]] = deque()
        self._piped: set[tuple[Cell, Cell]] = set()

    def add(self, cell: Cell, value: Value) -> None:
        value = Wildcard.TYPED if cell.is_players else value
        if value not in cell.values:
            cell.values[value] = None
            self._pending += ((listener, value) for listener in cell.listeners)

    def each(self, cell: Cell, listener: Listener) -> None:
        """Have `solve` call the listener with each value that the cell has or gets."""
        cell.listeners.append(listener)
        self._pending += ((listener, value) for value in cell.values)

    def pipe(self, source: Cell, target: Cell) -> None:
        if (source, target) not in self._piped:
            self._piped.add((source, target))
            self.each(source, lambda value: self.add(target, value))

    def union(self, cells: Iterable[Cell]) -> Cell:
        result = Cell()
        for cell in cells:
            self.pipe(cell, result)
        return result

    def solve(self) -> None:
        while self._pending:
            listener, value = self._pending.popleft()
            listener(value)


def merged(parts: Iterable[str | Hole]) -> tuple[str | Hole, ...]:
    joined: list[str | Hole] = []
    for part in filter(None, parts):
        if isinstance(part, str) and joined and isinstance(joined[-1], str):
            joined[-1] += part
        else:
            joined.append(part)
    return tuple(joined)


def reachable_phrases(cells: Iterable[Cell]) -> Iterable[Phrase]:
    """All that the texts of these cells are made of."""
    queue = list(dict.fromkeys(cells))
    seen = set(queue)
    for cell in queue:
        inner: list[Cell] = []
        for value in cell.values:
            if isinstance(value, Phrase):
                yield value
                inner += (hole.cell for hole in value.holes)
            elif isinstance(value, Series):
                yield value.separator
                inner.append(value.items)
        queue += [each for each in dict.fromkeys(inner) if each not in seen]
        seen.update(inner)
