from tomlplay.ecs.hooks import wanted_music
from tomlplay.testing import faults, play


def test_many_plays_in_a_tick_are_one_at_the_loudest_volume():
    game = play("""
        prefabs.bell = {}
        [scenes.play]
        spawn.bell = 1000
        rules.ring = { on = "tick", each = "bell", do = "sound('ui/click.wav', volume=bell.id / 2000)" }
        rules.more = { on = "tick", do = ["sound('ui/click.wav', 0.1)", "sound('ui/back.wav', 7)"] }
        """).step()
    assert game.outputs == [("sound", ("ui/click.wav", 0.5)), ("sound", ("ui/back.wav", 1))]


def test_music_comes_from_the_nearest_scene_that_has_any_and_then_from_the_game():
    game = play("""
        music.track = "snake/music.ogg"
        scenes = { plain = {}, own.music = { track = "swarm/music.ogg", volume = 0.2 }, quiet.music = {} }""")
    assert wanted_music(game.world) == ("snake/music.ogg", 0.5)
    assert wanted_music(game.do("goto(own)").world) == ("swarm/music.ogg", 0.2)
    assert wanted_music(game.do("push(plain)").world) == ("swarm/music.ogg", 0.2)
    assert wanted_music(game.do("push(quiet)").world) is None


def test_a_missing_sound_is_found_on_loading():
    (fault,) = faults("""scenes.play.rules.ring = { on = "start", do = "sound('ui/clik.wav')" }""")
    assert "ui/click.wav" in fault.hint


def test_the_pitch_is_that_of_the_loudest_play():
    game = play("""
        prefabs.bell = {}
        [scenes.play]
        spawn.bell = 40
        rules.ring = { on = "tick", each = "bell", do = "sound('ui/click.wav', 1 / bell.id, pitch=1 + bell.id / 4)" }
        rules.more = { on = "tick", do = ["sound('ui/click.wav', 0.5, 2)", "sound('ui/back.wav', pitch=-3)"] }
        """).step()
    assert game.outputs == [("sound", ("ui/click.wav", 1, 1.25)), ("sound", ("ui/back.wav", 1, 0.25))]
