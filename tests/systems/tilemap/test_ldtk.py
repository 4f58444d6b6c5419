import copy
import json
import random
import re

import pytest

from support.maps import restored
from support.tiled import png, shown
from tomlplay.testing import faults, play

GAME = """
[prefabs.door]
collider = { size = 1 }
[prefabs.player_start]
collider = { size = 1 }
vars = { life = 1, bag = ["map"], patrol = [[0, 0]], home = [0, 0], hue = "", note = "none", key = "{none(door)}" }
[scenes.play.tilemap]
file = "maps/world.ldtk"
"""
VALUES = [{"value": 1, "identifier": "walls", "color": "#FF0000"}, {"value": 2, "identifier": None, "color": "#0000FF"}]
DEFS = {
    "layers": [
        {"uid": 1, "__type": "Entities", "identifier": "Things"},
        {"uid": 2, "__type": "Tiles", "identifier": "Decor"},
        {"uid": 3, "__type": "IntGrid", "identifier": "Ground", "intGridValues": VALUES},
    ],
    "entities": [{"identifier": "PlayerStart"}, {"identifier": "Door", "resizableY": True}, {"identifier": "Sign"}],
    "tilesets": [
        {"uid": 9, "relPath": "../set.png", "pxWid": 32, "tileGridSize": 16}
        | {"enumTags": [{"enumValueId": "Spikes", "tileIds": [3]}]}
    ],
}


def tile(x, y, source=(0, 0), **more):
    return {"px": [x, y], "src": list(source), "f": 0} | more


def entity(name, x, y, fields=None, **more):
    written = [{"__identifier": key, "__type": kind, "__value": value} for key, (kind, value) in (fields or {}).items()]
    return {"__identifier": name, "px": [x, y], "__pivot": [0.5, 1], "width": 16, "height": 32, "iid": name} | {
        "fieldInstances": written,
        **more,
    }


def level(name="Cave", *, entities=(), tiles=(), values=(1, 0, 0, 0, 0, 2), ground=None, **more):
    common = {"__gridSize": 16, "__cWid": 3, "__cHei": 2}
    layers = [
        {"entityInstances": list(entities)},
        {"gridTiles": list(tiles), "__tilesetDefUid": 9},
        {"intGridCsv": list(values)} | (ground or {}),
    ]
    instances = [
        common | {"layerDefUid": keys["uid"], "__type": keys["__type"], "__identifier": keys["identifier"]} | own
        for keys, own in zip(DEFS["layers"], layers, strict=True)
    ]
    return {"identifier": name, "iid": f"iid-{name}", "pxWid": 48, "pxHei": 32, "layerInstances": instances} | more


def project(*levels, more="", before="", files=None, **keys):
    text = json.dumps({"defs": DEFS, "levels": levels} | keys)
    return {"game": before + GAME + more, "files": {"maps/world.ldtk": text, "set.png": png(32, 32)} | (files or {})}


def with_layer(index, **keys):
    defs = copy.deepcopy(DEFS)
    defs["layers"][index] |= keys
    return defs


def test_int_grid_values_are_named_tiles_that_show_their_colours():
    game = play(**project(level()))
    assert [game[f"tile_at({point})"] for point in ([8, 8], [24, 8], [40, 24])] == ["walls", "", "2"]
    assert not game["solid_at([8, 8])"]
    assert shown(game, "color") == [("", 8, 8, 0xFF0000FF), ("", 40, 24, 0x0000FFFF)]


@pytest.mark.parametrize(("key", "solid"), [("walls", [1, 0]), ("1", [1, 0]), ("2", [0, 1]), ("Ground", [1, 1])])
def test_the_legend_makes_values_solid(key, solid):
    game = play(**project(level(), more=f"legend.{key}.solid = true"))
    assert [game[f"solid_at({point})"] for point in ([8, 8], [40, 24])] == solid


def test_a_legend_key_that_names_nothing_is_refused():
    (fault,) = faults(**project(level(), more="legend.wall.solid = true"))
    assert "'walls'?" in fault.hint


def test_auto_tiles_dress_their_values_and_go_with_them():
    ground = {"__tilesetDefUid": 9, "autoLayerTiles": [tile(0, 0, (16, 16))]}
    game = play(**project(level(ground=ground), more="legend.walls.solid = true"))
    assert (shown(game, "frame"), game["tile_at([8, 8])"]) == ([("set.png", 8, 8, 3)], "walls")
    game = restored(game.do("set_tile([8, 8], ''); set_tile([24, 8], 'walls')"))
    assert (shown(game), game["solid_at([8, 8])"], game["solid_at([24, 8])"]) == ([], False, True)


