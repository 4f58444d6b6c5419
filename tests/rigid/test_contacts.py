"""Impacts, rays, and all that follows a body's turned shape."""

import pytest
from pytest import approx  # noqa: PT013

from support.drawn import sprites
from support.games import rule
from support.rigid import yard
from tomlplay import Canvas
from tomlplay.player.inspector.outlines import entity_at, paint_colliders

PLANK = """
vars.n = 0
prefabs.plank = { rigid = { fixed = true, angle = 45 }, position = [400, 300], collider.size = [200, 10] }
prefabs.dot = { collider.size = 6, velocity = [0, 0] }
scenes.play.spawn.plank = 1
"""
PLACES = [((460, 360), 1), ((480, 300), 0), ((460, 240), 0)]


def test_an_impact_gives_its_strength_speed_point_and_normal_once():
    more = "vars.seen = [[0]]" + rule(
        on="impact(ball, ground)", do="seen.append([strength, speed, point.x, point.y, normal.x, normal.y])"
    )
    game = yard("spawn(ball, position=[100, 540], velocity=[0, 300], rigid={mass: 2})", more).step(130)
    assert game["seen"][1:] == [approx([660, 330, 100, 560, 0, -1], rel=0.03)]


def test_with_one_prefab_each_side_hears_and_with_two_the_pair_does():
    more = "vars = { each = [], pairs = 0 }" + rule("a", on="impact(ball)", do="each.append(normal.x)")
    more += rule("b", on="impact(a=ball, b=ball)", do="pairs += 1")
    game = yard("spawn(ball, velocity=[600, 0])\nspawn(ball, position=[150, 400])", more).step(10)
    assert game["each"] == approx([-1, 1]) and game["pairs"] == 1


def test_a_resting_tower_has_no_impacts_and_a_falling_plank_slaps_the_ground():
    more = "vars.n = 0" + rule(on="impact(crate)", do="n += 1")
    assert yard("spawn(crate, count=10)", more).step(130)["n"] == 0
    game = yard("spawn(crate, position=[400, 470.9], collider={size: [10, 200]}, rigid={angle: 30})", more)
    assert game.step(20)["n"] == 0 and game.step(60)["n"] > 0


@pytest.mark.parametrize(("point", "hit"), PLACES)
def test_touches_clicks_and_the_inspector_follow_the_turned_shape(point, hit):
    more = PLANK + rule("a", on="touch(dot, plank)", do="n += 1") + rule("b", on="click(plank)", do="n += 10")
    game = yard(more=more).click(point).step(2)
    assert game["hovered(first(plank))"] == hit and bool(entity_at(game.world, point)) == hit
    assert game.do(f"spawn(dot, position={list(point)})").step(3)["n"] == 11 * hit


@pytest.mark.parametrize(("start", "hit"), [((300, 350), 1), ((250, 350), 0)])
def test_a_fast_shot_is_tested_along_its_path(start, hit):
    more = PLANK + rule(on="touch(dot, plank)", do="n += 1")
    game = yard(f"spawn(dot, position={list(start)}, velocity=[10800, 0])", more).step()
    assert game.do("first(dot).velocity = [0, 0]").step()["n"] == hit


def test_a_bounce_within_a_tick_is_a_touch_and_resting_is_one_overlap():
    more = "vars.n = 0" + rule(on="touch(ball, ground)", do="n += 1")
    assert yard("spawn(ball, position=[0, 548], velocity=[0, 900], rigid={bounce: 1})", more).step(9)["n"] == 1
    assert yard("spawn(ball, position=[0, 548])", more).step(130)["n"] == 1


def test_the_hollow_of_a_shape_is_not_part_of_it():
    more = PLANK.replace("angle = 45", "boxes = [[0, 0, 0.1, 1]], circles = [[0.9, 0.5, 1]]")
    game = yard(more=more)
    assert [game.point([x, 300]).step()["hovered(first(plank))"] for x in (310, 400, 480, 490)] == [1, 0, 1, 0]


def test_the_inspector_outlines_the_turned_shape():
    game, canvas = yard(more=PLANK + "scenes.play.spawn.ground = false"), Canvas((800, 600))
    paint_colliders(game.world, canvas)
    assert sorted(line["angle"] % 180 for line in sprites(canvas)) == approx([45, 45, 135, 135])


def test_a_dragged_body_is_stopped_by_solids_and_can_be_thrown():
    game = yard("spawn(crate, position=[400, 300], rigid={angle: 45})", "prefabs.crate.draggable = {}")
    game.point([425, 300]).press("mouse-left").step().point([225, 100]).step(30)
    assert game["first(crate).position"] == approx((200, 100), abs=0.5)
    assert game.point([225, 900]).step(40)["first(crate).position.y"] < 541
    game.point([225, 100]).step(30).point([265, 100]).step().release("mouse-left").step(5)
    assert game["first(crate).velocity.x"] > 300


def ray(game, start, end):
    return tuple(game[f"ray_{part}({start}, {end})"] for part in ("hits", "entity", "point", "normal"))


def test_a_ray_meets_the_first_body_solid_or_tile():
    tiles = "scenes.play.tilemap = { cell = 40, rows = '.u', legend.u.slope = [0, 1] }"
    game, root = yard("spawn(ball)", PLANK + tiles), 0.5**0.5
    assert ray(game, [450, 0], [450, 600]) == (True, 2, approx((450, 350 - 5 / root)), approx((root, -root)))
    assert ray(game, [0, 400], [200, 400]) == (True, 3, approx((90, 400)), approx((-1, 0)))
    assert ray(game, [100, 400], [100, 900]) == (True, 1, approx((100, 560)), approx((0, -1)))
    assert ray(game, [0, 20], [200, 20]) == (True, None, approx((60, 20)), approx((-root, -root)))
    assert ray(game, [0, 100], [200, 100]) == (False, None, (200, 100), (0, 0))
    assert ray(game, [9, 99], [9, 99]) == (False, None, (9, 99), (0, 0))


def test_a_rule_casts_rays_for_many_entities_and_acts_on_what_they_meet():
    do = "target = ray_entity(dot.position, dot.position + [0, 500])\nif is_a(target, crate):\n    destroy(target)"
    code = "spawn(crate, count=2)\nspawn(dot, count=100, position=[index * 100, 100])"
    assert yard(code, PLANK.replace("plank = 1", "plank = 0") + rule(each="dot", do=do)).step()[
        "[c.position.y > 530 for c in crate]"
    ] == [True]
