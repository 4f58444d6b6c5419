"""The types of columns, and help with work on them."""

from tomlplay.base.arrays import Array, Floats, Indices, Ints, Mask, Selector, concat_ranges
from tomlplay.ecs.ordering import id_order
from tomlplay.ecs.values import Numeric, Pair

__all__ = ["Array", "Floats", "Indices", "Ints", "Mask", "Numeric", "Pair", "Selector", "concat_ranges", "id_order"]
