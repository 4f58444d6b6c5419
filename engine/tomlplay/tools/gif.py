"""An animated GIF of a run."""

from __future__ import annotations

import io
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from tomlplay.core.faults import Fault
from tomlplay.core.plan import GamePlan

if TYPE_CHECKING:
    from PIL.Image import Image

FRAME_MILLISECONDS = 40  # a GIF's delays come in steps of 10


class Film:
    """Takes frames at the game's own speed, from `first_tick` on."""

    def __init__(self, plan: GamePlan, first_tick: int, last_tick: int, scale: float) -> None:
        self._first_tick = first_tick
        self._ticks_per_frame = plan.tick_rate * FRAME_MILLISECONDS / 1000
        self._frames: list[Image] = []
        frames = (last_tick - first_tick) / self._ticks_per_frame + 1
        if frames * plan.size[0] * plan.size[1] * scale**2 > plan.limits.asset_bytes:
            raise Fault(
                f"a GIF of {frames:,.0f} frames at this size would pass the limit of {plan.limits.asset_bytes:,} bytes",
                hint="start it later with --gif-from TICK, or make it smaller with --scale 0.5",
            )

    def offer(self, tick: int, draw: Callable[[float], Image]) -> None:
        """Take the frames that fall in this tick. `draw(blend)` gives a picture between the last tick and this one."""
        while math.ceil(moment := self._first_tick + len(self._frames) * self._ticks_per_frame - 1e-9) <= tick:
            self._frames.append(draw(min(max(moment - tick + 1, 0), 1)).quantize(256))

    def finish(self) -> bytes:
        if not self._frames:
            raise Fault(f"the run ended before tick {self._first_tick}, where the GIF was to start")
        file, (first, *others) = io.BytesIO(), self._frames
        first.save(file, "GIF", save_all=True, append_images=others, duration=FRAME_MILLISECONDS, loop=0)
        return file.getvalue()
