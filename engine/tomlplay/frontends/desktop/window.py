"""The window: it runs a stage, draws it, plays its sounds and gives it the player's input."""

import signal
import sys
import time
from typing import TYPE_CHECKING

import pyglet
import pyglet.window
from pyglet.window import key

from tomlplay.base.limits import Limits
from tomlplay.base.paths import BUNDLED
from tomlplay.frontends.desktop.audio import Audio
from tomlplay.frontends.desktop.controls import MOUSE_BUTTONS, Gamepads, HeldKeys, symbol_name
from tomlplay.frontends.desktop.pacing import Pacer
from tomlplay.frontends.desktop.renderer import Renderer
from tomlplay.frontends.desktop.sizing import Sizing, letterbox
from tomlplay.frontends.desktop.x11_keys import X11Keys
from tomlplay.frontends.stage import Stage
from tomlplay.graphics import fonts
from tomlplay.graphics.canvas import Canvas
from tomlplay.media.images import AssetBudget, load_image
from tomlplay.userdata import WindowSize

if TYPE_CHECKING:
    from pyglet.libs.x11.xlib import XEvent

_SOFTWARE_RATE, _FASTEST_RATE = 60, 250  # frames a second where nothing waits for the monitor
_NOTICE_SECONDS = 1.5
_LONGEST_TITLE = 200
_ICON_SIDE = 64
_EDITING_KEYS = {
    key.MOTION_LEFT: "left", key.MOTION_RIGHT: "right", key.MOTION_UP: "up", key.MOTION_DOWN: "down",
    key.MOTION_BACKSPACE: "backspace", key.MOTION_DELETE: "delete",
}  # fmt: skip


