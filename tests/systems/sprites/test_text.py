from functools import partial

import numpy as np
import pytest

from tomlplay.frontends.desktop.offscreen import Offscreen
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.player.reload.reloading import continue_in
from tomlplay.runtime.game import Game
from tomlplay.testing import Played, faults, load, play

GAME = """
prefabs.plain = { position = [100, 100], sprite.size = 90 }
prefabs.card = { position = [100, 100], vars.cost = 3, sprite = { size = 90, text = "Deal {self.cost} damage" } }
[scenes.play]
"""


def test_it_is_text_on_screen_while_the_sprite_can_be_seen():
    game = play(GAME + "spawn = { card = 1, plain = 1 }")
    assert game.state["text"] == ["Deal 3 damage"]
    for change in "sprite.visible = false", "sprite.opacity = 0", "sprite.text = ''", "position.x = -500":
        assert play(GAME + "spawn.card = 1").do(f"first(card).{change}").text == []


def test_text_that_straddles_a_seamless_edge_is_drawn_twice_and_counted_once():
    game = play(GAME + 'spawn.card = { count = 2, position = [1, 300], edges = "seamless" }')
    assert (len(game.canvas().drawings[-1].in_field[0].words), game.text) == (4, ["Deal 3 damage"] * 2)


def test_a_word_too_long_for_its_sprite_overflows_whole():
    game = play(GAME + "spawn.card.sprite.text = 'a b Incomprehensible'")
    (words,) = game.canvas().drawings[-1].in_field[0].words
    assert words.lines == ["a b", "Incomprehensible"]


@pytest.mark.parametrize(
    "giving",
    [
        "spawn.plain.sprite.text = 'Hi'",
        """rules.make = { on = "start", do = "spawn(plain, sprite={text: 'Hi'})" }""",
        """spawn.plain = 1\nrules.name = { on = "start", each = "plain", do = "plain.sprite.text += 'Hi'" }""",
    ],
)
def test_a_sprite_whose_prefab_has_no_text_can_be_given_some(giving):
    game, copy = play(GAME + giving), play(GAME + giving)
    restore(copy.game, take(game.do("spawn(card)").game))
    assert copy.text == game.text == ["Hi", "Deal 3 damage"]


def test_a_sprite_without_text_holds_nothing_for_it():
    tables = take(play(GAME + "spawn = { plain = 1, card = 1 }").game)["scenes"][0]["tables"]
    assert [any("text" in key or "font" in key for key in table["fields"]) for table in tables] == [False, True]


@pytest.mark.parametrize(("key", "said"), [("txet = 'a'", "'text'"), ("font_size = 0", "sprite.font_size must be")])
def test_a_mistake_is_reported_once(key, said):
    (fault,) = faults(GAME.replace("size = 90, text", f"size = 90, {key}, text") + "spawn.card = 1")
    assert said in fault.message + fault.hint


def test_a_batch_with_no_text_can_lie_beside_one_with_some():
    game = play(GAME + "spawn = { plain = { count = 1100, sprite.layer = -1, velocity = [0, 0] }, card = 1 }")
    assert game.text == ["Deal 3 damage"]


def test_a_live_reload_adds_changes_and_removes_it():
    game = play(GAME + "spawn.plain = 1").step()
    for written, shown in (', sprite.text = "a"', ["a"]), (', sprite.text = "b"', ["b"]), ("", []):
        edited = load(GAME.replace("sprite.size = 90", f"sprite.size = 90{written}") + "spawn.plain = 1")
        game = Played(continue_in(game.game, partial(Game, edited, enter=False)))
        assert (game.text, game.tick) == (shown, 1)


def ink(spawn, *changes):
    """The columns and rows of the pixels of red letters."""
    game = play(f"{GAME}spawn = {{ {spawn} }}", sets=['prefabs.card.sprite.text_color="#ff0000"', *changes])
    with Offscreen(game.game.plan.find_asset) as screen:
        pixels = np.asarray(screen.render(game.canvas())).astype(int)
    return np.nonzero(pixels[..., 0] - pixels[..., 1] > 128)[::-1]


@pytest.mark.usefixtures("headless_gl")
def test_letters_are_layered_turned_and_scaled_with_their_sprite():
    word = 'prefabs.card.sprite.text="HHHHH"'
    x, y = ink("plain = 1, card = 1", word)
    assert (x.mean(), y.mean()) == pytest.approx((100, 100), abs=3)
    assert not len(ink("card = 1, plain = 1", word)[0])
    turned_x, turned_y = ink("card = 1", word, "prefabs.card.sprite.angle=90", "prefabs.card.sprite.scale=2")
    assert (np.ptp(turned_x), np.ptp(turned_y)) == pytest.approx((2 * np.ptp(y), 2 * np.ptp(x)), abs=4)
