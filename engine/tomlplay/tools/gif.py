"""An animated GIF of a run."""

import io
import math
from collections.abc import Callable
from typing import IO

import numpy as np
from PIL import Image

from tomlplay.core.faults import Fault
from tomlplay.core.plan import GamePlan
from tomlplay.tools.writing import PICTURE_MARK

FRAME_MILLISECONDS = 40  # a GIF's delays come in steps of 10
_COLORS = 255  # the last is for pixels that are as in the frame before
_SAMPLED_FRAMES = 16
_SHADE_MASK = 0xFCFCFC  # Pillow tells no finer shades apart when it maps to a palette


class Film:
    """Takes frames at the game's speed, from `first_tick` on. They wait in `spool` until their colours are known."""

    def __init__(self, plan: GamePlan, first_tick: int, last_tick: int, scale: float, spool: IO[bytes]) -> None:
        self._first_tick = first_tick
        self._ticks_per_frame = plan.tick_rate * FRAME_MILLISECONDS / 1000
        self._spool = spool
        self._count, self._size = 0, (0, 0)
        frames = (last_tick - first_tick) / self._ticks_per_frame + 1
        if frames * plan.size[0] * plan.size[1] * scale * scale > plan.limits.asset_bytes:
            raise Fault(
                f"a GIF of {frames:,.0f} frames at this size would pass the limit of {plan.limits.asset_bytes:,} bytes",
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
        palette, file = self._palette(), io.BytesIO()
        frames = (self._frame(n).quantize(palette=palette, dither=Image.Dither.NONE) for n in range(self._count))
        next(frames).save(
            file, "GIF", save_all=True, append_images=frames, duration=FRAME_MILLISECONDS, loop=0, comment=PICTURE_MARK
        )
        return file.getvalue()

    def _frame(self, number: int) -> Image.Image:
        length = 3 * self._size[0] * self._size[1]
        self._spool.seek(number * length)
        return Image.frombytes("RGB", self._size, self._spool.read(length))

    def _palette(self) -> Image.Image:
        """One for all frames, so that what stands still neither flickers nor takes room."""
        numbers = range(0, self._count, math.ceil(self._count / _SAMPLED_FRAMES))
        pixels = np.concatenate([np.frombuffer(self._frame(n).convert("RGBA").tobytes(), "<u4") for n in numbers])
        _, first, counts = np.unique(pixels & _SHADE_MASK, return_index=True, return_counts=True)
        # By their area alone, a backdrop's shades would take nearly every colour from the small things in front.
        weighed = np.repeat(pixels[first], np.sqrt(counts).astype(np.intp))
        swatch = Image.frombytes("RGBA", (len(weighed), 1), weighed.tobytes()).convert("RGB")
        return swatch.quantize(_COLORS, Image.Quantize.MEDIANCUT, kmeans=8)
