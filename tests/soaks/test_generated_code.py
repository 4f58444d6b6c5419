"""Too slow for every run: `python start.py --test tests/soaks` runs it."""

from collections import Counter

import pytest

from support import procedures
from support.backends import PATHS, force
from support.comparing import compare_with_naive, compare_with_python, compare_with_restored
from support.fuzzing import Fuzzer, try_code
from support.programs import program

TICKS = 8


def seeds_for(path):
    return range(1_000 + PATHS.index(path), 1_300, len(PATHS))


@pytest.mark.parametrize("path", PATHS)
def test_games_agree_with_the_naive_interpreter(path, monkeypatch):
    force(monkeypatch, path)
    games = (procedures.game(seed, many=seed % 5 == 0, faulty=seed % 7 == 0) for seed in seeds_for(path))
    assert Counter(compare_with_naive(text, 150_000, TICKS) for text in games)["finished"] >= 50


@pytest.mark.parametrize("path", PATHS)
def test_games_go_on_from_snapshots(path):
    games = (procedures.game(seed, many=False, chance=True) for seed in seeds_for(path))
    assert Counter(compare_with_restored(text, path, TICKS) for text in games)[TICKS] >= 50


def test_programs_give_what_python_does():
    """Python has no limit on steps, and a rare seed outside these is too long for it."""
    programs = (program(seed, faulty=seed % 2 == 0) for seed in range(1_000, 1_600))
    assert Counter(compare_with_python(*each) for each in programs)["finished"] >= 500


@pytest.mark.parametrize("seed", range(2, 4))
def test_random_code(seed):
    fuzzer = Fuzzer(seed)
    assert Counter(try_code(fuzzer) for _ in range(2_000))["ran"] >= 300
