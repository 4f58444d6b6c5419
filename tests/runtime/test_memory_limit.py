"""`memory` bounds a run's entities, events and texts, and the copies that snapshots need."""

import gc
import weakref

import pytest

from support.games import fault_within, rule, said
from tomlplay import Fault
from tomlplay.base.limits import Limits
from tomlplay.ecs import memory
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of
from tomlplay.testing import play

LIMITS = Limits(memory=2_000_000)
FIELDS = ", ".join(f"f{n}=cell.id" for n in range(60))
MOURNERS = "".join(rule(f"r{n}", on="destroyed(cell)", do="n += 1") for n in range(100))
LOCALS = ["a0 = cell.id", *(f"a{n + 1} = a{n} + 1" for n in range(100)), "cell.v0 = a100"]


def cells(count, value=0, table="vars"):
    """Each entity takes about 900 bytes."""
    fields = "".join(f"prefabs.cell.{table}.v{n} = {value!r}\n" for n in range(100))
    return f"vars.n = 0\n{fields}scenes.play.spawn.cell = {count}\n"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (cells(3000), "spawn.cell"),
        (cells(3000, 5, "timers"), "spawn.cell"),
        (cells(1500, "{random(0, 1)}"), "spawn.cell"),
        (cells(30) + rule(each="cell", do="spawn(cell)"), "spawn("),
        (cells(30) + rule(each="cell", do=["n = n + 1", "spawn(cell)"]), "spawn("),
        (cells(500) + rule(do="push(play)"), "spawn.cell"),
        (cells(1200) + rule(each="cell", do=f"emit(e, {FIELDS})") + rule("b", on="event(e)", do="n += e.f0"), "emit("),
        (cells(1000) + MOURNERS + rule(each="cell", do="destroy(cell)"), "rules.rule"),
        (cells(20) + "prefabs.dot = {}" + rule(each="cell", do=[*LOCALS, "spawn(dot, count=200)"]), "spawn("),
    ],
    ids=["vars", "timers", "worked-out", "growing", "singly", "scenes", "events", "mourned", "locals"],
)
def test_too_much_is_refused_at_its_line(text, line):
    fault = fault_within(text, 7, limits=LIMITS)
    assert "--limit memory=" in said(fault)
    assert line in fault.place.excerpt()
    play(text).step(7)


def test_vars_take_memory_only_for_the_entities_that_have_them():
    own = "".join(f"prefabs.p{n}.vars.v{n} = 0\nscenes.play.spawn.p{n} = 1\n" for n in range(300))
    world = play(cells(10) + own + "prefabs.dot = {}\nscenes.play.spawn.dot = 10_000", limits=LIMITS).world
    assert len(world.tables()) == 1 and world.internal.storage.size < 100 * world.internal.storage.living


def test_a_refused_spawn_leaves_the_scene_whole():
    game = play(cells(1500) + "prefabs.dot.vars.v = 1", limits=LIMITS)
    before = game.state
    with pytest.raises(Fault, match="bytes of memory"):
        game.world.spawn("dot", 15_000)
    assert game.state == before
    assert len(game.world.spawn("dot", 10)) == 10


def test_events_that_are_heard_leave_room():
    text = cells(300) + rule(each="cell", do=f"emit(e, {FIELDS})") + rule("b", on="event(e)", do="n += 1")
    assert play(text, limits=LIMITS).step(20)["n"] == 6000


def test_each_printed_line_counts_as_text_until_the_tick_ends():
    text = cells(100) + rule(each="cell", do=f"print('{'x' * 1000}')")
    assert len(play(text, limits=Limits(total_text=150_000)).step(3).outputs) == 300
    fault = fault_within(text, 1, limits=Limits(total_text=100_000))
    assert "--limit total-text=" in said(fault)
    assert "print(" in fault.place.excerpt()


def test_a_snapshot_needs_room_only_for_what_differs_between_entities():
    assert hash_of(play(cells(1500), limits=LIMITS).game) == hash_of(play(cells(1500)).game)
    game = play(cells(600, "{random(0, 1)}"), limits=LIMITS).game
    assert hash_of(game) == hash_of(play(cells(600, "{random(0, 1)}")).game)
    with pytest.raises(Fault, match="copies"):
        take(game)


def test_a_snapshot_counts_text_as_it_is_escaped():
    text = "prefabs.page.vars.words = '%s{index}'\nscenes.play.spawn.page = 200"
    assert len(hash_of(play(text % ("x" * 1000), limits=LIMITS).game)) == 32
    with pytest.raises(Fault, match="copies"):
        hash_of(play(text % ("é" * 1000), limits=LIMITS).game)


def test_a_large_scene_frees_the_closed_ones_before_it_is_built(monkeypatch):
    monkeypatch.setattr(memory, "_LARGE", 100_000)
    game = play(cells(500) + rule(do="goto(play)"))
    gc.disable()
    try:
        first = weakref.ref(game.world.internal.storage)
        game.step(3)
        assert first() is None
    finally:
        gc.enable()
