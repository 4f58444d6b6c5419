"""A rule that holds many arrays takes its matches in batches, with the same result."""

import tracemalloc

import pytest

from support import generated
from support.games import rule
from support.toys import toy_plugin
from tomlplay import Fault
from tomlplay.language import matching
from tomlplay.testing import play

LOCALS = ["a0 = dot.id", *(f"a{n + 1} = a{n} + 1" for n in range(200)), "dot.n = a200"]
FIELDS = f"emit(unheard, {', '.join(f'f{n}=random(0, 1)' for n in range(200))})"


@pytest.mark.parametrize("do", [LOCALS, FIELDS, ["total += dot.id"] * 200], ids=["locals", "fields", "sums"])
def test_what_a_turn_holds_is_bounded(do, monkeypatch):
    monkeypatch.setattr(matching, "_VALUES_AT_ONCE", 200_000)
    game = play("vars.total = 0\nprefabs.dot.vars.n = 0\nscenes.play.spawn.dot = 20000" + rule(each="dot", do=do))
    tracemalloc.start()
    try:
        game.step()
        assert tracemalloc.get_traced_memory()[1] < 200 * 20_000 * 8 / 3
    finally:
        tracemalloc.stop()


def ending(text):
    try:
        return play(text, plugins=[toy_plugin([])]).step(3).state
    except Fault as fault:
        return fault.message, fault.place.offset


@pytest.mark.parametrize("seed", range(8))
def test_batches_change_nothing(seed, monkeypatch):
    text = generated.game(seed, many=True)
    whole = ending(text)
    monkeypatch.setattr(matching, "_VALUES_AT_ONCE", 600)
    assert ending(text) == whole
