"""Rules out, in plain Python, that a few bodies touch a few others. Most ticks of a small game need no more."""

from functools import lru_cache
from math import hypot

import numpy as np

from tomlplay.spatial.bodies import Bodies

_SLACK = 1.001  # far more than rounding can add


class Glance:
    """Looks at bodies whose arrays, sizes and paths included, stay up to date."""

    MOST_PAIRS = 200
    """Up to here, a glance costs less than a search."""

    def __init__(self, a: Bodies, b: Bodies) -> None:
        self._a_x, self._a_y, self._b_x, self._b_y = a.x.data, a.y.data, b.x.data, b.y.data
        self._extents = [
            np.asarray(part).data for side in (a, b) for part in (side.width, side.height, side.moved_x, side.moved_y)
        ]
        self._split = 4 * len(a.x)
        self._circles = a.circle is True and b.circle is True

    def may_touch(self) -> bool:
        reach, swept = _measure(b"".join(self._extents), self._split)
        b_x, b_y = self._b_x, self._b_y
        for row, x in enumerate(self._a_x):
            left, right, y = x - reach, x + reach, self._a_y[row]
            for other, other_x in enumerate(b_x):
                if (
                    left <= other_x <= right
                    and y - reach <= b_y[other] <= y + reach
                    and (swept or not self._circles or hypot(other_x - x, b_y[other] - y) <= reach)
                ):
                    return True
        return False


@lru_cache(maxsize=64)
def _measure(extents: bytes, split: int) -> tuple[float, bool]:
    """The furthest apart that two centres can be, on an axis, if their bodies touch, and whether any is swept."""
    numbers, reach, travel, swept = np.frombuffer(extents), 0.0, 0.0, False
    for side in numbers[:split], numbers[split:]:
        sizes, paths = side[: len(side) // 2], abs(side[len(side) // 2 :])
        smallest, longest = sizes.item(sizes.argmin()), paths.item(paths.argmax())
        reach += max(sizes.item(sizes.argmax()), -smallest) / 2
        travel += longest
        swept |= longest >= smallest
    return (reach + travel if swept else reach) * _SLACK, swept
