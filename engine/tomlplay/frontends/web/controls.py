"""Names the browser's keys, mouse buttons and gamepad buttons."""

from collections.abc import Sequence

from tomlplay.base.faults import Fault
from tomlplay.frontends.held import HeldKeys
from tomlplay.input import keys

MOUSE_BUTTONS = ("mouse-left", "mouse-right", "mouse-middle", "mouse-back", "mouse-forward")
"""In the order of the bits of an event's `buttons`."""
_SPELLINGS = {"Meta": "command", "ContextMenu": "menu", "AltGraph": "alt", "Backquote": "`"}
_PAD_BUTTONS = (
    "a", "b", "x", "y", "lb", "rb", "lt", "rt", "back", "start", "stick-click", "right-stick-click",
    "up", "down", "left", "right", "guide",
)  # fmt: skip
"""In the order of the standard mapping."""


def name_of_key(key: str, code: str, shifted: bool) -> str | None:
    """What is printed on a key, given an event's `key` and `code`.

    Where that has no name, as in a Greek layout, or Shift hides it, the key goes by its place on a US keyboard.
    """
    place = code.removeprefix("Key").removeprefix("Digit")
    by_place = code.startswith("Digit") or (shifted and len(key) == 1 and not key.isalpha())
    for spelling in (place, key) if by_place else (key, place):
        try:
            name = keys.key_name(_SPELLINGS.get(spelling, spelling))
        except Fault:
            continue
        if name in keys.KEYBOARD:
            return name
    return None


def read_gamepad(held: HeldKeys, pad: int, axes: Sequence[float], buttons: Sequence[float]) -> None:
    for stick, right, down in zip(("pad-stick", "pad-right-stick"), axes[::2], axes[1::2], strict=False):
        held.push_stick(pad, stick, right, -down)
    for button, amount in zip(_PAD_BUTTONS, buttons, strict=False):
        if (name := f"pad-{button}") in keys.PAD_AXES:
            held.pull_trigger(pad, name, amount)
        elif amount:
            held.press((pad, name), name)
        else:
            held.release((pad, name))
