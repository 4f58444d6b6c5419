from unittest.mock import Mock

import pytest

from tomlplay.frontends.presenter import Presenter
from tomlplay.frontends.stage import Stage
from tomlplay.frontends.web.controls import name_of_key


@pytest.mark.parametrize(
    ("keys", "wants_text", "bindings", "meant"),
    [
        (["ctrl", "q"], True, None, "a"),
        (["ctrl", "q"], False, None, "a"),
        (["ctrl", "q"], False, {}, "q"),
        (["q"], True, {"left": ["a"]}, "q"),
        (["]"], False, {"zoom": ["+"]}, "+"),
        (["]"], False, {"next": ["]"]}, "]"),
    ],
)
def test_a_key_goes_by_its_print_only_in_a_shortcut_or_for_a_name_that_has_no_place(keys, wants_text, bindings, meant):
    stage = Mock(wants_text=wants_text, bindings=bindings, settings=Mock(layout={"q": "a", "a": "q", "]": "+"}))
    stage.takes_typing = Stage.takes_typing.fget(stage)
    presenter = Presenter(stage, Mock())
    for key in keys:
        presenter.press(key, key)
    presenter.held.release(keys[-1])
    assert stage.press.call_args.args == stage.release.call_args.args == (meant,)


def test_a_browser_names_keys_as_the_desktop_does():
    events = {("z", "KeyW"): "w", ("ц", "KeyW"): "w", ("Dead", "BracketLeft"): "[", ("&", "Digit1"): "1"}
    events |= {("Escape", "CapsLock"): "escape", ("+", "NumpadAdd"): "+", ("Process", "Space"): "space"}
    assert {event: name_of_key(*event) for event in events} == events
