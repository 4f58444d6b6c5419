"""A store for a browser's tab, which has no locks: two that close at once can write over each other's scores."""

import json
import os
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

from tomlplay.userdata.atomic import write_atomically
from tomlplay.userdata.store import Ranking, RankingRow, Store, merged_rows


class TabStore(Store):
    """It also keeps its rows and best score in a journal of its own. The next one adds any that are missing."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._journal = folder / f"journal-{os.urandom(6).hex()}.json"
        self._own_rows: dict[Ranking, list[RankingRow]] = {}
        journals = sorted(folder.glob("journal-*.json"))
        for path in journals:
            with suppress(ValueError):  # it is damaged, and the scores' own file is all there is
                self._replay(*json.loads(path.read_bytes()))
        if self.flush():
            for path in journals:
                path.unlink()

    def _replay(self, best: float | None, tables: list[tuple[tuple[str, str, bool, int], list[RankingRow]]]) -> None:
        if best is not None:
            self.keep_best_score(best)
        for fields, rows in tables:
            ranking = Ranking(*fields)
            for row in rows:
                if row not in self.rows(ranking):
                    self.add_row(ranking, row)

    def _forget_changes(self) -> None:
        if self.path and self._added_rows:
            for ranking, rows in self._added_rows.items():
                self._own_rows[ranking] = merged_rows(ranking, self._own_rows.get(ranking, []), rows)[: ranking.keep]
            tables = [(astuple(ranking), rows) for ranking, rows in self._own_rows.items()]
            write_atomically(self._journal, json.dumps([self.best_score, tables]).encode())
        super()._forget_changes()
