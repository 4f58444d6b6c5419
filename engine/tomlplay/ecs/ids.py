"""From an entity's id to its slot."""

from typing import Any

import numpy as np


class IdIndex:
    """Ids only grow, so appending keeps them sorted. Forgotten ones are swept out once they are the majority."""

    def __init__(self) -> None:
        self._ids: Any = np.zeros(64, np.int64)
        self._slots: Any = np.full(64, -1, np.intp)
        self._count = 1  # entry 0 stands for id 0, which is no entity
        self._forgotten = 0

    def __len__(self) -> int:
        return self._count - 1 - self._forgotten

    def append(self, ids: Any, slots: Any, count: int) -> None:
        """Add ids above all earlier ones. `slots` is an array, or the first of consecutive slots."""
        start = self._count
        end = self._count = start + count
        if end > len(self._ids):
            self._ids = np.resize(self._ids, end + end // 2)
            self._slots = np.resize(self._slots, end + end // 2)
        if count > 1 and type(slots) is int:
            slots = np.arange(slots, slots + count)
        self._ids[start:end] = ids
        self._slots[start:end] = slots

    def find(self, ids: Any) -> Any:
        """The slot of each id, or -1."""
        entries = self._entries(ids)
        return self._slots.take(entries, mode="clip") if type(ids) is np.ndarray else self._slots.item(entries)

    def move(self, ids: Any, slots: Any) -> None:
        self._slots[self._entries(ids)] = slots

    def forget(self, ids: Any) -> None:
        self.move(ids, -1)
        self._forgotten += len(ids)
        if self._forgotten > self._count // 2 + 64:
            kept = np.concatenate(([0], (self._slots[: self._count] >= 0).nonzero()[0]))
            self._count, self._forgotten = len(kept), 0
            self._ids[: len(kept)] = self._ids[kept]
            self._slots[: len(kept)] = self._slots[kept]

    def rows_from(self, first_id: int = 1) -> Any:
        """The slots of the rows with this id or a later one, oldest first. Destroyed rows can be among them."""
        slots = self._slots[self._ids[: self._count].searchsorted(first_id) : self._count]
        return slots[slots >= 0]

    def _entries(self, ids: Any) -> Any:
        """Where each id is, or entry 0. In an array, id 0 may give an entry below that."""
        last, known = self._count - 1, self._ids[: self._count]
        # Recent ids have no gaps between them, so most entries are found by counting back from the newest.
        entries = ids - (known.item(last) - last)
        if type(ids) is not np.ndarray:
            if not (0 <= entries <= last and known.item(entries) == ids):
                entries = min(int(known.searchsorted(ids)), last)
            return entries if known.item(entries) == ids else 0
        missed = (known.take(entries, mode="clip") != ids).nonzero()[0]
        if len(missed):
            sought = ids[missed]
            found = np.minimum(known.searchsorted(sought), last)
            entries[missed] = found * (known[found] == sought)
        return entries
