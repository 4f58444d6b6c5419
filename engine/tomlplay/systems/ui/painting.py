"""Draws each kind of widget."""

from functools import partial
from typing import Literal, Unpack

from tomlplay import Canvas, World, fonts
from tomlplay.drawing import BLACK, WHITE, Rect, number_text
from tomlplay.systems.ui import scrolling, tables
from tomlplay.systems.ui.controls import Editor, number_of, share_of, value_of
from tomlplay.systems.ui.declarations import Widget
from tomlplay.systems.ui.layout import (
    SHARES,
    SMALL,
    SWITCH,
    chooser_width,
    far_end,
    field_well,
    inside,
    is_mirrored,
    slider_track,
)
from tomlplay.systems.ui.pen import Lettering, Pen, grown
from tomlplay.systems.ui.reveal import shares_shown, visible_lines
from tomlplay.systems.ui.screen import Screen
from tomlplay.systems.ui.state import tree_of
from tomlplay.systems.ui.theme import faded, mix, readable, strong
from tomlplay.systems.ui.tree import Box, Tree

_DISABLED_OPACITY = 0.4
_SIDES: tuple[Literal["left"], Literal["right"]] = "left", "right"
_BLINK_SECONDS = 1.0
_LIP = 3  # pixels of a button's darker lower edge


def paint_screen(world: World, canvas: Canvas) -> None:
    screen = Screen(world, tree_of(world).in_language(world.translation), to_paint=True)
    scenes = world.scenes
    above = scenes[scenes.index(world) + 1 :] if world in scenes else []
    painter = Painter(screen.tree)
    if screen.tree.revealing:
        painter.revealed = shares_shown(world)
    if screen.controls and not above:
        painter.focus, painter.hover = screen.focus, screen.under(world.screen_pointer)
        if world.translation is not world.input_translation:  # the pointer is meant for another layout
            meant = Screen(world).under(world.screen_pointer)
            painter.hover = meant and screen.control(meant.path)
        if not (screen.takes_keyboard or screen.state.focus):
            painter.focus = None  # until a gamepad moves it, a ring would promise an Enter that does nothing
    attention = painter.focus and painter.focus.path, painter.hover and painter.hover.path
    for root in screen.roots:
        if root.kind == "dialog":
            if any(map(shows_dialog, above)):
                continue  # one dialog at a time: a pile of them is hard to read
            backdrop, look = screen.tree.palette.backdrop, root.look
            canvas.panel(0, 0, *canvas.size, color=backdrop, opacity=look.opacity, layer=look.layer, screen=True)
        if root.painted and root.painted[0] == attention:
            canvas.replay(root.painted[1])
        else:
            pen = Pen(canvas, root.placement, root.look.layer, smooth=not world.game.pixelated)
            root.painted = attention, canvas.record(partial(painter.paint, pen, root))


def shows_dialog(world: World) -> bool:
    roots = tree_of(world).roots if world.scene.has(Widget) else []
    return any(node.kind == "dialog" and any(node.shown()) for node in roots)


def _is_tile(label: Box) -> bool:
    """Whether a label keeps its box while it has no text. A lone message comes and goes whole, even with a size."""
    node = label.node
    is_message = node is not None and node.is_root and not node.table.has("each") and node.table.varies("text")
    return bool(label.look.width and label.look.height) and not is_message


