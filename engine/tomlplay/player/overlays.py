"""What is shown over a game: faults, the question about its Python files, and short notices."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tomlplay.base.faults import Fault, Place, errors_in, printable
from tomlplay.graphics import fonts
from tomlplay.graphics.canvas import Canvas, Rect
from tomlplay.player.immediate_ui import (
    ACCENT,
    BAD,
    CARD,
    DIM,
    EDGE,
    FAINT,
    GOOD,
    GROUND,
    TEXT,
    Action,
    Pane,
    meaning,
    wrapped,
)

_ROOM = (800, 600)  # overlays are laid out for this screen, and scaled for others
_SMALLEST_ZOOM = 0.6
_MARGIN, _PADDING = 16, 18
_LINE = 20
_WORD = re.compile(r"""\w+|"[\w#./-]+"|.?""")
_NOTICE_SECONDS, _READING_SPEED, _FADE_SECONDS = 1.5, 20, 0.3  # the speed is in characters a second
_MOST_NOTICES = 4


def cover(pane: Pane, canvas: Canvas, area: Rect) -> None:
    """Lay a pane over a game's screen."""
    pane.begin(canvas, area, max(min(area.width / _ROOM[0], area.height / _ROOM[1]), _SMALLEST_ZOOM))


def short_place(place: Place) -> str:
    """A place with no more of its path than tells files apart."""
    return printable(f"{'/'.join(Path(place.source.name).parts[-2:])}:{place.line}:{place.column}")


class FaultView:
    """One fault, laid out for a width."""

    def __init__(self, fault: Fault, width: float, most_notes: int = 10) -> None:
        self._place, self._width = fault.place, width
        self._message = wrapped(printable(fault.message), width, 4, "bold", 17)
        self._excerpt = fault.place.excerpt().splitlines() if fault.place else []
        self._hint = wrapped(printable(f"Hint: {fault.hint}"), width, 3) if fault.hint else []
        notes = [part for note in fault.notes for line in note.splitlines() if (part := printable(line)).strip(" ^~")]
        self._notes = [line for note in notes for line in wrapped(note, width, 2, size=15)][-most_notes:]
        lines = bool(self._place) + len(self._message) + len(self._hint) + len(self._notes)
        self.height = lines * _LINE + 4 + 46 * bool(self._excerpt)

    def paint(self, pane: Pane, x: float, top: float) -> None:
        y = top + _LINE / 2
        if self._place:
            pane.label(short_place(self._place), x, y, self._width, size=15, color=DIM)
            y += _LINE
        for line in self._message:
            pane.label(line, x, y, size=17, font="bold")
            y += _LINE
        y += 4
        if self._excerpt:
            self._paint_excerpt(pane, Rect(x, y - 6, self._width, 34))
            y += 46
        for lines, size, color in ((self._hint, 16, GOOD), (self._notes, 15, DIM)):
            for line in lines:
                pane.label(line, x, y, size=size, color=color)
                y += _LINE

    def _paint_excerpt(self, pane: Pane, box: Rect) -> None:
        line, caret = self._excerpt
        start, column = caret.index("|") + 2, caret.index("^")
        middle, left = box.top + box.height / 2, box.left + 56
        room = box.left + box.width - left - 10
        while start < column and fonts.text_width(line[start:column], size=16) > room * 0.7:
            start += 1
        pane.box(box, GROUND, 6)
        pane.label(line.partition("|")[0].strip(), left - 14, middle, size=14, color=FAINT, align="right")
        pane.label(line[start:], left, middle, room)
        before = fonts.text_width(line[start:column], size=16)
        word = next(_WORD.finditer(line[column:]))[0]
        pane.box(
            Rect(left + before, middle + 10, min(max(fonts.text_width(word, size=16), 8), room - before), 2.5), BAD, 1
        )


@dataclass(eq=False)
class FaultCard:
    """A fault, and what it means for the game."""

    fault: Fault
    heading: str
    advice: str
    stops: bool
    """Whether the game waits until it is mended."""


def paint_fault_card(pane: Pane, content: FaultCard, hints: Sequence[tuple[str, str]]) -> None:
    """A card in the middle of a stopped game, or at the foot of one that runs on."""
    width = min(pane.width - 2 * _MARGIN, 760)
    inner = width - 2 * _PADDING
    errors = errors_in(content.fault)
    advice = wrapped(content.advice, inner, 4, size=15)
    height = 2 * _PADDING + 34 + len(advice) * _LINE + 34 * bool(hints)
    room = pane.height * (0.92 if content.stops else 0.5)
    views: list[FaultView] = []
    for error in errors:
        view = FaultView(error, inner)
        if views and height + view.height + 14 > room:
            break
        views.append(view)
        height += view.height + 14
    top = max((pane.height - height) / 2 if content.stops else pane.height - height - _MARGIN, 0)
    card = Rect((pane.width - width) / 2, top, width, height)
    if content.stops:
        pane.box(Rect(0, 0, pane.width, pane.height), 0x00000090, 0)
    pane.box(card, CARD & ~0x0A, 12, BAD)
    x, y = card.left + _PADDING, card.top + _PADDING
    pane.label(pane.say(content.heading), x, y + 11, inner - 130, size=20, font="display", color=BAD)
    if len(errors) > len(views):
        pane.label(f"{len(views)} of {len(errors)} faults", x + inner, y + 11, size=15, color=DIM, align="right")
    y += 34
    for view in views:
        view.paint(pane, x, y)
        y += view.height + 14
        pane.box(Rect(x, y - 8, inner, 1), EDGE, 0)
    pane.key_hints(hints, x, pane.paragraph("\n".join(advice), Rect(x, y, inner, 99), size=15) + 23)


