import pytest
from pytest import approx  # noqa: PT013

from support.games import rule
from support.rigid import yard

DISTANCE = "length(first(ball).position - [100, 300])"


def hung(keys, position=(100, 400), more=""):
    return yard(f"spawn(tie, joint={{a: spawn(ball, position={list(position)}), at_b: [100, 300], {keys}}})", more)


def test_a_pin_keeps_the_distance_at_which_it_joined():
    game = hung("kind: 'pin'", (150, 200))
    assert [game.step(10)[DISTANCE] for _ in range(9)] == approx([111.8] * 9, abs=3)
    assert game["first(ball).position.y"] > 200


def test_a_rope_only_pulls():
    game = hung("kind: 'rope', length: 150", (100, 250))
    assert game.step(20)["first(ball).velocity.y"] == approx(300)
    assert game.step(100)[DISTANCE] == approx(150, abs=0.1) and game["first(tie).joint.force"] == approx(900, rel=0.01)


def test_a_spring_stretches_by_the_weight_over_its_stiffness():
    assert hung("kind: 'spring', stiffness: 30, damping: 10").step(150)[DISTANCE] == approx(130, abs=0.5)


def test_a_spring_that_is_too_stiff_to_follow_does_not_explode():
    assert hung("kind: 'spring', stiffness: 1e15, damping: 0").step(100)[DISTANCE] == approx(100, abs=0.1)


def test_a_hinge_on_the_body_itself_swings_about_its_point():
    more = "prefabs.crate = { collider.size = [200, 10], joint = { kind = 'hinge', at_a = [-100, 0] } }"
    game = yard("spawn(crate, position=[400, 100])", more).step(40)
    assert game["first(crate).position + polar(-100, first(crate).sprite.angle)"] == approx((300, 100), abs=1.5)
    assert game["first(crate).sprite.angle"] > 60


def test_motors_drive_a_cart_and_rules_set_their_speed():
    code = """
cart = spawn(crate, position=[400, 540], collider={size: [100, 10]})
for x in [360, 440]:
    spawn(tie, joint={kind: 'motor', a: spawn(ball, position=[x, 550]), b: cart, speed: 360})
"""
    game = yard(code).step(60)
    assert game["first(crate).velocity.x"] == approx(62.8, abs=1)
    assert game.do("for t in tie:\n    t.joint.speed = -720").step(60)["first(crate).velocity.x"] == approx(
        -125.7, abs=2
    )


def test_a_weak_motor_is_held_to_its_torque():
    assert hung("kind: 'motor', speed: 9000, torque: 50").step(60)["first(ball).rigid.spin"] == approx(57.3, rel=0.02)


@pytest.mark.parametrize("kind", ["pin", "hinge", "spring", "rope", "motor"])
@pytest.mark.parametrize(("limit", "snaps"), [(800, 1), (2500, 0)])
def test_a_joint_breaks_past_its_force(kind, limit, snaps):
    more = "vars.snaps = 0" + rule(on="snap(tie)", do="snaps += 1")
    game = hung(f"kind: '{kind}', breaks_at: {limit}", more=more).step(70)
    assert (game["snaps"], game["first(tie).joint.broken"], game["first(ball).position.y > 500"]) == (snaps,) * 3


@pytest.mark.parametrize("links", [1, 10])
def test_ropes_that_hang_still_bear_just_their_weight(links):
    link = f"spawn(tie, joint={{kind: 'rope', a: new, b: last, breaks_at: {1.1 * 900 * links}}})"
    chain = f"for n in range({links}):\n    new = spawn(ball, position=[100, 50 + 30 * n])\n    {link}\n    last = new"
    game = yard(f"last = spawn(ball, position=[100, 20], rigid={{fixed: true}})\n{chain}").step(400)
    assert game["first(tie).joint.force"] == approx(900 * links, rel=0.01)


def test_a_mended_joint_is_measured_again():
    game = hung("kind: 'pin'").step(5).do("first(tie).joint.broken = true").step(15)
    distance = game[DISTANCE]
    assert distance > 120 and game.do("first(tie).joint.broken = false").step(60)[DISTANCE] == approx(distance, abs=0.1)


def test_a_joint_goes_with_its_end_and_frees_the_other():
    game = yard("spawn(tie, joint={a: spawn(ball), b: spawn(crate, position=[100, 300], rigid={fixed: true})})").step(9)
    assert game["first(tie).position"] == approx((100, 400), abs=0.1)
    assert game.do("destroy(first(crate))").step(60)["[count(tie), first(ball).position.y]"] == approx(
        (0, 550), abs=0.2
    )


def test_an_end_may_be_any_entity():
    more = "prefabs.hook = { position = [100, 300], velocity = [0, -100] }"
    game = yard("spawn(tie, joint={kind: 'rope', a: spawn(ball), b: spawn(hook)})", more).step(60)
    assert game["first(ball).position"] == approx((100, 300), abs=1)


def test_a_joint_outlasts_a_change_of_its_body():
    game = hung("kind: 'rope'").step(5).do("first(ball).rigid.mass = 3").step(30)
    assert game[DISTANCE] == approx(100, abs=0.1) and game["first(tie).joint.force"] == approx(2700, rel=0.01)
