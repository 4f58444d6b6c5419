import pytest
from pytest import approx  # noqa: PT013

from support.games import rule
from support.rigid import yard

HEIGHTS = "[c.position.y for c in crate]"
WEDGE = "rigid.polygon = [[0, 1], [0, 0], [1, 1]]"


def tilemap(rows, cell=40):
    legend = "{ '#'.solid = true, '-'.one_way = true, d.slope = [1, 0] }"
    return f"[scenes.play]\nspawn.ground = false\ntilemap = {{ cell = {cell}, rows = '''{rows}''', legend = {legend} }}"


def test_a_tower_of_ten_stands_still():
    game = yard("spawn(crate, count=10)").step(120)
    settled = game["[c.position for c in crate]"]
    assert settled == [approx((400, 540 - 40 * level), abs=0.3) for level in range(10)]
    assert game.step(300)["[c.position for c in crate]"] == settled


def test_a_ball_knocks_down_a_tower_that_has_gone_to_sleep():
    game = yard("spawn(crate, count=10)").step(70).do("spawn(ball, velocity=[900, 0], rigid={mass: 5})").step(200)
    assert min(game[HEIGHTS]) > 400 and game["max(abs(c.sprite.angle) for c in crate)"] > 45
    assert game["all(c.sprite.angle == c.rigid.angle for c in crate)"]


@pytest.mark.parametrize(
    "code",
    [
        "destroy(first(ground))",
        "first(ground).solid = false",
        "first(ground).velocity.y = 200",
        "first(ground).position.y += 300",
        "destroy(first(crate))",
        "first(crate).position.x = 0",
        "first(crate).collider.size = 2",
    ],
)
def test_a_sleeping_pile_falls_when_its_support_goes(code):
    game = yard("spawn(crate, count=3)", "prefabs.ground.velocity = [0, 0]").step(70)
    assert game.do(code).step(30)[HEIGHTS][-1] > 490


@pytest.mark.parametrize("code", ["c.velocity.y = -300", "c.acceleration = [0, -900]", "apply_impulse(c, [0, -300])"])
def test_a_sleeping_body_can_be_lifted(code):
    assert yard("spawn(crate)").step(70).do(f"c = first(crate)\n{code}").step(20)[HEIGHTS][0] < 500


def test_a_slow_lift_takes_down_what_rests_on_it():
    game = yard("spawn(crate)", "prefabs.ground.velocity = [0, 1]").step(240)
    assert game[HEIGHTS] == approx([544], abs=0.1)


def test_a_free_body_moves_once_by_its_velocity_and_acceleration():
    game = yard("spawn(ball, position=[0, 0], velocity=[120, 0], rigid={spin: 90})").step(30)
    assert game["first(ball).position"] == approx((60, 112.5), abs=1)
    assert game["first(ball).velocity"] == approx((120, 450)) and game["first(ball).rigid.angle"] == approx(45)


@pytest.mark.parametrize("floor", ["", "prefabs.ground.rigid.fixed = true", "scenes.play.spawn.crate = 1"])
def test_the_higher_bounce_counts(floor):
    game = yard("spawn(ball, position=[400, 480], velocity=[0, 400], acceleration=[0, 0], rigid={bounce: 0.5})", floor)
    assert game.step(15)["first(ball).velocity.y"] == approx(-200, rel=0.3 if "crate" in floor else 0.01)


@pytest.mark.parametrize(("friction", "distance"), [(0, 300), (0.5, 100)])
def test_friction_stops_a_slide(friction, distance):
    game = yard(f"spawn(crate, velocity=[300, 0], rigid={{friction: {friction}}})").step(60)
    assert game["first(crate).position.x"] == approx(400 + distance, abs=2)


@pytest.mark.parametrize("speed", [900, 5000, 90_000])
@pytest.mark.parametrize("wall", ["prefabs.ground = { position = [400, 300], collider.size = [2, 600] }", "tiles"])
def test_a_thin_wall_stops_a_body_at_any_speed(speed, wall):
    wall = tilemap("\n".join(["." * 50 + "#"] * 60), 8) if wall == "tiles" else wall
    game = yard(f"spawn(ball, velocity=[{speed}, 0], acceleration=[0, 0], collider={{size: 6}})", wall).step(40)
    assert 390 < game["first(ball).position.x"] < 398


@pytest.mark.parametrize(
    "wall",
    [
        "prefabs.ground = { position = [400, 300], collider.size = [2, 600] }",
        "prefabs.ground = { position = [400, 300], collider.size = [600, 2], rigid = { fixed = true, angle = 90 } }",
        "scenes.play.size = [399, 600]\nprefabs.ball.edges = 'clamp'",
        "tiles",
    ],
)
def test_a_volley_is_stopped_as_one_shot_is(wall):
    wall = tilemap("\n".join(["." * 50 + "#"] * 60), 8) if wall == "tiles" else wall
    shot = "spawn(ball, position=[100, 40 + 20 * row], velocity=[9000, 0], acceleration=[0, 0], collider={size: 6})"
    game = yard(f"for row in range(20):\n    {shot}", wall).step(40)
    assert game["count(b for b in ball if 390 < b.position.x < 398)"] == 20


def test_a_fixed_body_ignores_blows_and_acceleration_but_moves_by_its_velocity():
    game = yard("spawn(crate, velocity=[0, -60], rigid={fixed: true, spin: 30})").do(
        "spawn(ball, position=[300, 520], velocity=[900, 0])"
    )
    assert game.step(60)["[first(crate).position, [first(crate).sprite.angle, 0]]"] == [(400, 480), (30, 0)]
    assert game["first(ball).velocity.x"] < 300


