from functools import partial

import pytest

from tomlplay.player.reload.reloading import continue_in
from tomlplay.runtime.game import Game
from tomlplay.testing import Played, faults, load, play

GAME = """
vars = { shown = 0, title = "a" }
prefabs.foe.vars = { hp = 0, home = [0, 0] }
[scenes.play]
vars.aim = [0, 0]
spawn.foe = 20
"""


def starting(do):
    return f'{GAME}rules.begin = {{ on = "start", each = "foe", do = "{do}" }}'


@pytest.mark.parametrize(
    ("var", "goal", "halfway", "last"),
    [
        ("shown", "foe.id", 10, 20),
        ("aim", "[10, -4]", (5, -2), (10, -4)),
        ("foe.hp", "8 * foe.id", 4, 8),
        ("foe.home", "[foe.id, 6]", (0.5, 3), (1, 6)),
    ],
)
def test_a_var_goes_smoothly_to_its_goal(var, goal, halfway, last):
    game = play(starting(f"tween({var}, to={goal}, duration=1, ease='linear')"))
    read = var.replace("foe", "first(foe)")
    assert game.step(29)[read] == pytest.approx(halfway)
    assert game.step(40)[read] == last
    assert game.do(f"{read} *= 0").step()[read] in (0, (0, 0))


def test_a_delay_and_an_end_hold_for_vars():
    game = play(starting("tween(foe.hp, to=1, delay=1, end='destroy'); tween(shown, to=1, delay=1, end='return')"))
    assert (game.step(50)["shown"], game["first(foe).hp"]) == (0, 0)
    assert (game.step(27)["shown"], game["count(foe)"]) == (1, 0)
    assert game.step(30)["shown"] == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("tween(title, to=1)", "holds a number or a vector"),
        ("tween(foe, to=1)", "holds a number or a vector"),
        ("tween(foe.home.x, to=1)", "holds a number or a vector"),
        ("tween(shown, to=[1, 2])", "must be a number"),
        ("tween(scale=2)", "needs a value for 'entity'"),
    ],
)
def test_mistakes_are_found_on_loading(call, message):
    (fault,) = faults(starting(call))
    assert message in fault.message


@pytest.mark.parametrize(("edit", "expected"), [("0", 6), ("'text'", "text"), ("[1, 2]", (1, 2)), ("[1]", [1])])
def test_after_a_live_reload_it_goes_on_if_its_var_still_suits(edit, expected):
    game = play(GAME).do("tween(shown, to=6); tween(first(foe).hp, to=6)").step(3)
    edited = load(GAME.replace("shown = 0", f"shown = {edit}").replace("hp = 0", f"hp = {edit}"))
    game = Played(continue_in(game.game, partial(Game, edited, enter=False))).step(30)
    assert game["shown"] == game["first(foe).hp"] == expected
