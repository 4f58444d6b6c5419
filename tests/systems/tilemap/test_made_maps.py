import pytest

from support.maps import reloaded, restored
from tomlplay.persistence.replays.timeline import Timeline
from tomlplay.persistence.saves.slots import Slots
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.testing import faults, load, play

GAME = """
vars.side = 3
prefabs.gem.sprite.size = 4
[scenes.play]
rules.dig = { on = "start", do = "set_tile([side, 5], '')" }
[scenes.play.tilemap]
cell = 10
size = [3, 2]
fill = "#"
legend."#" = { solid = true, color = "#ff8040", name = "wall" }
legend.g = { spawn = "gem" }
"""


def walls(game):
    return game["count(c for c in cells() if solid_at(c))"], game["len(cells())"]


def colors(game):
    return [color for item in game.canvas().drawings[-1].in_field if item.keep for color in item.values["color"]]


@pytest.mark.parametrize(
    ("fill", "solid", "gems"), [('fill = "#"', 5, 0), ('fill = "wall"', 5, 0), ("", 0, 0), ('fill = "g"', 0, 6)]
)
def test_a_map_starts_full_of_its_fill(fill, solid, gems):
    text = GAME.replace('fill = "#"', fill)
    assert (faults(text), walls(play(text)), play(text)["count(gem)"]) == ([], (solid, 6), gems)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("[3, 2]", "[3.5, 2]", "whole numbers"), ("[3, 2]", "[0, 2]", "from 1 up"), ("[3, 2]", "1e6", "limit"),
     ('fill = "#"', 'fill = "wal"', "no tile called 'wal'"), ('fill = "#"', 'rows = "#"', "not both"),
     ("size = [3, 2]", "", "`fill` needs a `size`")],
)  # fmt: skip
def test_a_wrong_size_or_fill_is_reported(old, new, message):
    (fault,) = [fault for fault in faults(GAME.replace(old, new)) if fault.severity == "error"]
    assert message in fault.message


@pytest.mark.parametrize("size", ['"{[side, 2]}"', '["{side + random_int(0, 0)}", 2]'])
def test_a_size_is_worked_out_once(size):
    text = GAME.replace("[3, 2]", size)
    assert (faults(text), walls(restored(play(text).do("side = 9")))) == ([], (5, 6))


def test_a_tint_multiplies_the_tile_and_stays_with_the_cell():
    game = play(GAME)
    assert colors(game) == [0xFF8040FF] * 5
    game.do("tint_tile([15, 5], '#808080')").do("tint_tile([5, 5], 'black')").do("tint_tile([-5, 5], 'red')")
    assert colors(game) == [0x804020FF, *[0xFF8040FF] * 4]
    game.do("set_tile([5, 5], '#')").do("tint_tile([15, 5], 'white')")
    assert colors(game) == [0x000000FF, *[0xFF8040FF] * 5]


def test_tints_go_back_with_a_snapshot():
    game = play(GAME).do("tint_tile([15, 5], 'black')")
    before, snapshot = colors(game), take(game.game)
    for _ in range(2):
        assert colors(game.do("tint_tile([25, 5], 'black')")) != before
        restore(game.game, snapshot)
        assert colors(game) == before


def test_a_made_map_and_its_tints_come_back_from_a_save():
    game = play(GAME.replace("[3, 2]", '"{[side, 2]}"')).do("tint_tile([15, 5], 'black')").do("side = 4")
    timeline, before = Timeline(game.game, Slots(None)), colors(game)
    timeline.save("quick")
    game.do("tint_tile([25, 5], 'black')").do("set_tile([5, 15], '')")
    timeline.load("quick")
    assert (colors(game), walls(game)) == (before, (5, 6))
    assert colors(game.do("tint_tile([15, 5], 'white')")) == [0xFF8040FF] * 5


def test_tints_keep_their_cells_when_the_size_is_edited():
    game = reloaded(play(GAME).do("tint_tile([5, 15], 'black')"), load(GAME.replace("[3, 2]", "[4, 2]")))
    assert [n for n, color in enumerate(colors(game.do("tint_tile([35, 15], 'black')"))) if color == 0xFF] == [3, 6]
