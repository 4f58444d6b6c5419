import pytest

from tomlplay.frontends.web.controls import name_of_key
from tomlplay.frontends.web.touch import touch_layout


@pytest.mark.parametrize(
    ("key", "code", "name"),
    [
        ("ArrowLeft", "ArrowLeft", "left"),
        (" ", "Space", "space"),
        ("A", "KeyA", "a"),
        ("z", "KeyW", "w"),  # French
        ("&", "Digit1", "1"),
        ("ц", "KeyW", "w"),  # Russian
        ("?", "Slash", "/"),
        ("Shift", "ShiftRight", "shift"),
        ("Enter", "NumpadEnter", "enter"),
        ("F5", "F5", "f5"),
        ("AudioVolumeUp", "AudioVolumeUp", None),
    ],
)
def test_a_key_has_the_desktops_name(key, code, name):
    assert name_of_key(key, code) == name


def test_each_action_that_a_tap_cannot_work_gets_a_control_with_a_key_of_its_own():
    layout = touch_layout(
        {
            "go_left": ["left", "a"],
            "big_jump": ["space", "up"],
            "climb": ["up", "w"],
            "shoot": ["s"],
            "aim": ["mouse-left"],
            "pause": ["escape"],
        }
    )
    buttons = [{"label": "Big jump", "key": "space"}, {"label": "Shoot", "key": "s"}]
    assert layout == {"pad": {"left": "left", "up": "w"}, "buttons": buttons, "menu": "escape"}


def test_the_launcher_has_no_controls():
    assert touch_layout(None) == {"pad": {}, "buttons": [], "menu": ""}
