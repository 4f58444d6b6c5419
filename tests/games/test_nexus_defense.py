"""Plays Nexus Defense through its keys, buttons and public names."""

import itertools

import pytest

from tomlplay.drawing import parse_color
from tomlplay.ecs.hooks import window_title
from tomlplay.testing import load, play


@pytest.fixture(scope="module")
def nexus():
    return load("nexus-defense")


def started(nexus, level="Easy", seed=0):
    return play(nexus, seed=seed).click(level).step()


@pytest.fixture
def game(nexus):
    """A battle with no ships, to which none will come."""
    game = started(nexus).do("wait = 1e9")
    while game["count(ship)"]:
        game.do("destroy(first(ship))")
    return game


def put(game, x, y, velocity=(0, 0), prefab="normal_ship"):
    game.do(f"spawn({prefab}, position=[{x}, {y}], velocity={list(velocity)})")
    return f"first(s for s in ship if s.id == {game['max(s.id for s in ship)']})"


def hub(game, spokes, velocity=(0, 0)):
    """A ship at (400, 300), linked to still ones along the top."""
    centre = put(game, 400, 300, velocity)
    for number in range(spokes):
        game.do(f"link({centre}, {put(game, 100 + 100 * number, 50)})")
    game.step()
    return centre


def label(game, start):
    texts = (item for drawing in game.canvas().drawings for item in drawing.on_screen if hasattr(item, "lines"))
    return next(item for item in texts if item.lines[0].startswith(start))


def test_the_menu(nexus):
    game = play(nexus)
    assert game.scenes == ["menu"]
    assert {"Easy", "Medium", "Hard", "Insane", "Quit Game", "Nexus", "Name your nexus"} <= set(game.text)
    assert game.click("Quit Game").step().finished


@pytest.mark.parametrize("confirm", [lambda game: game.tap("enter"), lambda game: game.click("Hard")])
def test_the_name_counts_only_once_confirmed(nexus, confirm):
    game = play(nexus).type("Zoë {score}").step(3)
    assert (game["name"], window_title(game.world)) == ("Nexus", "Nexus Defense: Nexus")
    confirm(game).step()
    assert (game["name"], window_title(game.world)) == ("Zoë {score}", "Nexus Defense: Zoë {score}")


@pytest.mark.parametrize("stray", [lambda game: game.tap("tab"), lambda game: game.click((5, 5))])
def test_typing_finds_the_name_field_wherever_the_focus_has_gone(nexus, stray):
    game = stray(play(nexus)).step().press("a").type("A").step().type("da").tap("enter").step(2)
    assert (game["name"], game.scenes) == ("Ada", ["menu"])


def test_the_bar(nexus):
    game = play(nexus).type("Ada").step().click("Easy").step()
    assert (game.scenes, game["[width, height]"]) == (["play"], (800, 600))
    assert sorted(game.text) == ["Ada", "Life 10000", "Pause", "Score 0", "Stop"]


@pytest.mark.parametrize(("level", "ticks"), [("Easy", 120), ("Medium", 60), ("Hard", 30), ("Insane", 15)])
def test_four_ships_and_then_one_at_the_pace_of_the_level(nexus, level, ticks):
    game = started(nexus, level)
    counts = [game["count(ship)"], *(game.step(wait)["count(ship)"] for wait in (ticks - 1, 1, ticks))]
    assert counts == [4, 4, 5, 6]


def test_ships_arrive_clear_of_others_while_they_can_and_anyway_when_they_cannot(game):
    game.do("spawn(normal_ship, count=120)")
    places = [ship["position"] for ship in game.entities("ship")]
    assert all(max(abs(a[0] - b[0]), abs(a[1] - b[1])) > 39.999 for a, b in itertools.combinations(places, 2))
    assert game.do("spawn(ship, count=300)")["count(ship)"] == 420