def test_tiles_are_stacked_flipped_and_faded_in_their_order():
    tiles = [tile(0, 0, f=1), tile(0, 0, (16, 0), f=2, a=0.2), tile(20, 0, (0, 16), f=3), tile(32, 0, (16, 16))]
    assert shown(play(**project(level(tiles=tiles, values=[0] * 6))), "frame", "flip_x", "flip_y", "color") == [
        ("set.png", 8, 8, 0, True, False, 0xFFFFFFFF),
        ("set.png", 8, 8, 1, False, True, 0xFFFFFF33),
        ("set.png", 28, 8, 2, True, True, 0xFFFFFFFF),
        ("set.png", 40, 8, 3, False, False, 0xFFFFFFFF),
    ]


def test_a_tile_s_tag_is_its_name():
    game = play(**project(level(tiles=[tile(16, 0, (16, 16))]), more="legend.Spikes.solid = true"))
    assert (game["tile_at([24, 8])"], game["solid_at([24, 8])"]) == ("Spikes", True)
    assert play(**project(level())).do("set_tile([24, 8], 'Spikes')")["tile_at([24, 8])"] == "Spikes"


def test_the_cell_fits_the_finest_int_grid():
    fine = {"__gridSize": 8, "__cWid": 6, "__cHei": 4}
    game = play(**project(level(values=[0, 1] + [0] * 22, ground=fine, tiles=[tile(16, 16)])))
    assert [game[f"tile_at([{x}, 4])"] for x in (4, 12)] == ["", "walls"]
    assert shown(game, "width") == [("", 12, 4, 8), ("set.png", 24, 24, 16)]


def test_a_far_layer_is_scaled_as_in_the_editor():
    defs = with_layer(1, parallaxFactorX=0.5, parallaxFactorY=0.5, parallaxScaling=True)
    game = play(**project(level(tiles=[tile(16, 0)], values=[0] * 6), before="game.size = [200, 100]", defs=defs))
    assert shown(game, "width") == [("set.png", 62, 29, 8)]


def test_entities_are_spawned_with_their_fields():
    fields = {
        "Life": ("Int", 3),
        "bag": ("Array<LocalEnum.Item>", ["Key", None, "Rope"]),
        "patrol": ("Array<Point>", [{"cx": 0, "cy": 1}, {"cx": 2, "cy": 1}]),
        "home": ("Point", {"cx": 1, "cy": 0}),
        "hue": ("Color", "#AA0000"),
        "note": ("String", None),
        "key": ("EntityRef", {"entityIid": "Door"}),
    }
    entities = [entity("PlayerStart", 8, 32, fields), entity("Door", 40, 32)]
    game = play(**project(level(entities=entities), more="position = [100, 0]"))
    start, door = game.entities()
    assert (start["position"], game["first(player_start).collider.size"]) == ([108, 16], (1, 1))
    assert game["first(door).collider.size"] == (16, 32)
    assert start["vars"] == {
        "life": 3, "bag": ["Key", "Rope"], "patrol": [[108, 24], [140, 24]], "home": [124, 8], "hue": "#aa0000",
        "note": "none", "key": door["id"],
    }  # fmt: skip


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("Stretch", [(16, 16, 32)]),
        ("FitInside", [(24, 16, 16)]),
        ("Repeat", [(8, 16, 16), (24, 16, 16)]),
        ("NineSlice", [(2, 16, 4), (8, 16, 8), (16, 16, 8), (24, 16, 8), (30, 16, 4)]),
    ],
)
def test_an_entity_with_no_prefab_is_a_warning_and_its_tile_is_drawn(mode, expected):
    sign = entity("Sign", 8, 32, __tile={"tilesetUid": 9, "x": 16, "y": 0, "w": 16, "h": 16})
    defs = DEFS | {"entities": [{"identifier": "Sign", "tileRenderMode": mode, "nineSliceBorders": [4, 0, 4, 0]}]}
    files = project(level(entities=[sign], values=[0] * 6), defs=defs)
    assert shown(play(**files), "width", "height") == [("set.png", 8, *each) for each in expected]
    assert "there is no prefab called 'Sign', so this is only drawn" in faults(**files)[-1].message


