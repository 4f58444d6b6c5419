"""The widgets on the screen at one moment: which can be reached, which has the focus, and what lies under a point."""

from __future__ import annotations

from tomlplay import Fault, World, hooks
from tomlplay.checks import suggest
from tomlplay.systems.ui.controls import text_of
from tomlplay.systems.ui.declarations import CONTROLS
from tomlplay.systems.ui.layout import lay_out
from tomlplay.systems.ui.state import NOWHERE, WidgetState, tree_of
from tomlplay.systems.ui.tree import Box

_SIDEWAYS_COST = 3  # a control that is out of line counts as this much further away


class Screen:
    def __init__(self, world: World) -> None:
        self.world = world
        self.tree = tree_of(world)
        self.state = world.resource(WidgetState)
        self.roots = lay_out(self.tree)
        self.dialog = next((root for root in reversed(self.roots) if root.kind == "dialog"), None)
        reachable = ([self.dialog] if self.dialog else self.roots) if self.tree.has_controls else []
        self.controls = [box for root in reachable for box in root.walk() if box.kind in CONTROLS and box.look.enabled]
        """Those that can be used now, in reading order."""

    @property
    def is_menu(self) -> bool:
        """Whether the keys are the widgets' rather than the game's."""
        if not self.controls:
            return False
        if self.dialog or any(control.look.focus for control in self.controls):
            return True
        return not self.world.scene.triggers and not self.world.tables()

    @property
    def takes_keyboard(self) -> bool:
        return all(root.look.keyboard for root in ([self.dialog] if self.dialog else self.roots))

    @property
    def is_modal(self) -> bool:
        """Whether a dialog keeps every key from the rules. One that is always there has nothing to interrupt."""
        return bool(self.dialog and self.dialog.node and self.dialog.node.conditional and self.controls)

    @property
    def focus(self) -> Box | None:
        chosen = self.control(self.state.focus)
        if chosen or self.state.focus == NOWHERE or not self.is_menu:
            return chosen
        return next((control for control in self.controls if control.look.focus), self.controls[0])

    def control(self, path: str) -> Box | None:
        return next((control for control in self.controls if control.path == path), None)

    def under(self, point: tuple[float, float]) -> Box | None:
        """The control at a point of the screen, or else the widget that keeps a click there from the field."""
        for root in [self.dialog] if self.dialog else reversed(self.roots):
            boxes = [box for box in root.walk() if box.area.covers(point)]
            if control := next((box for box in reversed(boxes) if box.kind in CONTROLS), None):
                return control
            if not root.look.click_through and (solid := next(filter(self._is_solid, boxes), None)):
                return solid
        return self.dialog

    def _is_solid(self, box: Box) -> bool:
        if box.look.click_through or box.look.opacity <= 0:
            return False
        if box.look.background & 0xFF or box.kind in ("image", "bar", "table"):
            return True
        # Words such as "Click to start" must not be the one place where a click fails.
        return box.kind == "label" and "click" in self.world.scene.triggers

    def following(self, control: Box | None, step: int) -> Box:
        """The next or previous control in reading order."""
        start = self.controls.index(control) if control else -1 if step > 0 else 0
        return self.controls[(start + step) % len(self.controls)]

    def beside(self, control: Box, axis: int, step: int) -> Box:
        """The nearest control along an axis (0 is x). Past the last, it is the furthest the other way."""
        here, ranked = control.area, []
        for number, other in enumerate(self.controls):
            there, across = other.area, 1 - axis
            ahead = round((other.center[axis] - control.center[axis]) * step, 3)
            if 2 * abs(ahead) < (here[axis + 2] + there[axis + 2]) / 2:
                continue  # it is level with this one
            drift = max(abs(other.center[across] - control.center[across]) - here[across + 2] / 2, 0)
            apart = max(drift - there[across + 2] / 2, 0)
            if axis == 1 or not apart:
                ranked.append((ahead < 0, round(ahead + _SIDEWAYS_COST * apart), round(drift), number))
        return self.controls[min(ranked)[-1]] if ranked else control


def _target(control: Box) -> hooks.Target:
    return hooks.Target(control.center, "\n".join(part.look.text for part in control.walk() if part.look.text))


def usable_controls(world: World) -> list[hooks.Target]:
    return list(map(_target, Screen(world).controls))


def button_at(world: World, point: tuple[float, float]) -> hooks.Target | None:
    box = Screen(world).under(point)
    return _target(box) if box and box.kind == "button" else None


def find_button(world: World, text: str) -> tuple[float, float]:
    """The point of the screen at the centre of the button, or other control, that shows `text`."""
    screen = Screen(world)
    shown = [box for root in reversed(screen.roots) for box in root.walk() if box.kind in CONTROLS]
    shown.sort(key=lambda box: box.node is None)  # a game's own "Back" comes before the gamepad's in a list of keys
    named = [(part.look.text, box) for box in shown for part in box.walk() if part.look.text]
    contents = ((text_of(world, box) or box.look.placeholder, box) for box in shown if box.kind == "field")
    named += [(words, box) for words, box in contents if words]
    for spelled in (str, lambda words: " ".join(words.casefold().split())):
        for words, box in named:
            if spelled(words) == spelled(text):
                return box.center
    names = list(dict.fromkeys(words for words, _ in named))
    hint = suggest(text, names) if names else "this scene shows no buttons now"
    raise Fault(f"the scene '{world.scene.name}' shows no button that reads {text!r:.80}", hint=hint)
