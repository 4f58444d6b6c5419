"""Turns a canvas into draw calls."""

import itertools
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

import numpy as np

from tomlplay.base.faults import Fault
from tomlplay.frontends.rendering import layering, sprites
from tomlplay.frontends.rendering.atlas import ANY_PAGE, Atlas
from tomlplay.frontends.rendering.device import Device, DrawCall, Frame, Placing, Scissor
from tomlplay.frontends.rendering.lettering import Lettering, style_of
from tomlplay.frontends.rendering.packing import SpriteBatch
from tomlplay.frontends.rendering.pictures import Pictures
from tomlplay.frontends.rendering.quads import Quads
from tomlplay.frontends.rendering.snapping import PixelGrid
from tomlplay.graphics.canvas import Canvas, Pan, Rect, Sprites, Text, View
from tomlplay.graphics.text.font_set import FontSet
from tomlplay.media.images import AssetBudget

_CHUNK = 4096  # kept sprites that are drawn or left out together
_SMALL_AREA = 20_000  # pixels that any shader fills in less time than another draw call takes


@dataclass(eq=False, slots=True)
class _Call:
    """Quads for one draw call."""

    placing: Placing
    clip: Rect
    page: int
    needs: int
    small: bool = False
    parts: list[Quads] = field(default_factory=list)
    batch: SpriteBatch | None = None


@dataclass(eq=False, slots=True)
class _Chunk:
    """Kept sprites, which stay on the graphics card."""

    quads: Quads
    bounds: Rect
    batch: SpriteBatch
    pixels: float = 0
    """The scale for which `quads.needs` holds."""


@dataclass(eq=False, slots=True)
class _Placed(Quads):
    """Stands for a chunk while a frame is put in order."""

    call: _Call | None = None


