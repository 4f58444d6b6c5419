"""Games with collections, loops, actions and waits mean the same however they are run."""

from collections import Counter

import pytest

from support import procedures
from support.backends import PATHS, force
from support.comparing import compare_with_naive, compare_with_restored
from tomlplay.language import dispatch

TICKS = 7


@pytest.mark.parametrize("path", PATHS)
def test_each_path_agrees_with_the_naive_interpreter(path, monkeypatch):
    force(monkeypatch, path)
    seeds = range(first := 100 * PATHS.index(path), first + 5)
    games = (procedures.game(seed, many=False, faulty=seed % 3 == 0) for seed in seeds)
    assert Counter(compare_with_naive(text, 40_000, TICKS) for text in games)["finished"] >= 3


@pytest.mark.parametrize("path", PATHS)
def test_each_path_goes_on_from_a_snapshot_at_any_tick_with_the_same_hashes(path):
    seeds = range(first := 100 * PATHS.index(path), first + 2)
    assert TICKS in [compare_with_restored(procedures.game(n, many=False, chance=True), path, TICKS) for n in seeds]


def test_many_waiting_matches_go_on_as_arrays_as_in_the_naive_interpreter(monkeypatch):
    resumed, wave = [], dispatch.RuleCode._wave

    def watched(code, frame, tested):
        resumed.append(any(variable.name == "wait" for variable in frame.values))
        return wave(code, frame, tested)

    monkeypatch.setattr(dispatch.RuleCode, "_wave", watched)
    endings = Counter(compare_with_naive(procedures.game(seed, many=True), 80_000, TICKS) for seed in range(8))
    assert endings["finished"] >= 3 and sum(resumed) >= 10
