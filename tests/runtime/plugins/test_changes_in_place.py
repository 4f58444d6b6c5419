"""A field that a plugin changes in place changes the entities, however many tables its group covers."""

import numpy as np  # noqa: F401
import pytest

from tomlplay import Component, Fault, Group, Number, Phase, Position, World  # noqa: F401
from tomlplay.testing import play

GAME = """
prefabs.a = { heat = "{index + 1}", position = [0, 0], vars.hp = 1 }
prefabs.b = { extends = "a", heat = 9, velocity = [0, 0] }
scenes.play.spawn = { a = 2, b = 1 }
"""


class Heat(Component):
    value: Number = 0


def played(code, picked="", *, as_action=False):
    def change(world: World) -> None:
        group = eval(f"world.group(Heat){picked}")
        exec(code, globals() | {"world": world, "group": group, "heat": group.view(Heat)}, {})

    def plugin(app):
        app.add_component("heat", Heat)
        app.add_action("change", change) if as_action else app.add_system(Phase.LATE, change)

    game = play(GAME, plugins=[plugin])
    return game.do("change()") if as_action else game.step()


@pytest.mark.parametrize("as_action", [False, True])
@pytest.mark.parametrize(
    ("code", "heats"),
    [
        ("heat.value[heat.value > 1] = 0", [1, 0, 0]),
        ("heat.value[1:][0] = 7", [1, 7, 9]),
        ("np.add.at(heat.value, [0, 0, 2], 1)", [3, 2, 10]),
        ("np.minimum(heat.value, 2, out=heat.value)", [1, 2, 2]),
        ("held = heat.value; held += 1", [2, 3, 10]),
        ("heat.value[0] = 5; heat.value[1] = heat.value[0] + world.component(1, Heat).value", [5, 10, 9]),
        ("heat.value[0] = 5; world.component(1, Heat).value = 6", [6, 2, 9]),
        ("heat.value += 1", [2, 3, 10]),
        ("held = heat.value; held[0] = 5; heat.value = held * 2", [10, 4, 18]),
        ("held = heat.value; held[0] = np.nan; heat.value = np.nan_to_num(held, nan=1)", [1, 2, 9]),
        ("held = heat.value; held[0] = 5; group.view(Heat).value = held * 2", [10, 4, 18]),
        ("held = heat.value; heat.value = 0; heat.value[0] = held[2]", [9, 0, 0]),
        ("heat.value.copy()[0] = 5; group.ids[0] = 5", [1, 2, 9]),
        ("group[np.array([0, 0, 2])].view(Heat).value += 1", [2, 2, 10]),
    ],
)
def test_a_change_lands_in_order(code, heats, as_action):
    assert played(code, ".by_id()", as_action=as_action)["[it.heat for it in a]"] == heats


@pytest.mark.parametrize("picked", ["", "[1:]", ".within((0, 0), 5)"])
def test_vectors_and_vars_of_any_group(picked):
    game = played("hot = heat.value > 5; group.view(Position).y[hot] = 4; group.var('hp')[hot] = 3", picked)
    assert game["[it.position.y + it.hp for it in a]"] == [1, 1, 7]


def test_a_vectorized_action_that_takes_no_world():
    def cool(things: Group) -> None:
        things.view(Heat).value[-1] = 0

    def plugin(app):
        app.add_component("heat", Heat)
        app.add_action("cool", cool, vectorized=True)

    assert play(GAME, plugins=[plugin]).do("cool(first(b))")["first(b).heat"] == 0


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("heat.value[0] = np.inf", "NaN or infinity in Heat"),
        ("group[np.array([0, 0])].view(Heat).value[0] = 4", "a group that has an entity twice"),
    ],
)
def test_a_change_that_cannot_land_is_a_fault(code, said):
    with pytest.raises(Fault, match=said):
        played(code)
