from unittest.mock import Mock, call

import pytest

from tomlplay.input import keys


@pytest.fixture
def controls(offscreen):
    from tomlplay.frontends.desktop import controls

    return controls


@pytest.fixture
def stage():
    return Mock()


@pytest.fixture
def pads(controls, stage):
    return controls.Gamepads(controls.HeldKeys(stage))


def test_every_keyboard_name_has_a_key(controls):
    from pyglet.window import key

    symbols = [value for value in vars(key).values() if isinstance(value, int)]
    assert {controls.symbol_name(symbol) for symbol in symbols} == {None, *keys.KEYBOARD}
    assert [controls.symbol_name(symbol) for symbol in (key._1, key.NUM_1, key.RSHIFT)] == ["1", "1", "shift"]


def test_a_name_is_held_while_any_of_its_keys_is(controls, stage):
    held = controls.HeldKeys(stage)
    held.press("left one", "shift")
    held.press("right one", "shift")
    held.release("left one")
    assert stage.mock_calls == [call.press("shift")]
    held.release_all()
    held.release("right one")
    assert stage.mock_calls == [call.press("shift"), call.release("shift")]


def test_a_stick_has_a_dead_zone_and_does_not_chatter(pads, stage):
    for up in (0.1, 0.64, 0.56, 0.64, 0.15):
        pads.on_stick_motion("pad", "leftstick", (0, up))
    name = "pad-stick-up"
    assert stage.axis.mock_calls == [call(name, amount) for amount in (0.55, 0.45, 0.55, 0)]
    assert stage.press.mock_calls == stage.release.mock_calls == [call(name)]


def test_unplugging_releases_only_that_pad(pads, stage):
    first, second = Mock(), Mock()
    pads.on_button_press(first, "a")
    pads.on_dpad_motion(first, (-1, 0))
    pads.on_trigger_motion(first, "righttrigger", 1)
    pads.on_button_press(second, "leftshoulder")
    pads.on_disconnect(first)
    assert sorted(each.args[0] for each in stage.release.mock_calls) == ["pad-a", "pad-left", "pad-rt"]
    assert stage.axis.mock_calls == [call("pad-rt", 1), call("pad-rt", 0)]


def test_a_gamepad_driver_may_fail_in_any_way(pads, controls, stage, monkeypatch):
    monkeypatch.setattr(controls, "import_module", Mock(side_effect=AttributeError("function ordinal 108 not found")))
    pads.start()
    broken, working = Mock(**{"open.side_effect": KeyError}), Mock(**{"close.side_effect": ValueError})
    for pad in (broken, working):
        pads.on_connect(pad)
    pads.on_button_press(working, "a")
    pads.release_all()
    pads.close()
    assert stage.mock_calls == [call.press("pad-a"), call.release("pad-a")]
    assert (broken.push_handlers.called, working.push_handlers.called) == (False, True)
