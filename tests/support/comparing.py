"""Plays a generated game beside the naive interpreter, beside Python, or beside itself."""

import json
import math

import pytest

from support.backends import force
from support.naive import Broken, Naive, Thing, TooBusy
from support.naive.values import copied, shown
from support.toys import toy_plugin
from tomlplay import Fault
from tomlplay.persistence.snapshots.data import from_bytes, to_bytes
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of
from tomlplay.testing import load, play


def spelled(value, depth=0):
    """A value in a form that is equal only for the same bits. The order of a table's keys counts."""
    if isinstance(value, dict):
        parts = {shown(key): spelled(part, depth + 1) for key, part in value.items()}
        return parts if depth < 2 else list(parts.items())
    if isinstance(value, list | tuple):
        return [spelled(part, 2) for part in value]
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


def expect_fault(work, code):
    with pytest.raises(Fault) as caught:
        work()
    place = caught.value.place
    assert code in place.source.text.split("\n")[place.line - 1], caught.value


def compare_with_naive(text, budget=80_000, ticks=5):
    """Gives how the comparison ended."""
    notes, game = [], None
    loaded = load(text, plugins=[toy_plugin(notes)])
    try:
        naive = Naive(text, budget)
        game = play(loaded)
        for _ in range(ticks):
            naive.step()
            game.step()
            assert spelled(forget_the_gone(engine_state(game))) == spelled(forget_the_gone(naive_state(naive)))
            assert spelled(notes) == spelled(naive.notes)
    except TooBusy:
        return "too busy"
    except Broken as broken:
        expect_fault(game.step if game else lambda: play(loaded), broken.code)
        return "faulted"
    return "finished"


def compare_with_python(text, python):
    """Gives how the comparison ended."""
    loaded, names = load(text), {"true": True, "false": False, "floor": math.floor, "copy": copied}
    try:
        exec(python, names)
    except (LookupError, ValueError, ZeroDivisionError):
        names = None
    try:
        found = play(loaded).vars
    except Fault:
        if names:
            raise
        return "both failed"
    assert names, "only Python fails"
    assert json.dumps(found) == json.dumps({name: names[name] for name in found})  # which has the keys in order
    return "finished"


def history(text, ticks=5, *, restoring=False):
    """The state after each tick, and the line of a fault. With `restoring`, each starts from a snapshot's bytes."""
    loaded, states = load(text, plugins=[toy_plugin([])]), []
    try:
        game = play(loaded, seed=5)
        while len(states) < ticks and game["count(base)"] < 300:
            if restoring:
                saved = to_bytes(take(game.game))
                restore((game := play(loaded, seed=5)).game, from_bytes(saved))
            game.step()
            states.append((engine_state(game), hash_of(game.game)))
    except Fault as fault:
        states.append(fault.place.line)
    return states


def compare_with_restored(text, path, ticks):
    """One match at a time, beside another path that is restored at each tick. Gives how many ticks ran."""
    histories = []
    for each, restoring in (("scalar", False), (path, True)):
        with pytest.MonkeyPatch.context() as monkeypatch:
            force(monkeypatch, each)
            histories.append(history(text, ticks, restoring=restoring))
    assert histories[0] == histories[1]
    return len(histories[0])
