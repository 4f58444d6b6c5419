import pytest

from tomlplay import Fault, Position
from tomlplay.systems.attach import Attach
from tomlplay.testing import play

GAME = """
[prefabs.cart]
position = [100, 100]
velocity = [60, 0]
sprite = { shape = "box" }
[prefabs.part]
attach = { offset = [10, 0] }
sprite = { shape = "box" }
[prefabs.plain]
position = [90, 70]
[scenes.play.spawn]
part = 3
cart = 1
plain = 1
[scenes.play.rules.chain]  # each part hangs on a younger entity, so the order of storage is the wrong one
on = "start"
each = ["child=part", "parent=part"]
when = "parent.id == child.id + 1"
do = "child.attach.to = parent"
[scenes.play.rules.hitch]
on = "start"
each = ["part", "cart"]
when = "part.id == 3"
do = "part.attach.to = cart"
"""


def places(game):
    return [tuple(part["position"]) for part in game.entities("part")]


def test_a_chain_follows_within_the_same_tick():
    assert places(play(GAME).step()) == [(131, 100), (121, 100), (111, 100)]


def test_what_a_start_rule_attaches_is_in_place_before_the_first_tick():
    assert places(play(GAME)) == [(130, 100), (120, 100), (110, 100)]


def test_turning_adds_up_along_a_chain():
    game = play(GAME, sets=["prefabs.part.attach.turns=true", "prefabs.part.attach.angle=90"])
    game.do("first(cart).sprite.angle = 90").step()
    assert places(game) == [(91, 100), (91, 110), (101, 110)]
    assert game["first(part).sprite.angle"] == 360


def test_a_whole_chain_goes_with_its_root_in_one_tick():
    assert play(GAME).do("destroy(first(cart))").step()["count(part)"] == 0


def test_an_orphan_that_stays_keeps_its_own_children():
    game = play(GAME).step().do("first(p for p in part if p.id == 2).attach.orphan = 'stay'\ndestroy(first(cart))")
    assert places(game.step(2)) == [(131, 100), (121, 100)]
    assert game["sum(attached(p) for p in part)"] == 1


def test_attach_keeps_the_present_offset_and_detach_lets_go():
    game = play(GAME).do("attach(first(plain), first(cart))").step(5)
    assert game["first(plain).position"] == (95, 70)
    assert game.do("attach(first(plain), first(cart), [0, 1])").step()["first(plain).position"] == (106, 101)
    assert game.do("detach(first(plain))").step(5)["first(plain).position"] == (106, 101)
    assert not game["attached(first(plain))"]
    assert tuple(game.world.component(5, Position).moved) == (0, 0)


def test_a_ring_is_a_fault():
    with pytest.raises(Fault, match="attached to itself"):
        play(GAME).do("attach(first(cart), first(part))").step()


def test_a_very_long_chain():
    game = play("""
        [prefabs.link]
        attach = { offset = [1, 0] }
        [scenes.play.spawn]
        link = 5000""")
    links = game.world.group("link")
    links.view(Attach).to = links.ids - 1
    assert game.step()["max(each.position.x for each in link)"] == 4999
