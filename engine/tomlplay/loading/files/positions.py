"""Finds where each key and value is written, in a file that has already been parsed."""

import re
from typing import Any

import tomli

from tomlplay.base.faults import Fault, Place, Source
from tomlplay.loading.files.tree import LINE_STRING, STRING, Node

MAX_DEPTH = 64  # tables and lists inside one another; keeps every later recursion safe
_MAX_INTEGER_BITS = 1023  # the most that always fits a 64-bit float

KEY = rf"(?:[A-Za-z0-9_-]+|{LINE_STRING})"
_GAP = r"[ \t\r\n,]*(?:#[^\n]*[ \t\r\n,]*)*"
_SKIP_GAP = re.compile(_GAP)
_KEY_PART = re.compile(rf"[ \t]*({KEY})[ \t]*([.=\]])[ \t]*")
_SCALAR = re.compile(rf"(?:{STRING.pattern}|[^,\]}}#\n]+){_GAP}")


def scan(source: Source, data: dict[str, Any]) -> Node:
    """The tree for `data`, which must be what `source` parses to."""
    return _Scanner(source).document(data)


def too_deep(place: Place) -> Fault:
    return Fault(f"tables and lists are nested too deeply here: the limit is {MAX_DEPTH} levels", place)


def too_large(place: Place) -> Fault:
    return Fault("this number is too large", place, "a number can have about 300 digits")


class _Scanner:
    """Walks the text and the parsed data side by side. The text is valid, so nothing is checked twice."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.offset = 0

    def document(self, data: dict[str, Any]) -> Node:
        start = Place(self.source)
        root = Node({}, start, start)
        section = (root, data, 0)
        self._skip(_SKIP_GAP)
        while self.offset < len(self.text):
            if self.text[self.offset] == "[":
                section = self._header(root, data)
            else:
                self._entry(*section)
        return root

    def _skip(self, pattern: re.Pattern[str], past: int = 0) -> re.Match[str]:
        match = pattern.match(self.text, self.offset + past)
        assert match is not None
        self.offset = match.end()
        return match

    def _key(self, table: Node, data: Any, depth: int) -> tuple[Node, Any, int, str, Place]:
        """Read a dotted key. Gives the table that holds its last part, and that part."""
        while True:
            match = self._skip(_KEY_PART)
            key, place = match[1], Place(self.source, match.start(1))
            if key[0] in "\"'":
                key = next(iter(tomli.loads(f"{key}=0"))) if "\\" in key else key[1:-1]
            depth += 1
            if depth > MAX_DEPTH:
                raise too_deep(place)
            if match[2] != ".":
                return table, data[key], depth, key, place
            if key not in table.value:
                table.value[key] = Node({}, place, place)
            table, data = table.value[key], data[key]
            if isinstance(data, list):  # an array of tables: the key means the latest of them
                table, data, depth = table.value[-1], data[len(table.value) - 1], depth + 1

    def _header(self, root: Node, data: dict[str, Any]) -> tuple[Node, Any, int]:
        repeats = self.text.startswith("[[", self.offset)
        self.offset += 1 + repeats
        parent, value, depth, key, place = self._key(root, data, 0)
        self._skip(_SKIP_GAP, repeats)
        node = parent.value.setdefault(key, Node([] if repeats else {}, place, place))
        if repeats:
            node.value.append(Node({}, place, place))
            return node.value[-1], value[len(node.value) - 1], depth + 1
        node.place = node.key_place = place  # its own header says more than an earlier mention in another's
        return node, value, depth

    def _entry(self, table: Node, data: Any, depth: int) -> None:
        table, value, depth, key, place = self._key(table, data, depth)
        table.value[key] = self._value(value, depth, place)

    def _value(self, value: Any, depth: int, key_place: Place | None) -> Node:
        place = Place(self.source, self.offset)
        node = Node(value, place, key_place or place)
        if depth > MAX_DEPTH:
            raise too_deep(place)
        if isinstance(value, list):
            self._skip(_SKIP_GAP, 1)
            node.value = [self._value(item, depth + 1, None) for item in value]
            self._skip(_SKIP_GAP, 1)
        elif isinstance(value, dict):
            node.value = {}
            self._skip(_SKIP_GAP, 1)
            while self.text[self.offset] != "}":
                self._entry(node, value, depth)
            self._skip(_SKIP_GAP, 1)
        elif isinstance(value, int) and value.bit_length() > _MAX_INTEGER_BITS:
            raise too_large(place)
        else:
            self._skip(_SCALAR)
        return node
