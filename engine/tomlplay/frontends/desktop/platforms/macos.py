"""The window on macOS, which sizes windows in points and counts up from the bottom of the main monitor."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from pyglet.window import key

from tomlplay.frontends.desktop.layouts import mac_codes
from tomlplay.frontends.desktop.platforms.common import CommonWindow
from tomlplay.frontends.desktop.sizing import Box, Size

_COMMAND_KEYS = (key.LCOMMAND, key.RCOMMAND)


class MacWindow(CommonWindow):
    def __init__(self, *arguments: object, **options: object) -> None:
        self._down: set[int] = set()
        # pyglet goes by the character for any key that this lacks.
        import_module("pyglet.libs.darwin.quartzkey").keymap.update({n: ord(it) for n, it in mac_codes().items()})
        super().__init__(*arguments, **options)

    @staticmethod
    def density_of(screen: object) -> float:
        return 1

    def size_in_units(self) -> Size:
        width, height = self.get_size()
        return round(width / self.scale), round(height / self.scale)

    def enter_fullscreen(self) -> None:
        super().enter_fullscreen()
        self._nswindow.setFrameOrigin_(self.screen.get_nsscreen().frame().origin)  # pyglet counts down from the top

    def _box(self) -> Box:
        return _box_of_frame(self._nswindow.frame())

    def _box_of(self, screen: Any) -> Box:
        return _box_of_frame(native.frame()) if (native := screen.get_nsscreen()) else Box(0, 0, 0, 0)

    def dispatch_event(self, event: str, *arguments: Any) -> None:
        """Caps Lock is down for as long as it is on, and no key comes up while Command is held."""
        dispatch = super().dispatch_event
        if event not in ("on_key_press", "on_key_release"):
            dispatch(event, *arguments)
            return
        symbol, modifiers = arguments
        if symbol == key.CAPSLOCK:
            dispatch("on_key_press", symbol, modifiers)
            dispatch("on_key_release", symbol, modifiers)
        elif symbol is not None and event == "on_key_press":
            if symbol in self._down:
                dispatch("on_key_release", symbol, modifiers)
            self._down.add(symbol)
            dispatch(event, symbol, modifiers)
        elif symbol is not None:
            for each in sorted(self._down | {symbol}) if symbol in _COMMAND_KEYS else [symbol]:
                self._down.discard(each)
                dispatch(event, each, modifiers)

    def before_termination(self, finish: Callable[[], None]) -> None:
        """Cmd+Q, Quit in the Dock and logging out all end the process as soon as this notification is answered."""
        cocoa = import_module("pyglet.libs.darwin.cocoapy")

        def terminating_(observer: object, notification: object) -> None:  # pyglet reads the _ as a colon
            finish()

        self._observer_class = cocoa.ObjCSubclass("NSObject", "TomlplayTerminationObserver")  # it keeps the callback
        self._observer_class.method("v@")(terminating_)
        self._observer = cocoa.ObjCClass("TomlplayTerminationObserver").alloc().init()
        name = cocoa.CFSTR("NSApplicationWillTerminateNotification")
        center = cocoa.ObjCClass("NSNotificationCenter").defaultCenter()
        center.addObserver_selector_name_object_(self._observer, cocoa.get_selector("terminating:"), name, None)


def _box_of_frame(frame: Any) -> Box:
    return Box(frame.origin.x, frame.origin.y, frame.size.width, frame.size.height)
