"""A TOML value that remembers where it was written."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tomlplay.base.faults import Place

KeyPath = tuple[str, ...]

# Closing quotes are optional so that a string left open in a broken file is passed over once.
LINE_STRING = r""" "[^"\\\n]*(?:\\.[^"\\\n]*)*"? | '[^'\n]*'? """.replace(" ", "")
STRING = re.compile(
    r'"{3}[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*"{0,5}' + r"|'{3}[^']*(?:'(?!'')[^']*)*'{0,5}|" + LINE_STRING
)
_OPENING = re.compile(r"""(?:"{3}|'{3})(?:\r?\n)?|["']|""")
_LINE_END = re.compile(r"\r\n")
ESCAPE_OR_LINE_END = re.compile(r"(?P<nothing>\\[ \t\r\n]+)|\\(?:x..|u....|U........|.)|\r\n")


@dataclass(eq=False, slots=True)
class Node:
    """Nodes are shared between trees, so none is changed once its file is read."""

    value: Any
    """A dict or list of nodes, or a plain TOML value."""
    place: Place
    """Where the value starts."""
    key_place: Place
    """Where its key is written; for an item of a list, where the item starts."""
    earlier: "Node | None" = None
    """The value that this one replaced in a merge, or had before it was multiplied or appended to."""
    factor: float | tuple[float, float] = 1.0
    """What `mod.multiply` scales the result of a `{...}` string or a formula by."""
    edit_place: Place | None = None
    """Where the `mod.multiply` or `mod.append` that made this value is written."""

    def locate(self, index: int) -> Place:
        """Where the character `index` of a string value is written, escapes and line breaks allowed for."""
        if not isinstance(self.value, str):
            return self.place
        index = max(0, min(index, len(self.value)))
        indexes, offsets = _runs(self.place)
        run = bisect_right(indexes, index) - 1
        source = self.place.source
        return Place(source, min(offsets[run] + index - indexes[run], len(source.text)))

    def plain(self) -> Any:
        """The value as ordinary dicts and lists."""
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    def find(self, *keys: str) -> "Node | None":
        """The node that the keys lead to, if there is one."""
        node = self
        for key in keys:
            if not isinstance(node.value, dict) or key not in node.value:
                return None
            node = node.value[key]
        return node

    def entries(self, *keys: str) -> "dict[str, Node]":
        """The table that the keys lead to, without what is `false`. Empty if there is no table."""
        node = self.find(*keys)
        if node is None or not isinstance(node.value, dict):
            return {}
        return {key: entry for key, entry in node.value.items() if entry.value is not False}

    def text_entries(self, *keys: str) -> dict[str, str]:
        """Those of its entries that hold text, for a table that is yet to be checked."""
        return {key: node.value for key, node in self.entries(*keys).items() if isinstance(node.value, str)}

    def walk(self, skip: tuple[str, ...] = (), seen: "set[Node] | None" = None) -> "Iterator[Node]":
        """This node and all inside it, but for the values, other than tables, of the keys in `skip`.

        With `seen`, a node that stands in several places, as what scenes inherit does, comes only once.
        """
        yield self
        inside = self.value if isinstance(self.value, list) else []
        if isinstance(self.value, dict):
            inside = [inner for key, inner in self.value.items() if key not in skip or isinstance(inner.value, dict)]
        for inner in inside:
            if seen is None or inner not in seen:
                yield from inner.walk(skip, seen)
        if seen is not None:
            seen.add(self)

    def texts(self, skip: tuple[str, ...] = ()) -> Iterator[str]:
        return (node.value for node in self.walk(skip, set()) if isinstance(node.value, str))

    def history(self) -> "list[Node]":
        """Each value that this key has had, oldest first. Each was set at its `edit_place or place`."""
        nodes = [self]
        while (earlier := nodes[-1].earlier) is not None:
            nodes.append(earlier)
        return nodes[::-1]


@lru_cache(maxsize=16)
def _runs(place: Place) -> tuple[list[int], list[int]]:
    """Where each stretch between escapes starts: in the decoded string, and in its source."""
    text = place.source.text
    opening = _OPENING.match(text, place.offset)
    assert opening is not None  # the pattern also matches no quote at all, as in an unquoted --set value
    indexes, offsets = [0], [opening.end()]
    special = ESCAPE_OR_LINE_END if opening[0].startswith('"') else _LINE_END
    token = STRING.match(text, place.offset)
    for match in special.finditer(text, opening.end(), token.end() if token else 0):
        indexes.append(indexes[-1] + match.start() - offsets[-1] + (match.lastgroup is None))
        offsets.append(match.end())
    return indexes, offsets
