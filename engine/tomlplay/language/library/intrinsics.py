"""What the operations on collections and texts have in common. They take one match at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from tomlplay.schema.collections import Item


class Gives(Enum):
    NEW = auto()
    """A value that has nothing in common with the arguments."""
    ITEM = auto()
    """One of the items of the arguments."""
    SOME = auto()
    """A new collection of their items."""
    REPEATS = auto()
    """The same, in which an item can stand more than once."""


@dataclass(eq=False, repr=False)
class Intrinsic:
    name: str
    """For the printer."""
    function: Callable[..., Item] | None = None
    """None for those that the scalar back end writes out."""
    needs: Literal["", "budget", "world", "turn"] = ""
    """What the function takes before the arguments."""
    gives: Gives = Gives.NEW
    changes: bool = False
    """It changes its first argument."""
    grows: bool = False
    """It can add to the items that there are."""
    whole: bool = False
    """It gives a count or an index, as an int."""
    makes_text: bool = False
    read_only: str = ""
    """What it gives cannot be changed, and this says what that is."""


MAKE_LIST = Intrinsic("list", gives=Gives.SOME, grows=True)
MAKE_TABLE = Intrinsic("table", gives=Gives.SOME, grows=True)
"""Keys and values take turns."""
LENGTH = Intrinsic("len", whole=True)
ITEM = Intrinsic("item", gives=Gives.ITEM)
"""Of a list or a text by its index, or of a table by its key."""
SET_ITEM = Intrinsic("set_item", changes=True, grows=True)
"""Takes the new value first, since that is worked out first."""
APPEND = Intrinsic("append", changes=True, grows=True)
GATHER = Intrinsic("gather", grows=True)
"""Adds an item, or a key and its value, to what a comprehension is making, with no copy."""
CONTAINS = Intrinsic("contains")
"""Takes the item or key first."""
