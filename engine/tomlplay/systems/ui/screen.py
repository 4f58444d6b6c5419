"""The widgets on the screen at one moment: which can be reached, which has the focus, and what lies under a point."""

from __future__ import annotations

from tomlplay import World
from tomlplay.playing import Translation
from tomlplay.systems.ui import scrolling
from tomlplay.systems.ui.declarations import CONTROLS
from tomlplay.systems.ui.layout import lay_out
from tomlplay.systems.ui.state import NOWHERE, ListState, WidgetState, tree_of
from tomlplay.systems.ui.tree import Box, Tree

_SIDEWAYS_COST = 3  # a control that is out of line counts as this much further away


class Screen:
    def __init__(self, world: World, tree: Tree | None = None, *, to_paint: bool = False) -> None:
        """With no `tree`, it is laid out in the language that input is meant for."""
        self.world = world
        self.tree = tree or tree_of(world).in_language(world.input_translation)
        self.state = world.resource(WidgetState)
        self.roots = lay_out(self.tree, to_paint=to_paint)
        self.dialog = next((root for root in reversed(self.roots) if root.kind == "dialog"), None)
        reachable = ([self.dialog] if self.dialog else self.roots) if self.tree.has_controls else []
        self.controls = [box for root in reachable for box in root.walk() if box.kind in CONTROLS and box.look.enabled]
        """Those that can be used now, in reading order."""
        self.scrollers: list[Box] = []
        """The lists that do not fit and can be reached."""
        if self.tree.has_lists:
            self._scroll_lists()

    @staticmethod
    def in_language(world: World, translation: Translation | None) -> Screen:
        return Screen(world, tree_of(world).in_language(translation))

    @property
    def lists(self) -> ListState:
        return self.world.resource(ListState)

    def _scroll_lists(self) -> None:
        for root in self.roots:
            for box in root.walk():
                if box.overflow:
                    scrolling.scroll_to(box, self.lists.scrolls.get(box.path, 0))
                    self.scrollers += [box] if self.dialog in (None, root) else []
        if self.scrollers and self.lists.follows_focus and (focus := self.focus):
            scrolling.bring_into_view(focus, peek=True)

    def keep_scrolls(self) -> None:
        """Make the lists stay as they are scrolled now."""
        boxes = (box for root in self.roots for box in root.walk())
        self.lists.scrolls = {box.path: float(box.scroll) for box in boxes if box.scroll}

    def scroller_at(self, point: tuple[float, float]) -> Box | None:
        """The innermost under a point of the screen."""
        under = (box for box in reversed(self.scrollers) if scrolling.visible_area(box).covers(point))
        return next(under, None) or self.scrollbar_at(point)

    def scrollbar_at(self, point: tuple[float, float]) -> Box | None:
        return next((box for box in reversed(self.scrollers) if scrolling.is_on_scrollbar(box, point)), None)

    @property
    def chosen(self) -> Box | None:
        """The control that the player has given the focus, or the one that has taken its place in a list."""
        control = self.control(self.state.focus)
        if control or self.state.focus in ("", NOWHERE) or not self.tree.has_lists:
            return control
        written, indices = self.lists.focus_written, tuple(self.lists.focus_indices)
        alike = [box for box in self.controls if box.node and box.node.written_path == written]
        later = (box for box in alike if box.node and box.node.indices >= indices)
        return next(later, alike[-1] if alike else None)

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
        chosen = self.chosen
        if chosen or self.state.focus == NOWHERE or not self.is_menu:
            return chosen
        return next((control for control in self.controls if control.look.focus), self.controls[0])

    def control(self, path: str) -> Box | None:
        return next((control for control in self.controls if control.path == path), None)

    def under(self, point: tuple[float, float]) -> Box | None:
        """The control at a point of the screen, or else the widget that keeps a click there from the field."""
        for root in [self.dialog] if self.dialog else reversed(self.roots):
            boxes = [box for box in root.walk() if scrolling.visible_area(box).covers(point)]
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
        here, start, ranked = control.area, scrolling.unscrolled_center(control, axis, self.scrollers), []
        for number, other in enumerate(self.controls):
            there, across = other.area, 1 - axis
            if scrolling.is_hidden(other) and not _scrolls_to(control, other, axis):
                continue
            ahead = round((scrolling.unscrolled_center(other, axis, self.scrollers) - start) * step, 3)
            if 2 * abs(ahead) < (here[axis + 2] + there[axis + 2]) / 2:
                continue  # it is level with this one
            drift = max(abs(other.center[across] - control.center[across]) - here[across + 2] / 2, 0)
            apart = max(drift - there[across + 2] / 2, 0)
            if axis == 1 or not apart:
                ranked.append((ahead < 0, round(ahead + _SIDEWAYS_COST * apart), round(drift), number))
        return self.controls[min(ranked)[-1]] if ranked else control


def _scrolls_to(control: Box, other: Box, axis: int) -> bool:
    """Whether a move along an axis may end on a control that is out of view."""
    return all(scroller.axis == axis or scroller in control.scrollers for scroller in other.scrollers)
