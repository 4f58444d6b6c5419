"""Too slow for every run: `python start.py --test tests/soaks` runs it."""

from support.writers import kill_writers


def test_200_kills_during_writes_lose_nothing(tmp_path):
    assert kill_writers(tmp_path, kills=200) >= 400
