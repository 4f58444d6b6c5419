import pytest

from tomlplay import Fault, hooks
from tomlplay.devtools.sim.random_player import RandomPlayer
from tomlplay.player.inspector.outlines import entity_at
from tomlplay.testing import play

BARE = """
game = { title = "Bare", without = ["ui", "sound", "sprites"] }
prefabs.dot.position = [50, 60]
scenes.play.spawn.dot = 1
scenes.play.rules.clicked = { on = "press(go)", do = "first(dot).position = pointer" }
input.go = ["mouse-left"]
"""


def buttons(app):
    app.add_hook(hooks.find_button, lambda world, text: (len(text), 7))


def test_a_game_without_the_built_in_plugins_gets_the_defaults():
    game = play(BARE)
    assert (hooks.window_title(game.world), hooks.wanted_music(game.world)) == ("Bare", None)
    assert entity_at(game.world, (50, 60)) == 1
    with pytest.raises(Fault, match="shows no button that reads 'Go'"):
        game.click("Go")


def test_the_random_player_needs_no_widgets():
    game, player = play(BARE), RandomPlayer(1)
    assert any(event.key == "mouse-left" for _ in range(600) for event in player.act(game.game))


def test_a_plugin_takes_the_place_of_a_built_in_one():
    assert play(BARE, plugins=[buttons]).click("Start").step()["first(dot).position"] == (5, 7)


def test_two_plugins_cannot_have_one_hook():
    with pytest.raises(Fault, match="'ui' and 'buttons' both add the hook 'find_button'") as caught:
        play("[scenes.play]", plugins=[buttons])
    assert 'game.without = ["ui"]' in caught.value.hint


def test_an_exception_in_a_hook_names_the_plugin():
    def broken(app):
        app.add_hook(hooks.window_title, lambda world: 1 / 0)

    with pytest.raises(Fault, match=r"'broken' failed while answering the hook 'window_title': ZeroDivisionError"):
        hooks.window_title(play(BARE, plugins=[broken]).world)


def test_a_plugin_can_have_a_hook_of_its_own():
    @hooks.Hook
    def price(world, item):
        return 1

    def dear(app):
        app.add_hook(price, lambda world, item: len(item))

    assert [price(play(BARE, plugins=plugins).world, "gem") for plugins in ([], [dear])] == [1, 3]
