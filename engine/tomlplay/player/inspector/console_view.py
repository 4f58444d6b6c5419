"""Draws the console: its log, the line being typed, and the suggestions above that."""

from bisect import bisect_left
from functools import lru_cache, partial

from tomlplay.base.faults import printable
from tomlplay.graphics import fonts
from tomlplay.graphics.canvas import Rect
from tomlplay.player.immediate_ui import ACCENT, BAD, CARD, DIM, EDGE, FAINT, GOOD, GROUND, RAISED, TEXT, Pane, wrapped
from tomlplay.player.inspector.console import Console, Entry

HEIGHT = 160
_MARGIN, _INDENT, _LINE, _SIZE = 14, 18, 19, 15
_INPUT_HEIGHT = 30
_SUGGESTIONS, _SUGGESTION_ROW, _SUGGESTIONS_WIDTH = 8, 24, 460
_MOST_LINES = 12  # of one entry
_COLORS = {"line": DIM, "value": TEXT, "print": TEXT, "fault": BAD, "hint": GOOD}
_INTRODUCTION = (
    "Type an expression to see its value, or actions to run them, as in a rule.",
    "Click an entity in the game to call it self, or drag it. Tab completes, and Up brings back a line.",
)


def paint_console(pane: Pane, console: Console, area: Rect) -> None:
    pane.box(area, GROUND, 0)
    pane.box(area._replace(height=1), EDGE, 0)
    pane.spot(area, partial(console.focus, True))
    left, width = area.left + _MARGIN, area.width - 2 * _MARGIN
    field = Rect(left, area.top + area.height - _INPUT_HEIGHT - 8, width, _INPUT_HEIGHT)
    _paint_log(pane, console, Rect(left, area.top + 6, width, field.top - area.top - 8))
    _paint_line(pane, console, field)


def _width(text: str) -> float:
    return fonts.text_width(text, size=_SIZE)


@lru_cache(maxsize=256)
def _lines(entry: Entry, width: float) -> list[str]:
    return wrapped(printable(entry.text), width, _MOST_LINES, size=_SIZE) or [""]


def _paint_log(pane: Pane, console: Console, area: Rect) -> None:
    if not console.log:
        pane.paragraph("\n".join(_INTRODUCTION), area._replace(top=area.top + 6), size=_SIZE, color=FAINT)
        return
    left, width, shown = area.left + _INDENT, area.width - _INDENT, int(area.height // _LINE)
    rows = [(entry, number, line) for entry in console.log for number, line in enumerate(_lines(entry, width))]
    console.scrolled = max(min(console.scrolled, len(rows) - shown), 0)
    first = max(len(rows) - shown - console.scrolled, 0)
    for row, (entry, number, line) in enumerate(rows[first:][:shown]):
        middle = area.top + (row + 0.5) * _LINE
        pane.label(line, left, middle, size=_SIZE, color=_COLORS[entry.kind])
        if entry.kind == "line" and not number:
            pane.label(">", area.left + 4, middle, size=_SIZE, color=FAINT)
            if entry.column is not None and entry.column <= len(line):
                mark = max(_width(line[entry.column :][:1]), 8)
                pane.box(Rect(left + _width(line[: entry.column]), middle + 8, mark, 2), BAD, 1)
    pane.scrollbar(Rect(area.left + area.width + 5, area.top, 4, area.height), first, shown, len(rows))


def _paint_line(pane: Pane, console: Console, box: Rect) -> None:
    editor, left, middle = console.editor, box.left + _INDENT, box.top + box.height / 2
    pane.box(box, CARD, 6, ACCENT if console.focused else EDGE, 1.5)
    pane.label(">", box.left + 6, middle, size=_SIZE, font="bold", color=ACCENT if console.focused else FAINT)
    room, text = box.width - _INDENT - 10, editor.text
    aside = "The game waits. Esc plays on." if console.focused else "Click here, or press the backtick key ( ` )"
    if _width(text + aside) + 20 < room:
        pane.label(aside, left + room, middle, size=13, color=FAINT, align="right")
    start = bisect_left(range(editor.caret), True, key=lambda start: _width(text[start : editor.caret]) < 0.9 * room)
    pane.label(text[start:], left, middle, room, size=_SIZE)
    if console.focused:
        pane.box(Rect(left + _width(text[start : editor.caret]), box.top + 6, 1.5, box.height - 12), ACCENT, 0)
    if console.suggestions:
        width = min(_SUGGESTIONS_WIDTH, box.width)
        x = min(left + _width(text[start : console.suggestions[0].start]) - 10, box.left + box.width - width)
        _paint_suggestions(pane, console, x, box.top - 2, width)


def _paint_suggestions(pane: Pane, console: Console, left: float, bottom: float, width: float) -> None:
    chosen, count = console.chosen or 0, len(console.suggestions)
    shown, first = min(count, _SUGGESTIONS), max(chosen - _SUGGESTIONS + 1, 0)
    top = bottom - shown * _SUGGESTION_ROW - 4
    pane.box(Rect(left, top - 4, width, bottom - top + 4), CARD, 8, EDGE, 1)
    for number in range(first, first + shown):
        row = Rect(left + 4, top + (number - first) * _SUGGESTION_ROW, width - 14, _SUGGESTION_ROW)
        if pane.spot(row, partial(console.accept, number)) or number == chosen:
            pane.box(row, RAISED, 5, ACCENT if number == console.chosen else 0, 1)
        suggestion, middle = console.suggestions[number], row.top + row.height / 2
        taken = pane.label(printable(suggestion.label), row.left + 6, middle, row.width - 12, size=_SIZE)
        right, room = row.left + row.width - 6, row.width - taken - 32
        pane.label(printable(suggestion.detail), right, middle, room, size=13, color=FAINT, align="right")
    pane.scrollbar(Rect(left + width - 8, top, 4, shown * _SUGGESTION_ROW), first, shown, count)
