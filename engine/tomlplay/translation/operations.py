"""What the language does to texts, lists and tables, done to cells."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cache

from tomlplay.base.faults import Place
from tomlplay.translation.phrases import Case, Cell, Graph, Holder, Hole, Phrase, Series, Value, Wildcard, merged

_FIRST_STAND_IN = 0x100000  # of a private-use plane
_STAND_IN = re.compile("([\U00100000-\U0010fffd])")
_MOST_FORMS = 24  # of a short text, since edits that feed each other could make any number
_LONGEST_FORM = 10_000  # characters


def literal(text: str, place: Place | None = None) -> Cell:
    return Cell(Phrase.of([text], place))


class Operations(Graph):
    def __init__(self) -> None:
        super().__init__()
        self._cased: dict[tuple[Cell, Case], Cell] = {}
        self._forms: defaultdict[Hashable, set[str]] = defaultdict(set)

    # Lists and tables

    def new_holder(self, pieces: tuple[Phrase, ...] | None = None) -> Holder:
        holder = Holder(pieces)
        self.pipe(holder.loose, holder.every)
        for index, piece in enumerate(pieces or ()):
            self.add(self.slot(holder, index), piece)
        return holder

    def slot(self, holder: Holder, key: Hashable) -> Cell:
        """None stands for a key that is not known."""
        if key is not None and key not in holder.slots:
            self.pipe(holder.slots.setdefault(key, Cell()), holder.every)
        return holder.loose if key is None else holder.slots[key]

    def holding(self, items: Iterable[tuple[Hashable, Cell]], keys: Iterable[Cell] = ()) -> Cell:
        holder = self.new_holder()
        for key, item in items:
            self.pipe(item, self.slot(holder, key))
        for each in keys:
            self.pipe(each, holder.keys)
        return Cell(holder)

    def list_of(self, *items: Cell) -> Cell:
        return self.holding((None, each) for each in items)

    def written(self, value: object, place: Place, places: Mapping[str, Place]) -> Cell:
        """Of plain data. `places` has those of its texts, as far as they are known."""
        if isinstance(value, str):
            return literal(value, places.get(value, place))
        if not isinstance(value, dict | list):
            return Cell()
        names = [key for key in value if isinstance(key, str)] if isinstance(value, dict) else []
        pairs = value.items() if isinstance(value, dict) else enumerate(value)
        items = [
            (key if isinstance(key, str | int) else None, self.written(item, place, places))
            for key, item in pairs
            if isinstance(item, str | dict | list)
        ]
        return self.holding(items, [self.written(name, place, places) for name in names])

    def each_holder(self, cell: Cell, listener: Callable[[Holder], object]) -> None:
        self.each(cell, lambda value: isinstance(value, Holder) and listener(value))

    def _inside(self, whole: Cell, parts: Callable[[Holder], Iterable[Cell]]) -> Cell:
        result = Cell()

        def take(value: Value) -> None:
            for part in parts(value) if isinstance(value, Holder) else ():
                self.pipe(part, result)
            if isinstance(value, Wildcard):  # a plugin's collection
                self.add(result, value)

        self.each(whole, take)
        return result

    def item(self, whole: Cell, key: Hashable = None) -> Cell:
        return self._inside(whole, lambda it: [it.every] if key is None else [self.slot(it, key), it.loose])

    def keys(self, whole: Cell) -> Cell:
        return self._inside(whole, lambda holder: [holder.keys])

    def put(self, whole: Cell, item: Cell, key: Hashable = None, keys: Cell | None = None) -> None:
        self.each_holder(whole, lambda holder: self.pipe(item, self.slot(holder, key)))
        if keys:
            self.each_holder(whole, lambda holder: self.pipe(keys, holder.keys))

    def part_of(self, whole: Cell, ends: slice) -> Cell:
        result, new_holder = Cell(), cache(self.new_holder)  # or `rest = rest[1:]` would make holders without end

        def take(holder: Holder) -> None:
            part = new_holder(None if holder.pieces is None else holder.pieces[ends])
            self.pipe(holder.every if holder.pieces is None else holder.loose, part.loose)
            self.add(result, part)

        self.each_holder(whole, take)
        return result

    def joined(self, separators: Cell, whole: Cell) -> Cell:
        result = Cell()

        def take(separator: Value, holder: Value) -> None:
            if not isinstance(separator, Phrase) or separator.holes or not isinstance(holder, Holder):
                self.add(result, Wildcard.ANYTHING)
            elif (pieces := holder.pieces) is None:
                self.add(result, Series(separator, holder.every))
            else:
                parts = [part for piece in pieces for part in (separator.fixed_text, *piece.parts)][1:]
                first = pieces[0] if pieces else separator
                whole = first if len(pieces) == 1 else Phrase.of(parts, first.place, first.history)
                self.add(result, whole if self._has_room_for(whole) else Wildcard.ANYTHING)
                self.each(holder.loose, lambda _: self.add(result, Series(separator, holder.every)))

        self.each(separators, lambda separator: self.each(whole, lambda holder: take(separator, holder)))
        return result

    # Texts

    def cased(self, source: Cell, case: Case) -> Cell:
        """The key stays as it is written, and its translation is given the case."""
        if (source, case) not in self._cased:
            result = self._cased[source, case] = Cell()
            self._cased[result, case] = result
            for other in (str.upper, str.lower):  # the last change of case is the one that counts
                self._cased.setdefault((result, other), self.cased(source, other))
            self.each(source, lambda value: self.add(result, self._in_case(value, case)))
        return self._cased[source, case]

    def _in_case(self, value: Value, case: Case) -> Value:
        if isinstance(value, Series):
            return Series(self._phrase_in_case(value.separator, case), self.cased(value.items, case))
        return self._phrase_in_case(value, case) if isinstance(value, Phrase) else value

    def _phrase_in_case(self, phrase: Phrase, case: Case) -> Phrase:
        parts = (
            case(it) if isinstance(it, str) else replace(it, cell=self.cased(it.cell, case)) for it in phrase.parts
        )
        return Phrase(tuple(parts), phrase.key, case, phrase.place, phrase.history)

    def filtered(self, source: Cell, test: Callable[[str], object]) -> Cell:
        """Without the literal texts that fail a test."""
        result = Cell()

        def take(value: Value) -> None:
            if not isinstance(value, Phrase) or value.holes or test(value.fixed_text):
                self.add(result, value)

        self.each(source, take)
        return result

    def edited(self, source: Cell, edit: Callable[[str], str], *, into_holes: bool = True) -> Cell:
        """What an edit makes of a text, as by cutting it, is a text with a key of its own."""
        return self._mapped(source, lambda it: _rebuilt(it, edit(_spelled(it))), lambda it: it, into_holes)

    def split(self, source: Cell, separator: str | None) -> Cell:
        others = self.new_holder()

        def cut(phrase: Phrase) -> Value:
            return self.new_holder(tuple(_rebuilt(phrase, piece) for piece in _spelled(phrase).split(separator)))

        def unknown(value: Value) -> Value:
            self.pipe(value.items if isinstance(value, Series) else Cell(value), others.loose)
            return others

        return self._mapped(source, cut, unknown, True)

    def filled_in(self, source: Cell, marker: Hole) -> Cell:
        """Each marker in a text becomes a hole, and the key stays as it is written."""

        def with_holes(part: str | Hole) -> list[str | Hole]:
            pieces = part.split(marker.written) if isinstance(part, str) else [part]
            return [each for piece in pieces for each in (marker, piece)][1:]

        def fill(phrase: Phrase) -> Value:
            return replace(phrase, parts=merged(each for part in phrase.parts for each in with_holes(part)))

        return self._mapped(source, fill, lambda it: it, True)

    def _has_room_for(self, phrase: Phrase) -> bool:
        if not phrase.history:
            return True
        forms = self._forms[written := phrase.history[0]]
        if len(forms) < _MOST_FORMS + len(str(written)) // 2 and len(phrase.key) <= _LONGEST_FORM:
            forms.add(phrase.key)
        return phrase.key in forms

    def _mapped(
        self, source: Cell, change: Callable[[Phrase], Value], other: Callable[[Value], Value], into_holes: bool
    ) -> Cell:
        result, written_out = Cell(), set[Phrase]()

        def apply(value: Value) -> None:
            if not isinstance(value, Phrase):
                self.add(result, other(value))
            elif change in value.history or not self._has_room_for(value):
                self.add(result, other(Wildcard.ANYTHING))
            else:
                self.add(result, change(value.after(change)))

        def take(value: Value) -> None:
            """A template that only adds signs to one text, as `line + '->'` does, is written out for each."""
            holes = value.holes if isinstance(value, Phrase) and into_holes and not value.has_words else []
            if isinstance(value, Phrase) and len(holes) == 1 and not holes[0].spec and holes[0] not in value.history:
                self.each(holes[0].cell, lambda inner: write_out(value, holes[0], inner))
            else:
                apply(value)

        def write_out(outer: Phrase, hole: Hole, inner: Value) -> None:
            if not isinstance(inner, Phrase) or hole in inner.history or not self._has_room_for(inner):
                apply(outer)
                return
            parts = (each for part in outer.parts for each in (inner.parts if part is hole else [part]))
            whole = inner if len(outer.parts) == 1 else Phrase.of(parts, inner.place)
            whole = replace(whole, history=inner.after(hole).history + outer.history[1:])
            if whole not in written_out:
                written_out.add(whole)
                take(whole)

        self.each(source, take)
        return result


def _spelled(phrase: Phrase) -> str:
    """With a character for each hole, so that any method of `str` can work on it."""
    return "".join(it if isinstance(it, str) else chr(_FIRST_STAND_IN + at) for at, it in enumerate(phrase.parts))


def _rebuilt(phrase: Phrase, spelled: str) -> Phrase:
    if spelled == _spelled(phrase):
        return phrase
    holes = {chr(_FIRST_STAND_IN + at): part for at, part in enumerate(phrase.parts) if isinstance(part, Hole)}
    return Phrase.of((holes.get(piece, piece) for piece in _STAND_IN.split(spelled)), phrase.place, phrase.history)
