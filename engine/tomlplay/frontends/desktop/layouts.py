"""Asks the system what the keyboard's keys type. This needs no window."""

import ctypes
import sys
from contextlib import suppress
from ctypes import byref, c_uint8, c_uint16, c_uint32, c_ulong, c_void_p

from tomlplay.input.places import MAC_CODES, PC_CODES, layout_of

X11_OFFSET = 8  # from a scan code to X's key code
_CARBON = "/System/Library/Frameworks/Carbon.framework/Carbon"


def keyboard_layout() -> dict[str, str]:
    """As `layout_of` gives it. Where the system cannot say, it is the US one."""
    with suppress(OSError, ImportError, AttributeError, ValueError):  # a library or a symbol is missing
        return layout_of({"win32": _typed_on_windows, "darwin": _typed_on_macos}.get(sys.platform, _typed_on_x11)())
    return {}


def _typed_on_x11() -> dict[str, str]:
    from pyglet.libs.x11 import xlib

    if not (display := xlib.XOpenDisplay(None)):
        return {}
    symbols = {place: xlib.XKeycodeToKeysym(display, code + X11_OFFSET, 0) for code, place in PC_CODES.items()}
    xlib.XCloseDisplay(display)
    return {place: _character(symbol) for place, symbol in symbols.items()}


def _character(symbol: int) -> str:
    """Of X's own numbers for letters, only those of Latin-1 are Unicode's. From 0x400 on they are other scripts'."""
    if symbol < 0x100 or symbol >> 24 == 1:
        return chr(symbol & 0x1FFFFF)
    return "я" if 0x400 <= symbol < 0xF00 else ""


def _typed_on_windows() -> dict[str, str]:
    if sys.platform != "win32":
        return {}
    user32, to_virtual_key, leaving_dead_keys_alone = ctypes.WinDLL("user32"), 1, 4
    nothing_held, typed = (c_uint8 * 256)(), {}
    for code, place in PC_CODES.items():
        text, key = ctypes.create_unicode_buffer(8), user32.MapVirtualKeyW(code, to_virtual_key)
        user32.ToUnicode(key, code, nothing_held, text, len(text) - 1, leaving_dead_keys_alone)
        typed[place] = text.value
    return typed


def mac_codes() -> dict[int, str]:
    """On Apple's European keyboards, the keys beside 1 and beside the left Shift have each other's codes."""
    with suppress(OSError, AttributeError):
        carbon = ctypes.CDLL(_CARBON)
        if carbon.KBGetLayoutType(carbon.LMGetKbdType() & 0xFF) == int.from_bytes(b"ISO "):
            return {code: {"`": "<", "<": "`"}.get(place, place) for code, place in MAC_CODES.items()}
    return MAC_CODES


def _typed_on_macos() -> dict[str, str]:
    carbon, for_display, no_dead_keys, typed = ctypes.CDLL(_CARBON), 3, 1, {}
    current = carbon.TISCopyCurrentASCIICapableKeyboardLayoutInputSource
    current.restype = carbon.TISGetInputSourceProperty.restype = carbon.CFDataGetBytePtr.restype = c_void_p
    if not (source := c_void_p(current())):
        return {}
    if data := carbon.TISGetInputSourceProperty(source, c_void_p.in_dll(carbon, "kTISPropertyUnicodeKeyLayoutData")):
        table, keyboard = c_void_p(carbon.CFDataGetBytePtr(c_void_p(data))), carbon.LMGetKbdType() & 0xFF
        for code, place in mac_codes().items():
            text, length = (c_uint16 * 4)(), c_ulong()
            results = byref(c_uint32()), c_ulong(len(text)), byref(length), text
            carbon.UCKeyTranslate(table, code, for_display, 0, keyboard, no_dead_keys, *results)
            typed[place] = "".join(map(chr, text[: length.value]))
    carbon.CFRelease(source)
    return typed
