"""What each control shows and changes."""

import math
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import TypeVar

from tomlplay import World, fonts, hooks
from tomlplay.arrays import Floats
from tomlplay.systems.ui.layout import field_well, slider_track
from tomlplay.systems.ui.state import WidgetState
from tomlplay.systems.ui.tree import Box

_STEPS = 20
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 "


N = TypeVar("N", float, Floats)


def value_of(world: World, control: Box) -> bool | float | str:
    assert control.node is not None
    owner = world.resource(hooks.Preferences) if control.look.setting else control.node.table
    value: bool | float | str = getattr(owner, control.look.setting or "var")
    return value


def number_of(world: World, slider: Box) -> float:
    return float(value_of(world, slider))


def text_of(world: World, field: Box) -> str:
    return str(value_of(world, field))


def change(world: World, control: Box, value: bool | float | str) -> None:
    assert control.node is not None
    if not control.look.setting:
        control.node.table.var = value
    elif value != value_of(world, control):
        setattr(world.resource(hooks.Preferences), control.look.setting, value)
        world.output("setting", (control.look.setting, value))


def run_actions(control: Box) -> None:
    if control.node and (actions := control.node.table.do):
        actions()


def share_of(value: N, low: N | float, high: N | float) -> N:
    """How far a value lies from `low` to `high`, not yet held between 0 and 1. An empty range counts as 1 wide."""
    return (value - low) / (high - low + (high == low))


def slide(world: World, slider: Box, *, steps: int = 0, to_x: float | None = None) -> None:
    """Move a slider by some steps, or to a point of the screen."""
    look, old = slider.look, number_of(world, slider)
    step = look.step or (look.max - look.min) / _STEPS
    if step <= 0:
        return
    wanted = old + steps * step
    if to_x is not None:
        left, length = slider_track(slider)
        share = ((to_x - slider.placement.left) / slider.placement.scale - left) / length
        wanted = look.max if share >= 1 else look.min + share * (look.max - look.min)
    new = look.max if wanted >= look.max else round(look.min + math.floor((wanted - look.min) / step + 0.5) * step, 9)
    change(world, slider, float(min(max(new, look.min), look.max)))
    # A setting's old value is no part of the simulation, so it must not decide whether actions run.
    if look.setting or value_of(world, slider) != old:
        run_actions(slider)


class Editor:
    """The text of a field. Until it is edited it is the var's, all selected; after that it is a draft."""

    def __init__(self, world: World, field: Box, *, as_drawn: bool = False) -> None:
        """`as_drawn` is for painting: see `fonts.carets`."""
        self._world = world
        self._field = field
        self._state = state = world.resource(WidgetState)
        self.drafting = state.editing == field.path
        self.text: str = state.draft if self.drafting else fonts.one_line(text_of(world, field))
        self.selected = state.selected or not self.drafting
        self.is_right_to_left = fonts.is_right_to_left(self.text or field.look.placeholder)
        self.carets, self.width = fonts.carets(self.text, field.look.font, field.look.font_size, as_drawn=as_drawn)
        self._stops = list(self.carets)
        # An edit can join the letters at each side of the caret into one.
        self._stop = bisect_left(self._stops, state.caret) if self.drafting else len(self._stops) - 1
        self.caret = self._moved(0)

    def _moved(self, letters: int) -> int:
        return self._stops[min(max(self._stop + letters, 0), len(self._stops) - 1)]

    def scroll(self, to_caret: bool = True) -> float:
        """How far the text is moved left, to have its start at its own side of the field, or else the caret in view."""
        room = self._field.width - 2 * self._field.look.padding[0]
        if self.is_right_to_left:
            return min(self.width - room, self.carets[self.caret] if to_caret else math.inf)
        return max(self.carets[self.caret] - room, 0) if to_caret else 0

    def insert(self, typed: str) -> None:
        before, after = ("", "") if self.selected else (self.text[: self.caret], self.text[self.caret :])
        typed = fonts.one_line(typed)
        if typed := typed if before else typed.lstrip():
            limit = self._world.game.limits.typed_text
            room = int(min(self._field.look.max_length or limit, limit)) - len(fonts.letters(after))
            letters = fonts.letters(fonts.composed(before + typed))[: max(room, len(fonts.letters(before)))]
            fitting = bisect_right([*accumulate(map(len, letters))], limit - len(after))
            before = "".join(letters[:fitting]) if fitting >= len(fonts.letters(before)) else before
            self._draft(before + after, len(before))

    def press(self, key: str) -> bool:
        """Act on an editing key, and say whether it was one."""
        text, caret = self.text, self.caret
        match key:
            case "backspace" | "delete" if self.selected:
                self._draft("", 0)
            case "backspace":
                self._draft(text[: self._moved(-1)] + text[caret:], self._moved(-1))
            case "delete":
                self._draft(text[:caret] + text[self._moved(1) :], caret)
            case "left" | "right" if (key == "right") == self.is_right_to_left:
                self._draft(text, 0 if self.selected else self._moved(-1))
            case "left" | "right":
                self._draft(text, self._moved(1))
            case "home" | "end":
                self._draft(text, 0 if key == "home" else len(text))
            case _:
                return self._spell(key)
        return True

    def _spell(self, key: str) -> bool:
        """A gamepad has no letters: right adds one, left removes one, and the shoulders turn the last."""
        all_but_last = "".join(fonts.letters(self.text)[:-1])
        if key == "pad-right":
            self._draft(self.text, len(self.text))
            Editor(self._world, self._field).insert("A")
        elif key == "pad-left":
            self._draft(all_but_last, len(self.text))
        elif key in ("pad-lb", "pad-rb"):
            turned = _LETTERS.find(self.text[-1:].upper() or "?") + (1 if key == "pad-rb" else -1)
            self._draft(all_but_last + _LETTERS[turned % len(_LETTERS)], max(len(self.text), 1))
        else:
            return False
        return True

    def select_all(self) -> None:
        self._draft(self.text, len(self.text))
        self._state.selected = True

    def click(self, screen_x: float) -> None:
        field = self._field
        x = (screen_x - field.placement.left) / field.placement.scale - field_well(field).left - field.look.padding[0]
        x += self.scroll()
        self._draft(self.text, min(self.carets, key=lambda index: abs(self.carets[index] - x)))

    def commit(self) -> None:
        if self.drafting:
            self._state.editing = self._state.draft = ""
            change(self._world, self._field, self.text.strip())

    def _draft(self, text: str, caret: int) -> None:
        state = self._state
        state.editing, state.draft, state.caret = self._field.path, text, min(max(caret, 0), len(text))
        state.selected = False
