import os
import tempfile
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tomlplay.base.faults import Fault
from tomlplay.userdata import Ranking, Store

TOP = Ranking("top", by="score", keep=3)


def add(store, *rows, ranking=TOP):
    return [store.add_row(ranking, {"name": name, "score": score}) for name, score in rows]


def names(store, ranking=TOP):
    return "".join(row["name"] for row in store.rows(ranking))


@pytest.mark.parametrize(
    ("highest_first", "places", "order"), [(True, [1, 1, 3, 0, 0], "bac"), (False, [1, 2, 2, 3, 1], "eac")]
)
def test_ranks_rows_with_ties_earlier_first(tmp_path, highest_first, places, order):
    ranking = Ranking("top", "score", highest_first, keep=3)
    with Store(tmp_path) as store:
        assert add(store, ("a", 5), ("b", 9), ("c", 5), ("d", 5), ("e", 1), ranking=ranking) == places
    assert names(store, ranking) == names(Store(tmp_path), ranking) == order


def test_identical_rows_all_count(tmp_path):
    with Store(tmp_path) as store:
        assert add(store, ("a", 5), ("a", 5)) == [1, 2]
    assert names(Store(tmp_path)) == "aa"


def test_editing_a_table_costs_no_rows(tmp_path):
    with Store(tmp_path) as store:
        add(store, ("a", 1), ("b", 2))
    with Store(tmp_path) as store:
        add(store, ("c", 3), ranking=Ranking("top", "score", keep=1))
    assert names(Store(tmp_path)) == "cb"
    for highest_first in (True, False):
        by_time, store = Ranking("top", "time", highest_first), Store.from_data(Store(tmp_path).export())
        store.add_row(by_time, {"name": "d", "time": 4})
        assert names(store, by_time) == "dcb"


def test_values_persist_and_keep_their_types(tmp_path):
    with Store(tmp_path) as store:
        store.set("on", np.float64(1))
        store.set("on", np.True_)
        store.set("count", np.int64(3))
        store.set("where", (1, np.float64(2.5)))
        assert [store.keep_highest("best", score) for score in (-5, 9, 7)] == [-5, 9, 9]
        assert [store.keep_lowest("lap", seconds) for seconds in (8, 6, 7)] == [8, 6, 6]
    store = Store(tmp_path)
    assert store.get("on", False) is True
    assert [store.get(name, 0) for name in ("count", "best", "lap", "absent")] == [3, 9, 6, 0]
    assert store.get("where", (0, 0)) == (1, 2.5)
    assert store.get("count", "now text") == "now text"
    assert "count" in store and "absent" not in store
    assert tomllib.loads(store.path.read_text("utf-8"))["format"] == 1


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 10**400, None, [1, 2, 3], {}])
def test_refuses_what_could_not_be_read_back(value):
    store = Store()
    with pytest.raises(Fault, match="can be stored"):
        store.set("x", value)
    with pytest.raises(Fault, match="can be stored"):
        store.add_row(TOP, {"score": value})
    assert not store.dirty


def test_a_row_needs_the_ranked_column():
    with pytest.raises(Fault, match="ranked by 'score'"):
        Store().add_row(TOP, {"name": "a"})


def test_other_stores_writes_merge_on_disk_and_never_show_in_a_running_one(tmp_path):
    first, second = Store(tmp_path), Store(tmp_path)
    add(first, ("a", 5))
    first.keep_highest("best", 50)
    first.set("mine", 1)
    add(second, ("b", 5), ("c", 7))
    second.keep_highest("best", 20)
    before = second.export()
    assert first.flush() and second.flush()
    assert second.export() == before
    merged = Store(tmp_path)
    assert (names(merged), merged.get("best", 0), merged.get("mine", 0)) == ("cab", 50, 1)


def test_a_best_value_can_be_reset(tmp_path):
    with Store(tmp_path) as store:
        store.keep_highest("best", 50)
    with Store(tmp_path) as store:
        store.set("best", 0)
        store.keep_highest("best", 3)
    assert Store(tmp_path).get("best", 0) == 3


def test_a_value_that_changes_every_tick_is_written_once_a_second(tmp_path, monkeypatch):
    syncs, now = [], 0
    monkeypatch.setattr(os, "fsync", lambda _: syncs.append(now))
    monkeypatch.setattr(time, "monotonic", lambda: now)
    store = Store(tmp_path)
    for tick in range(180):
        now = tick / 60
        store.keep_highest("best", tick)
        store.autosave()
    assert sorted(set(syncs)) == [0, 1, 2]
    assert store.flush()
    assert Store(tmp_path).get("best", 0) == 179
    store.keep_highest("best", 5)
    assert not store.dirty


def test_reading_and_memory_stores_create_no_files(home):
    with Store(home / "game") as store:
        assert store.rows(TOP) == []
    with Store() as store:
        add(store, ("a", 1))
    assert names(store) == "a" and not store.dirty
    assert list(home.iterdir()) == []


def test_exported_data_builds_an_equal_store_that_touches_no_disk(tmp_path):
    with Store(tmp_path) as store:
        add(store, ("a", 1), ("b", 2))
        store.set("where", (1, 2))
    with Store.from_data(tomllib.loads(tomli_w.dumps(store.export()))) as copy:
        assert copy.export() == store.export()
        add(copy, ("c", 3))
    assert (names(copy), names(store), names(Store(tmp_path))) == ("cba", "ba", "ba")


@pytest.mark.parametrize(
    "data", [3, {"other": 1}, {"values": 1}, {"values": {"a": {}}}, {"tables": {"t": 1}}, {"tables": {"t": [1]}}]
)
def test_other_data_is_a_fault(data):
    with pytest.raises(Fault, match="stored"):
        Store.from_data(data)


@settings(max_examples=40)
@given(st.text(st.characters()), st.floats(allow_nan=False, allow_infinity=False))
@example("", 0.1)
@example('"""\r\n[end]\n\\u0000\0\x7f\x85\u2028 \ufeff', 1e300)
@example("\udcff\ud83d\ude00 \ufdd0dcff \ufdd0fdd0", 5e-324)
def test_any_text_and_number_round_trip(text, number):
    with tempfile.TemporaryDirectory() as folder:
        with Store(Path(folder)) as store:
            store.set(text, text)
            store.add_row(Ranking(text, by=f"{text}."), {text: text, f"{text}.": number})
        again = Store(Path(folder))
    assert again.export() == {"values": {text: text}, "tables": {text: [{text: text, f"{text}.": number}]}}
    assert again.notices == []
