import shutil
from functools import cache

import pytest

from support import ROOT
from support.stages import Desk, edit
from tomlplay.playing import Ranking
from tomlplay.testing import load, play

GHOST = "falling-blocks/ghost.png"
EMPTY_ROW = [""] * 10
# The bar, dropped as it comes, fills the bottom row.
ONE_ROW_READY = """
well[19] = ['box'] * 3 + [''] * 4 + ['box'] * 3
well[18][0] = 'tee'
bring_in('bar')
"""


@cache
def loaded(sets, mods):
    return load("falling-blocks", sets=["game.start=play", *sets], mods=mods)


def started(*sets, mods=()):
    return play(loaded(sets, tuple(mods))).step()


def test_each_bag_holds_every_shape_once():
    game = started()
    names = [game["shape"]] + [game.do("spare = take_next()")["spare"] for _ in range(20)]
    bags = [names[:7], names[7:14], names[14:]]
    assert [len(set(bag)) for bag in bags] == [7, 7, 7] and bags[0] != bags[1]


@pytest.mark.parametrize(("level", "ticks_a_row"), [(1, 54), (5, 54 / 1.28**4), (12, 54 / 1.28**11)])
def test_pieces_fall_faster_with_the_level(level, ticks_a_row):
    game = started(f"vars.first_level={level}")
    assert game.step(round(10.5 * ticks_a_row))["corner.y"] == 10


def test_the_ghost_shows_where_a_drop_lands():
    game = started().do("well[15][4] = 'box'").do("bring_in('tee')").step()
    ghost = f"[p.place for p in pane if p.sprite.visible and p.sprite.image == '{GHOST}']"
    assert game[f"{ghost} == [[4, 13], [3, 14], [4, 14], [5, 14]]"]
    assert game.tap("space").step().vars["well"][14][3:6] == ["tee"] * 3


def test_moving_a_landed_piece_delays_it_only_so_often():
    game = started().do("bring_in('box')").do("corner.y = 18")
    for key in ["left", "right"] * 7:
        game.step(20).tap(key)
    assert game.step(20).vars["well"][19] == EMPTY_ROW
    for key in ["left", "right"] * 2:
        game.tap(key).step(20)
    assert game.vars["well"][19].count("box") == 2


@pytest.mark.parametrize(
    ("drops", "keys", "ticks", "scene"),
    [
        (1, "", 0, "play"),
        (1, "escape down enter n", 0, "pause_menu"),
        (1, "escape down enter y", 0, "play"),
        (1, "escape down down down enter", 0, "title"),
        (20, "", 0, "play"),
        (20, "", 100, "game_over"),
    ],
    ids=["closed", "kept on", "restarted", "left", "closed as it dims", "lost"],
)
def test_a_run_gets_one_row_however_it_ends(drops, keys, ticks, scene):
    with Desk.playing("falling-blocks", reload=False) as desk:
        desk.tap("enter")
        for key in ["space"] * drops + keys.split():
            desk.frames(2)
            desk.tap(key)
        desk.frames(ticks)
        assert desk.game.world.scene.name == scene
    with Desk.playing("falling-blocks", reload=False) as desk:
        [row] = desk.game.world.store.rows(Ranking("marathon", "score", highest_first=True))
        assert (row["name"], row["score"]) == ("Player", desk["best_score()"])


@pytest.fixture
def main(tmp_path):
    return shutil.copytree(ROOT / "games" / "falling-blocks", tmp_path / "glazier") / "game.toml"


@pytest.fixture
def shattering(main):
    """A game whose bottom row is half gone."""
    setup = f"scenes.play.rules.set_up = {{ on = 'press(hold)', do = '''{ONE_ROW_READY}''' }}"
    (main.parent / "mods" / "ready.toml").write_text(setup, encoding="utf-8")
    with Desk.playing(main.parent, mods=["ready"], sets=["game.start=play"], reload=False) as desk:
        desk.frames(5)
        desk.tap("c", "space")
        desk.frames(8)
        assert half_gone(desk)
        yield desk


def half_gone(desk):
    return desk["well[19][0] == '' and well[19][9] == 'box' and cleared == 0"]


def assert_goes_on(desk):
    desk.frames(60)
    assert desk["well[19] == ['tee'] + [''] * 9 and len(piece) == 4"]
    assert (desk["cleared"], desk["score"]) == (1, 136)


def test_a_save_holds_a_shattering_row(shattering):
    shattering.tap("f5")
    assert_goes_on(shattering)
    shattering.tap("f9")
    assert half_gone(shattering)
    assert_goes_on(shattering)


def test_rewinding_goes_back_into_a_shattering_row(shattering):
    assert_goes_on(shattering)
    shattering.tap("f1")
    shattering.stage.press("f6")
    shattering.until(lambda: half_gone(shattering))
    shattering.stage.release("f6")
    shattering.tap("f7")
    assert_goes_on(shattering)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("shapes.toml", "#58b4ff", "#0000ff"),
        ("game.toml", "wait(0.03)", "wait(0.05)"),
        ("game.toml", "cheer(full, points)", "cheer(full, points)\nshake(9)"),
    ],
)
def test_an_edit_lets_a_shattering_row_finish(shattering, main, file, old, new):
    edit(main.with_name(file), old, new)
    shattering.stage.reload()
    assert_goes_on(shattering)


def test_a_turn_before_the_first_piece_does_nothing():
    game = play(load("falling-blocks", sets=["game.start='play'"])).press("x").step()
    assert game["piece == cells_of(shape)"]
