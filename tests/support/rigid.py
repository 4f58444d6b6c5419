"""A yard with ground at y = 560, for games of rigid bodies."""

from tomlplay.testing import play

YARD = """
game.plugins = ["rigid"]

[prefabs.ground]
solid = true
position = [400, 580]
collider.size = [4000, 40]

[prefabs.crate]
rigid = {}
position = "{[400, 540 - 40 * index]}"
acceleration = [0, 900]
collider.size = 40
sprite = {}

[prefabs.ball]
rigid = {}
position = [100, 400]
acceleration = [0, 900]
collider = { size = 20, shape = "circle" }

[prefabs.tie]
joint.kind = "pin"

[scenes.play.spawn]
ground = 1
"""


def yard(code="", more="", **options):
    """The yard with a mod, after some actions."""
    game = play(YARD, mods=[more] if more else [], **options)
    return game.do(code) if code else game
