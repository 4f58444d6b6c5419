"""From an entity's id to its row."""

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
NO_IDS: Ids = np.empty(0, np.int64)


class IdIndex:
    """Ids only grow, so appending keeps them sorted. Forgotten ones are swept out once they are the majority."""

    def __init__(self) -> None:
        self._ids: Ids = np.zeros(64, np.int64)
        self._rows: NDArray[np.intp] = np.full(64, -1, np.intp)
        self._count = 1  # entry 0 stands for id 0, which is no entity
        self._forgotten = 0

    def __len__(self) -> int:
        return self._count - 1 - self._forgotten

    def append(self, ids: Ids | int, rows: NDArray[np.intp] | int, count: int) -> None:
        """Add sorted ids that are above all earlier ones."""
        start = self._count
        end = self._count = start + count
        if end > len(self._ids):
            self._ids = np.resize(self._ids, end + end // 2)
            self._rows = np.resize(self._rows, end + end // 2)
        self._ids[start:end] = ids
        self._rows[start:end] = rows

    def insert(self, ids: Ids, rows: NDArray[np.intp]) -> None:
        """Add ids of any age that it does not hold."""
        kept = self._entries_in_use()
        order = (joined := np.concatenate((self._ids[kept], ids))).argsort(kind="stable")
        self._ids, self._rows = joined[order], np.concatenate((self._rows[kept], rows))[order]
        self._count, self._forgotten = len(order), 0

    def find(self, ids: Ids) -> NDArray[np.intp]:
        """The row of each id, or -1."""
        return self._rows.take(self._entries(ids), mode="clip")

    def find_one(self, entity: int) -> int:
        last = self._count - 1
        entry = entity - self._ids.item(last) + last
        if not (0 <= entry <= last and self._ids.item(entry) == entity):
            entry = int(self._ids[:last].searchsorted(entity))
        return self._rows.item(entry) if self._ids.item(entry) == entity else -1

    def move(self, ids: Ids, rows: NDArray[np.intp] | int) -> None:
        self._rows[self._entries(ids)] = rows

    def forget(self, ids: Ids) -> None:
        self.move(ids, -1)
        self._forgotten += len(ids)
        if self._forgotten > self._count // 2 + 64:
            kept = self._entries_in_use()
            self._count, self._forgotten = len(kept), 0
            self._ids[: len(kept)] = self._ids[kept]
            self._rows[: len(kept)] = self._rows[kept]

    def rows_from(self, first_id: int = 1) -> NDArray[np.intp]:
        """The rows with this id or a later one, oldest first. Destroyed rows can be among them."""
        rows = self._rows[self._ids[: self._count].searchsorted(first_id) : self._count]
        return rows[rows >= 0]

    def _entries_in_use(self) -> NDArray[np.intp]:
        return np.concatenate(([0], (self._rows[: self._count] >= 0).nonzero()[0]))

    def _entries(self, ids: Ids) -> Ids:
        """Where each id is, or entry 0. Id 0 may give an entry below that."""
        last, known = self._count - 1, self._ids[: self._count]
        # Recent ids have no gaps between them, so most entries are found by counting back from the newest.
        entries = ids - (known.item(last) - last)
        missed = (known.take(entries, mode="clip") != ids).nonzero()[0]
        if len(missed):
            sought = ids[missed]
            found = np.minimum(known.searchsorted(sought), last)
            entries[missed] = found * (known[found] == sought)
        return entries