def paint_status(pane: Pane, status: str) -> None:
    status = pane.say(status)
    width = fonts.text_width(re.sub(r"\d", "0", status), "bold", 15) + 28
    pane.box(Rect((pane.width - width) / 2, pane.height - 40, width, 28), CARD & ~0x20, 14, EDGE, 1)
    pane.label(status, pane.width / 2, pane.height - 26, size=15, font="bold", color=ACCENT, align="center")


class Choice:
    """A question about some named things. The first answer is the harmless one, and has the focus."""

    def __init__(self, heading: str, names: Sequence[str], text: str, answers: Sequence[tuple[str, Action]]) -> None:
        self._heading, self._names, self._text, self._answers = heading, names, text, answers
        self._focus = 0

    def press(self, key: str) -> None:
        match meaning(key):
            case "left" | "right" as way:
                self._focus = min(max(self._focus + (1 if way == "right" else -1), 0), len(self._answers) - 1)
            case "tab":
                self._focus = (self._focus + 1) % len(self._answers)
            case "accept" if key != "space":  # which a player may be pressing as the question appears
                self._answers[self._focus][1]()
            case "back":
                self._answers[0][1]()

    def paint(self, pane: Pane) -> None:
        width = min(pane.width - 2 * _MARGIN, 560)
        inner = width - 48
        text, names = printable(pane.say(self._text)), [printable(name) for name in self._names[:5]]
        names += [pane.say(f"and {len(self._names) - 5} more")] * (len(self._names) > 5)
        height = 168 + 24 * len(names) + _LINE * len(wrapped(text, inner, 6))
        card = Rect((pane.width - width) / 2, (pane.height - height) / 2, width, height)
        pane.box(Rect(0, 0, pane.width, pane.height), 0x00000090, 0)
        pane.box(card, CARD, 12, EDGE)
        x, y = card.left + 24, card.top + 36
        pane.label(printable(pane.say(self._heading)), x, y, inner, size=22, font="display", color=ACCENT)
        pane.box(Rect(x, y + 24, inner, 24 * len(names) + 14), GROUND, 6)
        for number, name in enumerate(names):
            pane.label(name, x + 12, y + 43 + 24 * number, inner - 24, font="bold")
        pane.paragraph(text, Rect(x, y + 50 + 24 * len(names), inner, 6 * _LINE))
        step = (inner + 12) / len(self._answers)
        for number, (answer, action) in enumerate(self._answers):
            rect = Rect(x + number * step, card.top + height - 64, step - 12, 40)
            pane.button(answer, rect, action, lit=number == self._focus)


class Question(Choice):
    """Asks whether a game's own Python files may run."""

    def __init__(self, files: Sequence[Path], changed: bool, allow: Action, refuse: Action) -> None:
        super().__init__(
            "This game's Python has changed" if changed else "This game wants to run Python",
            [str(Path(*path.parts[-2:])) for path in files],
            "Python can do anything that you can do on this computer, so run it only if you trust its author. "
            "You will be asked again if it changes.",
            [("Don't run it", refuse), ("Run it", allow)],
        )
        self.files = files


class Notices:
    """Short messages that stay for as long as they take to read."""

    def __init__(self) -> None:
        self._ends: dict[str, float] = {}

    def add(self, text: str) -> None:
        self._ends.pop(text, None)
        self._ends[text] = time.monotonic() + _NOTICE_SECONDS + len(text) / _READING_SPEED

    def withdraw(self, text: str) -> bool:
        """Take a notice down, and say whether it was showing."""
        return self._ends.pop(text, 0) > time.monotonic()

    def paint(self, pane: Pane) -> None:
        now, top = time.monotonic(), 12.0
        self._ends = {text: end for text, end in list(self._ends.items())[-_MOST_NOTICES:] if end > now}
        for text, end in self._ends.items():
            lines = wrapped(printable(pane.say(text)), min(pane.width - 64, 640), 6)
            width, height = fonts.measure("\n".join(lines), size=16)
            opacity = min((end - now) / _FADE_SECONDS, 1)
            box = (pane.width - width) / 2 - 16, top, width + 32, height + 14
            pane.canvas.panel(*box, color=CARD & ~0x10, radius=12, border=1, border_color=EDGE, opacity=opacity)
            pane.canvas.text(lines, pane.width / 2, top + 7, size=16, color=TEXT, align="center", opacity=opacity)
            top += height + 20
