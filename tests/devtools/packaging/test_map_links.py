"""An editor knows nothing of the engine's own folders: it follows each link from where the file lies."""

import json
import re
from pathlib import Path

import pytest

from support import ROOT
from support.pages import call


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_tileset_of_a_copied_game_points_to_the_copy_s_own_picture():
    assert call("new", "fox", "--from", "platformer")[0] == 0
    (link,) = re.findall('source="(.*?)"', Path("fox/tiles.tsx").read_text())
    assert link == "platformer/tiles.png"
    assert Path("fox", link).read_bytes() == (ROOT / "assets" / link).read_bytes()


def test_a_lone_game_s_copy_has_all_that_its_maps_lead_to():
    bundled = "../../games/platformer/tiles.tsx"
    files = {
        "one.toml": 'scenes.a.tilemap.file = "maps/a.tmj"\nscenes.b.tilemap.file = "b.ldtk"',
        "maps/a.tmj": json.dumps({"tilewidth": 1, "tilesets": [{"source": bundled}, {"source": "R&D.tsx"}]}),
        "maps/R&D.tsx": '<tileset><image source="..\\R&amp;D.png"/><image source="../../secret.png"/></tileset>',
        "b.ldtk": json.dumps({"levels": [{"pxWid": 1, "externalRelPath": "b/cave.ldtkl"}]}),
        **dict.fromkeys(["R&D.png", "b/cave.ldtkl", "unused.png", "../secret.png"], ""),
    }
    for name, text in files.items():
        (path := Path("old", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert call("new", "copy", "--from", "old/one.toml")[0] == 0
    copied = {path.relative_to("copy").as_posix() for path in Path("copy").rglob("[!.]*.*")}
    assert copied == {
        *("game.toml", "maps/a.tmj", "maps/R&D.tsx", "R&D.png", "b.ldtk", "b/cave.ldtkl"),
        *("platformer/tiles.tsx", "platformer/tiles.png"),
    }
    assert json.loads(Path("copy/maps/a.tmj").read_text())["tilesets"][0]["source"] == "../platformer/tiles.tsx"
    assert 'source="tiles.png"' in Path("copy/platformer/tiles.tsx").read_text()
