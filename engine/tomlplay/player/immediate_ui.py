"""The look of the engine's own screens: the launcher, the inspector and what is shown over a game.

They are drawn afresh each frame, and whatever can be clicked says so as it is drawn.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from tomlplay.graphics import fonts
from tomlplay.graphics.canvas import Canvas, Rect, View

GROUND, CARD, RAISED, EDGE = 0x12141FFF, 0x1B1E2EFF, 0x282C43FF, 0x3A4062FF
TEXT, DIM, FAINT = 0xF1F2F8FF, 0xA9AEC9FF, 0x7A80A0FF
ACCENT, GOOD, BAD = 0xFFC94AFF, 0x5FDD9DFF, 0xFF7A7AFF

Action = Callable[[], object]
Align = Literal["left", "center", "right"]

_MEANINGS = {
    **{f"{prefix}{way}": way for way in ("left", "right", "up", "down") for prefix in ("", "pad-", "pad-stick-")},
    "enter": "accept", "space": "accept", "pad-a": "accept", "pad-start": "accept", "escape": "back", "pad-b": "back",
}  # fmt: skip
_LONGEST_LINE = 400  # characters; no line of a pane has room for more


def meaning(key: str) -> str:
    """What a key of the keyboard or a gamepad does in a menu: a direction, "accept" or "back". Else the key itself."""
    return _MEANINGS.get(key, key)


def fitted(text: str, width: float, font: str = "regular", size: float = 16) -> str:
    """`text` on one line, cut short with an ellipsis if it is wider than `width`."""
    text = text[:_LONGEST_LINE].replace("\n", " ")
    if fonts.text_width(text, font, size) <= width:
        return text
    letters = fonts.letters(text)

    def cut(count: int) -> str:
        return "".join(letters[:count]).rstrip() + "…"

    return cut(bisect_right(range(1, len(letters)), width, key=lambda count: fonts.text_width(cut(count), font, size)))


def wrapped(text: str, width: float, most: int, font: str = "regular", size: float = 16) -> list[str]:
    """At most `most` lines of `text`."""
    lines = fonts.wrap(text[: most * _LONGEST_LINE], width, font, size)
    return lines if len(lines) <= most else [*lines[: most - 1], fitted(" ".join(lines[most - 1 :]), width, font, size)]


class Pane:
    """A part of the screen with coordinates of its own, so that it looks the same over a game of any size."""

    canvas: Canvas
    width: float
    height: float

    def __init__(self, say: Callable[[str], str] = str) -> None:
        self.say = say
        """Translates one of the engine's messages. Only `key_hints` and `button` call it themselves."""
        self.pointer = (-1.0, -1.0)
        """On the screen."""
        self._view = View(Rect(0, 0, 0, 0))
        self._clip: Rect | None = None
        self._spots: list[tuple[Rect, Action]] = []

    def begin(self, canvas: Canvas, area: Rect, zoom: float = 1) -> None:
        self.canvas, self._view, self._spots = canvas, View(area, zoom=zoom), []
        self.width, self.height = area.width / zoom, area.height / zoom
        canvas.begin_scene(self._view)

    def block(self) -> None:
        """Nothing that has been drawn so far can be clicked."""
        self._spots = []

    def click(self) -> bool:
        """Act on the topmost thing under the pointer, and say whether there was one."""
        for rect, action in reversed(self._spots):
            if self.points_at(rect):
                self._spots = []  # the action may have changed what is shown
                action()
                return True
        return False

    def points_at(self, rect: Rect) -> bool:
        return rect.covers(self._view.to_field(*self.pointer))

    def spot(self, rect: Rect, action: Action) -> bool:
        """Make a rectangle clickable, and say whether the pointer is over it."""
        self._spots.append((rect.within(self._clip), action))
        return self.points_at(self._spots[-1][0])

    @contextmanager
    def clipped(self, rect: Rect) -> Iterator[None]:
        self._clip, zoom = rect, self._view.zoom
        with self.canvas.clip(*self._view.to_screen(rect.left, rect.top), rect.width * zoom, rect.height * zoom):
            yield
        self._clip = None

    def box(self, rect: Rect, color: int, radius: float = 8, border: int = 0, thickness: float = 2) -> None:
        self.canvas.panel(*rect, color=color, radius=radius, border=thickness if border else 0, border_color=border)

    def label(
        self,
        text: str,
        x: float,
        middle: float,
        width: float = float("inf"),
        *,
        size: float = 16,
        font: str = "regular",
        color: int = TEXT,
        align: Align = "left",
    ) -> float:
        """Draw one line, no wider than `width`, and give the width that it took."""
        text = fitted(text, width, font, size)
        self.canvas.text(text, x, middle, font=font, size=size, color=color, align=align, valign="center")
        return fonts.text_width(text, font, size)

    def paragraph(
        self, text: str, rect: Rect, *, size: float = 16, font: str = "regular", color: int = DIM, align: Align = "left"
    ) -> float:
        """Draw as much of a text as the rectangle has room for, and give the y below it."""
        lines = wrapped(text, rect.width, max(1, int(rect.height / fonts.line_height(size))), font, size)
        x = rect.left + rect.width * {"left": 0, "center": 0.5, "right": 1}[align]
        self.canvas.text(lines, x, rect.top, font=font, size=size, color=color, align=align)
        return rect.top + len(lines) * fonts.line_height(size)

    def button(self, text: str, rect: Rect, action: Action, *, lit: bool = False, size: float = 16) -> None:
        hovered, text = self.spot(rect, action), self.say(text)
        self.box(rect, (0xFFDA80FF if hovered else ACCENT) if lit else EDGE if hovered else RAISED, rect.height / 4)
        middle = rect.left + rect.width / 2, rect.top + rect.height / 2
        self.label(text, *middle, rect.width - 8, size=size, font="bold", color=GROUND if lit else TEXT, align="center")

    def arrow(self, x: float, y: float, direction: int, color: int = TEXT) -> None:
        """A chevron that points up (-1) or down (1)."""
        for side in (-1, 1):
            self.canvas.sprites(x + 3 * side, y, 11, 2.5, angle=-45 * side * direction, radius=1.25, color=color)

    def key_hints(self, hints: Sequence[tuple[str, str]], x: float, middle: float, size: float = 14) -> None:
        """A row of keys, each with what it does."""
        for key, purpose in (map(self.say, hint) for hint in hints):
            width = fonts.text_width(key, "bold", size - 1) + 14
            self.box(Rect(x, middle - size * 0.8, width, size * 1.6), RAISED, 5)
            self.label(key, x + width / 2, middle, size=size - 1, font="bold", align="center")
            x += width + 24 + self.label(purpose, x + width + 6, middle, size=size, color=DIM)

    def scrollbar(self, track: Rect, first: float, shown: float, total: float) -> None:
        if total > shown:
            height = max(track.height * shown / total, 16)
            top = track.top + (track.height - height) * first / (total - shown)
            self.box(Rect(track.left, top, track.width, height), EDGE, track.width / 2)