class StageWindow(pyglet.window.Window):  # type: ignore[misc]
    """The methods named `on_...` take pyglet's events."""

    def __init__(self, stage: Stage, config: pyglet.gl.Config) -> None:
        self._stage = stage
        self._audio = Audio()
        self._held = HeldKeys(stage)
        self._gamepads = Gamepads(self._held)
        self._x11_keys = X11Keys()
        self._just_pressed: str | None = None
        self._notice, self._notice_ends = "", 0.0
        self._closing = False
        self._shown_title = stage.title
        screen = pyglet.display.get_display().get_default_screen()
        density = 1 if sys.platform == "darwin" else screen.get_scale()  # macOS sizes windows in points, not pixels
        self._stored_size = WindowSize(stage.settings.path and stage.settings.path.parent)
        self._sizing = Sizing(stage.size, (screen.width, screen.height), density, self._stored_size)
        super().__init__(*self._sizing.size, _caption(stage.title), resizable=True, config=config)
        self.set_minimum_size(*self._sizing.least)
        self.renderer = Renderer()

    def run(self, frame_rate: float | None) -> None:
        """Show the stage and its successors, and then close."""
        software = "llvmpipe" in self.context.get_info().get_renderer()
        pyglet.clock.schedule_interval(self._frame, 1 / (frame_rate or (_SOFTWARE_RATE if software else _FASTEST_RATE)))
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._close_soon)
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(signal.SIGHUP, self._close_soon)
        try:
            self._take_up(self._stage)
            self._show(1)
            self._set_own_icon()
            self._gamepads.start()
            self._audio.start()
            pyglet.app.run(None)
        finally:
            pyglet.clock.unschedule(self._frame)
            self._stage.close()
            self._stored_size.flush()
            self._gamepads.close()
            self._audio.close()
            self.close()

    def _set_own_icon(self) -> None:
        icon = load_image(BUNDLED / "assets" / "ui" / "icon.png", AssetBudget(Limits())).resize((_ICON_SIDE,) * 2)
        self.set_icon(pyglet.image.ImageData(*icon.size, "RGBA", icon.tobytes(), -4 * _ICON_SIDE))

    def _close_soon(self, number: int, frame: object) -> None:
        """End between frames, so that scores and the replay are whole. A second request does not wait."""
        if number in (signal.SIGINT, signal.SIGTERM):  # a terminal that closes can hang up twice
            signal.signal(number, signal.SIG_DFL)
        self._closing = True

    def _take_up(self, stage: Stage) -> None:
        budget = AssetBudget(stage.limits)
        self._stage = self._held.stage = stage
        self.renderer.use(stage.find_asset, budget, stage.report)
        self._audio.use(stage.find_asset, budget, stage.report)
        self._pacer = Pacer()
        self._sizing.take_up(stage.size)

    def _frame(self, _seconds: float) -> None:
        self._stage.begin_frame()
        for _ in self._pacer.ticks(self._stage.tick_rate):
            self._stage.tick()
        self._audio.play(self._stage.take_sounds(), self._stage.settings)
        if self._closing or (successor := self._stage.successor()) is None:
            pyglet.app.exit()
            return
        self.switch_to()
        if successor is not self._stage:
            self._held.release_all()
            self._stage.close()
            self._take_up(successor)
        if changed := self._stage.take_changed_files():
            self.renderer.reload(changed)
            self._audio.reload(changed)
        self._show(self._pacer.blend)
        self._audio.loop(self._stage.music, self._stage.settings)

    def _show(self, blend: float) -> None:
        if self._stage.settings.fullscreen != self.fullscreen:
            self._release_keys()  # X11 makes a new window, which hears no release of the keys that are down
            self.set_fullscreen(self._stage.settings.fullscreen)
            self.set_minimum_size(*self._sizing.least)
            self.activate()
            self._set_own_icon()
        self._follow_title_and_size()
        canvas = Canvas(self._stage.size, blend)
        self._stage.paint(canvas)
        if time.perf_counter() < self._notice_ends:
            _paint_notice(canvas, self._stage.say(self._notice))
        surface = self.get_framebuffer_size()
        if min(surface) > 0:  # a minimised window has no size on some systems
            self.switch_to()
            self.renderer.draw(canvas, surface, letterbox(canvas.size, surface))
            self.flip()

    def _follow_title_and_size(self) -> None:
        stage = self._stage
        if stage.title != self._shown_title:
            self._shown_title = stage.title
            self.set_caption(_caption(stage.title))
        if not self.fullscreen:
            density = self.scale if sys.platform == "darwin" else 1  # macOS gives pixels, but takes points
            width, height = (round(side / density) for side in self.get_size())
            if (size := self._sizing.follow(stage.size, (width, height))) != (width, height):
                self.set_size(*size)
            self._stored_size.autosave()

    def on_close(self) -> None:
        pyglet.app.exit()

    def on_activate(self) -> None:
        self._stage.focus(True)

    def on_deactivate(self) -> None:
        self._release_keys()
        self._stage.focus(False)

    def _release_keys(self) -> None:
        self._held.release_all()
        self._x11_keys.down.clear()
        getattr(self, "pressed_keys", set()).clear()  # or pyglet on X11 takes the next press of each for a repeat

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        name = self._just_pressed = symbol_name(symbol)
        settings = self._stage.settings
        if name == "f11":
            settings.fullscreen = not settings.fullscreen
        elif name == "f10":
            settings.muted = not settings.muted
            self._notice = "Sound off (F10)" if settings.muted else "Sound on"
            self._notice_ends = time.perf_counter() + _NOTICE_SECONDS
        elif name:
            self._held.press(symbol, name)
            if name == "v" and modifiers & key.MOD_ACCEL:
                self.on_text(self.get_clipboard_text()[: self._stage.limits.typed_text].strip())

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self._held.release(symbol)

    def on_text(self, text: str) -> None:
        if text := fonts.one_line(text.strip("\r\n\t")):
            self._stage.text(text)

    def on_text_motion(self, motion: int) -> None:
        name = _EDITING_KEYS.get(motion)
        if name and name != self._just_pressed and name in self._held:
            self._stage.repeat(name)
        self._just_pressed = None

    def on_mouse_motion(self, x: float, y: float, dx: float, dy: float) -> None:
        self._point(x, y)

    def on_mouse_leave(self, x: float, y: float) -> None:
        self._point(x, y)  # or after a quick move, the pointer would stop short of the edge

    def on_mouse_drag(self, x: float, y: float, dx: float, dy: float, buttons: int, modifiers: int) -> None:
        self._point(x, y)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        if self._point(x, y) and (name := MOUSE_BUTTONS.get(button)):
            self._held.press(name, name)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self._held.release(MOUSE_BUTTONS.get(button))

    def on_mouse_scroll(self, x: float, y: float, scroll_x: float, scroll_y: float) -> None:
        if scroll_y and self._point(x, y):
            name = "wheel-up" if scroll_y > 0 else "wheel-down"
            self._held.press(name, name)
            self._held.release(name)

    def _point(self, x: float, y: float) -> bool:
        """Tell the stage where the pointer is, and say whether that is on its screen and not on a black bar."""
        (width, height), size = self.get_size(), self._stage.size
        if not (width and height):
            return False
        area = letterbox(size, (width, height))
        across = (x - area.left) * size[0] / area.width
        down = (height - 1 - y - area.top) * size[1] / area.height
        self._stage.point(min(max(across, 0), size[0]), min(max(down, 0), size[1]))
        return 0 <= across < size[0] and 0 <= down < size[1]

    def _event_text_symbol(self, event: "XEvent") -> tuple[str | None, int | None]:
        """X11 only."""
        return self._x11_keys.read(event, self._x_ic)


def _caption(title: str) -> str:
    return fonts.one_line(title[:_LONGEST_TITLE]).strip() or "tomlplay"


def _paint_notice(canvas: Canvas, notice: str) -> None:
    width, middle = fonts.text_width(notice, "bold", 18) + 32, canvas.size[0] / 2
    canvas.begin_scene()
    canvas.panel(middle - width / 2, 12, width, 34, color=0x000000C0, radius=17)
    canvas.text(notice, middle, 29, font="bold", size=18, align="center", valign="center")
