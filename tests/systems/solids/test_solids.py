import random

import pytest

from tomlplay.systems.collider import shapes_of
from tomlplay.testing import faults, play

GAME = """
[vars]
hits = 0
last_normal = [0, 0]
last_impact = 0
last_tile = ""
[prefabs.block]
solid = true
velocity = [0, 0]
collider = { size = 32 }
[prefabs.ledge]
one_way = true
velocity = [0, 0]
collider = { size = [96, 16] }
[prefabs.mover]
body = {}
collider = { size = 20 }
[prefabs.ball]
extends = "mover"
body.bounce = 1
[prefabs.walker]
extends = "mover"
acceleration = [0, 1800]
[prefabs.crate]
extends = "walker"
solid = true
[scenes.play.rules.note]
on = "hit(mover)"
do = ["hits += 1", "last_normal = normal", "last_impact = impact", "last_tile = tile"]
[scenes.play.tilemap]
"""
LEGENDS = {
    "tiles": 'legend = { "#" = { solid = true, name = "wall" }, "-" = { one_way = true } }',
    "entities": 'legend = { "#" = { spawn = "block" }, "-" = { spawn = "slab" } }\n'
    "[prefabs.slab]\none_way = true\ncollider = { size = 32 }",
}
ROOM = "##########\n" + "#........#\n" * 4 + "##########"  # the inside runs from (32, 32) to (288, 160)
AT, VELOCITY = "first(mover).position", "first(mover).velocity"


@pytest.fixture(params=LEGENDS)
def build(request):
    """Makes a game whose walls are tiles, and then one whose walls are entities."""
    return lambda rows, more="": play(f"{GAME}rows = '''\n{rows}'''\n{LEGENDS[request.param]}\n{more}")


def empty(more=""):
    return play(GAME + more)


def test_a_body_lands_rests_and_reports_one_hit(build):
    game = build(ROOM).do("spawn(walker, position=[100, 50])").step()
    assert not game["first(mover).body.grounded"]
    game.step(60)
    assert (game[AT], game[VELOCITY], game["first(mover).body.grounded"]) == ((100, 150), (0, 0), True)
    assert (game["hits"], game["last_normal"]) == (1, (0, -1))
    assert game["last_impact"] == pytest.approx(600, abs=30)


@pytest.mark.parametrize("speed", [60, 120, 123.456, 1320])
@pytest.mark.parametrize(("y", "pull"), [(150, 1800), (42, -1800)])
def test_nothing_snags_on_the_seams_of_a_floor_or_a_ceiling(build, speed, y, pull):
    game = build(ROOM).do(f"spawn(walker, position=[42, {y}], velocity=[{speed}, 0], acceleration=[0, {pull}])")
    ticks = int(230 / speed * 60)
    assert game.step(ticks)[AT] == pytest.approx((42 + speed * ticks / 60, y))


def test_a_body_pressed_to_a_wall_slides_down_it(build):
    game = build(ROOM).do("spawn(mover, position=[278, 42], velocity=[0, 60], acceleration=[9000, 0])").step(100)
    assert game[AT] == (278, 142)
    assert game["first(mover).body.blocked"] == (1, 0)


@pytest.mark.parametrize("x", [96, 86, 106, 86 + 1e-7, 106 - 1e-9, 90.1])
@pytest.mark.parametrize("across", [0, 180, -180, 7])
def test_a_ball_bounces_once_at_a_seam(build, x, across):
    game = build(ROOM).do(f"spawn(ball, position=[{x - across / 6}, 72], velocity=[{across}, -180])").step(14)
    assert (game[VELOCITY], game["hits"], game["last_normal"]) == ((across, 180), 1, (0, 1))
    assert game[AT] == pytest.approx((x + across / 15, 54))


def test_at_a_seam_the_brick_that_is_hit_is_the_one_with_more_of_the_ball():
    game = empty('[scenes.play.rules.smash]\non = "hit(ball, block)"\ndo = "destroy(block)"')
    game.do("spawn(block, count=2, position=[16 + 32 * index, 0])\nspawn(ball, position=[33, 50], velocity=[0, -600])")
    assert [block["position"] for block in game.step(9).entities("block")] == [[16, 0]]


def test_a_ball_comes_straight_back_out_of_a_corner(build):
    game = build(ROOM).do("spawn(ball, position=[62, 62], velocity=[-600, -600])").step(4)
    assert (game[AT], game[VELOCITY]) == ((62, 62), (600, 600))


@pytest.mark.parametrize("speed", [300, 5e3, 1e6, 1e12, 1e100])
def test_no_speed_takes_a_body_out_of_a_room(build, speed):
    game = build(ROOM)
    for prefab in "ball", "mover":
        game.do(f"spawn({prefab}, count=40, position=[160, 96], velocity=polar({speed}, 9 * index))")
    for _ in range(8):
        inside = "abs(m.position.x - 160) <= 118.00001 and abs(m.position.y - 96) <= 54.00001"
        assert game.step()[f"all({inside} for m in mover)"]


@pytest.mark.parametrize("far", [1e3, 1e6, 1e9])
def test_a_body_from_far_off_stops_at_a_thin_wall(build, far):
    assert build("#").do(f"spawn(mover, position=[-{far}, 16], velocity=[{far * 600}, 0])").step()[AT] == (-10, 16)


