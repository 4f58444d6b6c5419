"""Names the browser's keys, mouse buttons and gamepad buttons."""

from collections.abc import Sequence
from contextlib import suppress

from tomlplay.base.faults import Fault
from tomlplay.frontends.held import HeldKeys
from tomlplay.input import keys
from tomlplay.input.places import WEB_CODES

MOUSE_BUTTONS = ("mouse-left", "mouse-right", "mouse-middle", "mouse-back", "mouse-forward")
"""In the order of the bits of an event's `buttons`."""
_SPELLINGS = {"Meta": "command", "ContextMenu": "menu", "AltGraph": "alt"}
_PAD_BUTTONS = (
    "a", "b", "x", "y", "lb", "rb", "lt", "rt", "back", "start", "stick-click", "right-stick-click",
    "up", "down", "left", "right", "guide",
)  # fmt: skip
"""In the order of the standard mapping."""


def name_of_key(key: str, code: str) -> str | None:
    """Given an event's `key` and `code`."""
    if place := WEB_CODES.get(code):
        return place
    for spelling in (key, code):
        with suppress(Fault):
            if (name := keys.key_name(_SPELLINGS.get(spelling, spelling))) in keys.KEYBOARD:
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
