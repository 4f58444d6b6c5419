import base64
import gzip
import io
import json
import random
import re
import subprocess
import sys
import tracemalloc
import zlib

import numpy as np
import pytest
from PIL import Image

from tomlplay import Fault
from tomlplay.drawing import Cells, Cut
from tomlplay.testing import faults, play

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GAME = """
[prefabs.gem]
vars = { value = 1, drift = [0, 0] }
[prefabs.zone]
collider = { size = 1 }
[scenes.play.tilemap]
file = "maps/FILE"
"""
CELLS = [1, 0, 2, 3 | 1 << 31, 1, 1]
TILESET = """<tileset name="set" tilewidth="16" tileheight="16" tilecount="4" columns="2">
 <image source="../art/set.png" width="32" height="32"/>
 <tile id="0" type="rock"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="1" type="lava"><animation>
  <frame tileid="1" duration="100"/><frame tileid="3" duration="100"/>
 </animation></tile>
 <tile id="3" type="gem"/>
</tileset>"""
TEMPLATE = """<template><object type="gem">
 <properties><property name="value" type="int" value="7"/></properties><point/>
</object></template>"""
CSV = f'<data encoding="csv">{",".join(map(str, CELLS))}</data>'
TMX = f"""<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="16" infinite="0">
 <tileset firstgid="1" source="set.tsx"/>
 <layer id="1" name="ground" width="3" height="2">{CSV}</layer>
 <group name="things" offsetx="100" offsety="0"><objectgroup name="all">
  <object id="1" type="gem" x="5" y="6"><properties><property name="drift" value="3, -4"/></properties><point/></object>
  <object id="2" type="zone" x="0" y="0" width="40" height="20"/>
  <object id="3" gid="4" x="16" y="32" width="16" height="16"/>
  <object id="4" template="gem.tx" x="1" y="2"/>
  <object id="5" name="a note" x="0" y="0"/>
 </objectgroup></group>
</map>"""
SHOWN = {"opacity": 1, "visible": True}
OBJECT = {"x": 0, "y": 0, "width": 0, "height": 0, "rotation": 0, "name": "", "visible": True}
DRIFT, VALUE = {"name": "drift", "type": "string", "value": "3, -4"}, {"name": "value", "type": "int", "value": 7}
OBJECTS = [
    OBJECT | {"id": 1, "type": "gem", "x": 5, "y": 6, "point": True, "properties": [DRIFT]},
    OBJECT | {"id": 2, "type": "zone", "width": 40, "height": 20},
    OBJECT | {"id": 3, "gid": 4, "x": 16, "y": 32, "width": 16, "height": 16},
    {"id": 4, "template": "gem.tj", "x": 1, "y": 2},
]
TMJ = json.dumps({
    "type": "map", "orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 16, "tileheight": 16,
    "tilesets": [{"firstgid": 1, "source": "set.tsx"}],
    "layers": [
        SHOWN | {"type": "tilelayer", "name": "ground", "width": 3, "height": 2, "data": CELLS},
        SHOWN | {"type": "objectgroup", "name": "all", "draworder": "index", "objects": OBJECTS}
        | {"offsetx": 100, "offsety": 0},
    ],
})  # fmt: skip


