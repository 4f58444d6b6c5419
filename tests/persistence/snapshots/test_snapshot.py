import dataclasses
from collections import deque

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import cli
from support.sample import SAMPLE, play_randomly, start, with_rows_reversed, write_game
from tomlplay import Fault, Phase, Point, Position
from tomlplay.persistence.snapshots.data import freeze, from_bytes, thaw, to_bytes
from tomlplay.persistence.snapshots.hashing import digest
from tomlplay.persistence.snapshots.restoring import carry_over, restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of, state_of
from tomlplay.runtime.game import Game
from tomlplay.testing import play


@dataclasses.dataclass
class Note:
    where: Point
    _cache: list = dataclasses.field(default_factory=list)


def test_every_kind_of_plain_data_comes_back_as_it_was():
    value = {
        (1, "a"): [None, True, 1 << 70, -0.5, float("inf"), "é\ud800"],
        "dict": {"tuple": ({2, 1}, frozenset("x"), deque([1], 4))},
        "note": Note(Point(1.0, 2.0)),
    }
    back = thaw(from_bytes(to_bytes(freeze(value))), {"Note": Note, "Point": Point})
    assert back == value and back["note"].where.y == 2 and back["dict"]["tuple"][2].maxlen == 4


@pytest.mark.parametrize("array", [np.arange(6.0).reshape(2, 3).T, np.zeros((0, 2), int), np.array(["a", ""], object)])
def test_arrays_come_back_writable(array):
    back = thaw(from_bytes(to_bytes(freeze(array))), {})
    assert back.dtype == array.dtype and np.array_equal(back, array) and back.flags.writeable


def test_only_data_classes_are_made():
    with pytest.raises(TypeError):
        thaw({"class": "Game", "fields": {}}, {"Game": Game})


@settings(max_examples=15)
@given(seed=st.integers(0, 2**64 - 1), ticks=st.integers(0, 150))
def test_a_restored_game_carries_on_exactly(tmp_path, seed, ticks):
    game = start(tmp_path, seed=seed)
    play_randomly(ticks, game, seed=seed)
    copy = Game(game.loaded, enter=False)
    restore(copy, from_bytes(to_bytes(take(game))))
    assert to_bytes(take(copy)) == to_bytes(take(game))
    play_randomly(60, game, copy)
    assert state_of(copy) == state_of(game)


def test_a_snapshot_is_not_changed_by_playing_on(tmp_path):
    game = start(tmp_path)
    snapshot, then = take(game), hash_of(game)
    for _ in range(2):
        play_randomly(40, game)
        assert hash_of(game) != then
        restore(game, snapshot)
        assert hash_of(game) == then


def test_the_hash_ignores_the_order_of_rows_and_tables(tmp_path):
    game = start(tmp_path)
    play_randomly(100, game)
    copy = Game(game.loaded, enter=False)
    restore(copy, with_rows_reversed(take(game)))
    assert to_bytes(take(copy)) != to_bytes(take(game))
    play_randomly(100, game, copy)
    assert hash_of(copy) == hash_of(game)


def test_the_hash_ignores_the_sign_of_zero_and_sees_the_last_bit(tmp_path):
    game = start(tmp_path)
    column, slot = game.world.query(Position)[0][0].x.base, game.world.group("moth").rows[3]
    hashes = []
    for value in (0.0, -0.0, 5e-324):
        column[slot] = game.run.vars["score"] = value
        hashes.append(hash_of(game))
    assert hashes[0] == hashes[1] != hashes[2]


def test_the_hash_ignores_the_codes_of_names(tmp_path):
    start(tmp_path / "other", "prefabs = { zebra = {}, wasp = {}, net = {} }\nscenes.play = {}")
    game = start(tmp_path / "sample")
    for _ in range(90):
        game.step()
    assert hash_of(game) in cli("run", write_game(tmp_path / "sample"), "--seed", 1, "--ticks", 90).stdout


class Tally:
    def __init__(self):
        self.count = 0
        self._cache = object()


def counting(**options):
    def count(world):
        world.resource(Tally).count += 1

    def plugin(app):
        app.add_resource(Tally, **options)
        app.add_system(Phase.LATE, count)

    return play("scenes.play = {}", plugins=[plugin]).game


@pytest.mark.parametrize("cosmetic", [False, True])
def test_resources_are_restored_and_hashed_unless_cosmetic(cosmetic):
    game = counting(cosmetic=cosmetic)
    before = hash_of(game)
    game.world.resource(Tally)
    assert hash_of(game) == before
    game.step()
    snapshot = take(game)
    game.world.resource(Tally).count = 50
    assert (hash_of(game) == digest(snapshot)) == cosmetic
    restore(game, snapshot)
    assert game.world.resource(Tally).count == 1


