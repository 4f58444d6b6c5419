"""What is added to the engine, or to a plugin, leaves earlier plugins and saves as they were."""

from typing import Annotated

from tomlplay import Component, Flag, Matches, Number
from tomlplay.fields import SPARSE
from tomlplay.persistence.snapshots.hashing import digest
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.testing import play

LAMPS = "prefabs.lamp.glow.power = 3\nscenes.play.spawn.lamp = 2"


class OldGlow(Component):
    power: Number = 1


class NewGlow(OldGlow):
    lit: Annotated[Flag, SPARSE] = False


def lamps(glow):
    return play(LAMPS, plugins=[lambda app: app.add_component("glow", glow)])


def test_a_plugin_takes_over_a_name_that_came_after_the_release():
    def plugin(app):
        app.add_trigger("crush", lambda call: lambda world: Matches(1, []))

    text = "vars.n = 0\nscenes.play.rules.count = { on = 'crush()', do = 'n += 1' }"
    assert play(text, plugins=[plugin]).step(3)["n"] == 3


def test_a_sparse_field_is_no_part_of_the_hash_until_it_is_set():
    old, new = digest(take(lamps(OldGlow).game)), lamps(NewGlow)
    assert digest(take(new.game)) == old
    assert digest(take(new.do("first(lamp).glow.lit = true").game)) != old


def test_a_sparse_field_is_restored_whether_set_or_not():
    game = lamps(NewGlow)
    dark = take(game.game)
    lit = take(game.do("first(lamp).glow.lit = true").game)
    for snapshot, expected in (dark, [False, False]), (lit, [True, False]):
        restore(game.game, snapshot)
        assert game["[each.glow.lit for each in lamp]"] == expected


def test_a_system_knows_the_seed():
    assert play("[scenes.play]", seed=41).world.seed == 41


def test_a_component_that_takes_over_a_name_is_saved_under_it():
    game = play(LAMPS.replace("glow", "keep"), plugins=[lambda app: app.add_component("keep", OldGlow)])
    assert game.game.plan.app.stored_names[OldGlow] == "Keep"
    restore(game.game, take(game.game))
    assert game["[each.keep.power for each in lamp]"] == [3, 3]
