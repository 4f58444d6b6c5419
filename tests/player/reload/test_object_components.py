"""A plugin's objects in a window: the inspector, rewinding, saves and live reload."""

import pytest

from support.stages import Desk, edit

PLUGIN = """
from dataclasses import dataclass, field
import esper
from tomlplay import Phase, Position

@dataclass
class Satchel:
    items: list[str] = field(default_factory=list)
    coins: int = 0

class Gathering(esper.Processor):
    def process(self, world):
        if world.tick == 20:
            esper.component_for_entity(1, Satchel).items.append("gem")
            esper.create_entity(Position(50, 60), Satchel(["pin"]))

def plugin(app):
    app.add_component("satchel", Satchel)
    app.add_system(Phase.LATE, Gathering())
"""
GAME = """
game.plugins = ["gathering.py"]
prefabs.mule = { position = [200, 300], satchel = { items = ["rope"], coins = 3 }, sprite = { shape = "box" } }
scenes.play.spawn.mule = 1
"""


@pytest.fixture
def desk(tmp_path):
    (tmp_path / "gathering.py").write_text(PLUGIN)
    (tmp_path / "game.toml").write_text(GAME)
    with Desk.playing(tmp_path, allow_plugins=True) as desk:
        desk.frames(30)
        yield desk


def held(desk):
    world = desk.game.world
    return [vars(satchel) for _, (satchel,) in world.entities(world.game.app.components["satchel"])]


GATHERED = [{"items": ["rope", "gem"], "coins": 3}, {"items": ["pin"], "coins": 0}]


def test_the_inspector_shows_their_lists_and_changes_their_numbers(desk):
    desk.tap("f1")
    desk.click("Entities")
    desk.click("(no prefab)")
    assert "satchel.items pin" in desk.text
    desk.click((200, 300))
    assert "satchel.items rope, gem" in desk.text
    desk.click("3")
    desk.stage.text("8")
    desk.tap("enter")
    assert repr(held(desk)[0]["coins"]) == "8"


def test_rewinding_and_loading_bring_them_back(desk):
    desk.tap("f5")
    desk.stage.running.timeline.rewind(20)
    assert held(desk) == [{"items": ["rope"], "coins": 3}]
    desk.tap("f9")
    assert held(desk) == GATHERED


def test_a_reload_keeps_them_and_follows_edits(desk, tmp_path):
    edit(tmp_path / "game.toml", "coins = 3", "coins = 5")
    desk.until(lambda: held(desk)[0]["coins"] == 5)
    assert held(desk) == [GATHERED[0] | {"coins": 5}, GATHERED[1]]
    (tmp_path / "gathering.py").write_text(PLUGIN.replace("Satchel", "Sack").replace("= 0", "= 0\n    size: float = 2"))
    desk.until(lambda: "size" in held(desk)[0])
    assert held(desk) == [GATHERED[0] | {"coins": 5, "size": 2}, GATHERED[1] | {"size": 2}]


def test_a_component_that_is_cut_and_pasted_back_has_what_it_had(desk, tmp_path):
    satchel = 'satchel = { items = ["rope"], coins = 3 }, '
    edit(tmp_path / "game.toml", satchel, "")
    desk.until(lambda: len(held(desk)) == 1)
    edit(tmp_path / "game.toml", "sprite =", f"{satchel}sprite =")
    desk.until(lambda: len(held(desk)) == 2)
    assert held(desk) == GATHERED
