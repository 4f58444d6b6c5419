"""How the launcher shows a game: as a row of the list, and as the card of the chosen one."""

import zlib
from collections.abc import Callable
from pathlib import Path

from tomlplay.base.faults import errors_in, printable
from tomlplay.graphics.canvas import Rect
from tomlplay.player.immediate_ui import ACCENT, BAD, CARD, DIM, FAINT, TEXT, Pane
from tomlplay.player.launcher.catalog import CatalogEntry, score_text, twins_of
from tomlplay.player.overlays import FaultView

TALLEST_ROW = 80
_MOST_PICTURES = 48  # that the window holds at once
_LONGEST_NAME = 20  # characters, in a game's row
_LONG_TITLE = 30  # characters; a longer one gets smaller letters
_COVERS = (0x3F5BB5FF, 0x2E8B72FF, 0xA8476FFF, 0xB0672BFF, 0x6E4DB5FF, 0x2A7F9EFF)  # for games without a picture


class GameViews:
    def __init__(self, pane: Pane, catalog: list[CatalogEntry]) -> None:
        self._pane, self._catalog = pane, catalog
        self._pictures: set[Path] = set()
        self._old_pictures: set[Path] = set()

    def forget_pictures(self) -> None:
        self._old_pictures |= self._pictures
        self._pictures = set()

    def take_old_pictures(self) -> set[Path]:
        if len(self._pictures) > _MOST_PICTURES:
            self.forget_pictures()
        pictures, self._old_pictures = self._old_pictures, set()
        return pictures

    def paint_row(self, entry: CatalogEntry, row: Rect) -> None:
        pane = self._pane
        share = row.height / (TALLEST_ROW - 8)
        picture = Rect(row.left + 8, row.top + 8 * share, 76 * share, 56 * share)
        self._paint_picture(entry, picture, 7 * share)
        left, middle, size = picture.left + picture.width + 14, row.top + row.height / 2, round(10 + 10 * share)
        room = row.left + row.width - 10 - left
        upper, lower, small = middle - 0.5 * size - share, middle + 0.6 * size + share, round(11 + 4 * share)
        twins = [] if entry.is_bundled else twins_of(entry, self._catalog)
        is_copy = any(twin.is_bundled for twin in twins)
        tag = (
            pane.label(pane.say("Copy"), left + room, upper, size=small, color=ACCENT, align="right") + 8
            if is_copy
            else 0
        )
        pane.label(entry.title, left, upper, room - tag, size=size, font="bold")
        if not entry.is_bundled:  # the end of a long name is what tells "snake (2)" from "snake (3)"
            name, color = _shortened(printable(entry.place.name)), ACCENT if twins else FAINT
            room -= pane.label(name, left + room, lower, 0.6 * room, size=small, color=color, align="right") + 8
        if not entry.is_read:
            return
        notes = ["No score yet" if entry.best is None else f"Best {score_text(entry.best)}"]
        notes += [entry.best_table] * bool(entry.best_table)
        notes += [f"{count} mod{'s' * (count > 1)} on"] if (count := len(entry.enabled)) else []
        notes, color = (["Has a fault"], BAD) if entry.fault else (notes, FAINT if entry.best is None else DIM)
        pane.label("  ·  ".join(map(pane.say, notes)), left, lower, room, size=small, color=color)

    def paint_about(self, entry: CatalogEntry, card: Rect, on_play: Callable[[], None], *, is_loading: bool) -> None:
        pane = self._pane
        pane.box(card, CARD, 16)
        left, right, foot = card.left + 412, card.left + card.width - 20, card.top + card.height - 20
        play = Rect(left, foot - 52, right - left, 52)
        if entry.fault:
            left, errors = card.left + 20, errors_in(entry.fault)
            pane.label(entry.title, left, card.top + 38, right - left, size=30, font="display")
            with pane.clipped(Rect(left, card.top, right - left, play.top - 4 - card.top)):
                FaultView(errors[0], right - left, most_notes=2).paint(pane, left, card.top + 72)
            count = "a fault" if len(errors) == 1 else f"{len(errors)} faults"
            count += " with these mods" * bool(entry.enabled)
            advice = f"This game has {count}. Open it, and it starts as soon as its files are mended."
            pane.paragraph(pane.say(advice), Rect(left, play.top + 6, 370, 44), color=BAD)
            pane.button("Loading…" if is_loading else "Open", play, on_play, size=22)
            return
        self._paint_picture(entry, Rect(card.left + 20, card.top + 20, 372, 290 if entry.is_bundled else 228), 10)
        if not entry.is_bundled:
            pane.label(printable(f"games/{entry.place.name}"), card.left + 20, foot - 44, 372, size=15, font="bold")
            pane.paragraph(printable(pane.say(self._origin(entry))), Rect(card.left + 20, foot - 32, 372, 44), size=15)
        size = 30 if len(entry.title) <= _LONG_TITLE else 20
        y = pane.paragraph(
            entry.title,
            Rect(left, card.top + 18, right - left, 76 if size == 30 else 104),
            size=size,
            font="display",
            color=TEXT,
        )
        pane.paragraph(entry.description, Rect(left, y + 8, right - left, play.top - y - 50), size=17)
        if entry.best is not None:
            what = f"Best: {entry.best_table}" if entry.best_table else "Best score"
            pane.label(pane.say("Best with these mods" if entry.enabled else what), left, play.top - 24, 160, color=DIM)
            pane.label(
                score_text(entry.best), right, play.top - 24, 130, size=24, font="display", color=ACCENT, align="right"
            )
        pane.button("Loading…" if is_loading else "Play", play, on_play, lit=not is_loading, size=22)

    def _paint_picture(self, entry: CatalogEntry, frame: Rect, radius: float) -> None:
        pane, middle = self._pane, (frame.left + frame.width / 2, frame.top + frame.height / 2)
        if picture := entry.picture:
            scale = min(frame.width / picture.size[0], frame.height / picture.size[1])
            size = picture.size[0] * scale, picture.size[1] * scale
            self._pictures.add(picture.path)
            pane.canvas.sprites(*middle, *size, image=str(picture.path), radius=radius)
        else:
            pane.box(frame, _COVERS[zlib.crc32(ascii(entry.name).encode()) % len(_COVERS)], radius)
            pane.label(entry.title.strip()[:1].upper(), *middle, size=frame.height / 2, font="display", align="center")

    def _origin(self, entry: CatalogEntry) -> str:
        """What one of the player's own games has to do with any game that looks the same."""
        if not (twins := twins_of(entry, self._catalog)):
            return ""
        twin = twins[0]
        other = f"the bundled {twin.title}" if twin.is_bundled else twin.place.name
        if entry.id and twin.id == entry.id:
            return f"Shares its game.id, and so its scores and saves, with {other}."
        if twin.is_bundled:
            return f"A copy of {other}, with its own scores and saves."
        return f"Has the same title as {other}, but its own scores and saves."


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME // 2 - 1]}…{name[-_LONGEST_NAME // 2 :]}"