class Painter:
    def __init__(self, tree: Tree) -> None:
        self.focus: Box | None = None
        self.hover: Box | None = None
        self.revealed: dict[str, float] = {}
        """The share that shows of each label that is still being revealed, by path."""
        self._tree, self._world = tree, tree.world
        self._palette = tree.palette

    def paint(self, pen: Pen, box: Box) -> None:
        look, outer = box.look, pen.opacity
        pen.opacity *= min(max(look.opacity, 0), 1) * (1 if look.enabled else _DISABLED_OPACITY)
        # A button shifts and recolours what is in it, and the box may be painted again.
        before = [(part, part.top, part.look.color) for part in box.walk()] if box.kind == "button" else ()
        getattr(self, f"_{box.kind}", self._backing)(pen, box)
        if box.overflow:
            self._scrolled_items(pen, box)
        else:
            for item in box.items:
                self.paint(pen, item)
        for part, top, color in before:
            part.top, part.look.color = top, color
        pen.opacity = outer

    def _scrolled_items(self, pen: Pen, box: Box) -> None:
        with pen.clip(scrolling.viewport(box)):
            for item in box.items:
                if not scrolling.is_hidden(item):
                    self.paint(pen, item)
        for part, strength in zip(scrolling.scrollbar(box), (0.12, 0.5), strict=True):
            pen.box(part, faded(self._palette.color, strength), self._palette.radius)

    def _backing(self, pen: Pen, box: Box) -> None:
        look = box.look
        if look.background or look.border:
            pen.box(box.whole, look.background, look.radius, look.border, look.border_color)

    def _dialog(self, pen: Pen, box: Box) -> None:
        for spread in (14, 9, 5, 2) if box.look.background & 0xFF else ():
            pen.box(grown(box.whole._replace(top=box.top + 6), spread), 0x00000018, box.look.radius + spread)
        self._backing(pen, box)

    def _label(self, pen: Pen, box: Box) -> None:
        if box.look.text or _is_tile(box):
            self._backing(pen, box)
        if box.look.text:
            lines = box.lines
            if box.path in self.revealed:
                lines = visible_lines(box.look.text, lines, int(self.revealed[box.path] * len(box.look.text) + 1e-9))
            self._lines(pen, box, lines)

    def _lines(self, pen: Pen, box: Box, lines: list[str]) -> None:
        """Where they would start at the left, those of a right-to-left paragraph start at the right."""
        look, (left, top, width, height) = box.look, inside(box)
        if look.align != "left" or look.text.isascii() or not any(map(fonts.is_right_to_left, lines)):
            pen.text(box, lines, left + width * SHARES[look.align], top + height / 2, look.align)
            return
        for number, line in enumerate(lines):
            middle = top + height / 2 + (number - (len(lines) - 1) / 2) * fonts.line_height(look.font_size)
            is_turned = fonts.is_right_to_left(line)
            pen.text(box, line, left + width * is_turned, middle, _SIDES[is_turned])

    def _image(self, pen: Pen, box: Box) -> None:
        self._backing(pen, box)
        (width, height, copies), area = box.picture, inside(box)
        for copy in range(copies if box.look.image else 0):
            spot = Rect(area.left + copy * (width + box.look.gap), area.top + (area.height - height) / 2, width, height)
            pen.image(box.look.image, spot, box.look.color)

    def _bar(self, pen: Pen, box: Box) -> None:
        look, area = box.look, inside(box)
        pen.box(box.whole, look.background, look.radius)
        if (share := min(share_of(look.value, look.min, look.max), 1)) > 0:
            with pen.clip(area._replace(width=area.width * share)):
                pen.box(area, look.fill, look.radius)
        pen.box(box.whole, 0, look.radius, look.border, look.border_color)
        if look.text:
            pen.text(box, box.lines, area.left + area.width / 2, area.top + area.height / 2, "center")

    def _button(self, pen: Pen, box: Box) -> None:
        look, area = box.look, box.whole
        face = look.fill if look.selected else look.background
        if look.enabled:
            face = mix(face, WHITE, 0.1 * (box is self.hover) + 0.08 * (box is self.focus))
        if look.selected:
            for part in box.walk():
                part.look.color = readable(part.look.color, face) if part.kind == "label" else part.look.color
        if face & 0xFF == 0xFF and not look.border:
            pen.box(area, mix(face, BLACK, 0.35), look.radius)
            pen.box(area._replace(height=area.height - _LIP), face, look.radius)
            for part in box.walk():
                part.top -= _LIP / 2
        else:
            pen.box(area, face, look.radius, look.border, look.border_color)
        if box is self.focus:
            pen.ring(area, self._palette.accent, look.radius)

    def _setting_row(self, pen: Pen, box: Box) -> float:
        """Draw what toggles and sliders share. Gives the height of its middle."""
        look, (left, top, width, height) = box.look, inside(box)
        self._backing(pen, box)
        if look.enabled and box in (self.focus, self.hover):
            pen.box(box.whole, faded(look.color, 0.07), look.radius, 2 * (box is self.focus), self._palette.accent)
        pen.text(box, box.lines, left + width * is_mirrored(box), top + height / 2, _SIDES[is_mirrored(box)])
        return top + height / 2

    def _toggle(self, pen: Pen, box: Box) -> None:
        middle, look = self._setting_row(pen, box), box.look
        width, height = (side * look.font_size for side in SWITCH)
        track, is_on = Rect(far_end(box, width), middle - height / 2, width, height), value_of(self._world, box)
        pen.box(track, look.fill if is_on else faded(look.color, 0.22), height)
        knob = Rect(track.left + (width - height) * (is_on != is_mirrored(box)), track.top, height, height)
        pen.box(grown(knob, -0.12 * height), WHITE, height)

    def _slider(self, pen: Pen, box: Box) -> None:
        middle, look, em = self._setting_row(pen, box), box.look, box.look.font_size
        (left, length), value = slider_track(box), number_of(self._world, box)
        filled = length * min(max(share_of(value, look.min, look.max), 0), 1)
        track = Rect(left, middle - 0.15 * em, length, 0.3 * em)
        pen.box(track, faded(look.color, 0.22), em)
        pen.box(track._replace(width=filled), look.fill, em)
        knob = grown(Rect(left + filled, middle, 0, 0), 0.48 * em)
        pen.box(knob, WHITE, em, 0.14 * em, look.fill)
        reading = number_text(value, ".0%") if (look.min, look.max) == (0, 1) else number_text(value, decimals=2)
        pen.text(
            box,
            reading,
            far_end(box, 0),
            middle,
            _SIDES[not is_mirrored(box)],
            size=SMALL * em,
            color=faded(look.color, 0.7),
        )

    def _language(self, pen: Pen, box: Box) -> None:
        middle, look, em = self._setting_row(pen, box), box.look, box.look.font_size
        translation, width = self._tree.translation, chooser_width(self._tree, box)
        assert translation is not None
        right = far_end(box, width) + width
        pen.box(Rect(right - width, middle - 0.7 * em, width, 1.4 * em), faded(look.color, 0.1), em)
        pen.text(box, translation.choices[translation.code], right - width / 2, middle, "center")
        for arrow, x in ("‹", right - width + 0.7 * em), ("›", right - 0.7 * em):
            pen.text(box, arrow, x, middle - 0.1 * em, "center", font="bold", size=1.3 * em, color=look.fill)

    def _field(self, pen: Pen, box: Box) -> None:
        look, well, editor, em = box.look, field_well(box), Editor(self._world, box, as_drawn=True), box.look.font_size
        focused, quiet = box is self.focus, faded(look.color, 0.7)
        if look.text:
            middle = box.top + fonts.line_height(SMALL * em) / 2
            start = box.left + (box.width - 2 if is_mirrored(box) else 2)
            pen.text(box, look.text, start, middle, _SIDES[is_mirrored(box)], size=SMALL * em, color=quiet)
        rim = (2, self._palette.accent) if focused else (look.border, quiet if box is self.hover else look.border_color)
        pen.box(well, look.background, look.radius, *rim)
        left, middle = well.left + look.padding[0] - editor.scroll(focused), well.top + well.height / 2
        line = Rect(left, middle - 0.6 * em, editor.width, 1.2 * em)
        with pen.clip(grown(well, -4)):
            if focused and editor.selected and editor.text:
                pen.box(grown(line, 1), faded(self._palette.accent, 0.4), 3)
            elif focused and self._world.time % _BLINK_SECONDS < 0.6 * _BLINK_SECONDS:
                pen.box(line._replace(left=left + editor.carets[editor.caret] - 1, width=2), self._palette.accent)
            if editor.text:
                pen.text(box, editor.text, left, middle, "left")
            else:
                side = _SIDES[editor.is_right_to_left]
                pen.text(box, look.placeholder, left, middle, side, color=faded(look.color, 0.4))

    def _table(self, pen: Pen, box: Box) -> None:
        self._backing(pen, box)
        look, em, area = box.look, box.look.font_size, inside(box)
        cells = box.cells
        if not cells.rows:
            centre = area.left + area.width / 2, area.top + area.height / 2
            pen.text(box, look.placeholder, *centre, "center", color=faded(look.color, 0.7))
            return
        strip = area._replace(height=tables.ROW_HEIGHT * em)
        if any(cells.headings):
            lettering = Lettering(font=strong(look.font), size=tables.HEADING_SIZE * em, color=self._palette.accent)
            self._cells(pen, box, cells.headings, strip, **lettering)
            strip = strip._replace(top=strip.top + strip.height)
        for number, row in enumerate(cells.rows, 1):
            if number == cells.lit:
                pen.box(strip, faded(self._palette.accent, 0.28), 0.6 * look.radius, 1.5, self._palette.accent)
            elif number % 2:
                pen.box(strip, faded(look.color, 0.06), 0.6 * look.radius)
            self._cells(pen, box, row, strip)
            strip = strip._replace(top=strip.top + strip.height)

    def _cells(self, pen: Pen, box: Box, row: list[str], strip: Rect, **lettering: Unpack[Lettering]) -> None:
        cells = box.cells
        indent = tables.INDENT * box.look.font_size
        gap = (strip.width - 2 * indent - sum(cells.widths)) / max(len(cells.widths) - 1, 1)
        left, middle = strip.left + indent, strip.top + strip.height / 2
        for text, width, numeric in zip(row, cells.widths, cells.numeric, strict=False):
            pen.text(box, text, left + width * numeric, middle, _SIDES[numeric], **lettering)
            left += width + gap
