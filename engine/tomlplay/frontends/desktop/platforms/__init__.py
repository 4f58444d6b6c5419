"""pyglet's window on each system, with what it gets wrong there put right.

All three give a key that types a character as the symbol of its place, which is that of the US character.
"""

import sys

if sys.platform == "win32":
    from tomlplay.frontends.desktop.platforms.windows import WindowsWindow as NativeWindow
elif sys.platform == "darwin":
    from tomlplay.frontends.desktop.platforms.macos import MacWindow as NativeWindow
else:
    from tomlplay.frontends.desktop.platforms.x11 import X11Window as NativeWindow

__all__ = ["NativeWindow"]
