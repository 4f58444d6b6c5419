import itertools
import math

import pytest

from support import games
from tomlplay.systems.collision import screening
from tomlplay.testing import play

CROWD = """
game.size = [{side}, {side}]
[prefabs.thing]
position = "{{random_point()}}"
velocity = "{{polar(random(0, 100), random(0, 360))}}"
edges = "{edges}"
collider = {{ size = "{{random(4, 30)}}", shape = "{{choice('box', 'circle')}}" }}
[prefabs.red]
extends = "thing"
[prefabs.blue]
extends = "thing"
vars.own_table = 1
[scenes.play.spawn]
red = {count}
blue = {count}
[scenes.play.rules]
began = {{ on = "touch(a={a}, b={b})", do = "print(f'touch {{a.id}} {{b.id}}')" }}
lasts = {{ on = "overlap(a={a}, b={b})", do = "print(f'overlap {{a.id}} {{b.id}}')" }}
ended = {{ on = "separate(a={a}, b={b})", do = "print(f'separate {{a.id}} {{b.id}}')" }}
renew = {{ on = "tick", each = "red", when = "chance(0.02)", do = "emit(old, one=red)" }}
swap = {{ on = "event(old)", do = ["destroy(old.one)", "spawn(red)"] }}
"""


def shapes_overlap(one, other, across, down):
    boxes = sum(size / 2 for size, shape in (one, other) if shape == "box")
    radii = sum(size / 2 for size, shape in (one, other) if shape == "circle")
    if not radii:
        return across < boxes and down < boxes
    return math.hypot(max(across - boxes, 0), max(down - boxes, 0)) < radii


def brute_force(game, a, b, period):
    from tomlplay.systems.collider import Collider

    things, found = game.entities(), set()
    colliders = {thing["id"]: game.world.component(thing["id"], Collider) for thing in things}
    shapes = {id_: (collider.size.x, collider.shape) for id_, collider in colliders.items()}
    for one, other in itertools.combinations(things, 2):
        gaps = [abs(p - q) for p, q in zip(one["position"], other["position"], strict=True)]
        if shapes_overlap(shapes[one["id"]], shapes[other["id"]], *(min(gap, period - gap) for gap in gaps)):
            fits = [
                (p["id"], q["id"])
                for p, q in ((one, other), (other, one))
                if a in (p["prefab"], "thing") and b in (q["prefab"], "thing")
            ]
            found.update(fits[:1])
    return found, set(shapes)


@pytest.mark.parametrize(("a", "b"), [("thing", "thing"), ("blue", "red"), ("thing", "red")])
@pytest.mark.parametrize(("count", "side", "edges"), [(8, 90, "wrap"), (100, 400, "bounce"), (20, 150, "seamless")])
def test_triggers_agree_with_brute_force(a, b, count, side, edges):
    game = play(CROWD.format(a=a, b=b, count=count, side=side, edges=edges), seed=count)
    before, separations = set(), 0
    for _ in range(12):
        now, alive = brute_force(game, a, b, side if edges == "seamless" else math.inf)
        ended = {pair for pair in before - now if alive.issuperset(pair)}
        game.outputs.clear()
        expected = [("touch", now - before), ("overlap", now), ("separate", ended)]
        lines = [output.value for output in game.step().outputs]
        assert lines == [f"{kind} {one} {other}" for kind, pairs in expected for one, other in sorted(pairs)]
        before, separations = now, separations + len(ended)
    assert separations


SHOT = """
vars.hits = 0
prefabs.wall = {{ position = [400, 100], collider.size = [1, 80] }}
prefabs.shot = {{ position = [{x}, 100], velocity = [{speed}, 0], collider.size = 2, edges = "{edges}" }}
scenes.play.spawn = {{ wall = 1, shot = 1 }}
scenes.play.rules.hit = {{ on = "touch(shot, wall)", do = "hits += 1" }}
"""


@pytest.mark.parametrize("speed", [60, 777, 30_000, 1e9])
def test_no_speed_tunnels(speed):
    assert play(SHOT.format(x=10, speed=speed, edges="destroy")).step(500)["hits"] == 1


