"""Each path through the back ends gives what the naive interpreter does."""

from collections import Counter

import pytest

from support import generated
from support.backends import PATHS, force
from support.naive import Broken, Naive, Thing, TooBusy
from support.toys import toy_plugin
from tomlplay import Fault
from tomlplay.ecs.storage import Storage
from tomlplay.language import dispatch, loops
from tomlplay.language.backends import turns
from tomlplay.testing import play

TICKS = 5


def spelled(value):
    """A value in a form that is equal only for the same bits."""
    if isinstance(value, dict):
        return {key: spelled(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [spelled(part) for part in value]
    value = value.id if isinstance(value, Thing) else value
    return (value + 0.0).hex() if type(value) in (int, float) else value


def naive_state(naive):
    def seconds(timers):
        return {name: ticks / naive.rate for name, ticks in timers.items()}

    living = [thing for thing in naive.things if thing.alive]
    return {
        "vars": naive.vars | seconds(naive.timers),
        "links": sorted([one.id, other.id] for one in living for other in one.links if one.id < other.id),
        **{thing.id: {"prefab": thing.prefab, **thing.fields, **seconds(thing.timers)} for thing in living},
    }


def engine_state(game):
    found = game.state
    entities = {
        entity["id"]: {key: entity[key] for key in ("prefab", "position", "velocity")} | entity["vars"]
        for entity in found["entities"]
    }
    return {"vars": found["vars"], "links": found["links"], **entities}


def forget_the_gone(found):
    """Whether a var still shows the id of an entity that is gone is no part of the meaning."""
    for values in found.values():
        for name in {"pal", "boss"}.intersection(values if isinstance(values, dict) else ()):
            number = getattr(values[name], "id", values[name])
            values[name] = number if number in found else None
    return found


def expect_fault(game, code):
    with pytest.raises(Fault) as caught:
        game.step()
    place = caught.value.place
    assert code in place.source.text.split("\n")[place.line - 1], caught.value


def compare_with_naive(text, budget=80_000):
    """Gives how the comparison ended."""
    notes = []
    game, naive = play(text, plugins=[toy_plugin(notes)]), Naive(text, budget)
    for _ in range(TICKS):
        try:
            naive.step()
        except TooBusy:
            return "too busy"
        except Broken as broken:
            expect_fault(game, broken.code)
            return "faulted"
        game.step()
        assert spelled(forget_the_gone(engine_state(game))) == spelled(forget_the_gone(naive_state(naive)))
        assert spelled(notes) == spelled(naive.notes)
    return "finished"


def history(text):
    game, states = play(text, seed=5, plugins=[toy_plugin([])]), []
    try:
        while len(states) < TICKS and game["count(base)"] < 300:
            game.step()
            found = game.state
            states.append((engine_state(game), found["hash"]))
    except Fault as fault:
        states.append(fault.place.line)
    return states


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
    watch(loops.Loops, "_hoist", "a split", lambda _, split, frame: split.before and split.sunk.after)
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