def test_the_background_s_colour_gives_way_to_the_scene_s():
    placing = {"topLeftPx": [0, 4], "scale": [3, 2], "cropRect": [0, 0, 16, 12]}
    cave = level(values=[0] * 6, bgRelPath="../set.png", __bgColor="#102030", __bgPos=placing)
    picture = ("set.png", 24, 16, 48, 24)
    assert shown(play(**project(cave)), "width", "height") == [("", 24, 16, 48, 32), picture]
    assert shown(play(**project(cave, before='background.color = "red"')), "width", "height") == [picture]


def worlds(**options):
    apart = {"identifier": "Attic", "layerInstances": None, "externalRelPath": "world/Attic.ldtkl"}
    listed = [
        {"identifier": "Over", "levels": [level("Cave", values=[1] * 6), apart]},
        {"identifier": "Under", "levels": [level("Cave", values=[2] * 6), level("Pit", values=[0] * 6)]},
    ]
    attic = json.dumps(level("Attic", values=[2, 1, 0, 0, 0, 0]))
    return project(worlds=listed, files={"maps/world/Attic.ldtkl": attic}, **options)


@pytest.mark.parametrize(
    ("chosen", "tiles"),
    [("", "walls walls"), ("Under/Cave", "2 2"), ("Attic", "2 walls"), ("iid-Pit", " "), ("1", "2 walls")],
)
def test_level_chooses_among_worlds_and_files(chosen, tiles):
    game = play(**worlds(more=f'level = "{chosen}"'))
    assert " ".join(game[f"tile_at([{x}, 8])"] for x in (8, 24)) == tiles


@pytest.mark.parametrize(("chosen", "hint"), [("Cave", "'Over/Cave'"), ("Atic", "Attic'?"), ("4", "Cave, Attic, Pit")])
def test_a_level_that_is_not_there_is_a_fault_at_its_key(chosen, hint):
    (fault,) = faults(**worlds(more=f'level = "{chosen}"'))
    assert hint in fault.hint and fault.place.line == 9


def test_a_level_that_rules_choose_is_checked_and_kept_in_snapshots():
    rule = '[scenes.play.rules.on]\non = "every(1)"\ndo = "room = \'Pot\'"'
    files = worlds(before='vars.room = "Attic"', more=f'level = "{{room}}"\n{rule}')
    assert any("has no level called 'Pot'" in fault.message for fault in faults(**files))
    assert restored(play(**files).do("room = 'Pit'"))["tile_at([8, 8])"] == "2"


def test_a_level_s_file_is_no_project():
    files = worlds()
    (fault,) = faults(files["game"].replace("world.ldtk", "world/Attic.ldtkl"), files=files["files"])
    assert "is one level of an LDtk project" in fault.message


def test_a_damaged_project_is_refused_or_plays():
    things = [entity("PlayerStart", 8, 32, {"home": ("Point", {"cx": 1, "cy": 0})}), entity("Sign", 0, 0)]
    files = project(level(entities=things, tiles=[tile(0, 0), tile(3, 0)], __bgColor="#102030"))
    text, rng, refused = files["files"]["maps/world.ldtk"], random.Random(1), 0
    for token in rng.choices(list(re.finditer(r'(?<=": )[^,{}\[\]]+|(?<=\[)\d+', text)), k=50):
        junk = rng.choice(['""', "-1", "0", "1e999", "0.5", "[]", "{}", "null", "true", "9" * 30])
        files["files"]["maps/world.ldtk"] = text[: token.start()] + junk + text[token.end() :]
        if any(fault.severity == "error" for fault in faults(**files)):
            refused += 1
        else:
            play(**files).step().canvas()
    assert 10 < refused < 50


def test_a_level_s_fields_are_the_scene_s_vars():
    fields = {"Dark": ("Bool", True), "exit": ("Point", {"cx": 2, "cy": 1}), "music": ("FilePath", None)}
    written = level(fieldInstances=entity("", 0, 0, fields)["fieldInstances"])
    before = 'scenes.play.vars = { dark = false, exit = [0, 0], music = "calm" }'
    game = play(**project(written, before=before, more="position = [100, 0]"))
    assert (game["dark"], game["exit"], game["music"]) == (True, (140, 24), "calm")
