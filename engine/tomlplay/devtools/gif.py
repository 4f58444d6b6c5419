"""An animated GIF of a run."""

import io
import math
from collections.abc import Callable, Iterator
from typing import IO

import numpy as np
from PIL import GifImagePlugin, Image

from tomlplay.base.faults import Fault
from tomlplay.ecs.plan import GamePlan
from tomlplay.persistence.outputs import PICTURE_MARK

FRAME_MILLISECONDS = 40  # a GIF's delays come in steps of 10
_COLORS = 255  # the last is for pixels that are as in the frame before
_LONGEST_STAY = 655_350 // FRAME_MILLISECONDS  # frames; a delay has 16 bits
_KEEP = 1  # the disposal method that leaves a frame under the next
_SAMPLED_FRAMES = 16
_SAMPLED_PIXELS = 1 << 20  # of each
_SHADE_MASK = 0xFCFCFC  # Pillow tells no finer shades apart when it maps to a palette


class GifRecorder:
    """Takes frames at the game's speed, from `first_tick` on. They wait in `spool` until their colours are known."""

    def __init__(self, plan: GamePlan, first_tick: int, last_tick: int, scale: float, spool: IO[bytes]) -> None:
        self._first_tick = first_tick
        self._ticks_per_frame = plan.tick_rate * FRAME_MILLISECONDS / 1000
        self._spool = spool
        self._count, self._size = 0, (0, 0)
        frames = (last_tick - first_tick) / self._ticks_per_frame + 1
        if frames * plan.size[0] * plan.size[1] * scale * scale > (most := plan.limits.asset_bytes):
            raise Fault(
                f"a GIF of {frames:,.0f} frames at this size would pass the limit asset-bytes, of {most:,}",
                hint="start it later with --gif-from TICK, or make it smaller with --scale 0.5",
            )

    def offer(self, tick: int, draw: Callable[[float], Image.Image]) -> None:
        """Take the frames that fall in this tick. `draw(blend)` gives a picture between the last tick and this one."""
        while math.ceil(moment := self._first_tick + self._count * self._ticks_per_frame - 1e-9) <= tick:
            picture = draw(min(max(moment - tick + 1, 0), 1))
            self._count, self._size = self._count + 1, picture.size
            try:
                self._spool.write(picture.tobytes())
            except OSError as error:
                raise Fault(f"the GIF's frames could not be kept in a temporary file: {error.strerror}") from None

    def finish(self) -> bytes:
        if not self._count:
            raise Fault(f"the run ended before tick {self._first_tick}, where the GIF was to start")
        file = io.BytesIO()
        # Pillow's own writer holds every frame until the end, so they are given to it one by one.
        for change, corner, count in self._changes():
            if not file.tell():
                file.writelines(GifImagePlugin.getheader(change, info={"loop": 0, "comment": PICTURE_MARK})[0])
            keys = {"duration": count * FRAME_MILLISECONDS, "transparency": _COLORS, "disposal": _KEEP}
            file.writelines(GifImagePlugin.getdata(change, corner, **keys))
        file.write(b";")
        return file.getvalue()

    def _changes(self) -> Iterator[tuple[Image.Image, tuple[int, int], int]]:
        """The part of each frame that differs from the one before, its corner, and for how many frames it stays."""
        palette = self._palette()
        colors = bytes(palette.getpalette() or ()).ljust(3 * (_COLORS + 1), b"\0")
        shown, waiting, count = np.full(self._size[::-1], _COLORS, np.uint8), None, 0
        for number in range(self._count):
            frame = np.asarray(self._frame(number).quantize(palette=palette, dither=Image.Dither.NONE))
            differs = frame != shown
            if differs.any() or count == _LONGEST_STAY:
                if waiting:
                    yield *waiting, count
                box = Image.fromarray(differs).getbbox() or (0, 0, 1, 1)
                change = Image.fromarray(np.where(differs, frame, np.uint8(_COLORS))).crop(box)
                change.putpalette(colors)
                shown, waiting, count = frame, (change, box[:2]), 0
            count += 1
        if waiting:
            yield *waiting, count

    def _frame(self, number: int) -> Image.Image:
        length = 3 * self._size[0] * self._size[1]
        self._spool.seek(number * length)
        return Image.frombytes("RGB", self._size, self._spool.read(length))

    def _palette(self) -> Image.Image:
        """One for all frames, so that what stands still neither flickers nor takes room."""
        numbers = range(0, self._count, math.ceil(self._count / _SAMPLED_FRAMES))
        step = math.ceil(math.sqrt(self._size[0] * self._size[1] / _SAMPLED_PIXELS))
        size = math.ceil(self._size[0] / step), math.ceil(self._size[1] / step)
        samples = (self._frame(n).resize(size, Image.Resampling.NEAREST).convert("RGBA") for n in numbers)
        pixels = np.concatenate([np.frombuffer(sample.tobytes(), "<u4") for sample in samples])
        _, first, counts = np.unique(pixels & _SHADE_MASK, return_index=True, return_counts=True)
        # By their area alone, a backdrop's shades would take nearly every colour from the small things in front.
        weighed = np.repeat(pixels[first], np.sqrt(counts).astype(np.intp))
        swatch = Image.frombytes("RGBA", (len(weighed), 1), weighed.tobytes()).convert("RGB")
        return swatch.quantize(_COLORS, Image.Quantize.MEDIANCUT, kmeans=8)
