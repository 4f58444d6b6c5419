"""The window: it runs a stage, draws it, plays its sounds and gives it the player's input."""

import signal
import sys
from pathlib import Path

import pyglet
from pyglet.window import key

from tomlplay.base.faults import Fault
from tomlplay.frontends.desktop.batches import PygletDevice
from tomlplay.frontends.desktop.controls import MOUSE_BUTTONS, Gamepads, symbol_name
from tomlplay.frontends.desktop.drivers import SOUND, surviving_drivers
from tomlplay.frontends.desktop.layouts import keyboard_layout
from tomlplay.frontends.desktop.platforms import NativeWindow
from tomlplay.frontends.desktop.sizing import Sizing
from tomlplay.frontends.desktop.speaker import PygletSpeaker
from tomlplay.frontends.presenter import Presenter, caption
from tomlplay.frontends.stage import Stage
from tomlplay.media.icons import OWN_ICON, square_icon
from tomlplay.userdata import WindowSize

_SOFTWARE_RATE, _FASTEST_RATE = 60, 250  # frames a second where nothing waits for the monitor
_ICON_SIDES = (32, 256)
_EDITING_KEYS = {
    key.MOTION_LEFT: "left", key.MOTION_RIGHT: "right", key.MOTION_UP: "up", key.MOTION_DOWN: "down",
    key.MOTION_BACKSPACE: "backspace", key.MOTION_DELETE: "delete",
}  # fmt: skip


class StageWindow(NativeWindow):
    """The methods named `on_...` take pyglet's events."""

    def __init__(self, stage: Stage, config: pyglet.gl.Config) -> None:
        self._speaker = PygletSpeaker()
        self._presenter = Presenter(stage, self._speaker)
        self._gamepads = Gamepads(self._presenter.held)
        self._just_pressed: str | None = None
        self._closing = self._finished = False
        self._shown_icon: Path | None = None
        self._shown_title = stage.title
        screen = pyglet.display.get_display().get_default_screen()
        self._stored_size = WindowSize(stage.settings.path and stage.settings.path.parent)
        self._sizing = Sizing(stage.size, (screen.width, screen.height), self.density_of(screen), self._stored_size)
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
            self.before_termination(self._finish)
            self._gamepads.start()
            self._speaker.start()
            while not self._closing:
                with surviving_drivers(self._driver_failed):
                    pyglet.app.run(None)
                    break
        finally:
            self._finish()
            self._gamepads.close()
            self.close()

    def _finish(self) -> None:
        """Store all that there is to store."""
        if not self._finished:
            self._closing = self._finished = True
            pyglet.clock.unschedule(self._frame)
            self._presenter.close()
            self._stored_size.flush()
            pyglet.app.exit()

    def _driver_failed(self, driver: str) -> None:
        if driver == SOUND:
            self._speaker.fall_silent()
        else:
            self._gamepads.release_all()

    def _follow_icon(self) -> None:
        if (path := self._stage.icon) == self._shown_icon:
            return
        self._shown_icon = path
        try:
            icons = [square_icon(path, side) for side in _ICON_SIDES]
        except Fault as fault:
            self._stage.report(fault)
            icons = [square_icon(OWN_ICON, side) for side in _ICON_SIDES]
        self.set_icon(*(pyglet.image.ImageData(*it.size, "RGBA", it.tobytes(), -4 * it.width) for it in icons))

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
        self._follow_icon()
        self.follow_text_input(self._stage)
        self._speaker.watch()
        self._presenter.play_music()

    def _show(self) -> None:
        if self._stage.settings.fullscreen != self.fullscreen:
            self._release_keys()  # X11 makes a new window, which hears no release of the keys that are down
            if self.fullscreen:
                self.leave_fullscreen(self._sizing.size)
            else:
                self.enter_fullscreen()
            self.set_minimum_size(*self._sizing.least)
            self.activate()
            self._shown_icon = None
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
            if (size := self._sizing.follow(stage.size, now := self.size_in_units())) != now:
                self.set_size(*size)
            self._stored_size.autosave()

    def on_close(self) -> None:
        self._closing = True
        pyglet.app.exit()

    def on_activate(self) -> None:
        self._stage.settings.layout = keyboard_layout()
        self._stage.focus(True)

    def on_deactivate(self) -> None:
        self._release_keys()
        self._stage.focus(False)

    def _release_keys(self) -> None:
        self._presenter.held.release_all()
        self.forget_keys()

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        name = self._just_pressed = symbol_name(symbol)
        if name:
            self._presenter.press(symbol, name)
            if self._stage.settings.layout.get(name, name) == "v" and modifiers & key.MOD_ACCEL:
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
        self.finish_drop()
        self._stage.drop([Path(path) for path in paths])

    def _point(self, x: float, y: float) -> bool:
        width, height = self.get_size()
        return self._presenter.point(x, height - 1 - y, (width, height))
