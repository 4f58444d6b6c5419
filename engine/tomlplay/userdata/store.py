"""What one game keeps between runs: top-N tables and named values."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, TypeGuard, TypeVar, cast

from tomlplay.base.faults import Fault
from tomlplay.userdata.entries import EntryKey, FileEntries
from tomlplay.userdata.shared_file import SharedFile

StoredScalar = float | str | bool
StoredValue = StoredScalar | tuple[float, float]
RankingRow = Mapping[str, StoredScalar]

_Values = dict[str, StoredValue]
_Tables = dict[str, list[RankingRow]]
_Better = Callable[[float, float], float]
_V = TypeVar("_V", bound=StoredValue)

# No var's name has a space, so a stored var cannot take the place of these values.
_BEST_SCORE = "best score"
_SAVED = "saved "
_RUN = "run id"  # a column


class StoreData(TypedDict):
    """A store's whole content, as plain data for TOML or JSON."""

    values: dict[str, StoredScalar | list[float]]
    tables: dict[str, list[RankingRow]]


@dataclass(frozen=True)
class Ranking:
    """A top-N table: its name and the order of its rows. Of equal rows, the earlier comes first."""

    name: str
    """The score table's name."""
    by: str
    """The column that rows are ranked by."""
    highest_first: bool = True
    """Whether a larger value ranks higher."""
    keep: int = 10
    """How many rows it holds."""

    def sort(self, rows: Iterable[RankingRow]) -> list[RankingRow]:
        """Best first. Rows without the column, as from before a game was edited, go last."""

        def key(row: RankingRow) -> tuple[bool, bool, StoredScalar]:
            cell = row.get(self.by)
            return (cell is None) != self.highest_first, isinstance(cell, str), 0.0 if cell is None else cell

        return sorted(rows, key=key, reverse=self.highest_first)


class Store(SharedFile):
    """One game's tables and values, in `folder` (see `game_folder`) or, without one, in memory only.

    What it gives changes only through its own writes, so a run can be replayed from `export()` and its input.
    Other processes' writes are merged on disk, and show in the next `Store`.
    """

    _internal = ("from_data", "export", "noted_slots")

    def __init__(self, folder: Path | None = None) -> None:
        super().__init__(folder / "scores.toml" if folder else None, "scores")
        self._changed_values: dict[str, tuple[StoredValue, _Better | None]] = {}
        self._added_rows: dict[Ranking, list[RankingRow]] = {}
        self._values, self._tables = _from_entries(self._load())

    @classmethod
    def from_data(cls, data: object) -> "Store":
        """A store in memory that holds what `export` gave. Any other data is a `Fault`."""
        if not isinstance(data, Mapping) or not set(data) <= {"values", "tables"}:
            raise Fault("stored data must be a table that holds only 'values' and 'tables'")
        store = cls()
        try:
            store._values = {name: _value(value) for name, value in data.get("values", {}).items()}
            store._tables = {name: [_row(row) for row in rows] for name, rows in data.get("tables", {}).items()}
        except (AttributeError, TypeError):
            raise Fault("stored 'values' must be a table, and stored 'tables' a table of lists of rows") from None
        return store

    def export(self) -> StoreData:
        """A copy of the whole content."""
        return {
            "values": {
                name: list(value) if isinstance(value, tuple) else value for name, value in self._values.items()
            },
            "tables": {name: [dict(row) for row in rows] for name, rows in self._tables.items()},
        }

    def get(self, name: str, default: _V) -> _V:
        """The stored value, or `default` if there is none of that type."""
        value = self._values.get(name)
        return cast(_V, value) if isinstance(value, type(_value(default))) else default

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        """The names of the values."""
        return iter(self._values)

    def set(self, name: str, value: StoredValue, *, again: bool = False) -> None:
        """Store a value. Between processes, the last to change it wins. With `again`, the same value counts too."""
        if again:
            self._values.pop(name, None)
        self._change(name, _value(value), None)

    def keep_highest(self, name: str, value: float) -> float:
        """Store a number unless a higher one is stored, by any process, and give the highest that this store knows."""
        return self._keep(name, value, max)

    def keep_lowest(self, name: str, value: float) -> float:
        """As `keep_highest`, for such things as a best time."""
        return self._keep(name, value, min)

    @property
    def best_score(self) -> float | None:
        """The score that the launcher shows, if there is one."""
        return self.get(_BEST_SCORE, 0.0) if _BEST_SCORE in self else None

    def keep_best_score(self, score: float) -> None:
        """Make this the best score, unless that is higher."""
        self.keep_highest(_BEST_SCORE, score)

    def noted_slots(self) -> list[str]:
        """Every slot that the game has asked to save in. Replays carry these, so that no rule depends on the disk."""
        return [name.removeprefix(_SAVED) for name in self if name.startswith(_SAVED)]

    def is_saved(self, slot: str) -> bool:
        """Whether a slot is noted as holding a save that will load."""
        return self.get(_SAVED + slot, False)

    def note_slot(self, slot: str, loadable: bool) -> bool:
        """Set what `is_saved` gives for a slot, and say whether that has changed."""
        if changed := self.is_saved(slot) != loadable:
            self.set(_SAVED + slot, loadable)
        return changed

    def rows(self, ranking: Ranking) -> list[RankingRow]:
        """The table's rows, best first. One stored before a game was edited may lack a column."""
        return ranking.sort(self._tables.get(ranking.name, ()))[: ranking.keep]

    def rivals(self, ranking: Ranking, run: str) -> list[RankingRow]:
        """The table's rows, but for the one that was added for `run`."""
        return [row for row in self.rows(ranking) if row.get(_RUN) != run]

    def add_row(self, ranking: Ranking, row: RankingRow, run: str = "") -> int:
        """Add a row, and give its place from 1, or 0 if it is not among the best `ranking.keep`.

        Of the rows that are added for one `run`, a table holds the best, and of equal ones the last.
        """
        row = _row({**row, _RUN: run} if run else row)
        if ranking.by not in row:
            raise Fault(f"the table '{ranking.name}' is ranked by '{ranking.by}', which this row does not have")
        _add_rows(self._tables, ranking, [row])
        places = enumerate(self.rows(ranking), 1)
        place = next((place for place, each in places if each is row or each.get(_RUN) == run), 0)
        if place:
            self._added_rows[ranking] = merged_rows(ranking, self._added_rows.get(ranking, []), [row])[: ranking.keep]
            self.dirty = True
        return place

    def _keep(self, name: str, value: float, better: _Better) -> float:
        best = _best(self._values.get(name), _value(float(value)), better)
        # After an unsaved `set`, the number on disk no longer counts.
        _, unsaved = self._changed_values.get(name, (best, better))
        self._change(name, best, better if unsaved is better else None)
        return cast(float, best)

    def _change(self, name: str, value: StoredValue, better: _Better | None) -> None:
        old = self._values.get(name)
        if value != old or isinstance(value, bool) != isinstance(old, bool):  # to Python, true equals 1
            self._values[name] = value
            self._changed_values[name] = value, better
            self.dirty = True

    @staticmethod
    def _is_valid(key: EntryKey, value: object) -> bool:
        if key[0] == "values" and len(key) == 2:
            return _is_scalar(value) or _is_vector(value)
        return key[0] == "tables" and len(key) == 4 and _is_scalar(value)

    def _with_changes(self, entries: FileEntries) -> FileEntries:
        values, tables = _from_entries(entries)
        for name, (value, better) in self._changed_values.items():
            values[name] = _best(values.get(name), value, better)
        for ranking, rows in self._added_rows.items():
            _add_rows(tables, ranking, rows)
        return _to_entries(values, tables)

    def _forget_changes(self) -> None:
        self._changed_values.clear()
        self._added_rows.clear()


