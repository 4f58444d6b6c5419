"""A simulation goes on to the same bits from any snapshot, and follows the game's files and scenes."""

import pytest
from pytest import approx  # noqa: PT013

from support.processes import cli
from support.rigid import YARD, yard
from support.sample import with_rows_reversed, write_game
from support.stages import Desk, edit
from tomlplay.persistence.replays.playback import Playback
from tomlplay.persistence.replays.timeline import Timeline
from tomlplay.persistence.snapshots.data import from_bytes, to_bytes
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of
from tomlplay.playing import InputEvent
from tomlplay.runtime.scripts.reading import read_script
from tomlplay.testing import load, play

BUSY = (
    YARD
    + """
crate = 6
lift = 1
stray = { prefab = "crate", position = [-500, 540] }

[vars]
total = 0

[input]
fire = ["space"]

[prefabs.lift]
solid = true
one_way = true
position = [250, 500]
velocity = [10, -30]
collider.size = [80, 10]

[prefabs.hook]
extends = "ball"
drag = 0.5
edges = "bounce"
collider = { size = 30, shape = "box" }
rigid = { bounce = 0.4, polygon = [[0, 0], [1, 0], [0.4, 0.4], [0, 1]], circles = [[0.8, 0.8, 0.3]] }

[scenes.play.tilemap]
cell = 40
position = [480, 480]
rows = "u##"
legend = { u.slope = [0, 1], "#".solid = true }

[scenes.play.rules]
fire = { on = "press(fire)", do = "spawn(ball, velocity=[3000, 0])" }
hurt = { on = "impact(crate)", do = "total = total * 0.9 + strength + point.x" }
meet = { on = "touch(ball, crate)", do = "total += 1" }
dig = { on = "every(1.3)", do = "set_tile([540, 500], '')" }
thin = { on = "every(1.7)", do = "destroy(pick(ball))" }
blow = { on = "tick", each = "hook", when = "chance(0.3)", do = "apply_force(hook, [2000, 0], at=[0, 0])" }

[scenes.play.rules.throw]
on = "every(0.3)"
do = '''
new = spawn(hook, position=[random(100, 600), 250], velocity=[random(-300, 500), 200])
spawn(tie, joint={kind: choice('pin', 'rope', 'spring', 'motor'), a: new, at_b: [400, 100], breaks_at: 3000})
'''
"""
)


def test_every_snapshot_goes_on_to_the_same_hash():
    original = play(loaded := load(BUSY))
    kept = [to_bytes(take(original.step(ticks).game)) for ticks in (1, 59, 1, 50)]
    end = hash_of(original.step(15).game)
    assert original["total"] > 0
    for number, data in enumerate(kept):
        copy = play(loaded)
        restore(copy.game, with_rows_reversed(from_bytes(data)) if number % 2 else from_bytes(data))
        assert hash_of(copy.step(original.tick - copy.tick).game) == end


def test_saves_rewind_and_replays_are_exact(tmp_path):
    loaded = load(write_game(tmp_path, BUSY))
    line, hashes = Timeline(play(loaded).game), []

    def advance(ticks):
        for _ in range(ticks):
            if line.game.run.tick == 70:
                line.send(InputEvent("press", "space"))
            line.step()
            hashes.append(hash_of(line.game))

    advance(130)
    line.rewind(47)
    assert hash_of(line.game) == hashes[82]
    advance(47)
    assert hashes[-1] == hashes[129]
    show = Playback(loaded, read_script(line.keep_last(tmp_path), loaded.plan.limits))
    show.finish()
    assert not show.failures and hash_of(show.game) == hashes[-1]


def test_another_process_goes_on_from_a_save_to_the_same_hash(tmp_path):
    game, save = write_game(tmp_path, BUSY), tmp_path / "half.save"
    assert cli("run", game, "--seed", 3, "--ticks", 75, "--save", save).returncode == 0
    assert (
        hash_of(play(game, seed=3).step(130).game) in cli("run", game, "--load", save, "--ticks", 55, "--json").stdout
    )


def test_live_reload_applies_edits_to_bodies_and_keeps_their_motion(tmp_path):
    main = write_game(tmp_path, YARD + "crate = 1\nball = { velocity = [60, 0], acceleration = [0, 0] }") / "game.toml"

    def reloaded(old, new):
        edit(main, old, new)
        desk.stage.reload()
        desk.frames(40)

    with Desk.playing(main, reload=False) as desk:
        desk.frames(70)
        reloaded("collider.size = 40", "collider.size = 60")
        assert desk["first(crate).position.y"] == approx(530, abs=0.5)
        reloaded('rigid = {}\nposition = "', 'rigid.boxes = [[0, 0, 1, 0.5]]\nposition = "')
        assert desk["first(crate).position.y"] == approx(560, abs=0.5)
        reloaded("[prefabs.tie]", "[physics]\nsteps = 120\n[prefabs.tie]")
        assert desk["first(ball).position.x"] == approx(100 + desk.game.run.tick)


SCENES = """
scenes.play.remember = true
scenes.menu.spawn.ball = 1
scenes.cellar.spawn.ground = { position = [400, 700] }
prefabs.pet = { extends = "crate", keep = true, position = [0, 540] }
"""


@pytest.mark.parametrize(("there", "back"), [("push(menu)", "pop()"), ("goto(cellar)", "goto(play)")])
def test_a_scene_that_is_left_goes_on_exactly_where_it_was(there, back):
    code, places = (
        "spawn(crate, count=4)\nspawn(ball, position=[200, 480], velocity=[900, 0])",
        "[c.position for c in crate]",
    )
    game = yard(code, SCENES).step(20).do(there).step(9)
    restore(game.game, take(game.game))
    game.do(back).step(50)
    assert game[places] == yard(code, SCENES).step(game.world.ticks)[places]


def test_a_kept_body_moves_into_the_next_room():
    game = yard("spawn(pet)", SCENES).step(70).do("goto(cellar)").step(60)
    assert game["first(pet).position"] == approx((0, 660), abs=0.2)
