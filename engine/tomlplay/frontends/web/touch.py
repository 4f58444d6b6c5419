"""Makes on-screen controls from a game's `input`."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TypedDict

from tomlplay.input import keys
from tomlplay.input.state import CLICK_KEY

_LETTERS = {"left": "a", "right": "d", "up": "w", "down": "s"}
_WAYS = {key: way for way, letter in _LETTERS.items() for key in (way, letter, f"pad-{way}", f"pad-stick-{way}")}
_MENU_KEY = "escape"


class Button(TypedDict):
    label: str
    key: str


class TouchLayout(TypedDict):
    pad: dict[str, str]
    """The key of each direction that the game has."""
    buttons: list[Button]
    menu: str
    """The key of the button that opens and closes menus, if there is to be one."""


def touch_layout(bindings: Mapping[str, Sequence[str]] | None, say: Callable[[str], str] = str) -> TouchLayout:
    """An action whose first key is a direction goes on the pad, and one that a tap works needs nothing."""
    layout = TouchLayout(pad={}, buttons=[], menu="" if bindings is None else _MENU_KEY)
    uses = Counter(key for bound in (bindings or {}).values() for key in set(bound))
    for action, bound in (bindings or {}).items():
        if not (usable := [key for key in bound if key != CLICK_KEY]) or bound[0] == CLICK_KEY:
            continue
        way = _WAYS.get(usable[0])
        if usable[0] in _LETTERS.values() and not {"a", "d"} <= uses.keys():  # such as "s" for shoot
            way = None
        # A key that does nothing else is best. A gamepad's comes last, since it changes the hints on screen.
        key = min(usable, key=lambda key: (uses[key], key in keys.PAD))
        if way and way not in layout["pad"]:
            layout["pad"][way] = key
        elif key != _MENU_KEY:
            layout["buttons"].append(Button(label=say(action.replace("_", " ").capitalize()), key=key))
    return layout
