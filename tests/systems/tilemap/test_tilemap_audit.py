import io

import pytest
from PIL import Image

from support.games import pointed_at, rule, said
from tomlplay.runtime.audit import audit
from tomlplay.testing import load

BASE = """
vars.level = 0
prefabs.hero = { body = {}, collider.size = 10 }
scenes.play.spawn.hero = 1
scenes.play.rules.next = { on = "every(9)", do = "level = level + 1" }
"""
LEGEND = 'legend.H = { name = "ladder", color = "red" }, legend."#".solid = true'
MAP = f'scenes.play.tilemap = {{ rows = "H#", {LEGEND} }}\n'


def found(text, **files):
    return audit(load(BASE + text, files=files))


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [("#?", "two.txt", "not in the legend"), ("#", "tow.txt", "two.txt"), ('<map width="2" hei', "two.tmx", "damaged")],
)
def test_each_map_of_a_list_is_read(content, name, words):
    text = f'data.maps = ["one.txt", "{name}"]\nscenes.play.tilemap = {{ file = "{{maps[level]}}", {LEGEND} }}'
    [fault] = found(text, **{"one.txt": "H", name.replace("tow", "two"): content})
    assert fault.severity == "error" and words in said(fault) and pointed_at(fault).startswith(f'"{name}')


def test_rows_in_data_are_read_though_other_keys_vary():
    text = 'data.rows = ["#", "#X"]\n[scenes.play.tilemap]\nrows = "{rows[level]}"\ncell = "{width / 20}"\n'
    [fault] = found(text + 'legend."#".color = "{rgb(time, 0, 0)}"')
    assert "'X' (row 1, column 2" in fault.message and pointed_at(fault) == '"#X"]'


@pytest.mark.parametrize(
    ("keys", "severity"),
    [
        ({"when": "tile_at([1, 1]) == 'laddr'"}, "warning"),
        ({"when": "'laddr' != tile_at([1, 1])"}, "warning"),
        ({"when": "tile_at([1, 1]) in ['#', 'laddr']"}, "warning"),
        ({"do": "here = tile_at([1, 1])\nlevel += here == 'laddr'"}, "warning"),
        ({"on": "hit(hero)", "when": "tile == 'laddr'"}, "warning"),
        ({"each": "hero", "when": "touches_tile(hero, 'laddr')"}, "error"),
        ({"do": "set_tile([1, 1], choice('', 'laddr'))"}, "error"),
    ],
)
def test_a_misspelt_tile(keys, severity):
    text = MAP + rule(**{"do": "level = 0"} | keys)
    [fault] = found(text)
    assert fault.severity == severity and "'ladder'" in fault.hint and pointed_at(fault).startswith("'laddr'")
    assert not found(text.replace("laddr", "ladder"))


def test_a_tile_in_a_list_is_held_against_the_map():
    [fault] = found(MAP + 'data.safe = ["ladder", "lava", ""]' + rule(when="tile_at([1, 1]) in safe", do="level = 0"))
    assert pointed_at(fault).startswith('"lava"')


def test_a_rule_that_scenes_share_may_name_the_tile_of_one():
    other = 'scenes.cave = { extends = "play", tilemap.legend.L.name = "lava" }'
    assert not found(MAP + other + rule(when="tile_at([1, 1]) == 'lava'", do="goto(cave)"))


@pytest.mark.parametrize("call", ["set_tile([1, 1], '')", "level += solid_at([1, 1])", "print(tile_at([1, 1]))"])
def test_a_call_that_needs_a_map(call):
    [fault] = found(rule(do=call))
    assert fault.severity == "error" and "needs a `tilemap`" in fault.message


def test_a_map_file_with_nothing_in_it():
    [fault] = found('scenes.play.tilemap.file = "one.txt"', **{"one.txt": ""})
    assert (fault.severity, fault.message) == ("warning", "the map 'one.txt' is empty")


@pytest.mark.parametrize("table", ["", 'rows = "",'])
def test_set_tile_on_an_empty_map(table):
    text = f"scenes.play.tilemap = {{ {table} {LEGEND} }}" + rule(do="set_tile([99, 99], '#')")
    [fault] = found(text)
    assert fault.severity == "error" and "is empty" in fault.message
    assert not found(f'scenes.play.tilemap = {{ rows = "....", {LEGEND} }}' + rule(do="set_tile([9, 9], '#')"))


def test_a_key_that_cannot_be_known_is_not_blamed():
    text = 'data.rows = ["#"]\n[scenes.play.tilemap]\nrows = "{rows[level]}"\ncell = "{width / 800}"\n'
    Image.new("RGB", (3, 1)).save(picture := io.BytesIO(), "PNG")
    assert not found(text + 'image = "s.png"\nlegend."#".frame = 2', **{"s.png": picture.getvalue()})
