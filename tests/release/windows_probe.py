"""Runs the toy stage on Windows Python. Function keys make it do and print what only its own process can."""

import ctypes
import runpy
from ctypes import wintypes
from pathlib import Path

from tomlplay.frontends.desktop.opening import play

Toy = runpy.run_path(str(Path(__file__).parents[1] / "frontends/desktop/toy_stage.py"))["Toy"]
WM_KEYDOWN, WM_KEYUP, WM_ENDSESSION, VK_PROCESSKEY, W_SCAN_CODE = 0x100, 0x101, 0x16, 0xE5, 0x11


def post(window, *message):
    ctypes.windll.user32.PostMessageW(*(wintypes.LPARAM(part) for part in (window._hwnd, *message)))


def report(window):
    from pyglet import gl
    from pyglet.gl import wglext_arb

    print("swap interval", wglext_arb.wglGetSwapIntervalEXT())
    print("size", *window.get_size())
    window.flip = lambda: None  # X's pictures of Wine's windows are black, so the back buffer is read
    window._show()
    del window.flip
    gl.glReadPixels(window.width // 2, 5, 1, 1, gl.GL_RGB, gl.GL_UNSIGNED_BYTE, pixel := (gl.GLubyte * 4)())
    print("colour", *pixel[:3])


def type_through_an_input_method(window):
    post(window, WM_KEYDOWN, VK_PROCESSKEY, W_SCAN_CODE << 16 | 1)
    post(window, WM_KEYUP, ord("W"), 3 << 30 | W_SCAN_CODE << 16 | 1)


def log_out(window):
    post(window, WM_ENDSESSION, 1, 0)


class Probe(Toy):
    bindings = {}

    def release(self, key):
        import pyglet

        if action := {"f1": report, "f2": type_through_an_input_method, "f3": log_out}.get(key):
            action(next(iter(pyglet.app.windows)))
        super().release(key)


play(Probe((400, 300), "Probe"))
