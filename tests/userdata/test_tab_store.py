import shutil

import pytest

from tomlplay.userdata import Ranking
from tomlplay.userdata.tab_store import TabStore

TABLE = Ranking("scores", "score", keep=3)


def scores(store):
    return [row["score"] for row in store.rows(TABLE)]


@pytest.mark.parametrize("run", ["", "run"])
def test_tabs_that_write_over_each_other_lose_no_row(tmp_path, run):
    for name, values in (("one", [5, 9]), ("other", [7])):
        with TabStore(tmp_path / name) as store:
            for value in values:
                store.keep_best_score(value)
                store.add_row(TABLE, {"score": value}, run and f"{run} {value}")
                store.flush()
    shutil.copytree(tmp_path / "other", tmp_path / "one", dirs_exist_ok=True)
    for _ in range(3):
        store = TabStore(tmp_path / "one")
        assert (scores(store), store.best_score) == ([9, 7, 5], 9)
    assert not list(tmp_path.glob("one/journal-*"))


def test_a_journal_brings_back_no_row_that_has_been_beaten(tmp_path):
    first, second = TabStore(tmp_path), TabStore(tmp_path)
    with first:
        first.add_row(TABLE, {"score": 1})
        first.add_row(TABLE, {"score": 4}, "run")
    with second:
        for value, run in ((2, ""), (3, ""), (8, "run")):
            second.add_row(TABLE, {"score": value}, run)
    (tmp_path / "journal-damaged.json").write_text("[nu")
    assert scores(TabStore(tmp_path)) == [8, 3, 2]


def test_practice_leaves_no_journal(tmp_path):
    with TabStore(tmp_path) as store:
        store.detach()
        store.add_row(TABLE, {"score": 1})
    assert scores(TabStore(tmp_path)) == []