def test_a_body_that_a_rule_fixes_stops_and_falls_again_when_freed():
    game = yard("spawn(ball)").step(10).do("first(ball).rigid.fixed = true")
    height = game["first(ball).position.y"]
    assert game.step(10)["first(ball).position.y"] == height
    assert game.do("first(ball).rigid.fixed = false").step(60)["first(ball).position.y"] == approx(550, abs=0.2)


def test_a_moving_solid_carries_what_rests_on_it():
    game = yard("spawn(crate)\ntween(first(ground), duration=1, position=[460, 520], ease='in-out')").step(70)
    assert game["first(crate).position"] == approx((460, 480), abs=4)


def test_a_body_that_is_steered_into_a_wall_stays_out_of_it():
    more = rule(each="crate", do="crate.velocity.x = 400") + "[prefabs.crate]\nrigid.turns = false"
    game = yard("spawn(crate)\nspawn(ground, position=[520, 300], collider={size: [40, 600]})", more).step(60)
    assert game["first(crate).position.x"] == approx(480, abs=0.2) and game["first(crate).rigid.angle"] == 0


def test_either_angle_turns_the_body():
    game = yard("spawn(crate, position=[0, 0], sprite={angle: 30})\nspawn(crate, position=[99, 0], rigid={angle: 20})")
    assert game.step()["[[c.sprite.angle, c.rigid.angle] for c in crate]"] == [approx((30, 30)), approx((20, 20))]


def test_a_ball_rolls_down_a_polygon_and_rests_in_a_concave_one():
    cup = "[[0, 0], [0.1, 0], [0.1, 0.9], [0.9, 0.9], [0.9, 0], [1, 0], [1, 1], [0, 1]]"
    more = f"""
    prefabs.ramp = {{ rigid.fixed = true, {WEDGE}, collider.size = [100, 50], position = [100, 400] }}
    prefabs.cup = {{ extends = "crate", rigid.polygon = {cup}, collider.size = 100, position = [200, 510] }}
    scenes.play.spawn = {{ ramp = 1, cup = 1 }}
    """
    game = yard("spawn(ball, position=[120, 390])", more).step(150)
    assert abs(game["first(ball).position.x - first(cup).position.x"]) < 31 and game[
        "first(ball).position.y"
    ] == approx(540, abs=0.5)


def test_a_compound_body_tips_towards_its_weight():
    hammer = "rigid = { boxes = [[0.45, 0, 0.1, 1]], circles = [[0.8, 0.15, 0.3]] }"
    more = f"prefabs.crate = {{ {hammer}, collider.size = 100, position = [400, 510] }}"
    assert yard("spawn(crate)", more).step(90)["first(crate).rigid.angle"] > 45


def test_tiles_stop_bodies_with_their_shapes_and_follow_set_tile():
    game = yard(
        "spawn(crate, position=[220, 20])\nspawn(ball, position=[10, 10])", tilemap("....#..\nd...#..\n#######")
    )
    assert game.step(70)["first(crate).position"] == approx((220, 60), abs=0.2)
    assert game.step(40)["first(ball).position"] == approx((150, 70), abs=8)
    game.do("destroy(first(ball))").step(75)
    assert game.do("set_tile([220, 100], '')\nset_tile([260, 100], '')").step(60)["first(crate).position.y"] > 200


def test_a_box_slides_over_the_seams_of_a_long_floor():
    game = yard(
        "spawn(crate, position=[30, 20], velocity=[600, 0], rigid={friction: 0})", tilemap(f"{'.' * 99}\n{'#' * 99}")
    )
    assert game.step(150)["first(crate).position"] == approx((1530, 20), abs=3)


@pytest.mark.parametrize("tiles", [False, True])
def test_a_one_way_platform_is_passed_from_below_and_landed_on(tiles):
    thin = "prefabs.ground = { one_way = true, position = [100, 60], collider.size = [200, 40] }"
    game = yard("spawn(ball, position=[100, 150], velocity=[0, -550])", tilemap("....\n----") if tiles else thin)
    assert game.step(130)["first(ball).position.y"] == approx(30, abs=0.2)


def test_edges_are_walls_for_the_turned_shape():
    more = (
        "prefabs.crate = { edges = 'clamp', collider.size = [20, 200], rigid.angle = 90 }\nprefabs.ground.solid = false"
    )
    assert yard("spawn(crate)", more).step(50)["first(crate).position"] == approx((400, 590), abs=0.3)
    game = yard("spawn(ball, velocity=[-300, 0], acceleration=[0, 0])", "prefabs.ball.edges = 'bounce'")
    assert game.step(30)["first(ball).velocity.x"] == approx(300)


def test_an_impulse_changes_speed_and_spin_at_once():
    game = yard("spawn(crate, rigid={mass: 2})\napply_impulse(first(crate), [100, 0], at=[400, 530])")
    inertia = 2 * (40**2 + 40**2) / 12
    assert game["first(crate).velocity"] == (50, 0)
    assert game["first(crate).rigid.spin"] == approx(100 * 10 / inertia * 57.29578)


def test_a_force_and_a_torque_last_one_tick():
    more = rule(each="ball", when="time < 0.5", do=["apply_force(ball, [0, -1800])", "apply_torque(ball, 100)"])
    game = yard("spawn(ball, rigid={mass: 2})", more).step(29)
    assert game["first(ball).position"] == approx((100, 400))
    assert game["first(ball).rigid.spin"] == approx(100 / (2 * 50) * 29 / 60 * 57.29578)
    assert game.step(10)["first(ball).velocity.y"] > 100


def test_a_body_falls_for_ever_with_no_fault():
    game = yard("spawn(ball, position=[0, 1e9], velocity=[0, 99_990])").step(5)
    assert game["first(ball).velocity.y"] == approx(100_000, abs=20)
