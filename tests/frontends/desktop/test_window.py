import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from support import Window
from support.processes import PATIENCE, environment

TOY = [sys.executable, Path(__file__).with_name("toy_stage.py")]
SHOWING_LAYOUT = """
from tomlplay.frontends.stage import Stage
Stage.focus = lambda stage, _: print("layout", "".join(stage.settings.layout.get(key, key) for key in "wasd"))
"""
TWO_MONITORS = """
from pyglet.display.xlib import XlibDisplay, XlibScreen
boxes = (0, 0, 1000, 800), (1000, 100, 900, 700)
XlibDisplay.get_screens = lambda display: [XlibScreen(display, *box) for box in boxes]
XlibDisplay.get_default_screen = lambda display: display.get_screens()[0]
"""
BLUE, WHITE, BLACK = (0, 0, 255), (255, 255, 255), (0, 0, 0)


@pytest.fixture
def window(display):
    with Window(display, command=TOY) as window:
        window.wait_until(lambda: window.pixel(20, 100) == WHITE, "the first frame")
        yield window


def toy_after(code):
    return [sys.executable, "-c", f"{code}\nimport runpy; runpy.run_path({str(TOY[1])!r}, run_name='__main__')"]


def heard(window, last):
    """The lines printed, once `last` is among them."""
    window.wait_until(lambda: last in window.output.splitlines(), last)
    return window.output.splitlines()


def test_keys_move_things_and_only_the_stage_closes_the_window(window):
    assert window.title == "Toy stage"
    window.tap("Escape")
    window.press("Right")
    window.wait_until(lambda: window.pixel(100, 100) == WHITE)
    window.tap("q")
    assert window.wait_for_exit() == 0
    assert window.output.startswith("press escape\nrelease escape\npress right\n")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_closes_the_stage_cleanly(window, name):
    window.process.send_signal(getattr(signal, name))
    assert window.wait_for_exit() == 0
    assert window.output == "closed unasked\n"


def test_a_key_comes_up_as_it_went_down_whatever_shift_does(window):
    window.press("shift", "10")  # the code of the key with 1 and !
    window.release("shift", "10")
    window.tap("Return")
    assert heard(window, "release enter") == [
        "press shift", "press 1", "text '!'", "release shift", "release 1", "press enter", "release enter",
    ]  # fmt: skip


def test_wasd_keeps_its_place_under_any_layout(display):
    places = (25, 38, 39, 40)  # X's codes
    with Window(display, command=toy_after(SHOWING_LAYOUT)) as window:
        window.wait_until(lambda: window.pixel(20, 100) == WHITE, "the first frame")
        for number, (symbols, printed) in enumerate([(b"zqsd", "zqsd"), ((0x6C3, 0x6C6, 0x6D9, 0x6D7), "wasd")], 1):
            with window.remapped(dict(zip(places, symbols, strict=True))):
                window.unfocus()
                window.focus()
                window.tap(*places, "Return")
                window.wait_until(lambda: window.output.count("release enter") == number)  # noqa: B023
                assert [line for line in window.output.splitlines() if "layout" in line][-1] == f"layout {printed}"
        lines = window.output.splitlines()
    assert [line[6:] for line in lines if line.startswith("press")] == [*"wasd", "enter"] * 2
    assert [line[5:] for line in lines if line.startswith("text")] == list(map(ascii, "zqsdцфыв"))


def test_typing_gives_other_scripts_and_held_backspace_repeats(window):
    window.type("éЖ")
    window.tap("BackSpace")
    lines = heard(window, "release backspace")
    assert [line for line in lines if line.startswith(("text", "repeat"))] == [r"text '\xe9'", r"text '\u0416'"]
    window.press("BackSpace")
    heard(window, "repeat backspace")


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_dead_keys_compose_and_a_key_may_type_two_letters(display, locale):
    with Window(display, command=TOY, env={"LC_ALL": locale}) as window:
        window.wait_until(lambda: window.pixel(20, 100) == WHITE, "the first frame")
        acute, lam_alef = window.add_keys(0xFE51, 0x100FEFB)
        window.tap(acute, "e", acute, "shift+a", acute, "BackSpace", "o", lam_alef, "Return")
        lines = heard(window, "release enter")
    assert [line for line in lines if line.startswith("text")] == [f"text {each!a}" for each in ("é", "Á", "o", "لا")]
    assert "press backspace" not in lines


def test_losing_the_focus_releases_keys_and_they_work_again_afterwards(window):
    window.press("Up")
    heard(window, "press up")
    window.unfocus()
    heard(window, "release up")
    window.release("Up")
    window.focus()
    window.tap("Up", "End")
    assert heard(window, "release end").count("press up") == 2


