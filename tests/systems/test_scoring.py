"""Awards, the best score, score tables and stored vars."""

import pytest

from tomlplay import Fault
from tomlplay.playing import Ranking, Store
from tomlplay.runtime.game import Game
from tomlplay.systems.scoring import clock, stored_best
from tomlplay.testing import faults, load, play

GAME = """
vars = { score = 0, player_name = "", name = "Ada", level = 1, spot = [0, 0], rank = 0 }
stored.vars = ["level", "spot"]
prefabs = { star.worth = 20, peel.worth = -15, rock = {} }
scenes.play.spawn = { star = 2, peel = 3, rock = 1 }
[scoring]
floor = 0
tables.fast = { by = "duration", order = "lowest", keep = 2, columns.level = "{level}" }
"""


def test_awards_stop_at_the_floor_one_by_one():
    game = play(
        GAME
        + """
        [scenes.play.rules]
        lose = { on = "start", each = "peel", do = ["destroy(peel)", "award(peel)"] }
        gain = { on = "start", each = "star", do = "destroy(star)" }
        late = { on = "destroyed(star)", do = "award(star)" }
        """
    )
    game.step()
    assert game["score"] == 40
    game.do("award(-25)")
    assert game["score"] == 15


@pytest.mark.parametrize(("floor", "score"), [("", -40), ("scoring.floor = 0", 1)])
def test_many_awards_in_a_rule_that_reads_the_score(floor, score):
    game = play(f"""
        vars.score = 0
        {floor}
        prefabs.coin.worth = "{{1 if index % 2 == 1 else -3}}"
        scenes.play.spawn.coin = 40
        scenes.play.rules.gain = {{ on = "start", each = "coin", when = "score < 9", do = "award(coin)" }}
    """)
    assert game.step()["score"] == score


@pytest.mark.parametrize("floor", ["0", "'{least}'"])
@pytest.mark.parametrize("more", ["", "award(0.1)", "score += 0.1", "coin.worth = 0", "least -= 1"])
def test_many_awards_equal_one_at_a_time(floor, more):
    def played(when):
        return play(f"""
            vars = {{ score = 0, least = 0 }}
            scoring.floor = {floor}
            prefabs.coin.worth = "{{random(-9, 10)}}"
            scenes.play.spawn.coin = 100
            scenes.play.rules.gain = {{ on = "start", each = "coin", when = "{when}", do = "award(coin); {more}" }}
        """)

    together, singly = played("true"), played("score > -1000")
    assert together["score"] == singly["score"]
    assert singly.world.scene.rules[0].code.strategy.one_by_one
    assert not (floor == "0" and more in ("", "award(0.1)") and together.world.scene.rules[0].code.strategy.one_by_one)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("award(first(rock))", "'rock' has no `worth`"),
        ("award('a')", "takes a number"),
        ("record_score('x')", "no score"),
    ],
)
def test_a_wrong_call_is_a_fault(code, words):
    with pytest.raises(Fault, match=words):
        play(GAME).do(code)


def test_a_best_score_is_new_only_while_it_stands():
    game = play(GAME)
    for score, best, is_new in ((0, 0, False), (30, 30, True), (0, 30, False), (30, 30, False), (31, 31, True)):
        game.do(f"score = {score}")
        game.step()
        assert (game["best_score()"], game["new_best()"]) == (best, is_new)


def test_points_from_a_last_turn_count_though_the_next_scene_resets_them():
    game = play("""
        vars.score = 0
        [scenes.play]
        ui.best.text = "{best_score()}"
        rules.reset = { on = "start", do = "score = 0" }
        rules.bonus = { on = "event(won)", do = "score += 9" }
    """)
    assert game.do("emit(won)\ngoto(play)").text == ["9"]


def test_a_table_ranks_keeps_and_dates_its_rows():
    game = play(GAME)
    for duration, rank in ((9, 1), (9, 2), (9, 0), (3, 1)):
        game.do(f"level += 1\nrank = record_score('fast', duration={duration})")
        assert game["rank"] == rank
    rows = game.world.store.rows(Ranking("fast", "duration", highest_first=False))
    assert [(row["name"], row["duration"], row["level"]) for row in rows] == [("Ada", 3, 5), ("Ada", 9, 2)]
    assert game["makes_table('fast')"]
    game.step(600)
    assert not game["makes_table('fast')"]


def test_the_next_run_finds_what_this_one_stored(tmp_path):
    loaded = load(GAME, sets=["game.tick_rate=1"])
    with Store(tmp_path) as store:
        assert stored_best(store) is None
        first = Game(loaded, open_store=lambda: store, started="2031-12-31T23:59:30")
        for name, value in {"score": 70.0, "level": 4.0, "spot": (1.0, 2.0), "name": "Bo"}.items():
            first.world.set(name, value)
        for _ in range(45):
            first.step()
        loaded.plan.app.functions["record_score"].run(first.world)
    again = Store(tmp_path)
    world = Game(loaded, open_store=lambda: again).world
    assert [world.get(name) for name in ("score", "level", "spot", "name")] == [0, 4, (1, 2), "Ada"]
    assert stored_best(again) == 70
    assert again.rows(Ranking("scores", "score")) == [
        {"name": "Bo", "score": 70, "duration": 45, "date": "2032-01-01 00:00"}
    ]


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("vars.scores = 0\nscoring = {}", "did you mean 'scores'"),
        ("vars.score = ''\nscoring = {}", "must be a number"),
        ("vars.level = 1\nstored.vars = ['levle']", "did you mean 'level'"),
        ("prefabs.a = {}\nvars.who = '{none(a)}'\nstored.vars = ['who']", "cannot be stored"),
        ("scenes.a.rules.end = { on = 'start', do = 'record_score(scroes)' }", "scroes"),
        ("scenes.a.rules.end = { on = 'start', do = 'record_score(\"scroes\")' }", "did you mean 'scores'"),
        ("vars.score = 0\nscoring.tables.t.by = 'tiem'", "no column"),
    ],
)
def test_a_slip_is_named(toml, words):
    (fault,) = faults(f"{toml}\nscenes.play = {{}}")
    assert words in str(fault)


def test_clock():
    assert [clock(seconds) for seconds in (0, 59.99, 65, 3600, -61)] == ["0:00", "0:59", "1:05", "1:00:00", "-1:01"]
