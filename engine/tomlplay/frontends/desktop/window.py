"""The window: it runs a stage, draws it, plays its sounds and gives it the player's input."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import pyglet
import pyglet.window
from pyglet.window import key

from tomlplay.base.limits import Limits
from tomlplay.base.paths import BUNDLED
from tomlplay.frontends.desktop import x11_drops
from tomlplay.frontends.desktop.batches import PygletDevice
from tomlplay.frontends.desktop.controls import MOUSE_BUTTONS, Gamepads, symbol_name
from tomlplay.frontends.desktop.drivers import SOUND, surviving_drivers
from tomlplay.frontends.desktop.sizing import Sizing
from tomlplay.frontends.desktop.speaker import PygletSpeaker
from tomlplay.frontends.desktop.x11_keys import X11Keys
from tomlplay.frontends.presenter import Presenter, caption
from tomlplay.frontends.stage import Stage
from tomlplay.media.images import AssetBudget, load_image
from tomlplay.userdata import WindowSize

if TYPE_CHECKING:
    from pyglet.libs.x11.xlib import XEvent

_SOFTWARE_RATE, _FASTEST_RATE = 60, 250  # frames a second where nothing waits for the monitor
_ICON_SIDE = 64
_EDITING_KEYS = {
    key.MOTION_LEFT: "left", key.MOTION_RIGHT: "right", key.MOTION_UP: "up", key.MOTION_DOWN: "down",
    key.MOTION_BACKSPACE: "backspace", key.MOTION_DELETE: "delete",
}  # fmt: skip


class StageWindow(pyglet.window.Window):  # type: ignore[misc]
    """The methods named `on_...` take pyglet's events."""

    def __init__(self, stage: Stage, config: pyglet.gl.Config) -> None:
        self._speaker = PygletSpeaker()
        self._presenter = Presenter(stage, self._speaker)
        self._gamepads = Gamepads(self._presenter.held)
        self._x11_keys = X11Keys()
        self._just_pressed: str | None = None
        self._closing = False
        self._shown_title = stage.title
        screen = pyglet.display.get_display().get_default_screen()
        density = 1 if sys.platform == "darwin" else screen.get_scale()  # macOS sizes windows in points, not pixels
        self._stored_size = WindowSize(stage.settings.path and stage.settings.path.parent)
        self._sizing = Sizing(stage.size, (screen.width, screen.height), density, self._stored_size)
        super().__init__(*self._sizing.size, caption(stage.title), resizable=True, config=config, file_drops=True)
        self.set_minimum_size(*self._sizing.least)

    @property
    def _stage(self) -> Stage:
        return self._presenter.stage

    def run(self, frame_rate: float | None) -> None:
        """Show the stage and its successors, and then close."""
        software = "llvmpipe" in self.context.get_info().get_renderer()
        pyglet.clock.schedule_interval(self._frame, 1 / (frame_rate or (_SOFTWARE_RATE if software else _FASTEST_RATE)))
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._close_soon)
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(signal.SIGHUP, self._close_soon)
        try:
            self._presenter.start(PygletDevice())
            self._sizing.take_up(self._stage.size)
            self._show()
            self._set_own_icon()
            self._gamepads.start()
            self._speaker.start()
            while not self._closing:
                with surviving_drivers(self._driver_failed):
                    pyglet.app.run(None)
                    break
        finally:
            pyglet.clock.unschedule(self._frame)
            self._presenter.close()
            self._stored_size.flush()
            self._gamepads.close()
            self.close()

    def _driver_failed(self, driver: str) -> None:
        if driver == SOUND:
            self._speaker.fall_silent()
        else:
            self._gamepads.release_all()

    def _set_own_icon(self) -> None:
        icon = load_image(BUNDLED / "assets" / "ui" / "icon.png", AssetBudget(Limits())).resize((_ICON_SIDE,) * 2)
        self.set_icon(pyglet.image.ImageData(*icon.size, "RGBA", icon.tobytes(), -4 * _ICON_SIDE))

    def _close_soon(self, number: int, frame: object) -> None:
        """End between frames, so that scores and the replay are whole. A second request does not wait."""
        if number in (signal.SIGINT, signal.SIGTERM):  # a terminal that closes can hang up twice
            signal.signal(number, signal.SIG_DFL)
        self._closing = True

    def _frame(self, _seconds: float) -> None:
        self.switch_to()
        shown = self._stage
        if self._closing or not self._presenter.advance():
            pyglet.app.exit()
            return
        if self._stage is not shown:
            self._sizing.take_up(self._stage.size)
        self._show()
        self._speaker.watch()
        self._presenter.play_music()

    def _show(self) -> None:
        if self._stage.settings.fullscreen != self.fullscreen:
            self._release_keys()  # X11 makes a new window, which hears no release of the keys that are down
            self.set_fullscreen(self._stage.settings.fullscreen)
            self.set_minimum_size(*self._sizing.least)
            self.activate()
            self._set_own_icon()
        self._follow_title_and_size()
        canvas = self._presenter.paint()
        surface = self.get_framebuffer_size()
        if min(surface) > 0:  # a minimised window has no size on some systems
            self.switch_to()
            self._presenter.draw(canvas, surface)
            self.flip()

    def _follow_title_and_size(self) -> None:
        stage = self._stage
        if stage.title != self._shown_title:
            self._shown_title = stage.title
            self.set_caption(caption(stage.title))
        if not self.fullscreen:
            density = self.scale if sys.platform == "darwin" else 1  # macOS gives pixels, but takes points
            width, height = (round(side / density) for side in self.get_size())
            if (size := self._sizing.follow(stage.size, (width, height))) != (width, height):
                self.set_size(*size)
            self._stored_size.autosave()

    def on_close(self) -> None:
        self._closing = True
        pyglet.app.exit()

    def on_activate(self) -> None:
        self._stage.focus(True)

    def on_deactivate(self) -> None:
        self._release_keys()
        self._stage.focus(False)

    def _release_keys(self) -> None:
        self._presenter.held.release_all()
        self._x11_keys.down.clear()
        getattr(self, "pressed_keys", set()).clear()  # or pyglet on X11 takes the next press of each for a repeat

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        name = self._just_pressed = symbol_name(symbol)
        if name:
            self._presenter.press(symbol, name)
            if name == "v" and modifiers & key.MOD_ACCEL:
                self._presenter.paste(self.get_clipboard_text())

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self._presenter.held.release(symbol)

    def on_text(self, text: str) -> None:
        self._presenter.type(text)

    def on_text_motion(self, motion: int) -> None:
        name = _EDITING_KEYS.get(motion)
        if name and name != self._just_pressed and name in self._presenter.held:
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
            self._presenter.held.press(name, name)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self._presenter.held.release(MOUSE_BUTTONS.get(button))

    def on_mouse_scroll(self, x: float, y: float, scroll_x: float, scroll_y: float) -> None:
        if scroll_y and self._point(x, y):
            self._presenter.turn_wheel(up=scroll_y > 0)

    def on_file_drop(self, x: float, y: float, paths: list[str]) -> None:
        if sys.platform == "linux":
            x11_drops.finish(self)
        self._stage.drop([Path(path) for path in paths])

    def _point(self, x: float, y: float) -> bool:
        width, height = self.get_size()
        return self._presenter.point(x, height - 1 - y, (width, height))

    def _event_text_symbol(self, event: "XEvent") -> tuple[str | None, int | None]:
        """X11 only."""
        return self._x11_keys.read(event, self._x_ic)

    def _event_drag_enter(self, event: "XEvent") -> None:
        """X11 only."""
        x11_drops.enter(self, event)

    def _event_drag_drop(self, event: "XEvent") -> None:
        """X11 only."""
        if self._xdnd_format:
            super()._event_drag_drop(event)
        else:
            x11_drops.finish(self)
