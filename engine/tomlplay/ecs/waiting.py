"""The matches of one rule that are waiting, as columns. A row is a match, and the oldest comes first."""

from collections.abc import Iterator

import numpy as np

from tomlplay.base.arrays import Array, Mask
from tomlplay.ecs.tables import NO_ROWS, Rows

NEVER = np.iinfo(np.int64).max
"""When a free row is due."""

_SPARE_ROWS = 16


class WaitingMatches:
    """A match that goes on keeps its row, and so its age, if it waits again before the next `compact`."""

    def __init__(self) -> None:
        self.count = 0
        """Of matches. Those whose entities have gone count until they are found out."""
        self.used = 0
        """Rows, free ones included."""
        self.next_due = NEVER
        """No match is due before this tick of the scene."""
        self.due = np.empty(0, np.int64)
        self._columns: dict[str, Array] = {}
        self.busy: Mask | None = None
        """By its row, whether each entity of the rule's `each` has a match here."""
        self.members = NO_ROWS
        """Their rows as storage gave them. `busy` holds for as long as it gives this very array."""
        self.woken = 0, 0
        """The last tick of the scene in which any went on, and how many did."""

    @property
    def size(self) -> int:
        """Bytes."""
        return len(self.due) * 8 * (1 + len(self._columns))

    @property
    def rows(self) -> Rows:
        return np.arange(self.used) if self.count == self.used else (self.due[: self.used] != NEVER).nonzero()[0]

    def column(self, name: str, dtype: type) -> Array:
        if name not in self._columns:
            self._columns[name] = np.zeros(len(self.due), dtype)
        return self._columns[name]

    def objects(self) -> Iterator[Array]:
        return (column[: self.used] for column in self._columns.values() if column.dtype.hasobject)

    def new_rows(self, count: int) -> Rows:
        if self.used + count > len(self.due):
            self._reallocate(np.arange(self.used), 2 * self.used + count + _SPARE_ROWS)
        self.used += count
        return np.arange(self.used - count, self.used)

    def sleep(self, rows: Rows, due: Array) -> None:
        """Put matches in free rows."""
        self.due[rows] = due
        self.count += len(rows)
        self.next_due = min(self.next_due, due.item(due.argmin()))

    def due_at(self, tick: int) -> Rows:
        return (self.due[: self.used] <= tick).nonzero()[0] if tick >= self.next_due else NO_ROWS

    def end(self, rows: Rows) -> None:
        """Free the rows of some matches."""
        due = self.due[: self.used]
        due[rows] = NEVER
        self.count -= len(rows)
        self.next_due = due.item(due.argmin()) if self.count else NEVER
        for column in self.objects():
            column[rows] = 0

    def compact(self) -> None:
        """Close up the free rows, once they are the majority."""
        if not self.count:
            self.used = 0
        elif self.used > 2 * self.count + _SPARE_ROWS:
            self._reallocate(self.rows, 3 * self.count + _SPARE_ROWS)

    def _reallocate(self, kept: Rows, length: int) -> None:
        def moved(old: Array) -> Array:
            new = np.zeros(length, old.dtype)
            new[: len(kept)] = old[kept]
            return new

        self.due, self.used = moved(self.due), len(kept)
        self._columns = {name: moved(column) for name, column in self._columns.items()}
