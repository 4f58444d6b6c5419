import numpy as np
import pytest

from tomlplay import Fault
from tomlplay.base.limits import Limits
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.testing import faults, play

GAME = '''
[prefabs.gem]
collider = { size = 10 }
vars = { value = 1 }
[scenes.play.tilemap]
cell = [20, 10]
position = [100, 200]
rows = """
    #.g
    ~ G#
    """
legend."#" = { color = "gray", solid = true, name = "wall" }
legend."~" = { color = "blue" }
legend.g = { spawn = "gem" }
legend.G = { spawn = "gem", vars = { value = 5 } }
'''


def batches(game):
    return [item for drawing in game.canvas().drawings for item in drawing.in_field if item.keep]


def errors(text, **options):
    return [fault for fault in faults(text, **options) if fault.severity == "error"]


@pytest.mark.parametrize("text", [GAME, GAME.replace("\n", "\r\n"), GAME.replace("#.g", "#.g   ")])
def test_letters_spawn_prefabs_at_the_centres_of_their_cells(text):
    gems = play(text).entities()
    assert [(gem["position"], gem["vars"]["value"]) for gem in gems] == [([150, 205], 1), ([150, 215], 5)]


@pytest.mark.parametrize(
    ("point", "name", "solid"),
    [([100, 200], "wall", True), ([120, 200], "", False), ([119, 219], "~", False), ([170, 215], "wall", True),
     ([99.9, 200], "", False), ([180, 205], "", False), ([1e30, -1e30], "", False)],
)  # fmt: skip
def test_what_is_at_a_point(point, name, solid):
    game = play(GAME)
    assert (game[f"tile_at({point})"], game[f"solid_at({point})"]) == (name, solid)


def test_touching_a_tile_takes_more_than_lying_against_it():
    game = play(GAME).do("first(gem).position = [125, 215]")
    assert not game["touches_tile(first(gem), '~')"]
    assert game.do("first(gem).position.x -= 1")["count(g for g in gem if touches_tile(g, '~'))"] == 1


def test_tiles_are_one_kept_batch_until_one_changes():
    game = play(GAME)
    (before,) = batches(game)
    assert list(zip(before.values["x"], before.values["y"], strict=True)) == [(110, 205), (110, 215), (170, 215)]
    assert batches(game.step())[0].keep == before.keep
    (after,) = batches(game.do("set_tile([110, 205], '')"))
    assert after.keep != before.keep and len(after.values["x"]) == 2


def test_only_the_part_of_a_large_map_that_is_in_view_is_drawn():
    rows = "\n".join(["#" * 1000] * 500)
    game = play("[scenes.play.tilemap]\nfile = 'map.txt'\nlegend.'#' = { color = 'red' }", files={"map.txt": rows})
    assert sum(len(batch.values["x"]) for batch in batches(game)) == 64 * 64


def test_a_snapshot_holds_the_tiles_that_were_set():
    game = play(GAME).do("set_tile([130, 205], 'wall')")
    snapshot = take(game.game)
    game.do("set_tile([130, 205], '~')\nset_tile([110, 205], '')")
    restore(game.game, snapshot)
    assert game["solid_at([130, 205]) and solid_at([110, 205])"]


def test_entering_the_scene_again_brings_back_the_tiles():
    assert play(GAME).do("set_tile([110, 205], '')\ngoto(play)").step()["solid_at([110, 205])"]


def test_a_map_chosen_by_an_expression_is_read_once_on_entry():
    game = play("""
        [vars]
        level = 0
        [data]
        maps = ["#.", ".#"]
        [scenes.play.tilemap]
        rows = "{maps[level]}"
        legend."#" = { solid = true }""")
    game.do("level = 1")
    restore(game.game, take(game.game))
    assert game["solid_at([1, 1])"]
    assert not game.do("goto(play)").step()["solid_at([1, 1])"]


def test_frames_come_from_a_sheet_of_cell_sized_pictures():
    game = play(
        "[scenes.play.tilemap]\nimage = 'platformer/tiles.png'\nrows = 'ab'\nlegend = { a.frame = 0, b.frame = 23 }"
    )
    (batch,) = batches(game)
    assert np.array_equal([batch.values[key] for key in ("columns", "rows", "frame")], [[8, 8], [3, 3], [0, 23]])


@pytest.mark.parametrize(
    ("old", "new", "words", "line"),
    [
        ("~ G#", "~ X#", "'X' (row 2, column 3 of the map) is not in the legend", 8),
        ("legend.g =", "legend.gg =", "one letter", 14),
        ("value = 5", "valeu = 5", "no var or timer 'valeu'", 15),
        ("value = 5", "value = 'five'", "is a number", 15),
        ('color = "blue"', "frame = 1", "it has none", 13),
        ("cell = [20, 10]", "cell = 0", "a cell needs", 6),
        ("cell = [20, 10]", "cell = 20\nimage = 'platformer/tiles.png'", "whole frames", 7),
    ],
)
def test_faults_are_found_on_loading(old, new, words, line):
    (fault,) = errors(GAME.replace(old, new))
    assert words in fault.message
    assert fault.place.line == line


def test_a_map_past_the_limit_is_refused():
    (fault,) = errors(GAME, limits=Limits(entities=7))
    assert "8 cells in a map" in fault.message


def test_a_misspelt_tile_is_a_fault_with_a_suggestion():
    with pytest.raises(Fault, match="did you mean 'wall'"):
        play(GAME).do("set_tile([110, 205], 'wal')")