def test_a_resized_window_has_bars_that_take_no_clicks(window):
    window.resize(1000, 600)
    window.wait_until(
        lambda: [window.pixel(x, 200) for x in (99, 100, 140, 899, 900)] == [BLACK, BLUE, WHITE, BLUE, BLACK]
    )
    window.click(50, 300)
    window.click(300, 100, button=3)
    assert heard(window, "release mouse-right") == ["press mouse-right (100, 50)", "release mouse-right"]


def test_f11_fills_the_monitor_that_the_window_is_on_and_comes_back(display):
    with Window(display, command=toy_after(TWO_MONITORS)) as window:
        window.xdotool("windowmove", "--sync", window.id, 900, 200)
        search = ("search", "--onlyvisible", "--name", "Toy")
        for box in ((1000, 100, 1900, 800), (900, 200, 1300, 500)):
            window.tap("F11")
            found = window.wait_until(lambda: {*window.xdotool(*search, check=False).split()} - {window.id})
            window.id = found.pop()
            window.wait_until(lambda: window.box == box and window.pixel(window.size[0] // 2, 200) == BLUE)  # noqa: B023
            window.focus()
        assert window.output == ""


def test_the_next_stage_brings_its_title_and_the_window_keeps_its_size(window):
    window.press("n")
    window.wait_until(lambda: (window.pixel(20, 150), window.pixel(200, 299)) == (BLACK, BLUE))
    assert (window.title, window.size) == ("Zweite Bühne", (400, 300))
    assert "release n" in window.output


def test_a_missing_image_is_reported_once_and_the_game_goes_on(window):
    window.press("m", "Right")
    window.wait_until(lambda: window.pixel(100, 100) == WHITE)
    assert window.output.count("fault cannot read the image 'missing.png'") == 1


@pytest.mark.parametrize("drivers", [None, "null"])
def test_sound_and_muting_print_nothing_with_or_without_a_device(display, tmp_path, drivers):
    soundfile.write(tmp_path / "hush.ogg", np.zeros(2000), 22050)
    lasting = toy_after("from tomlplay.frontends import presenter; presenter._NOTICE_SECONDS = 600")
    with Window(display, tmp_path / "hush.ogg", command=lasting, env={"ALSOFT_DRIVERS": drivers}) as window:
        window.tap("Home", "F10")
        window.wait_until(lambda: window.pixel(200, 14) != BLUE and window.pixel(20, 100) == WHITE, "the notice")
        window.tap("q")
        assert window.wait_for_exit() == 0
        assert {line.split()[0] for line in window.output.splitlines()} <= {"press", "release", "text"}


FAILING = """
import pyglet, threading
from tomlplay.frontends.stage import Stage

def focus(stage, focused):
    for module in ("pyglet.media.player", "pyglet.input"):
        exec("def fail(*_): assert False", driver := {"__name__": module})
        threading.Thread(target=driver["fail"]).start()
        pyglet.clock.schedule_once(driver["fail"], 0)
    pyglet.clock.schedule_once(lambda _: print("survived"), 0.2)

Stage.focus = focus
"""


def test_drivers_that_fail_between_frames_do_not_end_the_game(display):
    with Window(display, command=toy_after(FAILING)) as window:
        assert set(heard(window, "survived")) == {"survived"}
        window.tap("q")
        assert window.wait_for_exit() == 0


def test_the_very_first_frame_is_whole(display):
    stall = "from tomlplay.frontends.stage import Stage; import time; Stage.begin_frame = lambda _: time.sleep(600)"
    with Window(display, command=toy_after(stall)) as window:
        window.wait_until(lambda: (window.pixel(20, 100), window.pixel(399, 299)) == (WHITE, BLUE), "the first frame")
        window.process.kill()


def test_a_dense_monitor_gets_more_pixels(window, display):
    window.close()
    dense = "from pyglet.display.xlib import XlibScreen as S; S.get_scale = lambda _: 2"
    with Window(display, command=toy_after(dense)) as large:
        assert large.size == (800, 600)
        large.click(400, 100)
        heard(large, "press mouse-left (200, 50)")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_one_line():
    done = subprocess.run(
        TOY, env=environment({"DISPLAY": None}), capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "no display" in done.stderr


def test_old_opengl_is_one_line_of_advice_that_can_help(display):
    old = environment({"DISPLAY": display, "MESA_GL_VERSION_OVERRIDE": "3.1"})
    done = subprocess.run(TOY, env=old, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "OpenGL 3.3" in done.stderr
    assert "LIBGL_ALWAYS_SOFTWARE=1" in done.stderr and "apt install" not in done.stderr
