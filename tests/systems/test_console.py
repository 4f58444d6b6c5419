from tomlplay.testing import play


def test_print_shows_any_value_in_the_order_of_the_matches():
    game = play(r"""
        vars.name = "a\u001b[2Jb"
        prefabs.dot.position = ["{index}", 0.5]
        scenes.play.spawn.dot = 40
        scenes.play.rules.say = { on = "tick", each = "dot", do = "print(dot, dot.position, dot.id == 2, name)" }
    """)
    game.step()
    lines = [value for kind, value in game.outputs if kind == "print"]
    assert lines == [rf"dot {n + 1} [{n}, 0.5] {str(n == 1).lower()} a\x1b[2Jb" for n in range(40)]
