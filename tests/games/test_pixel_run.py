import pytest

from support.drawn import sprites
from tomlplay.ecs.hooks import wanted_music
from tomlplay.testing import load, play

EMPTY = ["vars.most_stars=0", "vars.most_bananas=0"]


def started(*sets, seed=0):
    return play("pixel-run", sets=sets, seed=seed).tap("space").step()


def player(game):
    return next(sprite for sprite in sprites(game.canvas()) if sprite["image"].endswith("player.png"))


def texts(game):
    return [item for item in game.canvas().drawings[-1].on_screen if hasattr(item, "lines")]


def test_it_loads_without_a_warning():
    assert load("pixel-run").warnings == []


def test_three_scenes_with_their_own_pictures_and_one_tune():
    game, seen = play("pixel-run"), []
    for change in (game.step, lambda: game.tap("space"), lambda: game.do("score = 600"), lambda: game.tap("space")):
        change().step()
        seen += [(*game.scenes, sprites(game.canvas())[0]["image"])]
        assert wanted_music(game.world)[0] == "pixel-run/music.ogg"
        assert (game["width"], game["height"]) == (1000, 700)
        assert "display" in {text.font for text in texts(game)}
    assert seen == [(scene, f"pixel-run/{scene}.png") for scene in ("title", "play", "win", "play")]


@pytest.mark.parametrize(
    ("key", "row", "wrapped"),
    [("right", 0, (220, 350)), ("down", 1, (500, 370)), ("left", 2, (780, 350)), ("up", 3, (500, 330))],
)
def test_the_player_runs_wraps_and_is_animated_only_on_the_move(key, row, wrapped):
    game = started(*EMPTY).step(9)
    assert (game["first(player).position"], player(game)["frame"]) == ((500, 350), 20)
    game.press(key)
    frames = [player(game.step())["frame"] for _ in range(40)]
    assert sorted(frames) == sorted(4 * list(range(10 * row, 10 * row + 10)))
    assert game.step(140)["first(player).position"] == wrapped
    assert {player(game.release(key).step(5))["frame"] for _ in range(3)} == {10 * row}


def test_still_stars_and_flying_bananas_are_scattered():
    game = started("vars.reach=0", "vars.item_size=40", "vars.goal=9999")
    stars, bananas = game.entities("star"), game.entities("banana")
    assert (len({tuple(star["position"]) for star in stars}), len(bananas)) == (20, 10)
    speeds = [speed for banana in bananas for speed in banana["velocity"]]
    assert -300 <= min(speeds) < -150 < 150 < max(speeds) <= 300
    assert {(each["width"], each["height"]) for each in sprites(game.canvas())[1:-1]} == {(40, 40)}
    game.step(290)
    assert all(star in stars for star in game.entities("star"))
    assert game["all(0 <= b.position.x < width and 0 <= b.position.y < height for b in banana)"]
    assert started(seed=1).entities("star") != stars


@pytest.mark.parametrize(
    ("thing", "offset", "before", "after", "left"),
    [
        ("star", (49.9, 0), 0, 20, 0),
        ("star", (30, 40), 0, 0, 1),
        ("star", (35, 35), 0, 20, 0),
        ("banana", (0, -49.9), 30, 20, 0),
        ("banana", (0, 50), 30, 30, 1),
        ("banana", (0, 0), 5, 0, 0),
    ],
)
def test_what_is_within_50_pixels_is_hit(thing, offset, before, after, left):
    game = started(*EMPTY).do(f"score = {before}")
    game.do(f"spawn({thing}, position=[500, 350] + {list(offset)})").step()
    assert (game["score"], game[f"count({thing})"]) == (after, left)


@pytest.mark.parametrize(("stars", "bananas", "refilled"), [(0, 0, (15, 8)), (17, 9, (20, 10)), (25, 12, (25, 12))])
def test_some_of_what_is_missing_returns_every_five_seconds(stars, bananas, refilled):
    game = started()
    for thing in ("star", "banana"):
        while game[f"count({thing})"]:
            game.do(f"destroy(first({thing}))")
    game.do(f"spawn(star, count={stars}, position=[9, 9])").do(
        f"spawn(banana, count={bananas}, position=[9, 9], velocity=[0, 0])"
    )
    assert (game.step(299)["count(star)"], game["count(banana)"], game["score"]) == (stars, bananas, 0)
    assert (game.step()["count(star)"], game["count(banana)"]) == refilled


def test_nothing_starts_on_the_player():
    loaded = load("pixel-run")
    assert {play(loaded, seed=seed).tap("space").step(10)["count(item)"] for seed in range(30)} == {30}


def test_the_goal_wins_and_every_start_is_fresh():
    game = started(*EMPTY).do("score = 480").step()
    assert game.scenes == ["play"]
    assert game.do("spawn(star, position=[500, 350])").step().scenes == ["win"]
    assert (game.tap("space").step().scenes, game["score"]) == (["play"], 0)
    game.do("score = 60").do("spawn(star, position=[9, 9])").press("up").step(5).release("up")
    assert game.tap("b").step().scenes == ["title"]
    game.tap("space").step()
    assert (game["score"], game["count(star)"], game["first(player).position"]) == (0, 0, (500, 350))


def test_the_score_and_the_hint_sit_in_their_corners_on_translucent_panels():
    game = started(*EMPTY).do("score = 140")
    panels = [each for each in sprites(game.canvas(), screen=True) if 0x40 < each["color"] & 0xFF < 0xFF]
    for words, right, low in (("140", True, False), (" B ", False, True)):
        (text,) = [text for text in texts(game) if words in text.lines[0]]
        assert (text.x > 750, text.top > 600) == (right, low)
        assert any(abs(text.x - p["x"]) <= p["width"] / 2 and abs(text.top - p["y"]) <= p["height"] / 2 for p in panels)


def test_the_title_leads_to_the_settings_and_out_but_space_always_starts():
    game = play("pixel-run").click("Settings").step()
    assert game.scenes == ["title", "settings_menu"]
    assert game.tap("escape").step().tap("tab").step().tap("space").step().scenes == ["play"]
    assert play("pixel-run").tap("down").step().tap("pad-a").step().scenes == ["play"]
    assert game.tap("b").step().click("Quit").step().finished
