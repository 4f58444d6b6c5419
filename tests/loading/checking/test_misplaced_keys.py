import pytest

from tomlplay.testing import faults

BASE = """
scenes.play.spawn.imp = 1
prefabs.foe = { vars.hp = 3, timers.stun = 0, sprite.size = 8 }
prefabs.imp.extends = "foe"
"""


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("prefabs.imp.hp = 6", "write vars.hp"),
        ("prefabs.imp.stun = 1", "write timers.stun"),
        ("prefabs.imp.color = 'red'", "write sprite.color"),
        ("prefabs.imp.bounty = 5", "write vars.bounty"),
        ("prefabs.imp.flying = false", "write vars.flying"),
        ("prefabs.imp.edge = 'wrap'", "did you mean 'edges'?"),
        ("prefabs.imp.x = 5", "position = [x, y]"),
        ("prefabs.imp.collider = { size = 8, radius = 4 }", "its diameter"),
        ("prefabs.imp.sprite.color = [255, 0, 0]", "rgb("),
        ("game.width = 640", "size = [width, height]"),
        ("title = 'Imps'", "write game.title"),
        ("rules.end = {}", "scenes.NAME.rules"),
        ("scenes.play.rules.end = { when = 'time > 9', do = 'quit()' }", 'on = "tick"'),
        ("scenes.play.rules.end = { on = 'tick', if = 'time > 9', do = 'quit()' }", "write when"),
    ],
)
def test_a_guessed_key_is_told_its_place(line, hint):
    (fault,) = (fault for fault in faults(BASE + line) if fault.severity == "error")
    assert hint in fault.hint