def packed(compression, content=None):
    content = content or np.array(CELLS, "<u4").tobytes()
    squeezed = {"zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}.get(compression, bytes)(content)
    return f'<data encoding="base64" compression="{compression}">\n{base64.b64encode(squeezed).decode()}\n</data>'


def project(text, tileset=TILESET, more=""):
    picture = io.BytesIO()
    Image.new("RGB", (32, 32)).save(picture, "PNG")
    name = "a.tmj" if text[:1] == "{" else "a.tmx"
    template = json.dumps({"object": OBJECT | {"type": "gem", "point": True, "properties": [VALUE]}})
    files = {f"maps/{name}": text, "maps/set.tsx": tileset, "maps/gem.tx": TEMPLATE, "maps/gem.tj": template}
    return {"game": GAME.replace("FILE", name) + more, "files": files | {"art/set.png": picture.getvalue()}}


def errors(*arguments, **options):
    return [fault for fault in faults(**project(*arguments, **options)) if fault.severity == "error"]


def batches(game):
    return [item for drawing in game.canvas().drawings for item in drawing.in_field if item.keep]


def cells_of(batch):
    name = batch.names[batch.values["image"][0]]
    return name.cells if isinstance(name, Cut) else None


def warnings(*arguments, **options):
    found = faults(**project(*arguments, **options))
    assert all(fault.severity == "warning" for fault in found)
    return [fault for fault in found if "maps/a." in fault.message]


FORMATS = {
    "xml": TMX,
    "json": TMJ,
    "notepad": "\ufeff" + TMX.replace("\n", "\r\n"),
    **{way or "base64": TMX.replace(CSV, packed(way)) for way in ("", "zlib", "gzip", "zstd")},
    "elements": TMX.replace(
        CSV, "<data>" + "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in CELLS) + "</data>"
    ),
    "json template": TMX.replace("gem.tx", "gem.tj"),
    "xml template": TMJ.replace("gem.tj", "gem.tx"),
    "class": TMX.replace(" type=", " class="),
    "windows paths": TMX.replace("set.tsx", "..\\maps\\set.tsx"),
    "java": TMX.replace("<map ", '<!DOCTYPE map SYSTEM "map.dtd"><map xmlns="http://mapeditor.org" '),
    "old json": TMJ.replace(json.dumps([DRIFT]), '{"drift": "3, -4"}').replace('"type": "map", ', ""),
    "loose names": TMX.replace('"drift"', '"Drift "').replace('"zone"', '"Zone"'),
}


@pytest.mark.parametrize("encoding", ["utf-16", "iso-8859-1"])
def test_xml_may_be_in_the_encoding_that_it_declares(encoding):
    files = project(TMX)
    files["files"]["maps/set.tsx"] = f'<?xml version="1.0" encoding="{encoding}"?>{TILESET}'.replace(
        "rock", "röck"
    ).encode(encoding)
    assert play(**files)["tile_at([8, 8])"] == "röck"


@pytest.mark.parametrize("text", FORMATS.values(), ids=FORMATS)
def test_every_format_gives_the_same_game(text):
    game = play(**project(text))
    assert [(each["prefab"], each["position"], each["vars"]) for each in game.entities()] == [
        ("gem", [105, 6], {"value": 1, "drift": [3, -4]}),
        ("zone", [120, 10], {}),
        ("gem", [124, 24], {"value": 1, "drift": [0, 0]}),
        ("gem", [101, 2], {"value": 7, "drift": [0, 0]}),
    ]
    assert game["first(zone).collider.size"] == (40, 20)
    assert [game[f"tile_at([{x}, 8])"] for x in (8, 24, 40)] == ["rock", "", "lava"]
    assert [game[f"solid_at([{x}, 24])"] for x in (8, 24)] == [False, True]
    still, animated = batches(game)
    assert (still.names[still.values["image"][0]], still.values["flip_x"].tolist()) == (
        "art/set.png",
        [False, True, False, False],
    )
    assert (animated.values["frame"], batches(game.step(7))[1].values["frame"]) == (1, 3)


def test_an_infinite_map_may_run_left_of_its_origin():
    chunks = '<data encoding="csv"><chunk x="-2" y="0" width="2" height="1">1,0</chunk>'
    chunks += '<chunk x="4" y="1" width="2" height="1">0,2</chunk></data>'
    game = play(**project(TMX.replace('infinite="0"', 'infinite="1"').replace(CSV, chunks)))
    assert [game[f"tile_at({point})"] for point in ([-24, 8], [-8, 8], [88, 24])] == ["rock", "", "lava"]


def test_a_layer_can_be_solid_as_a_whole():
    text = TMX.replace(CSV, '<properties><property name="Solid" value="true"/></properties>' + CSV)
    assert play(**project(text))["solid_at([8, 24])"]


def test_the_legend_adds_to_classes():
    game = play(**project(TMX, more='legend = { rock.solid = false, lava = { spawn = "gem", vars.value = 3 } }'))
    assert not game["solid_at([8, 8])"]
    assert (game["first(gem).position"], game["first(gem).value"], game["tile_at([40, 8])"]) == ((40, 8), 3, "")


def test_a_tileset_with_gaps_tells_the_renderer_of_them():
    tileset = TILESET.replace('tilewidth="16" tileheight="16"', 'tilewidth="14" tileheight="14" margin="1" spacing="2"')
    assert cells_of(batches(play(**project(TMX, tileset)))[0]) == Cells(14, 14, 1, 1, 2)


def test_a_tilesets_transparent_colour_reaches_the_renderer():
    tileset = TILESET.replace('set.png" ', 'set.png" trans="ff00fe" ')
    assert cells_of(batches(play(**project(TMX, tileset)))[0]) == Cells(16, 16, clear=(255, 0, 254))


def collection(keys="", tile=""):
    picture = '<image source="../art/set.png" width="32" height="32"/>'
    tiles = "".join(f'<tile id="{number}" {tile}>{picture}</tile>' for number in range(4))
    tileset = f'<tileset name="set" tilewidth="32" tileheight="32" tilecount="4" columns="0" {keys}>{tiles}</tileset>'
    batch, _ = batches(play(**project(TMX, tileset)))
    return cells_of(batch), [batch.values[key][0] for key in ("x", "y", "width", "height")]


def test_a_collections_tiles_may_be_parts_of_pictures_and_fitted_to_the_grid():
    part, cells = 'x="4" y="2" width="20" height="10"', Cells(20, 10, 4, 2)
    assert collection() == (None, [16, 0, 32, 32])
    assert collection(tile=part) == (cells, [10, 11, 20, 10])
    assert collection('tilerendersize="grid"', part) == (cells, [8, 8, 16, 16])
    assert collection('tilerendersize="grid" fillmode="preserve-aspect-fit"', part) == (cells, [8, 8, 16, 8])


@pytest.mark.parametrize("part", ['x="32"', 'y="-1"', f'width="{10**11}"'], ids=["beyond", "before", "huge"])
def test_a_part_outside_its_picture_is_refused(part):
    with pytest.raises(Fault, match="does not lie within"):
        collection(tile=part)


def with_loot(first, written):
    game = project(TMX.replace('name="drift" value="3, -4"', f"name='loot' value='{written}'"))
    return game | {"game": game["game"].replace("value = 1,", f"value = 1, loot = {first},")}


@pytest.mark.parametrize(
    ("first", "written", "loot"),
    [
        ('["map"]', "key, old rope", ["key", "old rope"]),
        ('["map"]', '["a, b"]', ["a, b"]),
        ('["map"]', "", []),
        ("[1, 2, 3]", "4, 5", [4, 5]),
        ("[[1, 2]]", "[[3, 4], [5, 6]]", [[3, 4], [5, 6]]),
        ("{ gold = 1 }", "{ gems = 2 }", {"gems": 2}),
    ],
)
def test_a_property_gives_a_list_or_table(first, written, loot):
    assert play(**with_loot(first, written)).entities("gem")[0]["vars"]["loot"] == loot
    assert not [fault for fault in faults(**with_loot(first, written)) if fault.severity == "error"]


@pytest.mark.parametrize(("first", "written"), [("[1, 2, 3]", "a, b"), ("{ gold = 1 }", "1"), ('["a"]', "[1")])
def test_a_property_that_is_no_such_list_is_a_warning(first, written):
    assert "in object 1 of 'maps/a.tmx': the 'loot' of a gem is a " in faults(**with_loot(first, written))[-1].message


def test_a_tile_object_has_those_of_its_tiles_properties_that_are_vars():
    properties = '<property name="value" type="int" value="5"/><property name="solid" value="true"/>'
    tileset = TILESET.replace('type="gem"/>', f'type="gem"><properties>{properties}</properties></tile>')
    assert [gem["vars"]["value"] for gem in play(**project(TMX, tileset)).entities("gem")] == [1, 5, 7]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("set.tsx", "../../set.tsx", "outside the game's folder"),
        ("set.tsx", "/set.tsx", "absolute path"),
        ("gem.tx", "../../gem.tx", "outside the game's folder"),
        ("gem.tx", "set.tsx", "is a tileset from Tiled, and not a template"),
        ("set.tsx", "sets.tsx", "there is no file 'maps/sets.tsx'"),
        ('firstgid="1"', 'firstgid="2"', "uses tile 1, which none of its tilesets has"),
        ("1,0,2", "1,0", "do not fill"),
        ('x="5"', 'x="nan"', "damaged"),
        *(("orthogonal", name, name) for name in ("isometric", "hexagonal", "staggered", "oblique")),
        ('width="3" height="2" tile', 'width="99999" height="99999" tile', "would pass the limit"),
        ("</map>", "", "damaged: no element found: line 12"),
        ("<map ", '<!DOCTYPE map [<!ENTITY a "b">]><map ', "XML shorthands"),
        (CSV, packed("lzma"), "has the compression 'lzma'"),
        (CSV, packed("").replace('""', '"zstd"'), "damaged"),
        ("</map>", "<layer/>" * 50_000 + "</map>", "cells in the layers of 'maps/a.tmx' would pass the limit"),
        ("</map>", "<group>" * 3000 + "</group>" * 3000 + "</map>", "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named_on_loading(old, new, words):
    (fault,) = errors(TMX.replace(old, new))
    assert words in fault.message
    assert fault.place.line == 7


@pytest.mark.parametrize(
    ("old", "new", "words", "hint"),
    [
        ('type="zone"', 'type="zome"', "object 2 of 'maps/a.tmx': there is no prefab called 'zome'", "'zone'?"),
        (
            'type="zone"',
            'type="Old Oak"',
            "so this is passed over",
            '[prefabs.old_oak], or if it needs none, legend."Old Oak" = {}',
        ),
        ('"drift"', '"draft"', "no var or timer 'draft'", "'drift'?"),
        (
            'name="drift" value="3, -4"',
            'name="Top Hat" type="bool" value="true"',
            "'Top Hat'",
            "prefabs.gem.vars.top_hat = false",
        ),
        ("3, -4", "far", "is a vector", "keeps its own value"),
        ("1,0,2", "1,0,9", "tile 8 of 'maps/a.tmx': the tileset 'set' has no such tile", "erase it"),
        ("<layer ", '<tileset firstgid="9" source="gone.tsx"/><layer ', "no file 'maps/gone.tsx'", "remove it"),
        ("<layer ", '<layer mode="multiply" ', "the blend mode 'multiply' is drawn as Normal", "Add"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_used_is_a_warning_and_the_map_opens(old, new, words, hint):
    (warning,) = warnings(text := TMX.replace(old, new))
    assert words in warning.message and hint in warning.hint and warning.place.line == 7
    game = play(**project(text))
    assert game["count(gem)"] == 3
    assert warning.message in [each.message for each in game.game.loaded.warnings]


def test_many_objects_with_one_mistake_give_one_warning_which_the_legend_can_end():
    text = TMX.replace("</objectgroup>", '<object type="oak"/>' * 70 + "</objectgroup>")
    assert [each.notes for each in warnings(text)] == [["the same goes for 69 more"]]
    assert not warnings(text, more="legend.oak = {}")


def test_a_picture_outside_the_game_is_refused():
    (fault,) = errors(TMX, TILESET.replace("../art", "../../art"))
    assert "outside the game's folder" in fault.message


def test_a_tile_s_own_shapes_stay_inside_the_game():
    shapes = '<tile id="3" type="gem"><objectgroup><object id="1" template="../../missing.tx"/></objectgroup></tile>'
    (fault,) = errors(TMX.replace("1,0,2", "1,0,4"), TILESET.replace('<tile id="3" type="gem"/>', shapes))
    assert "outside the game's folder" in fault.message


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
def test_a_layer_that_unpacks_to_far_too_much_is_refused_before_it_does(compression):
    text = TMX.replace(CSV, packed(compression, bytes(40 << 20)))
    errors(TMX)  # so that importing is not measured
    tracemalloc.start()
    (fault,) = errors(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "do not fill" in fault.message
    assert peak < 10 << 20


@pytest.mark.parametrize("text", [TMX, TMJ], ids=["xml", "json"])
def test_a_damaged_map_is_refused_or_plays(text):
    rng, refused = random.Random(1), 0
    tokens = list(re.finditer(r'(?<=": )[^,{}\[\]]+|(?<==")[^"]*', text))
    for token in rng.choices(tokens, k=50):
        junk = rng.choice(["", "-1", "0", "1e999", "0.5", "[]", "{}", "null", "true", "9" * 30])
        damaged = text[: token.start()] + junk + text[token.end() :]
        if errors(damaged):
            refused += 1
        else:
            play(**project(damaged)).step().canvas()
    assert 10 < refused < 50


def test_games_without_a_tiled_map_do_not_import_the_parser():
    code = "import sys, tomlplay.testing as t; t.play('[scenes.a]').step(); sys.exit('xml.etree' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("flags", range(8))
def test_flipped_tiles_are_drawn_as_tiled_draws_them(flags):
    still, _ = batches(play(**project(TMX.replace(">1,0,2", f">{1 | flags << 29},0,2"))))
    picture = np.arange(4).reshape(2, 2)
    expected = picture.T if flags & 1 else picture
    expected = expected[:: -1 if flags & 2 else 1, :: -1 if flags & 4 else 1]
    flip_x, flip_y, angle = (still.values[key][0] for key in ("flip_x", "flip_y", "angle"))
    shown = np.rot90(picture[:: -1 if flip_y else 1, :: -1 if flip_x else 1], -int(angle) // 90)
    assert np.array_equal(shown, expected)


@pytest.mark.parametrize("kind", ["color", "file"])
@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (TMX, 'name="drift" value="3, -4"', 'name="note" type="KIND" value=""'),
        (TMJ, json.dumps(DRIFT), '{"name": "note", "type": "KIND", "value": ""}'),
    ],
    ids=["xml", "json"],
)
def test_a_property_that_is_left_unset_is_empty_text(text, old, new, kind):
    files = project(text.replace(old, new.replace("KIND", kind)))
    files["game"] = files["game"].replace("value = 1,", 'value = 1, note = "red",')
    assert play(**files)["first(gem).note"] == ""


def test_a_rectangle_with_no_height_is_a_line():
    game = play(**project(TMX.replace('width="40" height="20"', 'width="40"')))
    assert (game["first(zone).position"], game["first(zone).collider.size"]) == ((120, 0), (1, 1))


def test_the_tints_of_a_layer_and_its_group_multiply():
    text = TMX.replace("<layer ", '<group tintcolor="#ff8000"><layer tintcolor="#80ffff" ')
    still, _ = batches(play(**project(text.replace("</layer>", "</layer></group>"))))
    assert set(still.values["color"].tolist()) == {0x808000FF}