def test_two_kinds_at_even_odds_along_the_four_axes(nexus):
    openings = [started(nexus, seed=seed).entities("ship") for seed in range(40)]
    ships = [ship for opening in openings for ship in opening]
    for prefab, speed in (("normal_ship", 50), ("fast_ship", 100)):
        velocities = [tuple(ship["velocity"]) for ship in ships if ship["prefab"] == prefab]
        assert 60 < len(velocities) < 100
        assert set(velocities) == {(speed, 0), (-speed, 0), (0, speed), (0, -speed)}
    assert sum(len({ship["prefab"] for ship in opening}) == 2 for opening in openings) > 25


@pytest.mark.parametrize(
    ("prefab", "visor", "speed"), [("normal_ship", "blue", 50), ("fast_ship", "red", 100), ("ship", "blue", 50)]
)
def test_a_spawned_ship_starts_where_it_is_put_and_is_like_any_other(game, prefab, visor, speed):
    game.do(f"spawn({prefab}, position=[300, 200])").step(60)
    assert game["length(first(ship).position - [300, 200])"] == pytest.approx(speed)
    assert game["first(ship).sprite.image"] == f"nexus-defense/ship-{visor}.png"
    game.do("destroy(first(ship))").step(5)
    assert (game["score"], game["count(ship)"]) == (0, 0)


def test_ships_turn_back_at_the_edges(game):
    ship = put(game, 400, 570, (0, 50))
    assert max(game.step()[f"{ship}.position.y"] for _ in range(30)) == 580
    assert game[f"{ship}.velocity"] == (0, -50)


def test_ships_whose_corners_meet_turn_back_and_link_once(game):
    left, right = put(game, 350, 300, (50, 0)), put(game, 420, 338, (-50, 0))
    game.step(30)
    assert (game[f"{left}.velocity"], game[f"{right}.velocity"]) == ((-50, 0), (50, 0))
    game.step(30).do(f"{left}.velocity *= -1\n{right}.velocity *= -1").step(60)
    assert game[f"{left}.velocity"] == (-50, 0)
    assert len(game.state["links"]) == 1


def test_a_ship_that_meets_two_at_once_turns_back(game):
    ship = put(game, 350, 300, (50, 0))
    put(game, 400, 270)
    put(game, 400, 330)
    assert game.step(20)[f"{ship}.velocity"] == (-50, 0)


def test_links_are_pink_lines_that_pulse(game):
    hub(game, 1)

    def line():
        drawn = game.step(7).canvas().drawings[-1].in_field
        return next(item.values for item in drawn if str(item.values["color"]) == str(parse_color("#ffb3de")))

    assert line()["height"] != line()["height"]


@pytest.mark.parametrize(("links", "size"), [(0, 40), (1, 44), (4, 56), (5, 60), (7, 60)])
def test_size_and_drain_follow_the_links(game, links, size):
    ship = hub(game, links)
    assert game[f"{ship}.collider.size"] == game[f"{ship}.sprite.size"] == (size, size)
    assert game["life"] - game.step(60)["life"] == pytest.approx(2.5 * 2**links + 5 * links)


def test_a_crystal_stands_still_ignores_clicks_gains_links_and_thaws(game):
    ship = hub(game, 5, (50, 0))
    put(game, 400, 360, (0, -50))
    game.click((400, 300)).step(40)
    assert (game[f"{ship}.position"], game[f"links({ship})"], game["score"]) == ((400, 300), 6, 0)
    assert "crystal" in game[f"{ship}.sprite.image"]
    game.click((100, 50)).click((200, 50)).step(3)
    assert game[f"{ship}.velocity"] == (50, 0)
    assert "crystal" not in game[f"{ship}.sprite.image"]
    assert game.click((400, 300)).step()["score"] == 2 + 2 + 5


def test_a_crystal_does_not_shield_an_older_ship(game):
    put(game, 410, 300)
    ship = hub(game, 5)
    assert game.click((405, 300)).step()["score"] == 2
    assert game[f"alive({ship})"]


