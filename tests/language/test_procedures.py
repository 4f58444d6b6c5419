"""Games with collections, loops, actions and waits mean the same however they are run."""

from collections import Counter

import pytest

from support import procedures
from support.backends import PATHS, force
from support.comparing import compare_with_naive, history

TICKS = 7


@pytest.mark.parametrize("path", PATHS)
def test_each_path_agrees_with_the_naive_interpreter(path, monkeypatch):
    force(monkeypatch, path)
    seeds = range(first := 100 * PATHS.index(path), first + 6)
    games = (procedures.game(seed, many=False, faulty=seed % 3 == 0) for seed in seeds)
    assert Counter(compare_with_naive(text, 40_000, TICKS) for text in games)["finished"] >= 3


@pytest.mark.parametrize("seed", range(6))
def test_arrays_from_a_snapshot_at_each_tick_go_on_as_one_match_at_a_time_does(seed):
    text, histories = procedures.game(seed, many=False, chance=True), []
    for path in ("scalar", "array"):
        with pytest.MonkeyPatch.context() as monkeypatch:
            force(monkeypatch, path)
            histories.append(history(text, TICKS, restoring=path == "array"))
    assert histories[0] == histories[1] and len(histories[0]) > 1