class Renderer:
    """Call `use` before `draw`."""

    def __init__(self, device: Device) -> None:
        self._device, self._atlas = device, Atlas(device)
        self._lettering = Lettering(self._atlas)
        self._batches: list[SpriteBatch] = []
        self._kept: dict[Hashable, list[_Chunk]] = {}
        self._wanted: set[Hashable] = set()
        self._draw_calls: list[_Call] = []

    def use(self, find_asset: Callable[[str], Path], budget: AssetBudget, report: Callable[[Fault], None]) -> None:
        """Take images from another game. `report` is told of those that cannot be read."""
        self._pictures = Pictures(self._atlas, find_asset, budget, report)
        self.reload()

    def reload(self, changed: Collection[Path] = ()) -> None:
        """Look up every image again, and read the changed files afresh."""
        self._atlas.clear()
        self._pictures.forget(changed)
        self._lettering.forget()
        self._drop_kept(set(self._kept))

    def draw(self, canvas: Canvas, surface: tuple[int, int], area: Rect) -> None:
        """Draw into `area` of a surface of that size, and leave the rest black."""
        self.submit(canvas, area)
        red, green, blue, _ = int(canvas.background).to_bytes(4)
        calls = [
            DrawCall(
                call.batch.buffer, call.needs, self._atlas.page(call.page), call.placing, _scissor(call.clip, surface)
            )
            for call in self._draw_calls
            if call.batch
        ]
        background = red / 255, green / 255, blue / 255
        self._device.draw(Frame(surface, _scissor(area, surface), background, self._atlas.table_texture(), calls))

    def submit(self, canvas: Canvas, area: Rect) -> None:
        """The first half of `draw`: fill the batches."""
        if self._lettering.crowded:
            self.reload()
        with np.errstate(all="ignore"):  # a sprite too far off for float32 is simply not seen
            self._make_draw_calls(canvas, area)
            fresh = [call for call in self._draw_calls if not call.batch]
            self._batches += [SpriteBatch(self._device) for _ in range(len(fresh) - len(self._batches))]
            for call, batch in zip(fresh, self._batches, strict=False):
                batch.fill(call.parts)
                call.batch, call.parts = batch, []
        self._drop_kept(self._kept.keys() - self._wanted)

    def _make_draw_calls(self, canvas: Canvas, area: Rect) -> None:
        self._draw_calls, self._wanted = [], set()
        self._pictures.begin_frame()
        screen = Placing(area.left, area.top, max(area.width / canvas.size[0], area.height / canvas.size[1]))
        whole = View(Rect(0, 0, *canvas.size))
        for drawing in canvas.drawings:
            for items, view, pan in ((drawing.in_field, drawing.view, drawing.pan), (drawing.on_screen, whole, Pan())):
                if items and view.zoom > 0:
                    self._add_space(items, view, pan, drawing.fonts, screen, area)

    def _add_space(
        self, items: list[Sprites | Text], view: View, pan: Pan, fonts: FontSet, screen: Placing, area: Rect
    ) -> None:
        (x, y), pixels, visible = view.to_screen(0, 0), view.zoom * screen.pixels, view.visible
        origin = screen.x + x * screen.pixels, screen.y + y * screen.pixels
        grid = PixelGrid(origin, pixels, Rect(*(side / pixels for side in _in_pixels(view.area, screen))), pan)
        clips = {
            clip: _in_pixels(view.area.within(clip), screen).within(area) for clip in {item.clip for item in items}
        }
        all_quads: list[Quads] = []
        for style, alike in itertools.groupby(items, lambda item: isinstance(item, Text) and style_of(item)):
            if style:
                if quads := self._lettering.to_quads(list(cast(Iterator[Text], alike)), fonts, grid, visible):
                    all_quads.append(quads)
                continue
            for item in cast(Iterator[Sprites], alike):
                if item.keep is not None:
                    all_quads += self._kept_in_view(item, grid, visible, clips[item.clip])
                elif quads := sprites.to_quads(item, self._pictures, self._atlas, grid):
                    all_quads.append(
                        self._lettering.with_words(quads, item.words, fonts, pixels) if item.words else quads
                    )
        for quads in layering.in_order(all_quads):
            if isinstance(quads, _Placed) and quads.call:
                self._draw_calls.append(quads.call)
            else:
                for piece in layering.by_page(quads):
                    self._add_piece(piece, Placing(0, 0, pixels), clips[piece.clip])

    def _add_piece(self, quads: Quads, placing: Placing, clip: Rect) -> None:
        page = int(quads.columns["page"])
        is_text = quads.needs is not None
        small = quads.count < 256 and (
            is_text or sprites.reach(quads.columns, self._atlas) * placing.pixels < (_SMALL_AREA / quads.count) ** 0.5
        )
        needs = sprites.needs(quads, self._atlas, placing.pixels) if quads.needs is None else quads.needs
        call = self._draw_calls[-1] if self._draw_calls else None
        if (
            call is None
            or call.batch
            or (call.placing, call.clip) != (placing, clip)
            or (page != call.page and ANY_PAGE not in (page, call.page))
            # Sharing a draw call may make only small things pay for a costlier shader.
            or (needs & ~call.needs and not call.small)
            or (call.needs & ~needs and not small)
        ):
            call = _Call(placing, clip, page, needs, small)
            self._draw_calls.append(call)
        call.parts.append(quads)
        call.page, call.needs, call.small = max(call.page, page), call.needs | needs, call.small and small

    def _kept_in_view(self, item: Sprites, grid: PixelGrid, visible: Rect, clip: Rect) -> list[Quads]:
        self._wanted.add(item.keep)
        if item.keep not in self._kept:
            self._kept[item.keep] = self._chunks(item)
        (x, y), pixels = item.offset, grid.pixels
        placing = Placing(grid.origin_of_kept(item, 0), grid.origin_of_kept(item, 1), pixels)
        visible = visible._replace(left=visible.left - x, top=visible.top - y)
        shown: list[Quads] = []
        for chunk in self._kept[item.keep]:
            if all(chunk.bounds.within(visible)[2:]):
                quads = chunk.quads
                if quads.needs is None or chunk.pixels != pixels:
                    quads.needs, chunk.pixels = sprites.needs(quads, self._atlas, pixels), pixels
                call = _Call(placing, clip, int(quads.columns["page"]), quads.needs, batch=chunk.batch)
                shown.append(_Placed(quads.count, quads.columns, item.clip, call=call))
        return shown

    def _chunks(self, item: Sprites) -> list[_Chunk]:
        chunks = []
        whole = sprites.to_quads(item, self._pictures, self._atlas, None)
        for layer in layering.each_layer(whole) if whole else ():
            for page in layering.by_page(layer):
                for start in range(0, page.count, _CHUNK):
                    quads = page.take(np.arange(start, min(start + _CHUNK, page.count)))
                    margin, x, y = sprites.reach(quads.columns, self._atlas), quads.columns["x"], quads.columns["y"]
                    bounds = Rect(
                        np.min(x) - margin, np.min(y) - margin, np.ptp(x) + 2 * margin, np.ptp(y) + 2 * margin
                    )
                    chunks.append(_Chunk(quads, Rect(*map(float, bounds)), SpriteBatch(self._device)))
                    chunks[-1].batch.fill([quads])
        return chunks

    def _drop_kept(self, keys: set[Hashable]) -> None:
        for key in keys:
            for chunk in self._kept.pop(key):
                chunk.batch.buffer.delete()

    def delete(self) -> None:
        """Give back everything on the graphics card."""
        self.reload()
        self._atlas.delete()
        for batch in self._batches:
            batch.buffer.delete()
        self._device.delete()


def _in_pixels(rect: Rect, screen: Placing) -> Rect:
    left, top, width, height = (side * screen.pixels for side in rect)
    return Rect(screen.x + left, screen.y + top, width, height)


def _scissor(rect: Rect, surface: tuple[int, int]) -> Scissor:
    if not (rect.width > 0 and rect.height > 0):
        rect = Rect(0, 0, 0, 0)
    left, top, right, bottom = map(round, (*rect[:2], rect.left + rect.width, rect.top + rect.height))
    return left, surface[1] - bottom, right - left, bottom - top
