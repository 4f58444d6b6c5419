"""The driver that the real-window tests rely on, tried on a program that only reports what reaches it."""

import signal
import sys

import pytest

from support import Window

REPORTER = """
import pyglet
window = pyglet.window.Window(320, 200, "Reporter", resizable=True)
pyglet.gl.glClearColor(1, 0, 0, 1)
window.push_handlers(
    on_draw=window.clear,
    on_key_press=lambda symbol, _: print("down", pyglet.window.key.symbol_string(symbol)),
    on_key_release=lambda symbol, _: print("up", pyglet.window.key.symbol_string(symbol)),
    on_text=lambda text: print("text", ascii(text)),
    on_mouse_press=lambda x, y, *_: print("click", round(x), round(window.height - 1 - y)),
    on_deactivate=lambda: print("unfocused"),
)
pyglet.app.run(1 / 20)
"""


def test_input_arrives_and_pixels_come_back(display):
    with Window(display, command=[sys.executable, "-c", REPORTER]) as window:
        assert (window.title, window.size) == ("Reporter", (320, 200))
        window.wait_until(lambda: window.pixel(300, 190) == (255, 0, 0))
        window.press("Left")
        window.release("Left")
        window.process.send_signal(signal.SIGSTOP)  # as busy as a program can be
        window.type("-AéÉ迷")
        window.process.send_signal(signal.SIGCONT)
        window.click(30, 40)
        expected = ["down LEFT", "up LEFT", "text '-'", "text 'A'", *(f"text {c!a}" for c in "éÉ迷"), "click 30 40"]
        window.wait_until(lambda: "click" in window.output)
        assert [line for line in window.output.splitlines() if line in expected] == expected
        window.resize(500, 300)
        window.wait_until(lambda: window.pixel(490, 290) == (255, 0, 0))
        window.unfocus()
        window.wait_until(lambda: window.output.endswith("unfocused\n"))
        window.focus()
        window.tap("Escape")
        assert window.wait_for_exit() == 0


def test_a_program_that_ends_with_no_window_fails_with_its_output(display):
    with pytest.raises(AssertionError, match=r"status 1 before a window:\s+no luck"):
        Window(display, command=[sys.executable, "-c", "raise SystemExit('no luck')"])
