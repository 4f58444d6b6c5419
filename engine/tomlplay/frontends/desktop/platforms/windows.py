"""The window on Windows."""

import ctypes
import sys
from collections.abc import Callable

from pyglet.libs.win32 import constants
from pyglet.window.win32 import Win32EventHandler

from tomlplay.frontends.desktop.platforms.common import CommonWindow
from tomlplay.frontends.stage import Stage
from tomlplay.input.places import PC_CODES

assert sys.platform == "win32"

_EXTENDED, _WAS_DOWN = 1 << 24, 1 << 30  # in a key message; media keys are extended letters
_RELEASES = (constants.WM_KEYUP, constants.WM_SYSKEYUP)
_WM_ENDSESSION, _VK_PACKET, _IACE_DEFAULT = 0x16, 0xE7, 0x10


class WindowsWindow(CommonWindow):
    _input_method = True
    _finish: Callable[[], None] | None = None

    def set_vsync(self, vsync: bool) -> None:
        """pyglet switches it off in a window, and then waits for nothing."""
        super().set_vsync(vsync)
        self.context.set_vsync(self.vsync)

    @Win32EventHandler(constants.WM_KEYDOWN)
    @Win32EventHandler(constants.WM_KEYUP)
    @Win32EventHandler(constants.WM_SYSKEYDOWN)
    @Win32EventHandler(constants.WM_SYSKEYUP)
    def _event_key(self, message: int, virtual_key: int, details: int) -> int | None:
        """An input method hides the virtual key, but leaves the scan code."""
        place = PC_CODES.get(details >> 16 & 0xFF)
        if not place or details & _EXTENDED or virtual_key == _VK_PACKET:
            return super()._event_key(message, virtual_key, details)
        if message in _RELEASES:
            self.dispatch_event("on_key_release", ord(place), self._get_modifiers(details))
        elif not details & _WAS_DOWN:
            self.dispatch_event("on_key_press", ord(place), self._get_modifiers(details))
        return None

    def follow_text_input(self, stage: Stage) -> None:
        if (allowed := stage.takes_typing) != self._input_method:
            self._input_method = allowed
            for handle in (self._hwnd, self._view_hwnd):
                ctypes.windll.imm32.ImmAssociateContextEx(ctypes.c_void_p(handle), None, _IACE_DEFAULT * allowed)

    def before_termination(self, finish: Callable[[], None]) -> None:
        self._finish = finish

    @Win32EventHandler(_WM_ENDSESSION)
    def _event_end_session(self, message: int, is_ending: int, reason: int) -> int:
        if is_ending and self._finish:
            self._finish()
        return 0
