"""A map's own properties, and a legend that serves several maps."""

import pytest

from support.maps import restored
from support.tiled import project, properties, tmx
from tomlplay.runtime.audit import audit
from tomlplay.testing import load, play

GAME = """
vars.seen = 0
scenes.play.vars = { wind_speed = 0, title = "", gifts = ["none"] }
scenes.play.rules.read = { on = "start", do = "seen = wind_speed" }
"""


def test_a_map_s_properties_are_the_scene_s_vars_before_it_starts():
    game = play(**project(tmx(properties(WindSpeed="2.5", title="Cave", gifts="key, rope")), GAME))
    assert (game["seen"], game["title"], game["gifts"]) == (2.5, "Cave", ["key", "rope"])
    assert restored(game.do("wind_speed = 7"))["wind_speed"] == 7


@pytest.mark.parametrize(
    ("given", "message", "hint"),
    [
        ({"Night": "yes"}, "the scene 'play' has no var for the map's 'Night'", 'scenes.play.vars.night = ""'),
        ({"seen": "3"}, "the scene 'play' has no var for the map's 'seen'", "move 'seen' to scenes.play.vars"),
        ({"wind_speed": "high"}, "the var 'wind_speed' is a number, so it cannot be 'high'", "keeps its own value"),
    ],
)
def test_a_property_that_no_var_takes_is_a_warning(given, message, hint):
    files = project(tmx(properties(**given)), GAME)
    assert [hint in each.hint for each in load(**files).warnings if each.message == message] == [True]
    assert play(**files)["seen"] == 0


def test_a_file_that_a_property_names_is_checked():
    game = 'scenes.play.vars.sky = "wide.png"\nscenes.play.background.image = "{sky}"'
    (fault,) = audit(load(**project(tmx(properties(sky="gone.png")), game)))
    assert fault.message == "there is no file 'gone.png'"


@pytest.mark.parametrize(("key", "wrong"), [("Door", []), ("Dor", ["nothing in the scene's maps has the class 'Dor'"])])
def test_a_class_in_the_legend_need_be_in_only_one_of_the_scene_s_maps(key, wrong):
    game = f"""
    vars.room = "a"
    prefabs.gate = {{}}
    scenes.play.tilemap = {{ file = "{{room}}.tmx", legend.{key}.spawn = "gate" }}
    scenes.play.rules.on.on = "every(9)"
    scenes.play.rules.on.do = "room = 'b'; goto(play)"
    """
    files = project(tmx(""))["files"] | {"b.tmx": tmx('<objectgroup><object type="Door"/></objectgroup>')}
    assert play(game, files=files)["count(gate)"] == 0
    assert [each.message for each in audit(load(game, files=files)) if each.severity == "error"] == wrong


def test_a_class_that_needs_no_prefab_need_not_be_in_the_map():
    assert not load(**project(tmx(""), more="legend.Tree = {}")).warnings
