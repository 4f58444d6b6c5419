"""Which of two sprites on one layer is in front."""

from typing import Literal

import numpy as np

from tomlplay import Group, Position, Settings, World
from tomlplay.arrays import Indices, id_order


class DrawOrder(Settings):
    """Which of two sprites on one layer is in front. A scene without its own has the game's."""

    value: Literal["age", "y"] = "age"
    """With "age", the newer entity. With "y", the one whose position is lower on the screen, and then the newer."""


def sorts_by_y(world: World) -> bool:
    order = world.settings(DrawOrder)
    return order is not None and order.value == "y"


def y_order(world: World, groups: list[Group]) -> Indices:
    """Indexes into the groups, laid end to end, from the back to the front."""
    y, by_id = np.concatenate([group.view(Position).y for group in groups]), id_order(world, groups)
    return y.argsort(kind="stable") if by_id is None else by_id[y[by_id].argsort(kind="stable")]