def test_a_resource_that_is_not_plain_data_is_named():
    game = counting()
    game.world.resource(Tally).count = print
    with pytest.raises(Fault, match=r"Tally.*cannot be saved"):
        take(game)


@pytest.mark.parametrize("dtype", ["c16", "S3", "M8[s]", ">i4", [("at", "f8", (2,)), ("inner", [("hp", ">i2")])]])
def test_a_resources_array_of_any_plain_type_comes_back_from_bytes(dtype):
    game, array = counting(), np.arange(6).astype(dtype).reshape(2, 3)
    game.world.resource(Tally).count = array.copy()
    stored = to_bytes(take(game))
    game.world.resource(Tally).count = 0
    restore(game, from_bytes(stored))
    assert np.array_equal(game.world.resource(Tally).count, array)


def test_a_var_that_a_scenes_spawn_leaves_out_stays_out():
    played = play('prefabs.a.vars.hp = 1\nscenes.play.spawn = { a = 1, b = { prefab = "a", vars.hp = false } }')
    restore(played.game, take(played.game))
    assert [each["vars"] for each in played.entities()] == [{"hp": 1}, {}]


def edited(tmp_path, *changes):
    game, text = start(tmp_path), SAMPLE
    play_randomly(100, game, seed=3)
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    new_game = start(tmp_path, text, enter=False)
    return game, new_game, carry_over(new_game, take(game))


def test_an_edited_rule_keeps_the_whole_state(tmp_path):
    old, new, notes = edited(tmp_path, ("300 * (held", "900 * (held"))
    assert not notes and hash_of(new) == hash_of(old)


def test_what_is_new_gets_its_starting_value_and_the_rest_is_kept(tmp_path):
    old, new, notes = edited(
        tmp_path,
        ("bonus = 1", "bonus = 1\nlevel = 7"),
        ("hp = 2,", 'hp = 2, mass = "{self.hp * 10}",'),
        ('edges = "clamp"\n', ""),
        ("vars.lost = 0", "vars.lost = 0\nvars.calm = true"),
    )
    before, after = state_of(old), state_of(new)
    assert after["vars"] == before["vars"] | {"level": 7, "calm": True} and len(notes) >= 3
    for then, now in zip(before["entities"][1:], after["entities"][1:], strict=True):
        assert now == then | {"vars": then["vars"] | {"mass": then["vars"]["hp"] * 10}}
    assert not new.world.group("net").has(new.plan.app.components["edges"]).any()
    play_randomly(60, new)


def test_a_var_of_another_type_starts_afresh(tmp_path):
    _, new, notes = edited(tmp_path, ("home = [10, 20]", "home = 4"), ("= wasp.position", "= wasp.hp"))
    assert state_of(new)["vars"]["home"] == 4 and notes == ["the var 'home' holds something else now"]


def test_entities_go_with_their_prefab(tmp_path):
    old, new, _ = edited(tmp_path, ("wasp", "hornet"))
    kept = [entity["id"] for entity in state_of(old)["entities"] if entity["prefab"] != "wasp"]
    assert old.world.count("wasp") and [entity["id"] for entity in state_of(new)["entities"]] == kept
    play_randomly(60, new)


def test_with_its_scenes_gone_a_game_starts_again_and_keeps_its_vars(tmp_path):
    old, new, _ = edited(tmp_path, ("scenes.play", "scenes.field"), ("paused", "waiting"))
    state = state_of(new)
    assert state["scenes"] == ["field"] and state["vars"]["score"] == old.run.vars["score"] > 0


def test_timers_keep_their_seconds_at_another_tick_rate(tmp_path):
    old, new, _ = edited(tmp_path, ("[vars]", "[game]\ntick_rate = 120\n[vars]"))
    assert state_of(new)["vars"]["round"] == state_of(old)["vars"]["round"]


def test_a_new_var_of_the_game_is_worked_out_in_the_games_own_field():
    text = "scenes.play.size = [3000, 100]\n"
    edited = play(text + "vars.middle = '{width / 2}'")
    carry_over(edited.game, take(play(text).game))
    assert edited["middle"] == 400


def test_rows_of_prefabs_that_differ_in_vars_come_back_in_their_order():
    text = "prefabs.a.vars.x = 1\nprefabs.b.vars.y = 2\nscenes.play = {}"
    game = play(text).do("spawn(a); spawn(b, count=2); spawn(a, count=3); spawn(b); destroy(first(b))")
    before = game.world.group().ids.tolist()
    restore(game.game, take(game.game))
    assert game.world.group().ids.tolist() == before == [1, 7, 3, 4, 5, 6]