def test_wrapping_and_assigning_are_jumps():
    assert play(SHOT.format(x=790, speed=1200, edges="wrap")).step(5)["hits"] == 0
    game = play(SHOT.format(x=10, speed=12_000, edges="destroy")).step()
    assert game.do("first(shot).position.x = 500").step(3)["hits"] == 0


@pytest.mark.parametrize("edges", ["wrap", "seamless"])
def test_rules_that_share_a_prefab_match_as_each_would_alone(edges):
    world = f"""
        [prefabs.thing]
        position = "{{random_point()}}"
        velocity = ["{{random(-200, 200)}}", "{{random(-200, 200)}}"]
        collider.size = "{{random(4, 12)}}"
        edges = "{edges}"
        [prefabs]
        crowd = {{ extends = "thing" }}
        elder = {{ extends = "crowd", vars.age = 1 }}
        ball = {{ extends = "thing", collider.shape = "circle" }}
        dart = {{ extends = "thing", velocity = [2000, 300] }}
        absent = {{ extends = "thing" }}
        [scenes.play]
        size = [400, 400]
        spawn = {{ crowd = 220, elder = 30, ball = 40, dart = 20 }}
    """
    sides = ["ball, b=crowd", "crowd, b=dart", "elder, b=crowd", "crowd, b=absent", "crowd, b=ball", "crowd, b=crowd"]
    rules = [
        f"""rules.r{n} = {{ on = "touch(a={on})", do = "print(f'{n} {{a.id}} {{b.id}}')" }}\n"""
        for n, on in enumerate(sides)
    ]

    def printed(chosen):
        return [output.value for output in play(world + "".join(chosen), seed=1).step(6).outputs]

    together = printed(rules)
    assert {line[0] for line in together} == set("01245")
    for number, rule in enumerate(rules):
        assert [line for line in together if line[0] == str(number)] == printed([rule])


@pytest.mark.parametrize("target", [3, 40, 760, 797])
@pytest.mark.parametrize(("start", "speed"), [(705, 12_000), (95, -12_000)])
@pytest.mark.parametrize("edges", ["seamless", "clamp"])
def test_a_fast_shot_hits_what_lies_on_either_side_of_a_seamless_edge(start, speed, target, edges):
    game = play(f"""
        vars.hits = 0
        prefabs.shot = {{ position = [{start}, 99], velocity = [{speed}, 0], collider.size = 4, edges = "seamless" }}
        prefabs.rock = {{ position = [{target}, 99], collider.size = 4, edges = "{edges}" }}
        scenes.play.spawn.shot = 1
        scenes.play.spawn.near = {{ prefab = "rock" }}
        scenes.play.spawn.far = {{ prefab = "rock", position = [400, 99] }}
        scenes.play.rules.count = {{ on = "touch(shot, rock)", do = "hits += 1" }}
    """)
    assert [game.step()["hits"], game.step()["hits"]] == [0, 1]


def test_an_entity_touches_across_an_edge_once_a_rule_makes_it_seamless():
    game = play("""
        game.size = [200, 200]
        vars.touches = 0
        prefabs.left = { position = [1, 99], collider.size = 10, edges = "wrap" }
        prefabs.right = { position = [194, 99], collider.size = 10, edges = "wrap" }
        scenes.play.spawn = { left = 1, right = 1 }
        scenes.play.rules.count = { on = "touch(left, right)", do = "touches += 1" }
        """)
    assert game.step(2)["touches"] == 0
    assert game.do("first(left).edges = 'seamless'").step(2)["touches"] == 1


def test_many_pairs_of_prefabs_match_as_each_would_alone(monkeypatch):
    text = CROWD.format(side=700, edges="bounce", count=5, a="red", b="blue").replace("(0, 100)", "(0, 900)")
    for n in range(20):
        text += f"[prefabs.p{n}]\nextends = 'thing'\n[scenes.play.spawn.p{n}]\ncount = 4\n"
        text += games.rule(f"r{n}", on=f"touch(a=p{n}, b=p{n * 7 % 20})", do="print(f'{a.id} {b.id}')")
    screened = [output.value for output in play(text).step(60).outputs]
    monkeypatch.setattr(screening, "_FEWEST_QUERIES", 99)
    assert screened == [output.value for output in play(text).step(60).outputs] and len(screened) > 20
