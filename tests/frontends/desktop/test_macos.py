"""What the window does on macOS, with stand-ins for Cocoa and for pyglet's own window there."""

import importlib
import runpy
import sys
from types import SimpleNamespace
from unittest.mock import Mock, call

import pytest

from support import ROOT


def frame(x, y, width, height):
    return SimpleNamespace(origin=SimpleNamespace(x=x, y=y), size=SimpleNamespace(width=width, height=height))


@pytest.fixture
def window(offscreen, monkeypatch):
    import pyglet.window

    class Retina:
        scale, events = 2, Mock()
        display, screen, _nswindow, set_fullscreen = Mock(), Mock(), Mock(), Mock()
        dispatch_event, get_size = events, Mock(return_value=(1600, 1200))

    folder = ROOT / "engine/tomlplay/frontends/desktop/platforms"
    quartz = SimpleNamespace(**runpy.run_path(f"{pyglet.__path__[0]}/libs/darwin/quartzkey.py"))
    monkeypatch.setitem(sys.modules, "pyglet.libs.darwin.quartzkey", quartz)
    monkeypatch.setitem(sys.modules, "pyglet.libs.darwin.cocoapy", Mock())
    monkeypatch.setattr(pyglet.window, "Window", Retina)
    common = SimpleNamespace(**runpy.run_path(folder / "common.py"))
    monkeypatch.setitem(sys.modules, "tomlplay.frontends.desktop.platforms.common", common)
    return runpy.run_path(folder / "macos.py")["MacWindow"]()


def test_keys_go_by_the_places_that_pyglet_knows(window):
    quartz = importlib.import_module("pyglet.libs.darwin.quartzkey")
    names = {"BACKQUOTE": "`", "MINUS": "-", "EQUALS": "=", "LEFTBRACKET": "[", "RIGHTBRACKET": "]", "SLASH": "/"}
    names |= {"SEMICOLON": ";", "QUOTE": "'", "COMMA": ",", "PERIOD": ".", "BACKSLASH": "\\"}
    names |= {name[3:]: name[3:] for name in vars(quartz) if name.startswith("QZ_") and len(name) == 4}
    assert len(names) == 47
    assert {name: chr(quartz.keymap[getattr(quartz, f"QZ_{name}")]) for name in names} == names


def test_no_key_is_unknown_or_sticks(window):
    from pyglet.window import key

    for symbol in (None, key.CAPSLOCK, key.LCOMMAND, key.W):
        window.dispatch_event("on_key_press", symbol, 0)
    window.dispatch_event("on_key_release", key.LCOMMAND, 0)
    assert [(each.args[0] == "on_key_press", each.args[1]) for each in window.events.mock_calls] == [
        (True, key.CAPSLOCK), (False, key.CAPSLOCK), (True, key.LCOMMAND), (True, key.W),
        (False, key.W), (False, key.LCOMMAND),
    ]  # fmt: skip


def test_fullscreen_takes_the_windows_monitor_and_gives_back_its_size_in_points(window):
    main, above = (Mock(**{"get_nsscreen.return_value.frame.return_value": frame(0, y, 1440, 900)}) for y in (0, 900))
    window.display.get_screens.return_value = [main, above]
    window._nswindow.frame.return_value = frame(100, 800, 800, 600)
    size = window.size_in_units()
    window.enter_fullscreen()
    window.leave_fullscreen(size)
    assert window.set_fullscreen.mock_calls == [call(True, above), call(False, width=800, height=600)]


def test_quitting_finishes_the_game_first(window):
    cocoa = sys.modules["pyglet.libs.darwin.cocoapy"]
    window.before_termination(finish := Mock())
    (method,) = cocoa.ObjCSubclass().method().call_args.args
    assert cocoa.get_selector.call_args == call(method.__name__.replace("_", ":"))
    assert cocoa.CFSTR.call_args == call("NSApplicationWillTerminateNotification") and not finish.called
    method("observer", "notification")
    assert finish.called