def _best(old: StoredValue | None, new: StoredValue, better: _Better | None) -> StoredValue:
    return better(old, new) if better and isinstance(old, float) and isinstance(new, float) else new


def _add_rows(tables: _Tables, ranking: Ranking, rows: list[RankingRow]) -> None:
    """A table never gets shorter, so trying a game with a smaller `keep` costs no rows."""
    old = tables.get(ranking.name, [])
    tables[ranking.name] = merged_rows(ranking, old, rows)[: max(ranking.keep, len(old))]


def merged_rows(ranking: Ranking, old: list[RankingRow], new: list[RankingRow]) -> list[RankingRow]:
    by_run: dict[StoredScalar, RankingRow] = {}
    for number, row in enumerate([*old, *new]):
        run = row.get(_RUN, number)
        by_run[run] = ranking.sort([row, by_run.get(run, row)])[0]
    return ranking.sort(by_run.values())


def _from_entries(entries: FileEntries) -> tuple[_Values, _Tables]:
    values: _Values = {}
    tables: dict[str, dict[str, dict[str, StoredScalar]]] = {}
    for key, value in entries.items():
        if key[0] == "values":
            values[key[1]] = _value(value)
        else:
            _, table, place, column = key
            tables.setdefault(table, {}).setdefault(place, {})[column] = _scalar(value)
    return values, {name: list(rows.values()) for name, rows in tables.items()}


def _to_entries(values: _Values, tables: _Tables) -> FileEntries:
    entries: FileEntries = {("values", name): value for name, value in values.items()}
    for name, rows in tables.items():
        for place, row in enumerate(rows, 1):
            entries |= {("tables", name, str(place), column): cell for column, cell in row.items()}
    return entries


def _is_number(value: object) -> TypeGuard[float]:
    if isinstance(value, float):
        return math.isfinite(value)
    return type(value) is int and abs(value) <= sys.float_info.max


def _is_scalar(value: object) -> TypeGuard[StoredScalar]:
    return isinstance(value, str | bool) or _is_number(value)


def _is_vector(value: object) -> TypeGuard[tuple[float, float]]:
    return isinstance(value, list | tuple) and len(value) == 2 and all(map(_is_number, value))


def _scalar(value: Any) -> StoredScalar:
    if getattr(value, "shape", None) == ():
        value = value.item()  # one of numpy's scalars, which tomli-w rejects
    if not _is_scalar(value):
        raise Fault(f"only a finite number, text, true or false can be stored here, not this {type(value).__name__}")
    return value if isinstance(value, str | bool) else float(value)


def _value(value: object) -> StoredValue:
    return (float(value[0]), float(value[1])) if _is_vector(value) else _scalar(value)


def _row(row: Mapping[str, object]) -> RankingRow:
    return {column: _scalar(cell) for column, cell in row.items()}
