"""What the window does alike on every system."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import pyglet.window

from tomlplay.frontends.desktop.sizing import Box, Size, overlap
from tomlplay.frontends.stage import Stage

if TYPE_CHECKING:
    from pyglet.display.base import Screen


class CommonWindow(pyglet.window.Window):  # type: ignore[misc]
    @staticmethod
    def density_of(screen: "Screen") -> float:
        """How many of the units in which windows are sized make one of a stage's."""
        return float(screen.get_scale())

    def size_in_units(self) -> Size:
        """In the units of `set_size`."""
        width, height = self.get_size()
        return width, height

    def enter_fullscreen(self) -> None:
        """On the monitor that shows the most of the window. pyglet would take the one on which it opened."""
        window = self._box()
        self.set_fullscreen(True, max(self.display.get_screens(), key=lambda it: overlap(window, self._box_of(it))))

    def leave_fullscreen(self, size: Size) -> None:
        """Left to itself, pyglet on macOS would take the earlier size in pixels for one in points."""
        self.set_fullscreen(False, width=size[0], height=size[1])

    def _box(self) -> Box:
        return Box(*self.get_location(), *self.get_size())

    def _box_of(self, screen: "Screen") -> Box:
        return Box(screen.x, screen.y, screen.width, screen.height)

    def forget_keys(self) -> None:
        """The keys that are down will come up unheard."""

    def finish_drop(self) -> None:
        """Tell the program from which files were dragged that they have been taken."""

    def follow_text_input(self, stage: Stage) -> None:
        """Keep an input method, which would take keys and open its list of words, to where the player types."""

    def before_termination(self, finish: Callable[[], None]) -> None:
        """Have this called if the system ends the program without closing the window."""
