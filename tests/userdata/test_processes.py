from support.writers import EVERY_ROW, kill_writers, start_writer
from tomlplay.userdata import PlayerSettings, Store


def test_kills_during_writes_lose_nothing(tmp_path):
    assert kill_writers(tmp_path, kills=5) >= 10


def test_processes_that_write_at_once_keep_each_others_rows_and_settings(tmp_path):
    writers = [start_writer(tmp_path, name, rounds=20) for name in "abc"]
    for writer in writers:
        writer.communicate()
    assert [writer.returncode for writer in writers] == [0, 0, 0]
    rows = [(row["name"], row["score"]) for row in Store(tmp_path).rows(EVERY_ROW)]
    assert sorted(rows) == [(name, number) for name in "abc" for number in range(20)]
    assert [PlayerSettings(tmp_path).mods(name) for name in "abc"] == [["19"]] * 3
    assert list(tmp_path.glob(".*")) == []
