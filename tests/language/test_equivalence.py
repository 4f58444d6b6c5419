"""Each path through the back ends gives what the naive interpreter does."""

from collections import Counter

import pytest

from support import generated
from support.backends import PATHS, force
from support.comparing import compare_with_naive, history
from tomlplay.ecs.storage import Storage
from tomlplay.language import dispatch, loops
from tomlplay.language.backends import turns


@pytest.fixture
def reached(monkeypatch):
    """Counts the paths that only many matches take."""
    counts = Counter()

    def watch(owner, name, label, holds):
        real = getattr(owner, name)

        def watched(*arguments):
            counts[label] += bool(holds(*arguments))
            return real(*arguments)

        monkeypatch.setattr(owner, name, watched)

    code = dispatch.RuleCode
    watch(code, "_wave", "a later wave", lambda rule, frame, _: rule.strategy.conflicts and frame.ranks.min() > 20)
    watch(code, "_in_order", "a tail after waves", lambda rule, frame, *_: frame.turn.log)
    watch(turns, "_commit_var", "a deferred var", lambda world, changes: len(changes) > 1)
    watch(turns, "_commit_sums", "a deferred sum", lambda world, changes: changes[0].size > 1)
    watch(turns, "_commit_calls", "deferred calls", lambda world, changes: changes[0].size > 1)
    watch(loops, "_hoist", "a split", lambda split, frame: split.before and split.sunk.after)
    watch(Storage, "renumber", "ids dealt again", lambda rows, slots: sorted(ids := [*rows.ids[slots]]) != ids)
    return counts


@pytest.mark.parametrize("path", PATHS)
def test_each_path_agrees_with_the_naive_interpreter(path, monkeypatch):
    force(monkeypatch, path)
    first = 100 * PATHS.index(path)
    endings = Counter(compare_with_naive(generated.game(first + seed, many=seed % 5 == 0)) for seed in range(20))
    assert endings["finished"] >= 14


def test_many_matches_agree_with_the_naive_interpreter(reached):
    endings = Counter(compare_with_naive(generated.game(seed, many=True)) for seed in range(24))
    assert endings["finished"] >= 8
    assert [count >= 2 for count in reached.values()] == [True] * 7, reached


@pytest.mark.parametrize("path", PATHS)
def test_a_fault_comes_in_the_same_tick_and_line_as_in_the_naive_interpreter(path, monkeypatch):
    force(monkeypatch, path)
    games = (generated.game(seed, many=seed % 2 == 0, faulty=True) for seed in range(16))
    assert Counter(compare_with_naive(text, 30_000) for text in games)["faulted"] >= 5


@pytest.mark.parametrize("seed", range(8))
def test_random_numbers_are_the_same_on_each_path(seed):
    text, histories = generated.game(seed, many=seed % 3 == 0, chance=True), []
    for path in PATHS:
        with pytest.MonkeyPatch.context() as monkeypatch:
            force(monkeypatch, path)
            histories.append(history(text))
    assert histories == histories[:1] * len(PATHS)
