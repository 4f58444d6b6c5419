"""The names of keys, as they are printed on a US keyboard. Mouse and gamepad buttons are keys too."""

import re
from string import ascii_lowercase, digits

from tomlplay.base.faults import Fault, suggest
from tomlplay.input.state import BUTTONS

PUNCTUATION = {
    "grave": "`", "minus": "-", "equal": "=", "bracketleft": "[", "bracketright": "]", "backslash": "\\",
    "semicolon": ";", "apostrophe": "'", "comma": ",", "period": ".", "slash": "/", "plus": "+", "asterisk": "*",
    "hash": "#", "less": "<",
}  # fmt: skip
"""The punctuation keys, by their spelled-out names."""

_DIRECTIONS = ("left", "right", "up", "down")
KEYBOARD = (
    *ascii_lowercase, *digits, *PUNCTUATION.values(), *_DIRECTIONS, *(f"f{number}" for number in range(1, 13)),
    "space", "enter", "escape", "tab", "backspace", "delete", "insert", "home", "end", "page-up", "page-down", "pause",
    "shift", "ctrl", "alt", "command", "caps-lock", "num-lock", "scroll-lock", "print-screen", "menu",
)  # fmt: skip
"""A key that a keyboard has twice, such as shift or a digit, has one name."""
MOUSE = (*BUTTONS.values(), "wheel-up", "wheel-down")
PAD_AXES = (
    *(f"pad-{stick}-{way}" for stick in ("stick", "right-stick") for way in _DIRECTIONS), "pad-lt", "pad-rt",
)  # fmt: skip
"""The keys that can be held part of the way, from 0 to 1."""
PAD = (
    *(f"pad-{button}" for button in ("a", "b", "x", "y", "lb", "rb", "start", "back", "guide", *_DIRECTIONS)),
    "pad-stick-click", "pad-right-stick-click", *PAD_AXES,
)  # fmt: skip
KEYS = (*KEYBOARD, *MOUSE, *PAD)
"""The name of every key, mouse button and gamepad button."""
WINDOW_KEYS = {"f10": "mute", "f11": "fullscreen"}
"""The keys that the window keeps, so that they never reach a game, with what each does."""

_ALIASES = {
    **PUNCTUATION,
    **{spelling.format(way): way for way in _DIRECTIONS for spelling in ("arrow-{}", "{}-arrow")},
    **{f"{pad}-{way}": f"pad-{way}" for way in _DIRECTIONS for pad in ("dpad", "pad-dpad")},
    **{f"pad-left-stick-{way}": f"pad-stick-{way}" for way in (*_DIRECTIONS, "click")},
    **{f"{side}-{key}": key for key in ("shift", "ctrl", "alt") for side in ("left", "right", "l", "r")},
    **{f"{pad}-{key}": key for key in (*digits, "enter") for pad in ("num", "numpad")},
    **dict(zip("←→↑↓", _DIRECTIONS, strict=True)),
    " ": "space", "spacebar": "space", "return": "enter", "esc": "escape", "del": "delete", "ins": "insert",
    "pgup": "page-up", "pgdn": "page-down", "break": "pause", "control": "ctrl", "option": "alt", "cmd": "command",
    "super": "command", "win": "command", "windows": "command", "prtsc": "print-screen", "backtick": "`",
    "equals": "=", "dot": ".", "dash": "-", "quote": "'", "click": "mouse-left", "left-click": "mouse-left",
    "right-click": "mouse-right", "middle-click": "mouse-middle", "left-mouse": "mouse-left",
    "right-mouse": "mouse-right", "mouse-wheel-up": "wheel-up", "mouse-wheel-down": "wheel-down",
    "pad-select": "pad-back", "pad-l1": "pad-lb", "pad-r1": "pad-rb", "pad-l2": "pad-lt", "pad-r2": "pad-rt",
}  # fmt: skip


def _plain(text: str) -> str:
    return re.sub(r"[-_ ]", "", text.lower()) or text.strip() or text


_BY_SPELLING = {_plain(spelling): key for spelling, key in (*zip(KEYS, KEYS, strict=True), *_ALIASES.items())}


def key_name(text: str) -> str:
    """The one name of the key that `text` means, in any letter case or common spelling (`Esc`, `Page Up`)."""
    if key := _BY_SPELLING.get(_plain(text)):
        return key
    if re.fullmatch(r"\w{2,} ?\+ ?\S+", text):
        hint = "give each key an action of its own, and test the first with held(...) in the rule's `when`"
        raise Fault(f"'{text}' is two keys, and an action takes them one at a time", hint=hint)
    hint = suggest(text, (*KEYS, *PUNCTUATION)) or "write it as printed on a US keyboard: a, 1, left, space, f1"
    raise Fault(f"there is no key called '{text}'", hint=hint)


def button_key(button: str) -> str:
    """The key of one of the pointer's buttons, such as "right"."""
    if button not in BUTTONS:
        raise Fault(f"there is no button called {button!r:.80}", hint=suggest(button, BUTTONS))
    return BUTTONS[button]
