import json

import pytest

from support.stages import Desk, edit
from support.tiled import layer, png, tmx

GAME = """
vars.room = "a"
prefabs.gem = {}
scenes.play.tilemap.file = "maps/FILE"
"""
TILESET = '<tileset tilewidth="16" tileheight="16"><image source="sheet.png"/><tile id="0" type="rock"/></tileset>'
LAYER = {"__type": "IntGrid", "layerDefUid": 1, "__gridSize": 16, "__cWid": 1, "__cHei": 1, "intGridCsv": [1]}
VALUES = [{"identifier": name, "color": "#ffffff"} for name in ("rock", "lava")]
FILES = {
    "a.tmx": tmx(
        '<tileset firstgid="21" source="set.tsx"/>'
        + layer({(0, 0): 21})
        + '<objectgroup><object template="gem.tx" x="5"/></objectgroup>'
    ),
    "set.tsx": TILESET,
    "gem.tx": '<template><object type="gem" width="2"/></template>',
    "a.ldtk": json.dumps(
        {
            "defs": {"layers": [{"uid": 1, "__type": "IntGrid", "identifier": "Ground", "intGridValues": VALUES}]},
            "levels": [{"identifier": "Cave", "externalRelPath": "cave.ldtkl"}],
        }
    ),
    "cave.ldtkl": json.dumps({"pxWid": 16, "pxHei": 16, "layerInstances": [LAYER]}),
}


def written(folder, file):
    (maps := folder / "maps").mkdir()
    (maps / "sheet.png").write_bytes(png(32, 32))
    for name, text in FILES.items():
        (maps / name).write_text(text)
    (folder / "game.toml").write_text(GAME.replace("FILE", file))
    return folder / "game.toml", maps


@pytest.mark.parametrize(
    ("file", "edited", "old", "new"),
    [("{room}.tmx", "set.tsx", "rock", "lava"), ("a.ldtk", "cave.ldtkl", "[1]", "[2]")],
)
def test_saving_a_file_that_a_map_leads_to_reloads_it(tmp_path, file, edited, old, new):
    main, maps = written(tmp_path, file)
    with Desk.playing(main) as desk:
        desk.frames(2)
        assert desk["tile_at([8, 8])"] == "rock"
        edit(maps / edited, old, new)
        desk.until(lambda: desk["tile_at([8, 8])"] == "lava")
        assert "F3" not in desk.text


@pytest.mark.parametrize("file", ["a.tmx", "{room}.tmx"])
def test_the_game_plays_on_while_a_map_is_half_written(tmp_path, file):
    main, maps = written(tmp_path, file)
    with Desk.playing(main, reload=False) as desk:
        desk.frames()
        (maps / "a.tmx").write_text(FILES["a.tmx"][:200])
        desk.stage.reload()
        desk.frames(2)
        assert "is damaged" in desk.text
        assert (desk.game.run.tick, desk["tile_at([8, 8])"]) == (3, "rock")


def test_an_edit_of_a_map_s_objects_says_how_to_see_it(tmp_path):
    main, maps = written(tmp_path, "a.tmx")
    with Desk.playing(main, reload=False) as desk:
        edit(maps / "gem.tx", 'width="2"', 'width="8"')
        desk.stage.reload()
        desk.frames()
        assert desk["first(gem).position.x"] == 6 and "F3" in desk.text
        desk.tap("f3")
        assert desk["first(gem).position.x"] == 9 and "F3" not in desk.text


def test_an_image_layer_comes_back_with_its_picture(tmp_path):
    main, maps = written(tmp_path, "a.tmx")
    edit(maps / "a.tmx", "</map>", '<imagelayer><image source="sky.png"/></imagelayer></map>')
    with Desk.playing(main) as desk:
        desk.until(lambda: desk.stage.sources._unwatched_since is None)
        (maps / "sky.png").write_bytes(png(8, 8))
        desk.until(lambda: ("image", "maps/sky.png") in desk.game.plan.assets)
