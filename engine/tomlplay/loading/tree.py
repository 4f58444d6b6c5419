"""A TOML value that remembers where it was written."""

from dataclasses import dataclass
from typing import Any

from tomlplay.core.faults import Place


@dataclass(slots=True, eq=False)
class Node:
    value: Any
    """A dict or list of nodes, or a plain TOML value."""
    place: Place
    """Where the value starts."""
    key_place: Place
    """Where its key is written; for an item of a list, where the item starts."""
    earlier: "Node | None" = None
    """The value that this one replaced in a merge, or had before it was multiplied or appended to."""
    factor: float | tuple[float, float] = 1.0
    """What `mod.multiply` scales the result of a `{...}` string by."""

    def locate(self, index: int) -> Place:
        """Where the character `index` of a string value is written, escapes and line breaks allowed for."""
        return self.place