@pytest.mark.parametrize("seed", range(3))
def test_bodies_in_a_random_maze_never_overlap_it(build, seed):
    rng = random.Random(seed)
    rows = ["#" * 14, *("#" + "".join(rng.choices(".#", (3, 1), k=12)) + "#" for _ in range(10)), "#" * 14]
    game = build("\n".join(rows))
    free = [(x, y) for y, row in enumerate(rows) for x, letter in enumerate(row) if letter == "."]
    for x, y in rng.sample(free, 30):
        velocity = [rng.choice([0, 240, -240, rng.uniform(-4000, 4000)]) for _ in "xy"]
        prefab, size = rng.choice(["ball", "walker", "mover"]), rng.choice([2, 20, 32])
        game.do(
            f"spawn({prefab}, position={[x * 32 + 16, y * 32 + 16]}, velocity={velocity}, collider={{size: {size}}})"
        )
    for _ in range(60):
        found = shapes_of(game.step().world.group("mover"))
        for x, y, reach in zip(found.x, found.y, found.width / 2 - 1e-5, strict=True):
            assert {rows[int((y + j) // 32)][int((x + i) // 32)] for i in (-reach, reach) for j in (-reach, reach)} == {
                "."
            }


def test_a_bouncing_body_under_gravity_comes_to_rest(build):
    game = build(ROOM).do("spawn(walker, position=[100, 50], body={bounce: 0.6})").step(150)
    hits = game["hits"]
    assert 2 < hits < 12
    assert (game.step(30)["hits"], game[AT]) == (hits, (100, 150))


def test_one_way_is_passed_from_below_stood_on_and_dropped_through(build):
    game = build("...\n...\n---").do("spawn(walker, position=[48, 120], velocity=[0, -700])").step(60)
    assert game[AT] == (48, 54)
    assert game.do("first(mover).body.drops = true").step(20)[AT][1] > 120


def test_one_way_is_passed_from_the_side(build):
    assert build("--").do("spawn(mover, position=[-20, 16], velocity=[600, 0])").step(10)[AT] == (80, 16)


@pytest.mark.parametrize("prefab", ["ledge", "block"])
@pytest.mark.parametrize("velocity", [(90, 0), (0, -200), (0, 700), (-3000, 3000), (33.3, -47.1)])
def test_a_moving_platform_carries_its_rider(prefab, velocity):
    game = empty().do(f"spawn({prefab}, velocity=[0, 0])\nspawn(walker, position=[5, -30])").step(20)
    offset = game[f"{AT} - first({prefab}).position"]
    for sign in 1, -1:
        game.do(f"first({prefab}).velocity = {list(velocity)} * {sign}")
        for _ in range(15):
            assert game.step()[f"{AT} - first({prefab}).position"] == pytest.approx(offset)
            assert game[f"first(mover).body.grounded and first(mover).body.ground == first({prefab})"]
    assert game["hits"] == 1


def test_a_platform_that_a_rule_places_carries_its_rider_too():
    game = empty(
        '[scenes.play.rules.bob]\non = "tick"\neach = "ledge"\ndo = "ledge.position = [60, -40] * sin(90 * time)"'
    )
    game.do("spawn(ledge)\nspawn(walker, position=[0, -30])").step(15)
    offset = game[f"{AT} - first(ledge).position"]
    assert game.step(150)[f"{AT} - first(ledge).position"] == pytest.approx(offset)


def test_a_fast_solid_shoves_a_body_ahead_of_it():
    game = empty().do("spawn(mover, position=[100, 0])\nspawn(block, velocity=[30000, 0])").step()
    assert game[AT] == pytest.approx((526, 0))


def test_a_crushed_body_is_not_forced_through_the_wall(build):
    game = build(ROOM).do("spawn(mover, position=[260, 96])\nspawn(block, position=[200, 96], velocity=[120, 0])")
    for _ in range(70):
        assert game.step()[AT][0] <= 278


def test_a_body_placed_partly_in_the_floor_is_lifted_out(build):
    assert build(ROOM).do("spawn(walker, position=[87, 156])").step()[AT] == (87, 150)


def test_solid_bodies_stack_and_do_not_pass_through_each_other(build):
    game = build(ROOM).do("spawn(crate, count=3, position=[100, 50 + 30 * index])").step(60)
    assert [crate["position"][1] for crate in game.entities("crate")] == [110, 130, 150]
    assert game["all(c.body.grounded for c in crate)"]
    game = empty().do(
        "spawn(mover, count=2, solid=true, position=[100 * index, 0], velocity=[9000 - 18000 * index, 0])"
    )
    assert [mover["position"][0] for mover in game.step().entities()] == pytest.approx([40, 60])


def test_against_and_switching_a_solid_off_let_a_body_through():
    start = "spawn(block, position=[50, 0])\nspawn(mover, velocity=[600, 0])\n"
    assert empty().do(start).step(10)[AT] == (24, 0)
    assert empty().do(start + "first(block).solid = false").step(10)[AT] == (100, 0)
    assert empty().do(start + "first(mover).body.against = ledge").step(10)[AT] == (100, 0)


def test_a_hit_names_its_tile():
    game = empty(f"rows = '#'\n{LEGENDS['tiles']}").do("spawn(mover, position=[60, 16], velocity=[-600, 0])").step(5)
    assert (game["last_tile"], game["last_normal"]) == ("wall", (1, 0))


def test_hit_needs_a_body():
    found = faults(GAME + '[scenes.play.rules.wrong]\non = "hit(block, block)"\ndo = "hits = 0"')
    assert any("has no body" in fault.message for fault in found)