def test_a_click_destroys_one_ship_and_its_links(game):
    for _ in range(3):
        put(game, 400, 300)
    game.step().click((423, 277)).step()
    assert (game["score"], game["count(ship)"], len(game.state["links"])) == (3, 2, 1)
    assert ("+3" in game.text, game["count(explosion)"]) == (True, 1)
    assert ("+3" in game.step(90).text, game["count(explosion)"]) == (False, 0)


@pytest.mark.parametrize(
    ("life", "color"),
    [(7000, "#3ecf7a"), (6999, "#ffd84a"), (5000, "#ffd84a"), (4999, "#ff9238"), (2000, "#ff9238"), (1999, "#ff4545")],
)
def test_the_colour_of_life(game, life, color):
    assert label(game.do(f"life = {life}").step(), "Life").color == parse_color(color)


def test_no_life_ends_the_game_and_the_next_starts_afresh(game):
    put(game, 400, 300)
    game.do("life = 0.01\nscore = 17").step()
    assert (game.scenes, game["life"]) == (["game_over"], 0)
    assert "Score 17" in game.text
    assert game.tap("enter").step().scenes == ["menu"]
    game.click("Easy").step()
    assert (game["life"], game["score"], game["count(ship)"]) == (10000, 0, 4)


def moment(game):
    return game.entities(), game["life"], game["score"]


def test_paused_everything_is_still_and_clicks_do_nothing(game):
    hub(game, 2, (50, 0))
    shown = len(game.canvas().drawings[-1].in_field)
    before = moment(game.click("Pause").step())
    assert moment(game.click((400, 300)).step(200)) == before
    assert "Resume" in game.text
    assert "Pause" not in game.text
    assert len(game.canvas().drawings[-2].in_field) == shown
    game.click("Resume").step(3)
    assert ("Pause" in game.text, game["score"], game["life"] < before[1]) == (True, 0, True)


@pytest.mark.parametrize("paused", [False, True])
def test_stop_asks_first(game, paused):
    hub(game, 2, (50, 0))
    if paused:
        game.click("Pause").step()
    before = moment(game.click("Stop").step())
    assert moment(game.click((400, 300)).step(100)) == before
    game.click("No").step(5)
    assert (moment(game) == before, "Resume" in game.text) == (paused, paused)
    assert game.click("Stop").step().click("Yes").step().scenes == ["menu"]
    assert "Pause" in game.click("Easy").step().text


def test_a_mod_that_enlarges_ships_is_not_undone_by_their_links(tmp_path):
    (mod := tmp_path / "large.toml").write_text("mod.multiply.prefabs.ship.collider.size = 2")
    game = play("nexus-defense", mods=[mod], sets=["vars.opening_ships=0"]).click("Easy").step()
    assert game[f"{hub(game, 1)}.collider.size"] == (84, 84)


def test_the_pause_menu_also_asks_before_leaving(game):
    game.tap("escape").step().click("Main menu").step()
    assert game.click("No").step().scenes == ["play", "pause_menu"]
    assert game.click("Main menu").step().click("Yes").step().scenes == ["menu"]


@pytest.mark.parametrize("key", ["p", "space"])
def test_keys_pause_and_resume_too(game, key):
    assert {"Pause", "Resume"} & set(game.tap(key).step().text) == {"Resume"}
    assert {"Pause", "Resume"} & set(game.tap(key).step().text) == {"Pause"}
    assert game.scenes == ["play"]


def test_a_save_made_during_a_pause_goes_on_with_its_buttons(game):
    game.click("Pause").step().do("save()").step().do("load()").step(2)
    assert (game.scenes, "Pause" in game.text) == (["play"], True)


def test_a_difficulty_that_a_mod_adds_needs_no_score_table(nexus):
    game = play(nexus).do("emit(chosen, label='Brutal', wait=0.1)").step(2).do("score, life = 9, 0").step(3)
    assert (game.scenes, game["best_score('scores')"]) == (["game_over"], 9)
